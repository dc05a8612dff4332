/* The stock kernels, and random bodies, give the same bits however they are run. PAIRLOOP_TEST_SEED
 * is the first body's seed, and PAIRLOOP_TEST_CASES the number of bodies. */
#include "tests/reproducible/scenario.h"
#include "tests/support/boxes.h"
#include "tests/support/random_body.h"

enum { CELLS = 3, ATOMS = 4 * CELLS * CELLS * CELLS, DEFAULT_CASES = 3 };

static void fill_crystal(const scenario *s, pl_system *system)
{
    OK(pl_system_set_seed(system, (uint64_t)s->seed));
    OK(pl_particles_add_lattice(system, PL_LATTICE_FCC, (int[]){CELLS, CELLS, CELLS}));
    double charges[ATOMS];
    int64_t partners[ATOMS];
    for (int n = 0; n < ATOMS; n++) {
        charges[n] = n % 2 ? 0.3 : -0.3;
        partners[n] = n;
    }
    pl_dat *bonds;
    OK(pl_dat_create_bonds(system, "bonds", pl_system_rank(system) ? 0 : ATOMS / 2, partners,
                           &bonds));
    make_dat(system, "charges", PL_F64, 1, charges);
    make_dat(system, "force", PL_F64, 3, NULL);
    make_array(system, "energy", PL_F64, 1, NULL);
    make_array(system, "virial", PL_F64, 6, NULL);
    OK(pl_system_draw_velocities(system, make_dat(system, "velocities", PL_F64, 3, NULL), NULL, 2));
}

static pl_potential *make_eam(pl_system *system)
{
    static const char text[] = "title\n29 63.5 3.6 fcc\n6 4 6 0.5 2.2\n"
                               "0 -2 -3 -3.6 -4 -4.2\n1 0.8 0.4 0.1 0.01 0\n3 2 1 0.3 0.05 0\n";
    const file_path path = scratch_file(text, sizeof text - 1);
    pl_potential *eam;
    OK(pl_eam_create(system, path.text, NULL, NULL, NULL, &eam));
    unlink(path.text);
    return eam;
}

static void advance_crystal(const scenario *s, pl_system *system, int end)
{
    (void)s;
    const double time_step = 0.01;
    pl_dat *velocities = pl_system_find_dat(system, "velocities");
    pl_dat *force = pl_system_find_dat(system, "force"),
           *bonds = pl_system_find_dat(system, "bonds");
    pl_array *energy = pl_system_find_array(system, "energy");
    pl_array *virial = pl_system_find_array(system, "virial");
    pl_loop *before[2], *after[3];
    pl_potential *potentials[3] = {make_eam(system)};
    OK(pl_verlet_create(system, velocities, force, NULL, time_step, &before[0], &after[0]));
    OK(pl_harmonic_bond_create(system, bonds, 30, 1.2, 2.2, &before[1]));
    OK(pl_loop_set_outputs(before[1], force, energy, virial, PL_INC_ZERO));
    OK(pl_langevin_create(system, velocities, NULL, 2, 1, time_step, &after[1]));
    OK(pl_andersen_create(system, velocities, NULL, 2, 5, time_step, &after[2]));
    OK(pl_dpd_create(system, velocities, NULL, 1, &(double){25}, 1.5, 2, 4.5, time_step,
                     &potentials[1]));
    OK(pl_ewald_create(system, pl_system_find_dat(system, "charges"), bonds, 1, 1.2, 2.2, 5, 0,
                       &potentials[2]));
    for (int k = 0; k < COUNT(potentials); k++)
        OK(pl_potential_set_outputs(potentials[k], force, energy, virial, PL_INC));
    for (int64_t step = pl_system_step(system); step < end; step++) {
        for (int k = 0; k < COUNT(before); k++)
            OK(pl_loop_run(before[k]));
        for (int k = 0; k < COUNT(potentials); k++)
            OK(pl_potential_run(potentials[k]));
        for (int k = 0; k < COUNT(after); k++)
            OK(pl_loop_run(after[k]));
        OK(pl_system_set_step(system, step + 1));
    }
    for (int k = 0; k < COUNT(potentials); k++)
        pl_potential_destroy(potentials[k]);
}

