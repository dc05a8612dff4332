/* The record of the user's headers that an object was compiled from: a line "state path" for each,
 * where the state is a hash of the contents, or says that there was no such file. A relative path
 * stays relative, so it is checked in the working directory of whoever loads the object. */
#ifndef PL_GEN_JIT_HEADERS_H
#define PL_GEN_JIT_HEADERS_H

#include "gen/jit/compiler.h"

/* Appends the record of a finished build. */
pl_status pl_headers_record(const pl_build *build, pl_text *record);

bool pl_headers_unchanged(const char *record);

#endif
