/* Prints JSON values on standard output. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stddef.h>

/* `, "key": value` at full precision. JSON has no infinity or NaN, so they become null. */
void json_print_member(const char *key, double value);

void json_print_string(const char *text, size_t length);

/* An array with a string for each line of `text`. */
void json_print_lines(const char *text);

#endif
