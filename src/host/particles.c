/* Runs particle loops, a chunk of rows to a thread. Fused loops, and the displacement check that
 * follows them, take each chunk in turn while it is in the cache. */
#include "src/base/parallel.h"
#include "src/host/host.h"
#include "src/loop/fusion.h"
#include "src/neighbourhood.h"

/* Particles in one piece of work: whole vectors, and whole cache lines of any dat. */
enum { CHUNK = 1024 };

typedef struct {
    pl_system *system;
    pl_frames frames[PL_MAX_FUSED];
    int count;
    pl_layout *layout;  /* to refresh, or NULL */
    double (*moved)[2]; /* by chunk */
} pass;

static pl_status run_chunk(void *context, int chunk, int thread)
{
    const pass *p = context;
    const pl_system *system = p->system;
    const int first = chunk * CHUNK,
              end = system->count - first < CHUNK ? system->count : first + CHUNK;
    for (const pl_frames *frames = p->frames; frames < p->frames + p->count; frames++) {
        if (frames->status != PL_OK)
            continue;
        pl_host_clear_rows(frames->loop, first, end);
        frames->loop->plan.program->entry->particles(pl_frame_of(frames, thread), first, end);
    }
    if (p->layout) {
        p->moved[chunk][0] = p->moved[chunk][1] = 0;
        pl_layout_refresh_clusters(p->layout, &system->geometry, system->positions->rows.data,
                                   first / PL_CLUSTER, (end + PL_CLUSTER - 1) / PL_CLUSTER,
                                   p->moved[chunk]);
    }
    return PL_OK;
}

pl_status pl_host_run_together(pl_loop *const *loops, int count, pl_loop *next)
{
    pl_system *system = loops[0]->system;
    const int chunks = (system->count + CHUNK - 1) / CHUNK;
    const uint64_t moves = system->moves;
    int threads = INT32_MAX;
    for (int k = 0; k < count; k++) {
        const int ready = pl_host_begin_run(loops[k]);
        threads = ready < threads ? ready : threads;
    }
    pass p = {.system = system, .count = count};
    for (int k = 0; k < count; k++)
        p.frames[k] = pl_frames_start(loops[k], threads, chunks);
    if (next && system->moves != moves &&
        system->workspace.scratch.bytes >= (size_t)chunks * sizeof *p.moved) {
        p.layout = pl_layout_in_row_order(next);
        p.moved = system->workspace.scratch.data;
    }
    pl_parallel_for(threads, chunks, run_chunk, &p);
    if (p.layout)
        pl_neighbourhood_note_refresh(next, p.moved[0], 2 * chunks);
    for (int k = 0; k < count; k++)
        PL_TRY(pl_frames_finish(&p.frames[k], &loops[0]->planning.clock));
    return PL_OK;
}
