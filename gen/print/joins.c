/* Prints the joins of a user's own reductions, for vector and pasted code alike. */
#include "gen/print/runtime.h"

const char *pl_plain_type_spelling(pl_type type)
{
    static const char *const names[] = {"double", "float", "int", "long"};
    return names[type];
}

void pl_print_joins(const pl_kernel *kernel, pl_text *text)
{
    pl_text_printf(text, "%s\n", pl_runtime_offers);
    for (int s = 0; s < kernel->symbol_count; s++) {
        const pl_symbol *symbol = &kernel->symbols[s];
        if (symbol->kind != SYMBOL_JOIN)
            continue;
        const char *type = pl_plain_type_spelling(symbol->type);
        pl_text_printf(text,
                       "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n"
                       "static inline void pl_join%d(%s *total, const %s *value)\n{\n"
                       "#line 1 \"" PL_JOIN_FILE "%s\"\n%s\n\n}\n#line 1 \"generated\"\n",
                       s, type, type, symbol->name, symbol->join);
    }
    pl_text_line(text, "static void pl_join(int symbol, void *total, const void *value)\n{");
    for (int s = 0; s < kernel->symbol_count; s++)
        if (kernel->symbols[s].kind == SYMBOL_JOIN)
            pl_text_line(text, "if (symbol == %d) pl_join%d(total, value);", s, s);
    pl_text_line(text, "}\n");
}
