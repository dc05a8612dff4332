/* Random kernel bodies, within the language that the generator vectorises.
 *
 * Rounding must not change a body's path, so it branches only on integers, on dats that hold
 * multiples of 1/8, on pair.r against multiples of 1/4, and on pair.dr[k] against +-0.3. Whoever
 * places the particles keeps pairs clear of those thresholds. */
#ifndef TESTS_SUPPORT_RANDOM_BODY_H
#define TESTS_SUPPORT_RANDOM_BODY_H

#include "tests/support/checks.h"

/* Besides these, a body uses the positions P, the scalar s, the constant c, and M, which is 3. */
typedef struct {
    const char *name;
    bool is_dat;
    pl_type type;
    int length;
    pl_access access;
} body_binding;

enum { BODY_BINDINGS = 20 };
extern const body_binding body_bindings[BODY_BINDINGS];

typedef enum { BODY_PARTICLE, BODY_SYMMETRIC, BODY_ASYMMETRIC } body_kind;

/* The caller frees it. */
char *random_body(random_source *random, body_kind kind);

#endif
