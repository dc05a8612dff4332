/* Reads a frame of an extended or plain XYZ file into a system. */
#include "src/io/xyz_header.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    int64_t count; /* -1 at the end of the file */
    int64_t line;
} frame_start;

/* Blank lines may stand between frames. A stray row here means that `previous` miscounted. */
static pl_status read_count(pl_lines *lines, const frame_start *previous, frame_start *start)
{
    char *line, *word = NULL;
    *start = (frame_start){.count = -1};
    while (!word) {
        PL_TRY(pl_lines_next(lines, &line));
        if (!line)
            return PL_OK;
        word = pl_cut_word(&line);
    }
    start->line = lines->number;
    if (!*pl_skip_blanks(line) && word[strspn(word, "0123456789")] == '\0')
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

/* Text in double quotes may hold blanks. Other quotes are left alone: C1' is an atom's name. */
static char *cut_text(char **cursor)
{
    char *start = pl_skip_blanks(*cursor);
    char *end = *start == '"' ? pl_xyz_skip_quoted(start) : NULL;
    if (!end)
        return pl_cut_word(cursor);
    *cursor = end;
    return start;
}

static pl_status parse_value(const pl_lines *lines, const pl_column *column, char *word,
                             int64_t index)
{
    if (column->kind == PL_COLUMN_REAL)
        return pl_lines_parse_real(lines, column->name, word, (double *)column->values + index);
    if (column->kind == PL_COLUMN_INTEGER)
        return pl_lines_parse_integer(lines, column->name, word, (int64_t *)column->values + index);
    if (column->kind == PL_COLUMN_LOGICAL) {
        bool value;
        PL_TRY(pl_lines_parse_logical(lines, column->name, word, &value));
        ((int32_t *)column->values)[index] = value;
    }
    return PL_OK;
}

static int count_values(const pl_table *table)
{
    int count = 0;
    for (int k = 0; k < table->column_count; k++)
        count += table->columns[k].width;
    return count;
}

static pl_status parse_row(const pl_lines *lines, char *line, bool declared, pl_table *table)
{
    const int64_t row = table->row_count;
    PL_TRY(pl_table_add_row(table));
    int found = 0;
    for (int k = 0; k < table->column_count; k++) {
        const pl_column *column = &table->columns[k];
        for (int component = 0; component < column->width; component++, found++) {
            char *word = column->kind == PL_COLUMN_TEXT ? cut_text(&line) : pl_cut_word(&line);
            if (!word)
                return PL_LINES_FAIL(lines, "the row has %d of the %d values %s", found,
                                     count_values(table),
                                     declared ? "that Properties declares" : "of `label x y z`");
            const int64_t index = row * column->width + component;
            PL_TRY(parse_value(lines, column, word, index));
            if (column == table->positions && !isfinite(((double *)column->values)[index]))
                return PL_LINES_FAIL(lines, "the coordinate `%.40s` is not finite", word);
        }
    }
    if (declared && *pl_skip_blanks(line))
        return PL_LINES_FAIL(lines, "the row has more than the %d values that Properties declares",
                             found);
    return PL_OK;
}

static pl_status read_frame(pl_lines *lines, int64_t frame, pl_table *table)
{
    frame_start start, next;
    char *line;
    bool declared;
    PL_TRY(find_frame(lines, frame, &start));
    PL_TRY(read_header_line(lines, &line));
    PL_TRY(pl_xyz_parse_header(lines, line, table, &declared));
    table->header_line = lines->number;
    table->first_line = lines->number + 1;

    /* Three coordinates of a digit each, with a blank or a line end after all but the last. */
    const int64_t shortest_row = 5;
    const int64_t bytes_left = pl_lines_bytes_left(lines);
    if (start.count > bytes_left / shortest_row) {
        pl_set_error("the count is %" PRId64 ", but the %" PRId64
                     " bytes left in the file cannot hold that many rows",
                     start.count, bytes_left);
        return pl_lines_blame(lines, start.line);
    }
    for (int64_t row = 0; row < start.count; row++) {
        PL_TRY(read_row_line(lines, &start, row, &line));
        PL_TRY(parse_row(lines, line, declared, table));
    }
    /* A count that is too small would otherwise drop particles unnoticed. */
    return read_count(lines, &start, &next);
}

pl_status pl_system_read_xyz(const char *path, int64_t frame, pl_system **system)
{
    PL_REQUIRE(system);
    *system = NULL;
    PL_REQUIRE(path);
    if (frame < 0)
        return PL_FAIL(PL_ERROR_ARGUMENT, "%s: `frame` is %" PRId64 ", but frames count from 0",
                       __func__, frame);
    pl_lines lines;
    pl_table table = {0};
    pl_status status = pl_lines_open(&lines, path);
    if (status == PL_OK)
        status = read_frame(&lines, frame, &table);
    if (status == PL_OK)
        status = pl_table_make_system(&table, &lines, system);
    pl_table_free(&table);
    pl_lines_close(&lines);
    return status;
}
