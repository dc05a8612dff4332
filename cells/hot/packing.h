/* Bringing chosen lanes to the front of a vector. */
#ifndef PL_CELLS_HOT_PACKING_H
#define PL_CELLS_HOT_PACKING_H

#include "cells/hot/lanes.h"

/* Entry b lists the set bits of b, four bits to a place, lowest first. */
#define PLACE(b, k)                                                                                \
    ((unsigned)((b) >> (k)&1) * (k) << 4 * __builtin_popcount((b) & ((1 << (k)) - 1)))
#define PLACES(b)                                                                                  \
    (PLACE(b, 1) | PLACE(b, 2) | PLACE(b, 3) | PLACE(b, 4) | PLACE(b, 5) | PLACE(b, 6) |           \
     PLACE(b, 7))
#define PLACES_4(b) PLACES(b), PLACES((b) + 1), PLACES((b) + 2), PLACES((b) + 3)
#define PLACES_16(b) PLACES_4(b), PLACES_4((b) + 4), PLACES_4((b) + 8), PLACES_4((b) + 12)
#define PLACES_64(b) PLACES_16(b), PLACES_16((b) + 16), PLACES_16((b) + 32), PLACES_16((b) + 48)
static const int set_bits[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};

/* The permutation that brings the lanes of `bits` to the front. */
static inline int8 packing(unsigned bits)
{
    return ((int8){0} + set_bits[bits]) >> (int8){0, 4, 8, 12, 16, 20, 24, 28};
}

#endif
