/* Code around a particle's pairs, recorded neighbours, cell loops, joins and prefix sums. */
#include "tests/language/fluid.h"

static void add_weight(void *context, int i, int j, const double dr[3], double r)
{
    (void)dr;
    expectation *e = context;
    e->rows[i][0] += e->fluid->q[i] * e->fluid->q[i] * e->fluid->q[j] * e->fluid->q[j] * r;
    e->rows[i][1] += 1;
}

static void code_runs_before_and_after_with_scratch(void **state)
{
    (void)state;
    fluid *f = make_fluid();
    pl_array *total = make_array(f->system, "total", PL_F64, 1, NULL);
    pl_loop *loop =
        fluid_loop(f, "sum.i[0] += w.i[0] * w.j[0] * pair.r; F.i[1] += 1; U[0] += 1;", 1.5);
    OK(pl_loop_set_before(loop, "w.i[0] = Q.i[0] * Q.i[0]; sum.i[0] = start;"));
    OK(pl_loop_set_after(loop, "F.i[0] += sum.i[0] / F.i[1]; U[0] += 1000;"));
    OK(pl_loop_bind_scratch(loop, "w", PL_F64, 1, PL_READ));
    OK(pl_loop_bind_scratch(loop, "sum", PL_F64, 1, PL_INC));
    OK(pl_loop_bind_array(loop, "U", total, PL_INC_ZERO));
    for (int start = 0; start < 2; start++) {
        expectation expected = expect_pairs(f, 1.5, add_weight, NULL);
        double pairs = 0, sum;
        for (int n = 0; n < FLUID_COUNT; n++) {
            expected.rows[n][0] = (expected.rows[n][0] + start) / expected.rows[n][1];
            pairs += expected.rows[n][1];
        }
        OK(pl_loop_set_scalar(loop, "start", start));
        assert_every_way_gives(f, loop, &expected);
        OK(pl_array_get(total, &sum, sizeof sum));
        assert_within(sum, pairs + 1000 * FLUID_COUNT, 0);
    }
    OK(pl_loop_set_after(loop, "F.i[3] += 1;"));
    REFUSED(pl_loop_run(loop), PL_ERROR_BODY, "\"fluid (after)\": 1:1");
    OK(pl_loop_set_after(loop, NULL));
    OK(pl_loop_run(loop));
    pl_loop_destroy(loop);
    REFUSED(pl_loop_set_before(fluid_loop(f, "", 0), ""), PL_ERROR_ARGUMENT, "only a pair loop");
    destroy_fluid(f);
}

static void add_typed_square(void *context, int i, int j, const double dr[3], double r)
{
    (void)dr, (void)r;
    expectation *e = context;
    e->rows[i][0] += e->fluid->type[i] ? e->fluid->q[j] * e->fluid->q[j] : 0;
}

static void code_before_reaches_particles_outside_the_subset(void **state)
{
    (void)state;
    fluid *f = make_fluid();
    pl_loop *loop = fluid_loop(f, "F.i[0] += w.j[0];", 1.5);
    OK(pl_loop_bind_scratch(loop, "w", PL_F64, 1, PL_READ));
    OK(pl_loop_set_before(loop, "w.i[0] = Q.i[0] * Q.i[0];"));
    OK(pl_loop_set_subsets(loop, f->types, NULL));
    const expectation expected = expect_pairs(f, 1.5, add_typed_square, NULL);
    OK(pl_loop_run(loop));
    assert_results(f, &expected, 1e-12);
    destroy_fluid(f);
}

static void add_id(void *context, int i, int j, const double dr[3], double r)
{
    (void)dr, (void)r;
    expectation *e = context;
    e->rows[i][0] += 1;
    e->rows[i][1] += j * j;
}

