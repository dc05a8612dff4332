/* Puts the checks of checking mode into a pasted body. They go only where the tokens leave no doubt
 * about what the C means, and so not into macros. */
#include "gen/faults.h"
#include "gen/front/access.h"
#include "gen/front/operands.h"
#include "gen/print/pasted_bindings.h"
#include "gen/print/paster.h"

#include <inttypes.h>

enum { MAX_TOKENS = 20000, MAX_AXES = 8 };

static const char runtime[] = {
#include "pasted_checks.h.inc"
};

static int code_of(const paster *p, pl_fault_kind kind, const pl_token *at)
{
    return pl_fault_code(p->context->kernel, kind, at->text);
}

/* `| 0` refuses a real index, as C does. */
void pl_paste_index_check(paster *p, const pl_token *name, const pl_token *first,
                          const pl_token *end, const char *length)
{
    pl_paste_around(p, first, "pl_index((", end,
                    pl_format(p->context, ") | 0, %s, %d)", length, code_of(p, FAULT_INDEX, name)));
}

/* ---- Where code runs ---- */

static bool opens_size_or_designator(const pl_token *open)
{
    for (int axis = 0; axis < MAX_AXES && pl_token_is(open - 1, "]") && open[-1].partner; axis++)
        open = open[-1].partner;
    return pl_token_is(open - 1, "{ ,") ||
           (open[-1].kind == TOKEN_NAME && pl_is_declarator(open - 1));
}

/* The last token of a part that must stay constant, if one starts at `t`, and otherwise NULL. */
static const pl_token *constant_part_end(const pl_token *t)
{
    if ((pl_token_is(t, "[") && opens_size_or_designator(t)) ||
        (pl_token_is(t, "{") &&
         (pl_token_is(t - 1, "struct union enum") || pl_token_is(t - 2, "struct union enum"))))
        return t->partner;
    const bool is_label = pl_token_is(t, "case");
    if (!is_label && !pl_token_is(t, "static typedef _Static_assert static_assert"))
        return NULL;
    while (t[1].kind != TOKEN_END && !pl_token_is(t, is_label ? ":" : ";"))
        t++;
    return t;
}

/* By token: whether it is in the statements or in a function, and may call ours. */
static const bool *find_running_code(const paster *p)
{
    const pl_tokens *tokens = p->tokens;
    bool *runs = PL_NEW(p->context, bool, tokens->end - tokens->first + 1);
    const pl_token *function_end = tokens->first;
    for (const pl_token *t = tokens->first; t < tokens->end; t++) {
        if (t->directive)
            continue;
        if (t < tokens->statements && t >= function_end) {
            if (pl_token_is(t, "{") && pl_token_is(t - 1, ")") && t->partner)
                function_end = t->partner;
            continue;
        }
        const pl_token *last = constant_part_end(t);
        if (last)
            t = last;
        else
            runs[t - tokens->first] = true;
    }
    return runs;
}

/* ---- Operators ---- */

/* first sign rest becomes macro((first), sign, code, (rest)). */
static void call_macro(paster *p, const char *macro, int code, const pl_token *first,
                       const pl_token *sign, const pl_token *end)
{
    pl_paste_around(p, first, pl_format(p->context, "%s((", macro), sign, "), ");
    pl_paste_around(p, sign + 1, pl_format(p->context, ", %d, (", code), end, "))");
}

static void check_division(paster *p, const pl_operands *operands, const pl_token *sign)
{
    const pl_token *first = pl_left_operand(operands, sign);
    const pl_token *end = first ? pl_right_operand_end(operands, sign) : NULL;
    if (!end || (end == sign + 2 && sign[1].kind == TOKEN_NUMBER && !pl_token_is(sign + 1, "0")))
        return;
    call_macro(p, sign->length == 1 ? "pl_divide" : "pl_divide_into",
               code_of(p, FAULT_DIVISION, sign), first, sign, end);
}

static bool is_real(const pl_symbol *symbol)
{
    return symbol->type == PL_F64 || symbol->type == PL_F32;
}

/* An extremum ignores NaN. */
static bool takes_nan(const pl_symbol *symbol)
{
    return symbol && symbol->access != PL_READ && symbol->access != PL_MIN &&
           symbol->access != PL_MAX;
}

/* The name, if `sign` assigns to an element of a dat or array that is to be checked for NaN. */
static const pl_token *assigned_object(const paster *p, const pl_token *sign)
{
    const pl_token *open = pl_token_is(sign - 1, "]") ? sign[-1].partner : NULL;
    if (!open || open - 1 < p->tokens->first)
        return NULL;
    const pl_token *name = open - (pl_token_is(open - 2, ".") ? 3 : 1);
    const pl_symbol *symbol = name < p->tokens->first ? NULL : p->objects[name - p->tokens->first];
    return takes_nan(symbol) && pl_token_is(sign, is_real(symbol) ? "= += -= *= /=" : "= += -= *=")
               ? name
               : NULL;
}

