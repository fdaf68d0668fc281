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
/* Also forgets its notes. */
void withheld_remove(catalog_txn *txn, withheld_rule rule);

/* Visits the records and then the properties, each in order, until the visitor returns false. */
typedef bool withheld_visitor(void *context, withheld_rule rule, int64_t since_us);
void withheld_scan(catalog_txn *txn, withheld_visitor *visit, void *context);

/* What the writer has learnt about a rule. A note is an IRI and a byte. The values are stored. */
typedef enum {
    WITHHELD_SOURCE = 's', /* a source that has had statements withheld */
    WITHHELD_PART = 'p',   /* a node that is a part of what is withheld, or may become one */
} withheld_note_kind;

void withheld_note(catalog_txn *txn, withheld_rule rule, withheld_note_kind kind, ld_span iri,
                   uint8_t value);
typedef void withheld_note_visitor(void *context, ld_span iri, uint8_t value);
void withheld_scan_notes(catalog_txn *txn, withheld_rule rule, withheld_note_kind kind,
                         withheld_note_visitor *visit, void *context);

/* Gives another store the same list, in a commit of its own. */
bool withheld_copy(store *from, store *into, ld_error *error);
