/* Reads the input as a file in the format FUZZ_FORMAT. Its size picks the options. */
#include "tests/fuzz/target.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void check_particles(pl_system *system)
{
    const size_t count = (size_t)pl_particles_count(system);
    double *positions = malloc((count + 1) * sizeof(double[3]));
    int64_t *ids = malloc((count + 1) * sizeof *ids);
    REQUIRE(positions && ids);
    MUST(pl_dat_get_all(pl_system_positions(system), positions, count * sizeof(double[3])));
    MUST(pl_dat_get_all(pl_system_ids(system), ids, count * sizeof *ids));
    for (size_t k = 0; k < 3 * count; k++)
        REQUIRE(isfinite(positions[k]));
    for (size_t k = 0; k < count; k++)
        REQUIRE(ids[k] > (k ? ids[k - 1] : -1));
    free(positions);
    free(ids);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const frames[8] = {[6] = "1", [7] = "2"};
    static const char *const styles[8] = {[5] = "charge", [6] = "bond", [7] = "full"};
    const bool is_xyz = !strcmp(FUZZ_FORMAT, "xyz");
    const char *options[] = {"format", size % 8 ? FUZZ_FORMAT : "auto",
                             is_xyz ? "frame" : "atom-style", (is_xyz ? frames : styles)[size % 8],
                             NULL};
    const int file = memfd_create("input", 0);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    pl_system *system;
    MUST(pl_system_create(&(pl_box){0}, &system));
    const pl_status status = pl_system_read(system, path, options);
    if (status == PL_OK)
        check_particles(system);
    else
        REQUIRE(status != PL_ERROR_MEMORY && strstr(pl_last_error(), path) &&
                pl_particles_count(system) == 0 && !pl_system_find_dat(system, "types"));
    pl_system_destroy(system);
    close(file);
    return 0;
}
