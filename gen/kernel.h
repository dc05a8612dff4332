/* What the generator is given: a body, and the meaning of the names in it. */
#ifndef PL_GEN_KERNEL_H
#define PL_GEN_KERNEL_H

#include <pairloop.h>

typedef enum {
    SYMBOL_DAT,
    SYMBOL_ARRAY,
    SYMBOL_CONSTANT,
    SYMBOL_INTEGER,
    SYMBOL_SCALAR
} pl_symbol_kind;

typedef struct {
    char *name;
    pl_symbol_kind kind;
    pl_type type;     /* of a dat or array */
    pl_access access; /* PL_READ for anything but a dat or array */
    int64_t length;   /* a dat's components or an array's elements */
    bool is_positions;
    double value;    /* of a constant or scalar */
    int64_t integer; /* of an integer constant */
} pl_symbol;

typedef struct {
    char *name, *body;
    bool is_pair;
    double cutoff;
    pl_symbol *symbols;
    int symbol_count;
} pl_kernel;

static inline bool pl_access_is_sum(pl_access access)
{
    return access == PL_INC || access == PL_INC_ZERO;
}

static inline bool pl_access_is_reduction(pl_access access)
{
    return pl_access_is_sum(access) || access == PL_MIN || access == PL_MAX;
}

static inline size_t pl_type_bytes(pl_type type)
{
    return type == PL_F64 || type == PL_I64 ? 8 : 4;
}

#endif
