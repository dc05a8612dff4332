/* Forward differentiation with respect to the distance. Integers and masks count as constant. */
#include "gen/passes/derivative.h"
#include "gen/front/token.h"
#include "gen/ir/math.h"

#include <math.h>
#include <string.h>

/* Each array is by source node. */
typedef struct {
    rewriter *r;
    ir_graph *g;
    bool *varies;
    bool *may_be_flat, *may_overflow; /* it follows from a clamp, or from an exponential */
    double *degrees;                  /* p if the value is a constant times r^p, or else NaN */
    ir_node **slopes;
} differentiator;

static double degree_of(const differentiator *d, const ir_node *node)
{
    const ir_node *a = node->arguments[0], *b = node->arguments[1];
    if (!d->varies[node->id] || !a)
        return d->varies[node->id] ? 2 : 0;
    if (node->op == IR_NEGATE || pl_ir_is_call(node, "sqrt"))
        return d->degrees[a->id] / (node->op == IR_NEGATE ? 1 : 2);
    if (!b)
        return NAN;
    if (node->op == IR_MULTIPLY || node->op == IR_DIVIDE)
        return d->degrees[a->id] + (node->op == IR_MULTIPLY ? 1 : -1) * d->degrees[b->id];
    if (pl_ir_is_call(node, "pow") && b->op == IR_CONSTANT)
        return d->degrees[a->id] * b->constant.real;
    return NAN;
}

static bool is_call_of(const ir_node *node, const char *names)
{
    const char *name = node->op == IR_CALL ? pl_math_functions[node->index].name : NULL;
    return name && pl_token_is(&(pl_token){.text = name, .length = (int)strlen(name)}, names);
}

static bool is_step(const ir_node *node)
{
    return is_call_of(node, "floor ceil trunc rint round");
}

static void analyse(const differentiator *d)
{
    const ir_live *live = &d->r->live;
    for (bool changed = true; changed;) {
        changed = false;
        for (int n = 0; n < live->count; n++) {
            const ir_node *node = live->nodes[n];
            bool varies = node->op == IR_R2;
            for (int k = 0;
                 k < 3 && node->arguments[k] && pl_ir_is_real(node->type) && !is_step(node); k++)
                varies |= d->varies[node->arguments[k]->id];
            changed |= varies != d->varies[node->id];
            d->varies[node->id] = varies;
        }
    }
    for (int n = 0; n < live->count; n++) {
        const ir_node *node = live->nodes[n];
        d->degrees[node->id] = degree_of(d, node);
        if (!d->varies[node->id])
            continue;
        bool *flat = &d->may_be_flat[node->id], *overflows = &d->may_overflow[node->id];
        *flat = node->op == IR_SELECT || node->op == IR_PHI || is_call_of(node, "fmin fmax fdim");
        *overflows = is_call_of(node, "exp exp2 expm1 sinh cosh pow");
        for (int k = 0; k < 3 && node->arguments[k]; k++) {
            *flat |= d->may_be_flat[node->arguments[k]->id];
            *overflows |= d->may_overflow[node->arguments[k]->id];
        }
    }
}

/* Shorthand for the rules below, in which `x` is an argument and `y` the node's own value. */
#define NUMBER(value) pl_ir_real(g, y->type, value)
#define PLUS(a, b) pl_ir_binary(g, IR_ADD, a, b)
#define MINUS(a, b) pl_ir_binary(g, IR_SUBTRACT, a, b)
#define TIMES(a, b) product(g, a, b)
#define OVER(a, b) pl_ir_binary(g, IR_DIVIDE, a, b)
#define CALL(name, a) pl_ir_call(g, name, a, NULL)
#define IS(name) (!strcmp(function, name))

/* A zero slope stays zero whatever it multiplies. */
static ir_node *product(ir_graph *g, ir_node *a, ir_node *b)
{
    return pl_ir_is(a, 0) ? a : pl_ir_is(b, 0) ? b : pl_ir_binary(g, IR_MULTIPLY, a, b);
}

static ir_node *algebraic_slope(ir_graph *g, const char *function, ir_node *x, ir_node *y)
{
    ir_node *one = NUMBER(1), *square = TIMES(x, x);
    if (IS("sqrt") || IS("cbrt"))
        return IS("sqrt") ? OVER(NUMBER(0.5), y) : OVER(NUMBER(1.0 / 3), TIMES(y, y));
    if (IS("fabs"))
        return pl_ir_select(g, pl_ir_binary(g, IR_LESS, x, NUMBER(0)), NUMBER(-1), one);
    if (IS("log") || IS("log2") || IS("log10"))
        return OVER(NUMBER(IS("log") ? 1 : IS("log2") ? M_LOG2E : M_LOG10E), x);
    if (IS("log1p"))
        return OVER(one, PLUS(one, x));
    if (IS("asin") || IS("acos"))
        return OVER(NUMBER(IS("asin") ? 1 : -1), CALL("sqrt", MINUS(one, square)));
    if (IS("asinh") || IS("acosh"))
        return OVER(one, CALL("sqrt", PLUS(square, NUMBER(IS("asinh") ? 1 : -1))));
    if (IS("atan") || IS("atanh"))
        return OVER(one, IS("atan") ? PLUS(one, square) : MINUS(one, square));
    pl_unsupported(g->context, NULL, "`%s`, whose derivative is not in <math.h>", function);
}

