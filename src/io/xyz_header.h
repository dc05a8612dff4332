/* The second line of an XYZ frame: the box and the columns. */
#ifndef PL_IO_XYZ_HEADER_H
#define PL_IO_XYZ_HEADER_H

#include "src/base/lines.h"

enum { XYZ_MAX_FIELDS = 256 };

typedef enum { XYZ_REAL, XYZ_INTEGER, XYZ_LOGICAL, XYZ_TEXT } pl_xyz_kind;

typedef struct {
    const char *name;
    pl_xyz_kind kind;
    int width;
} pl_xyz_field;

/* Starts as {0}. */
typedef struct {
    pl_box box;
    int64_t step;  /* -1 if the line has none */
    bool declared; /* the line lists the columns */
    pl_xyz_field fields[XYZ_MAX_FIELDS];
    int field_count, value_count;
    char *names; /* holds those of the fields */
} pl_xyz_header;

/* Overwrites `line`. Free the header even if this fails. */
pl_status pl_xyz_header_parse(const pl_lines *lines, char *line, pl_xyz_header *header);
void pl_xyz_header_free(pl_xyz_header *header);

/* Just past the quoted or bracketed text that starts at `text`. NULL if none starts there, or it
 * is never closed. */
char *pl_xyz_skip_quoted(char *text);

#endif
