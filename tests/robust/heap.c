/* Counts allocations, and makes them fail on request. The linker's --wrap sends them here. */
#include "tests/robust/heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCKS = 1 << 14 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    void *memory;
    size_t bytes;
} blocks[MAX_BLOCKS];
static int block_count;
static size_t live_bytes;
static long until_failure = -1;
static bool keeps_failing, has_failed;

size_t heap_live_bytes(void)
{
    return live_bytes;
}

void heap_fail_after(long count, bool stays)
{
    until_failure = count;
    keeps_failing = stays;
    has_failed = false;
}

bool heap_recover(void)
{
    until_failure = -1;
    return has_failed;
}

static bool fails(void)
{
    pthread_mutex_lock(&lock);
    const bool now = until_failure == 0;
    until_failure -= until_failure > 0 || (now && !keeps_failing);
    has_failed |= now;
    pthread_mutex_unlock(&lock);
    if (now)
        errno = ENOMEM;
    return now;
}

static void *remember(void *memory, size_t bytes)
{
    pthread_mutex_lock(&lock);
    if (!memory || block_count == MAX_BLOCKS)
        abort();
    blocks[block_count].memory = memory;
    blocks[block_count++].bytes = bytes;
    live_bytes += bytes;
    pthread_mutex_unlock(&lock);
    return memory;
}

/* What the C library allocated by itself is not among the blocks. */
static void forget(const void *memory)
{
    pthread_mutex_lock(&lock);
    for (int k = block_count - 1; memory && k >= 0; k--)
        if (blocks[k].memory == memory) {
            live_bytes -= blocks[k].bytes;
            blocks[k] = blocks[--block_count];
            break;
        }
    pthread_mutex_unlock(&lock);
}

#define WRAP(result, name, ...)                                                                    \
    result real_##name(__VA_ARGS__) __asm__("__real_" #name);                                      \
    result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                      \
    result wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t bytes)
{
    return fails() ? NULL : remember(real_malloc(bytes), bytes);
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails() ? NULL : remember(real_calloc(count, size), count * size);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t bytes)
{
    return fails() ? NULL : remember(real_aligned_alloc(alignment, bytes), bytes);
}

WRAP(void *, realloc, void *old, size_t bytes)
{
    if (fails())
        return NULL;
    forget(old);
    return remember(real_realloc(old, bytes), bytes);
}

WRAP(char *, strdup, const char *text)
{
    return fails() ? NULL : remember(real_strdup(text), strlen(text) + 1);
}

WRAP(char *, strndup, const char *text, size_t most)
{
    return fails() ? NULL : remember(real_strndup(text, most), strnlen(text, most) + 1);
}

WRAP(int, vasprintf, char **text, const char *format, va_list arguments)
{
    const int length = fails() ? -1 : real_vasprintf(text, format, arguments);
    if (length >= 0)
        remember(*text, (size_t)length + 1);
    return length;
}

WRAP(void, free, void *memory)
{
    forget(memory);
    real_free(memory);
}
