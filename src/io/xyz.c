/* Reads a frame of an extended or plain XYZ file into a table. */
#include "src/io/directory.h"
#include "src/io/file_options.h"
#include "src/io/readers.h"
#include "src/io/xyz_header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t count; /* -1 at the end of the file */
    int64_t line;
} frame_start;

/* Blank lines and # comments may stand between frames. A stray row here means that `previous`
 * miscounted. */
static pl_status read_count(pl_lines *lines, const frame_start *previous, frame_start *start)
{
    char *line, *word = NULL;
    *start = (frame_start){.count = -1};
    while (!word || *word == '#') {
        PL_TRY(pl_lines_next(lines, &line));
        if (!line)
            return PL_OK;
        word = pl_cut_word(&line);
    }
    start->line = lines->number;
    const char after = *pl_skip_blanks(line);
    if ((!after || after == '#') && word[strspn(word, "0123456789")] == '\0')
        return pl_lines_parse_integer(lines, "the particle count", word, &start->count);
    if (previous)
        return PL_LINES_FAIL(lines,
                             "expected a new frame's count or the end of the file; does the frame "
                             "have more rows than the %" PRId64 " that line %" PRId64 " counts?",
                             previous->count, previous->line);
    if (strchr(line, '\r') && *pl_skip_blanks(strchr(line, '\r')))
        return PL_LINES_FAIL(lines, "lines must end in LF or CRLF, not in CR alone");
    return PL_LINES_FAIL(lines, "expected the particle count alone on a line, but found `%.40s%s`",
                         word, *pl_skip_blanks(line) ? " ..." : "");
}

static pl_status read_header_line(pl_lines *lines, char **line)
{
    PL_TRY(pl_lines_next(lines, line));
    return *line ? PL_OK : PL_LINES_FAIL(lines, "the file ends before the frame's comment line");
}

static pl_status read_row_line(pl_lines *lines, const frame_start *start, int64_t row, char **line)
{
    PL_TRY(pl_lines_next(lines, line));
    if (*line && *pl_skip_blanks(*line))
        return PL_OK;
    return PL_LINES_FAIL(
        lines, "%s after %" PRId64 " of the %" PRId64 " rows that line %" PRId64 " counts",
        *line ? "a blank line" : "the file ends", row, start->count, start->line);
}

static pl_status skip_frame(pl_lines *lines, const frame_start *start)
{
    char *line;
    PL_TRY(read_header_line(lines, &line));
    for (int64_t row = 0; row < start->count; row++)
        PL_TRY(read_row_line(lines, start, row, &line));
    return PL_OK;
}

static pl_status find_frame(pl_lines *lines, int64_t frame, frame_start *start)
{
    PL_TRY(read_count(lines, NULL, start));
    if (start->count < 0)
        return PL_FAIL(PL_ERROR_FORMAT, "%s: the file is empty", lines->path);
    for (int64_t skipped = 0; skipped < frame; skipped++) {
        const frame_start previous = *start;
        PL_TRY(skip_frame(lines, &previous));
        PL_TRY(read_count(lines, &previous, start));
        if (start->count < 0)
            return PL_FAIL(PL_ERROR_ARGUMENT,
                           "%s: there is no frame %" PRId64 "; the last is frame %" PRId64,
                           lines->path, frame, skipped);
    }
    return PL_OK;
}

/* ---- Columns ---- */

/* Where a field's values go. */
typedef struct {
    void *values; /* NULL for text */
    pl_type type;
} destination;

typedef struct {
    pl_xyz_header header;
    destination destinations[XYZ_MAX_FIELDS];
    int species_field; /* -1 if there is none */
    double *positions;
    int64_t *ids;
    int32_t *types;
    int64_t first_line;

    /* Without a column of types, the species are numbered from 1 as they appear. */
    bool numbers_species;
    bool keeps_names; /* until there are too many, or one type has two */
    int name_count;
    char names[PL_MAX_TYPE_NAMES][PL_TYPE_NAME_BYTES];
    int32_t *species;
} frame_reader;

static bool has_field(const pl_xyz_header *header, const char *name)
{
    for (int k = 0; k < header->field_count; k++)
        if (strcmp(header->fields[k].name, name) == 0)
            return true;
    return false;
}

/* A column keeps its own name if another has the quantity's, or came first. */
static const pl_quantity *find_quantity(const pl_xyz_header *header, const pl_xyz_field *field,
                                        const pl_table *table)
{
    for (const pl_quantity *known = pl_quantities; known < pl_quantities + QUANTITY_COUNT; known++)
        if (pl_find_word(field->name, known->in_xyz) >= 0 && field->width == known->components &&
            field->kind == (known->type == PL_F64 ? XYZ_REAL : XYZ_INTEGER) &&
            !pl_table_find(table, known->name) &&
            (strcmp(field->name, known->name) == 0 || !has_field(header, known->name)))
            return known;
    return NULL;
}

