/* Copies chosen rows into a message. */
#include "mpi/pack.h"

#include <string.h>

static inline __attribute__((always_inline)) char *
copy(char *to, const char *rows, size_t row_bytes, const int *chosen, size_t count)
{
    for (size_t k = 0; k < count; k++, to += row_bytes)
        memcpy(to, rows + (size_t)chosen[k] * row_bytes, row_bytes);
    return to;
}

/* A size that the compiler knows is a few moves, and any other a call for each row. */
char *pl_pack_rows(char *to, const void *rows, size_t row_bytes, const int *chosen, size_t count)
{
    switch (row_bytes) {
    case 4: return copy(to, rows, 4, chosen, count);
    case 8: return copy(to, rows, 8, chosen, count);
    case 16: return copy(to, rows, 16, chosen, count);
    case 24: return copy(to, rows, 24, chosen, count);
    case 32: return copy(to, rows, 32, chosen, count);
    default: return copy(to, rows, row_bytes, chosen, count);
    }
}
