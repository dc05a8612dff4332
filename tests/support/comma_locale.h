/* A locale that writes 1,5 for 1.5. Few machines have one installed, so it is built from source. */
#ifndef TESTS_SUPPORT_COMMA_LOCALE_H
#define TESTS_SUPPORT_COMMA_LOCALE_H

#include "tests/files.h"

#include <locale.h>

/* Sets LC_NUMERIC, or skips the calling test. */
static inline void enter_comma_decimal_locale(void)
{
    char folder[] = P_tmpdir "/pairloop-test-XXXXXX", command[128];
    assert_non_null(mkdtemp(folder));
    snprintf(command, sizeof command, "localedef -i de_DE -f ISO-8859-1 %s/de_DE", folder);
    setenv("LOCPATH", folder, 1);
    const int entered = system(command) == 0 && setlocale(LC_NUMERIC, "de_DE");
    unsetenv("LOCPATH");
    snprintf(command, sizeof command, "rm -r %s", folder);
    assert_int_equal(system(command), 0);
    if (!entered) {
        print_message("cannot build the locale de_DE\n");
        skip();
    }
}

#endif
