/* The processes that run a system: what they run on, and joining their values. <pairloop.h>
 * includes this. */
#ifndef PAIRLOOP_PROCESSES_H
#define PAIRLOOP_PROCESSES_H

#include <pairloop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* "key: value" lines on the version, compiler, vector width, threads, MPI, HDF5, GPU and cache, as
 * this rank finds them. The caller frees the text with free(). */
PL_API pl_status pl_system_describe(pl_system *system, char **text);

/* Replaces each of the caller's values by its sum (PL_INC), least (PL_MIN) or greatest (PL_MAX)
 * over the system's ranks. */
PL_API pl_status pl_system_reduce(pl_system *system, pl_access join, pl_type type, void *values,
                                  size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
