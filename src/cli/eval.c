/* `pairloop eval`: the pairs, energy and virial of one configuration. */
#include "arguments.h"
#include "commands.h"
#include "json.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: pairloop eval FILE --potential lj --cutoff RC [FLAG...]\n"
    "Prints the particles, pairs, energy and virial (the sum of -r u'(r)) of an XYZ file.\n"
    "\n"
    "Examples:\n"
    "  pairloop eval liquid.xyz --potential lj --cutoff 2.5\n"
    "  pairloop eval plain.xyz --potential lj --cutoff 3 --box 10,10,10 --tail --json\n"
    "\n"
    "  --potential lj       u(r) = 4 epsilon ((sigma/r)^12 - (sigma/r)^6)\n"
    "  --cutoff RC          pairs closer than this interact\n"
    "  --sigma LENGTH       (default 1)\n"
    "  --epsilon ENERGY     (default 1)\n"
    "  --shift NAME         what vanishes at the cutoff: none, energy or force (default none)\n"
    "  --tail               also print the long-range correction to the energy\n"
    "  --box LX,LY,LZ[,XY,XZ,YZ]\n"
    "                       a periodic box, in place of the file's\n"
    "  --frame N            which frame to read (default 0, the first)\n";

typedef struct {
    cli_arguments arguments;
    double cutoff, sigma, epsilon;
    pl_shift shift;
    int64_t frame;
    bool tail, has_box;
    pl_box box;
} request;

typedef struct {
    int64_t particles, pairs;
    double energy, virial, tail;
} totals;

static int parse_shift(const char *text, pl_shift *shift)
{
    static const char *const names[] = {
        [PL_SHIFT_NONE] = "none", [PL_SHIFT_ENERGY] = "energy", [PL_SHIFT_FORCE] = "force"};
    for (*shift = PL_SHIFT_NONE; *shift <= PL_SHIFT_FORCE; ++*shift)
        if (strcmp(text, names[*shift]) == 0)
            return EXIT_SUCCESS;
    return CLI_MISUSE("--shift must be none, energy or force, not `%s`", text);
}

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

static int parse_request(int argc, char **argv, request *wanted)
{
    const char *potential = NULL, *cutoff = NULL, *box = NULL;
    const char *sigma = "1", *epsilon = "1", *shift = "none", *frame = "0";
    const cli_flag flags[] = {
        {"potential", &potential, NULL}, {"cutoff", &cutoff, NULL},     {"sigma", &sigma, NULL},
        {"epsilon", &epsilon, NULL},     {"shift", &shift, NULL},       {"box", &box, NULL},
        {"frame", &frame, NULL},         {"tail", NULL, &wanted->tail}, {0}};
    TRY(cli_parse(argc, argv, flags, &wanted->arguments));
    if (wanted->arguments.help)
        return EXIT_SUCCESS;
    if (!wanted->arguments.operand)
        return CLI_MISUSE("eval needs a FILE");
    if (!potential)
        return CLI_MISUSE("eval needs --potential lj");
    if (strcmp(potential, "lj") != 0)
        return CLI_MISUSE("--potential must be lj, not `%s`", potential);
    if (!cutoff)
        return CLI_MISUSE("eval needs --cutoff RC");
    TRY(cli_parse_positive("cutoff", cutoff, &wanted->cutoff));
    TRY(cli_parse_positive("sigma", sigma, &wanted->sigma));
    TRY(cli_parse_real("epsilon", epsilon, &wanted->epsilon));
    TRY(cli_parse_integer("frame", frame, 0, INT64_MAX, &wanted->frame));
    TRY(parse_shift(shift, &wanted->shift));
    wanted->has_box = box != NULL;
    return box ? parse_box(box, &wanted->box) : EXIT_SUCCESS;
}

static double box_volume(const pl_box *box)
{
    const double *a = box->vectors[0], *b = box->vectors[1], *c = box->vectors[2];
    return fabs(a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
                a[2] * (b[0] * c[1] - b[1] * c[0]));
}

/* The energy of the pairs beyond the cutoff, if the density there is uniform. */
static double tail_energy(const request *wanted, double particles, double volume)
{
    const double s3 = pow(wanted->sigma / wanted->cutoff, 3);
    return 8.0 / 3 * M_PI * particles * particles / volume * wanted->epsilon *
           pow(wanted->sigma, 3) * (s3 * s3 * s3 / 3 - s3);
}

/* The arrays' names hold a colon, which no XYZ column's can, so they never clash with a dat. */
static pl_status sum_potential(pl_system *system, const request *wanted, totals *result)
{
    pl_array *energy, *virial;
    pl_loop *loop;
    TRY(pl_array_create(system, "eval:energy", PL_F64, 1, &energy));
    TRY(pl_array_create(system, "eval:virial", PL_F64, 1, &virial));
    TRY(pl_lennard_jones_loop_create(system, wanted->epsilon, wanted->sigma, wanted->cutoff,
                                     wanted->shift, NULL, energy, virial, &loop));
    TRY(pl_loop_run(loop));
    TRY(pl_array_get(energy, &result->energy, sizeof result->energy));
    return pl_array_get(virial, &result->virial, sizeof result->virial);
}

static pl_status count_pairs(pl_system *system, double cutoff, int64_t *pairs)
{
    pl_array *count;
    pl_loop *loop;
    int64_t ordered;
    TRY(pl_array_create(system, "eval:pairs", PL_I64, 1, &count));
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

static int evaluate(pl_system *system, const request *wanted)
{
    const char *path = wanted->arguments.operand;
    TRY(cli_apply_options(&wanted->arguments, system));
    if (wanted->has_box)
        TRY(cli_check(pl_system_set_box(system, &wanted->box)));
    pl_box box;
    TRY(cli_check(pl_system_get_box(system, &box)));
    const int periodic_axes = box.periodic[0] + box.periodic[1] + box.periodic[2];
    if (wanted->tail && periodic_axes < 3)
        return CLI_MISUSE("--tail needs a fully periodic box, and %s has none; give --box", path);
    if (periodic_axes == 0)
        warnx("note: %s has no periodic box, so the system is open; --box gives one", path);

    totals result = {.particles = pl_particles_count(system)};
    TRY(cli_check(sum_potential(system, wanted, &result)));
    TRY(cli_check(count_pairs(system, wanted->cutoff, &result.pairs)));
    if (wanted->tail)
        result.tail = tail_energy(wanted, (double)result.particles, box_volume(&box));
    print_totals(wanted, &result);
    if (isfinite(result.energy) && isfinite(result.virial))
        return EXIT_SUCCESS;
    warnx("%s: the %s is not finite: two particles or their periodic images coincide, or nearly",
          path, isfinite(result.energy) ? "virial" : "energy");
    return EXIT_FAILURE;
}

int cli_eval(int argc, char **argv)
{
    request wanted = {0};
    TRY(parse_request(argc, argv, &wanted));
    if (wanted.arguments.help) {
        printf("%s%s", help, cli_shared_help);
        return EXIT_SUCCESS;
    }
    pl_system *system;
    TRY(cli_check(pl_system_read_xyz(wanted.arguments.operand, wanted.frame, &system)));
    const int code = evaluate(system, &wanted);
    pl_system_destroy(system);
    return code;
}
