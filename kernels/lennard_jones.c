/* The stock Lennard-Jones loop. Every name in a body must be bound, so the body is put together
 * from the pieces that the wanted shift and outputs need. */
#include "src/base/number.h"
#include "src/base/text.h"

#include <math.h>

static const char lennard_jones[] = {
#include "lennard_jones.body.inc"
};
static const char shift_energy[] = {
#include "shift_energy.body.inc"
};
static const char shift_force[] = {
#include "shift_force.body.inc"
};
static const char add_force[] = {
#include "add_force.body.inc"
};
static const char add_energy[] = {
#include "add_energy.body.inc"
};
static const char add_virial[] = {
#include "add_virial.body.inc"
};

typedef struct {
    double epsilon, sigma, cutoff;
    pl_shift shift;
    pl_dat *force;
    pl_array *energy, *virial;
} request;

#define REFUSE(...) PL_FAIL(PL_ERROR_ARGUMENT, "pl_lennard_jones_loop_create: " __VA_ARGS__)

static pl_status check_length(const char *name, double value)
{
    if (isfinite(value) && value > 0)
        return PL_OK;
    return REFUSE("`%s` is %s, but must be positive and finite", name,
                  pl_number_decimal(value).text);
}

static pl_status check_request(pl_system *system, const request *wanted)
{
    if (!isfinite(wanted->epsilon))
        return REFUSE("`epsilon` is not finite");
    PL_TRY(check_length("sigma", wanted->sigma));
    PL_TRY(check_length("cutoff", wanted->cutoff));
    if ((unsigned)wanted->shift > PL_SHIFT_FORCE)
        return REFUSE("`shift` is %d, which is not a pl_shift", (int)wanted->shift);
    if (wanted->energy && wanted->energy == wanted->virial)
        return REFUSE("`energy` and `virial` are the same array");
    if (!wanted->force)
        return PL_OK;
    if (wanted->force == pl_system_positions(system))
        return REFUSE("`force` is the positions");
    pl_type type;
    int components;
    PL_TRY(pl_dat_get_shape(wanted->force, &type, &components));
    if (components != 3 || (type != PL_F64 && type != PL_F32))
        return REFUSE("`force` must have 3 components of PL_F64 or PL_F32");
    return PL_OK;
}

static pl_status create_loop(pl_system *system, const request *wanted, pl_loop **loop)
{
    pl_text body = {0};
    pl_text_printf(
        &body, "%s%s%s%s%s%s", lennard_jones, wanted->shift != PL_SHIFT_NONE ? shift_energy : "",
        wanted->shift == PL_SHIFT_FORCE ? shift_force : "", wanted->force ? add_force : "",
        wanted->energy ? add_energy : "", wanted->virial ? add_virial : "");
    pl_status status = pl_text_status(&body);
    if (status == PL_OK)
        status = pl_pair_loop_create(system, "lennard_jones", body.data, wanted->cutoff, loop);
    pl_text_free(&body);
    return status;
}

static pl_status bind_names(pl_loop *loop, const request *wanted)
{
    const double epsilon = wanted->epsilon, s6 = pow(wanted->sigma / wanted->cutoff, 6);
    PL_TRY(pl_loop_set_constant(loop, "epsilon", epsilon));
    PL_TRY(pl_loop_set_constant(loop, "sigma", wanted->sigma));
    if (wanted->shift != PL_SHIFT_NONE)
        PL_TRY(pl_loop_set_constant(loop, "cutoff_energy", 4 * epsilon * s6 * (s6 - 1)));
    if (wanted->shift == PL_SHIFT_FORCE) {
        PL_TRY(pl_loop_set_constant(loop, "cutoff", wanted->cutoff));
        PL_TRY(pl_loop_set_constant(loop, "cutoff_force",
                                    24 * epsilon * s6 * (2 * s6 - 1) / wanted->cutoff));
    }
    if (wanted->force)
        PL_TRY(pl_loop_bind_dat(loop, "F", wanted->force, PL_INC_ZERO));
    if (wanted->energy)
        PL_TRY(pl_loop_bind_array(loop, "U", wanted->energy, PL_INC_ZERO));
    if (wanted->virial)
        PL_TRY(pl_loop_bind_array(loop, "W", wanted->virial, PL_INC_ZERO));
    return PL_OK;
}

pl_status pl_lennard_jones_loop_create(pl_system *system, double epsilon, double sigma,
                                       double cutoff, pl_shift shift, pl_dat *force,
                                       pl_array *energy, pl_array *virial, pl_loop **loop)
{
    PL_REQUIRE(loop);
    *loop = NULL;
    PL_REQUIRE(system);
    const request wanted = {epsilon, sigma, cutoff, shift, force, energy, virial};
    PL_TRY(check_request(system, &wanted));
    pl_loop *made;
    PL_TRY(create_loop(system, &wanted, &made));
    const pl_status status = bind_names(made, &wanted);
    if (status == PL_OK)
        *loop = made;
    else
        pl_loop_destroy(made);
    return status;
}
