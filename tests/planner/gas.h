/* Particles that fly straight, a few of them fast, and a loop whose result tells every pair. */
#ifndef TESTS_PLANNER_GAS_H
#define TESTS_PLANNER_GAS_H

#include "tests/support/boxes.h"

typedef struct {
    pl_system *system;
    pl_box box;
    int count;
    pl_loop *drift, *pairs;
    pl_dat *sums; /* of the neighbours' ids, over every run so far */
} gas;

static inline gas make_gas(int count, double side, double speed)
{
    gas g = {.box = cubic_box(side), .count = count};
    double *x = allocate(6 * (size_t)count, sizeof *x), *v = x + 3 * (size_t)count;
    random_source random = {3};
    for (int n = 0; n < 3 * count; n++) {
        x[n] = random_between(&random, 0, side);
        v[n] = speed * random_between(&random, -1, 1) * (n / 3 % 50 ? 0.3 : 1);
    }
    OK(pl_system_create(&g.box, &g.system));
    add_particles(g.system, count, x);
    OK(pl_particle_loop_create(g.system, "drift", "for (int k = 0; k < 3; k++) P.i[k] += V.i[k];",
                               &g.drift));
    OK(pl_loop_bind_dat(g.drift, "P", pl_system_positions(g.system), PL_RW));
    OK(pl_loop_bind_dat(g.drift, "V", make_dat(g.system, "v", PL_F64, 3, v), PL_READ));
    g.sums = make_dat(g.system, "sums", PL_I64, 1, NULL);
    OK(pl_pair_loop_create(g.system, "pairs", "S.i[0] += 1 + I.j[0];", 1.5, &g.pairs));
    OK(pl_loop_bind_dat(g.pairs, "I", pl_system_ids(g.system), PL_READ));
    OK(pl_loop_bind_dat(g.pairs, "S", g.sums, PL_INC));
    free(x);
    return g;
}

/* It has no list to prune and nothing to tune. */
static inline gas make_oracle(int count, double side, double speed)
{
    const gas g = make_gas(count, side, speed);
    OK(pl_system_set_option(g.system, "strategy", "cells"));
    OK(pl_system_set_option(g.system, "skin", "0"));
    return g;
}

static inline void step_gas(const gas *g, int steps)
{
    while (steps--) {
        OK(pl_loop_run(g->drift));
        OK(pl_loop_run(g->pairs));
    }
}

static inline void scale_box(gas *g, double factor)
{
    for (int k = 0; k < 3; k++)
        g->box.vectors[k][k] *= factor;
    OK(pl_system_set_box(g->system, &g->box));
}

static inline void assert_same_pairs(const gas *a, const gas *b)
{
    const size_t bytes = (size_t)a->count * sizeof(int64_t);
    int64_t *sums = allocate(2, bytes);
    OK(pl_dat_get_all(a->sums, sums, bytes));
    OK(pl_dat_get_all(b->sums, sums + a->count, bytes));
    assert_true(sums[0] > 0);
    assert_memory_equal(sums, sums + a->count, bytes);
    free(sums);
}

static inline const char *profile_of(pl_system *system, pl_profile_format format)
{
    const char *text = NULL;
    OK(pl_system_get_profile(system, format, &text));
    return text;
}

#endif
