/* Writes frames of extended XYZ: each rank prints its slab, and rank 0 puts them in the file. */
#include "src/base/number.h"
#include "src/io/trajectory.h"
#include "src/io/xyz_header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* ---- An existing file ---- */

static pl_status refuse_foreign(const pl_lines *lines)
{
    return PL_LINES_FAIL(lines, "cannot append: this is not a frame that pairloop wrote");
}

/* `step` is -1 if the file ends before the frame does, as it may after a kill. */
static pl_status pass_frame(pl_lines *lines, int64_t *step)
{
    char *line;
    int64_t count;
    *step = -1;
    PL_TRY(pl_lines_next(lines, &line));
    if (!line || lines->unended)
        return PL_OK;
    if (pl_lines_parse_bounded(lines, "count", line, 0, INT64_MAX, &count) != PL_OK)
        return refuse_foreign(lines);
    PL_TRY(pl_lines_next(lines, &line));
    if (!line || lines->unended)
        return PL_OK;
    pl_xyz_header header = {0};
    const pl_status status = pl_xyz_header_parse(lines, line, &header);
    pl_xyz_header_free(&header);
    PL_TRY(status);
    if (header.step < 0)
        return refuse_foreign(lines);
    for (int64_t row = 0; line && row < count; row++)
        PL_TRY(pl_lines_next(lines, &line));
    if (line && !lines->unended)
        *step = header.step;
    return PL_OK;
}

/* Finds the end and the step of the last whole frame below `limit`. */
static pl_status find_end(pl_trajectory *trajectory, int64_t limit, int64_t *last_step)
{
    pl_lines lines;
    pl_status status = pl_lines_open(&lines, trajectory->output->path.text);
    int64_t step = -1, end = 0;
    while (status == PL_OK && (status = pass_frame(&lines, &step)) == PL_OK && step >= 0 &&
           step < limit) {
        *last_step = step;
        end = lines.offset;
    }
    if (status == PL_OK && step < 0 && !end)
        status = refuse_foreign(&lines);
    if (status == PL_OK)
        trajectory->end = end;
    pl_lines_close(&lines);
    return status;
}

static pl_status find_last_step(pl_trajectory *trajectory)
{
    return find_end(trajectory, INT64_MAX, &trajectory->last_step);
}

/* ---- Text ---- */

static void print_values(pl_text *text, const void *values, pl_type type, size_t first,
                         size_t count)
{
    for (size_t k = first; k < first + count; k++) {
        if (k > first)
            pl_text_append(text, " ", 1);
        if (type == PL_I32 || type == PL_I64) {
            pl_text_printf(text, "%" PRId64,
                           type == PL_I32 ? ((const int32_t *)values)[k]
                                          : ((const int64_t *)values)[k]);
            continue;
        }
        const pl_number_text number = pl_number_decimal(
            type == PL_F32 ? ((const float *)values)[k] : ((const double *)values)[k]);
        pl_text_append(text, number.text, strlen(number.text));
    }
}

static void print_key(pl_text *text, const char *key, const void *values, pl_type type,
                      size_t count)
{
    const char *quote = count > 1 ? "\"" : "";
    pl_text_printf(text, " %s=%s", key, quote);
    print_values(text, values, type, 0, count);
    pl_text_printf(text, "%s", quote);
}

static const char *name_in_file(const pl_item *item)
{
    const pl_quantity *known =
        item->dat ? pl_quantity_of(item->dat->name, item->dat->components) : NULL;
    return known ? known->in_xyz[0] : pl_item_name(item);
}

/* The comment line has no room for an array that could be as long as the system. */
static bool is_written(const pl_item *item)
{
    return item->dat || item->sampling == PL_EACH_FRAME;
}

