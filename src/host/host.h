/* Running loops on the CPU.
 *
 * Preparing reserves all the memory that the run will need, and the ranks agree on the outcome. The
 * run itself then keeps to its part in every exchange, whatever goes wrong on this rank. */
#ifndef PL_HOST_H
#define PL_HOST_H

#include "src/objects.h"

/* ---- run.c ---- */
pl_status pl_host_prepare(pl_loop *loop);
pl_status pl_host_run(pl_loop *loop);

/* Notes what the loop will write and derives its data. Gives the threads that it can use. */
int pl_host_begin_run(pl_loop *loop);

/* Zeroes those rows of PL_INC_ZERO dats, where generated code does not. */
void pl_host_clear_rows(const pl_loop *loop, int first, int end);

/* ---- particles.c, rivals.c: as in pl_backend ---- */
pl_status pl_host_run_together(pl_loop *const *loops, int count, pl_loop *next);
int pl_host_rivals(const pl_loop *loop, double period, pl_choice *rivals);

/* ---- frames.c ---- */

/* The frames of one run. Each has its own copy of every reduced array. */
typedef struct {
    pl_loop *loop;
    int threads, count;
    size_t stride;                  /* in bytes */
    int first_ordered, end_ordered; /* the symbols from the first ordered sum or join to the last */
    pl_status status;
} pl_frames;

typedef pl_status pl_frame_task(void *context, pl_frame *frame, int item, int thread);

pl_status pl_frames_reserve(pl_loop *loop, int threads);

/* `items` is the most that any one pl_frames_run will have. */
pl_frames pl_frames_start(pl_loop *loop, int threads, int items);

/* A failure is kept for pl_frames_finish. */
void pl_frames_run(pl_frames *frames, int items, pl_frame_task *task, void *context);

/* Gives every frame other rows for a dat. */
void pl_frames_redirect(const pl_frames *frames, int symbol, void *rows);

/* Come before and after a pasted body's work for one particle, or for the cell that it leads. They
 * matter only in an ordered loop. */
void pl_frame_enter_row(const pl_frames *frames, pl_frame *frame, int row);
void pl_frame_leave_row(const pl_frames *frames, pl_frame *frame, int row);

/* A stage that touches only dats may use the first on any thread. */
pl_frame *pl_frame_of(const pl_frames *frames, int thread);

/* Collective if the loop reduces arrays: joins all copies into them, and reports or defers any
 * failure. */
pl_status pl_frames_finish(pl_frames *frames, pl_clock *clock);

/* ---- pairs.c ---- */
pl_status pl_pairs_reserve(pl_loop *loop, int threads);
pl_status pl_pairs_run(pl_loop *loop, int threads);

/* ---- ordered.c ---- */

/* For pair loops, in place of pl_neighbourhood_update_list and pl_pairs_reserve. */
pl_status pl_ordered_update_list(pl_loop *loop, int threads);
pl_status pl_ordered_reserve(pl_loop *loop, int threads);

/* For those, and for pasted particle loops. */
pl_status pl_ordered_run(pl_loop *loop, int threads);

/* ---- cell_loops.c ---- */
pl_status pl_cell_loop_run(pl_loop *loop, int threads);

/* ---- ghosts.c ---- */
pl_status pl_ghosts_reserve(pl_loop *loop);

/* Fills the workspace's cargo with what the loop reads of other ranks' particles and is stale, and
 * counts it. It is then taken to be current. */
int pl_ghosts_take_stale(pl_loop *loop);

#endif
