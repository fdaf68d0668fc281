/* The lists of TERM_NAME. Few names come twice, so they are logged and sorted, and never looked up.
 * Start it as {0}. */
#pragma once

#include "base/arena.h"
#include "store/dictionary.h"

typedef struct {
    ld_arena names; /* each is a u32 doc, a u32 size and its key */
    ld_buf items;   /* ld_sort_item */
} name_log;

void name_log_free(name_log *self);

static inline size_t name_log_memory(const name_log *self) {
    return self->names.held + self->items.size;
}

/* `key` starts with its kind. A doc may have the same one twice. */
void name_log_add(name_log *self, ld_span key, uint32_t doc);
/* Leaves it empty. */
void name_log_write(name_log *self, dictionary_writer *terms);
