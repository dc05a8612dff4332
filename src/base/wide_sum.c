/* Joins and rounds sums that are the same in any order. */
#include "src/base/wide_sum.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

void pl_wide_join(pl_wide_sum *sum, pl_wide_sum other)
{
    const int top = sum->top > other.top ? sum->top : other.top;
    pl_wide_raise(sum, top);
    pl_wide_raise(&other, top);
    for (int k = 0; k < PL_WIDE_DIGITS; k++)
        sum->digits[k] += other.digits[k];
    sum->specials |= other.specials;
}

/* Writes the sum times `sign` in two's complement, highest word first, and tells if that is
 * negative. */
static bool carry(const pl_wide_sum *sum, int sign, uint64_t words[PL_WIDE_DIGITS + 1])
{
    pl_digit rest = 0;
    for (int k = PL_WIDE_DIGITS - 1; k >= 0; k--) {
        rest += sign * sum->digits[k];
        words[k + 1] = (uint64_t)rest;
        rest >>= 64;
    }
    words[0] = (uint64_t)rest;
    return rest < 0;
}

double pl_wide_value(const pl_wide_sum *sum)
{
    static const double specials[] = {
        [PL_HAS_INFINITY] = INFINITY, [PL_HAS_MINUS_INFINITY] = -INFINITY, [PL_HAS_NAN] = NAN};
    if (sum->specials)
        return specials[sum->specials];
    uint64_t words[PL_WIDE_DIGITS + 1];
    const bool is_negative = carry(sum, 1, words);
    if (is_negative)
        carry(sum, -1, words);
    int first = 0;
    while (first < PL_WIDE_DIGITS - 1 && !words[first])
        first++;
    /* Later words can only break a tie, which the lowest bit does for them. */
    unsigned __int128 size = (unsigned __int128)words[first] << 64 | words[first + 1];
    for (int k = first + 2; k <= PL_WIDE_DIGITS; k++)
        size |= words[k] != 0;
    const double value = ldexp((double)size, 64 * (sum->top - first) - 1075);
    return is_negative ? -value : value;
}
