/* Which rank holds which particle: ids, migration, balance and separate communicators. */
#include "tests/ranks/fixture.h"

static void ids_go_by_rank_and_then_by_row(void **state)
{
    (void)state;
    const pl_box box = cube(10);
    pl_system *system;
    OK(pl_system_create(&box, &system));
    const int rank = pl_system_rank(system), ranks = pl_system_rank_count(system);
    /* Rank r adds r particles, so the first adds none. */
    double x[8][3] = {0};
    for (int k = 0; k < rank; k++)
        x[k][0] = 100 * rank + k;
    OK(pl_particles_add(system, rank, *x));
    assert_int_equal(pl_particles_count_local(system), rank);
    const int total = ranks * (ranks - 1) / 2;
    assert_int_equal(pl_particles_count(system), total);

    int64_t ids[8];
    OK(pl_dat_get_local(pl_system_ids(system), ids, (size_t)rank * sizeof *ids));
    for (int k = 0; k < rank; k++)
        assert_int_equal(ids[k], rank * (rank - 1) / 2 + k);
    double all[28][3];
    OK(pl_dat_get_all(pl_system_positions(system), all, (size_t)total * sizeof *all));
    for (int r = 0, row = 0; r < ranks; r++)
        for (int k = 0; k < r; k++)
            assert_within(all[row++][0], 100 * r + k, 0);
    pl_system_destroy(system);
}

static void given_ids_are_ordered_across_ranks(void **state)
{
    (void)state;
    const pl_box box = cube(10);
    pl_system *system;
    OK(pl_system_create(&box, &system));
    const int rank = pl_system_rank(system), ranks = pl_system_rank_count(system);
    const double x[2][3] = {{rank, 0, 0}, {rank, 1, 0}};
    const int64_t clashing[2] = {rank, 1000}, ids[2] = {((int64_t)1 << 50) - rank, 7 - rank};
    assert_int_equal(pl_particles_add_with_ids(system, 2, *x, clashing), PL_ERROR_ARGUMENT);
    assert_contains(pl_last_error(), "1000 twice");
    assert_int_equal(pl_particles_count(system), 0);

    OK(pl_particles_add_with_ids(system, 2, *x, ids));
    double all[16][3];
    OK(pl_dat_get_all(pl_system_positions(system), all, 2 * (size_t)ranks * sizeof *all));
    for (int row = 0; row < 2 * ranks; row++) {
        assert_within(all[row][0], ranks - 1 - row % ranks, 0);
        assert_within(all[row][1], row < ranks, 0);
    }
    pl_system_destroy(system);
}

