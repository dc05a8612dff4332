/* The `pairloop` command's output, messages and exit codes. */
#include "tests/files.h"

#include <pairloop.h>
#include <spawn.h>
#include <sys/wait.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MAX_WORDS = 24, MAX_OUTPUT = 16384 };

typedef struct {
    int code;
    char output[MAX_OUTPUT], errors[MAX_OUTPUT];
} outcome;

static char *command;

static void take_text(FILE *file, char *text)
{
    rewind(file);
    text[fread(text, 1, MAX_OUTPUT - 1, file)] = '\0';
    fclose(file);
}

static int spawn(char **words, FILE *output, FILE *errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO);
    pid_t child;
    int status;
    assert_int_equal(posix_spawn(&child, words[0], &actions, NULL, words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

/* Splits `line` at spaces; the word FILE stands for `path`. The result lasts until the next run. */
static const outcome *run_into(FILE *output, const char *line, char *path)
{
    static outcome result;
    char *words[MAX_WORDS] = {command}, copy[512];
    snprintf(copy, sizeof copy, "%s", line);
    int count = 1;
    for (char *word = strtok(copy, " "); word; word = strtok(NULL, " "))
        words[count++] = strcmp(word, "FILE") == 0 ? path : word;
    FILE *errors = tmpfile();
    result.code = spawn(words, output, errors);
    take_text(output, result.output);
    take_text(errors, result.errors);
    return &result;
}

static const outcome *run(int code, const char *line, char *path)
{
    const outcome *result = run_into(tmpfile(), line, path);
    if (result->code != code)
        fail_msg("`%s` gave %d, not %d: %s", line, result->code, code, result->errors);
    return result;
}

static const outcome *run_on(int code, const char *line, const char *contents)
{
    file_path path = scratch_file(contents, strlen(contents));
    const outcome *result = run(code, line, path.text);
    unlink(path.text);
    return result;
}

static double number_after(const char *text, const char *label)
{
    const char *place = strstr(text, label);
    assert_contains(text, label);
    return place ? strtod(place + strlen(label), NULL) : NAN;
}

/* At a distance of 2 the energy and virial are exact in binary. */
static const char dimer[] = "2\n\nAr 0 0 0\nAr 2 0 0\n";

static void eval_prints_four_lines(void **state)
{
    (void)state;
    const outcome *result = run_on(0, "eval FILE --potential lj --cutoff 3", dimer);
    assert_string_equal(result->output,
                        "particles 2\npairs 1\nenergy -0.0615234375\nvirial -0.36328125\n");
    assert_contains(result->errors, "the system is open");
}

static void eval_prints_json(void **state)
{
    (void)state;
    const outcome *result =
        run_on(0, "eval --json --cutoff=3 --reproducible 1 --potential=lj FILE --box 4,8,8", dimer);
    assert_string_equal(
        result->output,
        "{\"particles\": 2, \"pairs\": 2, \"energy\": -0.123046875, \"virial\": -0.7265625}\n");
    assert_string_equal(result->errors, "");
}

static void eval_takes_the_frame_and_parameters(void **state)
{
    (void)state;
    const outcome *result = run_on(
        0, "eval FILE --potential lj --cutoff 6 --frame 1 --sigma 2 --epsilon 3 --shift energy",
        "0\n\n2\nLattice=\"16 16 16\" Properties=pos:R:3:energy:R:1\n1 0 0 9\n13 0 0 9\n");
    const double at_cutoff = 4 * (pow(3, -12) - pow(3, -6));
    assert_within(number_after(result->output, "energy "), 3 * (-0.0615234375 - at_cutoff), 1e-14);
    assert_string_equal(result->errors, "");
}

static void eval_takes_no_particles(void **state)
{
    (void)state;
    assert_string_equal(run_on(0, "eval FILE --potential lj --cutoff 3", "0\n\n")->output,
                        "particles 0\npairs 0\nenergy 0\nvirial 0\n");
}

static void coincident_particles_fail(void **state)
{
    (void)state;
    const outcome *result =
        run_on(1, "eval FILE --potential lj --cutoff 3 --json", "2\n\nAr 1 1 1\nAr 1 1 1\n");
    assert_contains(result->output, "\"pairs\": 1, \"energy\": null");
    assert_contains(result->errors, "coincide");
}

static void tails_match_nist(void **state)
{
    (void)state;
    static const struct {
        const char *name, *box, *tails[2];
    } rows[] = {
        {"lj-1.xyz", "10,10,10", {"-198.49", "-83.769"}},
        {"lj-2.xyz", "8,8,8", {"-24.230", "-10.226"}},
        {"lj-3.xyz", "10,10,10", {"-49.622", "-20.942"}},
        {"lj-4.xyz", "8,8,8", {"-0.54517", "-0.23008"}},
    };
    for (size_t k = 0; k < COUNT(rows); k++) {
        file_path path = reference_file("nist-lj", rows[k].name);
        for (int cutoff = 3; cutoff <= 4; cutoff++) {
            char line[128];
            snprintf(line, sizeof line, "eval FILE --potential lj --tail --cutoff %d --box %s",
                     cutoff, rows[k].box);
            const double tail = number_after(run(0, line, path.text)->output, "\ntail ");
            assert_rounds_to(tail, rows[k].tails[cutoff - 3], 0);
        }
    }
}

static void a_tilted_box_matches_nist(void **state)
{
    (void)state;
    file_path path = reference_file("nist-lj", "lj_triclinic_sample_config_periodic3.xyz");
    const outcome *result =
        run(0,
            "eval FILE --potential lj --cutoff 3 --tail --json --box 10,9.84807753012208,"
            "9.64974312607518,1.7364817766693041,2.5881904510252074,0.42863479791864567",
            path.text);
    assert_within(number_after(result->output, "\"energy\": "), -505.78567945268367, 1e-9);
    assert_within(number_after(result->output, "\"tail\": "), -29.37186430697248, 1e-11);
}

static void mistakes_exit_with_two(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"", "Usage"},
        {"evaluate", "`evaluate`"},
        {"eval --potential lj --cutoff 3", "FILE"},
        {"eval FILE other --potential lj --cutoff 3", "`other`"},
        {"eval FILE --cutoff 3", "--potential"},
        {"eval FILE --potential morse --cutoff 3", "`morse`"},
        {"eval FILE --potential lj", "--cutoff"},
        {"eval FILE --potential lj --cutoff", "--cutoff needs a value"},
        {"eval FILE --potential lj --cutoff 2,5", "`2,5`"},
        {"eval FILE --potential lj --cutoff -1", "positive"},
        {"eval FILE --potential lj --cutoff 3 --colour", "`--colour`"},
        {"eval FILE --potential lj --cutoff 3 --json=1", "--json takes no value"},
        {"eval FILE --potential lj --cutoff 3 --box 8,8", "--box"},
        {"eval FILE --potential lj --cutoff 3 --box 8,8,8,", "--box"},
        {"eval FILE --potential lj --cutoff 3 --box 8,8,8,0,0,0,0", "--box"},
        {"eval FILE --potential lj --cutoff 3 --box 8,0,8", "positive"},
        {"eval FILE --potential lj --cutoff 3 --shift half", "`half`"},
        {"eval FILE --potential lj --cutoff 3 --strategy fastest", "--strategy"},
        {"eval FILE --potential lj --cutoff 3 --tail", "periodic"},
        {"bench", "melt"},
        {"bench freeze", "`freeze`"},
        {"bench melt --cells 0", "--cells"},
        {"bench melt --steps 1.5", "--steps"},
    };
    for (size_t k = 0; k < COUNT(mistakes); k++) {
        const outcome *result = run_on(2, mistakes[k][0], dimer);
        assert_contains(result->errors, mistakes[k][1]);
        assert_string_equal(result->output, "");
    }
}

