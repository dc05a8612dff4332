/* Copying between a host's strided arrays and packed rows. */
#ifndef PL_EMBEDDING_VIEW_H
#define PL_EMBEDDING_VIEW_H

#include "src/base/status.h"

typedef enum { VIEW_READ, VIEW_WRITE, VIEW_ADD } pl_view_use;

/* It goes through the view in order, since the host's arrays are the larger and colder side. */
typedef struct {
    pl_view_use use;
    const pl_view *view;
    int count;
    pl_type type; /* of the packed rows */
    int components;
    void *rows, *other_rows;
    const int *map; /* by particle: its row, or ~(its row in `other_rows`). NULL for no change */
} pl_copy;

/* Refuses a view, named `argument`, that cannot serve that use with `count` such rows. */
pl_status pl_view_check(const pl_view *view, const char *argument, pl_view_use use, pl_type type,
                        int components, int64_t count);

void pl_view_copy(const pl_copy *copy, int threads);

/* Packs the rows in the view's own order. */
void pl_view_read(const pl_view *view, int count, pl_type type, int components, void *rows);

/* Whether a view of integers holds exactly these. */
bool pl_view_equals(const pl_view *view, const int64_t *values, int count);

#endif