/* Inner operators come first: products group from the left, and assignments from the right. */
void pl_paste_operator_checks(paster *p)
{
    const pl_tokens *tokens = p->tokens;
    if (tokens->end - tokens->first > MAX_TOKENS)
        pl_past_limit(p->context, tokens->first[MAX_TOKENS].text,
                      "checking mode takes a body of up to %d tokens", MAX_TOKENS);
    const pl_operands operands = pl_operands_of(p->context, tokens);
    const bool *runs = find_running_code(p);
    for (const pl_token *t = tokens->first; t < tokens->end; t++)
        if (runs[t - tokens->first] && pl_token_is(t, "/ %"))
            check_division(p, &operands, t);
    for (const pl_token *t = tokens->end - 1; t >= tokens->first; t--) {
        if (!runs[t - tokens->first] || !pl_token_is_assignment(t))
            continue;
        const pl_token *name = assigned_object(p, t), *end = name ? pl_argument_end(t + 1) : NULL;
        if (end)
            call_macro(p, "pl_assign", code_of(p, FAULT_NAN, name), name, t, end);
        else if (pl_token_is(t, "/= %="))
            check_division(p, &operands, t);
    }
}

/* ---- Local arrays ---- */

/* The compiler gives the lengths, so a pointer that shadows the array goes unchecked. */
static void check_local_array(paster *p, const pl_token *name)
{
    const char *array =
        pl_format(p->context, "%s%.*s",
                  name->symbol >= 0 && p->is_global[name->symbol] ? PL_GLOBAL_PREFIX : "",
                  name->length, name->text);
    const pl_token *open = name + 1;
    for (int axis = 0;
         axis < MAX_AXES && pl_token_is(open, "[") && open->partner && open->partner > open + 1;
         axis++) {
        const bool may_be_end = pl_takes_address(name) && !pl_token_is(open->partner + 1, "[");
        pl_paste_index_check(p, name, open + 1, open->partner,
                             pl_format(p->context, "pl_length_of(%s, %d)", array, may_be_end));
        array = pl_format(p->context, "%s[0]", array);
        open = open->partner + 1;
    }
}

void pl_paste_local_array_checks(paster *p)
{
    const pl_tokens *tokens = p->tokens;
    const bool *runs = find_running_code(p);
    const pl_token **arrays = PL_NEW(p->context, const pl_token *, tokens->end - tokens->first);
    int count = 0;
    for (const pl_token *t = tokens->first; t < tokens->end; t++) {
        if (t->kind != TOKEN_NAME || t->directive || !pl_token_is(t + 1, "[") ||
            pl_token_is(t - 1, ". ->") || p->objects[t - tokens->first])
            continue;
        while (count && t > pl_scope_end(tokens, arrays[count - 1]))
            count--;
        if (pl_is_declarator(t)) {
            const bool is_parameter = t->enclosing && pl_token_is(t->enclosing, "(");
            if (!is_parameter)
                arrays[count++] = t;
            continue;
        }
        int found = count - 1;
        while (found >= 0 && !pl_tokens_equal(arrays[found], t))
            found--;
        if (found >= 0 && runs[t - tokens->first])
            check_local_array(p, t);
    }
}

/* ---- Around the body ---- */

void pl_print_check_runtime(const paster *p)
{
    pl_text_printf(p->text, "#define PL_FAULTS %d\n%s\n",
                   pl_find_hidden(p->context->kernel, HIDDEN_FAULTS), runtime);
}

/* By symbol: where it is first handed to a pointer or, failing that, perhaps to a macro. */
static const pl_token *const *find_escapes(const paster *p)
{
    const pl_kernel *kernel = p->context->kernel;
    const pl_token **escapes = PL_NEW(p->context, const pl_token *, kernel->symbol_count);
    for (int certain = 1; certain >= 0; certain--)
        for (const pl_token *t = p->tokens->first; t < p->tokens->end; t++) {
            pl_subscript use;
            if (!p->objects[t - p->tokens->first] || escapes[t->symbol])
                continue;
            if (!pl_match_subscript(kernel, p->tokens, p->objects, t, &use) ||
                pl_takes_address(t) || t->directive ||
                (!certain && pl_token_is(t - 1, "( ,") && pl_token_is(use.close + 1, ") ,")))
                escapes[t->symbol] = t;
        }
    return escapes;
}

void pl_print_check_prologue(const paster *p)
{
    const pl_kernel *kernel = p->context->kernel;
    pl_text_line(p->text, "pl_start_checks(pl_run, &" HIDDEN_IDS ".i, %s);",
                 kernel->is_pair ? HIDDEN_IDS ".j" : "0");
    const pl_token *const *escapes = find_escapes(p);
    for (int s = 0; s < kernel->symbol_count; s++) {
        const pl_symbol *symbol = &kernel->symbols[s];
        if (escapes[s] && takes_nan(symbol) && is_real(symbol))
            pl_text_line(p->text, "pl_start_watch(pl_watch%d, %s%s, %" PRId64 ", %d);", s,
                         symbol->name, symbol->kind == SYMBOL_DAT ? ".i" : "", symbol->length,
                         code_of(p, FAULT_NAN, escapes[s]));
    }
}