static bool is_taken(const pl_trajectory *trajectory, int k)
{
    static const char *const keys[] = {"Lattice", "Origin", "pbc", "Properties", "step", "time"};
    const pl_item *item = &trajectory->items.at[k];
    const char *name = name_in_file(item);
    bool taken = item->dat && strcmp(name, "species") == 0;
    for (size_t key = 0; item->array && key < sizeof keys / sizeof *keys; key++)
        taken |= strcasecmp(name, keys[key]) == 0;
    for (const pl_item *other = trajectory->items.at; other < item; other++)
        taken |= other->dat && item->dat && strcmp(name, name_in_file(other)) == 0;
    return taken;
}

static pl_status check_items(const pl_trajectory *trajectory)
{
    /* At 25 characters a number, this keeps a line within what the reader takes. */
    enum { MOST_VALUES = 40000 };
    int64_t row_values = 0, comment_values = 0;
    for (int k = 0; k < trajectory->item_count; k++) {
        const pl_item *item = &trajectory->items.at[k];
        if (!is_written(item))
            continue;
        if (strpbrk(name_in_file(item), " \t\r\n\v\f:=\"'[]{}\\") || is_taken(trajectory, k))
            return PL_FAIL(PL_ERROR_ARGUMENT,
                           "%s: XYZ cannot hold \"%s\": the name is taken, or has a blank, colon, "
                           "equals sign, quote or bracket",
                           trajectory->output->path.text, pl_item_name(item));
        row_values += item->dat ? item->dat->components : 0;
        comment_values += item->dat ? 0 : item->array->length;
    }
    if (row_values > MOST_VALUES || comment_values > MOST_VALUES)
        return PL_FAIL(PL_ERROR_LIMIT, "%s: a line of XYZ holds at most %d values",
                       trajectory->output->path.text, MOST_VALUES);
    return PL_OK;
}

static void print_header(const pl_trajectory *trajectory, double time, pl_text *text)
{
    const pl_system *system = trajectory->system;
    const pl_box *box = &system->box;
    const pl_item *items = trajectory->items.at, *end = items + trajectory->item_count;
    pl_text_printf(text, "%" PRId64 "\nProperties=species:S:1", system->total);
    for (const pl_item *item = items; item < end; item++)
        if (item->dat)
            pl_text_printf(text, ":%s:%c:%d", name_in_file(item),
                           item->dat->type == PL_I32 || item->dat->type == PL_I64 ? 'I' : 'R',
                           item->dat->components);
    print_key(text, "Lattice", box->vectors, PL_F64, 9);
    print_key(text, "Origin", box->origin, PL_F64, 3);
    for (int k = 0; k < 3; k++)
        pl_text_printf(text, "%s%c", k ? " " : " pbc=\"", box->periodic[k] ? 'T' : 'F');
    pl_text_printf(text, "\" step=%" PRId64, system->step);
    print_key(text, "time", &time, PL_F64, 1);
    for (const pl_item *item = items; item < end; item++)
        if (item->array && is_written(item))
            print_key(text, item->array->name, item->array->values, item->array->type,
                      (size_t)item->array->length);
    pl_text_append(text, "\n", 1);
}

/* What one frame needs on its way out. */
typedef struct {
    pl_buffer *slabs; /* by item */
    pl_buffer types;  /* empty if they have no names */
    char names[PL_MAX_TYPE_NAMES][PL_TYPE_NAME_BYTES];
    pl_text text;
} frame_writer;

static pl_status fetch_species(pl_trajectory *trajectory, frame_writer *writer)
{
    pl_dat *types = pl_system_find_dat(trajectory->system, "types");
    const pl_array *names = pl_system_find_array(trajectory->system, PL_TYPE_NAMES);
    if (!types || types->type != PL_I32 || types->components != 1 || !names ||
        names->type != PL_I32)
        return PL_OK;
    const int32_t *bytes = names->values;
    for (int64_t k = 0, type = 0, length = 0; k < names->length && type < PL_MAX_TYPE_NAMES; k++) {
        if (length < PL_TYPE_NAME_BYTES - 1)
            writer->names[type][length] = (char)bytes[k];
        length = bytes[k] ? length + 1 : 0;
        type += !bytes[k];
    }
    return pl_slab_fetch(&trajectory->slab, types, &writer->types);
}

