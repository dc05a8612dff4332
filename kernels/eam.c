/* The embedded-atom method: a pass for the densities, and then one for the forces. */
#include "kernels/eam_file.h"
#include "kernels/potential.h"

#include <stdlib.h>
#include <string.h>

static const char eam_density[] = {
#include "eam_density.body.inc"
};
static const char eam_embedding[] = {
#include "eam_embedding.body.inc"
};
static const char eam_slope[] = {
#include "eam_slope.body.inc"
};
static const char eam_pair[] = {
#include "eam_pair.energy.inc"
};
static const char eam_force[] = {
#include "eam_force.energy.inc"
};
static const char eam_mass[] = {
#include "eam_mass.body.inc"
};

enum { SUM_DENSITY, SUM_EMBEDDING, FIND_SLOPE, SUM_PAIRS, FIND_FORCES, SET_MASSES };
enum { EMBEDDING, DENSITY, PAIR, PAIR_TABLE, MASSES };
enum { EMBEDDING_TERM, PAIR_TERM };

static pl_status run(pl_potential *potential)
{
    pl_loop **loops = potential->loops;
    PL_TRY(pl_loop_run(loops[SUM_DENSITY]));
    if (potential->outputs.energy) {
        PL_TRY(pl_loop_run(loops[SUM_EMBEDDING]));
        PL_TRY(pl_potential_collect_energy(potential, EMBEDDING_TERM));
        PL_TRY(pl_loop_run(loops[SUM_PAIRS]));
        PL_TRY(pl_potential_collect_energy(potential, PAIR_TERM));
    }
    if (!potential->outputs.force && !potential->outputs.virial)
        return PL_OK;
    PL_TRY(pl_loop_run(loops[FIND_SLOPE]));
    return pl_potential_run_energy_loop(potential, loops[FIND_FORCES], NO_TERM,
                                        potential->outputs.access);
}

/* The file, and which of its elements each type is. */
typedef struct {
    const char *path;
    pl_eam_file file;
    pl_dat *types;
    int type_count, elements[MAX_TYPES];
    void *work; /* room for any one array */
} alloy;

/* A funcfl file names no element, so any one name stands for it. */
static pl_status find_element(alloy *metal, const char *name, size_t length)
{
    pl_eam_file *file = &metal->file;
    if (!file->names[0][0] && length < sizeof file->names[0])
        memcpy(file->names[0], name, length);
    for (int element = 0; element < file->element_count; element++) {
        if (strlen(file->names[element]) == length && !memcmp(file->names[element], name, length)) {
            metal->elements[metal->type_count++] = element;
            return PL_OK;
        }
    }
    pl_set_error("%s has no element `%.*s`, only", metal->path, (int)length, name);
    for (int element = 0; element < file->element_count; element++)
        pl_set_error("%s %s", pl_last_error(), file->names[element]);
    return PL_ERROR_ARGUMENT;
}

static pl_status choose_elements(alloy *metal, const char *names)
{
    static const char separators[] = " \t,";
    for (; !names && metal->type_count < metal->file.element_count; metal->type_count++)
        metal->elements[metal->type_count] = metal->type_count;
    while (names && *(names += strspn(names, separators))) {
        if (metal->type_count == MAX_TYPES)
            return REFUSE("`elements` has more than %d names", MAX_TYPES);
        const size_t length = strcspn(names, separators);
        PL_TRY(find_element(metal, names, length));
        names += length;
    }
    if (!metal->type_count)
        return REFUSE("`elements` is empty");
    if (!metal->types && metal->type_count > 1)
        return REFUSE("%s gives %d types, so give `types`, or name one element in `elements`",
                      metal->path, metal->type_count);
    return PL_OK;
}

static pl_status read_alloy(alloy *metal, const char *names)
{
    PL_TRY(pl_eam_file_read(metal->path, &metal->file));
    PL_TRY(choose_elements(metal, names));
    const int64_t row = metal->file.embedding.count + metal->file.density.count + metal->type_count;
    metal->work = calloc((size_t)(row * metal->type_count), sizeof(double));
    return metal->work ? PL_OK : PL_OUT_OF_MEMORY();
}

static pl_status arrange_by_type(pl_system *system, const alloy *metal,
                                 const pl_eam_tables *by_element, pl_array **array)
{
    const int64_t count = by_element->count;
    for (int type = 0; type < metal->type_count; type++)
        memcpy((double *)metal->work + type * count,
               by_element->samples + metal->elements[type] * count, (size_t)count * sizeof(double));
    return pl_stock_array_create(system, PL_F64, metal->type_count * count, metal->work, array);
}

static int count_pair_tables(const alloy *metal)
{
    return pl_eam_pair_table(metal->file.element_count, 0);
}

