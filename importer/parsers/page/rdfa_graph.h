/* A page's RDFa statements, held back until its patterns (rdfa:copy) can be filled in. */
#pragma once

#include "base/term.h"

/* An array of ld_quad, whose texts end with a NUL and last as long as the page. */
void rdfa_graph_emit(const GArray *statements);
