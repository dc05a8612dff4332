/* Finds where a body's directives and function definitions stop and its statements start. */
#include "gen/front/token.h"

/* type name ( parameters ) { */
static bool opens_function(const pl_token *brace)
{
    if (!pl_token_is(brace, "{") || !pl_token_is(brace - 1, ")") || !brace[-1].partner)
        return false;
    const pl_token *name = brace[-1].partner - 1, *type = name - 1;
    return name->kind == TOKEN_NAME && !pl_token_is_keyword(name) && !type->directive &&
           (type->kind == TOKEN_NAME || pl_token_is(type, "*")) && !pl_token_is(type, "else do");
}

/* Everything up to the last function goes to file scope, with the directives that follow it. The
 * cut is never inside an #if, and a trailing #pragma stays with the statement that it is about. */
const pl_token *pl_find_statements(const pl_token *first)
{
    const pl_token *statements = first;
    bool only_definitions = true; /* since the last function */
    int open_conditions = 0;
    for (const pl_token *t = first; t->kind != TOKEN_END;) {
        const pl_token *start = t++;
        if (start->directive) {
            open_conditions += pl_token_is(t, "if ifdef ifndef") - pl_token_is(t, "endif");
            while (t->directive == start->directive)
                t++;
            if (pl_token_is(start + 1, "pragma"))
                continue;
        } else {
            only_definitions = opens_function(start);
            if (start->partner > start)
                t = start->partner + 1;
        }
        if (only_definitions && !open_conditions)
            statements = t;
    }
    return statements;
}