static pl_status create_arrays(pl_potential *potential, alloy *metal)
{
    pl_system *system = potential->system;
    pl_array **arrays = potential->arrays;
    pl_eam_file *file = &metal->file;
    PL_TRY(arrange_by_type(system, metal, &file->embedding, &arrays[EMBEDDING]));
    PL_TRY(arrange_by_type(system, metal, &file->density, &arrays[DENSITY]));
    PL_TRY(arrange_by_type(system, metal, &(pl_eam_tables){1, 0, file->masses}, &arrays[MASSES]));
    PL_TRY(pl_stock_array_create(system, PL_F64, count_pair_tables(metal) * file->pair.count,
                                 file->pair.samples, &arrays[PAIR]));
    const int types = metal->type_count;
    int32_t *tables = metal->work;
    for (int n = 0; n < types * types; n++)
        tables[n] = pl_eam_pair_table(metal->elements[n / types], metal->elements[n % types]);
    return pl_stock_array_create(system, PL_I32, types * types, tables, &arrays[PAIR_TABLE]);
}

static pl_status bind_spline(pl_loop *loop, const char *symbol, pl_array *samples, int count,
                             const pl_eam_tables *tables)
{
    return pl_loop_bind_spline(loop, symbol, samples, count, 0,
                               (double)(tables->count - 1) * tables->spacing);
}

/* A binding may go unused, so every loop has all the tables. */
static pl_status add_loop(pl_potential *potential, const alloy *metal, int which)
{
    static const struct {
        const char *name, *body;
        pl_loop_kind kind;
        pl_access site;
    } loops[] = {
        [SUM_DENSITY] = {"eam_density", eam_density, PAIR_LOOP, PL_INC_ZERO},
        [SUM_EMBEDDING] = {"eam_embedding", eam_embedding, PARTICLE_LOOP, PL_READ},
        [FIND_SLOPE] = {"eam_slope", eam_slope, PARTICLE_LOOP, PL_RW},
        [SUM_PAIRS] = {"eam_pair", eam_pair, ENERGY_LOOP, PL_READ},
        [FIND_FORCES] = {"eam_force", eam_force, ENERGY_LOOP, PL_READ},
        [SET_MASSES] = {"eam_mass", eam_mass, PARTICLE_LOOP, PL_READ},
    };
    const pl_eam_file *file = &metal->file;
    const pl_recipe recipe = {loops[which].kind, loops[which].name, {loops[which].body},
                              file->cutoff,      .typed = true,     .types = metal->types};
    PL_TRY(pl_stock_loop_create(potential->system, &recipe, &potential->loops[which]));
    pl_loop *loop = potential->loops[which];
    pl_array **arrays = potential->arrays;
    PL_TRY(bind_spline(loop, "EMBEDDING", arrays[EMBEDDING], metal->type_count, &file->embedding));
    PL_TRY(bind_spline(loop, "DENSITY", arrays[DENSITY], metal->type_count, &file->density));
    PL_TRY(bind_spline(loop, "PAIR", arrays[PAIR], count_pair_tables(metal), &file->pair));
    PL_TRY(pl_loop_bind_table(loop, "PAIR_TABLE", arrays[PAIR_TABLE]));
    return pl_loop_bind_dat(loop, "SITE", potential->site, loops[which].site);
}

static pl_status set_masses(pl_potential *potential, pl_dat *masses)
{
    pl_loop *loop = potential->loops[SET_MASSES];
    PL_TRY(pl_loop_bind_array(loop, "BY_TYPE", potential->arrays[MASSES], PL_READ));
    PL_TRY(pl_loop_bind_dat(loop, "MASS", masses, PL_WRITE));
    return pl_loop_run(loop);
}

static pl_status build(pl_system *system, alloy *metal, const char *names, pl_dat *masses,
                       pl_potential **potential)
{
    static const pl_potential_kind kind = {sizeof(pl_potential), {"embedding", "pair"}, run, NULL};
    PL_TRY(pl_stock_check_real(system, "masses", masses, 1));
    PL_TRY(pl_stock_agree(system, read_alloy(metal, names)));
    PL_TRY(pl_stock_check_types(system, metal->types, metal->type_count));
    PL_TRY(pl_potential_start(system, &kind, potential));
    pl_potential *made = *potential;
    made->cutoff = metal->file.cutoff;
    PL_TRY(pl_dat_create_private(system, PL_F64, 1, &made->site));
    PL_TRY(create_arrays(made, metal));
    for (int which = SUM_DENSITY; which <= SET_MASSES; which++)
        PL_TRY(add_loop(made, metal, which));
    PL_TRY(pl_loop_bind_array(made->loops[SUM_EMBEDDING], "U", made->loop_energy, PL_INC_ZERO));
    PL_TRY(pl_loop_set_outputs(made->loops[SUM_PAIRS], NULL, made->loop_energy, NULL, PL_INC_ZERO));
    return masses ? set_masses(made, masses) : PL_OK;
}

pl_status pl_eam_create(pl_system *system, const char *path, const char *elements, pl_dat *types,
                        pl_dat *masses, pl_potential **potential)
{
    REQUIRE_SYSTEM_AND(potential);
    PL_REQUIRE(path);
    alloy metal = {.path = path, .types = types};
    const pl_status status = build(system, &metal, elements, masses, potential);
    pl_eam_file_free(&metal.file);
    free(metal.work);
    return pl_potential_finish(__func__, status, potential);
}
