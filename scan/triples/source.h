/* The inside of a scan_source. */
#pragma once

#include "index/objects.h"
#include "scan/triples/cache.h"
#include "scan/triples/dataset.h"
#include "scan/triples/scan.h"

/* A property has a relation of its subjects alone, which is far cheaper, and a whole one. */
typedef enum {
    ONLY_SUBJECTS,
    WITH_OBJECTS,
    RELATION_KINDS
} relation_kind;

typedef struct {
    cache_slot *slot; /* NULL if the property has no statements */
    relation *own;    /* if the cache had no room for it */
    uint64_t rent;    /* not yet added to the slot's */
} relation_place;

typedef struct {
    term_id id;
    ld_span iri;
    uint64_t statements, subjects, objects; /* deleted rows included */
    relation_place relations[RELATION_KINDS];
    index_property in_view[];
} property_info;

struct scan_source {
    id_space *ids;
    dataset graphs;
    snapshot_key key;
    id_set property_ids;
    ld_buf properties; /* property_info *, by number in that set */
    ld_table symbols;
    cache_slot *node_slot;
    struct node_map *nodes;
    bool owns_nodes;
    const char *stored_tag; /* the last that was read from a segment, */
    const literal_tag *tag; /* and the pool's copy */
    uint64_t triple_serial;
    bool has_graph_names;
    ld_buf graph_names;
};

/* It lasts as long as the source. */
property_info *source_property(scan_source *self, term_id id);
term_id source_symbol_id(scan_source *self, size_t view, uint32_t symbol);
/* For any object of the view's segment but `in_row`. */
term_id source_object_id(scan_source *self, size_t view, object_reader *objects, uint32_t object,
                         ld_arena *passing);

/* One that is at hand and has at least what that kind has, or NULL. */
static inline const relation *property_relation(const property_info *property, relation_kind kind) {
    const relation *found = NULL;
    for (int i = WITH_OBJECTS; i >= (int)kind && !found && property->statements; i--) {
        const relation_place *place = &property->relations[i];
        found = place->own ? place->own
                           : atomic_load_explicit(&place->slot->value, memory_order_acquire);
    }
    return found;
}

static inline bool source_ignores_graphs(const scan_source *self, const scan_request *request) {
    return !request->in_named_graphs && self->graphs.merges_all;
}
