/* Memory that a system's runs borrow, so that an ordinary step allocates nothing. */
#ifndef PL_WORKSPACE_H
#define PL_WORKSPACE_H

#include "cells/list.h"
#include "mpi/exchange.h"

/* Starts as {0}. */
typedef struct {
    pl_buffer scratch; /* for one stage at a time */
    pl_buffer thread_buffers;
    PL_BUFFER_OF(pl_search) searches;
    int search_count;
    PL_BUFFER_OF(pl_cargo) cargo;
    PL_BUFFER_OF(int) block_order;
    pl_mail mail;
} pl_workspace;

pl_status pl_workspace_reserve_searches(pl_workspace *workspace, int threads);
void pl_workspace_free(pl_workspace *workspace);

#endif
