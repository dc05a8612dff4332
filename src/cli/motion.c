/* Units, starting velocities and velocity Verlet. */
#include "motion.h"

#include "arguments.h"

#include <math.h>
#include <stdio.h>

/* LAMMPS's constants, not the latest measured ones, so that its numbers come out. */
const motion_unit_system motion_units[MOTION_UNIT_SYSTEMS] = {
    [MOTION_LJ] = {1, 1, 1},
    [MOTION_METAL] = {8.617343e-5, 1.0364269e-4, 1.6021765e6},
    [MOTION_REAL] = {0.0019872067, 48.88821291 * 48.88821291, 68568.415},
};
const char *const motion_unit_names[MOTION_UNIT_SYSTEMS + 1] = {"lj", "metal", "real"};

pl_status motion_allocate(pl_system *system, size_t bytes, void **memory)
{
    *memory = calloc(bytes + 1, 1);
    bool failed = !*memory;
    const pl_status status = cli_on_any_rank(system, &failed);
    if (status == PL_OK && !failed && *memory)
        return PL_OK;
    free(*memory);
    return status == PL_OK ? PL_ERROR_MEMORY : status;
}

/* ---- Steps ---- */

static const char kick_and_drift[] = "for (int k = 0; k < 3; k++) {\n"
                                     "    V.i[k] += half_kick / mass * F.i[k];\n"
                                     "    P.i[k] += dt * V.i[k];\n"
                                     "}\n";
static const char kick[] = "for (int k = 0; k < 3; k++) V.i[k] += half_kick / mass * F.i[k];\n";
static const char sum_kinetic[] =
    "for (int k = 0; k < 3; k++) K[0] += half_energy * mass * V.i[k] * V.i[k];\n";

static pl_status create_loop(const motion *state, const char *name, const char *statements,
                             pl_access velocities, pl_loop **loop)
{
    char body[sizeof kick_and_drift + 64];
    snprintf(body, sizeof body, "const double mass = %s;\n%s", state->masses ? "M.i[0]" : "1",
             statements);
    TRY(pl_particle_loop_create(state->system, name, body, loop));
    if (state->masses)
        TRY(pl_loop_bind_dat(*loop, "M", state->masses, PL_READ));
    return pl_loop_bind_dat(*loop, "V", state->velocities, velocities);
}

static pl_status create_kick(const motion *state, const char *name, const char *statements,
                             pl_loop **loop)
{
    TRY(create_loop(state, name, statements, PL_RW, loop));
    TRY(pl_loop_bind_dat(*loop, "F", state->forces, PL_READ));
    return pl_loop_set_constant(*loop, "half_kick", 0.5 * state->time_step / state->units->kinetic);
}

pl_status motion_create_loops(motion *state)
{
    TRY(create_kick(state, "kick_and_drift", kick_and_drift, &state->kick_and_drift));
    TRY(pl_loop_bind_dat(state->kick_and_drift, "P", pl_system_positions(state->system), PL_RW));
    TRY(pl_loop_set_constant(state->kick_and_drift, "dt", state->time_step));
    TRY(create_kick(state, "kick", kick, &state->kick));
    TRY(create_loop(state, "sum_kinetic", sum_kinetic, PL_READ, &state->sum_kinetic));
    TRY(pl_loop_set_constant(state->sum_kinetic, "half_energy", 0.5 * state->units->kinetic));
    return pl_loop_bind_array(state->sum_kinetic, "K", state->kinetic, PL_INC_ZERO);
}

pl_status motion_step(const motion *state, pl_loop *forces)
{
    TRY(pl_loop_run(state->kick_and_drift));
    TRY(pl_loop_run(forces));
    return pl_loop_run(state->kick);
}

pl_status motion_sum_kinetic(const motion *state, double *kinetic_energy)
{
    TRY(pl_loop_run(state->sum_kinetic));
    return pl_array_get(state->kinetic, kinetic_energy, sizeof *kinetic_energy);
}

/* The motion of the centre of mass takes three degrees of freedom. */
double motion_temperature(const motion *state, double kinetic_energy)
{
    const double freedom = 3 * (double)(pl_particles_count(state->system) - 1);
    return freedom > 0 ? 2 * kinetic_energy / (freedom * state->units->boltzmann) : 0;
}

