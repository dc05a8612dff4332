/* What the parts of the printer of pasted bodies share. */
#ifndef PL_GEN_PRINT_PASTER_H
#define PL_GEN_PRINT_PASTER_H

#include "gen/print/loops.h"

typedef struct {
    pl_context *context;
    const pl_tokens *tokens;
    const pl_symbol *const *objects; /* from pl_find_objects */
    pl_text *text;
    const char **before; /* by token: what to put in front of it, or NULL */
    bool *is_global;     /* by symbol: a constant or scalar that the file-scope part uses */
    const char *copied;  /* how far the body has been copied */
    pl_insertion *insertions, **last;
    bool is_ordered;
    bool is_cuda; /* C++ has no compound literals, and there an offer is a plain call */
} paster;

/* ---- pasted_loop.c ---- */

/* Puts text in front of `first` and of `end`, outside whatever is there already. */
void pl_paste_around(paster *p, const pl_token *first, const char *opening, const pl_token *end,
                     const char *closing);

/* ---- pasted_checks.c: for checking mode ---- */

/* Checks the index from `first` up to `end`, in the name of `name`. `length` is C. */
void pl_paste_index_check(paster *p, const pl_token *name, const pl_token *first,
                          const pl_token *end, const char *length);

/* Divisions and assignments. These come first, being inside any other insertion. */
void pl_paste_operator_checks(paster *p);

void pl_paste_local_array_checks(paster *p);
void pl_print_check_runtime(const paster *p);
void pl_print_check_prologue(const paster *p);

#endif
