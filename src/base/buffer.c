/* Memory that is kept between uses and only grows. */
#include "src/base/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

pl_status pl_buffer_grow(pl_buffer *buffer, size_t bytes, size_t kept)
{
    if (buffer->data && bytes <= buffer->bytes)
        return PL_OK;
    /* Appending needs geometric growth. Otherwise a little slack absorbs fluctuations. */
    const size_t wanted = bytes + (kept ? bytes / 2 : bytes / 16);
    const size_t rounded = (wanted / ALIGNMENT + 1) * ALIGNMENT;
    void *data = rounded > bytes ? aligned_alloc(ALIGNMENT, rounded) : NULL;
    if (!data)
        return PL_FAIL(PL_ERROR_MEMORY, "out of memory for %zu bytes", bytes);
    if (kept && buffer->data)
        memcpy(data, buffer->data, kept);
    free(buffer->data);
    *buffer = (pl_buffer){data, rounded};
    return PL_OK;
}

void pl_buffer_free(pl_buffer *buffer)
{
    free(buffer->data);
    *buffer = (pl_buffer){0};
}
