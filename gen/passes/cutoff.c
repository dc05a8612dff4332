/* Lowers the cutoff to the body's own. Bodies written for other frameworks are often given a wider
 * cutoff than they use, and test the distance themselves. */
#include "gen/passes/passes.h"

static ir_node *assume_beyond(rewriter *r, const ir_node *node)
{
    const double bound = pl_tested_bound(node);
    return bound > 0 && bound <= *(const double *)r->state ? pl_ir_integer(r->target, IR_BOOL, 0)
                                                           : NULL;
}

ir_graph *pl_tighten_cutoff(ir_graph *graph)
{
    const ir_live live = pl_ir_live(graph);
    double widest = 0;
    for (int n = 0; n < live.count; n++)
        if (pl_tested_bound(live.nodes[n]) > widest)
            widest = pl_tested_bound(live.nodes[n]);
    if (widest < 0x1p-100)
        return graph;
    rewriter beyond = pl_rewriter(graph, NULL, assume_beyond, &widest);
    if (pl_rewrite_all(&beyond)->effects)
        return graph;
    /* Under the new cutoff, the tests against it fold away as they are rebuilt. */
    rewriter within =
        pl_rewriter(graph, pl_ir_graph(graph->context, graph->exact, widest), NULL, NULL);
    return pl_rewrite_all(&within);
}
