/* What the cache holds: listing it, clearing it and keeping it within its limit.
 *
 * There are no locks. Whoever loses a file to another process's eviction makes it again. The folder
 * is the user's choice and may hold other things, so only files with our names are ever removed. */
#include "gen/jit/inventory.h"

#include "src/base/buffer.h"

#include <pairloop/cache.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    const char *root;
    pl_hash key;
    char kind[32];
    int64_t bytes;
    double last_used;
} item;

typedef struct {
    PL_BUFFER_OF(item) items;
    size_t count;
} inventory;

static bool starts_with_hash(const char *name, char next)
{
    return strspn(name, "0123456789abcdef") == PL_HASH_DIGITS && name[PL_HASH_DIGITS] == next;
}

static bool ends_with(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');
    return dot && !strcmp(dot, suffix);
}

static bool is_our_file(const char *name)
{
    return !strcmp(name, PL_SOURCE_NAME) || ends_with(name, PL_BLOB_SUFFIX) ||
           (starts_with_hash(name, '-') && ends_with(name, ".so"));
}

static DIR *open_entry(const item *entry, pl_path *path)
{
    struct stat facts;
    const bool is_folder = pl_path_format(path, "%s/%s", entry->root, entry->key.text) &&
                           lstat(path->text, &facts) == 0 && S_ISDIR(facts.st_mode);
    return is_folder ? opendir(path->text) : NULL;
}

