/* Which rank owns which part of space. Space is cut in two or three along one axis, and each part
 * again, until each rank has one. The cuts go where they even out the particles. Only speed depends
 * on them: halos follow where the particles really are. */
#ifndef PL_MPI_DOMAINS_H
#define PL_MPI_DOMAINS_H

#include "cells/partition.h"
#include "mpi/team.h"
#include "src/base/buffer.h"

typedef struct {
    int axis;
    double at;
} pl_cut;

/* Starts as {0}, without cuts. */
typedef struct {
    int ranks;                 /* zero until the first balance */
    PL_BUFFER_OF(pl_cut) cuts; /* by rank: the cut between the ranks below it and the rest */
    double achieved_load;      /* the fullest rank's share over the mean, after the last balance */
    int migrations_since;
    double waste; /* the sum of the excess loads since then */
} pl_domains;

/* Collective: places the cuts for all ranks' wrapped points, and gives each point's owner. */
pl_status pl_domains_balance(pl_domains *domains, pl_team *team, const pl_point *points, int count,
                             int *owners);

int pl_domains_owner(const pl_domains *domains, const pl_point *point);

/* At each migration: whether moving the cuts is worth its cost, when the fullest rank has `load`
 * times the mean. */
bool pl_domains_need_balance(pl_domains *domains, double load);

void pl_domains_free(pl_domains *domains);

#endif
