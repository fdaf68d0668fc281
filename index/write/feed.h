/* Packs quads into groups for the sorter, and unpacks them.
 *
 * A group's body is one of:
 *   nothing      its subject's row is to be looked at again
 *   varint 0     then a byte of row_flag bits that the row is to have; or ROW_IS_PART, if the rows
 *                that link to it are to be looked at again
 *   varint (slot + 1) << 1 | removed, the sized graph, then statements:
 *       varint   property's atom << 2 | claimed << 1 | literal
 *       varint   for a literal, its tag's atom + 1, or 0
 *       varint   for a node, how many bytes it shares with the subject
 *       the rest of the object, sized */
#pragma once

#include "index/change.h"
#include "index/write/sorter.h"
#include "index/write/statement.h"

/* It asks for `property_flags` on the row of each property that it meets. */
index_feed *feed_new(atom_table *atoms, sorter *groups, unsigned lane, uint8_t property_flags);
/* Hands the sorter the group that is still open. */
void feed_flush(index_feed *feed);
bool feed_has_removals(const index_feed *feed);
void feed_free(index_feed *feed);

/* Adds the group that asks for these row_flag bits on the subject's row. */
static inline void feed_ask_flags(sorter *groups, unsigned lane, ld_span subject, uint8_t flags) {
    sorter_add(groups, lane, subject, (ld_span){(char[]){0, (char)flags}, 2});
}

/* What a change knows of a source. */
typedef struct {
    atom *source;
    index_action action;
    int64_t accepted_us;
    int64_t stored_us; /* when the store's record of the source was written, as last read */
    bool dropped;
    bool only_withholds; /* the change added it by itself, to take withheld statements away */
    index_outcome outcome;
} change_slot;

/* Whether a group holds statements of a slot that is applied. */
bool feed_group_applies(const char *group, const change_slot *slots);
/* Whether its statements are to be taken away. */
bool feed_group_removes(const char *group);
/* Appends a group's statements to a list, if their slot is applied, with their text in `arena`.
 * Returns the row_flag bits that it asks for. */
uint8_t feed_unpack(const char *group, const atom_table *atoms, const change_slot *slots,
                    ld_arena *arena, ld_buf *list);
