/* Prints a loop whose body is the user's own text. The text comes last, so that its macros cannot
 * reach ours, and is changed only to check computed indices and to rename some constants. */
#include "gen/front/access.h"
#include "gen/print/loops.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    pl_context *context;
    const pl_tokens *tokens;
    pl_text *text;
    const char **before; /* by token: what to put in front of it, or NULL */
    bool *is_global;     /* by symbol: a constant or scalar that the file-scope part uses */
    const char *copied;  /* how far the body has been copied */
    pl_insertion *insertions, **last;
} paster;

/* At file scope a name could clash with one from <math.h>, so there it takes a prefix. */
static const char global_prefix[] = "pl_bound_";

static bool is_member_of_ours(const pl_token *t)
{
    return pl_token_is(t - 1, ".") && (pl_token_is(t - 2, "pair") || t[-2].symbol >= 0);
}

static void plan_renaming(paster *p)
{
    const pl_kernel *kernel = p->context->kernel;
    for (const pl_token *t = p->tokens->first; t < p->tokens->end; t++) {
        const int s = t->symbol;
        const bool is_header_name = t->directive && pl_token_is(t->directive + 1, "include");
        if (s < 0 || kernel->symbols[s].kind <= SYMBOL_ARRAY || is_member_of_ours(t) ||
            is_header_name)
            continue;
        p->is_global[s] |= t < p->tokens->statements;
        if (p->is_global[s])
            p->before[t - p->tokens->first] = global_prefix;
    }
}

/* A reduced float array is summed in double, unless the body takes a pointer to it. */
static void plan_checks(paster *p, pl_use *uses)
{
    const pl_kernel *kernel = p->context->kernel;
    const pl_symbol *const *objects = pl_find_objects(p->context, p->tokens);
    for (int s = 0; s < kernel->symbol_count; s++)
        uses[s] = (pl_use){.is_widened = true};
    for (const pl_token *t = p->tokens->first; t < p->tokens->end; t++) {
        pl_subscript use;
        const bool matches = pl_match_subscript(kernel, p->tokens, objects, t, &use);
        const bool is_address = pl_takes_address(t);
        const int s = t->symbol;
        if (s >= 0 && (!matches || is_address))
            uses[s].is_widened = false;
        if (!matches || (use.open[1].kind == TOKEN_NUMBER && use.open + 2 == use.close) ||
            use.open + 1 == use.close)
            continue;
        /* `| 0` refuses a real index, as C does. An address may be one past the end. */
        const char **start = &p->before[use.open + 1 - p->tokens->first];
        *start = pl_format(p->context, "pl_checked(pl_run, (%s", *start ? *start : "");
        p->before[use.close - p->tokens->first] =
            pl_format(p->context, ") | 0, %" PRId64 ", %td)", use.length + is_address,
                      t->text - kernel->body + 1);
    }
}

/* Any use but `D.i` may reach .j, and so may a macro from a header. */
static void find_reads_at_j(const paster *p, pl_use *uses)
{
    const pl_kernel *kernel = p->context->kernel;
    bool has_header = false;
    for (const pl_token *t = p->tokens->first; t < p->tokens->end; t++) {
        const int s = t->symbol;
        has_header |= t->directive == t && pl_token_is(t + 1, "include");
        if (s >= 0 && !(pl_token_is(t + 1, ".") && pl_token_is(t + 2, "i") && !t->directive))
            uses[s].read_at_j = true;
    }
    for (int s = 0; s < kernel->symbol_count; s++) {
        const pl_symbol *symbol = &kernel->symbols[s];
        uses[s].read_at_j = (uses[s].read_at_j || has_header) && symbol->kind == SYMBOL_DAT &&
                            symbol->access == PL_READ && !symbol->is_positions;
    }
}

static void copy_tokens(paster *p, const pl_token *first, const pl_token *end)
{
    for (const pl_token *t = first; t < end; t++) {
        const char *extra = p->before[t - p->tokens->first];
        if (!extra)
            continue;
        pl_text_append(p->text, p->copied, (size_t)(t->text - p->copied));
        pl_text_printf(p->text, "%s", extra);
        p->copied = t->text;
        *p->last = PL_NEW(p->context, pl_insertion, 1);
        **p->last = (pl_insertion){t->location, (int)strlen(extra), NULL};
        p->last = &(*p->last)->next;
    }
    pl_text_append(p->text, p->copied, (size_t)(end->text - p->copied));
    p->copied = end->text;
}

static void print_constant(paster *p, const pl_symbol *symbol, const char *prefix)
{
    if (symbol->kind == SYMBOL_CONSTANT)
        pl_text_line(p->text, "static const double %s%s = %s;", prefix, symbol->name,
                     pl_spell_real(p->context, symbol->value));
    else if (symbol->integer == (int32_t)symbol->integer)
        pl_text_line(p->text, "enum { %s%s = %s };", prefix, symbol->name,
                     pl_spell_integer(p->context, symbol->integer));
    else
        pl_text_line(p->text, "static const pl_i64 %s%s = %s;", prefix, symbol->name,
                     pl_spell_integer(p->context, symbol->integer));
}

