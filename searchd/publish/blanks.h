/* Labels the blank nodes of documents.
 *
 * A reader gives each document's blank nodes a scope of their own, so one that two records share
 * would become two nodes. It therefore gets an LD_SITE_LABEL, which another lodeseek reads as one
 * node, and so do the nodes below it. A stored label may mean another node in the next version of
 * its source, and a crawl may outlast a version, so the label also has a hash of the node's
 * content.
 */
#pragma once

#include "base/table.h"
#include "query/session.h"

typedef struct {
    session *access;
    ld_table marks; /* a uint64_t for each node that was asked about */
    ld_buf scratch;
} blank_labeller;

static inline blank_labeller blank_labeller_of(session *access) {
    return (blank_labeller){access, LD_TABLE_OF(uint64_t), {0}};
}
/* It may then be used again. */
void blank_labeller_clear(blank_labeller *self);

/* How many statements link to the node: 0, 1, or 2 for any more. */
unsigned blank_link_count(session *access, ld_span node);

/* Relabels the blank nodes of a statement, within triple terms too. Give it the statement that
 * links to a node before those about the node. New text is in the arena. */
void blank_labeller_edit(blank_labeller *self, ld_quad *quad, ld_arena *arena);
