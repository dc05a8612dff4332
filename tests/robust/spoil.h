/* Arguments that go bad one at a time.
 *
 * EACH_WAY(call) makes the call once for each bad value of each argument that is marked with one of
 * the macros below, and expects an error that names it. Then it makes it with good ones only. */
#ifndef TESTS_ROBUST_SPOIL_H
#define TESTS_ROBUST_SPOIL_H

#include "tests/robust/scene.h"

/* Which of an argument's `count` bad values is due, or -1. The message must then have `words`. */
int spoil(const char *words, int count);

/* True while there are more turns to take. */
bool judge(const char *call, pl_status status);

/* How many outcomes were wrong since this was last asked. */
int take_mistakes(void);

/* Each takes text that starts with a function's name and a bracket. */
void note_call(const char *call);
bool was_called(const char *call);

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

#define NEEDED(name, good) BAD(__typeof__(&*(good)), name, good, NULL)
#define REAL(name, good) BAD(double, name, good, NAN, INFINITY)
#define NOT_NEGATIVE(name, good) BAD(double, name, good, NAN, INFINITY, -1)
#define POSITIVE(name, good) BAD(double, name, good, NAN, INFINITY, -1, 0)
#define CUTOFF(name, good) BAD(double, name, good, NAN, INFINITY, -1, 0, 1e300, 1e-300)
#define ENUM(type, name, good) BAD(type, name, good, (type)-1, (type)7)
#define BYTES(good) BAD(size_t, bytes, good, (good)-1, (good) + 8, 0)

#endif
