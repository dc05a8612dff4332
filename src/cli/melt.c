/* Sets up and runs the Lennard-Jones melt through the public API. */
#include "melt.h"

#include "arguments.h"

#include <math.h>
#include <stdlib.h>

static const double density = 0.8442, starting_temperature = 1.44, time_step = 0.005;

static void place_on_lattice(int64_t cells, double spacing, int64_t site, double position[3])
{
    static const double basis[4][3] = {{0, 0, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}};
    const int64_t cell = site / 4;
    const int64_t corner[3] = {cell / cells / cells, cell / cells % cells, cell % cells};
    for (int k = 0; k < 3; k++)
        position[k] = ((double)corner[k] + basis[site % 4][k] + 0.25) * spacing;
}

/* Each rank adds a run of sites. Ids go by rank, so a site's id is its number on any ranks. */
static pl_status add_particles(pl_system *system, int64_t cells, double spacing)
{
    const int64_t total = 4 * cells * cells * cells;
    const int rank = pl_system_rank(system), ranks = pl_system_rank_count(system);
    const int64_t first = total * rank / ranks, count = total * (rank + 1) / ranks - first;
    void *memory;
    TRY(motion_allocate(system, (size_t)count * sizeof(double[3]), &memory));
    double(*rows)[3] = memory;
    for (int64_t row = 0; row < count; row++)
        place_on_lattice(cells, spacing, first + row, rows[row]);
    const pl_status status = pl_particles_add(system, count, *rows);
    free(rows);
    return status;
}

pl_status melt_create(int64_t cells, melt *state)
{
    const double spacing = cbrt(4 / density), side = (double)cells * spacing;
    const pl_box box = {.vectors = {{side, 0, 0}, {0, side, 0}, {0, 0, side}},
                        .periodic = {true, true, true}};
    *state = (melt){.motion = {.units = &motion_units[MOTION_LJ], .time_step = time_step}};
    TRY(pl_system_create(&box, &state->system));
    pl_system *system = state->motion.system = state->system;
    TRY(pl_dat_create(system, "velocities", PL_F64, 3, &state->motion.velocities));
    TRY(pl_dat_create(system, "forces", PL_F64, 3, &state->force));
    TRY(pl_array_create(system, "potential", PL_F64, 1, &state->potential));
    TRY(pl_array_create(system, "kinetic", PL_F64, 1, &state->motion.kinetic));
    state->motion.forces = state->force;
    TRY(add_particles(system, cells, spacing));
    TRY(motion_draw_velocities(&state->motion, starting_temperature));
    return motion_create_loops(&state->motion);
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
    TRY(motion_sum_kinetic(&state->motion, &kinetic));
    TRY(pl_array_get(state->potential, &potential, sizeof potential));
    observe(&(melt_sample){step, motion_temperature(&state->motion, kinetic),
                           potential / (double)count, (potential + kinetic) / (double)count},
            context);
    return PL_OK;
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
        TRY(motion_step(&state->motion, sampled ? state->forces_and_energy : state->forces));
        if (sampled)
            TRY(take_sample(state, step, observe, context));
        if (step == MELT_WARM_UP_STEPS)
            start = cli_clock();
    }
    const double particle_steps = (double)pl_particles_count(state->system) * (double)steps;
    *speed = 1e-6 * particle_steps / (cli_clock() - start);
    return PL_OK;
}
