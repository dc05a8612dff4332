/* One coefficient of each lane's spline piece. The pieces are loaded whole and transposed, and the
 * compiler shares that between a piece's coefficients. */

PL_INLINE qf64 pl_coefficient_quad(const f64 *pieces, qi32 rows, int power)
{
    typedef f64 two __attribute__((vector_size(16)));
    const two *half = (const two *)pieces + power / 2;
    const qf64 even =
        __builtin_shufflevector(half[2 * (i64)rows[0]], half[2 * (i64)rows[2]], 0, 1, 2, 3);
    const qf64 odd =
        __builtin_shufflevector(half[2 * (i64)rows[1]], half[2 * (i64)rows[3]], 0, 1, 2, 3);
    return power % 2 ? __builtin_shufflevector(even, odd, 1, 5, 3, 7)
                     : __builtin_shufflevector(even, odd, 0, 4, 2, 6);
}

#define PL_COEFFICIENT_PART(k, type, pieces, rows, power)                                          \
    pl_convert(q##type, pl_coefficient_quad(pieces, pl_quad_of(qi32, rows, k), power))

#define pl_coefficient(...) pl_from_quads(PL_COEFFICIENT_PART, __VA_ARGS__)
