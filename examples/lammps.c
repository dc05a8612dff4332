/* LAMMPS runs the Lennard-Jones melt twice: with its own lj/cut, and with pair forces, energy and
 * virial from pairloop through `fix external`. This compares the two, and times them. */
#include "example.h"

#include <lammps/library.h>
#include <omp.h>

enum { SAMPLE_STEPS = 100, COMPARED_STEPS = 200 };

typedef struct {
    void *lammps;
    pl_system *system;
    pl_dat *forces;
    pl_array *energy, *virial;
    pl_loop *loop;
} client;

static pl_box box_of(void *lammps)
{
    double low[3], high[3], xy, yz, xz;
    int periodic[3], changes;
    lammps_extract_box(lammps, low, high, &xy, &yz, &xz, periodic, &changes);
    return (pl_box){.vectors = {{high[0] - low[0], 0, 0},
                                {xy, high[1] - low[1], 0},
                                {xz, yz, high[2] - low[2]}},
                    .origin = {low[0], low[1], low[2]},
                    .periodic = {periodic[0], periodic[1], periodic[2]}};
}

/* LAMMPS calls this at every step with this rank's atoms, in whatever order it has them now. */
static void find_forces(void *context, int64_t step, int count, int *ids, double **x, double **f)
{
    const client *c = context;
    const bool sampled = step % SAMPLE_STEPS == 0;
    const pl_box box = box_of(c->lammps);
    check(pl_system_set_box(c->system, &box));
    check(pl_particles_import(c->system, count, &(pl_view){.type = PL_I32, .rows = ids},
                              &(pl_view){.type = PL_F64, .rows = count ? x[0] : NULL}));
    check(pl_loop_set_outputs(c->loop, c->forces, sampled ? c->energy : NULL,
                              sampled ? c->virial : NULL, PL_INC_ZERO));
    check(pl_loop_run(c->loop));
    check(pl_dat_export(c->forces, &(pl_view){.type = PL_F64, .rows = count ? f[0] : NULL},
                        PL_WRITE));
    if (sampled) {
        double virial[6];
        check(pl_array_get(c->virial, virial, sizeof virial));
        lammps_fix_external_set_virial_global(c->lammps, "pairloop", virial);
        lammps_fix_external_set_energy_global(c->lammps, "pairloop", get_number(c->energy));
    }
}

static void attach(client *c)
{
    /* LAMMPS keeps no lists now, so it need only move atoms between its ranks now and then. */
    lammps_commands_string(c->lammps, "neigh_modify every 20 delay 0 check no\n"
                                      "fix pairloop all external pf/callback 1 1\n"
                                      "fix_modify pairloop energy yes virial yes\n");
    lammps_set_fix_external_callback(c->lammps, "pairloop", find_forces, c);
    const pl_box box = box_of(c->lammps);
    check(pl_system_create_on_handle(lammps_get_mpi_comm(c->lammps), &box, &c->system));
    c->forces = create_dat(c->system, "forces", PL_F64, 3);
    c->energy = create_number(c->system, "energy");
    check(pl_array_create(c->system, "virial", PL_F64, 6, &c->virial));
    check(pl_energy_loop_create(c->system, "lj", "4 * (pow(r, -12) - pow(r, -6))", 2.5,
                                PL_SHIFT_NONE, &c->loop));
}

/* ---- The comparison ---- */

#define COMMAND(lammps, ...)                                                                       \
    do {                                                                                           \
        char command[100];                                                                         \
        snprintf(command, sizeof command, __VA_ARGS__);                                            \
        lammps_command(lammps, command);                                                           \
    } while (0)

static void *create_melt(int cells)
{
    char *arguments[] = {"lammps", "-screen", "none", "-log", "none", "-nocite", "-suffix", "opt"};
    void *lammps = lammps_open_no_mpi(sizeof arguments / sizeof *arguments, arguments, NULL);
    lammps_commands_string(lammps, "atom_modify map array sort 100 1.4\nlattice fcc 0.8442\n");
    COMMAND(lammps, "region box block 0 %d 0 %d 0 %d", cells, cells, cells);
    COMMAND(lammps, "thermo %d", SAMPLE_STEPS);
    lammps_commands_string(lammps, "create_box 1 box\n"
                                   "create_atoms 1 box\n"
                                   "mass 1 1\n"
                                   "velocity all create 1.44 87287 loop geom\n"
                                   "thermo_style custom step pe pxx pyy pzz pxy pxz pyz\n"
                                   "fix move all nve\n");
    return lammps;
}

static double largest_difference_in_position(void *const lammps[2])
{
    const size_t count = 3 * (size_t)lammps_get_natoms(lammps[0]);
    const double side = box_of(lammps[0]).vectors[0][0];
    double *x = calloc(2 * count, sizeof *x), largest = x ? 0 : NAN;
    for (size_t k = 0; x && k < 2; k++)
        lammps_gather_atoms(lammps[k], "x", 1, 3, x + k * count);
    for (size_t k = 0; x && k < count; k++) {
        const double difference = fabs(remainder(x[k] - x[count + k], side));
        largest = difference > largest || isnan(difference) ? difference : largest;
    }
    free(x);
    return largest;
}

static double measure_speed(void *lammps, int steps)
{
    const double start = omp_get_wtime();
    COMMAND(lammps, "run %d pre no post no", steps);
    return 1e-6 * lammps_get_natoms(lammps) * steps / (omp_get_wtime() - start);
}

int main(int argc, char **argv)
{
    const int cells = argc > 1 ? atoi(argv[1]) : 20, steps = argc > 2 ? atoi(argv[2]) : 300;
    if (argc > 3 || cells < 1 || steps < 1) {
        fputs("usage: lammps [CELLS [STEPS]], for 4 CELLS^3 atoms and STEPS timed steps\n", stderr);
        return 2;
    }
    void *const lammps[2] = {create_melt(cells), create_melt(cells)};
    lammps_commands_string(lammps[0], "pair_style lj/cut 2.5\n"
                                      "pair_coeff * * 1 1\n"
                                      "neigh_modify every 1 delay 0 check yes\n");
    client c = {.lammps = lammps[1]};
    attach(&c);
    for (int k = 0; k < 2; k++)
        COMMAND(lammps[k], "run %d post no", COMPARED_STEPS);

    PRINT(c.system, "at step %d, with lj/cut and with pairloop\n", COMPARED_STEPS);
    const char *const quantities[] = {"pe", "pxx", "pyy", "pzz", "pxy", "pxz", "pyz"};
    for (size_t k = 0; k < sizeof quantities / sizeof *quantities; k++) {
        const double own = lammps_get_thermo(lammps[0], quantities[k]);
        const double ours = lammps_get_thermo(lammps[1], quantities[k]);
        PRINT(c.system, "%s: %.12f %.12f\n", quantities[k], own, ours);
    }
    const double difference = largest_difference_in_position(lammps);
    PRINT(c.system, "largest difference in position: %.1e\n", difference);
    const double own = measure_speed(lammps[0], steps), ours = measure_speed(lammps[1], steps);
    PRINT(c.system, "million particle-steps per second: %.3f %.3f\n", own, ours);

    pl_system_destroy(c.system);
    for (int k = 0; k < 2; k++)
        lammps_close(lammps[k]);
    lammps_mpi_finalize();
    return 0;
}
