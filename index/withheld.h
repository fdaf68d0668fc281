/* The list of what a store withholds. It lies in the catalog, so it commits with the rows and is in
 * every backup. index/write/screen.h is what obeys it. */
#pragma once

#include "store/catalog.h"

/* The values are stored. */
typedef enum {
    WITHHELD_RECORD,
    WITHHELD_PROPERTY,
} withheld_kind;

typedef struct {
    withheld_kind kind;
    ld_span iri;
} withheld_rule;

/* It differs after any rule has been added or taken away. */
uint64_t withheld_version(catalog_txn *txn);

/* When the rule was added; 0 if it is not in the list. */
int64_t withheld_since(catalog_txn *txn, withheld_rule rule);
/* Leaves a rule that is already there as it is. */
void withheld_add(catalog_txn *txn, withheld_rule rule);
/* Also forgets their notes, for which it reads those of every part. */
void withheld_remove(catalog_txn *txn, const withheld_rule *rules, size_t count);
/* Counts rules and notes, but no further than `entries`, which must not be 0. */
bool withheld_is_shorter_than(catalog_txn *txn, size_t entries);

/* Visits the rules of one kind, in order, until the visitor returns false. */
typedef bool withheld_visitor(void *context, withheld_rule rule, int64_t since_us);
void withheld_scan(catalog_txn *txn, withheld_kind kind, withheld_visitor *visit, void *context);

/* The writer notes each source that has had statements withheld by a rule. */
void withheld_note_source(catalog_txn *txn, withheld_rule rule, ld_span source);
typedef void withheld_source_visitor(void *context, ld_span source);
void withheld_scan_sources(catalog_txn *txn, withheld_rule rule, withheld_source_visitor *visit,
                           void *context);

/* It also notes each node that is a part of what a rule withholds, or may become one. */
typedef struct {
    ld_span node;
    withheld_rule rule;
    uint8_t lead; /* the writer's own */
} withheld_part;

void withheld_note_part(catalog_txn *txn, const withheld_part *part);
/* Visits the notes of one node, or of all if it is empty. */
typedef void withheld_part_visitor(void *context, const withheld_part *part);
void withheld_scan_parts(catalog_txn *txn, ld_span node, withheld_part_visitor *visit,
                         void *context);

/* Whether an IRI goes on from a record's, as object/17/lid and object/17.Mount do from object/17.
 */
bool withheld_goes_on_from(ld_span node, ld_span record);
/* Adds copies of the stored subjects that do so, up to `most` of them. */
void withheld_list_remains(const store_snapshot *rows, ld_span record, size_t most, GPtrArray *out);

/* Gives another store the same list, in a commit of its own. */
bool withheld_copy(store *from, store *into, ld_error *error);
