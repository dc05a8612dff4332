/* Places the cuts between ranks, a level at a time, by bisection on all ranks' counts. */
#include "mpi/domains.h"
#include "src/base/parallel.h"

#include <stdlib.h>

enum { MAX_BISECTIONS = 80, PATIENCE = 10 };

/* Shares of a group's particles, and of the mean load. */
static const double cut_tolerance = 1e-3, worsening = 1.1;

/* What moving the cuts costs, with a margin, in the work between two migrations. */
static const double cost_of_balance = 0.3;

/* A group is a run of ranks that share a part of space. Threes keep 27 ranks in a regular grid. */
static int parts_of(int ranks)
{
    return ranks == 1 ? 1 : ranks % 3 ? 2 : 3;
}

/* Narrows a group to the part that holds the point. */
static void descend(const pl_cut *cuts, const pl_point *point, int *first, int *ranks)
{
    const int parts = parts_of(*ranks);
    int part = 0;
    for (int next = 1; next < parts; next++) {
        const pl_cut *cut = &cuts[*first + pl_share_start(*ranks, next, parts)];
        part += point->x[cut->axis] >= cut->at;
    }
    const int start = pl_share_start(*ranks, part, parts);
    *ranks = pl_share_start(*ranks, part + 1, parts) - start;
    *first += start;
}

int pl_domains_owner(const pl_domains *domains, const pl_point *point)
{
    int first = 0;
    for (int ranks = domains->ranks; ranks > 1;)
        descend(domains->cuts.at, point, &first, &ranks);
    return first;
}

/* The search for one cut. */
typedef struct {
    bool is_open;
    double low, high, wanted, tolerance; /* `wanted` particles are to lie below it */
} search;

typedef struct {
    pl_team *team;
    int ranks;
    pl_cut *cuts;
    const pl_point *points;
    int count;
    int *groups; /* by point: its group's first rank */
    /* By rank */
    int *sizes;        /* of the group that starts there */
    pl_bounds *bounds; /* of that group, with `low` negated so that one maximum finds both */
    int64_t *counts;
    search *searches;
} balancer;

static void measure_groups(const balancer *b)
{
    for (int rank = 0; rank < b->ranks; rank++) {
        b->counts[rank] = 0;
        for (int axis = 0; axis < 3; axis++)
            b->bounds[rank].low[axis] = b->bounds[rank].high[axis] = -HUGE_VAL;
    }
    for (int n = 0; n < b->count; n++) {
        pl_bounds *bounds = &b->bounds[b->groups[n]];
        b->counts[b->groups[n]]++;
        for (int axis = 0; axis < 3; axis++) {
            bounds->low[axis] = pl_greater(bounds->low[axis], -b->points[n].x[axis]);
            bounds->high[axis] = pl_greater(bounds->high[axis], b->points[n].x[axis]);
        }
    }
    pl_team_reduce(b->team, b->bounds, 6 * (size_t)b->ranks, PL_F64, TEAM_MAX);
    pl_team_reduce(b->team, b->counts, (size_t)b->ranks, PL_I64, TEAM_SUM);
}

/* Near ties go to the first axis, so that neighbouring groups cut alike and have few neighbours. */
static int longest_axis(const pl_bounds *bounds)
{
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (bounds->high[axis] + bounds->low[axis] >
            1.1 * (bounds->high[longest] + bounds->low[longest]))
            longest = axis;
    return longest;
}

static void open_searches(const balancer *b)
{
    for (int first = 0; first < b->ranks; first += b->sizes[first]) {
        const int size = b->sizes[first], parts = parts_of(size),
                  axis = longest_axis(&b->bounds[first]);
        const double count = (double)b->counts[first];
        for (int part = 1; part < parts; part++) {
            const int below = pl_share_start(size, part, parts);
            b->cuts[first + below] = (pl_cut){axis, 0};
            b->searches[first + below] =
                (search){count > 0, -b->bounds[first].low[axis], b->bounds[first].high[axis],
                         count * below / size, 0.5 + cut_tolerance * count / size};
        }
    }
}

