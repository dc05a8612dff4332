/* Prints code whose results do not depend on how the particles are shared out or listed. */
#ifndef PL_GEN_ORDERED_H
#define PL_GEN_ORDERED_H

#include "gen/print/body.h"
#include "gen/program.h"

/* ---- pair_loop.c ---- */

/* It also fills in the program's `uses`. */
void pl_print_ordered_pair_loop(ir_graph *graph, pl_program *program);

/* ---- runtime.c ---- */

extern const char pl_runtime_group[], pl_runtime_ordered_pasted[];

/* Follows the preamble of vector code. `row` gives the row of the particle in lane `lane`. */
void pl_print_ordered_sums(pl_text *text, const char *row);

/* ---- gen/print/frame.c ---- */

/* pl_print_pointers, with wide sums for the arrays of reals that are summed. */
void pl_print_ordered_pointers(body_printer *p);

#endif
