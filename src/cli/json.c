/* Prints JSON values on standard output. */
#include "json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void json_print_member(const char *key, double value)
{
    if (isfinite(value))
        printf(", \"%s\": %.17g", key, value);
    else
        printf(", \"%s\": null", key);
}

void json_print_string(const char *text, size_t length)
{
    putchar('"');
    for (const char *end = text + length; text < end; text++) {
        if (*text == '"' || *text == '\\')
            printf("\\%c", *text);
        else if ((unsigned char)*text < ' ')
            printf("\\u%04x", (unsigned)*text);
        else
            putchar(*text);
    }
    putchar('"');
}

void json_print_lines(const char *text)
{
    putchar('[');
    for (const char *separator = ""; *text; separator = ", ") {
        const size_t length = strcspn(text, "\n");
        fputs(separator, stdout);
        json_print_string(text, length);
        text += length + (text[length] == '\n');
    }
    putchar(']');
}
