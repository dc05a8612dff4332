/* The values and types of numeric literals and of the C library's named constants. */
#include "gen/front/parser.h"
#include "src/base/number.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    ir_type type;
    ir_constant constant;
} named[] = {
    {"M_PI", IR_F64, {.real = M_PI}},
    {"M_PI_2", IR_F64, {.real = M_PI_2}},
    {"M_PI_4", IR_F64, {.real = M_PI_4}},
    {"M_1_PI", IR_F64, {.real = M_1_PI}},
    {"M_2_PI", IR_F64, {.real = M_2_PI}},
    {"M_2_SQRTPI", IR_F64, {.real = M_2_SQRTPI}},
    {"M_SQRT2", IR_F64, {.real = M_SQRT2}},
    {"M_SQRT1_2", IR_F64, {.real = M_SQRT1_2}},
    {"M_E", IR_F64, {.real = M_E}},
    {"M_LN2", IR_F64, {.real = M_LN2}},
    {"M_LN10", IR_F64, {.real = M_LN10}},
    {"M_LOG2E", IR_F64, {.real = M_LOG2E}},
    {"M_LOG10E", IR_F64, {.real = M_LOG10E}},
    {"HUGE_VAL", IR_F64, {.real = INFINITY}},
    {"INFINITY", IR_F32, {.real = INFINITY}},
    {"NAN", IR_F32, {.real = NAN}},
    {"DBL_MAX", IR_F64, {.real = DBL_MAX}},
    {"DBL_MIN", IR_F64, {.real = DBL_MIN}},
    {"DBL_EPSILON", IR_F64, {.real = DBL_EPSILON}},
    {"true", IR_I32, {.integer = 1}},
    {"false", IR_I32, {.integer = 0}},
};

static pl_token suffix_of(const pl_token *token, const char *end)
{
    return (pl_token){.text = end, .length = token->length - (int)(end - token->text)};
}

static bool read_real(const pl_token *token, ir_type *type, ir_constant *constant)
{
    char *end;
    constant->real = pl_number_parse(token->text, &end);
    const pl_token suffix = suffix_of(token, end);
    *type = suffix.length ? IR_F32 : IR_F64;
    return !suffix.length || pl_token_is(&suffix, "f F");
}

static bool read_integer(const pl_token *token, ir_type *type, ir_constant *constant)
{
    char *end;
    errno = 0;
    const uint64_t value = strtoull(token->text, &end, 0);
    const pl_token suffix = suffix_of(token, end);
    const bool both = pl_token_is(&suffix, "ul UL uL Ul lu LU ull ULL uLL Ull llu LLU");
    const bool is_unsigned = both || pl_token_is(&suffix, "u U");
    const bool is_long = both || pl_token_is(&suffix, "l L ll LL");
    const bool may_be_unsigned = is_unsigned || *token->text == '0';
    if (errno || (suffix.length && !is_unsigned && !is_long))
        return false;
    constant->integer = (int64_t)value;
    if (!is_long && !is_unsigned && value <= INT32_MAX)
        *type = IR_I32;
    else if (!is_long && may_be_unsigned && value <= UINT32_MAX)
        *type = IR_U32;
    else
        *type = !is_unsigned && value <= INT64_MAX ? IR_I64 : IR_U64;
    return *type != IR_U64 || may_be_unsigned;
}

bool pl_read_literal(const pl_token *token, ir_type *type, ir_constant *constant)
{
    if (token->kind == TOKEN_NUMBER) {
        const bool hex = token->text[0] == '0' && (token->text[1] | 0x20) == 'x';
        bool is_real = false;
        for (int k = 0; k < token->length; k++)
            is_real |= strchr(hex ? ".pP" : ".eE", token->text[k]) != NULL;
        return is_real ? read_real(token, type, constant) : read_integer(token, type, constant);
    }
    for (size_t k = 0; k < sizeof named / sizeof *named; k++)
        if (pl_token_is(token, named[k].name)) {
            *type = named[k].type;
            *constant = named[k].constant;
            return true;
        }
    return false;
}
