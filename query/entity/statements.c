/* Reads a page of a row's statements, and the rows of the parts that it links to. */
#include "base/url_keys.h"
#include "query/entity/builder.h"
#include "query/record/record.h"

enum {
    MAX_TYPES = 100,
    SUMMARY_REACH = 20000, /* statements searched for types and a description */
    PAGE_OVERRUN = 1000,   /* a page may run on this far, to keep one triple's sources together */
    KNOWN_NODES = 16,
};

/* One row's reader, with the sources and graphs that it has named lately. */
typedef struct {
    entity_builder *builder;
    backend_rows *rows;
    size_t depth;
    ld_span subject;
    struct {
        uint32_t id;
        ld_span text;
    } known[KNOWN_NODES];
} row_walk;

static entity_statement *read_run(row_walk *walk, size_t limit, size_t *count);

static ld_span origin_text(row_walk *walk, uint32_t id, bool is_source) {
    if (id == ROW_NO_NODE)
        return LD_SPAN("");
    entity_builder *builder = walk->builder;
    size_t slot = (id * 2 + is_source) % KNOWN_NODES;
    if (walk->known[slot].text.size && walk->known[slot].id == id)
        return walk->known[slot].text;
    ld_span text = walk->rows->node(walk->rows, id);
    /* A loaded export has its former sources as graphs. */
    if (builder->request->put_source && (is_source || ld_graph_may_hold_secret(text))) {
        builder->scratch.size = 0;
        builder->request->put_source(builder->request->source_context, text, &builder->scratch);
        text = ld_buf_span(&builder->scratch);
    }
    walk->known[slot].id = id;
    return walk->known[slot].text = entity_keep(builder, text);
}

/* Returns where the following origin goes. */
static entity_origin **add_origin(row_walk *walk, const row_statement *read, entity_origin **end) {
    entity_origin *origin = *end = LD_ARENA_NEW(&walk->builder->view->memory, entity_origin, 1);
    origin->source = origin_text(walk, read->source, true);
    origin->graph = origin_text(walk, read->graph, false);
    return &origin->next;
}

/* RDF needs each part once, however many statements lead to it. */
static bool is_new_part(entity_builder *builder, ld_span node) {
    if (!builder->request->as_rdf)
        return true;
    if (!builder->nested)
        builder->nested = g_hash_table_new(g_str_hash, g_str_equal);
    return g_hash_table_add(builder->nested, (void *)node.data);
}

void entity_read_nested(entity_builder *builder, entity_statement *holder, const backend_row *row,
                        size_t depth) {
    ld_span node = holder->object.text;
    size_t limit = depth <= ENTITY_PART_DEPTH ? builder->part_budget : 0;
    limit = MIN(limit, row->header->stated_count);
    holder->part_is_cut = limit < row->header->stated_count;
    if (!limit || !is_new_part(builder, node))
        return;
    builder->part_budget -= limit;
    builder->being_read[depth] = node;
    row_walk inner = {
        .builder = builder, .rows = entity_reader(builder, depth), .depth = depth, .subject = node};
    inner.rows->seek(inner.rows, 0);
    size_t count = 0;
    holder->part = read_run(&inner, limit, &count);
}

/* Parts often link back to those that lead to them. */
static bool is_being_read(const row_walk *walk, ld_span node) {
    for (size_t depth = 1; depth <= walk->depth; depth++)
        if (ld_span_equal(walk->builder->being_read[depth], node))
            return true;
    return false;
}

static void follow_link(row_walk *walk, entity_statement *statement, ld_role role) {
    entity_builder *builder = walk->builder;
    ld_span node = statement->object.text;
    if (builder->labels && role == LD_ROLE_TYPE && !ld_node_is_blank(node)) {
        statement->label = entity_keep(builder, labeller_term(builder->labels, node));
        return;
    }
    if (!builder->labels && !ld_node_is_blank(node) && !memchr(node.data, '#', node.size) &&
        !builder->has_parts && !walk->depth)
        return;
    backend_rows *rows = entity_reader(builder, walk->depth + 1);
    const backend_row *row = rows->find(rows, node);
    if (builder->labels) {
        statement->label = entity_label(builder, rows, row, node);
        entity_link link = {.property = statement->property, .other = {node, statement->label}};
        /* That a part is a title or a credit line makes no neighbour of the record. */
        if (row && !(walk->depth && ld_models_keys_of(link.property.node) & LD_MODEL_BIT(KIND)))
            entity_offer_related(builder, &link, row);
    }
    if (!row || !(row->flags & ROW_IS_PART) || ld_span_equal(node, builder->view->self.node) ||
        is_being_read(walk, node))
        return;
    bool was_in_bookkeeping = builder->is_in_bookkeeping;
    builder->is_in_bookkeeping |=
        (ld_models_keys_of(statement->property.node) & LD_MODEL_BIT(BOOKKEEPING)) != 0;
    entity_read_nested(builder, statement, row, walk->depth + 1);
    builder->is_in_bookkeeping = was_in_bookkeeping;
}

