/* Newton's third law without asking: both orders of a pair in one graph. What is symmetric in the
 * body becomes the same nodes twice, and what is not is computed twice. */
#include "gen/passes/passes.h"

static ir_node *swap_sides(rewriter *r, const ir_node *node)
{
    if (node->op == IR_SYMMETRIC) {
        rewriter unswapped = pl_rewriter(r->source, r->target, NULL, NULL);
        return pl_rewrite(&unswapped, node);
    }
    if (node->op == IR_DR)
        return pl_ir_unary(r->target, IR_NEGATE, pl_rewrite_as(r, node, node->type));
    if (node->op != IR_FIELD_I && node->op != IR_FIELD_J)
        return NULL;
    return pl_ir_input(r->target, node->op == IR_FIELD_I ? IR_FIELD_J : IR_FIELD_I, node->type,
                       node->symbol, node->index);
}

ir_graph *pl_add_mirror(const ir_graph *graph)
{
    rewriter forward = pl_reassociator(graph, NULL, NULL);
    rewriter backward = pl_reassociator(graph, pl_rewrite_all(&forward), swap_sides);
    for (const ir_effect *effect = graph->effects; effect; effect = effect->next) {
        ir_effect mirrored = pl_rewrite_effect(&backward, effect);
        if (mirrored.target == TARGET_I)
            mirrored.target = TARGET_J;
        pl_ir_add_effect(backward.target, mirrored);
    }
    return pl_rewrite_finish(&backward);
}
