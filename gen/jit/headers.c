/* The record of the user's headers that an object was compiled from. */
#include "gen/jit/headers.h"

#include "gen/jit/cache.h"

#include <string.h>
#include <sys/stat.h>

static const pl_hash absent = {"absent"};

/* Matches no file, so the object is loaded this once and not again. */
static const pl_hash unknown = {"unknown"};

static pl_hash read_state(const char *path, pl_text *contents)
{
    return pl_file_read(path, contents) ? pl_hash_text(contents) : absent;
}

static pl_hash current_state(const char *path)
{
    pl_text contents = {0};
    const pl_hash state = read_state(path, &contents);
    pl_text_free(&contents);
    return state;
}

bool pl_headers_unchanged(const char *record)
{
    while (*record) {
        const char *space = strchr(record, ' '), *end = strchrnul(record, '\n');
        pl_path path;
        if (!space || space > end ||
            !pl_path_format(&path, "%.*s", (int)(end - space - 1), space + 1))
            return false;
        const pl_hash state = current_state(path.text);
        const size_t length = (size_t)(space - record);
        if (strlen(state.text) != length || memcmp(state.text, record, length) != 0)
            return false;
        record = *end ? end + 1 : end;
    }
    return true;
}

static void record_if_absent(const char *path, pl_text *record)
{
    if (strcmp(current_state(path).text, absent.text) == 0)
        pl_text_printf(record, "%s %s\n", absent.text, path);
}

/* The compiler lists what it found, but not where it looked first. A file that appears in one of
 * those places (beside the includer, then the working directory) changes what "name" means. */
static void record_misses(const char *text, const char *includer, pl_text *record)
{
    const char *slash = strrchr(includer, '/');
    while ((text = strstr(text, "include"))) {
        text += strlen("include");
        text += strspn(text, " \t(");
        if (*text != '"')
            continue;
        const char *name = text + 1;
        const int length = (int)strcspn(name, "\"\n");
        pl_path path;
        if (slash && *name != '/' &&
            pl_path_format(&path, "%.*s/%.*s", (int)(slash - includer), includer, length, name))
            record_if_absent(path.text, record);
        if (pl_path_format(&path, "%.*s", length, name))
            record_if_absent(path.text, record);
    }
}

static bool is_later(struct timespec time, struct timespec other)
{
    return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec : time.tv_nsec > other.tv_nsec;
}

/* A header saved since the build began may not be what the compiler read. */
static void record_header(const char *path, struct timespec began, pl_text *record)
{
    pl_text contents = {0};
    struct stat facts;
    const bool settled =
        pl_file_read(path, &contents) && stat(path, &facts) == 0 && !is_later(facts.st_ctim, began);
    const pl_hash state = settled ? pl_hash_text(&contents) : unknown;
    pl_text_printf(record, "%s %s\n", state.text, path);
    if (settled)
        record_misses(contents.data, path, record);
    pl_text_free(&contents);
}

/* Takes the next word of a make rule, undoing the escapes. False at the end of the rule. */
static bool next_word(const char **rule, pl_path *word)
{
    const char *at = *rule;
    while (*at == ' ' || *at == '\n' || (at[0] == '\\' && at[1] == '\n'))
        at++;
    size_t length = 0;
    for (; *at && *at != ' ' && *at != '\n' && length + 1 < sizeof word->text; at++) {
        if ((at[0] == '\\' && at[1] && strchr(" \t#", at[1])) || (at[0] == '$' && at[1] == '$'))
            at++;
        word->text[length++] = *at;
    }
    word->text[length] = '\0';
    *rule = at;
    return length > 0;
}

static void record_rule(const char *rule, struct timespec began, pl_text *record)
{
    /* The first two words are the target and the source. */
    pl_path word;
    for (int index = 0; next_word(&rule, &word); index++)
        if (index >= 2)
            record_header(word.text, began, record);
}

pl_status pl_headers_record(const pl_build *build, pl_text *record)
{
    pl_text source = {0}, rule = {0};
    struct stat facts;
    pl_status status;
    if (!pl_file_read(build->source.text, &source) || stat(build->source.text, &facts) != 0) {
        status = PL_CACHE_FAIL("read", build->source.text);
    } else if (!pl_file_read(build->rule.text, &rule)) {
        status = PL_FAIL(PL_ERROR_COMPILER, "the compiler wrote no list of headers for -MMD; if "
                                            "PAIRLOOP_CC is a wrapper, it must pass on every flag");
    } else {
        record_misses(source.data, "", record);
        record_rule(rule.data, facts.st_mtim, record);
        status = pl_text_status(record);
    }
    pl_text_free(&source);
    pl_text_free(&rule);
    return status;
}
