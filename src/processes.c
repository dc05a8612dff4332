/* Describes what a system runs on, and joins values over its ranks. */
#include "gen/jit/compiler.h"
#include "gen/widths.h"
#include "src/backend.h"
#include "src/base/hash.h"
#include "src/io/dependencies.h"

static pl_status describe(const pl_system *system, pl_text *text)
{
    int widths[2];
    pl_vector_widths(system->options.mixed, widths);
    const int lanes = system->options.backend == BACKEND_CPU ? widths[0] : 1;
    pl_compiler compiler;
    pl_path cache;
    PL_TRY(pl_compiler_find(&compiler));
    pl_text_printf(text, "version: %s\n", pl_version());
    if (compiler.present)
        pl_text_printf(text, "compiler: %s\n", compiler.path.text);
    else
        pl_text_printf(text, "compiler: none (`%s` is missing)\n", compiler.name);
    pl_text_printf(text, "vector width: %d\nthreads: %d\nranks: %d\nmpi: %s\nhdf5: %s\n", lanes,
                   pl_backend_of(system)->threads(system), pl_system_rank_count(system),
                   PL_MPI_DESCRIPTION, PL_HDF5_DESCRIPTION);
    pl_gpu_facts gpu;
    if (pl_gpu_find(system->options.device, pl_team_place(system->team).node_rank, &gpu) == PL_OK)
        pl_text_printf(text, "gpu: cuda (device %d, %s, sm_%d)\n", gpu.ordinal, gpu.name,
                       gpu.architecture);
    else
        pl_text_printf(text, "gpu: none (%s)\n", pl_last_error());
    if (pl_cache_get_folder(cache.text, sizeof cache.text) == PL_OK)
        pl_text_printf(text, "cache: %s\n", cache.text);
    else
        pl_text_printf(text, "cache: none (%s)\n", pl_last_error());
    return pl_text_status(text);
}

pl_status pl_system_describe(pl_system *system, char **text)
{
    PL_REQUIRE(text);
    *text = NULL;
    PL_REQUIRE(system);
    pl_text lines = {0};
    const pl_status status = pl_team_agree(system->team, describe(system, &lines));
    if (status == PL_OK)
        *text = lines.data;
    else
        pl_text_free(&lines);
    return status;
}

static pl_status check_reduction(pl_access join, pl_type type, const void *values, size_t bytes)
{
    if (join != PL_INC && join != PL_MIN && join != PL_MAX)
        return PL_FAIL(PL_ERROR_ARGUMENT, "`join` must be PL_INC, PL_MIN or PL_MAX");
    if ((unsigned)type > PL_I64)
        return PL_FAIL(PL_ERROR_ARGUMENT, "`type` is %d, which is not a pl_type", (int)type);
    if (bytes % pl_type_bytes(type))
        return PL_FAIL(PL_ERROR_ARGUMENT, "`bytes` is %zu, which is not whole values", bytes);
    return bytes && !values ? PL_FAIL(PL_ERROR_ARGUMENT, "`values` is NULL") : PL_OK;
}

pl_status pl_system_reduce(pl_system *system, pl_access join, pl_type type, void *values,
                           size_t bytes)
{
    PL_REQUIRE(system);
    PL_TRY(pl_system_agree(system, check_reduction(join, type, values, bytes),
                           PL_FINGERPRINT_NUMBERS(2, join, type, (double)bytes)));
    const pl_team_join extreme = join == PL_MIN ? TEAM_MIN : TEAM_MAX;
    pl_team_reduce(system->team, values, bytes / pl_type_bytes(type), type,
                   join == PL_INC ? TEAM_SUM : extreme);
    return PL_OK;
}