static pl_status add_columns(const pl_lines *lines, frame_reader *reader, pl_table *table)
{
    static const pl_type types[] = {
        [XYZ_REAL] = PL_F64, [XYZ_INTEGER] = PL_I64, [XYZ_LOGICAL] = PL_I32};
    for (int k = 0; k < reader->header.field_count; k++) {
        const pl_xyz_field *field = &reader->header.fields[k];
        if (field->kind == XYZ_TEXT) {
            if (field->width == 1 && strcmp(field->name, "species") == 0)
                reader->species_field = k;
            continue;
        }
        const pl_quantity *known = find_quantity(&reader->header, field, table);
        const pl_type type = known ? known->type : types[field->kind];
        void *values =
            pl_table_add_dat(table, known ? known->name : field->name, type, field->width);
        if (!values)
            return PL_ERROR_MEMORY;
        reader->destinations[k] = (destination){values, type};
        if (known == &pl_quantities[QUANTITY_POSITIONS])
            reader->positions = values;
        else if (known == &pl_quantities[QUANTITY_IDS])
            reader->ids = values;
        else if (known == &pl_quantities[QUANTITY_TYPES])
            reader->types = values;
    }
    return reader->positions ? PL_OK : PL_LINES_FAIL(lines, "Properties has no pos:R:3");
}

/* ---- Species ---- */

static pl_status start_species(frame_reader *reader, const pl_table *table)
{
    reader->keeps_names =
        reader->species_field >= 0 && (reader->types || !pl_table_find(table, "types"));
    reader->numbers_species = reader->keeps_names && !reader->types;
    if (!reader->numbers_species)
        return PL_OK;
    reader->types = reader->species = calloc((size_t)table->share.count + 1, sizeof(int32_t));
    return reader->species ? PL_OK : PL_OUT_OF_MEMORY();
}

static void note_species(frame_reader *reader, const char *name, int64_t row)
{
    int type = reader->numbers_species ? 1 : reader->types[row];
    while (reader->numbers_species && type < reader->name_count &&
           strcmp(reader->names[type], name) != 0)
        type++;
    reader->types[row] = type;
    if (type < 0 || type >= PL_MAX_TYPE_NAMES || strlen(name) >= PL_TYPE_NAME_BYTES) {
        reader->keeps_names = false;
    } else if (reader->names[type][0]) {
        reader->keeps_names = strcmp(reader->names[type], name) == 0;
    } else {
        memcpy(reader->names[type], name, strlen(name));
        reader->name_count = type < reader->name_count ? reader->name_count : type + 1;
    }
}

static pl_status keep_species(const frame_reader *reader, pl_table *table)
{
    if (!reader->keeps_names || !reader->name_count)
        return PL_OK;
    if (reader->numbers_species) {
        int32_t *types = pl_table_add_quantity(table, QUANTITY_TYPES);
        if (!types)
            return PL_ERROR_MEMORY;
        memcpy(types, reader->species, (size_t)table->share.count * sizeof *types);
    }
    size_t length = 0;
    for (int type = 0; type < reader->name_count; type++)
        length += strlen(reader->names[type]) + 1;
    int32_t *bytes = pl_table_add_array(table, PL_TYPE_NAMES, PL_I32, (int64_t)length);
    if (!bytes)
        return PL_ERROR_MEMORY;
    for (int type = 0; type < reader->name_count; type++, bytes++)
        for (const char *name = reader->names[type]; *name; name++)
            *bytes++ = (unsigned char)*name;
    return PL_OK;
}

/* ---- Rows ---- */

/* Text in double quotes may hold blanks, and keeps its quotes. Other quotes are ordinary
 * characters: C1' is an atom's name. */
static char *cut_text(char **cursor)
{
    char *start = pl_skip_blanks(*cursor);
    char *end = *start == '"' ? pl_xyz_skip_quoted(start) : NULL;
    if (!end || (*end && !pl_is_blank(*end)))
        return pl_cut_word(cursor);
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return start;
}

