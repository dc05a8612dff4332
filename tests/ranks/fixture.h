/* What the tests of several ranks share. They initialise MPI themselves, as a host code would. */
#ifndef TESTS_RANKS_FIXTURE_H
#define TESTS_RANKS_FIXTURE_H

#include "tests/files.h"

#include <pairloop_mpi.h>

#define OK(call) ((call) == PL_OK ? (void)0 : fail_with_last_error(#call))

#define RUN_ON_RANKS(tests)                                                                        \
    int provided;                                                                                  \
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);                                   \
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);                                \
    MPI_Finalize();                                                                                \
    return failures

/* The other ranks would wait for ever in the next collective. */
static inline void fail_with_last_error(const char *call)
{
    print_error("%s: %s\n", call, pl_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static inline pl_box cube(double side)
{
    return (pl_box){.vectors = {{side, 0, 0}, {0, side, 0}, {0, 0, side}},
                    .periodic = {true, true, true}};
}

/* A cubic lattice of unit spacing, a little disordered, all added by the last rank. */
static inline pl_system *lattice_on(MPI_Comm communicator, pl_box box, int nx, int ny, int nz)
{
    pl_system *system;
    OK(pl_system_create_on(communicator, &box, &system));
    const bool adds = pl_system_rank(system) == pl_system_rank_count(system) - 1;
    const int count = nx * ny * nz;
    double(*x)[3] = calloc((size_t)count, sizeof *x);
    unsigned short seed[3] = {1, 2, 3};
    for (int n = 0; n < count; n++) {
        const int site[3] = {n % nx, n / nx % ny, n / nx / ny};
        for (int k = 0; k < 3; k++)
            x[n][k] = site[k] + 0.49 + 0.02 * erand48(seed);
    }
    OK(pl_particles_add(system, adds ? count : 0, *x));
    free(x);
    return system;
}

static inline pl_system *lattice(int side)
{
    return lattice_on(MPI_COMM_WORLD, cube(side), side, side, side);
}

static inline pl_dat *new_dat(pl_system *system, const char *name, pl_type type, int components)
{
    pl_dat *dat;
    OK(pl_dat_create(system, name, type, components, &dat));
    return dat;
}

/* With a cutoff of zero, a particle loop. Every dat of the system that is named is bound under its
 * own name: the first with `access`, and the rest to be read. P and I are the positions and ids. */
static inline pl_loop *new_loop(pl_system *system, const char *body, double cutoff,
                                const char *names, pl_access access)
{
    pl_loop *loop;
    OK(cutoff > 0 ? pl_pair_loop_create(system, "pairs", body, cutoff, &loop)
                  : pl_particle_loop_create(system, "particles", body, &loop));
    for (const char *letter = names; *letter; letter++) {
        const char name[] = {*letter, 0};
        pl_dat *dat = *letter == 'P'   ? pl_system_positions(system)
                      : *letter == 'I' ? pl_system_ids(system)
                                       : pl_system_find_dat(system, name);
        OK(pl_loop_bind_dat(loop, name, dat, letter == names ? access : PL_READ));
    }
    return loop;
}

/* A loop that counts each particle's neighbours into a new dat N. */
static inline pl_loop *new_counter(pl_system *system, double cutoff)
{
    new_dat(system, "N", PL_I32, 1);
    return new_loop(system, "N.i[0] += 1;", cutoff, "N", PL_INC_ZERO);
}

static inline void assert_every_particle_has(pl_system *system, const char *name, int32_t expected)
{
    const size_t count = (size_t)pl_particles_count(system);
    int32_t *values = calloc(count, sizeof *values);
    OK(pl_dat_get_all(pl_system_find_dat(system, name), values, count * sizeof *values));
    size_t wrong = 0;
    for (size_t n = 0; n < count; n++)
        wrong += values[n] != expected;
    free(values);
    assert_int_equal(wrong, 0);
}

#endif
