/* The second line of an XYZ frame: the box and the columns. */
#ifndef PL_IO_XYZ_HEADER_H
#define PL_IO_XYZ_HEADER_H

#include "src/io/table.h"

/* Sets an empty table's box and columns from `line`, which it overwrites. `declared` says whether
 * the line listed the columns. */
pl_status pl_xyz_parse_header(const pl_lines *lines, char *line, pl_table *table, bool *declared);

/* Just past the quoted or bracketed text that starts at `text`. NULL if none starts there, or it
 * is never closed. */
char *pl_xyz_skip_quoted(char *text);

#endif
