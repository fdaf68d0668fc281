/* What the files of the screen share. */
#pragma once

#include "index/write/parts.h"
#include "index/write/screen.h"

typedef struct {
    withheld_rule rule;
    bool is_added;  /* by this change, so stored rows may have its statements */
    uint64_t taken; /* stored statements */
    ld_table sources;
} screen_rule;

/* What is known of a node that withheld statements lead to. The values are stored. */
enum {
    LEAD_BELOW = 1,    /* HELD_BELOW */
    LEAD_ATTACHED = 2, /* HELD_ATTACHED */
    LEAD_IS_PART = 4,
    LEAD_IS_OWNED = 8, /* it lies below the record or points at it, so no other can share it */
};

typedef struct {
    screen_rule *rule;
    uint8_t lead;
    uint8_t stored_lead;
    bool is_listed; /* it is the rule's record */
    bool is_stored; /* as a note */
    bool is_worth_noting;
    bool is_withheld;
    bool is_reached; /* from the input at hand, or from an added rule */
} screen_node;

struct screen {
    uint64_t version;
    ld_table rules;      /* screen_rule, by its kind as a byte and its IRI */
    ld_table properties; /* a screen_rule * for each */
    ld_table nodes;      /* screen_node */
    ld_table doubted;    /* the sources of screen_doubt_blank_nodes: a screen_rule * for each */
    bool is_whole;       /* else it has the properties, and the entries that were recalled */
    bool adds_rules;
    bool takes_stored;
    bool has_withheld;
    GMutex sources_lock;
};

static inline screen_node *screen_node_at(const screen *self, size_t index) {
    return ld_table_record_at(&self->nodes, index);
}

static inline bool screen_node_is_inalienable(const screen_node *node) {
    return node->is_listed || (node->lead & LEAD_IS_PART && node->lead & LEAD_IS_OWNED);
}

void screen_start_list(screen *self, catalog_txn *txn, const withheld_rule *added, size_t count);
/* Each makes sure that the screen has what the list says of that node, or of all in the input. */
void screen_recall(screen *self, catalog_txn *txn, ld_span node);
void screen_recall_input(screen *self, catalog_txn *txn, const job *work);
/* NULL if the screen does not have it. */
screen_rule *screen_find_rule(const screen *self, withheld_rule rule);

/* Each gives the rule that withholds it, or NULL. A node may be a triple term. */
screen_rule *screen_rule_of_node(const screen *self, ld_span node);
screen_rule *screen_rule_of_property(const screen *self, ld_span property);
screen_rule *screen_rule_of_quad(const screen *self, const ld_quad *quad);
screen_rule *screen_rule_of(const screen *self, ld_span subject, const statement *fact);

/* Finds the parts, and sets `is_withheld` and `is_reached` for every node. */
void screen_find_parts(screen *self, catalog_txn *txn, const job *work, loader *rows);

/* Visits each stored statement that stays, in the rows that have an added property. */
typedef void stored_visitor(void *context, ld_span subject, const statement *fact);
void screen_visit_added_properties(const screen *self, const job *work, loader *rows,
                                   stored_visitor *visit, void *context);
/* The second half of screen_prepare. */
void screen_list_stored(screen *self, const job *work, loader *rows, sorter *subjects,
                        ld_table *sources);

void screen_purge_journal(const screen *self, const store_snapshot *rows, catalog_txn *txn);