static void print_dat(paster *p, int s, const char *type)
{
    const pl_kernel *kernel = p->context->kernel;
    const pl_symbol *dat = &kernel->symbols[s];
    const char *rows =
        pl_format(p->context, "(%s *)pl_run->data[%d] + %" PRId64, type, s, dat->length);
    if (!kernel->is_pair || dat->access != PL_READ) {
        pl_text_line(p->text, "const struct { %s *i; } %s = {%s * pl_i};", type, dat->name, rows);
    } else if (dat->is_positions) {
        pl_text_line(p->text, "const double *const pl_own%d = %s * pl_i;", s, rows);
        pl_text_line(p->text,
                     "const double pl_image%d[3] = {pl_own%d[0] + pair.dr[0], "
                     "pl_own%d[1] + pair.dr[1], pl_own%d[2] + pair.dr[2]};",
                     s, s, s, s);
        pl_text_line(p->text, "const struct { const double *i, *j; } %s = {pl_own%d, pl_image%d};",
                     dat->name, s, s);
    } else {
        pl_text_line(p->text, "const struct { %s *i, *j; } %s = {%s * pl_i, %s * pl_j};", type,
                     dat->name, rows, rows);
    }
}

static void print_binding(paster *p, int s, const pl_use *use)
{
    const pl_symbol *symbol = &p->context->kernel->symbols[s];
    const bool is_read = symbol->access == PL_READ;
    const bool in_double =
        symbol->kind == SYMBOL_ARRAY && !is_read && symbol->type == PL_F32 && use->is_widened;
    const char *type =
        pl_format(p->context, "%spl_%s", is_read ? "const " : "",
                  pl_type_spelling(in_double ? IR_F64 : pl_ir_type_of(symbol->type)));
    if (symbol->kind == SYMBOL_DAT)
        print_dat(p, s, type);
    else if (symbol->kind == SYMBOL_ARRAY)
        pl_text_line(p->text, "%s *const %s = pl_run->data[%d];", type, symbol->name, s);
    else if (symbol->kind == SYMBOL_SCALAR)
        pl_text_line(p->text, "const double %s = *(const double *)pl_run->data[%d];", symbol->name,
                     s);
    else
        print_constant(p, symbol, "");
    /* The plain name is still there for macros from headers, which are not renamed. */
    if (symbol->kind == SYMBOL_SCALAR && p->is_global[s])
        pl_text_line(p->text, "%s%s = %s;", global_prefix, symbol->name, symbol->name);
}

const pl_insertion *pl_print_pasted_loop(pl_context *context, const pl_tokens *tokens,
                                         pl_shape shape, pl_program *program)
{
    const pl_kernel *kernel = context->kernel;
    pl_text *text = &program->source;
    paster p = {.context = context,
                .tokens = tokens,
                .text = text,
                .before = PL_NEW(context, const char *, tokens->end - tokens->first + 1),
                .is_global = PL_NEW(context, bool, kernel->symbol_count),
                .copied = kernel->body,
                .last = &p.insertions};
    plan_renaming(&p);
    plan_checks(&p, program->uses);
    find_reads_at_j(&p, program->uses);

    pl_text_printf(
        text, "#define PL_PAIRS %d\n#define PL_ENTRY_SLOTS %d\n#define PL_CUTOFF2 %s\n\n%s\n%s\n",
        kernel->is_pair, shape == SHAPE_TILES ? PL_CLUSTER : 1,
        pl_spell_real(context, pl_ir_squared_bound(kernel->cutoff)), pl_runtime_abi,
        pl_runtime_pasted);
    for (int s = 0; s < kernel->symbol_count; s++)
        if (p.is_global[s] && kernel->symbols[s].kind == SYMBOL_SCALAR)
            pl_text_line(text, "static _Thread_local double %s%s;", global_prefix,
                         kernel->symbols[s].name);
        else if (p.is_global[s])
            print_constant(&p, &kernel->symbols[s], global_prefix);
    pl_text_printf(text, "#line 1 \"body\"\n");
    copy_tokens(&p, tokens->first, tokens->statements);

    pl_text_printf(text, "\n\n#line 1 \"bindings\"\n");
    for (int s = 0; s < kernel->symbol_count; s++)
        pl_text_line(text, "#undef %s", kernel->symbols[s].name);
    pl_text_line(text, "static inline void pl_body(pl_frame *pl_run, pl_i64 pl_i, pl_i64 pl_j, "
                       "const pl_pair *pl_geometry)\n{");
    if (kernel->is_pair)
        pl_text_line(text, "const pl_pair pair = *pl_geometry;");
    for (int s = 0; s < kernel->symbol_count; s++)
        print_binding(&p, s, &program->uses[s]);
    const pl_location start = tokens->statements->location;
    pl_text_printf(text, "    {\n#line %d \"body\"\n%*s", start.line, start.column - 1, "");
    copy_tokens(&p, tokens->statements, tokens->end);
    pl_text_printf(text, "\n\n    }\n}\n");
    return p.insertions;
}
