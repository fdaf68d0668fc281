/* Keeps what a store withholds (index/withheld.h) out of the rows that one change writes.
 *
 * A statement is withheld if its property is, or if its subject or its object is a withheld node,
 * even inside a triple term. Those nodes are the listed records, and the parts that only withheld
 * statements lead to. Parts change from version to version, so each change looks for them again, in
 * its sorted input and in the store, before it composes any row. */
#pragma once

#include "index/withheld.h"
#include "index/write/job.h"

/* The list as it is now, with `added` as well. It borrows nothing. */
screen *screen_new(catalog_txn *txn, const withheld_rule *added, size_t added_count);
void screen_free(screen *self);

/* A change that lacks the commit lock must call it, in the same transaction. Others read only what
 * they need of a long list. */
void screen_read_whole_list(screen *self, catalog_txn *txn);

/* In each source that has had statements withheld, it will then also withhold the blank parts that
 * nothing links to. */
void screen_doubt_blank_nodes(screen *self, catalog_txn *txn);

/* Whether the list is still the one that it was made from. */
bool screen_is_current(const screen *self, catalog_txn *txn);

/* Call it when the slots are chosen and the draft is started, and before each visit of an input. It
 * sets work->screen, unless the list is empty. It adds to `subjects` the stored rows that must lose
 * statements, and to `sources` the sources of those statements that have no slot yet. */
bool screen_prepare(screen *self, job *work, sorter *subjects, ld_table *sources, ld_error *error);

/* The next two are safe from any thread. They leave alone the statements of a source that has no
 * slot, since their loss would not be counted. */
bool screen_withholds(const screen *self, ld_span subject, const statement *fact);
/* Drops what is withheld from the row, and notes whose it was. */
void screen_row(screen *self, draft_row *row);

/* Whether screen_row has dropped anything. */
bool screen_has_withheld(const screen *self);
/* How many stored statements the rule takes away. */
uint64_t screen_stored_statements(const screen *self, withheld_rule rule);

/* In the commit, and before the change's own journal: stores the added rules and what was learnt,
 * and purges the journal if anything new is withheld. */
void screen_record(const screen *self, const job *work, catalog_txn *txn);
