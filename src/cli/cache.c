/* `pairloop cache`: lists or clears the cache. */
#include "arguments.h"
#include "commands.h"
#include "json.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const char help[] =
    "Usage: pairloop cache [list|clear] [--json]\n"
    "Lists the compiled code and remembered choices, the latest used first, or removes them.\n"
    "Running programs make again what they still need.\n"
    "\n"
    "Examples:\n"
    "  pairloop cache\n"
    "  PAIRLOOP_CACHE=/scratch/me/pairloop pairloop cache clear\n"
    "\n"
    "  --json               print JSON\n"
    "  -h, --help           show this help\n"
    "\n"
    "PAIRLOOP_CACHE names the folder, and PAIRLOOP_CACHE_LIMIT its size in MB (default 256).\n";

typedef struct {
    bool json;
    int64_t count, bytes;
} listing;

static void print_entry(const pl_cache_entry *entry, void *context)
{
    listing *so_far = context;
    if (so_far->json) {
        printf("%s{\"path\": ", so_far->count ? ", " : "");
        json_print_string(entry->path, strlen(entry->path));
        printf(", \"kind\": ");
        json_print_string(entry->kind, strlen(entry->kind));
        printf(", \"bytes\": %" PRId64 ", \"last_used\": %" PRId64 "}", entry->bytes,
               entry->last_used);
    } else {
        char when[32] = "";
        struct tm parts;
        if (localtime_r(&(time_t){entry->last_used}, &parts))
            strftime(when, sizeof when, "%F %R", &parts);
        printf("%s %7" PRId64 " kB  %-7s %s\n", when, entry->bytes / 1000, entry->kind,
               entry->path);
    }
    so_far->count++;
    so_far->bytes += entry->bytes;
}

static pl_status list(bool json)
{
    char folder[PATH_MAX];
    listing all = {.json = json};
    TRY(pl_cache_get_folder(folder, sizeof folder));
    if (json) {
        printf("{\"folder\": ");
        json_print_string(folder, strlen(folder));
        printf(", \"entries\": [");
    }
    TRY(pl_cache_list(print_entry, &all));
    if (json)
        printf("], \"bytes\": %" PRId64 "}\n", all.bytes);
    else
        printf("%" PRId64 " %s, %.1f MB, in %s\n", all.count, all.count == 1 ? "entry" : "entries",
               1e-6 * (double)all.bytes, folder);
    return PL_OK;
}

int cli_cache(int argc, char **argv)
{
    cli_arguments arguments;
    TRY(cli_parse(argc, argv, &(cli_flag){0}, &arguments));
    if (arguments.help) {
        fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    const char *action = arguments.operand ? arguments.operand : "list";
    if (strcmp(action, "clear") == 0)
        TRY(cli_check(pl_cache_clear()));
    else if (strcmp(action, "list") != 0)
        return CLI_MISUSE("the cache's action must be list or clear, not `%s`", action);
    return cli_check(list(arguments.json));
}
