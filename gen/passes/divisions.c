/* Keeps the divisions few, since one costs several multiplications. */
#include "gen/ir/math.h"
#include "gen/passes/passes.h"

typedef struct {
    const bool *sharp;
    const ir_node **inverse_root; /* by the id of x: the node 1/sqrt(x), or NULL */
} facts;

static ir_node *share(rewriter *r, const ir_node *node)
{
    const facts *f = r->state;
    if (f->sharp[node->id] || r->source->exact)
        return NULL;
    if (pl_ir_is_reciprocal(node) && f->inverse_root[node->arguments[1]->id])
        return pl_ir_power(r->target, pl_rewrite(r, f->inverse_root[node->arguments[1]->id]), 2);
    for (int k = 0; k < 2 && node->op == IR_MULTIPLY; k++) {
        const ir_node *factor = node->arguments[k], *divisor = factor->arguments[1];
        if (pl_ir_is_reciprocal(factor) && factor->level == LEVEL_LANE &&
            factor->loop == node->loop && r->live.uses[factor->id] == 1 &&
            !f->inverse_root[divisor->id] && !pl_ir_is_call(divisor, "sqrt") &&
            node->arguments[1 - k]->op != IR_DR)
            return pl_ir_binary(r->target, IR_DIVIDE, pl_rewrite(r, node->arguments[1 - k]),
                                pl_rewrite(r, divisor));
    }
    return NULL;
}

ir_graph *pl_share_divisions(const ir_graph *graph)
{
    facts f = {.inverse_root = PL_NEW(graph->context, const ir_node *, graph->node_count)};
    rewriter r = pl_rewriter(graph, NULL, share, &f);
    f.sharp = pl_find_sharp(graph, &r.live);
    for (int n = 0; n < r.live.count; n++) {
        const ir_node *node = r.live.nodes[n];
        /* Only r2 is known not to be negative, where the root would be NaN. */
        if (pl_ir_is_reciprocal(node) && pl_ir_is_call(node->arguments[1], "sqrt") &&
            node->arguments[1]->arguments[0]->op == IR_R2)
            f.inverse_root[node->arguments[1]->arguments[0]->id] = node;
    }
    return pl_rewrite_all(&r);
}