static bool same_object(const row_statement *read, const row_statement *before,
                        const entity_statement *kept) {
    return read->node == before->node &&
           (read->node != ROW_NO_NODE || (ld_span_equal(read->object.text, kept->object.text) &&
                                          ld_span_equal(read->object.tag, kept->object.tag)));
}

static entity_statement *new_statement(row_walk *walk, const row_statement *read,
                                       const entity_statement *sibling) {
    entity_builder *builder = walk->builder;
    entity_statement *statement = LD_ARENA_NEW(&builder->view->memory, entity_statement, 1);
    bool is_literal = read->node == ROW_NO_NODE;
    ld_span text = is_literal ? read->object.text : walk->rows->node(walk->rows, read->node);
    statement->object =
        (ld_term){entity_keep(builder, text), entity_keep(builder, read->object.tag), is_literal};
    statement->property =
        sibling ? sibling->property : entity_name_term(builder, read->property.text);
    if (ld_term_is_triple(&statement->object))
        entity_name_triple(builder, statement);
    else if (!is_literal)
        follow_link(walk, statement, read->property.role);
    return statement;
}

/* Reads on from the reader's place, and counts the stored statements that it took. */
static entity_statement *read_run(row_walk *walk, size_t limit, size_t *count) {
    entity_statement *first = NULL;
    entity_statement *last = NULL;
    entity_origin **origins_end = NULL;
    row_statement before = {0};
    for (row_statement read; *count < limit + PAGE_OVERRUN && walk->rows->next(walk->rows, &read) &&
                             read.property.flavour == ROW_STATED;
         before = read, ++*count) {
        bool same_property = last && read.property_id == before.property_id;
        if (!same_property || !same_object(&read, &before, last)) {
            if (*count >= limit)
                break;
            entity_statement *statement = new_statement(walk, &read, same_property ? last : NULL);
            *(last ? &last->next : &first) = statement;
            last = statement;
            origins_end = &statement->origins;
        }
        origins_end = add_origin(walk, &read, origins_end);
    }
    return first;
}

void entity_read_statements(entity_builder *builder, const backend_row *row, size_t limit) {
    entity_view *view = builder->view;
    size_t offset = builder->request->offset;
    if (!limit || offset >= row->header->stated_count)
        return;
    row_walk walk = {
        .builder = builder, .rows = entity_reader(builder, 0), .subject = view->self.node};
    walk.rows->seek(walk.rows, offset);
    size_t count = 0;
    view->statements = read_run(&walk, limit, &count);
    view->next_offset = offset + count < view->statement_count ? offset + count : 0;
}

static void add_type(entity_builder *builder, ld_span type) {
    GArray *types = builder->view->types;
    for (guint i = 0; i < types->len; i++)
        if (ld_span_equal(g_array_index(types, entity_named, i).node, type))
            return;
    entity_named named = entity_name_term(builder, type);
    g_array_append_val(types, named);
}

void entity_read_summary(entity_builder *builder, const backend_row *row) {
    entity_view *view = builder->view;
    backend_rows *rows = entity_reader(builder, 0);
    const label_languages *languages = &builder->request->languages;
    unsigned best_order = UINT_MAX, links = 0;
    row_statement read;
    for (uint32_t left = MIN(row->header->stated_count, SUMMARY_REACH);
         left && rows->next(rows, &read) && read.property.role <= LD_ROLE_DESCRIPTION; left--) {
        bool is_literal = read.node == ROW_NO_NODE;
        if (read.property.role == LD_ROLE_TYPE && !is_literal && view->types->len < MAX_TYPES)
            add_type(builder, rows->node(rows, read.node));
        if (read.property.role != LD_ROLE_DESCRIPTION ||
            (!is_literal && links++ >= RECORD_MOST_DESCRIPTIONS))
            continue;
        ld_term text = is_literal ? read.object
                                  : record_text_of(labeller_session(builder->labels), languages,
                                                   rows->node(rows, read.node));
        unsigned order = text.text.size ? label_language_order(languages, text.tag) : UINT_MAX;
        if (order < best_order)
            view->description = entity_keep(builder, record_prose(&view->memory, &text));
        best_order = MIN(order, best_order);
    }
}

entity_origin *entity_read_origins(entity_builder *builder, backend_rows *rows, ld_span property,
                                   ld_span object) {
    row_walk walk = {.builder = builder, .rows = rows};
    entity_origin *first = NULL;
    entity_origin **end = &first;
    for (row_statement read; rows->next(rows, &read) && read.property.flavour == ROW_STATED;) {
        if (read.node != ROW_NO_NODE && ld_span_equal(read.property.text, property) &&
            ld_span_equal(rows->node(rows, read.node), object))
            end = add_origin(&walk, &read, end);
        else if (first)
            break;
    }
    return first;
}
