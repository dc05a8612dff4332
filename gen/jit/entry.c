/* Finds, checks and publishes cache entries. */
#include "gen/jit/entry.h"

#include "gen/jit/cache.h"
#include "gen/jit/headers.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { CHECKSUM_AT = PL_HASH_DIGITS + 1, SUFFIX_AT = CHECKSUM_AT + PL_HASH_DIGITS };

static bool is_candidate(const char *name, const pl_compiler *compiler)
{
    return strlen(name) > SUFFIX_AT && strcmp(name + SUFFIX_AT, ".so") == 0 &&
           (!compiler->present || memcmp(name, compiler->identity.text, PL_HASH_DIGITS) == 0);
}

/* Loading a truncated object can kill the process, so nothing unchecked reaches dlopen. */
static bool read_intact(const char *entry, pl_text *contents)
{
    if (!pl_file_read(entry, contents))
        return false;
    const pl_hash checksum = pl_hash_text(contents);
    return memcmp(checksum.text, basename(entry) + CHECKSUM_AT, PL_HASH_DIGITS) == 0;
}

static bool is_intact(const char *entry)
{
    pl_text contents = {0};
    const bool intact = read_intact(entry, &contents);
    pl_text_free(&contents);
    return intact;
}

static bool is_usable(const char *entry)
{
    pl_text contents = {0};
    const char *zero =
        read_intact(entry, &contents) ? memrchr(contents.data, '\0', contents.length) : NULL;
    const bool usable = zero && pl_headers_unchanged(zero + 1);
    pl_text_free(&contents);
    return usable;
}

bool pl_entry_find(const char *folder, const pl_compiler *compiler, pl_path *entry)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    bool found = false;
    for (const struct dirent *file; !found && (file = readdir(listing));)
        found = is_candidate(file->d_name, compiler) &&
                pl_path_format(entry, "%s/%s", folder, file->d_name) && is_usable(entry->text);
    closedir(listing);
    return found;
}

/* Appends the record of headers to the object, where the loader ignores it. */
static pl_status seal(const pl_build *build, pl_text *contents, pl_hash *checksum)
{
    const char *object = build->object.text;
    if (!pl_file_read(object, contents))
        return PL_CACHE_FAIL("read", object);
    pl_text_append(contents, "", 1);
    PL_TRY(pl_headers_record(build, contents));
    /* A new file, because the linker gave its own whatever access the umask allows. */
    if (unlink(object) != 0 || !pl_file_write(object, contents->data, contents->length))
        return PL_CACHE_FAIL("write", object);
    *checksum = pl_hash_text(contents);
    return PL_OK;
}

/* An intact twin is left alone: on NFS, replacing it would pull it from under the nodes that have
 * loaded it. link never replaces; rename serves a damaged twin and file systems without links. */
static bool move_into_place(const char *object, const char *entry)
{
    return link(object, entry) == 0 ||
           (errno != ENOENT && (is_intact(entry) || pl_file_move(object, entry)));
}

pl_status pl_entry_publish(const char *folder, const pl_compiler *compiler, const pl_build *build,
                           pl_path *entry)
{
    pl_text contents = {0};
    pl_hash checksum;
    const pl_status status = seal(build, &contents, &checksum);
    pl_text_free(&contents);
    PL_TRY(status);

    pl_path source;
    if (!pl_path_format(&source, "%s/" PL_SOURCE_NAME, folder) ||
        !pl_cache_place(build->source.text, source.text, pl_file_move) ||
        !pl_path_format(entry, "%s/%s-%s.so", folder, compiler->identity.text, checksum.text) ||
        !pl_cache_place(build->object.text, entry->text, move_into_place))
        return PL_CACHE_FAIL("add an entry to", folder);
    return PL_OK;
}
