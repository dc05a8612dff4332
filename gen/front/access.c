/* The rules on how a body may use its dats and arrays. */
#include "gen/front/access.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const access_names[] = {"PL_READ",     "PL_WRITE", "PL_RW", "PL_INC",
                                           "PL_INC_ZERO", "PL_MIN",   "PL_MAX"};

bool pl_is_reduced(const pl_kernel *kernel, const pl_symbol *symbol)
{
    if (!kernel->is_pair && symbol->kind == SYMBOL_DAT && pl_access_is_sum(symbol->access))
        return false;
    return pl_access_is_reduction(symbol->access);
}

void pl_refuse_update(pl_context *context, const pl_token *name, const pl_symbol *symbol)
{
    const char *side = symbol->kind == SYMBOL_DAT ? ".i" : "";
    if (pl_access_is_sum(symbol->access))
        pl_mistake(context, name->text,
                   "`%s` is being reduced (%s), so it cannot be read or assigned; use += or -=",
                   symbol->name, access_names[symbol->access]);
    pl_mistake(context, name->text,
               "`%s` is being reduced (%s), so it cannot be read or assigned; use "
               "%s%s[k] = %s(%s%s[k], x)",
               symbol->name, access_names[symbol->access], symbol->name, side,
               symbol->access == PL_MIN ? "fmin" : "fmax", symbol->name, side);
}

void pl_refuse_index(pl_context *context, const pl_token *name, int64_t index, int64_t length)
{
    pl_mistake(context, name->text,
               "index %" PRId64 " is out of range for `%.*s`, whose length is %" PRId64, index,
               name->length, name->text, length);
}

static void check_side(pl_context *context, const pl_token *name, const pl_symbol *symbol,
                       bool at_j)
{
    if (at_j && !context->kernel->is_pair)
        pl_mistake(context, name->text, "a particle loop has no `%s.j`", symbol->name);
    if (at_j && symbol->access != PL_READ)
        pl_mistake(context, name->text, "`%s` is written (%s), so it cannot be read at .j",
                   symbol->name, access_names[symbol->access]);
}

void pl_check_read(pl_context *context, const pl_token *name, const pl_symbol *symbol, bool at_j)
{
    check_side(context, name, symbol, at_j);
    if (pl_is_reduced(context->kernel, symbol))
        pl_refuse_update(context, name, symbol);
}

void pl_check_write(pl_context *context, const pl_token *name, const pl_symbol *symbol, bool at_j)
{
    if (at_j)
        pl_mistake(context, name->text, "cannot write to `%s.j`: a body writes only to .i",
                   symbol->name);
    if (symbol->access == PL_READ)
        pl_mistake(context, name->text, "cannot write to `%s`, which is bound PL_READ",
                   symbol->name);
}

static bool names_type(const pl_token *token)
{
    return pl_token_is(token, "const double float int long unsigned signed short char bool "
                              "int32_t int64_t uint32_t uint64_t size_t static");
}

static bool is_declarator(const pl_token *name)
{
    const pl_token *t = name - 1;
    while (pl_token_is(t, "*"))
        t--;
    if (!pl_token_is(t, ","))
        return names_type(t);
    /* A later declarator: find the start of the statement, which in practice is near. */
    for (int steps = 0; steps < 100 && t[-1].kind != TOKEN_END && !pl_token_is(t - 1, "; { ( [");
         steps++) {
        t--;
        t = pl_token_is(t, ") ] }") && t->partner ? t->partner : t;
        if (names_type(t))
            return true;
    }
    return false;
}

const bool *pl_find_shadowed(pl_context *context, const pl_tokens *tokens)
{
    bool *shadowed = PL_NEW(context, bool, context->kernel->symbol_count);
    for (const pl_token *t = tokens->statements; t < tokens->end; t++) {
        const int symbol = pl_token_symbol(context->kernel, t);
        if (symbol >= 0 && is_declarator(t))
            shadowed[symbol] = true;
    }
    return shadowed;
}

static bool is_macro_parameter(const pl_token *name)
{
    if (!name->directive)
        return false;
    const pl_token *macro = name->directive + 2, *open = macro + 1;
    if (open->text == macro->text + macro->length && pl_token_is(open, "("))
        for (const pl_token *t = open; open->partner && t < open->partner; t++)
            if (pl_tokens_equal(t, name))
                return true;
    return false;
}

/* The dat or array that `name` stands for at that place, or NULL. */
static const pl_symbol *bound_object(const pl_kernel *kernel, const pl_tokens *tokens,
                                     const bool *shadowed, const pl_token *name)
{
    const int index = pl_token_symbol(kernel, name);
    if (index < 0 || pl_token_is(name - 1, ". ->") || is_macro_parameter(name) ||
        (name < tokens->statements && !name->directive))
        return NULL;
    const pl_symbol *symbol = &kernel->symbols[index];
    if (symbol->kind == SYMBOL_DAT)
        return pl_token_is(name + 1, ".") && pl_token_is(name + 2, "i j") ? symbol : NULL;
    return symbol->kind == SYMBOL_ARRAY && !shadowed[index] ? symbol : NULL;
}

