/* The halo between ranks with GPUs. A row goes once to each rank that any image of it is near, with
 * its stored position, and that rank makes the images. Rows are chosen on the host when a grid is
 * built. Each exchange is packed and unpacked on the GPU, and passes through pinned memory. */
#include "src/device/device.h"
#include "src/neighbourhood.h"

#include <string.h>

typedef struct {
    pl_bounds bounds;
    double span[3];
} territory;

typedef struct {
    pl_system *system;
    pl_device_ghosts *ghosts;
    double reach;
    pl_place place;
    territory own;
    PL_BUFFER_OF(territory) territories; /* by rank */
    PL_BUFFER_OF(pl_point) shifts;       /* that bring this rank near the present other one */
    PL_BUFFER_OF(int) sent;
    PL_BUFFER_OF(int64_t) counts; /* by rank, outgoing and then incoming */
} chooser;

static pl_status survey(chooser *c)
{
    PL_TRY(pl_device_wrap_on_host(c->system, c->own.span));
    const pl_point *wrapped = c->system->workspace.scratch.data;
    c->own.bounds = PL_NO_BOUNDS;
    for (int row = 0; row < c->system->count; row++)
        pl_bounds_include(&c->own.bounds, wrapped[row].x, wrapped[row].x);
    PL_TRY(PL_RESERVE(c->counts, 2 * c->place.size));
    memset(c->counts.at, 0, 2 * (size_t)c->place.size * sizeof *c->counts.at);
    return PL_RESERVE(c->territories, c->place.size);
}

static pl_status find_shifts(chooser *c, const territory *theirs, int *count)
{
    const pl_geometry *geometry = &c->system->geometry;
    double span[3];
    int image[3], low[3], high[3];
    *count = 0;
    for (int k = 0; k < 3; k++)
        span[k] = pl_greater(c->own.span[k], theirs->span[k]);
    const double images =
        pl_image_range(geometry, span, &theirs->bounds, &c->own.bounds, c->reach, low, high);
    PL_TRY(pl_gpu_check_images(images));
    memcpy(image, low, sizeof image);
    for (bool more = images >= 1; more; more = pl_next_image(image, low, high)) {
        PL_TRY(PL_GROW(c->shifts, *count + 1, *count));
        pl_geometry_shift(geometry, image, c->shifts.at[*count].x);
        *count += pl_bounds_near(&theirs->bounds, &c->own.bounds, c->shifts.at[*count].x, c->reach);
    }
    return PL_OK;
}

static bool is_near(const pl_bounds *bounds, const double x[3], const double shift[3], double reach)
{
    double gap[3];
    for (int axis = 0; axis < 3; axis++) {
        const double at = x[axis] + shift[axis];
        gap[axis] = pl_greater(0, pl_greater(at - bounds->high[axis], bounds->low[axis] - at));
        if (gap[axis] >= reach)
            return false;
    }
    return pl_dot(gap, gap) < reach * reach;
}

static pl_status choose_rows(chooser *c)
{
    pl_device_ghosts *ghosts = c->ghosts;
    const pl_point *wrapped = c->system->workspace.scratch.data;
    for (int rank = 0; rank < c->place.size && c->system->count; rank++) {
        const territory *theirs = &c->territories.at[rank];
        int shifts = 0;
        if (rank != c->place.rank && theirs->bounds.low[0] <= theirs->bounds.high[0])
            PL_TRY(find_shifts(c, theirs, &shifts));
        for (int row = 0; shifts && row < c->system->count; row++) {
            int k = 0;
            while (k < shifts &&
                   !is_near(&theirs->bounds, wrapped[row].x, c->shifts.at[k].x, c->reach))
                k++;
            if (k == shifts)
                continue;
            if (ghosts->sent_count == INT32_MAX)
                return PL_FAIL(PL_ERROR_LIMIT, "a rank would send over 2^31 ghosts");
            PL_TRY(PL_GROW(c->sent, ghosts->sent_count + 1, ghosts->sent_count));
            c->sent.at[ghosts->sent_count++] = row;
            c->counts.at[rank]++;
        }
    }
    return PL_OK;
}

