/* Particles as a file lists them, in named columns, and the system that they make. */
#include "src/io/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    pl_type type;
    size_t bytes;
} storage[] = {
    [PL_COLUMN_REAL] = {PL_F64, sizeof(double)},
    [PL_COLUMN_INTEGER] = {PL_I64, sizeof(int64_t)},
    [PL_COLUMN_LOGICAL] = {PL_I32, sizeof(int32_t)},
    [PL_COLUMN_TEXT] = {.bytes = 0},
};

static size_t row_bytes(const pl_column *column)
{
    return (size_t)column->width * storage[column->kind].bytes;
}

const pl_column *pl_table_find_column(const pl_table *table, const char *name)
{
    for (int k = 0; k < table->column_count; k++)
        if (strcmp(table->columns[k].name, name) == 0)
            return &table->columns[k];
    return NULL;
}

pl_status pl_table_add_column(pl_table *table, const pl_lines *lines, const char *name,
                              pl_column_kind kind, int width)
{
    if (pl_table_find_column(table, name))
        return PL_LINES_FAIL(lines, "two columns are named `%.40s`", name);
    if (table->column_count == PL_TABLE_MAX_COLUMNS)
        return PL_LINES_FAIL(lines, "more than the limit of %d columns", PL_TABLE_MAX_COLUMNS);
    char *copy = strdup(name);
    if (!copy)
        return PL_OUT_OF_MEMORY();
    table->columns[table->column_count++] = (pl_column){copy, kind, width, NULL};
    return PL_OK;
}

pl_status pl_table_add_row(pl_table *table)
{
    if (table->row_count == table->row_capacity) {
        const int64_t capacity = 2 * table->row_capacity + 1;
        for (int k = 0; k < table->column_count; k++) {
            pl_column *column = &table->columns[k];
            if (column->kind == PL_COLUMN_TEXT)
                continue;
            void *values = reallocarray(column->values, (size_t)capacity, row_bytes(column));
            if (!values)
                return PL_OUT_OF_MEMORY();
            column->values = values;
        }
        table->row_capacity = capacity;
    }
    table->row_count++;
    return PL_OK;
}

void pl_table_free(pl_table *table)
{
    for (int k = 0; k < table->column_count; k++) {
        free(table->columns[k].name);
        free(table->columns[k].values);
    }
}

typedef struct {
    int64_t id, row;
} numbered_row;

static int compare_rows(const void *left, const void *right)
{
    const numbered_row *a = left, *b = right;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static pl_status order_by_id(const pl_table *table, const pl_lines *lines, numbered_row *order)
{
    const int64_t *ids = table->ids->values;
    for (int64_t row = 0; row < table->row_count; row++)
        order[row] = (numbered_row){ids[row], row};
    qsort(order, (size_t)table->row_count, sizeof *order, compare_rows);
    if (order[0].id < 0) {
        pl_set_error("id %" PRId64 " is negative", order[0].id);
        return pl_lines_blame(lines, table->first_line + order[0].row);
    }
    for (int64_t k = 1; k < table->row_count; k++) {
        if (order[k].id == order[k - 1].id) {
            pl_set_error("id %" PRId64 " is also on line %" PRId64, order[k].id,
                         table->first_line + order[k - 1].row);
            return pl_lines_blame(lines, table->first_line + order[k].row);
        }
    }
    return PL_OK;
}

/* `order` is NULL when the rows are already by rising id. */
static pl_status fill_dat(pl_dat *dat, const pl_column *column, size_t row_count,
                          const numbered_row *order)
{
    const size_t bytes = row_bytes(column);
    if (!order)
        return pl_dat_set_all(dat, column->values, row_count * bytes);
    char *sorted = malloc(row_count * bytes);
    if (!sorted)
        return PL_OUT_OF_MEMORY();
    for (size_t k = 0; k < row_count; k++)
        memcpy(sorted + k * bytes, (char *)column->values + (size_t)order[k].row * bytes, bytes);
    const pl_status status = pl_dat_set_all(dat, sorted, row_count * bytes);
    free(sorted);
    return status;
}

/* The box and the columns' shapes are arguments that the file's header chose. */
static pl_status blame_header(const pl_table *table, const pl_lines *lines, pl_status status)
{
    if (status == PL_OK || status == PL_ERROR_MEMORY)
        return status;
    return pl_lines_blame(lines, table->header_line);
}

static pl_status add_particles(const pl_table *table, pl_system *system)
{
    const int64_t count = pl_system_rank(system) == 0 ? table->row_count : 0;
    if (table->ids)
        return pl_particles_add_with_ids(system, count, table->positions->values,
                                         table->ids->values);
    return pl_particles_add(system, count, table->positions->values);
}

static pl_status fill_system(const pl_table *table, const pl_lines *lines, numbered_row *order,
                             pl_system *system)
{
    PL_TRY(blame_header(table, lines, pl_system_set_box(system, &table->box)));
    if (order)
        PL_TRY(order_by_id(table, lines, order));
    if (table->row_count)
        PL_TRY(add_particles(table, system));
    for (int k = 0; k < table->column_count; k++) {
        const pl_column *column = &table->columns[k];
        if (column == table->positions || column == table->ids || column->kind == PL_COLUMN_TEXT)
            continue;
        pl_dat *dat;
        const pl_type type = storage[column->kind].type;
        PL_TRY(blame_header(table, lines,
                            pl_dat_create(system, column->name, type, column->width, &dat)));
        if (table->row_count)
            PL_TRY(fill_dat(dat, column, (size_t)table->row_count, order));
    }
    return PL_OK;
}

pl_status pl_table_make_system(const pl_table *table, const pl_lines *lines, pl_system **system)
{
    numbered_row *order = NULL;
    if (table->ids && table->row_count) {
        order = malloc((size_t)table->row_count * sizeof *order);
        if (!order)
            return PL_OUT_OF_MEMORY();
    }
    /* Open at first, so that a bad option in the environment is not blamed on the file. */
    pl_system *made = NULL;
    pl_status status = pl_system_create(&(pl_box){0}, &made);
    if (status == PL_OK)
        status = fill_system(table, lines, order, made);
    free(order);
    if (status == PL_OK)
        *system = made;
    else
        pl_system_destroy(made);
    return status;
}
