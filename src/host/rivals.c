/* The ways of running a pair loop on the CPU that are worth the tuner's time. */
#include "gen/widths.h"
#include "src/host/host.h"

/* The other list is tried unless it takes this many times the operations. Searching at every step
 * is tried only if a list lasts no longer than this. */
static const double hopeless = 1.3, short_life = 2.5;

/* The tuner starts from the last. */
int pl_host_rivals(const pl_loop *loop, double period, pl_choice *rivals)
{
    const pl_program *program = loop->plan.program;
    int count = 0;
    if (loop->too_dense_for_lists)
        return 0;
    if (period <= short_life)
        rivals[count++] = (pl_choice){.traversal = STRATEGY_CELLS};
    if (program->other_list_cost > 0 && program->other_list_cost < hopeless)
        rivals[count++] = (pl_choice){.other_list = 1};
    int lanes[2];
    if (program->vectorised && pl_vector_widths(program->in_float, lanes) > 1)
        rivals[count++] = (pl_choice){.variant = lanes[1]};
    for (pl_strategy traversal = STRATEGY_LIST; traversal <= STRATEGY_CLUSTERS; traversal++) {
        bool is_new = false;
        for (const pl_loop *other = loop->system->loops; other; other = other->next)
            is_new |= other->planning.cutoff == loop->planning.cutoff && other->plan.program &&
                      other->plan.traversal != traversal;
        if (is_new)
            rivals[count++] = (pl_choice){.traversal = traversal};
    }
    return count;
}
