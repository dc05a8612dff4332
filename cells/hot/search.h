/* Hot loops of the neighbour search. Bounding boxes are filtered for a long run of clusters, then
 * for a short run, then for one; only what is left is tested particle by particle. Each filter is
 * a branch-free vector loop. */
#include "cells/hot/lanes.h"

/* The lengths of the runs, by the level of the set that holds what is near them. */
static const int run_length[PL_SEARCH_LEVELS] = {0, 64, 8};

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

/* A vector of boxes that are near nothing, for the loops to run over. */
static inline void close_set(pl_box_set *set, int count)
{
    set->count = count;
    for (int axis = 0; axis < 3; axis++)
        *(float8 *)(set->low[axis] + count) = *(float8 *)(set->high[axis] + count) =
            (float8){0} + 1e30F;
    *(int8 *)(set->clusters + count) = (int8){0} - 1;
}

static void load_block(pl_search *search, const pl_layout *layout, const pl_block_view *view)
{
    const double scale = 1 / pl_layout_reach(layout);
    const pl_box_set all = search->sets[0];
    for (const pl_segment *s = view->segments; s < view->segments + view->segment_count; s++) {
        double shift[3];
        pl_geometry_shift(&layout->geometry, s->image, shift);
        for (int c = s->first, end = c + s->count; c < end; c++) {
            const pl_cluster *source = layout->reference.at + view->sources[c];
            for (int axis = 0; axis < 3; axis++) {
                const double4 x = *(const double4 *)source->axis[axis];
                const float4 local =
                    __builtin_convertvector((x + shift[axis] - view->origin[axis]) * scale, float4);
                /* An unused slot has overflowed to infinity. The first is always in use. */
                const int4 unused = local == HUGE_VALF;
                *(float4 *)search->points[c][axis] = (float4)((int4)local | unused);
                const float4 first = __builtin_shufflevector(local, local, 0, 0, 0, 0);
                const float4 used = SELECT(unused, first, local);
                const float4 swapped = __builtin_shufflevector(used, used, 2, 3, 0, 1);
                const float4 low = min_float4(used, swapped), high = max_float4(used, swapped);
                all.low[axis][c] = low[0] < low[1] ? low[0] : low[1];
                all.high[axis][c] = high[0] > high[1] ? high[0] : high[1];
            }
            all.clusters[c] = c;
        }
    }
    close_set(&search->sets[0], view->cluster_count);
}

typedef struct {
    float8 low[3], high[3];
} box_lanes;

/* The bounds of a run of the block's own clusters, in every lane. */
static inline box_lanes bounds_of_run(const pl_box_set *all, int first, int end)
{
    box_lanes box;
    for (int axis = 0; axis < 3; axis++) {
        float low = all->low[axis][first], high = all->high[axis][first];
        for (int c = first + 1; c < end; c++) {
            low = all->low[axis][c] < low ? all->low[axis][c] : low;
            high = all->high[axis][c] > high ? all->high[axis][c] : high;
        }
        box.low[axis] = low - (float8){0};
        box.high[axis] = high - (float8){0};
    }
    return box;
}

static inline int8 near_lanes(const pl_box_set *set, int at, const box_lanes *box)
{
    const float8 zero = {0};
    float8 squared = zero;
    for (int axis = 0; axis < 3; axis++) {
        const float8 above = *(const float8 *)(set->low[axis] + at) - box->high[axis];
        const float8 below = box->low[axis] - *(const float8 *)(set->high[axis] + at);
        const float8 outside = max_float8(above, below), gap = max_float8(outside, zero);
        squared = axis ? squared + gap * gap : gap * gap;
    }
    return squared < 1;
}

static void narrow_set(pl_search *search, int level, int first)
{
    const int end = first + run_length[level] < search->own_count ? first + run_length[level]
                                                                  : search->own_count;
    const box_lanes box = bounds_of_run(&search->sets[0], first, end);
    const pl_box_set from = search->sets[level - 1], to = search->sets[level];
    const int after = search->half ? first : -1;
    int count = 0;
    for (int at = 0; at < from.count; at += PL_SEARCH_LANES) {
        const int8 clusters = *(const int8 *)(from.clusters + at);
        const unsigned bits = bits_of_int8(near_lanes(&from, at, &box) & (clusters > after));
        if (!bits)
            continue;
        const int8 order = packing(bits);
        for (int axis = 0; axis < 3; axis++) {
            *(int8 *)(to.low[axis] + count) =
                permute_int8(*(const int8 *)(from.low[axis] + at), order);
            *(int8 *)(to.high[axis] + count) =
                permute_int8(*(const int8 *)(from.high[axis] + at), order);
        }
        *(int8 *)(to.clusters + count) = permute_int8(clusters, order);
        count += __builtin_popcount(bits);
    }
    close_set(&search->sets[level], count);
}