static void every_id_keeps_its_data_through_10000_hot_steps(void **state)
{
    (void)state;
    enum { SIDE = 7, COUNT = SIDE * SIDE * SIDE, STEPS = 10000 };
    pl_system *system = lattice(SIDE);
    new_dat(system, "V", PL_F64, 3);
    new_dat(system, "F", PL_F64, 3);
    pl_dat *tag = new_dat(system, "T", PL_I32, 7), *weight = new_dat(system, "W", PL_F32, 1);
    OK(pl_loop_run(new_loop(system,
                            "for (int k = 0; k < 3; k++) V.i[k] = 5 * sin(I.i[0] * (k + 1.7));", 0,
                            "VI", PL_WRITE)));
    OK(pl_loop_run(new_loop(system, "for (int k = 0; k < 7; k++) T.i[k] = 10 * I.i[0] + k;", 0,
                            "TI", PL_WRITE)));
    pl_loop *age = new_loop(system, "W.i[0] += I.i[0] % 5;", 0, "WI", PL_INC);
    pl_loop *kick =
        new_loop(system, "for (int k = 0; k < 3; k++) V.i[k] += 0.004 * F.i[k];", 0, "VF", PL_RW);
    pl_loop *drift =
        new_loop(system, "for (int k = 0; k < 3; k++) P.i[k] += 0.004 * V.i[k];", 0, "PV", PL_RW);
    pl_loop *push =
        new_loop(system, "for (int k = 0; k < 3; k++) F.i[k] -= 9 * (2.25 - pair.r2) * pair.dr[k];",
                 1.5, "F", PL_INC_ZERO);
    double before[COUNT][3], after[COUNT][3];
    OK(pl_dat_get_all(pl_system_find_dat(system, "V"), before, sizeof before));
    int64_t first_ids[COUNT], ids[COUNT];
    for (int step = 0; step < STEPS; step++) {
        OK(pl_loop_run(push));
        OK(pl_loop_run(kick));
        OK(pl_loop_run(drift));
        OK(pl_loop_run(age));
        if (!step)
            OK(pl_dat_get_local(pl_system_ids(system), first_ids,
                                (size_t)pl_particles_count_local(system) * sizeof *ids));
    }

    const size_t own = (size_t)pl_particles_count_local(system);
    int32_t tags[COUNT][7], holders[COUNT] = {0};
    float weights[COUNT];
    OK(pl_dat_get_local(pl_system_ids(system), ids, own * sizeof *ids));
    OK(pl_dat_get_local(tag, tags, own * sizeof *tags));
    OK(pl_dat_get_local(weight, weights, own * sizeof *weights));
    OK(pl_dat_get_all(pl_system_find_dat(system, "V"), after, sizeof after));
    for (size_t row = 0; row < own; row++)
        holders[ids[row]]++;
    MPI_Allreduce(MPI_IN_PLACE, holders, COUNT, MPI_INT32_T, MPI_SUM, MPI_COMM_WORLD);
    for (int id = 0; id < COUNT; id++)
        assert_int_equal(holders[id], 1);
    for (size_t row = 0; row < own; row++) {
        assert_within(weights[row], (double)(STEPS * (ids[row] % 5)), 0);
        for (int k = 0; k < 7; k++)
            assert_int_equal(tags[row][k], 10 * ids[row] + k);
    }
    assert_memory_not_equal(ids, first_ids, COUNT / 16 * sizeof *ids);
    /* One ghost's force lost, or counted twice, would show in the momentum. */
    for (int k = 0; k < 3; k++) {
        double change = 0;
        for (int n = 0; n < COUNT; n++)
            change += after[n][k] - before[n][k];
        assert_within(change, 0, 1e-8);
    }
    pl_system_destroy(system);
}

static void assert_even_load(const pl_system *system)
{
    const double mean = (double)pl_particles_count(system) / pl_system_rank_count(system);
    assert_within((double)pl_particles_count_local(system), mean, 0.15 * mean);
}

/* The particles start out filling the box, so the cuts have to move after them. */
static void cuts_follow_a_droplet_and_a_slab(void **state)
{
    (void)state;
    static const char *const squeezes[] = {
        "for (int k = 0; k < 3; k++) P.i[k] = 0.9 * P.i[k] + 0.05 * sin(I.i[0] * (k + 1.7));",
        "P.i[2] = 0.9 * P.i[2] + 0.05 * sin(I.i[0]);"};
    for (int k = 0; k < 2; k++) {
        pl_system *system = lattice(16);
        pl_loop *count = new_counter(system, 0.4),
                *squeeze = new_loop(system, squeezes[k], 0, "PI", PL_RW);
        for (int step = 0; step < 16; step++) {
            OK(pl_loop_run(count));
            OK(pl_loop_run(squeeze));
        }
        OK(pl_loop_run(count));
        assert_even_load(system);
        pl_system_destroy(system);
    }
}

