/* A fluid that is stirred and measured by every kind of loop has the same bits however it is run.
 */
#include "tests/reproducible/scenario.h"
#include "tests/support/boxes.h"

enum { BINS = 4000 };
static const double cutoff = 1.3;

/* Not associative, and with ties. */
static const char join[] = "total[0] += value[0];\n"
                           "if (value[1] > total[1]) total[1] = value[1], total[2] = value[2];";

static const char forces[] =
    "const double w = 1 - pair.r / 1.3;\n"
    "for (int k = 0; k < 3; k++) F.i[k] -= 9 * w * pair.dr[k] * exp(-pair.r);\n"
    "energy[0] += w * w * Q.j[0];\n"
    "energy[1] += pair.dr[0] * Q.i[0];\n"
    "profile[(int)(pair.r * 6)] += w * w * (2 + Q.j[0]);\n"
    "nearest.i[0] = fmin(nearest.i[0], pair.r);\n"
    "widest[0] = fmax(widest[0], pair.dr[1] * w);\n"
    "zero.i[0] += pair.dr[2] * (Q.j[0] > 9);\n"
    "if (pair.r < 0.8) S.offer(w * (0.8 - pair.r), Q.j[0] > 0, Q.j[0]);";

static const char in_turn[] = "trail.i[0] = 0.5 * trail.i[0] + pair.dr[0] * Q.j[0];\n"
                              "last.i[0] = ids.j[0];\n"
                              "double *moment = moments;\n"
                              "for (int k = 0; k < 3; k++) moment[k] += pair.dr[k] * pair.dr[0];\n"
                              "fine[(int)(pair.r * 3000)] += pair.r2;\n"
                              "fine[3999] += pair.r;\n"
                              "cut[0] += 7 * pair.dr[0];\n"
                              "S.offer(pair.r, 1, ids.i[0]);";

/* Some particles jump by a box vector, as when a program wraps them. Some of the sines' arguments
 * are large, which takes a vector function along another path. */
static const char move[] =
    "for (int k = 0; k < 3; k++) {\n"
    "    V.i[k] += 0.03 * F.i[k] + 0.1 * R.normal(k);\n"
    "    positions.i[k] += 0.03 * V.i[k] + (R.uniform(3) < 0.2) * edge[k];\n"
    "    kinetic[0] += V.i[k] * V.i[k];\n"
    "}\n"
    "const double x = exp(40 * Q.i[0]) * (2 + Q.i[0]);\n"
    "waves.i[0] = sin(x) + cos(x) + atan(tan(x)) + erfc(V.i[0]) + pow(x, 0.01);\n"
    "profile[ids.i[0] & 7] += V.i[0];\n"
    "widest[1] = fmax(widest[1], V.i[0] * (Q.i[0] > 9));\n"
    "S.offer(V.i[1], 0, 0);";

static const char by_cell[] = "double sum = 0;\n"
                              "each_particle sum += V.i[0];\n"
                              "each_particle mean.i[0] = sum / cell.count;\n"
                              "kinetic[1] += sum * sum;\n"
                              "S.offer(sum, 1, cell.index[0]);";

