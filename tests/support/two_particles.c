/* A system of two particles with one of everything bound, for tests of single bodies. */
#include "tests/support/two_particles.h"

static two_particles make_probe(const char *body, bool is_pair)
{
    pl_system *system;
    pl_loop *loop;
    OK(pl_system_create(&(pl_box){.periodic = {false}}, &system));
    add_particles(system, 2, (double[]){1, 1, 1, 1.75, 2, 1});
    OK(is_pair ? pl_pair_loop_create(system, "probe", body, 2, &loop)
               : pl_particle_loop_create(system, "probe", body, &loop));
    OK(pl_loop_bind_dat(loop, "P", pl_system_positions(system), PL_READ));
    OK(pl_loop_bind_dat(loop, "Q", make_dat(system, "Q", PL_F64, 2, (double[]){2, 3, 5, 7}),
                        PL_READ));
    OK(pl_loop_bind_dat(loop, "T", make_dat(system, "T", PL_I32, 1, (int32_t[]){1, 2}), PL_READ));
    OK(pl_loop_bind_dat(loop, "F", make_dat(system, "F", PL_F64, 3, NULL), PL_INC_ZERO));
    OK(pl_loop_bind_dat(loop, "N", make_dat(system, "N", PL_I32, 1, (int32_t[]){5, 5}), PL_INC));
    OK(pl_loop_bind_dat(loop, "R", make_dat(system, "R", PL_F64, 2, (double[]){1, 2, 3, 4}),
                        PL_RW));
    OK(pl_loop_bind_dat(loop, "D", make_dat(system, "D", PL_F64, 1, NULL), PL_MAX));
    OK(pl_loop_bind_array(loop, "A", make_array(system, "A", PL_F64, 4, (double[]){10, 20, 30, 40}),
                          PL_READ));
    OK(pl_loop_bind_array(loop, "H", make_array(system, "H", PL_F64, 4, NULL), PL_INC_ZERO));
    OK(pl_loop_set_scalar(loop, "s", 0.5));
    OK(pl_loop_set_constant(loop, "c", 3));
    OK(pl_loop_set_integer_constant(loop, "M", 2));
    return (two_particles){system, loop};
}

two_particles pair_probe(const char *body)
{
    return make_probe(body, true);
}

two_particles particle_probe(const char *body)
{
    return make_probe(body, false);
}

double probe_value(two_particles probe, const char *name, int k)
{
    union {
        double reals[6];
        int32_t integers[2];
    } values;
    pl_dat *dat = pl_system_find_dat(probe.system, name);
    pl_type type = PL_F64;
    int components = 0;
    if (dat) {
        OK(pl_dat_get_shape(dat, &type, &components));
        OK(pl_dat_get_all(dat, &values, 2 * bytes_of(type) * (size_t)components));
    } else {
        OK(pl_array_get(pl_system_find_array(probe.system, name), &values, 4 * sizeof(double)));
    }
    return type == PL_F64 ? values.reals[k] : values.integers[k];
}

double probe_result(two_particles probe)
{
    OK(pl_loop_run(probe.loop));
    return probe_value(probe, "F", 0);
}
