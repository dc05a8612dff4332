/* The extent of an operator's operands, found on tokens. */
#include "gen/front/operands.h"

/* Past these a search gives up, which keeps the time in proportion to the body. */
enum { MAX_PRODUCT_STEPS = 100, MAX_ARGUMENT_STEPS = 1000 };

pl_operands pl_operands_of(pl_context *context, const pl_tokens *tokens)
{
    const pl_token **macros = PL_NEW(context, const pl_token *, tokens->end - tokens->first);
    bool *is_macro = PL_NEW(context, bool, tokens->end - tokens->first + 1);
    int count = 0;
    for (const pl_token *t = tokens->first; t < tokens->end; t++) {
        if (t->directive == t - 2 && pl_token_is(t - 1, "define"))
            macros[count++] = t;
        bool found = t->directive != NULL;
        for (int m = 0; m < count && !found && t->kind == TOKEN_NAME; m++)
            found = pl_tokens_equal(t, macros[m]);
        is_macro[t - tokens->first] = found;
    }
    return (pl_operands){tokens, is_macro};
}

static bool is_macro(const pl_operands *operands, const pl_token *t)
{
    return t->kind != TOKEN_END && operands->is_macro[t - operands->tokens->first];
}

static bool is_primary(const pl_token *t)
{
    if (t->kind != TOKEN_NAME)
        return t->kind == TOKEN_NUMBER || t->kind == TOKEN_STRING;
    return pl_token_is(t, "true false") ||
           (!pl_token_is_keyword(t) && !pl_token_is(t, "each_particle"));
}

typedef enum { GROUP_VALUE, GROUP_CAST, GROUP_UNKNOWN } group_kind;

static group_kind kind_of_group(const pl_token *open)
{
    if (is_primary(open - 1) || pl_token_is(open - 1, "sizeof"))
        return GROUP_VALUE;
    if (pl_token_names_type(open + 1) || pl_token_is(open->partner - 1, "*"))
        return GROUP_CAST;
    return open[1].kind == TOKEN_NAME && open + 2 == open->partner ? GROUP_UNKNOWN : GROUP_VALUE;
}

/* Whether the `+`, `-` or `&` at `sign` is unary: GROUP_CAST if so, and GROUP_VALUE if not. */
static group_kind kind_before(const pl_token *sign)
{
    const pl_token *last = sign - 1;
    if (!pl_token_is(last, ")"))
        return is_primary(last) || pl_token_is(last, "] ++ --") ? GROUP_VALUE : GROUP_CAST;
    return last->partner ? kind_of_group(last->partner) : GROUP_UNKNOWN;
}

/* The start of the piece of a product that ends just before `t`. That is `t` if there is none. */
static const pl_token *piece_before(const pl_token *t)
{
    const pl_token *last = t - 1;
    if (pl_token_is(last, ") ]")) {
        if (!last->partner)
            return NULL;
        if (pl_token_is(last->partner - 1, "if for while switch"))
            return t;
        /* Only a header's macro can stand like that in front of a statement. */
        return is_primary(t) && is_primary(last->partner - 1) ? NULL : last->partner;
    }
    if (pl_token_is(last, "+ - &")) {
        const group_kind kind = kind_before(last);
        return kind == GROUP_UNKNOWN ? NULL : kind == GROUP_CAST ? last : t;
    }
    if (is_primary(last))
        return is_primary(t) ? NULL : last;
    return pl_token_is(last, ". -> * / % ! ~ ++ -- sizeof") ? last : t;
}

const pl_token *pl_left_operand(const pl_operands *operands, const pl_token *sign)
{
    const pl_token *first = sign;
    for (int steps = 0; steps < MAX_PRODUCT_STEPS; steps++) {
        const pl_token *earlier = piece_before(first);
        if (earlier == first)
            return first == sign || pl_token_is(first, ". -> [ / %") ||
                           (pl_token_is(first - 1, "}") && pl_token_is(first, "+ - * &"))
                       ? NULL
                       : first;
        if (!earlier || is_macro(operands, earlier))
            break;
        first = earlier;
    }
    return NULL;
}

const pl_token *pl_argument_end(const pl_token *first)
{
    int conditions = 0, steps = 0;
    for (const pl_token *t = first; t->kind != TOKEN_END && steps < MAX_ARGUMENT_STEPS;
         t++, steps++) {
        if (t->directive || (pl_token_is(t, "( [ {") && !t->partner))
            break;
        if (pl_token_is(t, "; ) ] }") || (!conditions && pl_token_is(t, ", :")))
            return t == first ? NULL : t;
        conditions += pl_token_is(t, "?") - pl_token_is(t, ":");
        t = t->partner ? t->partner : t;
    }
    return NULL;
}

/* Unary operators and casts. */
static const pl_token *skip_prefixes(const pl_token *t)
{
    for (;; t++) {
        if (pl_token_is(t, "(") && t->partner && kind_of_group(t) == GROUP_CAST)
            t = t->partner;
        else if (!pl_token_is(t, "+ - ! ~ * & ++ -- sizeof"))
            return t;
    }
}

const pl_token *pl_right_operand_end(const pl_operands *operands, const pl_token *sign)
{
    if (pl_token_is_assignment(sign))
        return pl_argument_end(sign + 1);
    const pl_token *t = skip_prefixes(sign + 1);
    if (is_macro(operands, t) || !(is_primary(t) || (pl_token_is(t, "(") && t->partner)))
        return NULL;
    if (t->partner && kind_of_group(t) == GROUP_UNKNOWN && pl_token_is(t->partner + 1, "+ - * &"))
        return NULL;
    for (t = (t->partner ? t->partner : t) + 1;; t++) {
        if (pl_token_is(t, "( [") && t->partner)
            t = t->partner;
        else if (pl_token_is(t, ". ->"))
            t++;
        else if (!pl_token_is(t, "++ --"))
            break;
    }
    const bool ends = t->kind == TOKEN_PUNCTUATION && !t->directive && !pl_token_is(t, "( [ { ! ~");
    return ends ? t : NULL;
}
