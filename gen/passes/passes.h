/* The passes over the IR. Each leaves its input whole, and returns a graph without dead nodes. */
#ifndef PL_GEN_PASSES_H
#define PL_GEN_PASSES_H

#include "gen/passes/rewrite.h"

/* Joins the effects on one element into one. */
ir_graph *pl_merge_effects(const ir_graph *graph);

/* Lowers the cutoff to the body's own, where it does nothing beyond that. */
ir_graph *pl_tighten_cutoff(ir_graph *graph);

/* Puts sums and products in one order, invariants first, and turns divisions into reciprocals that
 * can be shared. It changes rounding, so it leaves alone what a branch or an index depends on. */
ir_graph *pl_reassociate(const ir_graph *graph);

/* A reassociating rewriter, whose rule first tries `inputs` (which may be NULL). */
rewriter pl_reassociator(const ir_graph *source, ir_graph *target, rewrite_rule *inputs);

/* For a half list: the effects of the pair (i, j) together with those of (j, i). */
ir_graph *pl_add_mirror(const ir_graph *graph);

/* Replaces an energy loop's energy by its outputs. */
ir_graph *pl_derive_forces(const ir_graph *graph, bool may_use_float);

/* Leaves no IR_TABLE or IR_SYMMETRIC. */
ir_graph *pl_expand_tables(const ir_graph *graph);

/* Takes 1/x from 1/sqrt(x) where both are needed, and undoes reciprocals that nothing shares. */
ir_graph *pl_share_divisions(const ir_graph *graph);

/* Folds the masks of effects into their values, and keeps idle lanes out of library calls. */
ir_graph *pl_apply_masks(const ir_graph *graph);

/* Why the body cannot be trusted to float, or NULL. */
const char *pl_needs_double(const ir_graph *graph);

/* Computes in float what the body computes for each pair in double. */
ir_graph *pl_narrow(const ir_graph *graph);

/* Whether the node rounds to float a value that is the same for every pair, but not compiled in. */
bool pl_is_narrowed_invariant(const ir_node *node);

/* The float that a float r2 is below exactly when it is below `bound`. */
double pl_float_bound(double bound);

/* By node id: whether a last-bit change in the value can change a result by more than rounding. */
bool *pl_find_sharp(const ir_graph *graph, const ir_live *live);

/* The bound of r2 < bound, or 0 for any other node. */
double pl_tested_bound(const ir_node *node);

/* The work for one vector of lanes, in additions, roughly. */
int pl_estimate_cost(const ir_graph *graph);

#endif
