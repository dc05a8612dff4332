/* The handle of a potential of several loops: its outputs, runs and terms. */
#include "kernels/potential.h"

#include <stdlib.h>
#include <string.h>

/* Leaves an empty handle. */
static void release(void *context)
{
    pl_potential *potential = context;
    for (int n = 0; n < MAX_OUTPUTS; n++)
        pl_watch_stop(&potential->outputs.watches[n]);
    for (int n = 0; n < MAX_LOOPS; n++)
        pl_loop_destroy(potential->loops[n]);
    for (int n = 0; n < MAX_ARRAYS; n++)
        pl_array_destroy(potential->arrays[n]);
    pl_array_destroy(potential->loop_energy);
    pl_array_destroy(potential->loop_virial);
    pl_dat_destroy(potential->site);
    if (potential->kind->release)
        potential->kind->release(potential);
    potential->system = NULL;
}

pl_status pl_potential_start(pl_system *system, const pl_potential_kind *kind,
                             pl_potential **potential)
{
    pl_potential *made = *potential = calloc(1, kind->bytes);
    if (!made)
        return pl_stock_agree(system, PL_OUT_OF_MEMORY());
    *made = (pl_potential){.kind = kind, .system = system};
    pl_watch_start(&made->watch, system, release, made);
    PL_TRY(pl_stock_agree(system, PL_OK));
    PL_TRY(pl_stock_array_create(system, PL_F64, 1, NULL, &made->loop_energy));
    return pl_stock_array_create(system, PL_F64, 6, NULL, &made->loop_virial);
}

pl_status pl_potential_finish(const char *call, pl_status status, pl_potential **potential)
{
    if (status != PL_OK) {
        pl_potential_destroy(*potential);
        *potential = NULL;
    }
    return pl_stock_blame(call, status);
}

void pl_potential_destroy(pl_potential *potential)
{
    if (!potential)
        return;
    pl_watch_stop(&potential->watch);
    if (potential->system)
        release(potential);
    free(potential);
}

double pl_potential_cutoff(const pl_potential *potential)
{
    return potential ? potential->cutoff : 0;
}

static pl_status check_system(const pl_system *system)
{
    return system ? PL_OK : REFUSE("the system of `potential` has been destroyed");
}

static pl_status check_outputs(pl_system *system, const pl_dat *force, const pl_array *energy,
                               const pl_array *virial, pl_access access)
{
    PL_TRY(check_system(system));
    PL_TRY(pl_stock_check_array(system, "energy", energy));
    if (access != PL_INC && access != PL_INC_ZERO)
        return REFUSE("`access` must be PL_INC or PL_INC_ZERO");
    if (force == pl_system_positions(system))
        return REFUSE("`force` is the positions");
    if (energy && energy == virial)
        return REFUSE("`energy` and `virial` are the same array");
    pl_type type = PL_F64;
    int64_t length = 1;
    if (energy)
        PL_TRY(pl_array_get_shape(energy, &type, &length));
    if (type != PL_F64 || length != 1)
        return REFUSE("`energy` must be one value of PL_F64");
    if (virial)
        PL_TRY(pl_stock_check_virial(system, virial, &length));
    return pl_stock_check_real(system, "force", force, 3);
}

pl_status pl_potential_set_outputs(pl_potential *potential, pl_dat *force, pl_array *energy,
                                   pl_array *virial, pl_access access)
{
    PL_REQUIRE(potential);
    PL_TRY(
        pl_stock_blame(__func__, check_outputs(potential->system, force, energy, virial, access)));
    potential->outputs.force = force;
    potential->outputs.energy = energy;
    potential->outputs.virial = virial;
    potential->outputs.access = access;
    const void *const outputs[MAX_OUTPUTS] = {force, energy, virial};
    for (int n = 0; n < MAX_OUTPUTS; n++)
        pl_watch_start(&potential->outputs.watches[n], outputs[n], NULL, NULL);
    return PL_OK;
}

pl_status pl_potential_collect_energy(pl_potential *potential, int term)
{
    return pl_array_get(potential->loop_energy, &potential->terms[term], sizeof(double));
}