/* False if the entry is gone, or is not ours. */
static bool measure(item *entry)
{
    pl_path path;
    DIR *listing = open_entry(entry, &path);
    if (!listing)
        return false;
    struct stat facts;
    for (const struct dirent *file; (file = readdir(listing));) {
        const char *name = file->d_name;
        if (!is_our_file(name) || fstatat(dirfd(listing), name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        /* A small file takes a whole block, and so does the folder that holds it. */
        enum { BLOCK = 4096 };
        entry->bytes += (facts.st_size / BLOCK + (entry->bytes ? 1 : 2)) * BLOCK;
        if (ends_with(name, PL_BLOB_SUFFIX))
            snprintf(entry->kind, sizeof entry->kind, "%.*s", (int)strcspn(name, "."), name);
    }
    const bool is_ours = entry->bytes > 0 && fstat(dirfd(listing), &facts) == 0;
    if (is_ours)
        entry->last_used = (double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec;
    closedir(listing);
    return is_ours;
}

/* On failure, leaves the reason in errno. */
static bool evict(const item *entry)
{
    pl_path path;
    DIR *listing = open_entry(entry, &path);
    if (!listing)
        return errno == ENOENT;
    int error = 0;
    for (const struct dirent *file; (file = readdir(listing));)
        if (is_our_file(file->d_name) && unlinkat(dirfd(listing), file->d_name, 0) != 0 &&
            errno != ENOENT)
            error = errno;
    closedir(listing);
    rmdir(path.text);
    errno = error;
    return !error;
}

/* A scratch folder that has been still for this long was left by a process that was killed. */
static void remove_if_abandoned(const char *root, const char *name)
{
    enum { SECONDS_IN_A_DAY = 86400 };
    pl_path path, mark;
    struct stat facts;
    if (strlen(name) == strlen(PL_SCRATCH_PATTERN) &&
        !strncmp(name, PL_SCRATCH_PATTERN, strcspn(PL_SCRATCH_PATTERN, "X")) &&
        pl_path_format(&path, "%s/%s", root, name) && lstat(path.text, &facts) == 0 &&
        S_ISDIR(facts.st_mode) && facts.st_mtime < time(NULL) - SECONDS_IN_A_DAY &&
        rmdir(path.text) != 0 && pl_path_format(&mark, "%s/" PL_SCRATCH_MARK, path.text) &&
        access(mark.text, F_OK) == 0)
        pl_folder_remove(path.text);
}

static pl_status add_item(const char *root, const char *name, inventory *found)
{
    item entry = {.root = root, .kind = "code"};
    memcpy(entry.key.text, name, PL_HASH_DIGITS);
    if (measure(&entry)) {
        PL_TRY(PL_GROW(found->items, found->count + 1, found->count));
        found->items.at[found->count++] = entry;
    }
    return PL_OK;
}

static int latest_first(const void *a, const void *b)
{
    const double first = ((const item *)a)->last_used, second = ((const item *)b)->last_used;
    return (first < second) - (first > second);
}

/* Adds the entries in `root`, and sorts them all. */
static pl_status take_inventory(const char *root, bool tidy, inventory *found)
{
    DIR *listing = opendir(root);
    if (!listing)
        return PL_CACHE_FAIL("read the cache folder", root);
    pl_status status = PL_OK;
    for (const struct dirent *file; status == PL_OK && (file = readdir(listing));) {
        if (starts_with_hash(file->d_name, '\0'))
            status = add_item(root, file->d_name, found);
        else if (tidy)
            remove_if_abandoned(root, file->d_name);
    }
    closedir(listing);
    if (found->count)
        qsort(found->items.at, found->count, sizeof(item), latest_first);
    return status;
}

/* Reading every folder is slow on a cluster's file system, so a process does it for the first file
 * that it adds, and then whenever it has added a sixty-fourth of the limit. */
static bool is_time_to_trim(const pl_cache *cache, const char *added)
{
    enum { LEAST_BYTES = 8192, SHARES = 64 };
    static atomic_llong added_since = -1;
    struct stat facts;
    const long long bytes = LEAST_BYTES + (stat(added, &facts) == 0 ? facts.st_size : 0);
    const long long before = atomic_fetch_add(&added_since, bytes);
    if (before >= 0 && (double)(before + bytes) < cache->limit / SHARES)
        return false;
    atomic_store(&added_since, 0);
    return true;
}

void pl_inventory_trim(const pl_cache *cache, const char *added)
{
    inventory found = {0};
    if (is_time_to_trim(cache, added) &&
        take_inventory(cache->folders[0].text, true, &found) == PL_OK) {
        int64_t bytes = 0;
        for (size_t k = 0; k < found.count; k++) {
            bytes += found.items.at[k].bytes;
            if ((double)bytes > cache->limit)
                evict(&found.items.at[k]);
        }
    }
    pl_buffer_free(&found.items.raw);
}

pl_status pl_cache_get_folder(char *path, size_t bytes)
{
    PL_REQUIRE(path);
    pl_cache cache;
    PL_TRY(pl_cache_find(&cache));
    const size_t needed = strlen(cache.folders[0].text) + 1;
    if (bytes < needed)
        return PL_FAIL(PL_ERROR_ARGUMENT, "%s: `bytes` is %zu, and the path takes %zu", __func__,
                       bytes, needed);
    memcpy(path, cache.folders[0].text, needed);
    return PL_OK;
}

pl_status pl_cache_list(void (*visit)(const pl_cache_entry *entry, void *context), void *context)
{
    PL_REQUIRE(visit);
    pl_cache cache;
    PL_TRY(pl_cache_find(&cache));
    inventory found = {0};
    pl_status status = PL_OK;
    for (int k = 0; status == PL_OK && k < cache.count; k++)
        status = take_inventory(cache.folders[k].text, false, &found);
    for (size_t k = 0; status == PL_OK && k < found.count; k++) {
        const item *entry = &found.items.at[k];
        pl_path path;
        if (pl_path_format(&path, "%s/%s", entry->root, entry->key.text))
            visit(
                &(pl_cache_entry){path.text, entry->kind, entry->bytes, (int64_t)entry->last_used},
                context);
    }
    pl_buffer_free(&found.items.raw);
    return status;
}

pl_status pl_cache_clear(void)
{
    pl_cache cache;
    PL_TRY(pl_cache_find(&cache));
    inventory found = {0};
    pl_status status = take_inventory(cache.folders[0].text, true, &found);
    for (size_t k = 0; status == PL_OK && k < found.count; k++)
        if (!evict(&found.items.at[k]))
            status = PL_CACHE_FAIL("remove an entry from", cache.folders[0].text);
    pl_buffer_free(&found.items.raw);
    return status;
}
