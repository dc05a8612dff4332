/* The emulated GPU's memory. It starts as poison, ends at a page that cannot be touched, and is out
 * of the host's reach. */
#include "tests/cuda/emulator/parts.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct allocation {
    char *pages, *start;
    size_t page_bytes, bytes;
    bool is_pinned;
    struct allocation *next;
} allocation;

static allocation *allocations;

emulator_state *emulator(void)
{
    static emulator_state state;
    return &state;
}

void poison(void *memory, size_t bytes)
{
    for (size_t k = 0; k < bytes / sizeof(uint32_t); k++)
        ((uint32_t *)memory)[k] = 0x7ff7a5a5;
}

static void protect(const allocation *a, bool is_open)
{
    DEMAND(!mprotect(a->pages, a->page_bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE),
           "mprotect failed");
}

void *memory_allocate(size_t bytes, bool is_pinned)
{
    emulator_state *state = emulator();
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), aligned = (bytes + 255) / 256 * 256;
    const int64_t held = state->bytes_held + (is_pinned ? 0 : (int64_t)bytes);
    DEMAND(bytes, "an allocation of no bytes");
    state->allocations++;
    if ((state->last_allocation && state->allocations > state->last_allocation) ||
        held > (state->most_bytes ? state->most_bytes : (int64_t)16 << 30))
        return NULL;
    allocation *a = malloc(sizeof *a);
    DEMAND(a, "the host is out of memory");
    *a = (allocation){.page_bytes = (aligned + page - 1) / page * page,
                      .bytes = bytes,
                      .is_pinned = is_pinned,
                      .next = allocations};
    a->pages = mmap(NULL, a->page_bytes + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    DEMAND(a->pages != MAP_FAILED, "the host is out of memory");
    a->start = a->pages + a->page_bytes - aligned;
    protect(a, true);
    poison(a->pages, a->page_bytes);
    protect(a, is_pinned);
    allocations = a;
    state->bytes_held = held;
    state->most_bytes_held = held > state->most_bytes_held ? held : state->most_bytes_held;
    return a->start;
}

void memory_free(void *address, bool is_pinned)
{
    allocation **link = &allocations;
    while (*link && (*link)->start != address)
        link = &(*link)->next;
    allocation *a = *link;
    DEMAND(a && a->is_pinned == is_pinned, "freeing what was not allocated");
    *link = a->next;
    emulator()->bytes_held -= is_pinned ? 0 : (int64_t)a->bytes;
    munmap(a->pages, a->page_bytes + (size_t)sysconf(_SC_PAGESIZE));
    free(a);
}

bool memory_holds(const void *address, size_t bytes, bool is_pinned)
{
    for (const allocation *a = allocations; a; a = a->next)
        if ((uintptr_t)address >= (uintptr_t)a->start &&
            (uintptr_t)address + bytes <= (uintptr_t)a->start + a->bytes)
            return a->is_pinned == is_pinned;
    return false;
}

void memory_open(bool is_open)
{
    for (const allocation *a = allocations; a; a = a->next)
        if (!a->is_pinned)
            protect(a, is_open);
}
