/* Reading and writing files. <pairloop.h> includes this. */
#ifndef PAIRLOOP_FILES_H
#define PAIRLOOP_FILES_H

#include <pairloop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a system from frame `frame` (from 0) of an extended or plain XYZ file. A file without a
 * lattice gives an open box. Further columns become dats; see docs/formats.md. */
PL_API pl_status pl_system_read_xyz(const char *path, int64_t frame, pl_system **system);

#ifdef __cplusplus
}
#endif

#endif
