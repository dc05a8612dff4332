/* `pairloop eval`: the pairs, energy, virial and forces of one configuration. */
#include "commands.h"
#include "input.h"
#include "interaction.h"
#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: pairloop eval FILE --potential lj --cutoff RC [FLAG...]\n"
    "Prints the particles, pairs, energy and virial (the sum of -r u'(r)) of an XYZ, LAMMPS\n"
    "data or H5MD file.\n"
    "\n"
    "Examples:\n"
    "  pairloop eval liquid.data --potential lj --cutoff 2.5 --forces forces.xyz\n"
    "  pairloop eval liquid.data --energy 'exp(-2 * r) / r' --cutoff 4 --shift force\n"
    "  pairloop eval plain.xyz --potential lj --cutoff 3 --box 10,10,10 --tail --json\n"
    "\n"
    "  --tail               also print the long-range correction to the energy\n"
    "  --forces FILE        write the particles and their forces, as .xyz or .h5md\n"
    "  --overwrite          replace that file if it exists\n";

typedef struct {
    cli_arguments arguments;
    input_flags input;
    interaction pair;
    interaction_forces made;
    const char *forces;
    bool tail, overwrite;
} request;

typedef struct {
    int64_t particles, pairs;
    double energy, virial, tail;
} totals;

static int parse_request(int argc, char **argv, request *wanted)
{
    const cli_flag flags[] = {
        INPUT_FLAGS(wanted->input),        INTERACTION_FLAGS(wanted->pair.flags),
        {"forces", &wanted->forces, NULL}, {"overwrite", NULL, &wanted->overwrite},
        {"tail", NULL, &wanted->tail},     {0}};
    TRY(cli_parse(argc, argv, flags, &wanted->arguments));
    if (wanted->arguments.help)
        return EXIT_SUCCESS;
    if (!wanted->arguments.operand)
        return CLI_MISUSE("eval needs a FILE");
    if (wanted->tail &&
        (!wanted->pair.flags.potential || strcmp(wanted->pair.flags.potential, "lj") != 0))
        return CLI_MISUSE("--tail goes with --potential lj");
    return interaction_parse(&wanted->pair, "eval");
}

static pl_status count_pairs(pl_system *system, double cutoff, int64_t *pairs)
{
    pl_array *count;
    pl_loop *loop;
    int64_t ordered;
    TRY(pl_array_create_private(system, PL_I64, 1, &count));
    TRY(pl_pair_loop_create(system, "count_pairs", "count[0] += 1;", cutoff, &loop));
    TRY(pl_loop_bind_array(loop, "count", count, PL_INC_ZERO));
    TRY(pl_loop_run(loop));
    TRY(pl_array_get(count, &ordered, sizeof ordered));
    *pairs = ordered / 2;
    return PL_OK;
}

static void print_totals(const request *wanted, const totals *result)
{
    if (wanted->arguments.json) {
        printf("{\"particles\": %" PRId64 ", \"pairs\": %" PRId64, result->particles,
               result->pairs);
        json_print_member("energy", result->energy);
        json_print_member("virial", result->virial);
        if (wanted->tail)
            json_print_member("tail", result->tail);
        puts("}");
        return;
    }
    printf("particles %" PRId64 "\npairs %" PRId64 "\nenergy %.17g\nvirial %.17g\n",
           result->particles, result->pairs, result->energy, result->virial);
    if (wanted->tail)
        printf("tail %.17g\n", result->tail);
}

static pl_status write_forces(pl_system *system, const char *path, pl_dat *forces)
{
    pl_trajectory *file;
    TRY(pl_trajectory_open(system, path, (const char *[]){"mode", "overwrite", NULL}, &file));
    pl_status status = input_add_identities(system, file);
    if (status == PL_OK)
        status = pl_trajectory_add_dat(file, forces, PL_EACH_FRAME);
    if (status == PL_OK)
        status = pl_trajectory_write(file, 0);
    pl_trajectory_close(file);
    return status;
}

static int evaluate(request *wanted, pl_system **made)
{
    const char *path = wanted->arguments.operand;
    interaction *pair = &wanted->pair;
    TRY(cli_create_system(&wanted->arguments, made));
    pl_system *system = *made;
    if (wanted->forces)
        TRY(cli_check_is_new(system, wanted->forces, wanted->overwrite));
    TRY(interaction_read_body(pair, system));
    TRY(input_read(&wanted->input, path, system));
    if (wanted->tail && isnan(input_volume(system)))
        return CLI_MISUSE("--tail needs a fully periodic box, and %s has none; give --box", path);

    totals result = {.particles = pl_particles_count(system)};
    const interaction_outputs *outputs = &wanted->made.outputs;
    TRY(interaction_create(pair, system, NULL, &wanted->made));
    TRY(cli_check(interaction_run(pair, &wanted->made, true)));
    TRY(cli_check(interaction_get_sums(pair, outputs, &result.energy, &result.virial)));
    TRY(cli_check(count_pairs(system, pair->cutoff, &result.pairs)));
    if (wanted->tail)
        TRY(cli_check(pl_system_measure_lennard_jones_tail(system, NULL, 1, &pair->epsilon,
                                                           &pair->sigma, &pair->cutoff,
                                                           &result.tail, &(double){0})));
    print_totals(wanted, &result);
    const bool bad_energy = interaction_gives_energy(pair) && !isfinite(result.energy);
    if (bad_energy || (interaction_gives_virial(pair) && !isfinite(result.virial)))
        return CLI_FAIL(
            "%s: the %s is not finite: two particles or their periodic images coincide, or nearly",
            path, bad_energy ? "energy" : "virial");
    return wanted->forces ? cli_check(write_forces(system, wanted->forces, outputs->forces))
                          : EXIT_SUCCESS;
}

int cli_eval(int argc, char **argv)
{
    request wanted = {0};
    TRY(parse_request(argc, argv, &wanted));
    if (wanted.arguments.help)
        return interaction_print_help(help);
    pl_system *system;
    const int code = evaluate(&wanted, &system);
    pl_potential_destroy(wanted.made.potential);
    cli_destroy_system(&wanted.arguments, system);
    free(wanted.pair.body);
    return code;
}