static void fill(const scenario *s, pl_system *system)
{
    random_source random = {(uint64_t)s->seed};
    double *positions = allocate(3 * (size_t)s->count, sizeof *positions);
    double *values = allocate(3 * (size_t)s->count, sizeof *values);
    int64_t *ids = allocate((size_t)s->count, sizeof *ids);
    for (int n = 0; n < s->count; n++) {
        random_point(&random, &s->box, 2, positions + 3 * n);
        ids[n] = 1000003LL * n * n + n % 5;
    }
    OK(pl_particles_add_with_ids(system, pl_system_rank(system) ? 0 : s->count, positions, ids));
    for (int n = 0; n < 3 * s->count; n++)
        values[n] = random_between(&random, -1, 1);
    make_dat(system, "Q", PL_F64, 1, values);
    make_dat(system, "V", PL_F64, 3, values);
    make_dat(system, "F", PL_F64, 3, NULL);
    for (int n = 0; n < s->count; n++)
        values[n] = cutoff;
    make_dat(system, "nearest", PL_F64, 1, values);
    static const char *const scalars[] = {"zero", "trail", "waves", "mean", "running"};
    for (int k = 0; k < COUNT(scalars); k++)
        make_dat(system, scalars[k], PL_F64, 1, NULL);
    make_dat(system, "last", PL_I64, 1, NULL);
    make_array(system, "edge", PL_F64, 3, NULL);
    make_array(system, "energy", PL_F64, 2, NULL);
    make_array(system, "kinetic", PL_F64, 2, NULL);
    make_array(system, "profile", PL_F64, 8, NULL);
    make_array(system, "widest", PL_F64, 2, (double[]){-1, -1});
    make_array(system, "moments", PL_F64, 3, NULL);
    make_array(system, "fine", PL_F32, BINS, NULL);
    make_array(system, "cut", PL_I32, 1, NULL);
    make_array(system, "joined", PL_F64, 3, NULL);
    free(positions);
    free(values);
    free(ids);
}

typedef struct {
    const char *name;
    pl_access access;
} binding;

static pl_loop *bound(pl_system *system, pl_loop *loop, const binding *bindings)
{
    for (; bindings->name; bindings++)
        bind_named(loop, system, bindings->name, bindings->access);
    bind_named(loop, system, "Q", PL_READ);
    bind_named(loop, system, "ids", PL_READ);
    OK(pl_loop_bind_reduction(loop, "S", pl_system_find_array(system, "joined"), join));
    return loop;
}

/* The box shrinks a little at each step, so that lists outlive the one they were built in. */
static void set_box(const scenario *s, pl_system *system, int64_t step)
{
    pl_box box = s->box;
    for (int k = 0; k < 9; k++)
        box.vectors[k / 3][k % 3] *= 1 - 1e-4 * (double)step;
    OK(pl_system_set_box(system, &box));
    OK(pl_array_set(pl_system_find_array(system, "edge"), box.vectors[0], sizeof *box.vectors));
}

static void advance(const scenario *s, pl_system *system, int end)
{
    pl_loop *loops[4];
    OK(pl_pair_loop_create(system, "forces", forces, cutoff, &loops[0]));
    OK(pl_pair_loop_create(system, "in turn", in_turn, 1.1, &loops[1]));
    OK(pl_particle_loop_create(system, "move", move, &loops[2]));
    OK(pl_cell_loop_create(system, "by cell", by_cell, (int[]){3, 4, 2}, &loops[3]));
    bound(system, loops[0],
          (binding[]){{"F", PL_INC_ZERO},
                      {"energy", PL_INC},
                      {"profile", PL_INC},
                      {"nearest", PL_MIN},
                      {"widest", PL_MAX},
                      {"zero", PL_INC_ZERO},
                      {0}});
    bound(system, loops[1],
          (binding[]){{"trail", PL_RW},
                      {"last", PL_WRITE},
                      {"moments", PL_INC},
                      {"fine", PL_INC},
                      {"cut", PL_INC},
                      {0}});
    bound(system, loops[2],
          (binding[]){{"V", PL_RW},
                      {"F", PL_READ},
                      {"positions", PL_RW},
                      {"kinetic", PL_INC},
                      {"edge", PL_READ},
                      {"waves", PL_WRITE},
                      {"profile", PL_INC},
                      {"widest", PL_MAX},
                      {0}});
    OK(pl_loop_bind_random(loops[2], "R", 1));
    bound(system, loops[3],
          (binding[]){{"V", PL_READ}, {"mean", PL_WRITE}, {"kinetic", PL_INC}, {0}});
    const bool is_cpu = strcmp(s->backend, "cpu") == 0,
               is_mixed = strcmp(s->precision, "mixed") == 0;
    assert_true(reports(loops[0], "body: vectorised") == is_cpu);
    assert_true(reports(loops[2], "body: vectorised") == is_cpu);
    assert_true(reports(loops[1], "body: pasted"));
    assert_true(reports(loops[0], "arithmetic: float") == is_mixed);

    for (int64_t step = pl_system_step(system); step < end; step++) {
        set_box(s, system, step);
        for (int k = 0; k < COUNT(loops); k++)
            OK(pl_loop_run(loops[k]));
        OK(pl_system_set_step(system, step + 1));
    }
    OK(pl_dat_prefix_sum(pl_system_find_dat(system, "waves"),
                         pl_system_find_dat(system, "running")));
}

