/* Where the cache is, and whether it is safe to run code from it. */
#include "gen/jit/cache.h"

#include <errno.h>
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

pl_status pl_cache_check_folder(const char *folder)
{
    struct stat facts;
    if (lstat(folder, &facts) != 0)
        return PL_CACHE_FAIL("use the cache folder", folder);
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
    return pl_cache_check_folder(cache->text);
}

/* Anyone can take this name first, so a symbolic link is refused here rather than resolved. */
static pl_status open_temporary_folder(pl_path *cache)
{
    const char *temporary = absolute_path_in("TMPDIR");
    if (!pl_path_format(cache, "%s/pairloop-%u", temporary ? temporary : "/tmp",
                        (unsigned)geteuid()) ||
        !pl_folder_make(cache->text))
        return PL_CACHE_FAIL("make a cache folder in the home folder, or at", cache->text);
    return pl_cache_check_folder(cache->text);
}

pl_status pl_cache_open(pl_path *cache)
{
    const char *chosen = getenv("PAIRLOOP_CACHE");
    if (chosen && *chosen) {
        if (!pl_folder_make(chosen))
            return PL_CACHE_FAIL("make the cache folder", chosen);
        return resolve_and_check(chosen, cache);
    }
    pl_path folder;
    if (make_default_folder(&folder))
        return resolve_and_check(folder.text, cache);
    return open_temporary_folder(cache);
}
