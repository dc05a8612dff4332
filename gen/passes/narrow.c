/* Mixed precision: float for what is computed for each pair, where float can be trusted. */
#include "gen/passes/passes.h"

#include <float.h>
#include <math.h>

const char *pl_needs_double(const ir_graph *graph)
{
    if (graph->cutoff2 < 1e-24 || graph->cutoff2 > 1e24)
        return "the cutoff is too small or too large for float";
    const ir_live live = pl_ir_live(graph);
    const bool *sharp = pl_find_sharp(graph, &live);
    for (int n = 0; n < live.count; n++) {
        const ir_node *node = live.nodes[n], *source = node->arguments[0];
        if ((node->op == IR_FIELD_I || node->op == IR_FIELD_J) &&
            graph->context->kernel->symbols[node->symbol].is_positions)
            return "the body uses positions, not only their differences";
        if (node->op == IR_CONVERT && node->type == IR_F64 && node->level > LEVEL_UNIFORM &&
            source->type != IR_BOOL && !pl_ir_is_real(source->type) &&
            (pl_ir_bits(source->type) == 64 || source->type == IR_U32 || sharp[node->id]))
            return "integers pass through reals, and float would round them";
        for (int k = 0; k < 3 && node->arguments[k] && node->level > LEVEL_UNIFORM; k++) {
            const ir_node *constant = node->arguments[k];
            const double size = fabs(constant->constant.real);
            if (constant->op == IR_CONSTANT && constant->type == IR_F64 && isfinite(size) &&
                size != 0 && (size < FLT_MIN || size > FLT_MAX))
                return "a constant expression is outside float's range";
        }
    }
    return NULL;
}

/* What is the same for every pair is computed once, so it stays in double until it is used. */
static ir_node *narrow(rewriter *r, const ir_node *node)
{
    const ir_type type = node->type == IR_F64 ? IR_F32 : node->type;
    if (node->level <= LEVEL_UNIFORM)
        return pl_ir_convert(r->target, type, pl_rewrite(r->state, node));
    return pl_rewrite_as(r, node, type);
}

ir_graph *pl_narrow(const ir_graph *graph)
{
    rewriter uniform = pl_rewriter(graph, NULL, NULL, NULL);
    rewriter r = pl_rewriter(graph, uniform.target, narrow, &uniform);
    return pl_rewrite_all(&r);
}
