/* Finds each block's ghosts, by searching a tree of the blocks' bounds in every image near it. */
#include "cells/halo.h"
#include "cells/hot_loops.h"
#include "src/base/parallel.h"

#include <string.h>

enum { MAX_IMAGES = 2000000, MAX_BLOCK_CLUSTERS = 1 << 28 };

typedef struct {
    pl_halo *halo;
    const pl_layout *layout;
} builder;

/* One block's search in one image. */
typedef struct {
    const pl_halo *halo;
    const pl_layout *layout;
    int block;
    const pl_bounds *bounds;
    pl_segment image;
} query;

/* Blocks are in spatial order, so halving their range makes a good tree. A node's children are the
 * next node, and the one after the first child's subtree. */
static void build_tree(pl_bounds *node, const pl_block *blocks, int count)
{
    if (count == 1) {
        *node = blocks->bounds;
        return;
    }
    const int half = count / 2;
    pl_bounds *second = node + (ptrdiff_t)2 * half;
    build_tree(node + 1, blocks, half);
    build_tree(second, blocks + half, count - half);
    *node = node[1];
    pl_bounds_include(node, second->low, second->high);
}

/* Whether the query's block, and not the other one, computes the pairs between them. Every term
 * changes sign exactly when the two swap. Going by direction gives each block an even share. */
static bool takes_pairs(const query *q, int other)
{
    static const double direction[3] = {1, 0.75, 0.5625};
    const pl_bounds *a = &q->layout->blocks.at[q->block].bounds,
                    *b = &q->layout->blocks.at[other].bounds;
    double offset[3];
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = (b->low[axis] + b->high[axis]) - (a->low[axis] + a->high[axis]) +
                       2 * q->image.shift[axis];
    const double ahead = pl_dot(offset, direction);
    if (ahead != 0)
        return ahead > 0;
    if (other != q->block)
        return other > q->block;
    const int *image = q->image.image;
    return (image[0] ? image[0] : image[1] ? image[1] : image[2]) > 0;
}

static pl_status add_segment(pl_block_halo *own, pl_segment segment, int count)
{
    PL_TRY(PL_GROW(own->segments, own->segment_count + 1, own->segment_count));
    segment.first = own->cluster_count;
    segment.count = count;
    own->segments.at[own->segment_count++] = segment;
    own->cluster_count += count;
    return PL_OK;
}

static pl_status add_ghosts(const query *q, int other)
{
    const int *image = q->image.image;
    if ((other == q->block && !image[0] && !image[1] && !image[2]) ||
        (q->halo->half && !takes_pairs(q, other)))
        return PL_OK;
    const pl_block *source = &q->layout->blocks.at[other];
    pl_block_halo *own = &q->halo->blocks.at[q->block];
    if (own->cluster_count > MAX_BLOCK_CLUSTERS - source->cluster_count)
        return PL_FAIL(PL_ERROR_LIMIT, "the cutoff reaches over a billion particles and images");
    PL_TRY(PL_GROW(own->sources, own->cluster_count + source->cluster_count, own->cluster_count));
    const int count = pl_hot_loops()->select_near(q->layout, source, q->image.shift, q->bounds,
                                                  own->sources.at + own->cluster_count);
    pl_segment segment = q->image;
    segment.block = other;
    return count ? add_segment(own, segment, count) : PL_OK;
}

static pl_status search_tree(const query *q, const pl_bounds *node, int first, int count)
{
    if (!pl_bounds_near(q->bounds, node, q->image.shift, pl_layout_reach(q->layout)))
        return PL_OK;
    if (count == 1)
        return add_ghosts(q, first);
    const int half = count / 2;
    PL_TRY(search_tree(q, node + 1, first, half));
    return search_tree(q, node + (ptrdiff_t)2 * half, first + half, count - half);
}

/* The images along box vector k whose cell comes within reach of the bounds. */
static void image_range(const pl_layout *layout, const pl_bounds *bounds, int k, double range[2])
{
    const double *dual = layout->geometry.duals[k], span = layout->span[k] + 1e-6;
    double low = 0, high = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double a = dual[axis] * bounds->low[axis], b = dual[axis] * bounds->high[axis];
        low += pl_lesser(a, b);
        high += pl_greater(a, b);
    }
    const double margin = span + pl_layout_reach(layout) * pl_length(dual);
    range[0] = ceil(pl_greater(low, -span) - margin);
    range[1] = floor(pl_lesser(high, span) + margin);
}

static pl_status build_block(void *context, int index, int thread)
{
    (void)thread;
    const builder *b = context;
    const pl_layout *layout = b->layout;
    const pl_block *block = &layout->blocks.at[index];
    pl_block_halo *own = &b->halo->blocks.at[index];
    own->cluster_count = own->segment_count = 0;
    PL_TRY(PL_RESERVE(own->sources, block->cluster_count));
    for (int c = 0; c < block->cluster_count; c++)
        own->sources.at[c] = block->first_cluster + c;
    PL_TRY(add_segment(own, (pl_segment){.block = index}, block->cluster_count));

    const pl_bounds *root = b->halo->tree.at;
    query q = {b->halo, layout, index, b->halo->all_pairs ? root : &block->bounds, {0}};
    double ranges[3][2];
    for (int k = 0; k < 3; k++)
        image_range(layout, q.bounds, k, ranges[k]);
    int *image = q.image.image;
    for (image[0] = (int)ranges[0][0]; image[0] <= ranges[0][1]; image[0]++)
        for (image[1] = (int)ranges[1][0]; image[1] <= ranges[1][1]; image[1]++)
            for (image[2] = (int)ranges[2][0]; image[2] <= ranges[2][1]; image[2]++) {
                pl_geometry_shift(&layout->geometry, image, q.image.shift);
                PL_TRY(search_tree(&q, root, 0, layout->block_count));
            }
    return PL_OK;
}

