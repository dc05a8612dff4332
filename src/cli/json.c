/* Prints JSON values on standard output. */
#include "json.h"

#include <math.h>
#include <stdio.h>

void json_print_member(const char *key, double value)
{
    if (isfinite(value))
        printf(", \"%s\": %.17g", key, value);
    else
        printf(", \"%s\": null", key);
}

void json_print_lines(const char *text)
{
    putchar('[');
    for (const char *separator = ""; *text; separator = ", ") {
        printf("%s\"", separator);
        for (; *text && *text != '\n'; text++) {
            if (*text == '"' || *text == '\\')
                printf("\\%c", *text);
            else if ((unsigned char)*text < ' ')
                printf("\\u%04x", (unsigned)*text);
            else
                putchar(*text);
        }
        putchar('"');
        text += *text == '\n';
    }
    putchar(']');
}
