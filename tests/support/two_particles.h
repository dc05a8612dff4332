/* A system of two particles with one of everything bound, for tests of single bodies.
 *
 *   P  positions   READ       (1, 1, 1) and (1.75, 2, 1), so r = 1.25; the cutoff is 2
 *   Q  F64 x 2     READ       {2, 3} and {5, 7}
 *   T  I32 x 1     READ       1 and 2
 *   F  F64 x 3     INC_ZERO
 *   N  I32 x 1     INC        5 and 5
 *   R  F64 x 2     RW         {1, 2} and {3, 4}
 *   D  F64 x 1     MAX
 *   A  F64 array   READ       {10, 20, 30, 40}
 *   H  F64 array   INC_ZERO   four elements
 *   s, c, M        the scalar 0.5, the constant 3, and the integer constant 2 */
#ifndef TESTS_SUPPORT_TWO_PARTICLES_H
#define TESTS_SUPPORT_TWO_PARTICLES_H

#include "tests/support/checks.h"

typedef struct {
    pl_system *system;
    pl_loop *loop;
} two_particles;

/* The loop is named "probe". */
two_particles pair_probe(const char *body);
two_particles particle_probe(const char *body);

/* Value `k` of a dat, counting through the rows, or of an array. */
double probe_value(two_particles probe, const char *name, int k);

/* Runs the loop, and gives the first particle's F.i[0]. */
double probe_result(two_particles probe);

#endif
