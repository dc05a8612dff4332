/* Times the melt with Lennard-Jones as different users word it, since speed must not depend on
 * the wording. Also measures a loop's first run and the melt's memory. */
#include "arguments.h"
#include "melt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const char help[] =
    "Usage: melt_wordings stock|first-loop|ppmd|pow [FLAG...]\n"
    "Runs the melt of `pairloop bench melt` with that wording of the kernel.\n"
    "\n"
    "  --cells N            fcc cells a side (default 20)\n"
    "  --steps N            timed steps (default 300)\n"
    "  --sparse-energy      compute the energy every 100 steps, not on every step\n"
    "  --first-run          time only the force loop's first run: a compile if the cache\n"
    "                       is empty, a load if it is filled\n";

typedef struct {
    const char *name;
    const char *forces; /* NULL for the stock kernel */
    const char *energy; /* follows `forces` */
} wording;

static const wording wordings[] = {
    {"stock", NULL, NULL},
    {"first-loop",
     "const double s2 = sigma * sigma / pair.r2;\n"
     "const double s6 = s2 * s2 * s2;\n"
     "const double f = 24 * epsilon * s6 * (2 * s6 - 1) / pair.r2;\n"
     "for (int k = 0; k < 3; k++) F.i[k] -= f * pair.dr[k];\n",
     "U[0] += 0.5 * 4 * epsilon * s6 * (s6 - 1);\n"},
    {"ppmd",
     "const double R0 = P.j[0] - P.i[0];\n"
     "const double R1 = P.j[1] - P.i[1];\n"
     "const double R2 = P.j[2] - P.i[2];\n"
     "const double r2 = R0 * R0 + R1 * R1 + R2 * R2;\n"
     "const double r_m2 = sigma2 / r2;\n"
     "const double r_m4 = r_m2 * r_m2;\n"
     "const double r_m6 = r_m4 * r_m2;\n"
     "const double r_m8 = r_m4 * r_m4;\n"
     "const double f_tmp = CF * (r_m6 - 0.5) * r_m8;\n"
     "F.i[0] += (r2 < rc2) ? f_tmp * R0 : 0.0;\n"
     "F.i[1] += (r2 < rc2) ? f_tmp * R1 : 0.0;\n"
     "F.i[2] += (r2 < rc2) ? f_tmp * R2 : 0.0;\n",
     "U[0] += (r2 < rc2) ? 0.5 * CV * (r_m6 - 1.0) * r_m6 : 0.0;\n"},
    {"pow",
     "const double r = pair.r;\n"
     "const double f = 24 * epsilon * (2 * pow(sigma / r, 12) - pow(sigma / r, 6)) / r;\n"
     "for (int k = 0; k < 3; k++) F.i[k] -= f * pair.dr[k] / r;\n",
     "U[0] += 0.5 * 4 * epsilon * (pow(sigma / r, 12) - pow(sigma / r, 6));\n"},
};

/* A binding may go unused, so every wording gets them all. */
static const struct {
    const char *name;
    double value;
} constants[] = {{"sigma", 1}, {"epsilon", 1}, {"sigma2", 1},
                 {"CV", 4},    {"CF", -48},    {"rc2", (MELT_CUTOFF * MELT_CUTOFF)}};

typedef struct {
    cli_arguments arguments;
    const wording *kernel;
    int64_t cells, steps;
    bool sparse_energy, first_run;
} request;

static pl_status create_loop(const melt *state, const wording *kernel, bool with_energy,
                             pl_loop **loop)
{
    char *body;
    if (asprintf(&body, "%s%s", kernel->forces, with_energy ? kernel->energy : "") < 0)
        return PL_ERROR_MEMORY;
    const pl_status status =
        pl_pair_loop_create(state->system, kernel->name, body, MELT_CUTOFF, loop);
    free(body);
    TRY(status);
    for (size_t k = 0; k < sizeof constants / sizeof *constants; k++)
        TRY(pl_loop_set_constant(*loop, constants[k].name, constants[k].value));
    TRY(pl_loop_bind_dat(*loop, "P", pl_system_positions(state->system), PL_READ));
    TRY(pl_loop_bind_dat(*loop, "F", state->force, PL_INC_ZERO));
    return with_energy ? pl_loop_bind_array(*loop, "U", state->potential, PL_INC_ZERO) : PL_OK;
}

static pl_status create_force_loops(const request *wanted, melt *state)
{
    if (wanted->kernel->forces) {
        TRY(create_loop(state, wanted->kernel, false, &state->forces));
        TRY(create_loop(state, wanted->kernel, true, &state->forces_and_energy));
    } else {
        TRY(melt_use_stock_kernel(state));
    }
    if (!wanted->sparse_energy)
        state->forces = state->forces_and_energy;
    return PL_OK;
}

static pl_status time_first_run(const melt *state, bool json)
{
    const double start = cli_clock();
    TRY(pl_loop_run(state->forces));
    printf(json ? "{\"first_run_seconds\": %.6f}\n" : "first_run_seconds %.6f\n",
           cli_clock() - start);
    return PL_OK;
}

static void keep_latest(const melt_sample *sample, void *latest)
{
    *(melt_sample *)latest = *sample;
}

static pl_status time_melt(const melt *state, int64_t steps, bool json)
{
    melt_sample latest;
    double speed;
    TRY(melt_run(state, steps, keep_latest, &latest, &speed));
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    const double peak_bytes = 1024 * (double)usage.ru_maxrss;
    printf(json ? "{\"million_particle_steps_per_second\": %.4f, \"total_energy\": %.6f, "
                  "\"peak_bytes_per_particle\": %.0f}\n"
                : "million_particle_steps_per_second %.4f\ntotal_energy %.6f\n"
                  "peak_bytes_per_particle %.0f\n",
           speed, latest.total, peak_bytes / (double)pl_particles_count(state->system));
    return PL_OK;
}

static int measure(const request *wanted, melt *state)
{
    TRY(cli_check(melt_create(wanted->cells, state)));
    TRY(cli_apply_options(&wanted->arguments, state->system));
    TRY(cli_check(create_force_loops(wanted, state)));
    const bool json = wanted->arguments.json;
    return cli_check(wanted->first_run ? time_first_run(state, json)
                                       : time_melt(state, wanted->steps, json));
}

static const wording *find_wording(const char *name)
{
    for (size_t k = 0; name && k < sizeof wordings / sizeof *wordings; k++)
        if (strcmp(name, wordings[k].name) == 0)
            return &wordings[k];
    return NULL;
}

int main(int argc, char **argv)
{
    request wanted = {0};
    const char *cells = "20", *steps = "300";
    const cli_flag flags[] = {{"cells", &cells, NULL},
                              {"steps", &steps, NULL},
                              {"sparse-energy", NULL, &wanted.sparse_energy},
                              {"first-run", NULL, &wanted.first_run},
                              {0}};
    TRY(cli_parse(argc, argv, flags, &wanted.arguments));
    if (wanted.arguments.help) {
        printf("%s%s", help, cli_shared_help);
        return EXIT_SUCCESS;
    }
    wanted.kernel = find_wording(wanted.arguments.operand);
    if (!wanted.kernel)
        return CLI_MISUSE("name a wording: stock, first-loop, ppmd or pow");
    TRY(cli_parse_integer("cells", cells, 1, MELT_MAX_CELLS, &wanted.cells));
    TRY(cli_parse_integer("steps", steps, 1, MELT_MAX_STEPS, &wanted.steps));

    melt state;
    const int code = measure(&wanted, &state);
    pl_system_destroy(state.system);
    return code;
}
