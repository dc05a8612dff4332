/* The configuration that a subcommand starts from: its flags, reading it, and its dats. */
#include "input.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char input_help[] =
    "  --format NAME        auto, xyz, lammps, h5md or checkpoint (default auto)\n"
    "  --frame N            which frame to read (default 0, the first)\n"
    "  --atom-style NAME    of a LAMMPS data file: atomic, charge, bond, angle, molecular or full\n"
    "  --group NAME         which of an H5MD file's groups of particles to read\n"
    "  --box LX,LY,LZ[,XY,XZ,YZ]\n"
    "                       a periodic box, in place of the file's\n"
    "  --periodic AXES      which axes are periodic, as in xy, or none (default the file's)\n";

static int parse_box(const char *text, pl_box *box)
{
    double values[6] = {0};
    int count = 0;
    bool valid = true;
    char *end = NULL;
    for (const char *at = text; valid && (!end || *end); at = end + 1) {
        const double value = strtod(at, &end);
        valid = count < 6 && end != at && (*end == ',' || !*end) && isfinite(value);
        if (valid)
            values[count++] = value;
    }
    if (!valid || (count != 3 && count != 6))
        return CLI_MISUSE("--box must be LX,LY,LZ or LX,LY,LZ,XY,XZ,YZ, not `%s`", text);
    if (values[0] <= 0 || values[1] <= 0 || values[2] <= 0)
        return CLI_MISUSE("--box must have positive LX, LY and LZ, not `%s`", text);
    *box = (pl_box){.vectors = {{values[0], 0, 0},
                                {values[3], values[1], 0},
                                {values[4], values[5], values[2]}},
                    .periodic = {true, true, true}};
    return EXIT_SUCCESS;
}

static int check_axes(const char *text)
{
    if (strcmp(text, "none") == 0 || (*text && !text[strspn(text, "xyz")]))
        return EXIT_SUCCESS;
    return CLI_MISUSE("--periodic must be some of the letters xyz, or none, not `%s`", text);
}

/* The library refuses as an argument what the flags chose: a frame, a group, a style, a box. */
static int check_choice(pl_status status)
{
    return status == PL_ERROR_ARGUMENT ? CLI_MISUSE("%s", pl_last_error()) : cli_check(status);
}

int input_read(const input_flags *flags, const char *path, pl_system *system)
{
    pl_box box;
    if (flags->box)
        TRY(parse_box(flags->box, &box));
    if (flags->periodic)
        TRY(check_axes(flags->periodic));
    TRY(check_choice(pl_system_read(system, path,
                                    (const char *[]){"format", flags->format, "frame", flags->frame,
                                                     "atom-style", flags->atom_style, "group",
                                                     flags->group, NULL})));
    if (!flags->box)
        TRY(cli_check(pl_system_get_box(system, &box)));
    for (int axis = 0; flags->periodic && axis < 3; axis++)
        box.periodic[axis] = strchr(flags->periodic, 'x' + axis) != NULL;
    if (!flags->periodic && !box.periodic[0] && !box.periodic[1] && !box.periodic[2])
        warnx("note: %s has no periodic box, so the system is open; --box gives one", path);
    if (pl_system_find_array(system, "bonds"))
        warnx("note: the bonds of %s exert no force, and exclude no pairs", path);
    return check_choice(pl_system_set_box(system, &box));
}

double input_volume(const pl_system *system)
{
    pl_box box;
    if (pl_system_get_box(system, &box) != PL_OK ||
        !(box.periodic[0] && box.periodic[1] && box.periodic[2]))
        return NAN;
    const double *a = box.vectors[0], *b = box.vectors[1], *c = box.vectors[2];
    return fabs(a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
                a[2] * (b[0] * c[1] - b[1] * c[0]));
}

int input_get_dat(pl_system *system, const char *name, int components, pl_dat **dat)
{
    *dat = pl_system_find_dat(system, name);
    if (!*dat)
        return cli_check(pl_dat_create(system, name, PL_F64, components, dat));
    pl_type type;
    int found;
    TRY(cli_check(pl_dat_get_shape(*dat, &type, &found)));
    if (type != PL_F64 || found != components)
        return CLI_FAIL("the file's %s must be real numbers, %d a particle", name, components);
    return EXIT_SUCCESS;
}

static bool is_total(const pl_array *array)
{
    pl_type type;
    int64_t length;
    return pl_array_get_shape(array, &type, &length) == PL_OK && type == PL_F64 && length == 1;
}

pl_status input_get_total(pl_system *system, const char *name, pl_array **array)
{
    *array = pl_system_find_array(system, name);
    if (*array && is_total(*array))
        return PL_OK;
    if (!*array && !pl_system_find_dat(system, name))
        return pl_array_create(system, name, PL_F64, 1, array);
    char other[256];
    if (snprintf(other, sizeof other, "system_%s", name) >= (int)sizeof other)
        return pl_array_create(system, name, PL_F64, 1, array);
    return input_get_total(system, other, array);
}

pl_status input_add_identities(pl_system *system, pl_trajectory *trajectory)
{
    static const char *const names[] = {"types", "masses",     "charges",   "molecules",
                                        "bonds", "bond_types", "type_names"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        pl_dat *dat = pl_system_find_dat(system, names[k]);
        pl_array *array = pl_system_find_array(system, names[k]);
        if (dat)
            TRY(pl_trajectory_add_dat(trajectory, dat, PL_ONCE));
        if (array)
            TRY(pl_trajectory_add_array(trajectory, array, PL_ONCE));
    }
    return PL_OK;
}