pl_status pl_potential_collect_virial(pl_potential *potential)
{
    double share[6];
    PL_TRY(pl_array_get(potential->loop_virial, share, sizeof share));
    for (int n = 0; n < 6; n++)
        potential->virial[n] += share[n];
    return PL_OK;
}

pl_status pl_potential_run_energy_loop(pl_potential *potential, pl_loop *loop, int term,
                                       pl_access access)
{
    pl_array *energy = potential->outputs.energy && term != NO_TERM ? potential->loop_energy : NULL;
    pl_array *virial = potential->outputs.virial ? potential->loop_virial : NULL;
    if (!potential->outputs.force && !energy && !virial)
        return PL_OK;
    /* One access covers all of a loop's outputs, and only the force may need to keep its values. */
    static const double zeros[6];
    if (energy)
        PL_TRY(pl_array_set(energy, zeros, sizeof *zeros));
    if (virial)
        PL_TRY(pl_array_set(virial, zeros, sizeof zeros));
    PL_TRY(pl_loop_set_outputs(loop, potential->outputs.force, energy, virial, access));
    PL_TRY(pl_loop_run(loop));
    if (energy)
        PL_TRY(pl_potential_collect_energy(potential, term));
    return virial ? pl_potential_collect_virial(potential) : PL_OK;
}

static pl_status deliver(pl_array *array, pl_access access, const double *values, int64_t length)
{
    double totals[9] = {0};
    const size_t bytes = (size_t)length * sizeof *totals;
    if (access == PL_INC)
        PL_TRY(pl_array_get(array, totals, bytes));
    for (int n = 0; n < length; n++)
        totals[n] += values[n];
    return pl_array_set(array, totals, bytes);
}

static pl_status deliver_virial(const pl_potential *potential)
{
    int64_t length;
    PL_TRY(pl_stock_check_virial(potential->system, potential->outputs.virial, &length));
    const double *w = potential->virial, trace = w[0] + w[1] + w[2];
    const double rows[9] = {w[0], w[3], w[4], w[3], w[1], w[5], w[4], w[5], w[2]};
    const double *tensor = length == 6 ? w : rows;
    return deliver(potential->outputs.virial, potential->outputs.access,
                   length == 1 ? &trace : tensor, length);
}

pl_status pl_potential_run(pl_potential *potential)
{
    PL_REQUIRE(potential);
    PL_TRY(pl_stock_blame(__func__, check_system(potential->system)));
    for (int n = 0; n < MAX_OUTPUTS; n++)
        if (potential->outputs.watches[n].is_destroyed)
            return REFUSE("%s: an output of `potential` has been destroyed", __func__);
    if (!potential->outputs.force && !potential->outputs.energy && !potential->outputs.virial)
        return REFUSE("%s: there are no outputs; call pl_potential_set_outputs", __func__);
    potential->has_terms = false;
    memset(potential->terms, 0, sizeof potential->terms);
    memset(potential->virial, 0, sizeof potential->virial);
    PL_TRY(potential->kind->run(potential));
    if (potential->outputs.virial)
        PL_TRY(deliver_virial(potential));
    if (!potential->outputs.energy)
        return PL_OK;
    double energy = 0;
    for (int term = 0; term < MAX_TERMS; term++)
        energy += potential->terms[term];
    potential->has_terms = true;
    return deliver(potential->outputs.energy, potential->outputs.access, &energy, 1);
}

pl_status pl_potential_get_term(const pl_potential *potential, const char *name, double *energy)
{
    PL_REQUIRE(potential);
    PL_REQUIRE(name);
    PL_REQUIRE(energy);
    if (!potential->has_terms)
        return REFUSE("%s: the latest run, if any, gave no energy", __func__);
    for (int term = 0; term < MAX_TERMS && potential->kind->terms[term]; term++) {
        if (strcmp(name, potential->kind->terms[term]) == 0) {
            *energy = potential->terms[term];
            return PL_OK;
        }
    }
    return REFUSE("%s: the potential has no term \"%s\"", __func__, name);
}
