/* Loops: making them, giving their symbols meanings, and running them. */
#include "src/backend.h"
#include "src/base/float_mode.h"
#include "src/base/hash.h"
#include "src/base/number.h"
#include "src/plan.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SYMBOLS = 1000 };

static pl_status make(pl_system *system, const char *name, const char *body, pl_kernel kernel,
                      pl_loop **loop)
{
    PL_TRY(pl_check_body_size(body));
    const double cutoff = kernel.cutoff;
    if (kernel.is_pair && (isnan(cutoff) || cutoff < 1e-50 || cutoff > 1e50))
        return PL_FAIL(PL_ERROR_ARGUMENT, "`cutoff` is %s, and must be from 1e-50 to 1e50",
                       pl_number_decimal(cutoff).text);
    *loop = malloc(sizeof **loop);
    if (!*loop)
        return PL_OUT_OF_MEMORY();
    kernel.name = strdup(name);
    /* An editor may have put a byte-order mark in front of a body that was read from a file. */
    kernel.body = strdup(body + (strncmp(body, "\xef\xbb\xbf", 3) ? 0 : 3));
    **loop = (pl_loop){.system = system, .kernel = kernel, .next = system->loops};
    system->loops = *loop;
    return kernel.name && kernel.body ? PL_OK : PL_OUT_OF_MEMORY();
}

static pl_status create(pl_system *system, const char *name, const char *body, bool is_pair,
                        double cutoff, pl_loop **loop)
{
    pl_status status =
        make(system, name, body, (pl_kernel){.is_pair = is_pair, .cutoff = cutoff}, loop);
    status = pl_system_agree(system, status, status == PL_OK ? pl_plan_fingerprint(*loop) : 0);
    if (status == PL_OK)
        return PL_OK;
    pl_loop_destroy(*loop);
    *loop = NULL;
    return PL_FAIL(status, "loop \"%s\": %s", name, pl_last_error());
}

#define REQUIRE_LOOP_ARGUMENTS()                                                                   \
    PL_REQUIRE(loop);                                                                              \
    *loop = NULL;                                                                                  \
    PL_REQUIRE(system);                                                                            \
    PL_REQUIRE(name);                                                                              \
    PL_REQUIRE(body)

pl_status pl_particle_loop_create(pl_system *system, const char *name, const char *body,
                                  pl_loop **loop)
{
    REQUIRE_LOOP_ARGUMENTS();
    return create(system, name, body, false, 0, loop);
}

pl_status pl_pair_loop_create(pl_system *system, const char *name, const char *body, double cutoff,
                              pl_loop **loop)
{
    REQUIRE_LOOP_ARGUMENTS();
    return create(system, name, body, true, cutoff, loop);
}

void pl_loop_destroy(pl_loop *loop)
{
    if (!loop)
        return;
    pl_plan_reset(loop);
    pl_loop **link = &loop->system->loops;
    while (*link != loop)
        link = &(*link)->next;
    *link = loop->next;
    for (int s = 0; s < loop->kernel.symbol_count; s++)
        free(loop->kernel.symbols[s].name);
    free(loop->kernel.symbols);
    free(loop->kernel.name);
    free(loop->kernel.body);
    free(loop->bindings);
    pl_text_free(&loop->report);
    free(loop);
}

/* Sets the name of the symbol after the last. */
static pl_status stage_symbol(pl_loop *loop, const char *name)
{
    pl_kernel *kernel = &loop->kernel;
    const pl_status status = pl_check_symbol_name(name);
    if (status != PL_OK)
        return PL_FAIL(status, "loop \"%s\": %s", kernel->name, pl_last_error());
    if (kernel->symbol_count == MAX_SYMBOLS)
        return PL_FAIL(PL_ERROR_LIMIT, "loop \"%s\" has more than %d symbols", kernel->name,
                       MAX_SYMBOLS);
    const size_t count = (size_t)kernel->symbol_count + 1;
    pl_symbol *symbols = realloc(kernel->symbols, count * sizeof *symbols);
    kernel->symbols = symbols ? symbols : kernel->symbols;
    pl_binding *bindings = realloc(loop->bindings, count * sizeof *bindings);
    loop->bindings = bindings ? bindings : loop->bindings;
    char *copy = symbols && bindings ? strdup(name) : NULL;
    if (!copy)
        return PL_OUT_OF_MEMORY();
    symbols[kernel->symbol_count] = (pl_symbol){.name = copy};
    return PL_OK;
}

static pl_status add_symbol(pl_loop *loop, const char *name)
{
    const pl_status staged = stage_symbol(loop, name);
    const pl_status status = pl_system_agree(loop->system, staged, pl_fingerprint_text(2, name));
    if (status == PL_OK) {
        pl_plan_forget_code(loop);
        loop->bindings[loop->kernel.symbol_count++] = (pl_binding){0};
    } else if (staged == PL_OK) {
        free(loop->kernel.symbols[loop->kernel.symbol_count].name);
    }
    return status;
}

static bool generates_same_code(const pl_symbol *a, const pl_symbol *b)
{
    return a->kind == b->kind && a->type == b->type && a->access == b->access &&
           a->length == b->length && a->is_positions == b->is_positions &&
           a->integer == b->integer &&
           (a->kind != SYMBOL_CONSTANT ||
            (a->value == b->value && signbit(a->value) == signbit(b->value)));
}

