/* Adding particles, their ids, and reordering their rows. */
#include "src/base/parallel.h"
#include "src/objects.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static pl_status check_count(const pl_system *system, int64_t count, const double *positions)
{
    if (count < 0)
        return PL_FAIL(PL_ERROR_ARGUMENT, "`count` is %" PRId64 ", which is negative", count);
    if (count > PL_MAX_PARTICLES - system->count)
        return PL_FAIL(PL_ERROR_LIMIT, "`count` would take the process past %d particles",
                       PL_MAX_PARTICLES);
    if (count && !positions)
        return PL_FAIL(PL_ERROR_ARGUMENT, "`positions` is NULL");
    return PL_OK;
}

/* Appends zeroed rows with the positions. Ids are the caller's to set. */
static pl_status append_rows(pl_system *system, int count, const double *positions)
{
    const size_t old = (size_t)system->count, added = (size_t)count + PL_SPARE_ROWS;
    for (pl_dat *dat = system->dats; dat; dat = dat->next) {
        const size_t size = pl_row_bytes(dat);
        PL_TRY(pl_buffer_grow(&dat->rows, (old + added) * size, old * size));
        memset((char *)dat->rows.data + old * size, 0, added * size);
    }
    memcpy((pl_point *)system->positions->rows.data + old, positions,
           (size_t)count * sizeof(pl_point));
    /* A few more particles do not spoil the order. */
    if (count > system->count / 16)
        system->builds_until_sort = 0;
    system->count += count;
    system->additions++;
    system->moves++;
    return PL_OK;
}

static void set_id(pl_system *system, int row, int64_t id, int rank)
{
    ((int64_t *)system->ids->rows.data)[row] = id;
    ((int *)system->id_ranks->rows.data)[row] = rank;
    system->next_id = id + 1;
}

pl_status pl_particles_add(pl_system *system, int64_t count, const double *positions)
{
    PL_REQUIRE(system);
    PL_TRY(check_count(system, count, positions));
    if (count > INT64_MAX - system->next_id)
        return PL_FAIL(PL_ERROR_LIMIT, "the ids have run out");
    const int first = system->count;
    if (count)
        PL_TRY(append_rows(system, (int)count, positions));
    for (int row = first; row < system->count; row++)
        set_id(system, row, system->next_id, row);
    return PL_OK;
}

typedef struct {
    int64_t id;
    int row;
} id_and_row;

static int by_id(const void *left, const void *right)
{
    const int64_t a = ((const id_and_row *)left)->id, b = ((const id_and_row *)right)->id;
    return (a > b) - (a < b);
}

static pl_status add_sorted(pl_system *system, int count, const double *positions,
                            const id_and_row *sorted)
{
    if (sorted[0].id < system->next_id || sorted[count - 1].id == INT64_MAX)
        return PL_FAIL(PL_ERROR_ARGUMENT,
                       "`ids` must be from %" PRId64 " to 2^63 - 2, and one is %" PRId64,
                       system->next_id, sorted[0].id < system->next_id ? sorted[0].id : INT64_MAX);
    for (int k = 1; k < count; k++)
        if (sorted[k].id == sorted[k - 1].id)
            return PL_FAIL(PL_ERROR_ARGUMENT, "`ids` has the id %" PRId64 " twice", sorted[k].id);
    const int first = system->count;
    PL_TRY(append_rows(system, count, positions));
    for (int k = 0; k < count; k++)
        set_id(system, first + sorted[k].row, sorted[k].id, first + k);
    return PL_OK;
}

pl_status pl_particles_add_with_ids(pl_system *system, int64_t count, const double *positions,
                                    const int64_t *ids)
{
    PL_REQUIRE(system);
    PL_TRY(check_count(system, count, positions));
    if (!count)
        return PL_OK;
    PL_REQUIRE(ids);
    id_and_row *sorted = malloc((size_t)count * sizeof *sorted);
    if (!sorted)
        return PL_OUT_OF_MEMORY();
    for (int row = 0; row < count; row++)
        sorted[row] = (id_and_row){ids[row], row};
    qsort(sorted, (size_t)count, sizeof *sorted, by_id);
    const pl_status status = add_sorted(system, (int)count, positions, sorted);
    free(sorted);
    return status;
}

int64_t pl_particles_count(const pl_system *system)
{
    return system ? system->count : 0;
}

pl_status pl_particles_get_ids_all(pl_system *system, int64_t *ids, size_t bytes)
{
    PL_REQUIRE(system);
    return pl_dat_get_all(system->ids, ids, bytes);
}

/* A strip of some words of each row of one dat, on its way into the spare memory and back. */
typedef struct {
    uint32_t *rows, *spare;
    const int *order;
    size_t stride, width; /* in words */
    int count, parts;
    bool back;
} strip;

static pl_status move_strip(void *context, int part, int thread)
{
    (void)thread;
    const strip s = *(const strip *)context;
    const size_t first = (size_t)pl_share_start(s.count, part, s.parts);
    const size_t end = (size_t)pl_share_start(s.count, part + 1, s.parts);
    for (size_t row = first; row < end; row++) {
        uint32_t *to = s.back ? s.rows + row * s.stride : s.spare + row * s.width;
        const uint32_t *from =
            s.back ? s.spare + row * s.width : s.rows + (size_t)s.order[row] * s.stride;
        /* The full width is the common case, and a copy of constant size needs no call. */
        if (s.width == PL_REORDER_WORDS)
            memcpy(to, from, PL_REORDER_WORDS * sizeof *to);
        else
            memcpy(to, from, s.width * sizeof *to);
    }
    return PL_OK;
}

void pl_particles_reorder(pl_system *system, const int *order, void *spare, int threads)
{
    for (pl_dat *dat = system->dats; dat; dat = dat->next) {
        const size_t words = pl_row_bytes(dat) / sizeof(uint32_t);
        for (size_t word = 0; word < words; word += PL_REORDER_WORDS) {
            strip s = {.rows = (uint32_t *)dat->rows.data + word,
                       .spare = spare,
                       .order = order,
                       .stride = words,
                       .width = words - word < PL_REORDER_WORDS ? words - word : PL_REORDER_WORDS,
                       .count = system->count,
                       .parts = threads};
            pl_parallel_for(threads, threads, move_strip, &s);
            s.back = true;
            pl_parallel_for(threads, threads, move_strip, &s);
        }
    }
}
