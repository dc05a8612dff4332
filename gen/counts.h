/* Counts a graph's arithmetic and memory traffic, for the profile. */
#ifndef PL_GEN_COUNTS_H
#define PL_GEN_COUNTS_H

#include "gen/ir/ir.h"
#include "gen/program.h"

/* Sets the program's `operations` and `bytes`. */
void pl_count_work(const ir_graph *graph, pl_program *program);

#endif
