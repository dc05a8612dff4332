/* Reads any file into a system: sorts the options, tells the format, and calls its reader. */
#include "src/base/hash.h"
#include "src/io/file_options.h"
#include "src/io/readers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static pl_status parse_request(const char *const *options, pl_read_request *request)
{
    enum { FORMAT, FRAME, ATOM_STYLE, GROUP, OPTION_COUNT };
    static const char *const names[] = {"format", "frame", "atom-style", "group", NULL};
    static const char *const formats[] = {"auto", "xyz", "lammps", "h5md", "checkpoint", NULL};
    const char *values[OPTION_COUNT] = {0};
    int format;
    PL_TRY(pl_file_options_sort(options, names, values));
    PL_TRY(pl_file_options_choose(names[FORMAT], values[FORMAT], formats, &format));
    const char *frame = values[FRAME] ? values[FRAME] : "0";
    char *end;
    errno = 0;
    *request = (pl_read_request){(pl_format)format, strtoll(frame, &end, 10), values[ATOM_STYLE],
                                 values[GROUP]};
    if (end == frame || *end || errno || request->frame < 0)
        return PL_FAIL(PL_ERROR_ARGUMENT, "frame must be a whole number from 0, not `%.40s`",
                       frame);
    return PL_OK;
}

/* A data file's first line is free text, so its name has a say when that line looks like a count.
 * What looks like nothing goes to the XYZ reader, which says what it expected. */
static pl_format tell_text_format(const char *path, char *head)
{
    if (pl_ends_with(path, ".data") || pl_ends_with(path, ".lmp"))
        return FORMAT_LAMMPS;
    char *digits = pl_skip_blanks(pl_skip_byte_order_mark(head));
    const char *after = digits + strspn(digits, "0123456789");
    const bool is_count = after > digits && strchr("\r\n", after[strspn(after, " \t")]);
    const bool has_header = strstr(head, "xlo") || strstr(head, "avec") || strstr(head, "atoms");
    return !is_count && has_header && !pl_ends_with(path, "xyz") ? FORMAT_LAMMPS : FORMAT_XYZ;
}

static pl_status check_options_apply(const pl_read_request *request, const char *path, bool is_hdf5)
{
    if (request->atom_style && request->format != FORMAT_LAMMPS)
        return PL_FAIL(PL_ERROR_ARGUMENT, "%s: only a LAMMPS data file has an atom-style", path);
    if (request->group && !is_hdf5)
        return PL_FAIL(PL_ERROR_ARGUMENT, "%s: only an H5MD file has groups", path);
    if (request->frame && request->format == FORMAT_LAMMPS)
        return PL_FAIL(PL_ERROR_ARGUMENT, "%s: a LAMMPS data file has only frame 0", path);
    return PL_OK;
}

/* The format stays FORMAT_AUTO for an HDF5 file, whose reader tells its two kinds apart. */
static pl_status open_file(const pl_table *table, pl_lines *lines, pl_read_request *request)
{
    static const char signature[] = "\x89HDF\r\n\x1a\n";
    char *head;
    PL_TRY(pl_lines_open(lines, table->path));
    if (table->team && lines->size < 0)
        return PL_FAIL(PL_ERROR_IO, "cannot read %s: several ranks need a regular file",
                       table->path);
    PL_TRY(pl_lines_peek(lines, &head));
    if (request->format == FORMAT_AUTO && strncmp(head, signature, strlen(signature)) != 0)
        request->format = tell_text_format(table->path, head);
    return check_options_apply(request, table->path,
                               request->format != FORMAT_XYZ && request->format != FORMAT_LAMMPS);
}

static pl_status read_table(pl_system *system, const char *const *options, pl_table *table)
{
    pl_read_request request = {0};
    pl_lines lines = {0};
    pl_status status = parse_request(options, &request);
    if (status == PL_OK && system->next_id)
        status = PL_FAIL(PL_ERROR_ARGUMENT, "cannot read %s into a `system` that has particles",
                         table->path);
    if (status == PL_OK)
        status = open_file(table, &lines, &request);
    status = pl_system_agree(
        system, status,
        PL_FINGERPRINT_NUMBERS(3, request.format, (double)request.frame, (double)lines.size));
    if (status == PL_OK && request.format == FORMAT_XYZ)
        status = pl_xyz_read(&lines, &request, table);
    else if (status == PL_OK && request.format == FORMAT_LAMMPS)
        status = pl_lammps_read(&lines, &request, table);
    else if (status == PL_OK)
        status = pl_hdf5_read(&request, table);
    pl_lines_close(&lines);
    return status;
}

static pl_status read_system(pl_system *system, const char *path, const char *const *options,
                             char **notes)
{
    pl_table table = {.team = system->team, .path = path};
    pl_status status = read_table(system, options, &table);
    if (status == PL_OK)
        status = pl_table_fill_system(&table, system);
    if (status == PL_OK && notes) {
        *notes = table.notes;
        table.notes = NULL;
    }
    pl_table_free(&table);
    return status;
}

pl_status pl_system_read(pl_system *system, const char *path, const char *const *options)
{
    PL_REQUIRE(system);
    PL_REQUIRE(path);
    return read_system(system, path, options, NULL);
}

pl_status pl_system_load(pl_system *system, const char *path, char **notes)
{
    if (notes)
        *notes = NULL;
    PL_REQUIRE(system);
    PL_REQUIRE(path);
    return read_system(system, path, (const char *[]){"format", "checkpoint", NULL}, notes);
}