static pl_status reserve_mail(pl_system *system, const pl_device_ghosts *ghosts, size_t row_bytes)
{
    pl_device *device = system->device;
    const int most =
        ghosts->sent_count > ghosts->received_count ? ghosts->sent_count : ghosts->received_count;
    const size_t bytes = (size_t)most * row_bytes;
    if (bytes > PL_MAX_MESSAGE_BYTES)
        return PL_FAIL(PL_ERROR_LIMIT, "a rank's halo is over 8 GB");
    PL_TRY(pl_gpu_enlarge(device->tools.gpu, &device->mail, bytes));
    PL_TRY(pl_gpu_enlarge(device->tools.gpu, &device->outgoing, bytes));
    return pl_gpu_enlarge(device->tools.gpu, &device->incoming, bytes);
}

static pl_status meet_peers(chooser *c)
{
    pl_device_ghosts *ghosts = c->ghosts;
    pl_gpu *gpu = c->system->device->tools.gpu;
    for (int rank = 0; rank < c->place.size; rank++) {
        const pl_peer peer = {rank, (int)c->counts.at[rank],
                              (int)c->counts.at[c->place.size + rank]};
        if (!peer.sent && !peer.received)
            continue;
        if (peer.received > INT32_MAX - c->system->count - ghosts->received_count)
            return PL_FAIL(PL_ERROR_LIMIT, "a rank has over 2^31 particles and ghosts");
        PL_TRY(PL_GROW(ghosts->peers, ghosts->peer_count + 1, ghosts->peer_count));
        ghosts->peers.at[ghosts->peer_count++] = peer;
        ghosts->received_count += peer.received;
    }
    const size_t bytes = (size_t)ghosts->sent_count * sizeof(int);
    PL_TRY(pl_gpu_grow(gpu, &ghosts->sent, bytes, 0));
    pl_gpu_upload(gpu, ghosts->sent.data, c->sent.at, bytes);
    PL_TRY(reserve_mail(c->system, ghosts, sizeof(pl_point)));
    PL_TRY(PL_RESERVE(c->system->device->cargo, 1));
    return pl_dat_send(c->system->positions, ghosts->received_count);
}

/* Its ghosts are then taken to be current. */
static void take_on_board(pl_dat *dat, const pl_device_ghosts *ghosts, int place)
{
    dat->system->device->cargo.at[place] = dat;
    dat->ghost_serial = ghosts->serial;
    dat->ghost_version = dat->version;
}

/* A message has, for each row, that row of each dat of the cargo. */
static void move_cargo(pl_system *system, const pl_device_ghosts *ghosts, int count,
                       long long all_words, bool packs)
{
    pl_device *device = system->device;
    unsigned *mail = device->mail.data;
    for (int k = 0; k < count; k++) {
        const pl_dat *dat = device->cargo.at[k];
        const int words = (int)(pl_row_bytes(dat) / sizeof *mail);
        unsigned *rows = dat->mirror.memory.data;
        pl_tools_copy(&device->tools,
                      packs ? (pl_copy_arguments){mail, rows, ghosts->sent.data, ghosts->sent_count,
                                                  all_words, words, words}
                            : (pl_copy_arguments){rows + (size_t)system->count * (size_t)words,
                                                  mail, NULL, ghosts->received_count, words,
                                                  all_words, words});
        mail += words;
    }
}

