/* From what each segment calls a property or a node to its id in the snapshot. */
#include "scan/triples/source.h"

#include "base/budget.h"

/* For each node of each segment: 0 until somebody asks, then the id of its row, or NO_ROW. Pages
 * that nobody asks about are never touched. */
struct node_map {
    atomic_uint_least32_t *rows;
    size_t starts[];
};

#define NO_ROW UINT32_MAX

static void node_map_free(void *map) {
    g_free(((struct node_map *)map)->rows);
    g_free(map);
}

static void open_node_map(scan_source *self) {
    self->nodes = self->node_slot->value;
    if (self->nodes)
        return;
    const store_snapshot *snapshot = self->ids->snapshot;
    struct node_map *map = g_malloc0(sizeof *map + (snapshot->view_count + 1) * sizeof(size_t));
    for (size_t i = 0; i < snapshot->view_count; i++) {
        g_auto(dictionary_cursor) nodes;
        dictionary_open(&nodes, snapshot->views[i].segment, SECTION_NODES);
        map->starts[i + 1] = map->starts[i] + nodes.key_count;
    }
    size_t bytes = map->starts[snapshot->view_count] * sizeof *map->rows;
    self->nodes = map;
    self->owns_nodes = true;
    if (!ld_damage_check(NULL) || bytes > scan_cache_capacity() / 2 ||
        atomic_exchange(&self->node_slot->is_claimed, true))
        return;
    map->rows = g_malloc0(bytes + 1);
    ld_budget *budget = ld_budget_enter(NULL);
    self->owns_nodes = !scan_cache_fill(self->node_slot, map, bytes, node_map_free);
    ld_budget_enter(budget);
    if (self->owns_nodes) {
        g_clear_pointer(&map->rows, g_free);
        self->node_slot->is_claimed = false;
    }
}

static term_id find_row_of_node(scan_source *self, size_t view, object_reader *objects,
                                uint32_t object) {
    uint32_t doc = object_doc_of_node(objects->file, object - objects->first_node);
    if (doc != OBJECT_NONE && !store_is_deleted(&self->ids->snapshot->views[view], doc))
        return self->ids->first_rows[view] + doc;
    term_id row = id_find_row(self->ids, object_term(objects, object).text);
    return row ? row : NO_ROW;
}

term_id source_object_id(scan_source *self, size_t view, object_reader *objects, uint32_t object,
                         ld_arena *passing) {
    if (object < objects->first_node) {
        ld_term literal = object_term(objects, object);
        if (literal.tag.data != self->stored_tag || literal.tag.size != self->tag->text.size) {
            self->stored_tag = literal.tag.data;
            self->tag = id_pool_tag(&self->ids->pool, literal.tag);
        }
        return id_of_literal(self->ids, self->tag, literal.text, passing);
    }
    if (G_UNLIKELY(!self->nodes))
        open_node_map(self);
    const struct node_map *map = self->nodes;
    size_t index = map->starts[view] + object - objects->first_node;
    atomic_uint_least32_t *known =
        map->rows && index < map->starts[view + 1] ? &map->rows[index] : NULL;
    term_id row = known ? atomic_load_explicit(known, memory_order_relaxed) : 0;
    if (!row) {
        row = find_row_of_node(self, view, objects, object);
        if (known && ld_damage_check(NULL))
            atomic_store_explicit(known, (uint32_t)row, memory_order_relaxed);
    }
    return row == NO_ROW ? id_of_rowless(self->ids, object_term(objects, object).text, passing)
                         : row;
}

term_id source_symbol_id(scan_source *self, size_t view, uint32_t symbol) {
    uint32_t key[] = {(uint32_t)view, symbol};
    term_id *id = ld_table_add(&self->symbols, (ld_span){(char *)key, sizeof key});
    if (!*id) {
        ld_span iri = row_symbol_at(self->ids->snapshot->views[view].segment, symbol).text;
        *id = id_of_term(self->ids, &(ld_term){.text = iri}, NULL);
    }
    return *id;
}

static property_info *find_property(scan_source *self, term_id id) {
    const store_snapshot *snapshot = self->ids->snapshot;
    ld_arena *arena = &self->ids->pool.records;
    size_t size = sizeof(property_info) + snapshot->view_count * sizeof(index_property);
    property_info *property = memset(ld_arena_alloc(arena, size), 0, size);
    ld_term term = id_term(self->ids, id, 0, arena);
    property->id = id;
    property->iri = term.text;
    for (size_t i = 0; i < snapshot->view_count && !term.is_literal; i++) {
        index_property *found = &property->in_view[i];
        index_property_find(snapshot->views[i].segment, term.text, ROW_STATED, found);
        property->statements += found->statements;
        property->subjects += found->docs.count;
        property->objects = MAX(property->objects, found->distinct);
    }
    for (relation_kind kind = 0; kind < RELATION_KINDS && property->statements; kind++)
        property->relations[kind].slot = scan_cache_hold(&self->key, kind, term.text);
    return property;
}

property_info *source_property(scan_source *self, term_id id) {
    uint32_t number = id_set_add(&self->property_ids, &id);
    if (number == LD_BUF_COUNT(&self->properties, property_info *))
        *LD_BUF_PUSH(&self->properties, property_info *) =
            find_property(self, *id_set_at(&self->property_ids, number));
    return LD_BUF_ITEMS(&self->properties, property_info *)[number];
}

scan_source *scan_source_new(id_space *ids, scan_dataset given, scan_graph_namer *put_graph,
                             void *context) {
    scan_source *self = g_new(scan_source, 1);
    *self = (scan_source){ids,
                          {.ids = ids, given, put_graph, context},
                          snapshot_key_of(ids->snapshot),
                          .property_ids = {.width = 1, .pool = &ids->pool},
                          .symbols = LD_TABLE_OF(term_id),
                          .tag = type_tag(TYPE_STRING)};
    self->node_slot = scan_cache_hold(&self->key, 0, LD_SPAN(""));
    dataset_open(&self->graphs);
    return self;
}

void scan_source_free(scan_source *self) {
    for (size_t i = 0; i < LD_BUF_COUNT(&self->properties, property_info *); i++) {
        property_info *property = LD_BUF_ITEMS(&self->properties, property_info *)[i];
        for (relation_kind kind = 0; kind < RELATION_KINDS && property->statements; kind++) {
            relation_place *place = &property->relations[kind];
            g_clear_pointer(&place->own, relation_free);
            place->slot->rent += place->rent;
            scan_cache_release(place->slot);
        }
    }
    if (self->owns_nodes)
        node_map_free(self->nodes);
    scan_cache_release(self->node_slot);
    dataset_close(&self->graphs);
    id_set_free(&self->property_ids);
    ld_buf_free(&self->properties);
    ld_table_free(&self->symbols);
    ld_buf_free(&self->graph_names);
    g_free(self);
}
