/* The readers. Each is collective, fills a table, and fails on every rank or on none. */
#ifndef PL_IO_READERS_H
#define PL_IO_READERS_H

#include "src/base/lines.h"
#include "src/io/table.h"

typedef enum { FORMAT_AUTO, FORMAT_XYZ, FORMAT_LAMMPS, FORMAT_H5MD, FORMAT_CHECKPOINT } pl_format;

typedef struct {
    pl_format format;
    int64_t frame;
    const char *atom_style, *group; /* NULL if not given */
} pl_read_request;

/* Every rank goes through the whole text, and keeps its share. */
pl_status pl_xyz_read(pl_lines *lines, const pl_read_request *request, pl_table *table);
pl_status pl_lammps_read(pl_lines *lines, const pl_read_request *request, pl_table *table);

/* H5MD or a checkpoint. Every rank reads its share alone. */
pl_status pl_hdf5_read(const pl_read_request *request, pl_table *table);

#endif
