/* Cache entries. Each key has a folder, with source.c and any number of COMPILER-CHECKSUM.so: a
 * shared object, then a zero byte and the record of its headers.
 *
 * The checksum is of the whole file, so a path never changes its meaning. That makes it safe to
 * check a file and then load it, and safe for dlopen to reuse what it has loaded from that path. */
#ifndef PL_GEN_JIT_ENTRY_H
#define PL_GEN_JIT_ENTRY_H

#include "gen/jit/compiler.h"

/* Looks in a key's folder for an intact entry whose headers are unchanged, made by this compiler
 * or, if that is absent, by any. */
bool pl_entry_find(const char *folder, const pl_compiler *compiler, pl_path *entry);

/* Makes a finished build into an entry, in one atomic step. */
pl_status pl_entry_publish(const char *folder, const pl_compiler *compiler, const pl_build *build,
                           pl_path *entry);

#endif
