/* A body as tokens, divided into its file-scope part and its statements. */
#ifndef PL_GEN_TOKEN_H
#define PL_GEN_TOKEN_H

#include "gen/context.h"

enum { PL_MAX_BODY_BYTES = 1 << 20, PL_MAX_NESTING = 200 };

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_PUNCTUATION } token_kind;

typedef struct pl_token {
    token_kind kind;
    const char *text; /* points into the body */
    int length;
    int symbol; /* the index of the one with this name, or -1 */
    pl_location location;
    const struct pl_token *directive; /* the `#` of the directive that holds this token, or NULL */
    const struct pl_token *partner;   /* a bracket's other half, or NULL */
    const struct pl_token *enclosing; /* the innermost bracket that is open here, or NULL */
} pl_token;

/* There are TOKEN_ENDs on both sides, so looking a few tokens either way is always safe. */
typedef struct {
    const pl_token *first, *statements, *end;
} pl_tokens;

pl_tokens pl_tokenize(pl_context *context);

/* Where the file-scope part of a body stops. */
const pl_token *pl_find_statements(const pl_token *first);

/* Whether the token is one of `words`, which are separated by spaces. */
bool pl_token_is(const pl_token *token, const char *words);
bool pl_tokens_equal(const pl_token *a, const pl_token *b);
bool pl_token_is_keyword(const pl_token *token);
bool pl_token_names_type(const pl_token *token);
bool pl_token_is_assignment(const pl_token *token);

#endif