static void exchange(pl_system *system, const pl_device_ghosts *ghosts, int count)
{
    pl_device *device = system->device;
    size_t bytes = 0;
    pl_status status = PL_OK;
    for (int k = 0; k < count; k++) {
        pl_dat *dat = device->cargo.at[k];
        bytes += pl_row_bytes(dat);
        status = status == PL_OK ? pl_dat_send(dat, ghosts->received_count) : status;
    }
    if (!count || !ghosts->peer_count)
        return;
    if (status == PL_OK) {
        move_cargo(system, ghosts, count, (long long)(bytes / sizeof(unsigned)), true);
        status = pl_gpu_download(device->tools.gpu, device->outgoing.data, device->mail.data,
                                 (size_t)ghosts->sent_count * bytes);
    }
    pl_system_defer(system, status);
    char *incoming = device->incoming.data, *outgoing = device->outgoing.data;
    for (const pl_peer *peer = ghosts->peers.at; peer < ghosts->peers.at + ghosts->peer_count;
         peer++) {
        pl_team_receive(system->team, peer->rank, incoming, (size_t)peer->received * bytes);
        pl_team_send(system->team, peer->rank, outgoing, (size_t)peer->sent * bytes);
        incoming += (size_t)peer->received * bytes;
        outgoing += (size_t)peer->sent * bytes;
    }
    pl_team_wait(system->team);
    if (status != PL_OK)
        return;
    pl_gpu_upload(device->tools.gpu, device->mail.data, device->incoming.data,
                  (size_t)ghosts->received_count * bytes);
    move_cargo(system, ghosts, count, (long long)(bytes / sizeof(unsigned)), false);
}

static pl_status build(chooser *c)
{
    pl_team *team = c->system->team;
    PL_TRY(pl_team_agree(team, survey(c)));
    pl_team_gather(team, &c->own, sizeof c->own, c->territories.at);
    PL_TRY(pl_team_agree(team, choose_rows(c)));
    pl_team_swap_counts(team, c->counts.at, c->counts.at + c->place.size);
    PL_TRY(pl_team_agree(team, meet_peers(c)));
    take_on_board(c->system->positions, c->ghosts, 0);
    exchange(c->system, c->ghosts, 1);
    return PL_OK;
}

pl_status pl_device_ghosts_build(pl_system *system, pl_device_ghosts *ghosts, double reach)
{
    chooser c = {
        .system = system, .ghosts = ghosts, .reach = reach, .place = pl_team_place(system->team)};
    ghosts->peer_count = ghosts->sent_count = ghosts->received_count = 0;
    system->positions->ghost_serial = 0;
    ghosts->serial = ++system->exchange_serial;
    const pl_status status = build(&c);
    pl_buffer *buffers[] = {&c.territories.raw, &c.shifts.raw, &c.sent.raw, &c.counts.raw};
    for (size_t k = 0; k < sizeof buffers / sizeof(pl_buffer *); k++)
        pl_buffer_free(buffers[k]);
    return status;
}

/* Symbol -1 stands for the positions. */
static pl_dat *needed_at_j(const pl_loop *loop, int s)
{
    return s < 0                                   ? loop->system->positions
           : loop->plan.program->uses[s].read_at_j ? loop->bindings[s].dat
                                                   : NULL;
}

pl_status pl_device_ghosts_reserve(pl_loop *loop)
{
    const pl_device_ghosts *ghosts = &loop->plan.neighbourhood->device->ghosts;
    size_t bytes = 0;
    for (int s = -1; s < loop->kernel.symbol_count; s++) {
        pl_dat *dat = needed_at_j(loop, s);
        bytes += dat ? pl_row_bytes(dat) : 0;
        /* Growing would lose another grid's ghosts, which every rank must then ask for again. */
        if (dat && dat->ghost_serial != ghosts->serial)
            dat->ghost_serial = 0;
    }
    for (int s = -1; s < loop->kernel.symbol_count; s++)
        if (needed_at_j(loop, s))
            PL_TRY(pl_dat_send(needed_at_j(loop, s), ghosts->received_count));
    PL_TRY(PL_RESERVE(loop->system->device->cargo, loop->kernel.symbol_count + 1));
    return reserve_mail(loop->system, ghosts, bytes);
}

void pl_device_ghosts_update(pl_loop *loop, bool with_positions)
{
    pl_system *system = loop->system;
    const pl_device_ghosts *ghosts = &loop->plan.neighbourhood->device->ghosts;
    int count = 0;
    for (int s = with_positions ? -1 : 0; system->team && s < loop->kernel.symbol_count; s++) {
        pl_dat *dat = needed_at_j(loop, s);
        if (!dat || (dat->ghost_serial == ghosts->serial && dat->ghost_version == dat->version))
            continue;
        take_on_board(dat, ghosts, count++);
    }
    if (count)
        pl_clock_enter(&loop->planning.clock, SECTION_HALO);
    exchange(system, ghosts, count);
}
