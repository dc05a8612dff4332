/* An HDF5 file driver that holds HDF5's writes back, and later makes them in a safe order. */
#include "src/io/hdf5/stage.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A kill can cut a write short only between pages. */
enum { PAGE_BYTES = 4096 };

/* ---- The driver ---- */

typedef struct {
    H5FD_t base;
    pl_stage *stage;
} staged_file;

static pl_stage *stage_of(const H5FD_t *file)
{
    return ((const staged_file *)file)->stage;
}

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t greatest)
{
    (void)name, (void)flags, (void)greatest;
    pl_stage *const *stage = H5Pget_driver_info(access);
    staged_file *file = stage ? calloc(1, sizeof *file) : NULL;
    if (file)
        file->stage = *stage;
    else if (stage)
        (*stage)->ran_out_of_memory = true;
    return (H5FD_t *)file;
}

static herr_t close_file(H5FD_t *file)
{
    free(file);
    return 0;
}

static haddr_t get_end(const H5FD_t *file, H5FD_mem_t kind)
{
    (void)kind;
    return stage_of(file)->end;
}

static herr_t set_end(H5FD_t *file, H5FD_mem_t kind, haddr_t end)
{
    (void)kind;
    stage_of(file)->end = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t kind)
{
    (void)kind;
    return stage_of(file)->size;
}

/* What is rewritten in place must not straddle two pages. */
static haddr_t allocate(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, hsize_t bytes)
{
    (void)transfer;
    pl_stage *stage = stage_of(file);
    const haddr_t room = PAGE_BYTES - stage->end % PAGE_BYTES;
    const bool moves = (kind == H5FD_MEM_BTREE || kind == H5FD_MEM_OHDR) && bytes > room;
    const haddr_t address = stage->end + (moves ? room : 0);
    stage->end = address + bytes;
    return address;
}

/* The file as it would be with the held writes made. */
static bool read_staged(const pl_stage *stage, haddr_t address, size_t bytes, unsigned char *data)
{
    memset(data, 0, bytes);
    for (size_t done = 0; done < bytes;) {
        const ssize_t count = TEMP_FAILURE_RETRY(
            pread(stage->output->file, data + done, bytes - done, (off_t)(address + done)));
        if (count < 0)
            return false;
        done += count ? (size_t)count : bytes;
    }
    for (int k = 0; k < stage->held_count; k++) {
        const pl_held_write *held = &stage->held.at[k];
        const haddr_t first = held->address > address ? held->address : address;
        const haddr_t held_end = held->address + held->bytes;
        const haddr_t end = held_end < address + bytes ? held_end : address + bytes;
        if (first < end)
            memcpy(data + (first - address), held->data + (first - held->address), end - first);
    }
    return true;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t address,
                         size_t bytes, void *data)
{
    (void)kind, (void)transfer;
    return read_staged(stage_of(file), address, bytes, data) ? 0 : -1;
}

static herr_t hold_write(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t address,
                         size_t bytes, const void *data)
{
    (void)transfer;
    pl_stage *stage = stage_of(file);
    if (stage->located && kind == H5FD_MEM_DRAW) {
        *stage->located = address;
        return 0;
    }
    unsigned char *copy = malloc(bytes);
    if (!copy || PL_GROW(stage->held, stage->held_count + 1, stage->held_count) != PL_OK) {
        free(copy);
        stage->ran_out_of_memory = true;
        return 0;
    }
    memcpy(copy, data, bytes);
    stage->held.at[stage->held_count++] = (pl_held_write){address, bytes, kind, copy};
    return 0;
}

/* It asks for none of HDF5's buffering, so that each write arrives alone and with its kind. */
static const H5FD_class_t driver_class = {
#ifdef H5FD_CLASS_VERSION
    .version = H5FD_CLASS_VERSION,
    .value = 511, /* the last of the numbers that HDF5 leaves to unregistered drivers */
#endif
    .name = "pairloop",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_WEAK,
    .fapl_size = sizeof(pl_stage *),
    .open = open_file,
    .close = close_file,
    .alloc = allocate,
    .get_eoa = get_end,
    .set_eoa = set_end,
    .get_eof = get_size,
    .read = read_bytes,
    .write = hold_write,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

hid_t pl_stage_open(pl_stage *stage, pl_output *output, pl_scope *scope, bool creates)
{
    const off_t size = creates ? 0 : lseek(output->file, 0, SEEK_END);
    *stage = (pl_stage){.output = output,
                        .driver = H5FDregister(&driver_class),
                        .size = size < 0 ? 0 : (haddr_t)size};
    const hid_t access = pl_scope_keep(scope, H5Pcreate(H5P_FILE_ACCESS));
    pl_scope_check(scope, H5Pset_driver(access, stage->driver, &stage));
    /* Later formats mark a file as in use, and a kill would leave the mark. */
    pl_scope_check(scope, H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18));
    /* Without a cache of chunks, values reach the driver at once. */
    pl_scope_check(scope, H5Pset_cache(access, 0, 0, 0, 0));
    if (scope->status != PL_OK)
        return H5I_INVALID_HID;
    const char *name = output->current.text;
    const hid_t file =
        pl_scope_keep(scope, creates ? H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                     : H5Fopen(name, H5F_ACC_RDWR, access));
    if (stage->ran_out_of_memory)
        scope->status = PL_OUT_OF_MEMORY();
    stage->settled = creates ? 0 : stage->end;
    return file;
}

