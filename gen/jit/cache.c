/* Where the cache is, whether it is safe to run code from it, and how files get into it. */
#include "gen/jit/cache.h"

#include "src/base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

void pl_cache_set_error(const char *action, const char *path)
{
    pl_set_error("cannot %s '%s': %s; set PAIRLOOP_CACHE to use another cache folder", action, path,
                 strerror(errno));
}

static pl_status check_folder(const char *folder, bool may_be_gone)
{
    struct stat facts;
    if (lstat(folder, &facts) != 0)
        return may_be_gone && errno == ENOENT ? PL_OK
                                              : PL_CACHE_FAIL("use the cache folder", folder);
    if (!S_ISDIR(facts.st_mode))
        return PL_FAIL(PL_ERROR_CACHE,
                       "the cache path '%s' is %s; remove it, or set PAIRLOOP_CACHE to a folder",
                       folder, S_ISLNK(facts.st_mode) ? "a symbolic link" : "not a folder");
    if (facts.st_uid != geteuid())
        return PL_FAIL(PL_ERROR_CACHE,
                       "the cache folder '%s' belongs to another user (uid %u), who could put code "
                       "in it; set PAIRLOOP_CACHE to a folder of your own",
                       folder, (unsigned)facts.st_uid);
    if (facts.st_mode & (S_IWGRP | S_IWOTH))
        return PL_FAIL(PL_ERROR_CACHE,
                       "other users can write to the cache folder '%s' (mode %o), and could put "
                       "code in it; run `chmod go-w` on it, or set PAIRLOOP_CACHE to a new folder",
                       folder, (unsigned)facts.st_mode & 07777);
    struct statvfs mount;
    if (statvfs(folder, &mount) == 0 && (mount.f_flag & ST_NOEXEC))
        return PL_FAIL(PL_ERROR_CACHE,
                       "the cache folder '%s' is on a file system mounted noexec, so code cannot "
                       "be loaded from it; set PAIRLOOP_CACHE to a folder elsewhere",
                       folder);
    return PL_OK;
}

/* The XDG specification says to ignore a relative path. */
static const char *absolute_path_in(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[0] == '/' ? value : NULL;
}

static bool make_default_folder(pl_path *folder)
{
    const char *caches = absolute_path_in("XDG_CACHE_HOME"), *home = absolute_path_in("HOME");
    if (caches)
        return pl_path_format(folder, "%s/pairloop", caches) && pl_folder_make(folder->text);
    /* A home that does not exist, such as /nonexistent, is not ours to make. */
    return home && access(home, F_OK) == 0 && pl_path_format(folder, "%s/.cache/pairloop", home) &&
           pl_folder_make(folder->text);
}

static pl_status resolve_and_check(const char *folder, pl_path *cache)
{
    if (!realpath(folder, cache->text))
        return PL_CACHE_FAIL("use the cache folder", folder);
    return check_folder(cache->text, false);
}

/* Anyone can take this name first, so a symbolic link is refused here rather than resolved. */
static pl_status open_temporary_folder(pl_path *cache)
{
    const char *temporary = absolute_path_in("TMPDIR");
    if (!pl_path_format(cache, "%s/pairloop-%u", temporary ? temporary : "/tmp",
                        (unsigned)geteuid()) ||
        !pl_folder_make(cache->text))
        return PL_CACHE_FAIL("make a cache folder in the home folder, or at", cache->text);
    return check_folder(cache->text, false);
}

static pl_status read_limit(double *bytes)
{
    enum { DEFAULT_MEGABYTES = 256 };
    const char *value = getenv("PAIRLOOP_CACHE_LIMIT");
    double megabytes = DEFAULT_MEGABYTES;
    if (value && *value) {
        char *end;
        megabytes = pl_number_parse(value, &end);
        if (end == value || *end || !(megabytes >= 0))
            return PL_FAIL(PL_ERROR_CACHE,
                           "PAIRLOOP_CACHE_LIMIT is \"%.100s\", not a number of megabytes such as "
                           "500",
                           value);
    }
    *bytes = 1e6 * megabytes;
    return PL_OK;
}

pl_status pl_cache_find(pl_cache *cache)
{
    pl_path *first = &cache->folders[0], folder;
    cache->count = 1;
    PL_TRY(read_limit(&cache->limit));
    const char *chosen = getenv("PAIRLOOP_CACHE");
    if (chosen && *chosen) {
        if (!pl_folder_make(chosen))
            return PL_CACHE_FAIL("make the cache folder", chosen);
        return resolve_and_check(chosen, first);
    }
    if (!make_default_folder(&folder))
        return open_temporary_folder(first);
    PL_TRY(resolve_and_check(folder.text, first));
    /* Compute nodes often mount the home folder read-only. What it holds is still good. */
    if (eaccess(first->text, W_OK) != 0 && open_temporary_folder(&folder) == PL_OK) {
        cache->folders[cache->count++] = *first;
        *first = folder;
    }
    return PL_OK;
}

pl_status pl_cache_take_key(pl_text *key, pl_hash *hash)
{
    *hash = pl_hash_text(key);
    const pl_status status = pl_text_status(key);
    pl_text_free(key);
    return status;
}

pl_status pl_cache_use(const char *folder)
{
    PL_TRY(check_folder(folder, true));
    utimensat(AT_FDCWD, folder, NULL, 0);
    return PL_OK;
}

pl_status pl_cache_make_scratch(const pl_cache *cache, pl_path *scratch)
{
    const char *root = cache->folders[0].text;
    if (!pl_path_format(scratch, "%s/" PL_SCRATCH_PATTERN, root) || !mkdtemp(scratch->text))
        return PL_CACHE_FAIL("write in the cache folder", root);
    return PL_OK;
}

bool pl_cache_place(const char *draft, const char *path, bool (*move)(const char *, const char *))
{
    enum { ATTEMPTS = 100 };
    pl_path folder;
    if (!pl_path_format(&folder, "%.*s", (int)(basename(path) - path), path))
        return false;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (pl_folder_make(folder.text) && move(draft, path))
            return true;
        if (errno != ENOENT)
            break;
    }
    return false;
}
