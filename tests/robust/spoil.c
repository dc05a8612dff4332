/* Arguments that go bad one at a time. */
#include "tests/robust/spoil.h"

static int turn, passed;   /* which bad value is due, and how many this call has gone past */
static const char *wanted; /* NULL while every argument is good */
static int mistakes;
static char calls[1 << 16];

static int name_length(const char *call)
{
    return (int)strcspn(call, "(");
}

int spoil(const char *words, int count)
{
    const int which = turn - passed;
    passed += count;
    if (which < 0 || which >= count)
        return -1;
    wanted = words;
    return which;
}

bool judge(const char *call, pl_status status)
{
    const char *words = wanted;
    const bool is_refused = status == PL_ERROR_ARGUMENT || status == PL_ERROR_LIMIT;
    if (words ? !is_refused || !strstr(pl_last_error(), words) : status != PL_OK) {
        fprintf(stderr, "%.*s, bad value %d (%s): status %d: %s\n", name_length(call), call, turn,
                words ? words : "none", status, status ? pl_last_error() : "");
        mistakes++;
    }
    turn = words ? turn + 1 : 0;
    passed = 0;
    wanted = NULL;
    return words != NULL;
}

int take_mistakes(void)
{
    const int count = mistakes;
    mistakes = 0;
    return count;
}

void note_call(const char *call)
{
    const size_t used = strlen(calls);
    snprintf(calls + used, sizeof calls - used, " %.*s ", name_length(call), call);
}

bool was_called(const char *call)
{
    char name[128];
    snprintf(name, sizeof name, " %.*s ", name_length(call), call);
    return strstr(calls, name) != NULL;
}
