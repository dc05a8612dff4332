/* A growing string. */
#include "src/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(pl_text *text, size_t more)
{
    const size_t needed = text->length + more + 1;
    if (!text->failed && needed > text->capacity) {
        char *data = realloc(text->data, 2 * needed);
        text->failed = !data;
        if (data) {
            text->data = data;
            text->capacity = 2 * needed;
        }
    }
    return !text->failed;
}

void pl_text_append(pl_text *text, const char *bytes, size_t length)
{
    if (!make_room(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

__attribute__((format(printf, 2, 0))) static void
append_formatted(pl_text *text, const char *format, va_list arguments)
{
    char line[256], *piece = line;
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(line, sizeof line, format, arguments);
    if (length >= (int)sizeof line)
        length = vasprintf(&piece, format, again);
    va_end(again);
    if (length < 0) {
        text->failed = true;
        return;
    }
    pl_text_append(text, piece, (size_t)length);
    if (piece != line)
        free(piece);
}

void pl_text_printf(pl_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_formatted(text, format, arguments);
    va_end(arguments);
}

void pl_text_line(pl_text *text, const char *format, ...)
{
    text->depth -= format[0] == '}';
    pl_text_printf(text, "%*s", 4 * text->depth, "");
    va_list arguments;
    va_start(arguments, format);
    append_formatted(text, format, arguments);
    va_end(arguments);
    text->depth += text->length && text->data[text->length - 1] == '{';
    pl_text_append(text, "\n", 1);
}

pl_status pl_text_status(const pl_text *text)
{
    return text->failed ? PL_OUT_OF_MEMORY() : PL_OK;
}

void pl_text_free(pl_text *text)
{
    free(text->data);
    *text = (pl_text){0};
}
