/* Random boxes, and a search for pairs that shares nothing with the library's. */
#ifndef TESTS_SUPPORT_BOXES_H
#define TESTS_SUPPORT_BOXES_H

#include "tests/support/checks.h"

pl_box cubic_box(double side);

/* Sides from `shortest` to `longest`; perhaps tilted, rotated, offset, and open on some axes. */
pl_box random_box(random_source *random, double shortest, double longest);

/* A point in the box, moved by up to `images` cell vectors along each periodic axis. */
void random_point(random_source *random, const pl_box *box, int images, double point[3]);

typedef void pair_visitor(void *context, int i, int j, const double dr[3], double r);

/* Visits each ordered pair closer than `reach`, over all images. No cell vector may be zero. */
void visit_pairs(const pl_box *box, int count, const double *positions, double reach,
                 pair_visitor *visit, void *context);

#endif
