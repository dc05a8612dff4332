/* Evaluates operations on constants as C would, with integers wrapping. */
#include "gen/ir/math.h"

#include <math.h>

static ir_node *fold_conversion(ir_graph *graph, ir_type type, const ir_node *a)
{
    if (!pl_ir_is_real(a->type)) {
        if (a->type == IR_U64 && pl_ir_is_real(type))
            return pl_ir_real(graph, type, (double)(uint64_t)a->constant.integer);
        return pl_ir_integer(graph, type, a->constant.integer);
    }
    const double value = a->constant.real;
    if (pl_ir_is_real(type))
        return pl_ir_real(graph, type, value);
    if (type == IR_U64 && value >= 0 && value < 0x1p64)
        return pl_ir_integer(graph, type, (int64_t)(uint64_t)value);
    return pl_ir_integer(graph, type, fabs(value) < 0x1p63 ? (int64_t)value : INT64_MIN);
}

static ir_node *fold_real(ir_graph *graph, const ir_node *pattern, double a, double b)
{
    const ir_type type = pattern->type;
    switch (pattern->op) {
    case IR_NEGATE: return pl_ir_real(graph, type, -a);
    case IR_ADD: return pl_ir_real(graph, type, a + b);
    case IR_SUBTRACT: return pl_ir_real(graph, type, a - b);
    case IR_MULTIPLY: return pl_ir_real(graph, type, a * b);
    case IR_DIVIDE: return pl_ir_real(graph, type, a / b);
    case IR_LESS: return pl_ir_integer(graph, type, a < b);
    case IR_LESS_EQUAL: return pl_ir_integer(graph, type, a <= b);
    case IR_EQUAL: return pl_ir_integer(graph, type, a == b);
    default: {
        const math_function *f = &pl_math_functions[pattern->index];
        return pl_ir_real(graph, type, f->unary ? f->unary(a) : f->binary(a, b));
    }
    }
}

/* Narrower types are held extended, so only IR_U64 needs unsigned comparison and division. */
static uint64_t fold_integer(ir_op op, bool is_unsigned, int64_t a, int64_t b)
{
    const uint64_t x = (uint64_t)a, y = (uint64_t)b;
    switch (op) {
    case IR_NEGATE: return 0 - x;
    case IR_NOT: return ~x;
    case IR_AND: return x & y;
    case IR_OR: return x | y;
    case IR_XOR: return x ^ y;
    case IR_ADD: return x + y;
    case IR_SUBTRACT: return x - y;
    case IR_MULTIPLY: return x * y;
    case IR_DIVIDE: return is_unsigned ? x / y : (uint64_t)(a / b);
    case IR_REMAINDER: return is_unsigned ? x % y : (uint64_t)(a % b);
    case IR_SHIFT_LEFT: return x << y;
    case IR_SHIFT_RIGHT: return is_unsigned ? x >> y : (uint64_t)(a >> b);
    case IR_LESS: return is_unsigned ? x < y : a < b;
    case IR_LESS_EQUAL: return is_unsigned ? x <= y : a <= b;
    default: return x == y;
    }
}

ir_node *pl_ir_fold(ir_graph *graph, const ir_node *pattern)
{
    const ir_node *a = pattern->arguments[0];
    const ir_node *b = pattern->arguments[1] ? pattern->arguments[1] : a;
    if (pattern->op == IR_CONVERT)
        return fold_conversion(graph, pattern->type, a);
    if (pl_ir_is_real(a->type))
        return fold_real(graph, pattern, a->constant.real, b->constant.real);
    return pl_ir_integer(graph, pattern->type,
                         (int64_t)fold_integer(pattern->op, a->type == IR_U64, a->constant.integer,
                                               b->constant.integer));
}
