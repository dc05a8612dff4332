/* Lets what depends on a system, dat, array or loop learn that it is being destroyed. */
#ifndef PL_BASE_WATCH_H
#define PL_BASE_WATCH_H

#include <stdbool.h>

/* Starts as {0}, and must not move while it is started. */
typedef struct pl_watch {
    const void *object;
    bool is_destroyed;
    void (*on_destroy)(void *context);
    void *context;
    struct pl_watch *next, **link;
} pl_watch;

/* Stops any earlier watch first. `object` and `on_destroy` may be NULL. */
void pl_watch_start(pl_watch *watch, const void *object, void (*on_destroy)(void *context),
                    void *context);
void pl_watch_stop(pl_watch *watch);

/* For an object that is about to go, and is still whole. */
void pl_watches_notify(const void *object);

#endif
