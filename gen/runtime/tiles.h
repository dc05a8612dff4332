/* The tile shape: a vector pairs one, two or four i particles with a cluster of four j. */

enum { PL_ROWS = 16 / PL_LANES }; /* for each i cluster */

#define PL_OF_ROW(lane, quad, row) (quad)[(row) * (PL_LANES / 4) + (lane) / 4]

#if PL_LANES == 8
#define pl_spread_i(type, quad, row)                                                               \
    pl_shuffle(pl_splat(type, (quad)[2 * (row)]), pl_splat(type, (quad)[2 * (row) + 1]), 0, 1, 2,  \
               3, 12, 13, 14, 15)
#else
#define pl_spread_i(type, quad, row) ((type){pl_lanes(PL_OF_ROW, quad, row)})
#endif
#define pl_spread_j(quad) pl_from_quads(PL_SAME, quad)

#define PL_KEEP_QUAD(k, partials, row, x) (partials)[(row) * (PL_LANES / 4) + (k)] = pl_part(x, k)
#define pl_keep_row(join, ...) (pl_quads(PL_KEEP_QUAD, __VA_ARGS__))

/* GCC does not find the broadcasting load by itself. */
#if PL_FLOAT && PL_LANES == 8 && defined(__AVX__) && !defined(__clang__)
#define pl_spread_position(quad) __builtin_ia32_vbroadcastf128_ps256(&(quad))
#else
#define pl_spread_position(quad) pl_spread_j(quad)
#endif

/* The limit for a cluster's tile with itself, which leaves out i = j, and j < i on a half list. */
PL_INLINE vreal pl_own_limit(vreal limit, int row)
{
    const vmask i = (pl_lane_numbers >> 2) + row * (PL_LANES / 4), j = pl_lane_numbers & 3;
    return pl_select(PL_HALF ? j > i : j != i, limit, (vreal){0});
}

/* records + index, by one multiplication where the compiler would spend more instructions. */
#define pl_record(records, index)                                                                  \
    ({                                                                                             \
        u64 unit =                                                                                 \
            sizeof *(records) % sizeof(gathered_t) ? sizeof *(records) : sizeof(gathered_t);       \
        const u64 units = sizeof *(records) / unit;                                                \
        __asm__("" : "+r"(unit));                                                                  \
        (__typeof__(*(records)) *)((char *)(records) + (u32)(index)*unit * units);                 \
    })
