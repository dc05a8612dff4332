/* A mistake in a body is reported at its place, and no body can exhaust the library. */
#include "tests/cuda/backend.h"
#include "tests/support/two_particles.h"

typedef struct {
    const char *body; /* with @ in front of the place, which is not part of the body */
    const char *words;
} mistake;

static void check_mistake(two_particles (*make)(const char *), const mistake *m, pl_status status,
                          const char *backend)
{
    const char *at = strchr(m->body, '@'), *start = m->body;
    int line = 1;
    for (const char *p = m->body; p < at; p++)
        if (*p == '\n') {
            line++;
            start = p + 1;
        }
    const int column = (int)(at - start);
    char body[400], place[64], excerpt[800];
    snprintf(body, sizeof body, "%.*s%s", (int)(at - m->body), m->body, at + 1);
    snprintf(place, sizeof place, "loop \"probe\": %d:%d: ", line, column + 1);
    snprintf(excerpt, sizeof excerpt, "\n%.*s%.*s\n%*s^", column, start, (int)strcspn(at + 1, "\n"),
             at + 1, column, "");
    const two_particles probe = make(body);
    OK(pl_system_set_option(probe.system, "backend", backend_for(backend)));
    const pl_status got = run_to_the_end(probe.system, probe.loop);
    const char *message = pl_last_error();
    if (got != status || !strstr(message, place) || !strstr(message, m->words) ||
        !strstr(message, excerpt))
        FAIL("%s\ngave status %d on %s: %s", m->body, got, backend, got ? message : "");
    pl_system_destroy(probe.system);
}

static void check_on_both_paths(two_particles (*make)(const char *), const mistake *mistakes,
                                int count, pl_status status)
{
    for (int k = 0; k < count; k++) {
        check_mistake(make, mistakes + k, status, "cpu");
        check_mistake(make, mistakes + k, status, "serial");
    }
}

static void access_rules_are_enforced(void **state)
{
    (void)state;
    static const mistake in_pairs[] = {
        {"double x = 1;\n  @Q.i[0] = x;\n", "PL_READ"},
        {"@A[0] += 1;", "PL_READ"},
        {"(@T.i[0])++;", "PL_READ"},
        {"@F.j[0] -= 1;", "only to .i"},
        {"double x = @F.i[0];", "being reduced"},
        {"@F.i[0] = 1;", "being reduced"},
        {"@F.i[0] *= 2;", "being reduced"},
        {"F.i[0] += @H[0];", "being reduced"},
        {"double x = (@H[0] += 1);", "being reduced"},
        {"F.i[0] += @R.j[0];", "cannot be read at .j"},
        {"@D.i[0] = fmin(D.i[0], 1);", "fmax"},
        {"@D.i[0] += 1;", "fmax"},
        {"@c = 1;", "constant"},
        {"@s += 1;", "scalar"},
        /* The same hold in bodies that are never parsed. */
        {"#define X 1\n@Q.i[0] = X;", "PL_READ"},
        {"#define X 1\n@F.j[0] += X;", "only to .i"},
        {"#define X(a) a\nR.i[0] += sqrt(@F.i[0]);", "being reduced"},
        {"int *p = 0; R.i[0] += T.i[0] & @N.i[0];", "being reduced"},
        {"int *p = 0; { double H = 1; } R.i[0] += @H[0];", "being reduced"},
    };
    static const mistake in_particles[] = {
        {"F.i[0] += @Q.j[0];", "no `Q.j`"},
        {"F.i[0] += @pair.r;", "pair loop"},
        {"F.i[0] += @H[0];", "being reduced"},
    };
    check_on_both_paths(pair_probe, in_pairs, COUNT(in_pairs), PL_ERROR_BODY);
    check_on_both_paths(particle_probe, in_particles, COUNT(in_particles), PL_ERROR_BODY);
}

