/* Pair potentials and bonds that are one formula in r. */
#include "kernels/setup.h"

#include <math.h>

static const char lennard_jones[] = {
#include "lennard_jones.energy.inc"
};
static const char morse[] = {
#include "morse.energy.inc"
};
static const char buckingham[] = {
#include "buckingham.energy.inc"
};
static const char yukawa[] = {
#include "yukawa.energy.inc"
};
static const char harmonic[] = {
#include "harmonic.energy.inc"
};
static const char fene[] = {
#include "fene.energy.inc"
};

typedef struct {
    const char *name, *energy;
    const pl_parameter *parameters;
    double cutoff;
    pl_shift shift;
    pl_dat *bonds;
} formula;

static pl_status build(pl_system *system, const formula *wanted, pl_loop **loop)
{
    PL_TRY(pl_stock_check_parameters(wanted->parameters));
    PL_TRY(pl_energy_loop_create(system, wanted->name, wanted->energy, wanted->cutoff,
                                 wanted->shift, loop));
    PL_TRY(pl_stock_set_parameters(*loop, wanted->parameters, pl_loop_set_constant));
    return wanted->bonds ? pl_loop_set_bonds(*loop, wanted->bonds) : PL_OK;
}

#define CREATE(...) pl_stock_finish(__func__, build(system, &(formula){__VA_ARGS__}, loop), loop)

pl_status pl_lennard_jones_create(pl_system *system, double epsilon, double sigma, double cutoff,
                                  pl_shift shift, pl_loop **loop)
{
    REQUIRE_SYSTEM_AND(loop);
    return CREATE("lennard_jones", lennard_jones,
                  PARAMETERS(PARAMETER(epsilon, ANY_SIGN), PARAMETER(sigma, POSITIVE)), cutoff,
                  shift, NULL);
}

pl_status pl_wca_create(pl_system *system, double epsilon, double sigma, pl_loop **loop)
{
    REQUIRE_SYSTEM_AND(loop);
    return CREATE("wca", lennard_jones,
                  PARAMETERS(PARAMETER(epsilon, ANY_SIGN), PARAMETER(sigma, A_CUTOFF)),
                  pow(2, 1.0 / 6) * sigma, PL_SHIFT_ENERGY, NULL);
}

pl_status pl_morse_create(pl_system *system, double depth, double alpha, double length,
                          double cutoff, pl_shift shift, pl_loop **loop)
{
    REQUIRE_SYSTEM_AND(loop);
    return CREATE("morse", morse,
                  PARAMETERS(PARAMETER(depth, ANY_SIGN), PARAMETER(alpha, POSITIVE),
                             PARAMETER(length, NOT_NEGATIVE)),
                  cutoff, shift, NULL);
}

pl_status pl_buckingham_create(pl_system *system, double repulsion, double length,
                               double dispersion, double cutoff, pl_shift shift, pl_loop **loop)
{
    REQUIRE_SYSTEM_AND(loop);
    return CREATE("buckingham", buckingham,
                  PARAMETERS(PARAMETER(repulsion, ANY_SIGN), PARAMETER(length, POSITIVE),
                             PARAMETER(dispersion, ANY_SIGN)),
                  cutoff, shift, NULL);
}

pl_status pl_yukawa_create(pl_system *system, double strength, double kappa, double cutoff,
                           pl_shift shift, pl_loop **loop)
{
    REQUIRE_SYSTEM_AND(loop);
    return CREATE("yukawa", yukawa,
                  PARAMETERS(PARAMETER(strength, ANY_SIGN), PARAMETER(kappa, NOT_NEGATIVE)), cutoff,
                  shift, NULL);
}

pl_status pl_harmonic_bond_create(pl_system *system, pl_dat *bonds, double stiffness, double length,
                                  double max_length, pl_loop **loop)
{
    REQUIRE_SYSTEM_AND(loop);
    PL_REQUIRE(bonds);
    if (max_length <= length)
        return REFUSE("%s: `max_length` must be greater than `length`", __func__);
    return CREATE("harmonic_bond", harmonic,
                  PARAMETERS(PARAMETER(stiffness, ANY_SIGN), PARAMETER(length, NOT_NEGATIVE),
                             PARAMETER(max_length, A_CUTOFF)),
                  max_length, PL_SHIFT_NONE, bonds);
}

pl_status pl_fene_bond_create(pl_system *system, pl_dat *bonds, double stiffness, double max_length,
                              pl_loop **loop)
{
    REQUIRE_SYSTEM_AND(loop);
    PL_REQUIRE(bonds);
    return CREATE("fene_bond", fene,
                  PARAMETERS(PARAMETER(stiffness, ANY_SIGN), PARAMETER(max_length, A_CUTOFF)),
                  max_length, PL_SHIFT_NONE, bonds);
}