static void neighbours_are_recorded_and_overflow_is_an_error(void **state)
{
    (void)state;
    fluid *f = make_fluid();
    pl_loop *loop = fluid_loop(f, "list.i[count.i[0]++] = I.j[0];", 1.3);
    OK(pl_loop_bind_scratch(loop, "count", PL_I32, 1, PL_RW));
    OK(pl_loop_bind_dat(loop, "list", make_dat(f->system, "roomy", PL_I64, 18, NULL), PL_RW));
    OK(pl_loop_set_before(loop, "count.i[0] = 0;"));
    OK(pl_loop_set_after(loop, "F.i[0] += count.i[0];\nfor (int k = 0; k < count.i[0]; k++) F.i[1] "
                               "+= list.i[k] * list.i[k];"));
    const expectation expected = expect_pairs(f, 1.3, add_id, NULL);
    for (int repeat = 0; repeat < 2; repeat++) {
        OK(pl_loop_run(loop));
        assert_results(f, &expected, 0);
    }
    OK(pl_loop_set_after(loop, NULL));
    OK(pl_loop_bind_dat(loop, "list", make_dat(f->system, "tight", PL_I64, 5, NULL), PL_RW));
    REFUSED(run_and_read(f, loop), PL_ERROR_RUN, "1:1: a computed index was out of range");
    destroy_fluid(f);
}

static const int cells[3] = {3, 2, 4};

static int cell_of(const fluid *f, int n)
{
    const double *x = f->x[n], y = x[1] / FLUID_SIDE;
    const double fractions[3] = {(x[0] - 2 * y) / FLUID_SIDE, y, x[2] / FLUID_SIDE};
    int cell = 0;
    for (int k = 0; k < 3; k++)
        cell = 10 * cell + (int)((fractions[k] - floor(fractions[k])) * cells[k]);
    return cell;
}

static void a_cell_sees_all_its_particles_in_id_order(void **state)
{
    (void)state;
    fluid *f = make_fluid();
    pl_array *count = make_array(f->system, "count", PL_I64, 1, NULL);
    pl_loop *loop, *pairs = fluid_loop(f, "F.i[0] += 1;", 1.2);
    OK(pl_cell_loop_create(
        f->system, "cells",
        "double mean = 0;\n"
        "each_particle mean += Q.i[0] / cell.count;\n"

        "each_particle {\n"
        "    F.i[0] += Q.i[0] - mean;\n"
        "    const long own = I.i[0];\n"
        "    int place = 0;\n"
        "    each_particle { if (I.i[0] == own) break; place++; }\n"
        "    F.i[1] += place;\n"
        "    F.i[2] += 100 * cell.index[0] + 10 * cell.index[1] + cell.index[2];\n"
        "}\n"
        "N[0] += cell.count;",
        cells, &loop));
    OK(pl_loop_bind_dat(loop, "Q", f->charges, PL_READ));
    OK(pl_loop_bind_dat(loop, "F", f->results, PL_INC_ZERO));
    OK(pl_loop_bind_dat(loop, "I", pl_system_ids(f->system), PL_READ));
    OK(pl_loop_bind_array(loop, "N", count, PL_INC_ZERO));
    for (int only_typed = 0; only_typed < 2; only_typed++) {
        expectation expected = {0};
        int64_t members = 0, counted;
        for (int n = 0; n < FLUID_COUNT; n++) {
            double sum = 0, size = 0;
            if (only_typed && !f->type[n])
                continue;
            for (int m = 0; m < FLUID_COUNT; m++) {
                const bool shares = cell_of(f, m) == cell_of(f, n) && (!only_typed || f->type[m]);
                sum += shares * f->q[m];
                size += shares;
                expected.rows[n][1] += shares && m < n;
            }
            expected.rows[n][0] = f->q[n] - sum / size;
            expected.rows[n][2] = cell_of(f, n);
            members++;
        }
        OK(pl_loop_set_subsets(loop, only_typed ? f->types : NULL, NULL));
        OK(pl_loop_run(loop));
        assert_results(f, &expected, 1e-14);
        OK(pl_array_get(count, &counted, sizeof counted));
        assert_int_equal(counted, members);
        OK(pl_loop_run(pairs));
    }
    REFUSED(pl_cell_loop_create(f->system, "cells", "", (int[]){1, 0, 1}, &loop), PL_ERROR_ARGUMENT,
            "cells[1]");
    destroy_fluid(f);
}

static void keep_closest(void *context, int i, int j, const double dr[3], double r)
{
    (void)dr;
    double *closest = context;
    if (i < j && r < closest[0])
        memcpy(closest, (double[]){r, i, j}, 3 * sizeof(double));
}

