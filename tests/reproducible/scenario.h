/* Runs a simulation in many ways, and compares the results. */
#ifndef TESTS_REPRODUCIBLE_SCENARIO_H
#define TESTS_REPRODUCIBLE_SCENARIO_H

#include "tests/reproducible/ranks.h"

enum { MAX_RESULTS = 32 };

typedef struct scenario {
    const char *label, *backend, *precision;
    pl_box box;
    int count, steps, seed;
    /* Adds the particles, dats and arrays. */
    void (*fill)(const struct scenario *, pl_system *);
    /* Makes the loops, and runs them from the system's step up to `end`. */
    void (*advance)(const struct scenario *, pl_system *, int end);
    const char *results[MAX_RESULTS]; /* names of dats and arrays, up to a NULL */
} scenario;

/* With `reproducible`, every way gives the first one's bytes. */
void assert_same_bits(const scenario *s);

/* Without it, each of the results differs in some way. */
void assert_bits_differ_otherwise(const scenario *s);

/* Each is the same with and without it, relative to its largest value. */
void assert_agrees_with_ordinary(const scenario *s, double tolerance);

/* The object of that name, which may be a dat or an array. */
void bind_named(pl_loop *loop, pl_system *system, const char *name, pl_access access);

/* For a test's main. With several ranks, a failure must end them all. */
#define RUN_ON_ANY_RANKS(tests)                                                                    \
    setenv("CMOCKA_TEST_ABORT", "1", 1);                                                           \
    ranks_start();                                                                                 \
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);                                \
    ranks_stop();                                                                                  \
    return failures

#endif
