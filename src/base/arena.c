/* Memory for many small objects that are freed together. */
#include "src/base/arena.h"

#include <stdlib.h>

enum { CHUNK_UNITS = 2048 };

struct pl_arena_chunk {
    struct pl_arena_chunk *older;
    size_t used, capacity; /* in units */
    max_align_t units[];
};

void *pl_arena_allocate(pl_arena *arena, size_t bytes)
{
    const size_t units = bytes / sizeof(max_align_t) + 1;
    struct pl_arena_chunk *chunk = arena->newest;
    if (!chunk || chunk->capacity - chunk->used < units) {
        const size_t capacity = units > CHUNK_UNITS ? units : CHUNK_UNITS;
        chunk = calloc(1, sizeof *chunk + capacity * sizeof(max_align_t));
        if (!chunk)
            return NULL;
        chunk->older = arena->newest;
        chunk->capacity = capacity;
        arena->newest = chunk;
    }
    chunk->used += units;
    return chunk->units + chunk->used - units;
}

void pl_arena_free(pl_arena *arena)
{
    while (arena->newest) {
        struct pl_arena_chunk *chunk = arena->newest;
        arena->newest = chunk->older;
        free(chunk);
    }
}
