/* The halo between ranks: which clusters go where, and the messages that keep them current. Each
 * rank sends straight to every rank that its particles come near, however far away that one is. */
#ifndef PL_MPI_EXCHANGE_H
#define PL_MPI_EXCHANGE_H

#include "cells/halo.h"
#include "mpi/team.h"

/* Counts are of clusters. */
typedef struct {
    int rank, sent, received;
} pl_peer;

/* Some of the sent clusters, all from one block. */
typedef struct {
    int block, count;
} pl_run;

/* What a rank tells the others of its layout. */
typedef struct {
    pl_bounds bounds;
    double span[3], widest;
} pl_territory;

/* Starts as {0}, which exchanges nothing. Everything is in the order of the peers. */
typedef struct {
    pl_team *team;
    PL_BUFFER_OF(pl_peer) peers;
    PL_BUFFER_OF(pl_run) runs;
    PL_BUFFER_OF(int) sent;                 /* the layout's clusters */
    PL_BUFFER_OF(pl_territory) territories; /* by rank; there on every rank, or on none */
    int peer_count, run_count, sent_count, received_count;
    int first_foreign; /* where the received clusters are in the layout */
    int first_row;     /* and where their particles are in a dat */
} pl_exchange;

/* Room for the messages of one exchange at a time. */
typedef struct {
    pl_buffer outgoing, incoming;
} pl_mail;

/* Values to bring to the ghosts: an array of clusters, or with `row_bytes` set, a dat's rows. */
typedef struct {
    void *values;
    size_t row_bytes;
} pl_cargo;

/* Collective. Adds the foreign clusters to the layout, at their reference positions, and sets the
 * halo's foreign blocks. */
pl_status pl_exchange_build(pl_exchange *exchange, pl_team *team, pl_mail *mail, pl_layout *layout,
                            pl_halo *halo, int first_row);

/* Room for that many bytes a cluster, in either direction. */
pl_status pl_exchange_reserve(const pl_exchange *exchange, pl_mail *mail, size_t bytes);

/* All the cargo goes in one message to each peer. Other work may come between the two calls,
 * if it leaves the ghosts' values alone. */
void pl_exchange_start(const pl_exchange *exchange, pl_mail *mail, const pl_layout *layout,
                       const pl_cargo *cargo, int count);
void pl_exchange_finish(const pl_exchange *exchange, const pl_mail *mail, const pl_cargo *cargo,
                        int count);

/* Returns `bytes` for each received cluster to its owner. After pl_team_wait, the mail's `incoming`
 * has as many for each sent one. */
void pl_exchange_return(const pl_exchange *exchange, pl_mail *mail, const void *totals,
                        size_t bytes);

void pl_exchange_free(pl_exchange *exchange);

#endif
