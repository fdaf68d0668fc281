/* Which nodes are parts: nodes that only describe another, and so are folded into its row and are
 * no hits themselves. A node that is not a class or a property is a part if
 *
 *   - it has no name, and is blank or lies below a node that reaches it, as 17/production and
 *     17#this lie below 17;
 *   - its class or one of its properties is structural, by the table of models;
 *   - or the table attaches it to its owner, by a link in either direction.
 *
 * The part's row and its owner's are composed apart, perhaps by different threads or jobs. Both ask
 * here, and the answer depends only on what is stated, so they agree. */
#pragma once

#include "index/write/loader.h"

enum {
    PART_DEPTH = 8
};

/* What a node's own statements say. Start it as {0}, and add each in any order. */
typedef struct {
    ld_model_keys classes; /* the keys that list its types, or properties that only parts have */
    bool is_named, is_described, is_term, is_file;
    bool points_at_owner;
} node_nature;

void nature_add(node_nature *self, ld_span node, const statement *fact);

/* What other rows say of a node. */
typedef enum {
    HELD_LOOSELY,
    HELD_BELOW,    /* a node above it reaches it */
    HELD_ATTACHED, /* by a link that the table lists */
} node_hold;

bool nature_is_part(const node_nature *self, ld_span node, node_hold hold);

/* Whether the table of models says that the link joins a record and its part. */
typedef enum {
    ATTACHES_NOTHING,
    ATTACHES_OBJECT,
    ATTACHES_SUBJECT
} attachment;
attachment link_attaches(ld_span subject, const atom *property, ld_span object);

/* Whether the IRI goes on from `above` with a fragment, more of a path, or a point and a word after
 * a number. */
bool lies_below(ld_span node, ld_span above);
/* Whether link `index` of `count` sorted statements leads to a node that `above` holds below it. */
bool holds_below(const statement *facts, size_t count, size_t index, ld_span above);

/* For one thread of a round. */
typedef struct part_finder part_finder;
part_finder *part_finder_new(loader *rows, const job *work, bool is_first_round);
void part_finder_free(part_finder *self);

/* Whether it is stored as a part, or the input gives it a structural class or property. Only such
 * nodes need be read when a link has no other sign of a part, so flat data reads none. */
bool part_finder_suspects(part_finder *self, ld_span node);
bool part_finder_suspects_any(const part_finder *self);
/* Whether a node above it reaches it. It is quickest for nodes in rising order. */
bool part_finder_is_held_below(part_finder *self, ld_span node);
/* Visits the nodes of `first`, a list of ld_span, and all below `above` that they lead to as parts.
 */
void part_finder_visit_beyond(part_finder *self, ld_span above, const ld_buf *first,
                              linker_visitor *visit, void *context);
/* Visits the stored parts that lie below it. */
void part_finder_visit_stored_below(part_finder *self, ld_span above, linker_visitor *visit,
                                    void *context);
/* Whether the two may lie below one node that has, or had, statements. */
bool part_finder_are_siblings(part_finder *self, ld_span node, ld_span other);
