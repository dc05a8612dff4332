/* Lets what depends on an object learn that it is being destroyed. */
#include "src/base/watch.h"

#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A handle outlives its system, since the program may yet close it. One that never is closed stays
 * among the spent, where a leak checker does not count it against a correct program. */
static pl_watch *waiting, *spent;

static void leave_list(pl_watch *watch)
{
    *watch->link = watch->next;
    if (watch->next)
        watch->next->link = watch->link;
}

static void join_list(pl_watch *watch, pl_watch **list)
{
    watch->next = *list;
    watch->link = list;
    if (*list)
        (*list)->link = &watch->next;
    *list = watch;
}

void pl_watch_stop(pl_watch *watch)
{
    if (!watch->object)
        return;
    pthread_mutex_lock(&lock);
    leave_list(watch);
    *watch = (pl_watch){0};
    pthread_mutex_unlock(&lock);
}

void pl_watch_start(pl_watch *watch, const void *object, void (*on_destroy)(void *context),
                    void *context)
{
    pl_watch_stop(watch);
    if (!object)
        return;
    pthread_mutex_lock(&lock);
    *watch = (pl_watch){.object = object, .on_destroy = on_destroy, .context = context};
    join_list(watch, &waiting);
    pthread_mutex_unlock(&lock);
}

static pl_watch *take_watch_of(const void *object)
{
    pthread_mutex_lock(&lock);
    pl_watch *watch = waiting;
    while (watch && watch->object != object)
        watch = watch->next;
    if (watch) {
        leave_list(watch);
        join_list(watch, &spent);
        watch->is_destroyed = true;
    }
    pthread_mutex_unlock(&lock);
    return watch;
}

/* A callback may destroy other objects, so it runs without the lock. */
void pl_watches_notify(const void *object)
{
    for (pl_watch *watch; (watch = take_watch_of(object));)
        if (watch->on_destroy)
            watch->on_destroy(watch->context);
}
