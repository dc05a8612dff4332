/* A growing string. A failed allocation sticks, so callers check once, at the end. */
#ifndef PL_BASE_TEXT_H
#define PL_BASE_TEXT_H

#include "src/base/status.h"

/* Starts as {0}. */
typedef struct {
    char *data; /* NUL-terminated once anything has been added */
    size_t length, capacity;
    int depth; /* of indentation, for pl_text_line */
    bool failed;
} pl_text;

void pl_text_append(pl_text *text, const char *bytes, size_t length);
void pl_text_printf(pl_text *text, const char *format, ...) PL_PRINTF(2);

/* Adds an indented line of code. A leading '}' closes a level and a trailing '{' opens one. */
void pl_text_line(pl_text *text, const char *format, ...) PL_PRINTF(2);

pl_status pl_text_status(const pl_text *text);
void pl_text_free(pl_text *text);

#endif