static bool is_one_value(char *name)
{
    const char *end = *name == '"' ? pl_xyz_skip_quoted(name) : NULL;
    return *name && !strpbrk(name, end && !*end ? "\r\n" : " \t\r\n\v\f");
}

/* X is the element that readers take for none. */
static const char *species_of(frame_writer *writer, size_t row)
{
    const int32_t type = writer->types.data ? ((const int32_t *)writer->types.data)[row] : -1;
    return type >= 0 && type < PL_MAX_TYPE_NAMES && is_one_value(writer->names[type])
               ? writer->names[type]
               : "X";
}

static void print_rows(const pl_trajectory *trajectory, frame_writer *writer)
{
    for (size_t row = 0; row < (size_t)trajectory->slab.share.count; row++) {
        const char *species = species_of(writer, row);
        pl_text_append(&writer->text, species, strlen(species));
        for (int k = 0; k < trajectory->item_count; k++) {
            const pl_dat *dat = trajectory->items.at[k].dat;
            if (!dat)
                continue;
            pl_text_append(&writer->text, " ", 1);
            print_values(&writer->text, writer->slabs[k].data, dat->type,
                         row * (size_t)dat->components, (size_t)dat->components);
        }
        pl_text_append(&writer->text, "\n", 1);
    }
}

/* ---- Frames ---- */

/* Drops the frames from this step on, and any that a kill left unfinished. */
static pl_status cut_file(pl_trajectory *trajectory)
{
    int64_t last_step;
    if (trajectory->last_step >= trajectory->system->step)
        PL_TRY(find_end(trajectory, trajectory->system->step, &last_step));
    if (trajectory->last_step < 0)
        trajectory->end = 0;
    return pl_output_resize(trajectory->output, trajectory->end);
}

static pl_status put_text(pl_trajectory *trajectory, pl_text *text)
{
    pl_output *output = trajectory->output;
    const bool is_writer = pl_output_is_writer(output);
    int64_t length = (int64_t)text->length;
    pl_text_append(text, "   ", 3); /* the relay sends whole words */
    pl_status status = pl_text_status(text);
    if (status == PL_OK && is_writer)
        status = cut_file(trajectory);
    PL_TRY(pl_team_agree(output->team, status));
    const int64_t start = is_writer ? trajectory->end : 0;
    const int64_t offset = start + pl_team_sum_below(output->team, start + length);
    status = pl_output_relay(output, offset, text->data, (size_t)length);
    pl_team_reduce(output->team, &length, 1, PL_I64, TEAM_SUM);
    if (status == PL_OK)
        trajectory->end += length;
    else if (is_writer)
        (void)pl_output_resize(output, trajectory->end);
    return status;
}

static pl_status print_frame(pl_trajectory *trajectory, double time, frame_writer *writer)
{
    for (int k = 0; k < trajectory->item_count; k++)
        if (trajectory->items.at[k].dat)
            PL_TRY(
                pl_slab_fetch(&trajectory->slab, trajectory->items.at[k].dat, &writer->slabs[k]));
    PL_TRY(fetch_species(trajectory, writer));
    if (pl_output_is_writer(trajectory->output))
        print_header(trajectory, time, &writer->text);
    print_rows(trajectory, writer);
    return put_text(trajectory, &writer->text);
}

static pl_status write_frame(pl_trajectory *trajectory, double time)
{
    PL_TRY(check_items(trajectory));
    pl_buffer slabs[XYZ_MAX_FIELDS] = {0};
    frame_writer writer = {.slabs = slabs};
    const pl_status status = print_frame(trajectory, time, &writer);
    for (int k = 0; k < trajectory->item_count; k++)
        pl_buffer_free(&slabs[k]);
    pl_buffer_free(&writer.types);
    pl_text_free(&writer.text);
    return status;
}

const pl_trajectory_format pl_xyz_format = {NULL, find_last_step, write_frame, NULL};