static int find_candidates(pl_search *search, int cluster)
{
    for (int level = 1; level < PL_SEARCH_LEVELS; level++)
        if (cluster % run_length[level] == 0)
            narrow_set(search, level, cluster);
    const box_lanes box = bounds_of_run(&search->sets[0], cluster, cluster + 1);
    const pl_box_set from = search->sets[PL_SEARCH_LEVELS - 1];
    const int after = search->half ? cluster : -1;
    int *candidates = search->candidates, count = 1;
    candidates[0] = cluster;
    for (int at = 0; at < from.count; at += PL_SEARCH_LANES) {
        const int8 clusters = *(const int8 *)(from.clusters + at);
        const unsigned bits =
            bits_of_int8(near_lanes(&from, at, &box) & (clusters > after) & (clusters != cluster));
        *(int8 *)(candidates + count) = permute_int8(clusters, packing(bits));
        count += __builtin_popcount(bits);
    }
    return count;
}

/* An i cluster as two vectors for each axis: particles 0 and 1, then 2 and 3, four lanes each. */
typedef struct {
    float8 axis[2][3];
} spread_cluster;

/* Bit 4 i + j says whether particle i is within reach of the candidate's particle j. */
static inline void test_tile(const spread_cluster *own, const float (*other)[PL_CLUSTER],
                             unsigned bits[2])
{
    const float8 x = twice_float4(other[0]), y = twice_float4(other[1]), z = twice_float4(other[2]);
    for (int half = 0; half < 2; half++) {
        const float8 dx = x - own->axis[half][0], dy = y - own->axis[half][1],
                     dz = z - own->axis[half][2];
        bits[half] = bits_of_int8(dx * dx + dy * dy + dz * dz < 1);
    }
}

/* `format` is a constant at each call, so each becomes its own loop. */
static inline __attribute__((always_inline)) void
append_tile(pl_list_format format, int *ends[PL_CLUSTER], int cluster, const unsigned bits[2])
{
    for (int row = 0; row < format.rows; row++) {
        const unsigned near = format.rows == 2 ? bits[row] : bits[row / 2] >> 4 * (row % 2) & 15;
        if (format.padding) {
            const int8 order = packing(near);
            *(int4 *)ends[row] =
                (__builtin_shufflevector(order, order, 0, 1, 2, 3) & 3) + PL_CLUSTER * cluster;
            ends[row] += __builtin_popcount(near);
        } else {
            *ends[row] = cluster;
            ends[row] += near != 0;
        }
    }
}

static inline __attribute__((always_inline)) int
add_rows_as(pl_search *search, pl_list_format format, int candidates, int used, pl_row *rows)
{
    const int *clusters = search->candidates;
    const float(*points)[3][PL_CLUSTER] = (const float(*)[3][PL_CLUSTER])search->points;
    spread_cluster own;
    for (int axis = 0; axis < 3; axis++) {
        const float8 x = twice_float4(points[clusters[0]][axis]);
        own.axis[0][axis] = __builtin_shufflevector(x, x, 0, 0, 0, 0, 5, 5, 5, 5);
        own.axis[1][axis] = __builtin_shufflevector(x, x, 2, 2, 2, 2, 7, 7, 7, 7);
    }
    const int64_t room = pl_row_room(format, candidates);
    int *const entries = search->entries.at, *const start = entries + used, *ends[PL_CLUSTER];
    for (int row = 0; row < format.rows; row++)
        ends[row] = start + row * room;

    /* A tile row always starts with its own cluster, and the kernel masks that tile. */
    unsigned bits[2] = {0xff, 0xff};
    if (format.padding) {
        test_tile(&own, points[clusters[0]], bits);
        bits[0] &= search->half ? 0xce : 0xde;
        bits[1] &= search->half ? 0x08 : 0x7b;
    }
    append_tile(format, ends, clusters[0], bits);
    for (int k = 1; k < candidates; k++) {
        const int cluster = clusters[k];
        test_tile(&own, points[cluster], bits);
        append_tile(format, ends, cluster, bits);
    }

    for (int row = 0; row < format.rows; row++) {
        const int *from = start + row * room;
        int count = (int)(ends[row] - from);
        if (format.padding) {
            *(int8 *)ends[row] = (int8){0} + PL_CLUSTER * search->sets[0].count;
            count = (count + format.padding - 1) & -format.padding;
        }
        if (row)
            memmove(entries + used, from, (size_t)count * sizeof *from);
        rows[row] = (pl_row){used, used + count};
        used += count;
    }
    return used;
}

static int add_rows(pl_search *search, pl_list_format format, int candidates, int used,
                    pl_row *rows)
{
    if (format.padding)
        return add_rows_as(search, (pl_list_format){PL_CLUSTER, format.padding}, candidates, used,
                           rows);
    if (format.rows == 2)
        return add_rows_as(search, (pl_list_format){2, 0}, candidates, used, rows);
    return add_rows_as(search, (pl_list_format){PL_CLUSTER, 0}, candidates, used, rows);
}
