/* Facts about a graph that passes and the planner act on. */
#include "gen/ir/math.h"
#include "gen/passes/passes.h"

static bool jumps(const ir_node *node)
{
    if (node->op == IR_CALL)
        return pl_math_functions[node->index].jumps;
    /* Comparisons and conversions to integers. */
    return node->arguments[0] && !pl_ir_is_real(node->type) &&
           pl_ir_is_real(node->arguments[0]->type);
}

bool *pl_find_sharp(const ir_graph *graph, const ir_live *live)
{
    bool *sharp = PL_NEW(graph->context, bool, graph->node_count);
    /* Only phis point forwards, so one sweep is enough without loops. */
    for (bool changed = true; changed;) {
        changed = false;
        for (int n = live->count - 1; n >= 0; n--) {
            const ir_node *node = live->nodes[n];
            for (int k = 0; k < 3 && node->arguments[k] && (sharp[node->id] || jumps(node)); k++) {
                changed |= !sharp[node->arguments[k]->id];
                sharp[node->arguments[k]->id] = true;
            }
        }
    }
    return sharp;
}

static int node_cost(const ir_node *node)
{
    enum { LANE_BY_LANE = 12, DIVISION = 7 };
    switch (node->op) {
    case IR_CALL: return pl_math_functions[node->index].cost;
    case IR_DIVIDE:
    case IR_REMAINDER: return pl_ir_is_real(node->type) ? DIVISION : 3 * LANE_BY_LANE;
    case IR_ELEMENT: return LANE_BY_LANE;
    case IR_NEGATE:
    case IR_PHI:
    case IR_EXIT: return 0;
    default: return node->arguments[0] != NULL;
    }
}

int pl_estimate_cost(const ir_graph *graph)
{
    enum { GEOMETRY = 8, TRIPS = 4, SCATTERED_EFFECT = 20 };
    const ir_live live = pl_ir_live(graph);
    int cost = GEOMETRY;
    for (int n = 0; n < live.count; n++)
        if (live.nodes[n]->level == LEVEL_LANE)
            cost += node_cost(live.nodes[n]) * (live.nodes[n]->loop ? TRIPS : 1);
    for (const ir_effect *effect = graph->effects; effect; effect = effect->next)
        cost += effect->index->op != IR_CONSTANT ? SCATTERED_EFFECT
                : effect->target == TARGET_J     ? 2
                                                 : 1;
    return cost;
}
