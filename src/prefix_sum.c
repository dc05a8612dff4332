/* Prefix sums over particles in id order. Each rank sums an even share of that order. */
#include "mpi/route.h"
#include "src/objects.h"

/* Reals are summed in double, and integers in 64 bits. */
typedef union {
    double real;
    uint64_t integer;
} total;

typedef struct {
    pl_route route;
    PL_BUFFER_OF(int) order; /* first the rows' destinations, and then by place the received item */
    PL_BUFFER_OF(int64_t) places;
    PL_BUFFER_OF(total) totals; /* a row for each rank, and one to work in */
    pl_buffer rows;
} summer;

/* Adds the value to the total, and if asked leaves in its place what the total was. */
static void accumulate(total *sum, pl_type type, void *value, bool replaces)
{
    const total before = *sum;
    if (type == PL_F64 || type == PL_F32)
        sum->real += type == PL_F64 ? *(double *)value : *(float *)value;
    else
        sum->integer += (uint64_t)(type == PL_I64 ? *(int64_t *)value : *(int32_t *)value);
    if (replaces && type == PL_F32)
        *(float *)value = (float)before.real;
    else if (replaces && type == PL_I32)
        *(int32_t *)value = (int32_t)before.integer;
    else if (replaces)
        memcpy(value, &before, sizeof before);
}

static void sweep(const summer *s, const pl_dat *values, total *sums, bool replaces)
{
    const size_t size = pl_type_bytes(values->type);
    for (int place = 0; place < s->route.received_count; place++) {
        char *row = (char *)s->rows.data + (size_t)s->order.at[place] * pl_row_bytes(values);
        for (size_t k = 0; k < (size_t)values->components; k++)
            accumulate(&sums[k], values->type, row + k * size, replaces);
    }
}

static pl_status reserve(summer *s, const pl_dat *values)
{
    const size_t count = (size_t)s->route.received_count;
    PL_TRY(PL_RESERVE(s->order, count));
    PL_TRY(PL_RESERVE(s->places, count));
    PL_TRY(PL_RESERVE(s->totals, (size_t)(pl_system_rank_count(values->system) + 1) *
                                     (size_t)values->components));
    return pl_buffer_grow(&s->rows, count * pl_row_bytes(values), 0);
}

static pl_status sum(summer *s, const pl_dat *values, pl_dat *sums)
{
    pl_system *system = values->system;
    const pl_place place = pl_team_place(system->team);
    const int64_t share = system->total / place.size + 1, *places = system->places->rows.data;
    const pl_status status = PL_RESERVE(s->order, system->count);
    for (int row = 0; status == PL_OK && row < system->count; row++)
        s->order.at[row] = (int)(places[row] / share);
    PL_TRY(pl_route_plan(&s->route, system->team, s->order.at, system->count, status));
    PL_TRY(pl_team_agree(system->team, reserve(s, values)));
    PL_TRY(pl_route_forward(&s->route, places, sizeof *places, s->places.at, PL_OK));
    PL_TRY(
        pl_route_forward(&s->route, values->rows.data, pl_row_bytes(values), s->rows.data, PL_OK));
    for (int item = 0; item < s->route.received_count; item++)
        s->order.at[s->places.at[item] % share] = item;

    const size_t width = (size_t)values->components;
    const pl_type wide = values->type == PL_F64 || values->type == PL_F32 ? PL_F64 : PL_I64;
    total *running = s->totals.at + (size_t)place.size * width;
    memset(running, 0, width * sizeof *running);
    sweep(s, values, running, false);
    pl_team_gather(system->team, running, (int)(width * sizeof *running), s->totals.at);
    memset(running, 0, width * sizeof *running);
    for (size_t k = 0; k < (size_t)place.rank * width; k++)
        accumulate(&running[k % width], wide, &s->totals.at[k], false);
    sweep(s, values, running, true);
    pl_dat_touch(sums);
    return pl_route_back(&s->route, s->rows.data, pl_row_bytes(sums), sums->rows.data, PL_OK);
}

pl_status pl_dat_prefix_sum(pl_dat *values, pl_dat *sums)
{
    PL_REQUIRE(values);
    PL_REQUIRE(sums);
    if (sums->system != values->system || sums->type != values->type ||
        sums->components != values->components || sums == sums->system->ids)
        return PL_FAIL(
            PL_ERROR_ARGUMENT,
            "`sums` must be a writable dat with the system, type and components of `values`");
    summer s = {0};
    const pl_status status = sum(&s, values, sums);
    pl_route_free(&s.route);
    pl_buffer_free(&s.order.raw);
    pl_buffer_free(&s.places.raw);
    pl_buffer_free(&s.totals.raw);
    pl_buffer_free(&s.rows);
    return status;
}