static pl_status define(pl_loop *loop, const char *name, pl_symbol symbol, pl_binding binding)
{
    pl_kernel *kernel = &loop->kernel;
    int s = 0;
    while (s < kernel->symbol_count && strcmp(kernel->symbols[s].name, name) != 0)
        s++;
    if (s == kernel->symbol_count)
        PL_TRY(add_symbol(loop, name));
    else if (!generates_same_code(&symbol, &kernel->symbols[s]))
        pl_plan_forget_code(loop);
    symbol.name = kernel->symbols[s].name;
    kernel->symbols[s] = symbol;
    /* Another dat may have no room for ghosts yet. */
    if (symbol.kind == SYMBOL_DAT && kernel->is_pair && loop->bindings[s].dat != binding.dat)
        loop->plan.ready_threads = 0;
    loop->bindings[s] = binding;
    return PL_OK;
}

static pl_status check_binding(const pl_loop *loop, const pl_system *owner, const char *object,
                               pl_access access)
{
    if (owner != loop->system)
        return PL_FAIL(PL_ERROR_ARGUMENT,
                       "loop \"%s\": the dat or array \"%s\" belongs to another system",
                       loop->kernel.name, object);
    if ((unsigned)access > PL_MAX)
        return PL_FAIL(PL_ERROR_ARGUMENT, "loop \"%s\": `access` is %d, which is not a pl_access",
                       loop->kernel.name, (int)access);
    return PL_OK;
}

pl_status pl_loop_bind_dat(pl_loop *loop, const char *symbol, pl_dat *dat, pl_access access)
{
    PL_REQUIRE(loop);
    PL_REQUIRE(symbol);
    PL_REQUIRE(dat);
    PL_TRY(check_binding(loop, dat->system, dat->name, access));
    if (dat == loop->system->ids && access != PL_READ)
        return PL_FAIL(PL_ERROR_ARGUMENT, "loop \"%s\": the ids are read-only; bind `%s` PL_READ",
                       loop->kernel.name, symbol);
    const bool is_positions = dat == loop->system->positions;
    if (is_positions && loop->kernel.is_pair && access != PL_READ)
        return PL_FAIL(PL_ERROR_ARGUMENT,
                       "loop \"%s\": a pair loop cannot write the positions; bind `%s` PL_READ",
                       loop->kernel.name, symbol);
    return define(loop, symbol,
                  (pl_symbol){.kind = SYMBOL_DAT,
                              .type = dat->type,
                              .access = access,
                              .length = dat->components,
                              .is_positions = is_positions},
                  (pl_binding){.dat = dat});
}

pl_status pl_loop_bind_array(pl_loop *loop, const char *symbol, pl_array *array, pl_access access)
{
    PL_REQUIRE(loop);
    PL_REQUIRE(symbol);
    PL_REQUIRE(array);
    PL_TRY(check_binding(loop, array->system, array->name, access));
    if (access == PL_WRITE || access == PL_RW)
        return PL_FAIL(PL_ERROR_ARGUMENT,
                       "loop \"%s\": the array \"%s\" is shared by all particles, so its `access` "
                       "cannot be PL_WRITE or PL_RW; read it or reduce into it",
                       loop->kernel.name, array->name);
    return define(
        loop, symbol,
        (pl_symbol){
            .kind = SYMBOL_ARRAY, .type = array->type, .access = access, .length = array->length},
        (pl_binding){.array = array});
}

pl_status pl_loop_set_constant(pl_loop *loop, const char *symbol, double value)
{
    PL_REQUIRE(loop);
    PL_REQUIRE(symbol);
    return define(loop, symbol, (pl_symbol){.kind = SYMBOL_CONSTANT, .value = value},
                  (pl_binding){0});
}

pl_status pl_loop_set_integer_constant(pl_loop *loop, const char *symbol, int64_t value)
{
    PL_REQUIRE(loop);
    PL_REQUIRE(symbol);
    return define(loop, symbol, (pl_symbol){.kind = SYMBOL_INTEGER, .integer = value},
                  (pl_binding){0});
}

pl_status pl_loop_set_scalar(pl_loop *loop, const char *symbol, double value)
{
    PL_REQUIRE(loop);
    PL_REQUIRE(symbol);
    return define(loop, symbol, (pl_symbol){.kind = SYMBOL_SCALAR, .value = value},
                  (pl_binding){0});
}

static pl_status run(pl_loop *loop)
{
    PL_TRY(pl_backend_of(loop->system)->prepare(loop));
    return pl_backend_of(loop->system)->run(loop);
}

static pl_status in_own_float_mode(pl_status (*action)(pl_loop *), pl_loop *loop)
{
    const pl_float_mode callers = pl_float_mode_enter(false);
    const pl_status status = action(loop);
    pl_float_mode_restore(callers);
    return status;
}

pl_status pl_loop_run(pl_loop *loop)
{
    PL_REQUIRE(loop);
    return in_own_float_mode(run, loop);
}

pl_status pl_loop_get_source(pl_loop *loop, const char **source)
{
    PL_REQUIRE(loop);
    PL_REQUIRE(source);
    PL_TRY(in_own_float_mode(pl_plan_make, loop));
    *source = loop->plan.program->source.data;
    return PL_OK;
}

pl_status pl_loop_get_report(pl_loop *loop, const char **report)
{
    PL_REQUIRE(loop);
    PL_REQUIRE(report);
    PL_TRY(in_own_float_mode(pl_plan_write_report, loop));
    *report = loop->report.data;
    return PL_OK;
}
