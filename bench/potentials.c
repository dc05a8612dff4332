/* Times whole steps at constant energy with a stock potential. potentials.lammps has the same
 * systems, and the kinetic energies that both print show it. */
#include "example.h"

#include <string.h>
#include <time.h>

typedef struct {
    pl_system *system;
    pl_dat *velocities, *forces, *masses;
    double time_step;
    const char *table;
    /* One of the two gives the forces. */
    pl_loop *loop;
    pl_potential *potential;
} run;

static void use_energy_loop(run *state, pl_status created)
{
    check(created);
    check(pl_loop_set_outputs(state->loop, state->forces, NULL, NULL, PL_INC_ZERO));
}

static void morse(run *state)
{
    use_energy_loop(state,
                    pl_morse_create(state->system, 1, 5, 1.12, 2.5, PL_SHIFT_NONE, &state->loop));
}

static void kob_andersen(run *state)
{
    const double epsilon[] = {1, 1.5, 1.5, 0.5}, sigma[] = {1, 0.8, 0.8, 0.88};
    const double cutoff[] = {2.5, 2, 2, 2.2};
    pl_dat *types = create_dat(state->system, "types", PL_I32, 1);
    check(pl_loop_run(create_setter(state->system, types, "D.i[0] = ID.i[0] % 5 == 0;")));
    use_energy_loop(state, pl_lennard_jones_mixture_create(state->system, types, 2, epsilon, sigma,
                                                           cutoff, PL_SHIFT_NONE, &state->loop));
}

static void eam(run *state)
{
    state->masses = create_dat(state->system, "masses", PL_F64, 1);
    check(pl_eam_create(state->system, state->table, NULL, NULL, state->masses, &state->potential));
}

static void dpd(run *state)
{
    check(pl_dpd_create(state->system, state->velocities, NULL, 1, &(double){25}, 1, 1, 4.5,
                        state->time_step, &state->potential));
}

static void melt_expression(run *state)
{
    use_energy_loop(state, pl_energy_loop_create(state->system, "melt",
                                                 "4 * (pow(1 / r, 12) - pow(1 / r, 6))", 2.5,
                                                 PL_SHIFT_NONE, &state->loop));
}

static void melt_body(run *state)
{
    static const char body[] = "const double s2 = 1 / pair.r2, s6 = s2 * s2 * s2;\n"
                               "const double f = s6 * (48 * s6 - 24) * s2;\n"
                               "for (int k = 0; k < 3; k++) F.i[k] -= f * pair.dr[k];\n";
    check(pl_pair_loop_create(state->system, "melt", body, 2.5, &state->loop));
    check(pl_loop_bind_dat(state->loop, "F", state->forces, PL_INC_ZERO));
}

/* Each starts as fcc. EAM's is 3.615 angstroms, 1600 K and 5 fs. */
static const struct {
    const char *name;
    void (*create)(run *state);
    double density, temperature, time_step;
} models[] = {
    {"morse", morse, 0.8442, 1.44, 0.005},
    {"kob-andersen", kob_andersen, 1.2, 2, 0.005},
    {"eam", eam, 4 / (3.615 * 3.615 * 3.615), 1600 * 8.617333e-5, 5 / 10.18051},
    {"dpd", dpd, 3, 1, 0.01},
    {"melt-expression", melt_expression, 0.8442, 1.44, 0.005},
    {"melt-body", melt_body, 0.8442, 1.44, 0.005},
};

static void find_forces(const run *state)
{
    check(state->loop ? pl_loop_run(state->loop) : pl_potential_run(state->potential));
}

/* The seconds that they take. */
static double take_steps(const run *state, pl_loop *const halves[2], long steps)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long step = 0; step < steps; step++) {
        check(pl_system_set_step(state->system, pl_system_step(state->system) + 1));
        check(pl_loop_run(halves[0]));
        find_forces(state);
        check(pl_loop_run(halves[1]));
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

static int usage(void)
{
    fputs("usage: potentials MODEL SKIN PRECISION CELLS WARM_UP_STEPS STEPS EAM_FILE\nmodels:",
          stderr);
    for (size_t n = 0; n < sizeof models / sizeof *models; n++)
        fprintf(stderr, " %s", models[n].name);
    fputs("\n", stderr);
    return 2;
}

int main(int argc, char **argv)
{
    size_t chosen = 0;
    while (argc != 8 || strcmp(models[chosen].name, argv[1]) != 0)
        if (++chosen == sizeof models / sizeof *models)
            return usage();
    const long cells = strtol(argv[4], NULL, 10), steps = strtol(argv[6], NULL, 10);
    if (cells < 1 || cells > 1000 || steps < 1)
        return usage();

    pl_system *system =
        create_crystal(PL_LATTICE_FCC, (int)cells, cbrt(4 / models[chosen].density));
    check(pl_system_set_option(system, "skin", argv[2]));
    check(pl_system_set_option(system, "precision", argv[3]));
    run state = {.system = system,
                 .velocities = create_dat(system, "velocities", PL_F64, 3),
                 .forces = create_dat(system, "forces", PL_F64, 3),
                 .time_step = models[chosen].time_step,
                 .table = argv[7]};
    models[chosen].create(&state);
    if (state.potential)
        check(pl_potential_set_outputs(state.potential, state.forces, NULL, NULL, PL_INC_ZERO));
    pl_loop *halves[2];
    check(pl_system_draw_velocities(system, state.velocities, state.masses,
                                    models[chosen].temperature));
    check(pl_verlet_create(system, state.velocities, state.forces, state.masses, state.time_step,
                           &halves[0], &halves[1]));
    find_forces(&state);

    take_steps(&state, halves, strtol(argv[5], NULL, 10));
    const double seconds = take_steps(&state, halves, steps);
    const double count = (double)pl_particles_count(system);
    double kinetic;
    check(pl_system_measure_kinetic_energy(system, state.velocities, state.masses, &kinetic));
    PRINT(system, "{\"million_particle_steps_per_second\": %.4f, \"kinetic_energy\": %.5f}\n",
          1e-6 * count * (double)steps / seconds, kinetic / count);
    pl_potential_destroy(state.potential);
    pl_system_destroy(system);
    return 0;
}
