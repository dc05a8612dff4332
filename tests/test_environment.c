/* What the environment, the locale and a user's files change, and what they must not. These tests
 * set up their own, so they are for one process. */
#include "tests/support/comma_locale.h"
#include "tests/support/two_particles.h"

#include <pthread.h>
#include <time.h>

static void options_take_their_defaults_from_the_environment(void **state)
{
    (void)state;
    static const struct {
        const char *variable, *value, *report;
    } cases[] = {{"PAIRLOOP_BACKEND", "serial", "backend: serial"},
                 {"PAIRLOOP_PRECISION", "mixed", "arithmetic: float"},
                 {"PAIRLOOP_STRATEGY", "cells", "traversal: cells"},
                 {"PAIRLOOP_SKIN", "0.125", "skin: 0.125"}};
    for (int c = 0; c < COUNT(cases); c++)
        for (int is_set = 1; is_set >= 0; is_set--) {
            setenv(cases[c].variable, is_set ? cases[c].value : "", 1);
            const two_particles probe = pair_probe("F.i[0] += 1;");
            assert_int_equal(reports(probe.loop, cases[c].report), is_set);
            pl_system_destroy(probe.system);
        }
    setenv("PAIRLOOP_STRATEGY", "cells", 1);
    const two_particles probe = pair_probe("F.i[0] += 1;");
    unsetenv("PAIRLOOP_STRATEGY");
    OK(pl_system_set_option(probe.system, "strategy", "list"));
    assert_true(reports(probe.loop, "traversal: list"));
    pl_system_destroy(probe.system);
}

static void a_bad_default_names_its_variable(void **state)
{
    (void)state;
    pl_system *system;
    setenv("PAIRLOOP_REPRODUCIBLE", "yes", 1);
    const pl_status status = pl_system_create(&(pl_box){.periodic = {false}}, &system);
    unsetenv("PAIRLOOP_REPRODUCIBLE");
    REFUSED(status, PL_ERROR_ARGUMENT, "PAIRLOOP_REPRODUCIBLE");
}

static void a_backend_that_cannot_run_is_an_error(void **state)
{
    (void)state;
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const two_particles probe = pair_probe("F.i[0] += 1;");
    const pl_status status = pl_system_set_option(probe.system, "backend", "cuda");
    assert_int_equal(status ? status : pl_loop_run(probe.loop), PL_ERROR_UNAVAILABLE);
    OK(pl_system_set_option(probe.system, "backend", "cpu"));
    assert_within(probe_result(probe), 1, 0);
    pl_system_destroy(probe.system);
}

static void a_missing_compiler_is_an_error_until_there_is_one(void **state)
{
    (void)state;
    const two_particles probe = pair_probe("F.i[0] += c;");
    /* A constant that no earlier run has left in the cache. */
    const double fresh = (double)time(NULL) * 1e5 + getpid() % 100000;
    OK(pl_loop_set_constant(probe.loop, "c", fresh));
    const char *chosen = getenv("PAIRLOOP_CC");
    char usual[PATH_MAX];
    snprintf(usual, sizeof usual, "%s", chosen ? chosen : "");
    setenv("PAIRLOOP_CC", "/nonexistent/cc", 1);
    const pl_status status = pl_loop_run(probe.loop);
    setenv("PAIRLOOP_CC", usual, 1);
    REFUSED(status, PL_ERROR_COMPILER, "loop \"probe\"");
    assert_contains(pl_last_error(), "/nonexistent/cc");
    assert_contains(pl_last_error(), "PAIRLOOP_CC");
    assert_within(probe_result(probe), fresh, 0);
    pl_system_destroy(probe.system);
}

static void a_comma_decimal_locale_changes_nothing(void **state)
{
    (void)state;
    enter_comma_decimal_locale();
    const two_particles probe = pair_probe("F.i[0] += 1.25 * c + 2.5e-1 * s + 0x1.8p1;");
    OK(pl_loop_set_constant(probe.loop, "c", 0.5));
    OK(pl_system_set_option(probe.system, "skin", "0.25"));
    assert_within(probe_result(probe), 3.75, 0);
    assert_true(reports(probe.loop, "body: vectorised") && reports(probe.loop, "skin: 0.25"));
    OK(pl_system_set_option(probe.system, "backend", "serial"));
    assert_within(probe_result(probe), 3.75, 0);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    pl_system_destroy(probe.system);
}

static void a_users_header_sees_constants_and_scalars(void **state)
{
    (void)state;
    static const char header[] = "#define SCALED(x) ((x) * c * s)\n#define ADD(to, x) to += (x)\n";
    const file_path path = scratch_file(header, strlen(header));
    char body[PATH_MAX + 200];
    snprintf(body, sizeof body,
             "#include \"%s\"\nstatic double both(void) { return c + s; }\n"
             "ADD(F.i[0], SCALED(Q.j[0]) + both());",
             path.text);
    const two_particles probe = pair_probe(body);
    const pl_status status = pl_loop_run(probe.loop);
    unlink(path.text);
    OK(status);
    assert_within(probe_value(probe, "F", 0), 11, 0);
    pl_system_destroy(probe.system);
}

static void *fail_differently(void *message)
{
    pl_loop_run(NULL);
    snprintf(message, 100, "%s", pl_last_error());
    return NULL;
}

static void each_thread_has_its_own_last_error(void **state)
{
    (void)state;
    pl_system *system;
    pthread_t thread;
    char message[100];
    REFUSED(pl_system_create(NULL, &system), PL_ERROR_ARGUMENT, "`box`");
    assert_int_equal(pthread_create(&thread, NULL, fail_differently, message), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_contains(message, "`loop`");
    assert_contains(pl_last_error(), "`box`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_take_their_defaults_from_the_environment),
        cmocka_unit_test(a_bad_default_names_its_variable),
        cmocka_unit_test(a_backend_that_cannot_run_is_an_error),
        cmocka_unit_test(a_missing_compiler_is_an_error_until_there_is_one),
        cmocka_unit_test(a_comma_decimal_locale_changes_nothing),
        cmocka_unit_test(a_users_header_sees_constants_and_scalars),
        cmocka_unit_test(each_thread_has_its_own_last_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