static ir_node *unary_slope(ir_graph *g, const char *function, ir_node *x, ir_node *y)
{
    if (IS("exp") || IS("exp2"))
        return TIMES(y, NUMBER(IS("exp") ? 1 : M_LN2));
    if (IS("expm1"))
        return PLUS(y, NUMBER(1));
    if (IS("sin") || IS("cos"))
        return IS("sin") ? CALL("cos", x) : TIMES(CALL("sin", x), NUMBER(-1));
    if (IS("sinh") || IS("cosh"))
        return CALL(IS("sinh") ? "cosh" : "sinh", x);
    if (IS("tan") || IS("tanh"))
        return IS("tan") ? PLUS(NUMBER(1), TIMES(y, y)) : MINUS(NUMBER(1), TIMES(y, y));
    if (IS("erf") || IS("erfc"))
        return TIMES(CALL("exp", TIMES(TIMES(x, x), NUMBER(-1))),
                     NUMBER(IS("erf") ? M_2_SQRTPI : -M_2_SQRTPI));
    return algebraic_slope(g, function, x, y);
}

static ir_node *power_slope(const differentiator *d, const ir_node *node, ir_node *da, ir_node *db)
{
    ir_graph *g = d->g;
    ir_node *a = pl_rewrite(d->r, node->arguments[0]), *b = pl_rewrite(d->r, node->arguments[1]);
    ir_node *y = pl_rewrite(d->r, node);
    const double degree = d->degrees[node->arguments[0]->id];
    ir_node *by_base = isnan(degree) ? TIMES(pl_ir_call(g, "pow", a, MINUS(b, NUMBER(1))), da)
                                     : TIMES(y, NUMBER(degree));
    return PLUS(TIMES(b, by_base), TIMES(TIMES(y, CALL("log", a)), db));
}

static ir_node *binary_call_slope(const differentiator *d, const ir_node *node, ir_node *da,
                                  ir_node *db)
{
    ir_graph *g = d->g;
    const char *function = pl_math_functions[node->index].name;
    ir_node *a = pl_rewrite(d->r, node->arguments[0]), *b = pl_rewrite(d->r, node->arguments[1]);
    ir_node *y = pl_rewrite(d->r, node);
    if (IS("pow"))
        return power_slope(d, node, da, db);
    if (IS("fmin") || IS("fmax"))
        return pl_ir_select(g, pl_ir_binary(g, IR_EQUAL, y, a), da, db);
    if (IS("fdim"))
        return pl_ir_select(g, pl_ir_binary(g, IR_LESS, b, a), MINUS(da, db), NUMBER(0));
    if (IS("copysign"))
        return pl_ir_select(g, pl_ir_binary(g, IR_EQUAL, y, a), da, TIMES(da, NUMBER(-1)));
    if (IS("hypot"))
        return OVER(PLUS(TIMES(a, da), TIMES(b, db)), y);
    if (IS("atan2"))
        return OVER(MINUS(TIMES(b, da), TIMES(a, db)), PLUS(TIMES(a, a), TIMES(b, b)));
    /* fmod and remainder are a less a whole multiple of b. */
    return MINUS(da, TIMES(CALL("rint", OVER(MINUS(a, y), b)), db));
}

static ir_node *slope_of(const differentiator *d, const ir_node *node);

/* The slope of r^degree times the node, over r^degree. Taken term by term, each power of r in a sum
 * keeps a single coefficient. */
static ir_node *slope_beside_power(const differentiator *d, const ir_node *node, double degree,
                                   int depth)
{
    enum { MAX_SUM_DEPTH = 4 };
    ir_graph *g = d->g;
    ir_node *y = pl_rewrite(d->r, node);
    if (!isnan(d->degrees[node->id]))
        return TIMES(y, NUMBER(degree + d->degrees[node->id]));
    if ((node->op != IR_ADD && node->op != IR_SUBTRACT) || degree == 0 || depth == MAX_SUM_DEPTH)
        return PLUS(TIMES(y, NUMBER(degree)), slope_of(d, node));
    return pl_ir_binary(g, node->op, slope_beside_power(d, node->arguments[0], degree, depth + 1),
                        slope_beside_power(d, node->arguments[1], degree, depth + 1));
}

