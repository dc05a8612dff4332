/* Sets up and runs the Lennard-Jones melt through the public API. */
#include "melt.h"

#include "arguments.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static const double density = 0.8442, starting_temperature = 1.44, time_step = 0.005;

static const char kick_and_drift[] = "for (int k = 0; k < 3; k++) {\n"
                                     "    V.i[k] += 0.5 * dt * F.i[k];\n"
                                     "    P.i[k] += dt * V.i[k];\n"
                                     "}\n";
static const char kick[] = "for (int k = 0; k < 3; k++) V.i[k] += 0.5 * dt * F.i[k];\n";
static const char sum_kinetic[] = "for (int k = 0; k < 3; k++) K[0] += 0.5 * V.i[k] * V.i[k];\n";

/* The centre of mass is at rest, which takes three degrees of freedom. */
static double temperature(double kinetic_energy, int64_t count)
{
    return 2 * kinetic_energy / (double)(3 * count - 3);
}

static void place_on_lattice(int64_t cells, double spacing, double (*positions)[3])
{
    static const double basis[4][3] = {{0, 0, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}};
    for (int64_t i = 0; i < 4 * cells * cells * cells; i++) {
        const int64_t cell = i / 4;
        const int64_t corner[3] = {cell / cells / cells, cell / cells % cells, cell % cells};
        for (int k = 0; k < 3; k++)
            positions[i][k] = ((double)corner[k] + basis[i % 4][k] + 0.25) * spacing;
    }
}

/* POSIX fixes erand48's sequence, so every machine starts from the same state. */
static void draw_velocities(int64_t count, double (*velocities)[3])
{
    unsigned short seed[3] = {0x330E, 1, 0};
    double mean[3] = {0}, kinetic_energy = 0;
    for (int64_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            const double radius = sqrt(-2 * log(1 - erand48(seed)));
            velocities[i][k] = radius * cos(2 * M_PI * erand48(seed));
            mean[k] += velocities[i][k] / (double)count;
        }
    }
    for (int64_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            velocities[i][k] -= mean[k];
            kinetic_energy += 0.5 * velocities[i][k] * velocities[i][k];
        }
    }
    const double scale = sqrt(starting_temperature / temperature(kinetic_energy, count));
    for (int64_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            velocities[i][k] *= scale;
}

static pl_status add_particles(pl_system *system, int64_t cells, double spacing, pl_dat *velocity)
{
    const int64_t count = 4 * cells * cells * cells;
    const size_t bytes = (size_t)count * sizeof(double[3]);
    double(*rows)[3] = malloc(bytes);
    if (!rows)
        return PL_ERROR_MEMORY;
    place_on_lattice(cells, spacing, rows);
    pl_status status = pl_particles_add(system, pl_system_rank(system) == 0 ? count : 0, *rows);
    if (status == PL_OK) {
        draw_velocities(count, rows);
        status = pl_dat_set_all(velocity, rows, bytes);
    }
    free(rows);
    return status;
}

static pl_status create_kick(const melt *state, const char *name, const char *body,
                             pl_dat *velocity, pl_loop **loop)
{
    TRY(pl_particle_loop_create(state->system, name, body, loop));
    TRY(pl_loop_bind_dat(*loop, "V", velocity, PL_RW));
    TRY(pl_loop_bind_dat(*loop, "F", state->force, PL_READ));
    return pl_loop_set_constant(*loop, "dt", time_step);
}

pl_status melt_create(int64_t cells, melt *state)
{
    const double spacing = cbrt(4 / density), side = (double)cells * spacing;
    const pl_box box = {.vectors = {{side, 0, 0}, {0, side, 0}, {0, 0, side}},
                        .periodic = {true, true, true}};
    *state = (melt){0};
    TRY(pl_system_create(&box, &state->system));
    pl_system *system = state->system;
    pl_dat *velocity;
    TRY(pl_dat_create(system, "velocity", PL_F64, 3, &velocity));
    TRY(pl_dat_create(system, "force", PL_F64, 3, &state->force));
    TRY(pl_array_create(system, "potential", PL_F64, 1, &state->potential));
    TRY(pl_array_create(system, "kinetic", PL_F64, 1, &state->kinetic));
    TRY(add_particles(system, cells, spacing, velocity));

    TRY(create_kick(state, "kick_and_drift", kick_and_drift, velocity, &state->kick_and_drift));
    TRY(pl_loop_bind_dat(state->kick_and_drift, "P", pl_system_positions(system), PL_RW));
    TRY(create_kick(state, "kick", kick, velocity, &state->kick));
    TRY(pl_particle_loop_create(system, "sum_kinetic", sum_kinetic, &state->sum_kinetic));
    TRY(pl_loop_bind_dat(state->sum_kinetic, "V", velocity, PL_READ));
    return pl_loop_bind_array(state->sum_kinetic, "K", state->kinetic, PL_INC_ZERO);
}

pl_status melt_use_stock_kernel(melt *state)
{
    TRY(pl_lennard_jones_loop_create(state->system, 1, 1, MELT_CUTOFF, PL_SHIFT_NONE, state->force,
                                     NULL, NULL, &state->forces));
    return pl_lennard_jones_loop_create(state->system, 1, 1, MELT_CUTOFF, PL_SHIFT_NONE,
                                        state->force, state->potential, NULL,
                                        &state->forces_and_energy);
}

static pl_status take_sample(const melt *state, int64_t step, melt_observer *observe, void *context)
{
    const int64_t count = pl_particles_count(state->system);
    double kinetic, potential;
    TRY(pl_loop_run(state->sum_kinetic));
    TRY(pl_array_get(state->kinetic, &kinetic, sizeof kinetic));
    TRY(pl_array_get(state->potential, &potential, sizeof potential));
    observe(&(melt_sample){step, temperature(kinetic, count), potential / (double)count,
                           (potential + kinetic) / (double)count},
            context);
    return PL_OK;
}

double melt_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

pl_status melt_run(const melt *state, int64_t steps, melt_observer *observe, void *context,
                   double *speed)
{
    const int64_t last = MELT_WARM_UP_STEPS + steps;
    double start = 0;
    TRY(pl_loop_run(state->forces_and_energy));
    TRY(take_sample(state, 0, observe, context));
    for (int64_t step = 1; step <= last; step++) {
        const bool sampled = step % MELT_SAMPLE_STEPS == 0 || step == last;
        TRY(pl_loop_run(state->kick_and_drift));
        TRY(pl_loop_run(sampled ? state->forces_and_energy : state->forces));
        TRY(pl_loop_run(state->kick));
        if (sampled)
            TRY(take_sample(state, step, observe, context));
        if (step == MELT_WARM_UP_STEPS)
            start = melt_clock();
    }
    const double particle_steps = (double)pl_particles_count(state->system) * (double)steps;
    *speed = 1e-6 * particle_steps / (melt_clock() - start);
    return PL_OK;
}
