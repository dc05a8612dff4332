/* Particles as a file lists them, in named columns, and the system that they make. */
#ifndef PL_IO_TABLE_H
#define PL_IO_TABLE_H

#include "src/io/lines.h"

enum { PL_TABLE_MAX_COLUMNS = 256 };

typedef enum {
    PL_COLUMN_REAL,
    PL_COLUMN_INTEGER,
    PL_COLUMN_LOGICAL,
    PL_COLUMN_TEXT
} pl_column_kind;

typedef struct {
    char *name;
    pl_column_kind kind;
    int width;
    void *values; /* double, int64_t or int32_t; text is not kept */
} pl_column;

/* Starts as {0}. Row k comes from line `first_line + k`. */
typedef struct {
    pl_box box;
    pl_column columns[PL_TABLE_MAX_COLUMNS];
    int column_count;
    const pl_column *positions;
    const pl_column *ids; /* NULL when the file has none */
    int64_t row_count, row_capacity;
    int64_t header_line, first_line;
} pl_table;

/* Columns come before rows. Refuses a repeated name, as a fault of the latest line. */
pl_status pl_table_add_column(pl_table *table, const pl_lines *lines, const char *name,
                              pl_column_kind kind, int width);

/* NULL if there is none of that name. */
const pl_column *pl_table_find_column(const pl_table *table, const char *name);

/* Adds a row for the caller to fill. Memory follows the rows that arrive, not a file's promise. */
pl_status pl_table_add_row(pl_table *table);

/* Every column but the positions, the ids and text becomes a dat. */
pl_status pl_table_make_system(const pl_table *table, const pl_lines *lines, pl_system **system);

void pl_table_free(pl_table *table);

#endif