static ir_node *apply_rule(const differentiator *d, const ir_node *node)
{
    ir_graph *g = d->g;
    ir_node *y = pl_rewrite(d->r, node);
    if (!isnan(d->degrees[node->id]))
        return TIMES(y, NUMBER(d->degrees[node->id]));
    const ir_node *a = node->arguments[0], *b = node->arguments[1];
    if (node->op == IR_SELECT)
        return pl_ir_select(g, pl_rewrite(d->r, a), slope_of(d, b),
                            slope_of(d, node->arguments[2]));
    for (int k = 0; k < 2 && node->op == IR_MULTIPLY; k++) {
        const ir_node *power = node->arguments[k], *other = node->arguments[1 - k];
        if (!isnan(d->degrees[power->id]))
            return TIMES(pl_rewrite(d->r, power),
                         slope_beside_power(d, other, d->degrees[power->id], 0));
    }
    ir_node *da = slope_of(d, a);
    if (node->op == IR_PHI)
        return pl_ir_phi(g, y->loop, da);
    ir_node *db = b ? slope_of(d, b) : da;
    switch (node->op) {
    case IR_CONVERT: return pl_ir_convert(g, y->type, da);
    case IR_NEGATE:
    case IR_EXIT: return pl_ir_unary(g, node->op, da);
    case IR_ADD: return PLUS(da, db);
    case IR_SUBTRACT: return MINUS(da, db);
    case IR_MULTIPLY: return PLUS(TIMES(da, pl_rewrite(d->r, b)), TIMES(pl_rewrite(d->r, a), db));
    case IR_DIVIDE: return OVER(MINUS(da, TIMES(y, db)), pl_rewrite(d->r, b));
    default:
        if (b)
            return binary_call_slope(d, node, da, db);
        return TIMES(unary_slope(g, pl_math_functions[node->index].name, pl_rewrite(d->r, a), y),
                     da);
    }
}

/* The chain rule gives 0 times infinity where a clamp holds an argument at a singular point, and
 * where an overflow has brought the value to zero. The slope is zero at both. */
static ir_node *without_false_nans(const differentiator *d, const ir_node *node, ir_node *slope)
{
    ir_graph *g = d->g;
    const ir_node *a = node->arguments[0], *b = node->arguments[1] ? node->arguments[1] : a;
    if ((node->op != IR_CALL && node->op != IR_DIVIDE) || is_call_of(node, "fmin fmax fdim fabs"))
        return slope;
    ir_node *y = pl_rewrite(d->r, node), *is_flat = pl_ir_integer(g, IR_BOOL, 0);
    if (d->may_be_flat[node->id])
        is_flat = pl_ir_binary(g, IR_AND, pl_ir_binary(g, IR_EQUAL, slope_of(d, a), NUMBER(0)),
                               pl_ir_binary(g, IR_EQUAL, slope_of(d, b), NUMBER(0)));
    if (d->may_be_flat[node->id] || d->may_overflow[b->id])
        is_flat = pl_ir_binary(g, IR_OR, is_flat,
                               pl_ir_binary(g, IR_LESS, CALL("fabs", y), NUMBER(1e-30)));
    ir_node *is_finite = pl_ir_binary(g, IR_LESS, CALL("fabs", slope), NUMBER(HUGE_VAL));
    return pl_ir_select(g, pl_ir_binary(g, IR_AND, is_flat, pl_ir_unary(g, IR_NOT, is_finite)),
                        NUMBER(0), slope);
}

static ir_node *slope_of(const differentiator *d, const ir_node *node)
{
    if (!d->slopes[node->id])
        d->slopes[node->id] = d->varies[node->id] ? without_false_nans(d, node, apply_rule(d, node))
                                                  : pl_ir_real(d->g, node->type, 0);
    return d->slopes[node->id];
}

ir_node *pl_differentiate(rewriter *r, const ir_node *node)
{
    pl_context *context = r->source->context;
    const int count = r->source->node_count;
    const differentiator d = {r,
                              r->target,
                              PL_NEW(context, bool, count),
                              PL_NEW(context, bool, count),
                              PL_NEW(context, bool, count),
                              PL_NEW(context, double, count),
                              PL_NEW(context, ir_node *, count)};
    analyse(&d);
    ir_node *slope = slope_of(&d, node);
    /* Closing one phi's slope can bring in others. */
    for (bool closed_any = true; closed_any;) {
        closed_any = false;
        for (int n = 0; n < r->live.count; n++) {
            const ir_node *phi = r->live.nodes[n];
            ir_node *open = phi->op == IR_PHI && d.varies[phi->id] ? d.slopes[phi->id] : NULL;
            if (open && !open->arguments[1]) {
                open->arguments[1] = slope_of(&d, phi->arguments[1]);
                closed_any = true;
            }
        }
    }
    return slope;
}
