/* A program from outside the project: it prints the energy a particle of a Lennard-Jones crystal.
 */
#include <pairloop.h>
#include <stdio.h>

int main(void)
{
    const double side = 5 * 1.6795961913825073;
    const pl_box box = {.vectors = {{side, 0, 0}, {0, side, 0}, {0, 0, side}},
                        .periodic = {true, true, true}};
    pl_system *system = NULL;
    pl_array *energy;
    pl_loop *loop;
    double total = 0;
    const bool failed =
        pl_system_create(&box, &system) ||
        pl_particles_add_lattice(system, PL_LATTICE_FCC, (int[]){5, 5, 5}) ||
        pl_array_create(system, "energy", PL_F64, 1, &energy) ||
        pl_pair_loop_create(system, "lj", "U[0] += 2 * (pow(pair.r, -12) - pow(pair.r, -6));", 2.5,
                            &loop) ||
        pl_loop_bind_array(loop, "U", energy, PL_INC_ZERO) || pl_loop_run(loop) ||
        pl_array_get(energy, &total, sizeof total);
    if (failed)
        fprintf(stderr, "%s\n", pl_last_error());
    else
        printf("energy per particle %.6f\n", total / 500);
    pl_system_destroy(system);
    return failed;
}
