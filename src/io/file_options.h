/* The lists of names and values that the file calls take. */
#ifndef PL_IO_FILE_OPTIONS_H
#define PL_IO_FILE_OPTIONS_H

#include "src/base/status.h"

/* The lists `names` and `choices` end with NULL. */

/* `values` gets the value given for each of `names`, and is left alone where there is none. */
pl_status pl_file_options_sort(const char *const *options, const char *const *names,
                               const char **values);

/* The place of the option's value among `choices`, or 0 for NULL. */
pl_status pl_file_options_choose(const char *name, const char *value, const char *const *choices,
                                 int *choice);

/* The place of `word` among `choices`, or -1. */
int pl_find_word(const char *word, const char *const *choices);

/* In any case. */
bool pl_ends_with(const char *text, const char *ending);

#endif
