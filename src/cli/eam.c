/* The stock EAM potential on a file's particles. */
#include "eam.h"

#include <string.h>

enum { MOST_NAME_BYTES = 8192 };

/* Files count types from 1, and the library from 0. */
static pl_status renumber_types(pl_system *system, pl_dat *given, pl_dat **types)
{
    pl_loop *loop;
    TRY(pl_dat_create_private(system, PL_I32, 1, types));
    TRY(pl_particle_loop_create(system, "renumber_types", "T.i[0] = given.i[0] - 1;", &loop));
    TRY(pl_loop_bind_dat(loop, "given", given, PL_READ));
    TRY(pl_loop_bind_dat(loop, "T", *types, PL_WRITE));
    return pl_loop_run(loop);
}

/* The species of the types, separated by spaces. Left empty if the file has none. */
static pl_status list_species(pl_system *system, char names[MOST_NAME_BYTES + 1])
{
    pl_array *array = pl_system_find_array(system, "type_names");
    pl_type type = PL_F64;
    int64_t length = 0;
    int32_t bytes[MOST_NAME_BYTES];
    if (array)
        TRY(pl_array_get_shape(array, &type, &length));
    if (type != PL_I32 || length > MOST_NAME_BYTES)
        return PL_OK;
    TRY(pl_array_get(array, bytes, (size_t)length * sizeof *bytes));
    for (int64_t k = 0; k < length; k++)
        names[k] = (char)(bytes[k] ? bytes[k] : ' ');
    return PL_OK;
}

int eam_create(pl_system *system, const char *path, const char *elements, pl_dat *masses,
               pl_potential **potential)
{
    char species[MOST_NAME_BYTES + 1] = "";
    pl_dat *given = pl_system_find_dat(system, "types"), *types = NULL;
    if (given)
        TRY(cli_check(renumber_types(system, given, &types)));
    TRY(cli_check(list_species(system, species)));
    if (!elements && species[strspn(species, " ")])
        elements = species;
    if (pl_eam_create(system, path, elements, types, masses, potential) == PL_OK)
        return EXIT_SUCCESS;
    return CLI_FAIL("%s%s", pl_last_error(),
                    strstr(pl_last_error(), "element") ? "; --elements names one for each type"
                                                       : "");
}
