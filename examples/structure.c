/* For each frame of a stored trajectory: the highest peak of g(r), and the mean q4 and q6 over the
 * first shell of neighbours. */
#include "example.h"

enum { BINS = 100 };

static void analyse(pl_system *system, long frame, double shell)
{
    double g[BINS];
    int peak = 0;
    check(pl_system_measure_radial_distribution(system, NULL, NULL, 2 * shell, BINS, g));
    for (int bin = 0; bin < BINS; bin++)
        peak = g[bin] > g[peak] ? bin : peak;

    pl_dat *order = create_dat(system, "q4 and q6", PL_F64, 2);
    pl_array *sums;
    pl_loop *steinhardt, *add_up;
    double q[2];
    check(pl_array_create(system, "sums of q4 and q6", PL_F64, 2, &sums));
    check(pl_steinhardt_create(system, shell, order, &steinhardt));
    check(pl_particle_loop_create(system, "add_up", "S[0] += Q.i[0]; S[1] += Q.i[1];", &add_up));
    check(pl_loop_bind_dat(add_up, "Q", order, PL_READ));
    check(pl_loop_bind_array(add_up, "S", sums, PL_INC_ZERO));
    check(pl_loop_run(steinhardt));
    check(pl_loop_run(add_up));
    check(pl_array_get(sums, q, sizeof q));

    const double count = (double)pl_particles_count(system);
    PRINT(system, "peak, q4 and q6 of frame %ld: %.3f %.4f %.4f\n", frame,
          (peak + 0.5) * 2 * shell / BINS, q[0] / count, q[1] / count);
}

int main(int argc, char **argv)
{
    const long frames = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    if (frames < 1) {
        fputs("usage: structure FILE FRAMES SHELL, where SHELL is the first minimum of g(r)\n",
              stderr);
        return 2;
    }
    for (long frame = 0; frame < frames; frame++) {
        pl_system *system;
        char number[24];
        snprintf(number, sizeof number, "%ld", frame);
        check(pl_system_create(&(pl_box){0}, &system));
        check(pl_system_read(system, argv[1], (const char *[]){"frame", number, NULL}));
        analyse(system, frame, strtod(argv[3], NULL));
        pl_system_destroy(system);
    }
    return 0;
}
