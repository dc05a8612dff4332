/* The profile's counts, on a lattice where they are known. */
#include "tests/planner/gas.h"

#include <string.h>

enum { SIDE = 8, SITES = SIDE * SIDE * SIDE, RUNS = 20 };

static double number_after(const char *text, const char *place, const char *key)
{
    assert_contains(text, place);
    assert_contains(strstr(text, place), key);
    return strtod(strstr(strstr(text, place), key) + strlen(key), NULL);
}

static void counts_are_those_of_the_lattice(void **state)
{
    (void)state;
    const pl_box box = cubic_box(SIDE);
    pl_system *system;
    pl_loop *pairs, *scale;
    const char *text;
    OK(pl_system_create(&box, &system));
    OK(pl_particles_add_lattice(system, PL_LATTICE_SC, (int[]){SIDE, SIDE, SIDE}));
    pl_dat *sums = make_dat(system, "sums", PL_F64, 1, NULL);
    OK(pl_pair_loop_create(system, "a \"pair\"", "S.i[0] += 1 / pair.r2;", 1.2, &pairs));
    OK(pl_particle_loop_create(system, "scale", "S.i[0] *= 3; T[0] += S.i[0];", &scale));
    OK(pl_loop_bind_dat(pairs, "S", sums, PL_INC_ZERO));
    OK(pl_loop_bind_dat(scale, "S", sums, PL_RW));
    OK(pl_loop_bind_array(scale, "T", make_array(system, "total", PL_F64, 1, NULL), PL_INC));
    REFUSED(pl_system_get_profile(system, PL_PROFILE_JSON, &text), PL_ERROR_ARGUMENT, "profile=1");
    OK(pl_system_set_option(system, "profile", "1"));
    for (int run = 0; run < RUNS; run++) {
        OK(pl_loop_run(pairs));
        OK(pl_loop_run(scale));
    }
    pl_loop_destroy(pairs);

    text = profile_of(system, PL_PROFILE_JSON);
    const char *name = "a \\u0022pair\\u0022";
    /* Six neighbours each, met once for both orders: a distance, a division and two sums. */
    assert_true(number_after(text, name, "\"pairs\": ") == RUNS * 6 * SITES);
    assert_true(number_after(text, name, "\"operations\": ") == RUNS * 3 * SITES * (8 + 1 + 2));
    assert_true(number_after(text, name, "\"bytes\": ") == RUNS * 3 * SITES * (24 + 16));
    const double useful = number_after(text, name, "\"useful_lanes\": ");
    assert_true(useful > 0.02 && useful <= 1);
    assert_true(number_after(text, name, "\"kernel\": {\"calls\": ") == RUNS);
    assert_true(number_after(text, name, "\"list\": {\"calls\": ") == 1);
    assert_true(number_after(text, name, "\"sort\": {\"calls\": ") == 1);
    assert_true(number_after(text, name, "\"compile\": {\"calls\": ") == 1);
    assert_true(number_after(text, name, "\"halo\": {\"calls\": ") ==
                (pl_system_rank_count(system) > 1) * RUNS);
    assert_true(number_after(text, "scale", "\"operations\": ") == RUNS * SITES * 2);
    assert_true(number_after(text, "scale", "\"bytes\": ") == RUNS * SITES * 16);
    assert_true(number_after(text, "scale", "\"reduce\": {\"calls\": ") == RUNS);
    assert_null(strstr(text, "counting"));
    assert_contains(profile_of(system, PL_PROFILE_TABLE), " 61440 ");

    OK(pl_system_set_option(system, "profile", "0"));
    OK(pl_loop_run(scale));
    assert_true(number_after(profile_of(system, PL_PROFILE_JSON), "scale",
                             "\"kernel\": {\"calls\": ") == RUNS);
    OK(pl_system_set_option(system, "profile", "1"));
    OK(pl_loop_run(scale));
    assert_true(number_after(profile_of(system, PL_PROFILE_JSON), "scale",
                             "\"kernel\": {\"calls\": ") == 1);
    pl_system_destroy(system);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_are_those_of_the_lattice)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
