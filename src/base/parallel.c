/* The one threaded loop. */
#include "src/base/parallel.h"
#include "src/base/float_mode.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    pl_task *task;
    void *context;
    int items;
    atomic_int next, status;
    char message[256];
} job;

static void work(job *j, int thread)
{
    const pl_float_mode callers = pl_float_mode_enter(true);
    for (int item; j->status == PL_OK && (item = j->next++) < j->items;) {
        const pl_status status = j->task(j->context, item, thread);
        int none = PL_OK;
        if (status != PL_OK && atomic_compare_exchange_strong(&j->status, &none, (int)status))
            snprintf(j->message, sizeof j->message, "%s", pl_last_error());
    }
    pl_float_mode_restore(callers);
}

pl_status pl_parallel_for(int threads, int items, pl_task *task, void *context)
{
    job j = {.task = task, .context = context, .items = items};
    if (threads > 1 && items > 1) {
        /* The whole team, even for few items: libgomp ends the threads that a region leaves out. */
#pragma omp parallel num_threads(threads)
        work(&j, omp_get_thread_num());
    } else {
        work(&j, 0);
    }
    return j.status == PL_OK ? PL_OK : PL_FAIL((pl_status)j.status, "%s", j.message);
}

int pl_available_threads(int ranks_on_node)
{
    static atomic_int cores;
    const int offered = omp_get_max_threads();
    if (ranks_on_node == 1 || offered != omp_get_num_procs() || getenv("OMP_NUM_THREADS"))
        return offered;
    if (!cores)
        cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
    const int share = cores / ranks_on_node;
    return share < 1 ? 1 : share < offered ? share : offered;
}