/* A hundredth of the particles gather in one place, which leaves one rank a few percent fuller. */
static void a_small_excess_is_evened_out_if_it_lasts(void **state)
{
    (void)state;
    pl_system *system = lattice(16);
    OK(pl_system_set_option(system, "skin", "0"));
    pl_loop *count = new_counter(system, 0.4);
    pl_loop *move = new_loop(system,
                             "for (int k = 0; k < 3; k++) P.i[k] = step && I.i[0] % 100 == 0"
                             " ? 4 + sin(I.i[0] * (k + 1.7)) + 1e-9 * step"
                             " : 8 + 8 * sin(I.i[0] * I.i[0] * (k + 1.7));",
                             0, "PI", PL_RW);
    int64_t fullest[2];
    for (int step = 0; step < 25; step++) {
        OK(pl_loop_set_scalar(move, "step", step));
        OK(pl_loop_run(move));
        OK(pl_loop_run(count));
        fullest[step > 1] = pl_particles_count_local(system) * pl_system_rank_count(system);
    }
    OK(pl_system_reduce(system, PL_MAX, PL_I64, fullest, sizeof fullest));
    assert_in_range(fullest[0], 4096 * 1015 / 1000, 4096 * 1050 / 1000);
    assert_in_range(fullest[1], 4096, 4096 * 1005 / 1000);
    pl_system_destroy(system);
}

static void particles_may_jump_anywhere(void **state)
{
    (void)state;
    pl_system *system = lattice(12);
    pl_loop *count = new_counter(system, 1.2);
    /* Each site goes to another site, in some far image of the box. */
    pl_loop *jump = new_loop(system,
                             "const double x = P.i[0];\n"
                             "P.i[0] = P.i[1] + 12 * (I.i[0] % 101); P.i[1] = 5 - P.i[2];\n"
                             "P.i[2] = x + floor(P.i[1]);",
                             0, "PI", PL_RW);
    for (int step = 0; step < 4; step++) {
        OK(pl_loop_run(count));
        assert_every_particle_has(system, "N", 6);
        OK(pl_loop_run(jump));
    }
    pl_system_destroy(system);
}

static void ranks_may_be_empty_and_halos_wider_than_the_box(void **state)
{
    (void)state;
    for (int side = 1; side <= 2; side++) {
        pl_system *system = lattice(side);
        OK(pl_loop_run(new_counter(system, 3.08)));
        /* The lattice points with a squared distance from 1 to 9. */
        assert_every_particle_has(system, "N", 122);
        pl_system_destroy(system);
    }
}

static void systems_on_different_communicators_coexist(void **state)
{
    (void)state;
    int rank;
    MPI_Comm half;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    const int side = 6 + rank % 2;
    pl_system *part = lattice_on(half, cube(side), side, side, side), *whole = lattice(8);
    MPI_Comm_free(&half);
    assert_int_equal(pl_system_rank(part), rank / 2);
    pl_loop *in_part = new_counter(part, rank % 2 ? 1.2 : 1.5),
            *in_whole = new_counter(whole, 1.85);
    for (int step = 0; step < 3; step++) {
        for (int repeat = 0; repeat <= rank % 2; repeat++)
            OK(pl_loop_run(in_part));
        OK(pl_loop_run(in_whole));
    }
    assert_every_particle_has(part, "N", rank % 2 ? 6 : 18);
    assert_every_particle_has(whole, "N", 26);
    pl_system_destroy(part);
    pl_system_destroy(whole);

    const pl_box box = cube(1);
    assert_int_equal(pl_system_create_on(MPI_COMM_NULL, &box, &part), PL_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_go_by_rank_and_then_by_row),
        cmocka_unit_test(given_ids_are_ordered_across_ranks),
        cmocka_unit_test(every_id_keeps_its_data_through_10000_hot_steps),
        cmocka_unit_test(cuts_follow_a_droplet_and_a_slab),
        cmocka_unit_test(a_small_excess_is_evened_out_if_it_lasts),
        cmocka_unit_test(particles_may_jump_anywhere),
        cmocka_unit_test(ranks_may_be_empty_and_halos_wider_than_the_box),
        cmocka_unit_test(systems_on_different_communicators_coexist),
    };
    RUN_ON_RANKS(tests);
}
