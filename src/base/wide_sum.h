/* A sum of doubles that is the same in any order. The library and generated code both compile this.
 *
 * Each term is cut at fixed bit positions into 64-bit digits, and each digit is summed on its own,
 * as an integer and without carries. Only the three highest digits that any term reaches are kept,
 * so the sum is exact but for what lies 2^-116 or more below its largest term. */
#ifndef PL_BASE_WIDE_SUM_H
#define PL_BASE_WIDE_SUM_H

enum { PL_WIDE_DIGITS = 3 };
enum { PL_HAS_INFINITY = 1, PL_HAS_MINUS_INFINITY = 2, PL_HAS_NAN = 3 };

typedef __int128 pl_digit __attribute__((aligned(8)));

/* Starts as {0}. */
typedef struct {
    pl_digit digits[PL_WIDE_DIGITS]; /* digit k counts units of 2^(64 (top - k) - 1075) */
    int top, specials;
} pl_wide_sum;

static inline void pl_wide_raise(pl_wide_sum *sum, int top)
{
    for (int k = PL_WIDE_DIGITS - 1, rise = top - sum->top; k >= 0; k--)
        sum->digits[k] = k < rise ? 0 : sum->digits[k - rise];
    sum->top = top;
}

/* A denormal counts as zero, as it does throughout a loop. */
static inline void pl_wide_add(pl_wide_sum *sum, double term)
{
    unsigned long long bits;
    __builtin_memcpy(&bits, &term, sizeof bits);
    const int exponent = (int)(bits >> 52 & 0x7ff), shift = exponent % 64, top = exponent / 64 + 1;
    const long long sign = (long long)bits >> 63;
    if (exponent == 0)
        return;
    if (exponent == 0x7ff) {
        sum->specials |= bits << 12 ? PL_HAS_NAN : sign ? PL_HAS_MINUS_INFINITY : PL_HAS_INFINITY;
        return;
    }
    if (top > sum->top)
        pl_wide_raise(sum, top);
    const unsigned long long size = (bits << 12 >> 12) | 1ULL << 52;
    const int k = sum->top - top;
    if (k < PL_WIDE_DIGITS)
        sum->digits[k] += ((long long)(size >> 1 >> (63 - shift)) ^ sign) - sign;
    if (k + 1 < PL_WIDE_DIGITS)
        sum->digits[k + 1] += ((pl_digit)(size << shift) ^ sign) - sign;
}

/* The other two are the library's alone. */
void pl_wide_join(pl_wide_sum *sum, pl_wide_sum other);

/* The nearest double. */
double pl_wide_value(const pl_wide_sum *sum);

#endif
