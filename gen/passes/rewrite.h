/* Copies a graph's live nodes into another graph, through a rule. Every pass is such a copy. */
#ifndef PL_GEN_REWRITE_H
#define PL_GEN_REWRITE_H

#include "gen/ir/ir.h"

typedef struct rewriter rewriter;

/* What `node` becomes in the target, or NULL for a plain copy. */
typedef ir_node *rewrite_rule(rewriter *r, const ir_node *node);

struct rewriter {
    const ir_graph *source;
    ir_graph *target;
    ir_live live; /* of the source */
    rewrite_rule *rule;
    void *state; /* the rule's */
    ir_node **copies;
    ir_loop **loops;
};

/* With `target` NULL it makes an empty graph like the source. */
rewriter pl_rewriter(const ir_graph *source, ir_graph *target, rewrite_rule *rule, void *state);

ir_node *pl_rewrite(rewriter *r, const ir_node *node);

/* The node's own operation and `type`, on its rewritten arguments. */
ir_node *pl_rewrite_as(rewriter *r, const ir_node *node, ir_type type);

ir_effect pl_rewrite_effect(rewriter *r, const ir_effect *effect);

/* Closes the copied loops, after the last effect. */
ir_graph *pl_rewrite_finish(rewriter *r);

/* Copies every effect and finishes. */
ir_graph *pl_rewrite_all(rewriter *r);

#endif