static void the_generator_places_mistakes(void **state)
{
    (void)state;
    static const mistake mistakes[] = {
        {"@F.i[3] += 1;", "index 3 is out of range"},
        {"F.i[0] += @A[-1];", "index -1 is out of range"},
        {"F.i[0] += pair.@dr[M + 1];", "out of range"},
        {"for (int k = 0; k <= 3; k++)\n    @F.i[k] += 1;", "index 3"},
        {"double v[2] = {0}; F.i[0] += @v[2];", "out of range"},
        {"int *p = 0; F.i[0] += @Q.j[2];", "out of range"},
        {"int *p = 0; F.i[0] += 1 & @T.j[1];", "out of range"},
        {"const double *p = &@A[5];", "out of range"},
        {"#if @M == 2\nF.i[0] += 1;\n#endif", "preprocessor"},
        {"F.i[0] += @A[s];", "not an integer"},
        {"F.i[0] += @Q[0];", "is a dat"},
        {"F.i[0] += pair.@distance;", "only dr"},
        {"F.i[0] += s @% 2;", "takes integers"},
        {"int k; int @k;", "declared twice"},
        {"const int k = 1; k @= 2;", "not something to write to"},
        {"@break;", "outside a loop"},
        {"@return 1;", "cannot have a value"},
        {"double f(void) { return @Q.i[0]; } F.i[0] += f();", "not visible"},
        {"if (1) @{\nF.i[0] += 1;", "never closed"},
        {"F.i[0] += (1 + 2@];", "does not match"},
        {"F.i[0] += 1; @}", "closes nothing"},
        {"F.i[0] += 1; @/* and", "never closed"},
    };
    check_on_both_paths(pair_probe, mistakes, COUNT(mistakes), PL_ERROR_BODY);
}

static void the_compilers_errors_are_placed_in_the_body(void **state)
{
    (void)state;
    static const mistake mistakes[] = {
        {"double x = 1;\nF.i[0] += x * @sigma;\nF.i[1] += x;", "sigma"},
        {"int k = 0; F.i[k] += A[k] * Q.j[k] * @sigma;", "sigma"},
        {"static double f(double x) { return x * c * @y; }\nF.i[0] += f(1);", "y"},
        {"static double f(double x) { return x; } F.i[0] += @missing(f(1));", "missing"},
        {"#define X 1\n\ndouble *p = 0; F.i[0] += X + @;", "expression"},
    };
    for (int k = 0; k < COUNT(mistakes); k++)
        check_mistake(pair_probe, mistakes + k, PL_ERROR_BODY, "cpu");
}

static void the_caret_allows_for_tabs_and_wide_characters(void **state)
{
    (void)state;
    const two_particles probe = pair_probe("\t/* \xcf\x83 */ F.i[0] += nothing;\r\n");
    REFUSED(pl_loop_run(probe.loop), PL_ERROR_BODY, "nothing;\n\t                  ^");
    pl_system_destroy(probe.system);
}

static void a_computed_index_out_of_range_is_an_error(void **state)
{
    (void)state;
    static const mistake in_pairs[] = {
        {"@H[2 * T.j[0]] += 1;", "out of range"},
        {"F.i[0] += @A[-100000000 * T.j[0]];", "out of range"},
        {"@F.i[T.j[0] + 1] += 1;", "out of range"},
        {"{ double H = 1; } @H[(int64_t)T.j[0] << 32] += 1;", "out of range"},
    };
    static const mistake in_particles[] = {{"@R.i[T.i[0]] = 1;", "out of range"}};
    static const mistake when_vectorised[] = {
        {"double v[2] = {1, 2}; F.i[0] += @v[T.i[0]];", "out of range"},
        {"F.i[0] += 1 @/ (T.i[0] - 2);", "divided by zero"},
    };
    check_on_both_paths(pair_probe, in_pairs, COUNT(in_pairs), PL_ERROR_RUN);
    check_on_both_paths(particle_probe, in_particles, COUNT(in_particles), PL_ERROR_RUN);
    for (int k = 0; k < COUNT(when_vectorised); k++)
        check_mistake(pair_probe, when_vectorised + k, PL_ERROR_RUN, "cpu");
}

static void a_loop_is_usable_after_a_failure(void **state)
{
    (void)state;
    const two_particles probe = pair_probe("F.i[0] += A[(int)index];");
    REFUSED(pl_loop_run(probe.loop), PL_ERROR_BODY, "index");
    OK(pl_loop_set_scalar(probe.loop, "index", 4));
    REFUSED(run_to_the_end(probe.system, probe.loop), PL_ERROR_RUN, "out of range");
    OK(pl_loop_set_scalar(probe.loop, "index", 3));
    assert_within(probe_result(probe), 40, 0);
    pl_system_destroy(probe.system);
}

enum { MAX_BODY = 1 << 20 };

