/* The fixed text of ordered code. */
#include "gen/ordered/ordered.h"

const char pl_runtime_group[] = {
#include "group.h.inc"
};
const char pl_runtime_ordered_pasted[] = {
#include "ordered_pasted.h.inc"
};
static const char wide_sum[] = {
#include "wide_sum.h.inc"
};
static const char ordered_sums[] = {
#include "ordered_sums.h.inc"
};

void pl_print_ordered_sums(pl_text *text, const char *row)
{
    pl_text_printf(text, "\n%s\n%s#define PL_ROW_OF(lane) (%s)\n", wide_sum, ordered_sums, row);
}