/* One step of every open search. False once none is open. */
static bool bisect(const balancer *b)
{
    for (int rank = 0; rank < b->ranks; rank++) {
        b->counts[rank] = 0;
        if (b->searches[rank].is_open)
            b->cuts[rank].at = (b->searches[rank].low + b->searches[rank].high) / 2;
    }
    for (int n = 0; n < b->count; n++) {
        const int first = b->groups[n], size = b->sizes[first], parts = parts_of(size);
        for (int part = 1; part < parts; part++) {
            const int rank = first + pl_share_start(size, part, parts);
            b->counts[rank] += b->points[n].x[b->cuts[rank].axis] < b->cuts[rank].at;
        }
    }
    pl_team_reduce(b->team, b->counts, (size_t)b->ranks, PL_I64, TEAM_SUM);
    bool any_open = false;
    for (int rank = 0; rank < b->ranks; rank++) {
        search *s = &b->searches[rank];
        const double excess = (double)b->counts[rank] - s->wanted, at = b->cuts[rank].at;
        s->is_open &= fabs(excess) > s->tolerance && at > s->low && at < s->high;
        *(excess > 0 ? &s->high : &s->low) = at;
        any_open |= s->is_open;
    }
    return any_open;
}

/* False once every group is a single rank. */
static bool cut_groups(const balancer *b)
{
    measure_groups(b);
    open_searches(b);
    for (int step = 0; step < MAX_BISECTIONS && bisect(b);)
        step++;
    for (int n = 0; n < b->count; n++) {
        int size = b->sizes[b->groups[n]];
        descend(b->cuts, &b->points[n], &b->groups[n], &size);
    }
    bool more = false;
    for (int first = 0, size; first < b->ranks; first += size) {
        size = b->sizes[first];
        for (int part = 0, parts = parts_of(size); part < parts; part++) {
            const int start = pl_share_start(size, part, parts);
            b->sizes[first + start] = pl_share_start(size, part + 1, parts) - start;
            b->searches[first + start].is_open = false;
            more |= b->sizes[first + start] > 1;
        }
    }
    return more;
}

pl_status pl_domains_balance(pl_domains *domains, pl_team *team, const pl_point *points, int count,
                             int *owners)
{
    const size_t ranks = (size_t)pl_team_place(team).size;
    balancer b = {.team = team,
                  .ranks = (int)ranks,
                  .points = points,
                  .count = count,
                  .groups = owners,
                  .sizes = calloc(ranks, sizeof *b.sizes),
                  .bounds = calloc(ranks, sizeof *b.bounds),
                  .counts = calloc(ranks, sizeof *b.counts),
                  .searches = calloc(ranks, sizeof *b.searches)};
    const bool has_memory = b.sizes && b.bounds && b.counts && b.searches;
    const pl_status status =
        pl_team_agree(team, has_memory ? PL_RESERVE(domains->cuts, ranks) : PL_OUT_OF_MEMORY());
    if (status == PL_OK && has_memory) {
        b.cuts = domains->cuts.at;
        b.sizes[0] = domains->ranks = b.ranks;
        for (int n = 0; n < count; n++)
            owners[n] = 0;
        while (cut_groups(&b))
            continue;
        domains->migrations_since = 0;
        domains->waste = 0;
    }
    free(b.sizes);
    free(b.bounds);
    free(b.counts);
    free(b.searches);
    return status;
}

/* A small excess is borne until the others' waiting has cost as much as curing it. A lattice, or a
 * handful of particles, cannot be cut evenly, so only a sudden rise is met without patience. */
bool pl_domains_need_balance(pl_domains *domains, double load)
{
    domains->waste += load - 1;
    return load > worsening * domains->achieved_load ||
           (domains->waste > cost_of_balance && domains->migrations_since >= PATIENCE);
}

void pl_domains_free(pl_domains *domains)
{
    pl_buffer_free(&domains->cuts.raw);
}
