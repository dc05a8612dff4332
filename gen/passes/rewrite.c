/* Copies a graph's live nodes into another graph, through a rule. */
#include "gen/passes/rewrite.h"

rewriter pl_rewriter(const ir_graph *source, ir_graph *target, rewrite_rule *rule, void *state)
{
    pl_context *context = source->context;
    return (rewriter){.source = source,
                      .target =
                          target ? target : pl_ir_graph(context, source->exact, source->cutoff2),
                      .live = pl_ir_live(source),
                      .rule = rule,
                      .state = state,
                      .copies = PL_NEW(context, ir_node *, source->node_count),
                      .loops = PL_NEW(context, ir_loop *, source->loop_count)};
}

static ir_loop *copy_loop(rewriter *r, const ir_loop *loop)
{
    if (loop && !r->loops[loop->id]) {
        ir_loop *parent = copy_loop(r, loop->parent);
        ir_node *entering = pl_rewrite(r, loop->mask->arguments[0]);
        ir_loop *copy = r->loops[loop->id] = pl_ir_loop(r->target, parent);
        r->copies[loop->mask->id] = copy->mask = pl_ir_phi(r->target, copy, entering);
    }
    return loop ? r->loops[loop->id] : NULL;
}

ir_node *pl_rewrite_as(rewriter *r, const ir_node *node, ir_type type)
{
    if (node->op == IR_PHI) {
        ir_loop *loop = copy_loop(r, node->loop);
        return node == node->loop->mask
                   ? loop->mask
                   : pl_ir_phi(r->target, loop, pl_rewrite(r, node->arguments[0]));
    }
    if (node->op == IR_CONSTANT && pl_ir_is_real(type))
        return pl_ir_real(r->target, type, node->constant.real);
    ir_node pattern = *node;
    pattern.type = type;
    for (int k = 0; k < 3 && node->arguments[k]; k++)
        pattern.arguments[k] = pl_rewrite(r, node->arguments[k]);
    return pl_ir_build(r->target, pattern);
}

ir_node *pl_rewrite(rewriter *r, const ir_node *node)
{
    if (!r->copies[node->id]) {
        ir_node *copy = r->rule ? r->rule(r, node) : NULL;
        copy = r->copies[node->id] = copy ? copy : pl_rewrite_as(r, node, node->type);
        ir_node *named = copy->op == IR_NEGATE ? copy->arguments[0] : copy;
        if (!named->name)
            named->name = node->name;
    }
    return r->copies[node->id];
}

ir_effect pl_rewrite_effect(rewriter *r, const ir_effect *effect)
{
    ir_effect copy = *effect;
    copy.index = pl_rewrite(r, effect->index);
    copy.value = pl_rewrite(r, effect->value);
    copy.mask = pl_rewrite(r, effect->mask);
    return copy;
}

ir_graph *pl_rewrite_finish(rewriter *r)
{
    /* Closing one phi can bring in others. */
    for (bool closed_any = true; closed_any;) {
        closed_any = false;
        for (int n = 0; n < r->live.count; n++) {
            const ir_node *phi = r->live.nodes[n];
            ir_node *copy = r->copies[phi->id];
            if (phi->op == IR_PHI && copy && !copy->arguments[1]) {
                copy->arguments[1] = pl_rewrite(r, phi->arguments[1]);
                closed_any = true;
            }
        }
    }
    return r->target;
}

ir_graph *pl_rewrite_all(rewriter *r)
{
    for (const ir_effect *effect = r->source->effects; effect; effect = effect->next)
        pl_ir_add_effect(r->target, pl_rewrite_effect(r, effect));
    return pl_rewrite_finish(r);
}
