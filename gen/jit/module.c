/* C source becomes loaded code: look in the cache, compile on a miss, load. */
#include "gen/module.h"

#include "gen/jit/cache.h"
#include "gen/jit/cpu.h"
#include "gen/jit/entry.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>

/* The key has all that decides the object but the compiler and the user's headers. Those are in
 * the entry, because a node may have no compiler, and only a compiler can list the headers. */
static pl_status folder_for_key(const char *cache, const char *source, pl_path *folder)
{
    pl_text key = {0};
    pl_text_printf(&key, "pairloop %s\nglibc %s\n", PL_VERSION, gnu_get_libc_version());
    pl_cpu_describe(&key);
    pl_compiler_describe_flags(&key);
    pl_text_append(&key, source, strlen(source));
    const pl_hash hash = pl_hash_text(&key);
    const pl_status status = pl_text_status(&key);
    pl_text_free(&key);
    PL_TRY(status);
    if (!pl_path_format(folder, "%s/%s", cache, hash.text))
        return PL_CACHE_FAIL("use the cache folder", cache);
    return PL_OK;
}

/* A quoted #include looks here first, so these are names that no header has. */
static pl_status start_build(const char *source, pl_build *build)
{
    const char *folder = build->folder.text;
    if (!pl_path_format(&build->source, "%s/pairloop-module.c", folder) ||
        !pl_path_format(&build->object, "%s/pairloop-module.so", folder) ||
        !pl_path_format(&build->rule, "%s/pairloop-module.d", folder) ||
        !pl_file_write(build->source.text, source, strlen(source)))
        return PL_CACHE_FAIL("write in", folder);
    return PL_OK;
}

/* Builds inside the cache, since publishing is atomic only within one file system. */
static pl_status make_entry(const char *cache, const char *folder, const char *source,
                            const pl_compiler *compiler, pl_text *diagnostics, pl_path *entry)
{
    pl_build build;
    if (!pl_path_format(&build.folder, "%s/building-XXXXXX", cache) || !mkdtemp(build.folder.text))
        return PL_CACHE_FAIL("write in the cache folder", cache);
    pl_status status = start_build(source, &build);
    if (status == PL_OK)
        status = pl_compiler_run(compiler, &build, diagnostics);
    if (status == PL_OK)
        status = pl_entry_publish(folder, compiler, &build, entry);
    pl_folder_remove(build.folder.text);
    return status;
}

pl_status pl_module_load(const char *source, pl_text *diagnostics, pl_module **module)
{
    pl_path cache, folder, entry;
    pl_compiler compiler;
    *module = NULL;
    PL_TRY(pl_cache_open(&cache));
    PL_TRY(folder_for_key(cache.text, source, &folder));
    PL_TRY(pl_compiler_find(&compiler));
    if (!pl_entry_find(folder.text, &compiler, &entry))
        PL_TRY(make_entry(cache.text, folder.text, source, &compiler, diagnostics, &entry));
    PL_TRY(pl_cache_check_folder(folder.text));

    /* A module is the loader's own handle. */
    *module = dlopen(entry.text, RTLD_NOW | RTLD_LOCAL);
    if (!*module)
        return PL_FAIL(PL_ERROR_COMPILER,
                       "the output of the compiler '%s' (PAIRLOOP_CC chooses it) does not load: %s",
                       compiler.name, dlerror());
    return PL_OK;
}

const void *pl_module_symbol(const pl_module *module, const char *name)
{
    return dlsym((void *)module, name);
}

void pl_module_release(pl_module *module)
{
    if (module)
        dlclose(module);
}
