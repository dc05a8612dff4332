/* Arguments that go bad one at a time.
 *
 * EACH_WAY(call) makes the call once for each bad value of each argument that is marked with one of
 * the macros below, and expects an error that names it. Then it makes it with good ones only. */
#ifndef TESTS_ROBUST_SPOIL_H
#define TESTS_ROBUST_SPOIL_H

#include "tests/robust/scene.h"

static struct {
    int turn, passed;  /* which bad value is due, and how many this call has gone past */
    const char *words; /* that the message must have; NULL while every argument is good */
    int mistakes;
    char calls[1 << 16]; /* the text of all that were made */
} spoiler;

/* Which of an argument's `count` bad values is due, or -1. */
static inline int spoil(const char *words, int count)
{
    const int which = spoiler.turn - spoiler.passed;
    spoiler.passed += count;
    if (which < 0 || which >= count)
        return -1;
    spoiler.words = words;
    return which;
}

/* True while there are more turns to take. */
static inline bool judge(const char *call, pl_status status)
{
    const char *words = spoiler.words;
    const bool is_refused = status == PL_ERROR_ARGUMENT || status == PL_ERROR_LIMIT;
    if (words ? !is_refused || !strstr(pl_last_error(), words) : status != PL_OK) {
        fprintf(stderr, "%.*s, bad value %d (%s): status %d: %s\n", (int)strcspn(call, "("), call,
                spoiler.turn, words ? words : "none", status, status ? pl_last_error() : "");
        spoiler.mistakes++;
    }
    spoiler.turn = words ? spoiler.turn + 1 : 0;
    spoiler.passed = 0;
    spoiler.words = NULL;
    return words != NULL;
}

static inline void note_call(const char *call)
{
    const size_t used = strlen(spoiler.calls);
    snprintf(spoiler.calls + used, sizeof spoiler.calls - used, " %.*s(", (int)strcspn(call, "("),
             call);
}

#define EACH_WAY(call)                                                                             \
    for (note_call(#call); judge(#call, call);) {                                                  \
    }

/* For calls without a status, which must take NULL in their stride. */
#define HARMLESS(call) (note_call(#call), call)
#define GIVES(call, value) assert_true(HARMLESS(call) == (value))

#define BAD_AS(type, words, good, ...)                                                             \
    ((type[]){good,                                                                                \
              __VA_ARGS__})[1 + spoil(words, (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)))]
#define BAD(type, name, good, ...) BAD_AS(type, "`" #name "`", good, __VA_ARGS__)

#define NEEDED(name, good) (spoil("`" #name "`", 1) ? (good) : NULL)
#define REAL(name, good) BAD(double, name, good, NAN, INFINITY)
#define NOT_NEGATIVE(name, good) BAD(double, name, good, NAN, INFINITY, -1)
#define POSITIVE(name, good) BAD(double, name, good, NAN, INFINITY, -1, 0)
#define CUTOFF(name, good) BAD(double, name, good, NAN, INFINITY, -1, 0, 1e300, 1e-300)
#define ENUM(type, name, good) BAD(type, name, good, (type)-1, (type)7)
#define BYTES(good) BAD(size_t, bytes, good, (good)-1, (good) + 8, 0)

#endif
