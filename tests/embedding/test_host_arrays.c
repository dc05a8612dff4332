/* A host that reorders, moves, wraps, adds and removes its particles gets the right values back. */
#include "tests/support/checks.h"

#include <math.h>

enum { SIDE = 7, MOST = SIDE * SIDE * SIDE };
static const double cutoff = 1.6;
static const pl_box box = {.vectors = {{SIDE, 0, 0}, {1, SIDE, 0}, {0, -2, SIDE}},
                           .periodic = {true, true, true}};

/* The whole truth, alike on every rank. */
typedef struct {
    double x[MOST][3];
    int owner[MOST]; /* -1 while the particle does not exist */
    int order[MOST];
    random_source random;
} world;

typedef struct __attribute__((packed)) {
    char padding;
    int32_t id;
    double x[3];
    float charge;
    double force[3];
} atom;

typedef struct {
    world world;
    pl_system *system;
    pl_dat *charge, *force;
    pl_loop *loop;
    int count, particles[MOST];
    atom atoms[MOST];
} host;

#define MEMBER(h, member, member_type)                                                             \
    (&(pl_view){member_type, (char *)(h)->atoms + offsetof(atom, member), NULL, sizeof(atom)})

static int32_t id_of(int particle)
{
    return 1000 * (MOST - particle);
}

static float charge_of(int particle)
{
    return 1 + (float)(particle % 16) / 16;
}

static int some_rank(host *h)
{
    return random_below(&h->world.random, pl_system_rank_count(h->system));
}

static int make_host(void **state)
{
    host *h = *state = allocate(1, sizeof *h);
    OK(pl_system_create(&box, &h->system));
    OK(pl_system_set_option(h->system, "skin", "0.4"));
    h->charge = make_dat(h->system, "charge", PL_F64, 1, NULL);
    h->force = make_dat(h->system, "force", PL_F64, 3, NULL);
    OK(pl_pair_loop_create(h->system, "force",
                           "for (int k = 0; k < 3; k++) F.i[k] += Q.j[0] * pair.dr[k];", cutoff,
                           &h->loop));
    OK(pl_loop_bind_dat(h->loop, "Q", h->charge, PL_READ));
    OK(pl_loop_bind_dat(h->loop, "F", h->force, PL_INC_ZERO));
    for (int p = 0; p < MOST; p++) {
        const int site[3] = {p % SIDE, p / SIDE % SIDE, p / SIDE / SIDE};
        for (int k = 0; k < 3; k++)
            h->world.x[p][k] = site[k] + random_between(&h->world.random, -0.3, 0.3);
        h->world.owner[p] = some_rank(h);
        h->world.order[p] = p;
    }
    return 0;
}

static int free_host(void **state)
{
    pl_system_destroy(((host *)*state)->system);
    free(*state);
    return 0;
}

static void move_by_up_to(host *h, double distance)
{
    for (int p = 0; p < MOST; p++)
        for (int k = 0; k < 3; k++)
            h->world.x[p][k] += random_between(&h->world.random, -distance, distance);
}

/* That many particles change places in the order, change ranks, and jump by a box vector. */
static void shuffle(host *h, int changes)
{
    world *w = &h->world;
    for (int n = 0; n < changes; n++) {
        const int a = random_below(&w->random, MOST), b = random_below(&w->random, MOST);
        const int p = w->order[a], vector = random_below(&w->random, 3);
        w->order[a] = w->order[b];
        w->order[b] = p;
        if (w->owner[p] >= 0)
            w->owner[p] = some_rank(h);
        const double sign = random_below(&w->random, 2) ? 1 : -1;
        for (int k = 0; k < 3; k++)
            w->x[p][k] += sign * box.vectors[vector][k];
    }
}

static void fill_arrays(host *h)
{
    h->count = 0;
    for (int n = 0; n < MOST; n++) {
        const int p = h->world.order[n];
        const double *x = h->world.x[p];
        if (h->world.owner[p] != pl_system_rank(h->system))
            continue;
        h->particles[h->count] = p;
        h->atoms[h->count++] = (atom){'p', id_of(p), {x[0], x[1], x[2]}, charge_of(p), {1, 2, 3}};
    }
}