/* `start`, then each of the two parts `count` times with `middle` between, then `end`. */
typedef struct {
    const char *start, *left, *middle, *right, *end;
    int count;
    const char *outcome; /* part of the report, or of the message */
} huge_body;

static char *spell_out(const huge_body *h)
{
    char *body = allocate(2 * (size_t)MAX_BODY, 1), *end = stpcpy(body, h->start);
    for (int k = 0; k < h->count; k++)
        end = stpcpy(end, h->left);
    end = stpcpy(end, h->middle);
    for (int k = 0; k < h->count; k++)
        end = stpcpy(end, h->right);
    stpcpy(end, h->end);
    return body;
}

/* Quadratic or exponential work on any of these would outlast the test's time limit. */
static void huge_bodies_are_refused_or_pasted(void **state)
{
    (void)state;
    static const huge_body bodies[] = {
        {"F.i[0] += ", "(", "1", ")", ";", 400000, "nest more than 200"},
        {"", "{", "", "}", "", 201, "nest more than 200"},
        {"F.i[0] += ", "(", "1", ")", ";", 100, "body: vectorised"},
        {"F.i[0] += ", "- ", "1", "", ";", 9000, "very deep nesting"},
        {"F.i[0] += ", "s ? 1 : ", "1", "", ";", 4000, "very deep nesting"},
        {"double x; ", "x = ", "1", "", ";", 9000, "very deep nesting"},
        {"", "if (s) ; else ", ";", "", "", 3000, "very deep nesting"},
        {"F.i[0] += ", "s + ", "1", "", ";", 9000, "very long expression"},
        {"", "F.i[0] += s;", "", "", "", 80000, "more than 20000 tokens"},
        {"", "for (;;) ", ";", "", "", 100, "too large to vectorise"},
        {"", "for (int k = 0; k < 60; k++) ", "F.i[0] += k;", "", "", 20, "too large to vectorise"},
        {"double x = pair.r; ", "x = s / x + 1;", "F.i[0] += x;", "", "", 1900,
         "too large to vectorise"},
        {"double x = pair.r; ", "x = s / x + 1;", "F.i[0] += x;", "", "", 390, "body: vectorised"},
        {"double x = pair.r; ", "x = x * x + x;", "F.i[0] += x;", "", "", 390, "body: vectorised"},
        {"double x = 0; ", "if (x < pair.r) x += s;", "F.i[0] += x;", "", "", 200,
         "body: vectorised"},
        {"", ";;;;;;;;;;", "\n#define M(x) x += 1\n", "M(H[0]);", "", 55000, "body: pasted"},
        {"#define BIG(", "z,", "y) ", "A[0]", "\n", 170000, "body: pasted"},
        {"double z", ", A", "", "", ";", 340000, "body: pasted"},
    };
    for (const huge_body *h = bodies; h < bodies + COUNT(bodies); h++) {
        char *body = spell_out(h);
        const two_particles probe = pair_probe(body);
        const char *text = NULL;
        const pl_status status = pl_loop_get_report(probe.loop, &text);
        if (!strstr(status == PL_ERROR_LIMIT ? pl_last_error() : text ? text : "", h->outcome))
            FAIL("%d of `%s`: %s", h->count, h->left, status ? pl_last_error() : text);
        pl_system_destroy(probe.system);
        free(body);
    }
}

static void a_body_may_have_a_mebibyte(void **state)
{
    (void)state;
    const two_particles probe = pair_probe("");
    char *body = spell_out(&(huge_body){"", " ", "", "", "", MAX_BODY + 1, NULL});
    pl_loop *loop;
    REFUSED(pl_particle_loop_create(probe.system, "long", body, &loop), PL_ERROR_LIMIT,
            "longer than");
    OK(pl_particle_loop_create(probe.system, "long", body + 1, &loop));
    assert_true(reports(loop, "body: vectorised"));
    free(body);
    pl_system_destroy(probe.system);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(access_rules_are_enforced),
        cmocka_unit_test(the_generator_places_mistakes),
        cmocka_unit_test(the_compilers_errors_are_placed_in_the_body),
        cmocka_unit_test(the_caret_allows_for_tabs_and_wide_characters),
        cmocka_unit_test(a_computed_index_out_of_range_is_an_error),
        cmocka_unit_test(a_loop_is_usable_after_a_failure),
        cmocka_unit_test(huge_bodies_are_refused_or_pasted),
        cmocka_unit_test(a_body_may_have_a_mebibyte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
