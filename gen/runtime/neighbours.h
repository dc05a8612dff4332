/* The neighbour shape: a vector pairs one i particle with PL_LANES of its listed neighbours. Their
 * values are stored in rows of four and transposed, which beats gather instructions. */

enum { PL_ROWS = PL_CLUSTER }; /* for each i cluster */

#define pl_keep_row(join, partials, row, x) ((partials)[row] = pl_join_quads(join, x))

#define PL_MEMBER(lane, slots, j, member) (slots)[(j)[lane]].member
#define pl_load_members(type, slots, j, member) ((type){pl_lanes(PL_MEMBER, slots, j, member)})
#define pl_cluster_members(type, slots, member)                                                    \
    ((type){(slots)[0].member, (slots)[1].member, (slots)[2].member, (slots)[3].member})

#define pl_separation(xi, xj) ((xj) - (xi))

#define PL_EACH_OF_QUAD _Pragma("GCC unroll 4") for (int k = 0; k < 4; k++)

#if PL_LANES == 2

/* A row is two vectors, and each half of the columns is transposed on its own. */
#define PL_HALF_ROW(lane, slots, j, member) ((vreal *)&(slots)[(j)[lane]].member)[k / 2]
#define pl_interleave(a, b) (k % 2 ? pl_shuffle(a, b, 1, 3) : pl_shuffle(a, b, 0, 2))

#define pl_load_rows(columns, ...)                                                                 \
    PL_EACH_OF_QUAD {                                                                              \
        (columns)[k] = pl_interleave(PL_HALF_ROW(0, __VA_ARGS__), PL_HALF_ROW(1, __VA_ARGS__));    \
    }
#define pl_add_rows(slots, j, member, columns)                                                     \
    PL_EACH_OF_QUAD {                                                                              \
        PL_HALF_ROW(k % 2, slots, j, member) += pl_interleave((columns)[k & 2], (columns)[k | 1]); \
    }

#else

/* pl_shuffle(a, b, p, q, r, s) within each quad of lanes. */
#define PL_PICKED(k, p) (4 * (k) + (p) % 4 + (p) / 4 * PL_LANES)
#define PL_PICKS(k, p, q, r, s) PL_PICKED(k, p), PL_PICKED(k, q), PL_PICKED(k, r), PL_PICKED(k, s)
#define PL_PICK(a, b, ...) pl_shuffle(a, b, pl_quads(PL_PICKS, __VA_ARGS__))

/* Transposes each quad of lanes of four vectors, in place. */
PL_INLINE void pl_transpose(vreal v[4])
{
    /* The order that suits in-lane shuffles differs between the two element sizes. */
#if PL_FLOAT
    const vreal a = PL_PICK(v[0], v[1], 0, 4, 1, 5), b = PL_PICK(v[2], v[3], 0, 4, 1, 5);
    const vreal c = PL_PICK(v[0], v[1], 2, 6, 3, 7), d = PL_PICK(v[2], v[3], 2, 6, 3, 7);
    v[0] = PL_PICK(a, b, 0, 1, 4, 5);
    v[1] = PL_PICK(a, b, 2, 3, 6, 7);
    v[2] = PL_PICK(c, d, 0, 1, 4, 5);
    v[3] = PL_PICK(c, d, 2, 3, 6, 7);
#else
    const vreal a = PL_PICK(v[0], v[2], 0, 1, 4, 5), b = PL_PICK(v[1], v[3], 0, 1, 4, 5);
    const vreal c = PL_PICK(v[0], v[2], 2, 3, 6, 7), d = PL_PICK(v[1], v[3], 2, 3, 6, 7);
    v[0] = PL_PICK(a, b, 0, 4, 2, 6);
    v[1] = PL_PICK(a, b, 1, 5, 3, 7);
    v[2] = PL_PICK(c, d, 0, 4, 2, 6);
    v[3] = PL_PICK(c, d, 1, 5, 3, 7);
#endif
}

/* Quad q of column k is the row of lane 4 q + k. */
#define PL_LOAD_ROW(q, slots, j, member) (slots)[(j)[k + 4 * (q)]].member
#define PL_ADD_ROW(q, slots, j, member, column)                                                    \
    PL_LOAD_ROW(q, slots, j, member) += pl_part(column, q)

/* GCC joins quads with more shuffles than it needs, unless they are single numbers to it. */
#if defined(pl_broadcast)
#define PL_INSERT_ROW(q, ...)                                                                      \
    rows = pl_broadcast(PL_LOAD_ROW(q, __VA_ARGS__), rows, (q) ? 15 << 4 * (q) : -1)
#define PL_LOAD_ROWS(...)                                                                          \
    ({                                                                                             \
        vreal rows = {0};                                                                          \
        pl_quads(PL_INSERT_ROW, __VA_ARGS__);                                                      \
    })
#elif PL_FLOAT && PL_LANES == 8 && defined(__AVX2__) && !defined(__clang__)
typedef __int128 pl_two_rows __attribute__((vector_size(32)));
#define PL_LOAD_ROWS(...) ((vreal)(pl_two_rows){pl_quads((__int128)PL_LOAD_ROW, __VA_ARGS__)})
#else
#define PL_LOAD_ROWS(...) pl_from_quads(PL_LOAD_ROW, __VA_ARGS__)
#endif

#define pl_load_rows(columns, ...)                                                                 \
    PL_EACH_OF_QUAD {                                                                              \
        (columns)[k] = PL_LOAD_ROWS(__VA_ARGS__);                                                  \
    }                                                                                              \
    pl_transpose(columns)
#define pl_add_rows(slots, j, member, columns)                                                     \
    pl_transpose(columns);                                                                         \
    PL_EACH_OF_QUAD {                                                                              \
        pl_quads(PL_ADD_ROW, slots, j, member, (columns)[k]);                                      \
    }

#endif