static void a_join_of_the_users_own_finds_the_closest_pair(void **state)
{
    (void)state;
    static const char arg_min[] =
        "if (value[0] < total[0]) for (int k = 0; k < 3; k++) total[k] = value[k];";
    fluid *f = make_fluid();
    double expected[3] = {HUGE_VAL}, found[3];
    visit_pairs(&f->box, FLUID_COUNT, *f->x, 1.2, keep_closest, expected);
    pl_array *closest = make_array(f->system, "closest", PL_F64, 3, NULL);
    pl_loop *loop = fluid_loop(f, "if (I.i[0] < I.j[0]) S.offer(pair.r, I.i[0], I.j[0]);", 1.2);
    OK(pl_loop_bind_reduction(loop, "S", closest, arg_min));
    for (int way = 0; way <= WAYS; way++) {
        /* At the last, the array's old value wins. */
        const double start[3] = {way < WAYS ? HUGE_VAL : 0.1, -1, -1};
        choose_way(f->system, way < WAYS ? way : WAY_LIST);
        OK(pl_array_set(closest, start, sizeof start));
        OK(pl_loop_run(loop));
        OK(pl_array_get(closest, found, sizeof found));
        for (int k = 0; k < 3; k++)
            assert_within(found[k], way < WAYS ? expected[k] : start[k], 1e-12);
        assert_true(way == WAY_SERIAL || reports(loop, "vectorised"));
    }

    /* No offer may be lost, repeated, or come from an idle lane. */
    int32_t tally[2];
    pl_array *sums = make_array(f->system, "sums", PL_I32, 2, (int32_t[]){5, 0});
    pl_loop *each = fluid_loop(f, "for (int k = 0; k <= T.i[0]; k++) S.offer(1, k);", 0);
    OK(pl_loop_bind_reduction(each, "S", sums, "total[0] += value[0]; total[1] ^= value[1];"));
    OK(pl_loop_run(each));
    OK(pl_array_get(sums, tally, sizeof tally));
    for (int n = 0; n < FLUID_COUNT; n++)
        for (int k = 0; k <= f->type[n]; k++) {
            tally[0]--;
            tally[1] ^= k;
        }
    assert_int_equal(tally[0], 5);
    assert_int_equal(tally[1], 0);
    OK(pl_loop_bind_reduction(each, "S", sums, "total[0] += valve[0];"));
    REFUSED(pl_loop_run(each), PL_ERROR_BODY, "the join of S:1:13");
    OK(pl_loop_bind_reduction(each, "S", closest, arg_min));
    REFUSED(pl_loop_run(each), PL_ERROR_BODY, "has 3 values");
    destroy_fluid(f);
}

static void prefix_sums_go_by_id_wherever_the_particles_are(void **state)
{
    (void)state;
    fluid *f = make_fluid();
    OK(pl_loop_run(fluid_loop(f, "F.i[0] += 1;", 1.2)));
    OK(pl_dat_prefix_sum(pl_system_positions(f->system), f->results));
    OK(pl_dat_prefix_sum(f->types, f->types));
    expectation expected = {0};
    int32_t counts[FLUID_COUNT], count = 0;
    OK(pl_dat_get_all(f->types, counts, sizeof counts));
    for (int n = 0; n < FLUID_COUNT; count += f->type[n++]) {
        assert_int_equal(counts[n], count);
        for (int k = 0; n && k < 3; k++)
            expected.rows[n][k] = expected.rows[n - 1][k] + f->x[n - 1][k];
    }
    assert_results(f, &expected, 1e-13);
    REFUSED(pl_dat_prefix_sum(f->types, f->charges), PL_ERROR_ARGUMENT, "`sums`");
    destroy_fluid(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_runs_before_and_after_with_scratch),
        cmocka_unit_test(code_before_reaches_particles_outside_the_subset),
        cmocka_unit_test(neighbours_are_recorded_and_overflow_is_an_error),
        cmocka_unit_test(a_cell_sees_all_its_particles_in_id_order),
        cmocka_unit_test(a_join_of_the_users_own_finds_the_closest_pair),
        cmocka_unit_test(prefix_sums_go_by_id_wherever_the_particles_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
