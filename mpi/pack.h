/* Copies chosen rows into a message. */
#ifndef PL_MPI_PACK_H
#define PL_MPI_PACK_H

#include <stddef.h>

/* Returns the end of what it wrote. */
char *pl_pack_rows(char *to, const void *rows, size_t row_bytes, const int *chosen, size_t count);

#endif
