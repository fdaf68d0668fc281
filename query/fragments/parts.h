/* What the files of this folder share. */
#pragma once

#include "base/arena.h"
#include "base/vocabulary.h"
#include "query/fragments/fragment.h"
#include "scan/ordered/pattern.h"

/* terms.c. Results live in the arena. A variable gives NULL in `*term`. */
bool fragment_parse_term(const char *name, const char *text, ld_arena *arena, const ld_term **term,
                         ld_error *error);
/* A stored term as clients are shown it. */
ld_term fragment_shown_term(ld_term term, ld_arena *arena);
bool fragment_parse_cursor(const char *text, ld_arena *arena, pattern_place *place,
                           ld_error *error);
/* Appends a cursor for the place between two neighbouring triples, unless it would be too long for
 * a URL. */
bool fragment_put_cursor(const pattern_place *last, const ld_quad *next, ld_buf *out);

/* controls.c. `next` is a cursor, or empty on the last page. */
void fragment_write_controls(const fragment_request *request, uint64_t count, ld_span next,
                             ld_rdf_writer *writer);