static pl_status parse_value(const pl_lines *lines, const frame_reader *reader, int k, char *word,
                             int64_t index)
{
    const pl_xyz_field *field = &reader->header.fields[k];
    void *values = reader->destinations[k].values;
    if (values == reader->positions)
        return pl_lines_parse_finite(lines, field->name, word, reader->positions + index);
    if (values == reader->ids)
        return pl_lines_parse_bounded(lines, field->name, word, 0, INT64_MAX - 1,
                                      reader->ids + index);
    if (field->kind == XYZ_REAL)
        return pl_lines_parse_real(lines, field->name, word, (double *)values + index);
    if (reader->destinations[k].type == PL_I64)
        return pl_lines_parse_integer(lines, field->name, word, (int64_t *)values + index);
    int64_t integer = 0;
    bool logical = false;
    PL_TRY(field->kind == XYZ_LOGICAL
               ? pl_lines_parse_logical(lines, field->name, word, &logical)
               : pl_lines_parse_bounded(lines, field->name, word, INT32_MIN, INT32_MAX, &integer));
    ((int32_t *)values)[index] = field->kind == XYZ_LOGICAL ? logical : (int32_t)integer;
    return PL_OK;
}

static pl_status parse_row(const pl_lines *lines, char *line, frame_reader *reader, int64_t row)
{
    const pl_xyz_header *header = &reader->header;
    const char *species = NULL;
    int found = 0;
    for (int k = 0; k < header->field_count; k++) {
        const pl_xyz_field *field = &header->fields[k];
        for (int component = 0; component < field->width; component++, found++) {
            char *word = field->kind == XYZ_TEXT ? cut_text(&line) : pl_cut_word(&line);
            if (!word)
                return PL_LINES_FAIL(
                    lines, "the row has %d of the %d values %s", found, header->value_count,
                    header->declared ? "that Properties declares" : "of `label x y z`");
            if (k == reader->species_field)
                species = word;
            else if (field->kind != XYZ_TEXT)
                PL_TRY(parse_value(lines, reader, k, word, row * field->width + component));
        }
    }
    line = pl_skip_blanks(line);
    if (header->declared && *line && *line != '#')
        return PL_LINES_FAIL(lines, "the row has more than the %d values that Properties declares",
                             found);
    if (reader->keeps_names && species)
        note_species(reader, species, row);
    return PL_OK;
}

static pl_status read_frame(pl_lines *lines, int64_t frame, frame_reader *reader, pl_table *table)
{
    frame_start start, next;
    char *line;
    PL_TRY(find_frame(lines, frame, &start));
    PL_TRY(read_header_line(lines, &line));
    PL_TRY(pl_xyz_header_parse(lines, line, &reader->header));
    table->box = reader->header.box;
    table->step = reader->header.step < 0 ? 0 : reader->header.step;
    if (pl_table_check_box(table) != PL_OK)
        return pl_lines_blame(lines, lines->number);
    if (reader->header.value_count)
        PL_TRY(pl_lines_check_room(lines, start.line, start.count, reader->header.value_count));
    PL_TRY(pl_table_set_total(table, start.count));
    PL_TRY(add_columns(lines, reader, table));
    PL_TRY(start_species(reader, table));
    reader->first_line = lines->number + 1 + table->share.first;
    for (int64_t row = 0; row < start.count; row++) {
        PL_TRY(read_row_line(lines, &start, row, &line));
        PL_TRY(parse_row(lines, line, reader, pl_table_row(table, row)));
    }
    /* A count that is too small would otherwise drop particles unnoticed. */
    PL_TRY(read_count(lines, &start, &next));
    return keep_species(reader, table);
}

static pl_status check_ids(const frame_reader *reader, const pl_table *table)
{
    const int count = (int)table->share.count;
    PL_BUFFER_OF(pl_mention) mentions = {0};
    pl_directory directory = {.team = table->team, .path = table->path};
    pl_status status = pl_team_agree(table->team, PL_RESERVE(mentions, count));
    for (int k = 0; status == PL_OK && k < count; k++)
        mentions.at[k] = (pl_mention){reader->ids[k], reader->first_line + k};
    if (status == PL_OK)
        status = pl_directory_build(&directory, mentions.at, count);
    pl_directory_free(&directory);
    pl_buffer_free(&mentions.raw);
    return status;
}

pl_status pl_xyz_read(pl_lines *lines, const pl_read_request *request, pl_table *table)
{
    frame_reader reader = {.species_field = -1};
    pl_status status =
        pl_team_agree(table->team, read_frame(lines, request->frame, &reader, table));
    if (status == PL_OK && reader.ids &&
        !pl_ids_are_plainly_distinct(table->team, reader.ids, (int)table->share.count))
        status = check_ids(&reader, table);
    pl_xyz_header_free(&reader.header);
    free(reader.species);
    return status;
}