static void failures_exit_with_one(void **state)
{
    (void)state;
    const outcome *result = run_on(1, "eval FILE --potential lj --cutoff 3", "1\n\nAr 0 x 0\n");
    assert_contains(result->errors, ":3: ");
    assert_string_equal(result->output, "");
    result = run_into(fopen("/dev/full", "w"), "--version", NULL);
    assert_int_equal(result->code, 1);
    assert_contains(result->errors, "cannot write");
}

static void help_and_version(void **state)
{
    (void)state;
    assert_contains(run(0, "--help", NULL)->output, "Examples");
    assert_contains(run(0, "eval --help", NULL)->output, "--cutoff");
    assert_contains(run(0, "bench melt -h", NULL)->output, "--precision");
    assert_contains(run(0, "--version", NULL)->output, pl_version());
}

static void the_melt_keeps_its_energy(void **state)
{
    (void)state;
    const char *text = run(0, "bench melt --cells 4 --steps 50 --json", NULL)->output;
    assert_contains(text, "{\"particles\": 256, \"steps\": 50, ");
    assert_true(number_after(text, "\"million_particle_steps_per_second\": ") > 0);
    assert_within(number_after(text, "\"temperature\": "), 1.44, 1e-12);
    assert_within(number_after(text, "\"potential\": "), -6.773368, 1e-6);
    assert_contains(text, "{\"step\": 250");
    const char *last = strstr(text, "{\"step\": 250");
    /* Half the heat goes into the potential. The total jumps a little as pairs cross the cutoff. */
    assert_within(number_after(last, "\"temperature\": "), 0.75, 0.15);
    assert_within(number_after(last, "\"total\": "), number_after(text, "\"total\": "), 0.03);

    text = run(0, "bench melt --cells 4 --steps 1", NULL)->output;
    assert_contains(text, "1.440000    -6.773368");
    assert_true(number_after(text, "\nspeed ") > 0);
}

int main(void)
{
    command = getenv("PAIRLOOP_TEST_CLI");
    if (!command) {
        print_error("PAIRLOOP_TEST_CLI must name the pairloop command\n");
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eval_prints_four_lines),
        cmocka_unit_test(eval_prints_json),
        cmocka_unit_test(eval_takes_the_frame_and_parameters),
        cmocka_unit_test(eval_takes_no_particles),
        cmocka_unit_test(coincident_particles_fail),
        cmocka_unit_test(tails_match_nist),
        cmocka_unit_test(a_tilted_box_matches_nist),
        cmocka_unit_test(mistakes_exit_with_two),
        cmocka_unit_test(failures_exit_with_one),
        cmocka_unit_test(help_and_version),
        cmocka_unit_test(the_melt_keeps_its_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
