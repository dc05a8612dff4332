/* Runs a pair loop, a block to a thread. A block writes only its own memory; what it found for its
 * ghosts is merged by their owners in a second pass, so no two threads ever write one place. */
#include "src/base/parallel.h"
#include "src/host/host.h"
#include "src/neighbourhood.h"

typedef struct pair_run pair_run;

/* Calls the kernel for every own cluster of a gathered block. */
typedef pl_status traversal(const pair_run *run, pl_frame *frame, const pl_block_view *view,
                            int block, int thread);

struct pair_run {
    pl_frames frames;
    const pl_entry *entry;
    const pl_layout *layout;
    const pl_halo *halo;
    const pl_list *list;
    pl_workspace *workspace;
    traversal *traverse;
    size_t gathered_bytes,
        thread_bytes; /* a thread has gathered clusters, then sums, then totals */
    size_t sums_bytes;
};

static pl_status traverse_list(const pair_run *run, pl_frame *frame, const pl_block_view *view,
                               int block, int thread)
{
    (void)thread;
    const pl_block_list *list = &run->list->blocks.at[block];
    run->entry->compute(frame, view, 0, view->own_count, list->rows.at, list->entries.at);
    return PL_OK;
}

static void compute_against(const pair_run *run, pl_frame *frame, const pl_block_view *view,
                            const int *clusters, int count)
{
    const pl_row row = {0, count}, rows[PL_CLUSTER] = {row, row, row, row};
    run->entry->compute(frame, view, clusters[0], 1, rows, clusters);
}

static pl_status traverse_cells(const pair_run *run, pl_frame *frame, const pl_block_view *view,
                                int block, int thread)
{
    pl_search *search = &run->workspace->searches.at[thread];
    PL_TRY(pl_search_begin(search, run->layout, run->halo, block));
    for (int c = 0; c < view->own_count; c++)
        compute_against(run, frame, view, search->candidates, pl_search_next(search, c));
    return PL_OK;
}

static pl_status traverse_all(const pair_run *run, pl_frame *frame, const pl_block_view *view,
                              int block, int thread)
{
    (void)block;
    pl_search *search = &run->workspace->searches.at[thread];
    PL_TRY(PL_RESERVE(search->entries, view->cluster_count));
    int *clusters = search->entries.at;
    for (int c = 0; c < view->cluster_count; c++)
        clusters[c] = c;
    for (int c = 0; c < view->own_count; c++) {
        clusters[c] = clusters[0];
        clusters[0] = c;
        compute_against(run, frame, view, clusters, view->cluster_count);
    }
    return PL_OK;
}

static void *totals_at(const pair_run *run, int block, int cluster)
{
    return (char *)run->workspace->scratch.data +
           (size_t)(run->halo->blocks.at[block].first_total + cluster) * run->entry->totals_bytes;
}

static pl_status compute_block(void *context, pl_frame *frame, int block, int thread)
{
    const pair_run *run = context;
    char *memory = (char *)run->workspace->thread_buffers.data + (size_t)thread * run->thread_bytes;
    pl_block_view view = pl_halo_view(run->halo, run->layout, block);
    view.gathered = memory;
    view.sums = memory + run->gathered_bytes;
    view.totals = run->entry->fold ? totals_at(run, block, 0)
                                   : memory + run->gathered_bytes + run->sums_bytes;
    run->entry->gather(frame, &view);
    PL_TRY(run->traverse(run, frame, &view, block, thread));
    if (run->entry->fold)
        run->entry->fold(&view);
    else if (run->entry->scatter)
        run->entry->scatter(frame, &view);
    return PL_OK;
}

static pl_status finish_block(void *context, int block, int thread)
{
    (void)thread;
    const pair_run *run = context;
    const pl_block_halo *blocks = run->halo->blocks.at;
    pl_block_view view = pl_halo_view(run->halo, run->layout, block);
    view.totals = totals_at(run, block, 0);
    for (int k = blocks[block].first_incoming; k < blocks[block + 1].first_incoming; k++) {
        const pl_incoming from = run->halo->incoming.at[k];
        const pl_segment *segment = &blocks[from.block].segments.at[from.segment];
        run->entry->merge(view.totals, totals_at(run, from.block, segment->first),
                          blocks[from.block].sources.at + segment->first, view.sources[0],
                          segment->count);
    }
    run->entry->scatter(pl_first_frame(&run->frames), &view);
    return PL_OK;
}

static size_t room_for(const pl_halo *halo, unsigned bytes_a_cluster)
{
    enum { CACHE_LINE = 64 };
    return (((size_t)halo->most_clusters + 1) * bytes_a_cluster / CACHE_LINE + 1) * CACHE_LINE;
}

pl_status pl_host_run_pairs(pl_loop *loop, int threads)
{
    static traversal *const traversals[] = {[STRATEGY_ALL_PAIRS] = traverse_all,
                                            [STRATEGY_CELLS] = traverse_cells,
                                            [STRATEGY_LIST] = traverse_list,
                                            [STRATEGY_CLUSTERS] = traverse_list};
    pair_run run = {.frames = {.loop = loop, .threads = threads},
                    .entry = loop->plan.program->entry,
                    .layout = &loop->plan.neighbourhood->layout,
                    .halo = pl_halo_of(loop),
                    .list = pl_list_of(loop),
                    .workspace = &loop->system->workspace,
                    .traverse = traversals[loop->plan.traversal]};
    const int blocks = run.layout->block_count;
    run.gathered_bytes = room_for(run.halo, run.entry->gathered_bytes);
    run.sums_bytes = room_for(run.halo, run.entry->sums_bytes);
    run.thread_bytes =
        run.gathered_bytes + run.sums_bytes + room_for(run.halo, run.entry->totals_bytes);
    PL_TRY(pl_buffer_grow(&run.workspace->thread_buffers, run.thread_bytes * (size_t)threads, 0));
    if (run.entry->fold)
        PL_TRY(pl_buffer_grow(
            &run.workspace->scratch,
            (size_t)run.halo->blocks.at[blocks].first_total * run.entry->totals_bytes, 0));
    PL_TRY(pl_frames_run(&run.frames, blocks, compute_block, &run));
    return run.entry->fold ? pl_parallel_for(threads, blocks, finish_block, &run) : PL_OK;
}
