/* Reasons about which lanes a mask can hold. */
#include "gen/ir/ir.h"

/* Masks share their parts, so an unbounded search could take exponential time. */
enum { SEARCH_BUDGET = 400 };

static bool implies(const ir_node *mask, const ir_node *condition, bool holds, int *budget)
{
    while (condition->op == IR_NOT) {
        condition = condition->arguments[0];
        holds = !holds;
    }
    if (holds ? mask == condition : mask->op == IR_NOT && mask->arguments[0] == condition)
        return true;
    if (--*budget < 0)
        return false;
    if (mask->op == IR_AND && (implies(mask->arguments[0], condition, holds, budget) ||
                               implies(mask->arguments[1], condition, holds, budget)))
        return true;
    return mask->op == IR_PHI && mask->loop->mask == mask &&
           implies(mask->arguments[0], condition, holds, budget);
}

bool pl_ir_implies(const ir_node *mask, const ir_node *condition, bool holds)
{
    int budget = SEARCH_BUDGET;
    return implies(mask, condition, holds, &budget);
}

ir_node *pl_ir_given(const ir_node *mask, ir_node *value)
{
    while (value->op == IR_SELECT) {
        if (pl_ir_implies(mask, value->arguments[0], true))
            value = value->arguments[1];
        else if (pl_ir_implies(mask, value->arguments[0], false))
            value = value->arguments[2];
        else
            break;
    }
    return value;
}