/* ---- Starting velocities ---- */

/* SplitMix64's mixing function. */
static uint64_t mix(uint64_t bits)
{
    bits += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static double draw_gaussian(uint64_t seed, int64_t id, int axis)
{
    const uint64_t first = mix(mix(mix(seed) + (uint64_t)id) + (uint64_t)axis), second = mix(first);
    const double radius = sqrt(-2 * log(0x1p-53 * (double)((first >> 11) + 1)));
    return radius * cos(2 * M_PI * 0x1p-53 * (double)(second >> 11));
}

/* This rank's rows. */
typedef struct {
    pl_system *system;
    size_t count;
    double *masses, *terms, (*velocities)[3];
    int64_t *ids;
} drawing;

/* Sums all ranks' terms in fixed point, where their order cannot change the result. */
static pl_status sum_terms(const drawing *rows, double *sum)
{
    double largest = 0;
    for (size_t row = 0; row < rows->count; row++)
        largest = fmax(largest, fabs(rows->terms[row]));
    TRY(pl_system_reduce(rows->system, PL_MAX, PL_F64, &largest, sizeof largest));
    int exponent;
    frexp(largest * (double)pl_particles_count(rows->system), &exponent);
    int64_t total = 0;
    for (size_t row = 0; row < rows->count; row++)
        total += llrint(ldexp(rows->terms[row], 62 - exponent));
    TRY(pl_system_reduce(rows->system, PL_INC, PL_I64, &total, sizeof total));
    *sum = ldexp((double)total, exponent - 62);
    return PL_OK;
}

static pl_status draw_axis(const drawing *rows, int axis, double total_mass)
{
    double momentum;
    for (size_t row = 0; row < rows->count; row++) {
        rows->velocities[row][axis] =
            draw_gaussian(pl_system_seed(rows->system), rows->ids[row], axis) /
            sqrt(rows->masses[row]);
        rows->terms[row] = rows->masses[row] * rows->velocities[row][axis];
    }
    TRY(sum_terms(rows, &momentum));
    for (size_t row = 0; row < rows->count; row++)
        rows->velocities[row][axis] -= momentum / total_mass;
    return PL_OK;
}

static pl_status draw(const motion *state, const drawing *rows, double temperature)
{
    const size_t count = rows->count;
    double total_mass, kinetic_energy;
    TRY(pl_dat_get_local(pl_system_ids(state->system), rows->ids, count * sizeof *rows->ids));
    if (state->masses)
        TRY(pl_dat_get_local(state->masses, rows->masses, count * sizeof *rows->masses));
    for (size_t row = 0; row < count; row++)
        rows->terms[row] = rows->masses[row] = state->masses ? rows->masses[row] : 1;
    TRY(sum_terms(rows, &total_mass));
    for (int axis = 0; axis < 3; axis++)
        TRY(draw_axis(rows, axis, total_mass));
    for (size_t row = 0; row < count; row++) {
        const double *v = rows->velocities[row];
        rows->terms[row] = 0.5 * rows->masses[row] * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    }
    TRY(sum_terms(rows, &kinetic_energy));
    const double scale =
        sqrt(temperature / motion_temperature(state, state->units->kinetic * kinetic_energy));
    for (size_t row = 0; row < count; row++)
        for (int axis = 0; axis < 3; axis++)
            rows->velocities[row][axis] *= scale;
    return pl_dat_set_local(state->velocities, rows->velocities, count * sizeof *rows->velocities);
}

pl_status motion_draw_velocities(const motion *state, double temperature)
{
    const size_t count = (size_t)pl_particles_count_local(state->system);
    void *memory;
    TRY(motion_allocate(state->system, count * (sizeof(double[5]) + sizeof(int64_t)), &memory));
    double *reals = memory;
    const drawing rows = {.system = state->system,
                          .count = count,
                          .masses = reals,
                          .terms = reals + count,
                          .velocities = (void *)(reals + 2 * count),
                          .ids = (void *)(reals + 5 * count)};
    const pl_status status = draw(state, &rows, temperature);
    free(memory);
    return status;
}