static void import(host *h)
{
    fill_arrays(h);
    OK(pl_particles_import(h->system, h->count, MEMBER(h, id, PL_I32), MEMBER(h, x, PL_F64)));
}

static double expected_force(const world *w, int i, int axis)
{
    double force = 0;
    for (int j = 0; j < MOST; j++) {
        double dr[3] = {w->x[j][0] - w->x[i][0], w->x[j][1] - w->x[i][1], w->x[j][2] - w->x[i][2]};
        for (int vector = 2; vector >= 0; vector--) {
            const double images = rint(dr[vector] / SIDE);
            for (int k = 0; k < 3; k++)
                dr[k] -= images * box.vectors[vector][k];
        }
        if (w->owner[j] >= 0 && dr[0] * dr[0] + dr[1] * dr[1] + dr[2] * dr[2] < cutoff * cutoff)
            force += charge_of(j) * dr[axis];
    }
    return force;
}

static void run_and_check(host *h, pl_access access)
{
    OK(pl_loop_run(h->loop));
    OK(pl_dat_export(h->force, MEMBER(h, force, PL_F64), access));
    for (int n = 0; n < h->count; n++) {
        assert_int_equal(h->atoms[n].padding, 'p');
        for (int k = 0; k < 3; k++) {
            const double expected =
                expected_force(&h->world, h->particles[n], k) + (access == PL_INC ? 1 + k : 0);
            if (!(fabs(h->atoms[n].force[k] - expected) < 1e-10))
                FAIL("particle %d: %g, not %g", h->particles[n], h->atoms[n].force[k], expected);
        }
    }
}

static void import_with_charges(host *h)
{
    import(h);
    OK(pl_dat_import(h->charge, MEMBER(h, charge, PL_F32)));
}

/* The charges go in once, so they too must follow their particles. */
static void forces_are_right_whatever_the_host_and_the_system_rearrange(void **state)
{
    host *h = *state;
    import_with_charges(h);
    for (int step = 0; step < 60; step++) {
        move_by_up_to(h, step % 10 == 9 ? 2 : 0.08);
        shuffle(h, step % 3 ? 0 : step % 2 ? 3 : MOST);
        for (int p = 0; step == 30 && p < MOST; p++)
            h->world.owner[p] = 0;
        import(h);
        run_and_check(h, step % 4 ? PL_WRITE : PL_INC);
    }
    assert_true(reported_number(h->loop, "rebuilds: ") > 10);
}

static void reordering_moving_and_wrapping_keep_the_lists(void **state)
{
    host *h = *state;
    /* Tuning is free to rebuild. */
    OK(pl_system_set_option(h->system, "strategy", "clusters"));
    import_with_charges(h);
    run_and_check(h, PL_WRITE);
    const double rebuilds = reported_number(h->loop, "rebuilds: ");
    for (int step = 0; step < 10; step++) {
        move_by_up_to(h, 0.01);
        shuffle(h, 100);
        import(h);
        run_and_check(h, PL_WRITE);
    }
    assert_true(reported_number(h->loop, "rebuilds: ") == rebuilds);

    OK(pl_dat_export(pl_system_positions(h->system), MEMBER(h, force, PL_F64), PL_WRITE));
    for (int n = 0; n < h->count; n++)
        for (int k = 0; k < 3; k++)
            assert_true(h->atoms[n].force[k] == h->atoms[n].x[k]);
}

static void assert_rows_are_by_rising_id(host *h)
{
    int64_t expected[MOST], ids[MOST];
    size_t count = 0;
    for (int p = MOST - 1; p >= 0; p--)
        if (h->world.owner[p] >= 0)
            expected[count++] = id_of(p);
    OK(pl_dat_get_all(pl_system_ids(h->system), ids, count * sizeof *ids));
    assert_memory_equal(ids, expected, count * sizeof *ids);
}