static const pl_box triclinic = {.vectors = {{12, 1, 0.5}, {3, 11, -1}, {-2, 4, 13}},
                                 .origin = {-40, 7, 100},
                                 .periodic = {true, true, true}};
static const pl_box slab = {.vectors = {{7, 0, 0}, {0, 6, 0}, {0, 0, 5}}, .periodic = {true}};
static const pl_box tiny = {.vectors = {{0.7, 0, 0}, {0.2, 0.9, 0}, {0, -0.3, 1.6}},
                            .periodic = {true, true, true}};

static scenario fluid(const char *label, pl_box box, int count, int steps)
{
    return (scenario){label,
                      "cpu",
                      "double",
                      box,
                      count,
                      steps,
                      1,
                      fill,
                      advance,
                      {"F", "positions", "V", "nearest", "zero", "trail", "last", "waves", "mean",
                       "running", "energy", "kinetic", "profile", "widest", "moments", "fine",
                       "cut", "joined"}};
}

static void in_every_mode(scenario s, void (*check)(const scenario *))
{
    check(&s);
    s.precision = "mixed";
    check(&s);
    s.precision = "double";
    s.backend = "serial";
    check(&s);
}

static void in_a_triclinic_box(void **state)
{
    (void)state;
    in_every_mode(fluid("triclinic", triclinic, 2100, 8), assert_same_bits);
}

static void in_a_box_with_open_axes(void **state)
{
    (void)state;
    in_every_mode(fluid("open", slab, 301, 12), assert_same_bits);
}

static void in_a_box_smaller_than_the_cutoff(void **state)
{
    (void)state;
    in_every_mode(fluid("tiny", tiny, 5, 16), assert_same_bits);
}

static void the_same_runs_differ_without_the_option(void **state)
{
    (void)state;
    scenario s = fluid("open", slab, 301, 12);
    static const char *const results[MAX_RESULTS] = {"F",      "positions", "trail",   "last",
                                                     "energy", "profile",   "moments", "joined"};
    memcpy(s.results, results, sizeof results);
    assert_bits_differ_otherwise(&s);
}

static void compare_values(const scenario *s)
{
    assert_agrees_with_ordinary(s, strcmp(s->precision, "mixed") == 0 ? 1e-4 : 1e-11);
}

static void values_are_the_ordinary_ones(void **state)
{
    (void)state;
    static const char *const results[MAX_RESULTS] = {"F",       "positions", "nearest", "mean",
                                                     "energy",  "kinetic",   "profile", "widest",
                                                     "moments", "fine",      "running"};
    scenario both[] = {fluid("triclinic", triclinic, 2100, 1), fluid("tiny", tiny, 5, 1)};
    for (int k = 0; k < COUNT(both); k++) {
        memcpy(both[k].results, results, sizeof results);
        in_every_mode(both[k], compare_values);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_a_triclinic_box),
        cmocka_unit_test(in_a_box_with_open_axes),
        cmocka_unit_test(in_a_box_smaller_than_the_cutoff),
        cmocka_unit_test(the_same_runs_differ_without_the_option),
        cmocka_unit_test(values_are_the_ordinary_ones),
    };
    RUN_ON_ANY_RANKS(tests);
}
