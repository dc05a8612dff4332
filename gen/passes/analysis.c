/* Facts about a graph that passes and the planner act on. */
#include "gen/faults.h"
#include "gen/ir/math.h"
#include "gen/passes/passes.h"

static bool jumps(const ir_node *node, bool is_checked)
{
    /* The tests for NaN must not change the arithmetic that they are to look at. */
    if (is_checked && node->op == IR_EQUAL && node->arguments[0] == node->arguments[1])
        return false;
    if (node->op == IR_CALL)
        return pl_math_functions[node->index].jumps;
    /* Comparisons and conversions to integers. */
    return node->arguments[0] && !pl_ir_is_real(node->type) &&
           pl_ir_is_real(node->arguments[0]->type);
}

static bool mark(bool *marks, const ir_node *node)
{
    const bool is_new = !marks[node->id];
    marks[node->id] = true;
    return is_new;
}

/* A product keeps its sign however it is rounded, but a sum that cancels does not: 1 - x/x may come
 * out below zero, where a root is NaN. So a sum is sharp once its sign matters. */
bool *pl_find_sharp(const ir_graph *graph, const ir_live *live)
{
    bool *sharp = PL_NEW(graph->context, bool, graph->node_count);
    bool *sign_matters = PL_NEW(graph->context, bool, graph->node_count);
    const bool is_checked = pl_is_checked(graph->context->kernel);
    /* Only phis point forwards, so one sweep is enough without loops. */
    for (bool changed = true; changed;) {
        changed = false;
        for (int n = live->count - 1; n >= 0; n--) {
            const ir_node *node = live->nodes[n];
            if (sign_matters[node->id] && (node->op == IR_ADD || node->op == IR_SUBTRACT))
                sharp[node->id] = true;
            if (node->op == IR_CALL && pl_math_functions[node->index].needs_sign)
                changed |= mark(sign_matters, node->arguments[0]);
            for (int k = 0; k < 3 && node->arguments[k]; k++)
                if (sharp[node->id] || jumps(node, is_checked))
                    changed |= mark(sharp, node->arguments[k]);
                else if (sign_matters[node->id] && !pl_ir_is_call(node, "exp") &&
                         !pl_ir_is_call(node, "fabs"))
                    changed |= mark(sign_matters, node->arguments[k]);
        }
    }
    return sharp;
}

double pl_tested_bound(const ir_node *node)
{
    const bool is_test = node->op == IR_LESS && node->arguments[0]->op == IR_R2 &&
                         node->arguments[1]->op == IR_CONSTANT;
    return is_test ? node->arguments[1]->constant.real : 0;
}

static int node_cost(const ir_node *node)
{
    enum { LANE_BY_LANE = 12, DIVISION = 7, PHILOX = 70 };
    switch (node->op) {
    case IR_CALL: return pl_math_functions[node->index].cost;
    case IR_DIVIDE:
    case IR_REMAINDER: return pl_ir_is_real(node->type) ? DIVISION : 3 * LANE_BY_LANE;
    case IR_TABLE:
    case IR_ELEMENT: return LANE_BY_LANE;
    case IR_COEFFICIENT: return LANE_BY_LANE / 2;
    case IR_RANDOM: return node->index % 2 ? 4 : PHILOX;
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
        cost += effect->index->op != IR_CONSTANT || effect->kind == EFFECT_OFFER ? SCATTERED_EFFECT
                : effect->target == TARGET_J                                     ? 2
                                                                                 : 1;
    return cost;
}