static void particles_come_and_go_and_ids_may_return(void **state)
{
    host *h = *state;
    import_with_charges(h);
    for (int step = 0; step < 12; step++) {
        bool is_new[MOST] = {false};
        for (int p = 0; p < MOST; p++) {
            const bool exists = h->world.owner[p] >= 0;
            const bool may_change = step % 3 == 2 || step % 3 == !exists;
            if ((step == 6 && exists) || (may_change && !random_below(&h->world.random, 5))) {
                h->world.owner[p] = exists ? -1 : some_rank(h);
                is_new[p] = !exists;
            }
        }
        shuffle(h, 20);
        import(h);
        assert_rows_are_by_rising_id(h);
        double charges[MOST];
        OK(pl_dat_export(h->charge, &(pl_view){.type = PL_F64, .rows = charges}, PL_WRITE));
        for (int n = 0; n < h->count; n++)
            assert_true(charges[n] == (is_new[h->particles[n]] ? 0 : charge_of(h->particles[n])));
        OK(pl_dat_import(h->charge, MEMBER(h, charge, PL_F32)));
        run_and_check(h, PL_WRITE);
    }
}

static void columns_serve_without_ids(void **state)
{
    host *h = *state;
    double x[3][MOST];
    float force[3][2 * MOST];
    for (int step = 0; step < 3; step++) {
        shuffle(h, 50);
        fill_arrays(h);
        for (int n = 0; n < h->count; n++)
            for (int k = 0; k < 3; k++) {
                x[2 - k][n] = h->atoms[n].x[k];
                force[k][2 * n] = force[k][2 * n + 1] = 5;
            }
        OK(pl_particles_import(
            h->system, h->count, NULL,
            &(pl_view){.type = PL_F64, .columns = (void *[]){x[2], x[1], x[0]}}));
        OK(pl_dat_import(h->charge, MEMBER(h, charge, PL_F32)));
        run_and_check(h, PL_WRITE);
        OK(pl_dat_export(
            h->force,
            &(pl_view){PL_F32, NULL, (void *[]){force[0], force[1], force[2]}, 2 * sizeof(float)},
            PL_INC));
        for (int n = 0; n < h->count; n++)
            for (int k = 0; k < 3; k++)
                assert_true(force[k][2 * n] == (float)(5 + h->atoms[n].force[k]) &&
                            force[k][2 * n + 1] == 5);
    }
}

static void integers_and_wide_rows_make_the_round_trip(void **state)
{
    enum { WIDTH = 5 };
    host *h = *state;
    pl_dat *integers = make_dat(h->system, "integers", PL_I32, WIDTH, NULL);
    pl_dat *reals = make_dat(h->system, "reals", PL_F64, WIDTH, NULL);
    static int32_t narrow[MOST][WIDTH];
    static int64_t wide[MOST][WIDTH];
    static double values[MOST][WIDTH];
    import_with_charges(h);
    for (int n = 0; n < h->count; n++)
        for (int k = 0; k < WIDTH; k++)
            values[n][k] = narrow[n][k] = k - h->atoms[n].id;
    OK(pl_dat_import(integers, &(pl_view){.type = PL_I32, .rows = narrow}));
    OK(pl_dat_import(reals, &(pl_view){.type = PL_F64, .rows = values}));
    run_and_check(h, PL_WRITE);
    shuffle(h, MOST);
    import(h);
    OK(pl_dat_export(integers, &(pl_view){.type = PL_I64, .rows = wide}, PL_WRITE));
    OK(pl_dat_export(integers, &(pl_view){.type = PL_I64, .rows = wide}, PL_INC));
    OK(pl_dat_export(reals, &(pl_view){.type = PL_F64, .rows = values}, PL_WRITE));
    for (int n = 0; n < h->count; n++)
        for (int k = 0; k < WIDTH; k++)
            assert_true(wide[n][k] == 2 * (int64_t)(k - h->atoms[n].id) &&
                        values[n][k] == k - h->atoms[n].id);
}

