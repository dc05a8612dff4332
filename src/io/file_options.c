/* The lists of names and values that the file calls take. */
#include "src/io/file_options.h"

#include <string.h>
#include <strings.h>

int pl_find_word(const char *word, const char *const *choices)
{
    for (int k = 0; choices[k]; k++)
        if (strcmp(word, choices[k]) == 0)
            return k;
    return -1;
}

bool pl_ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcasecmp(text + length - tail, ending) == 0;
}

pl_status pl_file_options_choose(const char *name, const char *value, const char *const *choices,
                                 int *choice)
{
    *choice = value ? pl_find_word(value, choices) : 0;
    if (*choice >= 0)
        return PL_OK;
    pl_set_error("%s must be %s", name, choices[0]);
    for (int k = 1; choices[k]; k++)
        pl_set_error("%s%s%s", pl_last_error(), choices[k + 1] ? ", " : " or ", choices[k]);
    return PL_FAIL(PL_ERROR_ARGUMENT, "%s, not `%.40s`", pl_last_error(), value);
}

pl_status pl_file_options_sort(const char *const *options, const char *const *names,
                               const char **values)
{
    for (; options && *options; options += 2) {
        int place;
        PL_TRY(pl_file_options_choose("an option's name", options[0], names, &place));
        values[place] = options[1];
    }
    return PL_OK;
}