static void stock_kernels(void **state)
{
    (void)state;
    scenario s = {"stock",
                  "cpu",
                  "double",
                  cubic_box(1.7 * CELLS),
                  ATOMS,
                  12,
                  5,
                  fill_crystal,
                  advance_crystal,
                  {"force", "positions", "velocities", "energy", "virial", "bonds"}};
    assert_same_bits(&s);
    s.precision = "mixed";
    assert_same_bits(&s);
}

static void fill_at_random(const scenario *s, pl_system *system)
{
    random_source random = {(uint64_t)s->seed};
    double *positions = allocate(3 * (size_t)s->count, sizeof *positions);
    for (int n = 0; n < s->count; n++)
        random_point(&random, &s->box, 2, positions + 3 * n);
    add_particles(system, s->count, positions);
    free(positions);
    for (const body_binding *b = body_bindings; b < body_bindings + BODY_BINDINGS; b++) {
        const int count = b->length * (b->is_dat ? s->count : 1);
        void *values = allocate((size_t)count, bytes_of(b->type));
        for (int k = 0; k < count; k++) {
            const double x = random_between(&random, -1.25, 1.25);
            switch (b->type) {
            case PL_F64: ((double *)values)[k] = x; break;
            case PL_F32: ((float *)values)[k] = (float)x; break;
            case PL_I32: ((int32_t *)values)[k] = (int32_t)(8 * x); break;
            default: ((int64_t *)values)[k] = (int64_t)(8 * x);
            }
        }
        if (b->is_dat)
            make_dat(system, b->name, b->type, b->length, values);
        else
            make_array(system, b->name, b->type, b->length, values);
        free(values);
    }
}

static void advance_at_random(const scenario *s, pl_system *system, int end)
{
    random_source random = {(uint64_t)s->seed};
    const body_kind kind = (body_kind)(s->seed % 3);
    char *body = random_body(&random, kind);
    pl_loop *loop, *walk;
    OK(kind == BODY_PARTICLE ? pl_particle_loop_create(system, "random", body, &loop)
                             : pl_pair_loop_create(system, "random", body, 1.75, &loop));
    free(body);
    for (const body_binding *b = body_bindings; b < body_bindings + BODY_BINDINGS; b++)
        bind_named(loop, system, b->name, b->access);
    OK(pl_loop_bind_dat(loop, "P", pl_system_positions(system), PL_READ));
    OK(pl_loop_set_scalar(loop, "s", -0.75));
    OK(pl_loop_set_constant(loop, "c", 1.5));
    OK(pl_loop_set_integer_constant(loop, "M", 3));
    OK(pl_particle_loop_create(
        system, "walk", "for (int k = 0; k < 3; k++) P.i[k] += 0.2 * R.uniform(k) - 0.08;", &walk));
    OK(pl_loop_bind_dat(walk, "P", pl_system_positions(system), PL_RW));
    OK(pl_loop_bind_random(walk, "R", 0));
    for (int64_t step = pl_system_step(system); step < end; step++) {
        OK(pl_loop_run(walk));
        OK(pl_loop_run(loop));
        OK(pl_system_set_step(system, step + 1));
    }
}

static void random_bodies(void **state)
{
    (void)state;
    const int first = setting("PAIRLOOP_TEST_SEED", 1);
    for (int seed = first; seed < first + setting("PAIRLOOP_TEST_CASES", DEFAULT_CASES); seed++) {
        random_source random = {(uint64_t)seed};
        scenario s = {"random",
                      "cpu",
                      seed % 2 ? "mixed" : "double",
                      random_box(&random, 1.5, 7),
                      67,
                      6,
                      seed,
                      fill_at_random,
                      advance_at_random,
                      {0}};
        for (int k = 0; k < BODY_BINDINGS; k++)
            s.results[k] = body_bindings[k].name;
        assert_same_bits(&s);
        s.backend = "serial";
        assert_same_bits(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stock_kernels),
        cmocka_unit_test(random_bodies),
    };
    RUN_ON_ANY_RANKS(tests);
}
