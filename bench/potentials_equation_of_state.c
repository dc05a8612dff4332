/* Compares Langevin dynamics of the Lennard-Jones liquid with three rows of NIST's Monte Carlo
 * equation of state: 500 particles, cut at 3 sigma, with tail corrections. It fails if an energy or
 * a pressure is more than three combined standard errors away. */
#include "example.h"

enum { BLOCKS = 20, SAMPLES_PER_BLOCK = 400, STEPS_PER_SAMPLE = 40, SETTLING_STEPS = 4000 };

static const double cutoff = 3, time_step = 0.004, one = 1;

typedef struct {
    double mean, error;
} estimate;

typedef struct {
    double temperature, density;
    estimate energy, pressure;
} state_point;

typedef struct {
    pl_system *system;
    pl_dat *velocities, *forces;
    pl_array *energy, *virial, *jump_energy;
    pl_loop *pairs, *jumps, *first_half, *second_half, *thermostat;
} liquid;

static liquid create_liquid(double density)
{
    liquid made = {.system = create_crystal(PL_LATTICE_FCC, 5, cbrt(4 / density))};
    made.velocities = create_dat(made.system, "velocities", PL_F64, 3);
    made.forces = create_dat(made.system, "forces", PL_F64, 3);
    made.energy = create_number(made.system, "energy");
    made.virial = create_number(made.system, "virial");
    check(pl_lennard_jones_create(made.system, 1, 1, cutoff, PL_SHIFT_NONE, &made.pairs));
    made.jump_energy = create_number(made.system, "jump_energy");
    check(pl_pair_loop_create(made.system, "jumps", "U[0] += 0.5 * jump;", cutoff, &made.jumps));
    check(pl_loop_set_constant(made.jumps, "jump", 4 * (pow(cutoff, -12) - pow(cutoff, -6))));
    check(pl_loop_bind_array(made.jumps, "U", made.jump_energy, PL_INC_ZERO));
    check(pl_verlet_create(made.system, made.velocities, made.forces, NULL, time_step,
                           &made.first_half, &made.second_half));
    check(
        pl_langevin_create(made.system, made.velocities, NULL, 0, 2, time_step, &made.thermostat));
    return made;
}

/* Only the last step finds the energy and virial. */
static void advance(const liquid *state, double temperature, int steps)
{
    check(pl_loop_set_scalar(state->thermostat, "temperature", temperature));
    while (steps--) {
        check(pl_system_set_step(state->system, pl_system_step(state->system) + 1));
        check(pl_loop_set_outputs(state->pairs, state->forces, steps ? NULL : state->energy,
                                  steps ? NULL : state->virial, PL_INC_ZERO));
        pl_loop *const loops[] = {state->first_half, state->pairs, state->second_half,
                                  state->thermostat};
        for (int n = 0; n < 4; n++)
            check(pl_loop_run(loops[n]));
    }
}

/* Monte Carlo feels the energy's jump at the cutoff, and forces do not. Weighting the samples by
 * its Boltzmann factor turns the one ensemble into the other. */
static double energy_of_jumps(const liquid *state)
{
    check(pl_loop_run(state->jumps));
    return get_number(state->jump_energy);
}

/* Prints the cells of one quantity, and says whether it agrees. */
static bool compare(const liquid *state, const double blocks[BLOCKS], estimate nist)
{
    double mean = 0, variance = 0;
    for (int block = 0; block < BLOCKS; block++)
        mean += blocks[block] / BLOCKS;
    for (int block = 0; block < BLOCKS; block++)
        variance += pow(blocks[block] - mean, 2) / (BLOCKS * (BLOCKS - 1));
    const double apart = fabs(mean - nist.mean) / hypot(sqrt(variance), nist.error);
    PRINT(state->system, " %.4f ± %.4f | %.4f ± %.4f | %.1f |", mean, sqrt(variance), nist.mean,
          nist.error, apart);
    return apart <= 3;
}

static bool reproduce(const state_point *nist, bool first)
{
    const liquid state = create_liquid(nist->density);
    const double count = (double)pl_particles_count(state.system);
    double energies[BLOCKS] = {0}, pressures[BLOCKS] = {0}, tail_energy, tail_pressure;
    check(pl_system_measure_lennard_jones_tail(state.system, NULL, 1, &one, &one, &cutoff,
                                               &tail_energy, &tail_pressure));
    advance(&state, 3, SETTLING_STEPS); /* melts the lattice */
    advance(&state, nist->temperature, SETTLING_STEPS);
    const double usual_jump = energy_of_jumps(&state);
    for (int block = 0; block < BLOCKS; block++) {
        double weights = 0, pressure;
        for (int sample = 0; sample < SAMPLES_PER_BLOCK; sample++) {
            advance(&state, nist->temperature, STEPS_PER_SAMPLE);
            check(pl_system_measure_pressure(state.system, state.velocities, NULL, state.virial,
                                             &pressure));
            const double weight = exp((usual_jump - energy_of_jumps(&state)) / nist->temperature);
            energies[block] += weight * (get_number(state.energy) + tail_energy) / count;
            pressures[block] += weight * (pressure + tail_pressure);
            weights += weight;
        }
        energies[block] /= weights;
        pressures[block] /= weights;
    }
    if (first)
        PRINT(state.system, "| T | Density | U | NIST | Errors apart | p | NIST | Errors apart |\n"
                            "|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    PRINT(state.system, "| %.2f | %.3f |", nist->temperature, nist->density);
    const bool energy_agrees = compare(&state, energies, nist->energy);
    const bool pressure_agrees = compare(&state, pressures, nist->pressure);
    PRINT(state.system, "\n");
    pl_system_destroy(state.system);
    return energy_agrees && pressure_agrees;
}

int main(void)
{
    static const state_point rows[] = {
        {0.85, 0.776, {-5.5121, 0.0005}, {0.0067714, 0.0018}},
        {0.85, 0.860, {-6.0305, 0.0024}, {1.2660, 0.0136}},
        {0.90, 0.820, {-5.7456, 0.0008}, {0.82386, 0.0029}},
    };
    bool agrees = true;
    for (int row = 0; row < 3; row++)
        agrees &= reproduce(&rows[row], row == 0);
    return !agrees;
}
