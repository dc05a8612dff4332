/* Prints a vectorised particle loop: a lane for each particle. In an ordered one, each particle's
 * part of a global result is joined in on its own. */
#include "gen/ordered/ordered.h"
#include "gen/print/loops.h"

#include <inttypes.h>

void pl_print_particle_loop(ir_graph *graph, pl_program *program)
{
    pl_text *text = &program->source;
    body_printer p = pl_body_printer(graph, text);
    const pl_kernel *kernel = p.context->kernel;
    for (int s = 0; s < kernel->symbol_count; s++)
        program->uses[s] = (pl_use){.clears_itself = true, .is_widened = true};

    pl_print_preamble(&p, program->lanes, false);
    if (program->ordered)
        pl_print_ordered_sums(text, "i + (lane)");
    pl_text_line(text, "\n/* Dats have spare rows, so the last vector may run past `end`. */");
    pl_text_line(text, "static void particles(pl_frame *frame, int first, int end)\n{");
    (program->ordered ? pl_print_ordered_pointers : pl_print_pointers)(&p);
    pl_print_level(&p, LEVEL_UNIFORM);
    if (program->ordered)
        pl_text_line(text, "#pragma GCC unroll 1");
    else
        pl_print_global_accumulators(&p, "", true);
    pl_text_line(text, "for (i64 i = first; i < end; i += PL_LANES) {");
    if (program->ordered)
        pl_print_global_accumulators(&p, "", true);
    pl_text_line(text, "const vmask active = pl_mask(pl_lane_numbers < end - i);");
    pl_text_line(text, "/* gather */");
    for (int n = 0; n < p.live.count; n++) {
        const ir_node *node = p.live.nodes[n];
        if (node->op != IR_FIELD_I)
            continue;
        const pl_symbol *dat = &kernel->symbols[node->symbol];
        pl_print_input(&p, node,
                       pl_format(p.context,
                                 "pl_load_column(v%s, %s_data + %" PRId64 " * i + %d, %" PRId64 ")",
                                 pl_type_spelling(node->type), dat->name, dat->length, node->index,
                                 dat->length));
    }
    pl_text_line(text, "/* kernel and scatter */");
    pl_print_effects(&p);
    if (program->ordered)
        pl_print_global_results(&p, "");
    pl_text_line(text, "}");
    if (!program->ordered)
        pl_print_global_results(&p, "");
    pl_text_line(text, "}\n");
    pl_text_line(text,
                 "__attribute__((visibility(\"default\")))\n"
                 "const pl_entry pl_entry_points = {.particles = particles, .join = pl_join};");
}
