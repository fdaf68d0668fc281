/* The names that a row has besides those stated of it, as ROW_COPIED statements under LD_NAME,
 * LD_OTHER_NAME and LD_TURNED_NAME. None depends on another entity's row, so renaming one entity
 * rewrites no other. */
#pragma once

#include "index/write/copies.h"

typedef struct {
    const atom *name, *other_name, *turned_name;
    const atom *chosen; /* LD_CHOSEN_NAME */
} name_properties;

name_properties name_properties_of(atom_table *atoms);

/* `found` has the found_name of each name in the row's parts, and is used up. */
void derive_names(const name_properties *properties, draft_row *row, size_t stated, ld_buf *found,
                  ld_arena *arena);