static void the_system_may_change_its_own_particles_in_between(void **state)
{
    host *h = *state;
    REFUSED(pl_dat_export(h->force, MEMBER(h, force, PL_F64), PL_WRITE), PL_ERROR_ARGUMENT,
            "pl_particles_import");
    import_with_charges(h);
    add_particles(h->system, 1, (double[]){1, 2, 3});
    REFUSED(pl_dat_import(h->charge, MEMBER(h, charge, PL_F32)), PL_ERROR_ARGUMENT,
            "pl_particles_import");
    shuffle(h, 50);
    import(h);
    assert_rows_are_by_rising_id(h);
    run_and_check(h, PL_WRITE);
}

/* Only the last rank makes each mistake. */
static void mistakes_fail_on_every_rank_and_lose_nothing(void **state)
{
    host *h = *state;
    const bool errs = pl_system_rank(h->system) == pl_system_rank_count(h->system) - 1;
    const pl_view *ids = MEMBER(h, id, PL_I32), *x = MEMBER(h, x, PL_F64);
    double room[3];
    const struct {
        const pl_view *view;
        const char *words;
    } cases[] = {
        {NULL, "` is NULL"},
        {&(pl_view){.type = PL_F64}, "neither"},
        {&(pl_view){PL_F64, room, (void *[]){room, room, room}, 0}, "both"},
        {&(pl_view){PL_F64, NULL, (void *[]){room, NULL, room}, 0}, "column 1"},
        {&(pl_view){PL_F64, room, NULL, 3}, "counts bytes"},
        {&(pl_view){PL_F64, room, NULL, (size_t)-24}, "stride"},
        {&(pl_view){PL_I64, room, NULL, 0}, "PL_F64 or PL_F32"},
        {&(pl_view){(pl_type)9, room, NULL, 0}, "not a pl_type"},
    };
    import_with_charges(h);
    for (int k = 0; k < COUNT(cases); k++) {
        const pl_view *view = errs ? cases[k].view : x;
        REFUSED(pl_particles_import(h->system, h->count, ids, view), PL_ERROR_ARGUMENT,
                cases[k].words);
        assert_contains(pl_last_error(), "`positions`");
        REFUSED(pl_dat_export(h->force, view, PL_INC), PL_ERROR_ARGUMENT, cases[k].words);
    }
    REFUSED(pl_particles_import(h->system, errs ? -1 : h->count, ids, x), PL_ERROR_ARGUMENT,
            "`count`");
    REFUSED(pl_dat_export(h->force, x, errs ? PL_MAX : PL_INC), PL_ERROR_ARGUMENT, "`access`");
    REFUSED(pl_dat_export(pl_system_ids(h->system), ids, PL_WRITE), PL_ERROR_ARGUMENT, "not fit");
    REFUSED(pl_dat_import(pl_system_ids(h->system), ids), PL_ERROR_ARGUMENT, "read-only");

    for (int round = 0; round < 10; round++) {
        const int other = random_below(&h->world.random, MOST);
        if (errs)
            h->atoms[h->particles[0] == other].id = round ? id_of(other) : -1;
        REFUSED(pl_particles_import(h->system, h->count, ids, x), PL_ERROR_ARGUMENT,
                round ? "twice" : "`ids`");
        shuffle(h, 10);
        import(h);
        run_and_check(h, PL_WRITE);
    }
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, make_host, free_host)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(forces_are_right_whatever_the_host_and_the_system_rearrange),
        CASE(reordering_moving_and_wrapping_keep_the_lists),
        CASE(particles_come_and_go_and_ids_may_return),
        CASE(columns_serve_without_ids),
        CASE(integers_and_wide_rows_make_the_round_trip),
        CASE(the_system_may_change_its_own_particles_in_between),
        CASE(mistakes_fail_on_every_rank_and_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
