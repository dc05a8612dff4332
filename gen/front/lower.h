/* Turns a body into IR. */
#ifndef PL_GEN_LOWER_H
#define PL_GEN_LOWER_H

#include "gen/front/syntax.h"

/* The graph of one run of the body: for the pair (i, j), or for the particle i. */
ir_graph *pl_lower(pl_context *context, const pl_tokens *tokens, const statement *body);

#endif
