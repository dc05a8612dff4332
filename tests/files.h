/* Files for tests: scratch ones that a test writes, and the reference data kept outside the tree.
 */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct {
    char text[PATH_MAX];
} file_path;

/* Skips the calling test when the file is absent. */
static inline file_path reference_file(const char *folder, const char *name)
{
    const char *shared = getenv("PAIRLOOP_TEST_SHARED");
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/reference/%s/%s", shared ? shared : ".", folder,
             name);
    if (access(path.text, R_OK) != 0) {
        print_message("no reference file %s\n", path.text);
        skip();
    }
    return path;
}

/* The caller unlinks it. */
static inline file_path scratch_file(const char *bytes, size_t length)
{
    file_path path = {P_tmpdir "/pairloop-test-XXXXXX"};
    const int descriptor = mkstemp(path.text);
    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, bytes, length), length);
    close(descriptor);
    return path;
}

static inline void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("`%s` is not in `%s`", part, text);
}

static inline void assert_within(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%.17g is not within %g of %.17g", value, tolerance, expected);
}

/* `printed` is a decimal without an exponent, to which `value` must round, give or take `slack`. */
static inline void assert_rounds_to(double value, const char *printed, double slack)
{
    const double decimals = (double)strlen(printed) - (double)strcspn(printed, ".") - 1;
    assert_within(value, strtod(printed, NULL), 0.5 * pow(10, -decimals) + slack);
}

#endif
