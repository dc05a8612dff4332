/* Runs a simulation in many ways, and compares the results. */
#include "tests/reproducible/scenario.h"

#include <omp.h>

typedef struct {
    int ranks, threads;
    const char *skin, *strategy;
    int resumed_ranks; /* if not zero, those that go on from a checkpoint in mid-run */
} way;

static const way ways[] = {
    {1, 1, "auto", "auto", 0}, {1, 3, "0.05", "clusters", 0}, {1, 2, "0.9", "cells", 0},
    {2, 1, "0.3", "list", 0},  {3, 2, "0", "all-pairs", 0},   {8, 1, "0.6", "auto", 0},
    {1, 1, "auto", "auto", 1}, {3, 1, "0.4", "auto", 2},
};

typedef struct {
    pl_type type;
    size_t count;
    void *values; /* NULL but on the first rank */
} result;

typedef struct {
    result of[MAX_RESULTS];
} outcome;

void bind_named(pl_loop *loop, pl_system *system, const char *name, pl_access access)
{
    pl_dat *dat = pl_system_find_dat(system, name);
    OK(dat ? pl_loop_bind_dat(loop, name, dat, access)
           : pl_loop_bind_array(loop, name, pl_system_find_array(system, name), access));
}

static pl_system *start(const scenario *s, const way *w, int ranks, bool reproducible)
{
    pl_system *system = system_on(ranks, &s->box);
    if (!system)
        return NULL;
    OK(pl_system_set_option(system, "reproducible", reproducible ? "1" : "0"));
    OK(pl_system_set_option(system, "backend", s->backend));
    OK(pl_system_set_option(system, "precision", s->precision));
    OK(pl_system_set_option(system, "skin", w->skin));
    /* Other strategies would only cost compilations. */
    OK(pl_system_set_option(system, "strategy", reproducible ? w->strategy : "list"));
    return system;
}

static result read_result(pl_system *system, const char *name)
{
    pl_dat *dat = pl_system_find_dat(system, name);
    pl_array *array = pl_system_find_array(system, name);
    result r;
    int components = 1;
    int64_t length = pl_particles_count(system);
    OK(dat ? pl_dat_get_shape(dat, &r.type, &components)
           : pl_array_get_shape(array, &r.type, &length));
    r.count = (size_t)(length * components);
    r.values = allocate(r.count, bytes_of(r.type));
    OK(dat ? pl_dat_get_all(dat, r.values, r.count * bytes_of(r.type))
           : pl_array_get(array, r.values, r.count * bytes_of(r.type)));
    if (pl_system_rank(system) == 0)
        return r;
    free(r.values);
    return (result){0};
}

static bool has_checkpoints(void)
{
    return setting("PAIRLOOP_TEST_CHECKPOINTS", 1);
}

static pl_system *resume(const scenario *s, const way *w, pl_system *system, bool reproducible)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, P_tmpdir "/pairloop-test-%d.h5", first_pid());
    if (system) {
        s->advance(s, system, s->steps / 2);
        OK(pl_system_save(system, path, NULL));
        pl_system_destroy(system);
    }
    system = start(s, w, w->resumed_ranks, reproducible);
    if (system)
        OK(pl_system_load(system, path, NULL));
    if (system && pl_system_rank(system) == 0)
        unlink(path);
    return system;
}

static outcome run(const scenario *s, const way *w, bool reproducible)
{
    outcome o = {0};
    omp_set_num_threads(w->threads);
    pl_system *system = start(s, w, w->ranks, reproducible);
    if (system)
        s->fill(s, system);
    if (w->resumed_ranks && has_checkpoints())
        system = resume(s, w, system, reproducible);
    if (!system)
        return o;
    s->advance(s, system, s->steps);
    for (int k = 0; s->results[k]; k++)
        o.of[k] = read_result(system, s->results[k]);
    pl_system_destroy(system);
    return o;
}

static void forget(outcome *o)
{
    for (int k = 0; k < MAX_RESULTS; k++)
        free(o->of[k].values);
}

/* By result: the number of a way that differs from the first, or zero. */
static bool compare_ways(const scenario *s, bool reproducible, int differing[MAX_RESULTS])
{
    outcome first = run(s, ways, reproducible);
    for (int w = 1; w < COUNT(ways); w++) {
        outcome other = run(s, &ways[w], reproducible);
        for (int k = 0; s->results[k]; k++) {
            const result *a = &first.of[k], *b = &other.of[k];
            if (a->values && b->values && !differing[k] &&
                memcmp(a->values, b->values, a->count * bytes_of(a->type)) != 0)
                differing[k] = w;
        }
        forget(&other);
    }
    const bool is_first_rank = first.of[0].values != NULL;
    forget(&first);
    return is_first_rank;
}

void assert_same_bits(const scenario *s)
{
    int differing[MAX_RESULTS] = {0};
    compare_ways(s, true, differing);
    for (int k = 0; s->results[k]; k++)
        if (differing[k])
            FAIL("%s, seed %d, %s, %s: `%s` differs in way %d", s->label, s->seed, s->backend,
                 s->precision, s->results[k], differing[k]);
}

void assert_bits_differ_otherwise(const scenario *s)
{
    int differing[MAX_RESULTS] = {0};
    const bool is_first_rank = compare_ways(s, false, differing);
    for (int k = 0; is_first_rank && s->results[k]; k++)
        if (!differing[k])
            FAIL("%s: `%s` is the same in every way even without the option", s->label,
                 s->results[k]);
}

static double value_at(const result *r, size_t n)
{
    return r->type == PL_F64   ? ((const double *)r->values)[n]
           : r->type == PL_F32 ? ((const float *)r->values)[n]
           : r->type == PL_I32 ? ((const int32_t *)r->values)[n]
                               : (double)((const int64_t *)r->values)[n];
}

void assert_agrees_with_ordinary(const scenario *s, double tolerance)
{
    outcome ordered = run(s, ways, true), ordinary = run(s, ways, false);
    for (int k = 0; ordered.of[k].values && ordinary.of[k].values; k++) {
        const result *a = &ordered.of[k], *b = &ordinary.of[k];
        double largest = 0;
        for (size_t n = 0; n < a->count; n++)
            largest = fabs(value_at(b, n)) > largest ? fabs(value_at(b, n)) : largest;
        assert_true(largest > 0);
        const double allowed = largest * (a->type == PL_F32 ? fmax(tolerance, 1e-5) : tolerance);
        for (size_t n = 0; n < a->count; n++)
            if (!(fabs(value_at(a, n) - value_at(b, n)) <= allowed))
                FAIL("%s, %s, %s: value %zu of `%s` is %.17g, not %.17g", s->label, s->backend,
                     s->precision, n, s->results[k], value_at(a, n), value_at(b, n));
    }
    forget(&ordered);
    forget(&ordinary);
}
