/* Running loops on the CPU. */
#ifndef PL_HOST_H
#define PL_HOST_H

#include "src/objects.h"

pl_status pl_host_prepare(pl_loop *loop);
pl_status pl_host_run(pl_loop *loop);

/* The frames of one run. Each has its own copy of every reduced array. */
typedef struct {
    pl_loop *loop;
    int threads, count;
    size_t stride; /* in bytes */
} pl_frames;

typedef pl_status pl_frame_task(void *context, pl_frame *frame, int item, int thread);

/* Runs the items, then joins the frames' copies into the arrays and reports any fault. */
pl_status pl_frames_run(pl_frames *frames, int items, pl_frame_task *task, void *context);

/* Valid after pl_frames_run, for stages that touch only dats. */
pl_frame *pl_first_frame(const pl_frames *frames);

pl_status pl_host_run_pairs(pl_loop *loop, int threads);

#endif
