/* Memory that is kept between uses and only grows. */
#include "src/base/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A step streams through a dozen buffers, and with small pages a tenth of it goes on TLB misses. */
enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, LEAST_FOR_HUGE_PAGES = 512 << 10 };

pl_status pl_buffer_grow(pl_buffer *buffer, size_t bytes, size_t kept)
{
    if (buffer->data && bytes <= buffer->bytes)
        return PL_OK;
    /* Appending needs geometric growth. Otherwise a little slack absorbs fluctuations. */
    const size_t wanted = bytes + (kept ? bytes / 2 : bytes / 16);
    const size_t unit =
        bytes >= LEAST_FOR_HUGE_PAGES && !buffer->is_one_of_many ? HUGE_PAGE : CACHE_LINE;
    const size_t rounded = (wanted / unit + 1) * unit;
    void *data = rounded > bytes ? aligned_alloc(unit, rounded) : NULL;
    if (!data)
        return PL_FAIL(PL_ERROR_MEMORY, "out of memory for %zu bytes", bytes);
    if (unit == HUGE_PAGE)
        madvise(data, rounded, MADV_HUGEPAGE);
    if (kept && buffer->data)
        memcpy(data, buffer->data, kept);
    free(buffer->data);
    buffer->data = data;
    buffer->bytes = rounded;
    return PL_OK;
}

void pl_buffer_free(pl_buffer *buffer)
{
    free(buffer->data);
    *buffer = (pl_buffer){0};
}