/* ---- Committing ---- */

/* The order of writing. Each turn makes use of only what the earlier ones have put in place. */
enum {
    TURN_UNSEEN,     /* new space, and values past the ends of their datasets */
    TURN_SUPERBLOCK, /* has the end of the file */
    TURN_INDEX,      /* the first of the turns of the index's levels */
    INDEX_LEVELS = 16,
    TURN_HEADERS = TURN_INDEX + INDEX_LEVELS /* have the lengths of the datasets */
};

/* A node that splits gives up entries, so its parent must point to their new node beforehand. */
static int turn_of(const pl_stage *stage, const pl_held_write *held)
{
    enum { LEVEL_BYTE = 5 }; /* of a version 1 B-tree node */
    if (held->address >= stage->settled || held->kind == H5FD_MEM_DRAW)
        return TURN_UNSEEN;
    if (held->kind == H5FD_MEM_BTREE)
        return TURN_HEADERS - 1 - held->data[LEVEL_BYTE] % INDEX_LEVELS;
    return held->kind == H5FD_MEM_OHDR ? TURN_HEADERS : TURN_SUPERBLOCK;
}

static pl_status write_turn(pl_stage *stage, int turn)
{
    for (int k = 0; k < stage->held_count; k++) {
        const pl_held_write *held = &stage->held.at[k];
        if (turn_of(stage, held) == turn)
            PL_TRY(pl_output_write(stage->output, (int64_t)held->address, held->data, held->bytes));
    }
    return PL_OK;
}

static void drop_held(pl_stage *stage)
{
    while (stage->held_count)
        free(stage->held.at[--stage->held_count].data);
}

/* The headers lie side by side, and one write changes every length at once. */
pl_status pl_stage_commit_lengths(pl_stage *stage)
{
    if (stage->ran_out_of_memory)
        return PL_OUT_OF_MEMORY();
    haddr_t first = HADDR_MAX, end = 0;
    for (int k = 0; k < stage->held_count; k++) {
        const pl_held_write *held = &stage->held.at[k];
        if (turn_of(stage, held) == TURN_HEADERS) {
            first = held->address < first ? held->address : first;
            end = held->address + held->bytes > end ? held->address + held->bytes : end;
        }
    }
    if (!end)
        return PL_OK;
    unsigned char *span = malloc(end - first);
    if (!span)
        return PL_OUT_OF_MEMORY();
    const pl_status status = read_staged(stage, first, end - first, span)
                                 ? pl_output_write(stage->output, (int64_t)first, span, end - first)
                                 : pl_output_fail(stage->output);
    free(span);
    return status;
}

pl_status pl_stage_commit(pl_stage *stage)
{
    if (stage->ran_out_of_memory)
        return PL_OUT_OF_MEMORY();
    PL_TRY(pl_output_resize(stage->output, (int64_t)stage->end));
    PL_TRY(write_turn(stage, TURN_UNSEEN));
    /* NFS reports a full disk when a descriptor is closed, and not before. */
    const int copy = dup(stage->output->file);
    if (copy < 0 || close(copy) != 0)
        return pl_output_fail(stage->output);
    for (int turn = TURN_SUPERBLOCK; turn < TURN_HEADERS; turn++)
        PL_TRY(write_turn(stage, turn));
    PL_TRY(pl_stage_commit_lengths(stage));
    drop_held(stage);
    stage->settled = stage->end;
    return PL_OK;
}

void pl_stage_close(pl_stage *stage)
{
    drop_held(stage);
    pl_buffer_free(&stage->held.raw);
    if (stage->driver > 0)
        H5FDunregister(stage->driver);
    *stage = (pl_stage){0};
}