static pl_status check_image_count(const pl_layout *layout, const pl_bounds *root)
{
    double images = 1;
    for (int k = 0; k < 3; k++) {
        double range[2];
        image_range(layout, root, k, range);
        images *= range[1] - range[0] + 1;
    }
    if (images > MAX_IMAGES)
        return PL_FAIL(PL_ERROR_LIMIT, "the cutoff and skin reach more than %d images of the box",
                       MAX_IMAGES);
    return PL_OK;
}

/* Groups the ghost segments by source block, with a counting sort. */
static pl_status link_blocks(pl_halo *halo)
{
    pl_block_halo *blocks = halo->blocks.at;
    halo->most_clusters = 0;
    blocks[0].first_total = 0;
    for (int b = 0; b <= halo->block_count; b++)
        blocks[b].first_incoming = 0;
    for (int b = 0; b < halo->block_count; b++) {
        blocks[b + 1].first_total = blocks[b].first_total + blocks[b].cluster_count;
        if (blocks[b].cluster_count > halo->most_clusters)
            halo->most_clusters = blocks[b].cluster_count;
        for (int s = 1; s < blocks[b].segment_count && halo->half; s++)
            blocks[blocks[b].segments.at[s].block].first_incoming++;
    }
    for (int b = 0; b < halo->block_count; b++)
        blocks[b + 1].first_incoming += blocks[b].first_incoming;
    PL_TRY(PL_RESERVE(halo->incoming, blocks[halo->block_count].first_incoming));
    for (int b = 0; b < halo->block_count && halo->half; b++)
        for (int s = 1; s < blocks[b].segment_count; s++)
            halo->incoming.at[--blocks[blocks[b].segments.at[s].block].first_incoming] =
                (pl_incoming){b, s};
    return PL_OK;
}

static void shrink(pl_halo *halo, int count)
{
    for (; halo->block_count > count; halo->block_count--) {
        pl_buffer_free(&halo->blocks.at[halo->block_count - 1].sources.raw);
        pl_buffer_free(&halo->blocks.at[halo->block_count - 1].segments.raw);
    }
}

static pl_status resize(pl_halo *halo, int count)
{
    shrink(halo, count);
    PL_TRY(PL_GROW(halo->blocks, count + 1, halo->block_count));
    memset(halo->blocks.at + halo->block_count, 0,
           (size_t)(count + 1 - halo->block_count) * sizeof *halo->blocks.at);
    halo->block_count = count;
    return PL_OK;
}

pl_status pl_halo_build(pl_halo *halo, const pl_layout *layout, int threads)
{
    PL_TRY(resize(halo, layout->block_count));
    if (layout->block_count) {
        PL_TRY(PL_RESERVE(halo->tree, 2 * layout->block_count));
        build_tree(halo->tree.at, layout->blocks.at, layout->block_count);
        PL_TRY(check_image_count(layout, halo->tree.at));
    }
    PL_TRY(pl_parallel_for(threads, layout->block_count, build_block, &(builder){halo, layout}));
    return link_blocks(halo);
}

void pl_halo_set_geometry(pl_halo *halo, const pl_geometry *geometry)
{
    for (int b = 0; b < halo->block_count; b++)
        for (int s = 0; s < halo->blocks.at[b].segment_count; s++) {
            pl_segment *segment = &halo->blocks.at[b].segments.at[s];
            pl_geometry_shift(geometry, segment->image, segment->shift);
        }
}

pl_block_view pl_halo_view(const pl_halo *halo, const pl_layout *layout, int index)
{
    const pl_block *block = &layout->blocks.at[index];
    const pl_block_halo *own = &halo->blocks.at[index];
    pl_block_view view = {.positions = layout->positions.at,
                          .particles = layout->particles.at,
                          .sources = own->sources.at,
                          .segments = own->segments.at,
                          .segment_count = own->segment_count,
                          .cluster_count = own->cluster_count,
                          .own_count = block->cluster_count,
                          .particle_count = block->particle_count,
                          .quantum = layout->quantum};
    for (int axis = 0; axis < 3; axis++) {
        const double middle = (block->bounds.low[axis] + block->bounds.high[axis]) / 2;
        view.origin[axis] = rint(middle / view.quantum) * view.quantum;
    }
    return view;
}

void pl_halo_free(pl_halo *halo)
{
    shrink(halo, 0);
    pl_buffer_free(&halo->blocks.raw);
    pl_buffer_free(&halo->incoming.raw);
    pl_buffer_free(&halo->tree.raw);
}
