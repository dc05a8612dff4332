/* The tables of a funcfl or setfl file. */
#ifndef PL_STOCK_EAM_FILE_H
#define PL_STOCK_EAM_FILE_H

#include "src/base/status.h"

enum { MAX_ELEMENTS = 128 };

/* Tables of `count` samples each, one after another, `spacing` apart from zero. */
typedef struct {
    int64_t count;
    double spacing, *samples;
} pl_eam_tables;

typedef struct {
    int element_count;
    char names[MAX_ELEMENTS][16]; /* a funcfl file's one element has an empty name */
    double masses[MAX_ELEMENTS], cutoff;
    pl_eam_tables embedding, density; /* by element */
    pl_eam_tables pair;               /* r times the energy, by pl_eam_pair_table */
} pl_eam_file;

static inline int pl_eam_pair_table(int a, int b)
{
    return a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

/* Free it even if reading fails. */
pl_status pl_eam_file_read(const char *path, pl_eam_file *file);
void pl_eam_file_free(pl_eam_file *file);

#endif
