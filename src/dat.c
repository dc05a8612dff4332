/* Dats, and copying their rows in id order. */
#include "src/objects.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COMPONENTS = 1 << 20 };

pl_status pl_dat_create_private(pl_system *system, pl_type type, int components, pl_dat **dat)
{
    pl_dat *created = malloc(sizeof *created);
    if (!created)
        return PL_OUT_OF_MEMORY();
    *created =
        (pl_dat){.system = system, .type = type, .components = components, .next = system->dats};
    const size_t bytes = pl_row_bytes(created) * ((size_t)system->count + PL_SPARE_ROWS);
    const pl_status status = pl_buffer_grow(&created->rows, bytes, 0);
    if (status != PL_OK) {
        free(created);
        return status;
    }
    memset(created->rows.data, 0, bytes);
    *dat = system->dats = created;
    return PL_OK;
}

pl_status pl_dat_create(pl_system *system, const char *name, pl_type type, int components,
                        pl_dat **dat)
{
    PL_REQUIRE(dat);
    *dat = NULL;
    PL_REQUIRE(system);
    PL_REQUIRE(name);
    PL_TRY(pl_check_new_object(system, name, type));
    if (components < 1 || components > MAX_COMPONENTS)
        return PL_FAIL(PL_ERROR_ARGUMENT, "`components` of \"%s\" is %d, and must be from 1 to %d",
                       name, components, MAX_COMPONENTS);
    char *copy = strdup(name);
    if (!copy)
        return PL_OUT_OF_MEMORY();
    const pl_status status = pl_dat_create_private(system, type, components, dat);
    if (status == PL_OK)
        (*dat)->name = copy;
    else
        free(copy);
    return status;
}

void pl_dat_free(pl_dat *dat)
{
    pl_buffer_free(&dat->rows);
    free(dat->name);
    free(dat);
}

pl_status pl_dat_get_shape(const pl_dat *dat, pl_type *type, int *components)
{
    PL_REQUIRE(dat);
    PL_REQUIRE(type);
    PL_REQUIRE(components);
    *type = dat->type;
    *components = dat->components;
    return PL_OK;
}

static pl_status check_rows(const pl_dat *dat, const void *rows, size_t bytes)
{
    return pl_check_buffer(dat->name ? dat->name : "ids", rows, bytes,
                           pl_row_bytes(dat) * (size_t)dat->system->count);
}

pl_status pl_dat_set_all(pl_dat *dat, const void *rows, size_t bytes)
{
    PL_REQUIRE(dat);
    PL_TRY(check_rows(dat, rows, bytes));
    pl_system *system = dat->system;
    const int *ranks = system->id_ranks->rows.data;
    const size_t size = pl_row_bytes(dat);
    for (size_t row = 0; row < (size_t)system->count; row++)
        memcpy((char *)dat->rows.data + row * size, (const char *)rows + (size_t)ranks[row] * size,
               size);
    system->moves += dat == system->positions;
    return PL_OK;
}

pl_status pl_dat_get_all(pl_dat *dat, void *rows, size_t bytes)
{
    PL_REQUIRE(dat);
    PL_TRY(check_rows(dat, rows, bytes));
    const int *ranks = dat->system->id_ranks->rows.data;
    const size_t size = pl_row_bytes(dat);
    for (size_t row = 0; row < (size_t)dat->system->count; row++)
        memcpy((char *)rows + (size_t)ranks[row] * size, (const char *)dat->rows.data + row * size,
               size);
    return PL_OK;
}