bool pl_match_subscript(const pl_kernel *kernel, const pl_tokens *tokens, const bool *shadowed,
                        const pl_token *name, pl_subscript *subscript)
{
    const pl_symbol *symbol = bound_object(kernel, tokens, shadowed, name);
    if (!symbol && !(kernel->is_pair && pl_token_is(name, "pair") && pl_token_is(name + 1, ".") &&
                     pl_token_is(name + 2, "dr") && name >= tokens->statements))
        return false;
    const pl_token *open = name + (symbol && symbol->kind == SYMBOL_ARRAY ? 1 : 3);
    *subscript = (pl_subscript){.symbol = symbol,
                                .name = name,
                                .open = open,
                                .close = open->partner,
                                .length = symbol ? symbol->length : 3,
                                .at_j = open == name + 3 && pl_token_is(name + 2, "j")};
    return pl_token_is(open, "[") && open->partner;
}

static void check_literal_index(pl_context *context, const pl_subscript *subscript)
{
    const bool negative = pl_token_is(subscript->open + 1, "-");
    const pl_token *literal = subscript->open + 1 + negative;
    if (literal->kind != TOKEN_NUMBER || literal + 1 != subscript->close ||
        pl_token_is(subscript->name - 1, "&"))
        return;
    const int64_t index = strtoll(literal->text, NULL, 0) * (negative ? -1 : 1);
    if (index < 0 || index >= subscript->length)
        pl_refuse_index(context, subscript->name, index, subscript->length);
}

/* In `target = fmax(target, x)` or `fmax(x, target)`, the start of the second `target`, or NULL. */
static const pl_token *repeated_target(const pl_subscript *target)
{
    const pl_token *call = target->close + 2, *open = call + 1;
    if (!pl_token_is(target->close + 1, "=") || !pl_token_is(open, "(") || !open->partner ||
        !pl_token_is(call, target->symbol->access == PL_MIN ? "fmin fminf" : "fmax fmaxf") ||
        !(pl_token_is(open->partner + 1, "; , ) :") ||
          open->partner[1].directive != open->directive))
        return NULL;
    const ptrdiff_t count = target->close + 1 - target->name;
    if (open->partner - open <= count)
        return NULL;
    const pl_token *starts[] = {open + 1, open->partner - count};
    for (int k = 0; k < 2; k++) {
        bool same = pl_token_is(k ? starts[k] - 1 : starts[k] + count, ",");
        for (ptrdiff_t n = 0; n < count; n++)
            same &= pl_tokens_equal(starts[k] + n, target->name + n);
        if (same)
            return starts[k];
    }
    return NULL;
}

/* Whether a macro or pointer takes the element, so that the tokens cannot tell what happens. */
static bool escapes(const pl_tokens *tokens, const pl_token *before, const pl_token *after)
{
    if (pl_token_is(before, "& sizeof"))
        return true;
    if (before->directive && after->directive != before->directive)
        return before == before->directive + 2 || pl_token_is(before, ")");
    const pl_token *call = before[1].enclosing;
    for (const pl_token *t = tokens->first; call && t < call; t++)
        if (t->directive == t && pl_token_is(t + 1, "define") && pl_tokens_equal(t + 2, call - 1))
            return true;
    return false;
}

/* Returns a later token that is part of this use and needs no check of its own, or NULL. */
static const pl_token *check_use(pl_context *context, const pl_tokens *tokens,
                                 const pl_subscript *use)
{
    const pl_symbol *symbol = use->symbol;
    const pl_token *before = use->name - 1, *after = use->close + 1;
    while (pl_token_is(before, "(") && before->partner == after &&
           (before[-1].kind != TOKEN_NAME || before[-1].directive ||
            pl_token_is(before - 1, "else do sizeof"))) {
        before--;
        after++;
    }
    const bool steps = pl_token_is(before, "++ --") || pl_token_is(after, "++ --");
    if (!steps && !pl_token_is_assignment(after)) {
        check_side(context, use->name, symbol, use->at_j);
        if (pl_is_reduced(context->kernel, symbol) && !escapes(tokens, before, after))
            pl_refuse_update(context, use->name, symbol);
        return NULL;
    }
    pl_check_write(context, use->name, symbol, use->at_j);
    if (!pl_is_reduced(context->kernel, symbol))
        return NULL;
    const bool is_sum = pl_access_is_sum(symbol->access);
    const pl_token *repeat = is_sum ? NULL : repeated_target(use);
    const bool value_is_used = pl_token_is_assignment(before) || pl_token_is(before, "+ - * / [");
    if (value_is_used || !(is_sum ? steps || pl_token_is(after, "+= -=") : repeat != NULL))
        pl_refuse_update(context, use->name, symbol);
    return repeat;
}

void pl_check_access(pl_context *context, const pl_tokens *tokens)
{
    const bool *shadowed = pl_find_shadowed(context, tokens);
    const pl_token *checked = NULL;
    for (const pl_token *t = tokens->first; t < tokens->end; t++) {
        pl_subscript use;
        if (pl_match_subscript(context->kernel, tokens, shadowed, t, &use)) {
            check_literal_index(context, &use);
            const pl_token *part =
                use.symbol && t != checked ? check_use(context, tokens, &use) : NULL;
            checked = part ? part : checked;
            continue;
        }
        const pl_symbol *whole = bound_object(context->kernel, tokens, shadowed, t);
        if (whole && whole->kind == SYMBOL_DAT)
            check_side(context, t, whole, pl_token_is(t + 2, "j"));
    }
}
