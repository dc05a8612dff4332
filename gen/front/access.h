/* The rules on how a body may use its dats and arrays. They are checked on tokens, so that they
 * hold for pasted bodies too. */
#ifndef PL_GEN_ACCESS_H
#define PL_GEN_ACCESS_H

#include "gen/front/token.h"

/* `D.i[...]`, `D.j[...]`, `A[...]` or `pair.dr[...]`. */
typedef struct {
    const pl_symbol *symbol; /* NULL for pair.dr */
    const pl_token *name, *open, *close;
    int64_t length;
    bool at_j;
} pl_subscript;

/* For each symbol, whether the statements declare something of the same name. */
const bool *pl_find_shadowed(pl_context *context, const pl_tokens *tokens);

bool pl_match_subscript(const pl_kernel *kernel, const pl_tokens *tokens, const bool *shadowed,
                        const pl_token *name, pl_subscript *subscript);

void pl_check_access(pl_context *context, const pl_tokens *tokens);

/* Each returns only if the use is allowed. */
void pl_check_read(pl_context *context, const pl_token *name, const pl_symbol *symbol, bool at_j);
void pl_check_write(pl_context *context, const pl_token *name, const pl_symbol *symbol, bool at_j);

_Noreturn void pl_refuse_update(pl_context *context, const pl_token *name, const pl_symbol *symbol);
_Noreturn void pl_refuse_index(pl_context *context, const pl_token *name, int64_t index,
                               int64_t length);

/* Whether the body may only add to the symbol, or only take its minimum or maximum. */
bool pl_is_reduced(const pl_kernel *kernel, const pl_symbol *symbol);

#endif
