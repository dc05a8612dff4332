/* Two systems in two threads give what each gives alone, while both compile, write and read. */
#include "tests/robust/scene.h"

#include <pthread.h>

enum { STEPS = 40 };

typedef struct {
    scene scene;
    double temperature;
    bool has_hdf5;
    pthread_barrier_t *start; /* NULL alone */
    file_path frames, checkpoint;
    double positions[2][SCENE_PARTICLES][3]; /* from the last frame, and from the checkpoint */
    char failure[4096];
} job;

/* cmocka's failures jump, which only the main thread may do. */
#define STEP(call)                                                                                 \
    do {                                                                                           \
        if ((call) != PL_OK)                                                                       \
            return false;                                                                          \
    } while (0)

static bool read_back(const char *path, const char *frame, double (*positions)[3])
{
    pl_system *system;
    STEP(pl_system_create(&scene_box, &system));
    STEP(pl_system_read(system, path, (const char *[]){"frame", frame, NULL}));
    STEP(pl_dat_get_all(pl_system_positions(system), positions,
                        SCENE_PARTICLES * sizeof *positions));
    pl_system_destroy(system);
    return true;
}

static bool simulate(job *j)
{
    const scene *s = &j->scene;
    pl_loop *pairs, *first, *second;
    pl_trajectory *frames;
    char name[32];
    snprintf(name, sizeof name, "thread %.0f", j->temperature);
    STEP(pl_system_set_option(s->system, "reproducible", "1"));
    STEP(pl_system_draw_velocities(s->system, s->velocities, NULL, j->temperature));
    STEP(pl_lennard_jones_create(s->system, j->temperature, 1.2, 1.9, PL_SHIFT_NONE, &pairs));
    STEP(pl_loop_set_outputs(pairs, s->forces, NULL, NULL, PL_INC_ZERO));
    STEP(pl_verlet_create(s->system, s->velocities, s->forces, NULL, 0.005, &first, &second));
    STEP(pl_trajectory_open(
        s->system, j->frames.text,
        (const char *[]){"format", j->has_hdf5 ? "h5md" : "xyz", "mode", "overwrite", NULL},
        &frames));
    for (int step = 0; step < STEPS; step++) {
        /* This thread's message must outlast the other's failures, and its own successes. */
        if (pl_system_set_option(s->system, name, "1") == PL_OK)
            return false;
        STEP(pl_system_set_step(s->system, step));
        STEP(pl_loop_run(first));
        STEP(pl_loop_run(pairs));
        STEP(pl_loop_run(second));
        STEP(pl_trajectory_write(frames, step));
        if (j->has_hdf5 && step % 8 == 7)
            STEP(pl_system_save(s->system, j->checkpoint.text, name));
        if (step && strstr(pl_last_error(), "thread ") && !strstr(pl_last_error(), name))
            return false;
    }
    pl_trajectory_close(frames);
    return read_back(j->frames.text, "39", j->positions[0]) &&
           (!j->has_hdf5 || read_back(j->checkpoint.text, "0", j->positions[1]));
}

static void *work(void *context)
{
    job *j = context;
    if (j->start)
        pthread_barrier_wait(j->start);
    if (!simulate(j))
        snprintf(j->failure, sizeof j->failure, "failed: %.4000s", pl_last_error());
    pl_system_destroy(j->scene.system);
    unlink(j->frames.text);
    unlink(j->checkpoint.text);
    return NULL;
}

static void prepare(job *j, int which, pthread_barrier_t *start)
{
    *j = (job){make_scene(), 1 + which, .start = start};
    j->has_hdf5 = has_hdf5(j->scene.system);
    j->frames = scratch_text("");
    j->checkpoint = scratch_text("");
}

static void two_systems_do_not_disturb_each_other(void **state)
{
    (void)state;
    /* An empty cache, so that both compile: the same loops, and one of their own. */
    char cache[] = P_tmpdir "/pairloop-test-XXXXXX";
    assert_non_null(mkdtemp(cache));
    setenv("PAIRLOOP_CACHE", cache, 1);
    static job together[2], alone;
    pthread_barrier_t start;
    pthread_t threads[2];
    pthread_barrier_init(&start, NULL, 2);
    for (int k = 0; k < 2; k++) {
        prepare(&together[k], k, &start);
        assert_int_equal(pthread_create(&threads[k], NULL, work, &together[k]), 0);
    }
    for (int k = 0; k < 2; k++)
        pthread_join(threads[k], NULL);
    pthread_barrier_destroy(&start);
    for (int k = 0; k < 2; k++) {
        prepare(&alone, k, NULL);
        work(&alone);
        assert_string_equal(together[k].failure, "");
        assert_string_equal(alone.failure, "");
        assert_memory_equal(together[k].positions, alone.positions, sizeof alone.positions);
    }
    assert_memory_not_equal(together[0].positions, together[1].positions, sizeof alone.positions);
    OK(pl_cache_clear());
    rmdir(cache);
}

int main(void)
{
    setenv("OMP_NUM_THREADS", "2", 0);
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_systems_do_not_disturb_each_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
