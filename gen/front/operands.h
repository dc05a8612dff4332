/* The extent of an operator's operands, found on tokens, for C that the parser does not take. Each
 * gives NULL where a macro or a type's name could change the answer. */
#ifndef PL_GEN_OPERANDS_H
#define PL_GEN_OPERANDS_H

#include "gen/front/token.h"

typedef struct {
    const pl_tokens *tokens;
    bool *is_macro; /* by token: it is in a directive, or names what one defines */
} pl_operands;

pl_operands pl_operands_of(pl_context *context, const pl_tokens *tokens);

/* The first token of what is left of `*`, `/` or `%`, or of an assignment's sign. */
const pl_token *pl_left_operand(const pl_operands *operands, const pl_token *sign);

/* The token after what is right of it. */
const pl_token *pl_right_operand_end(const pl_operands *operands, const pl_token *sign);

/* The token after the argument, or the assigned value, that starts at `first`. */
const pl_token *pl_argument_end(const pl_token *first);

#endif
