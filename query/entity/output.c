/* An entity view as JSON or RDF. */
#include "base/json.h"
#include "query/entity/view.h"

static void put_node(ld_json *json, const char *key, ld_span node) {
    g_auto(ld_buf) scratch = {0};
    ld_json_span(json, key, ld_node_to_iri(node, &scratch));
}

static void put_named(ld_json *json, const entity_named *named) {
    put_node(json, "iri", named->node);
    ld_json_span(json, "label", named->label);
}

static void put_named_object(ld_json *json, const char *key, const entity_named *named) {
    ld_json_object(json, key);
    put_named(json, named);
    ld_json_end_object(json);
}

static void put_property(ld_json *json, const entity_named *property) {
    ld_json_span(json, "property", property->node);
    ld_json_span(json, "property_label", property->label);
}

static void put_origins(ld_json *json, const entity_origin *origins) {
    bool has_graph = false;
    ld_span before = LD_SPAN("");
    ld_json_array(json, "sources");
    for (const entity_origin *origin = origins; origin; origin = origin->next) {
        if (!ld_span_equal(origin->source, before))
            ld_json_span(json, NULL, origin->source);
        before = origin->source;
        has_graph |= origin->graph.size > 0;
    }
    ld_json_end_array(json);
    if (!has_graph)
        return;
    ld_json_array(json, "graphs");
    for (const entity_origin *origin = origins; origin; origin = origin->next)
        if (origin->graph.size)
            put_node(json, NULL, origin->graph);
    ld_json_end_array(json);
}

static void put_value(ld_json *json, const entity_statement *statement) {
    const ld_term *object = &statement->object;
    ld_span language = ld_tag_language(object->tag);
    ld_json_text(json, "kind",
                 object->is_literal  ? "literal"
                 : statement->triple ? "triple"
                                     : "iri");
    if (object->is_literal) {
        ld_json_span(json, "value", object->text);
    } else {
        put_node(json, "value", object->text);
        ld_json_span(json, "label", statement->label);
    }
    if (language.size)
        ld_json_span(json, "language", language);
    else if (object->tag.size)
        ld_json_span(json, "datatype", object->tag);
    if (ld_tag_direction(object->tag).size)
        ld_json_span(json, "direction", ld_tag_direction(object->tag));
    if (!statement->triple)
        return;
    ld_json_object(json, "triple");
    put_named_object(json, "subject", &statement->triple->subject);
    put_property(json, &statement->triple->rest.property);
    put_value(json, &statement->triple->rest);
    ld_json_end_object(json);
}

static void put_statements(ld_json *json, const entity_statement *statement);

static void put_nested(ld_json *json, const entity_statement *holder) {
    if (holder->part)
        put_statements(json, holder->part);
    if (holder->part_is_cut)
        ld_json_bool(json, "more", true);
}

static void put_annotations(ld_json *json, const entity_statement *annotation) {
    ld_json_array(json, "annotations");
    for (; annotation; annotation = annotation->next) {
        ld_json_object(json, NULL);
        put_named(json, &(entity_named){annotation->object.text, annotation->label});
        put_nested(json, annotation);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_statements(ld_json *json, const entity_statement *statement) {
    ld_json_array(json, "statements");
    for (; statement; statement = statement->next) {
        ld_json_object(json, NULL);
        put_property(json, &statement->property);
        put_value(json, statement);
        put_origins(json, statement->origins);
        put_nested(json, statement);
        if (statement->annotations)
            put_annotations(json, statement->annotations);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_links(ld_json *json, const char *key, const GArray *links, bool with_direction) {
    ld_json_array(json, key);
    for (guint i = 0; i < links->len; i++) {
        const entity_link *link = &g_array_index(links, entity_link, i);
        ld_json_object(json, NULL);
        put_named(json, &link->other);
        put_property(json, &link->property);
        if (link->owner.node.size)
            put_named_object(json, "part_of", &link->owner);
        if (with_direction)
            ld_json_bool(json, "inverse", link->is_inverse);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_link_counts(ld_json *json, const GArray *counts) {
    ld_json_array(json, "link_counts");
    for (guint i = 0; i < counts->len; i++) {
        const entity_link_count *counted = &g_array_index(counts, entity_link_count, i);
        ld_json_object(json, NULL);
        put_property(json, &counted->property);
        ld_json_int(json, "count", (int64_t)counted->count);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_hierarchy(ld_json *json, const entity_view *view) {
    ld_json_array(json, "broader");
    for (size_t chain = 0; chain < view->chain_count; chain++) {
        ld_json_array(json, NULL);
        for (size_t i = 0; i < view->broader[chain].count; i++)
            put_named_object(json, NULL, &view->broader[chain].items[i]);
        ld_json_end_array(json);
    }
    ld_json_end_array(json);
    ld_json_int(json, "narrower_count", (int64_t)view->narrower_count);
    ld_json_array(json, "narrower");
    for (size_t i = 0; i < view->narrower_shown; i++) {
        ld_json_object(json, NULL);
        put_named(json, &view->narrower[i].term);
        ld_json_int(json, "narrower_count", (int64_t)view->narrower[i].narrower_count);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    if (view->narrower_next)
        ld_json_int(json, "narrower_next", (int64_t)view->narrower_next);
    if (view->hierarchy_is_cut)
        ld_json_bool(json, "hierarchy_cut", true);
}

static const char *kind_of(uint8_t flags) {
    if (flags & ROW_IS_PROPERTY)
        return "property";
    if (flags & ROW_IS_CLASS)
        return "class";
    return flags & ROW_IS_PART ? "part" : "entity";
}

void entity_view_json(const entity_view *view, ld_buf *out) {
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    put_named(json, &view->self);
    ld_json_text(json, "kind", kind_of(view->flags));
    if (view->description.size)
        ld_json_span(json, "description", view->description);
    if (view->image.size)
        ld_json_span(json, "image", view->image);
    if (view->owner.node.size)
        put_named_object(json, "part_of", &view->owner);
    search_facts_json(json, "facts", view->facts, view->fact_count);
    ld_json_array(json, "types");
    for (guint i = 0; i < view->types->len; i++)
        put_named_object(json, NULL, &g_array_index(view->types, entity_named, i));
    ld_json_end_array(json);
    put_hierarchy(json, view);
    ld_json_int(json, "statement_count", (int64_t)view->statement_count);
    put_statements(json, view->statements);
    if (view->next_offset)
        ld_json_int(json, "next_offset", (int64_t)view->next_offset);
    ld_json_int(json, "link_count", (int64_t)view->link_count);
    ld_json_int(json, "link_property_count", (int64_t)view->link_property_count);
    put_link_counts(json, view->link_counts);
    put_links(json, "links", view->links, false);
    if (view->links_next.size)
        ld_json_span(json, "links_next", view->links_next);
    put_links(json, "related", view->related, true);
    if (view->uses)
        ld_json_int(json, "uses", (int64_t)view->uses);
    ld_json_end_object(json);
}

static void write_triple(ld_rdf_writer *writer, ld_quad quad, const entity_origin *origin,
                         bool with_graphs) {
    for (; origin; origin = with_graphs ? origin->next : NULL) {
        ld_span graph = origin->graph.size ? origin->graph : origin->source;
        bool repeats = ld_span_equal(graph, quad.graph);
        quad.graph = graph;
        if (!repeats)
            ld_rdf_write(writer, &quad);
    }
}

static void write_statements(ld_rdf_writer *writer, ld_span subject, const entity_statement *first,
                             bool with_graphs) {
    for (const entity_statement *each = first; each; each = each->next) {
        ld_quad quad = {
            .subject = subject, .predicate = each->property.node, .object = each->object};
        write_triple(writer, quad, each->origins, with_graphs);
    }
    for (const entity_statement *each = first; each; each = each->next) {
        write_statements(writer, each->object.text, each->part, with_graphs);
        for (const entity_statement *note = each->annotations; note; note = note->next)
            write_statements(writer, note->object.text, note->part, with_graphs);
    }
}

bool entity_view_rdf(const entity_view *view, ld_rdf_syntax syntax, const ld_prefixes *prefixes,
                     ld_buf *out, ld_error *error) {
    g_autoptr(ld_rdf_writer) writer = ld_rdf_writer_new(syntax, prefixes, out);
    write_statements(writer, view->self.node, view->statements, syntax == LD_NQUADS);
    for (guint i = 0; i < view->links->len; i++) {
        const entity_link *link = &g_array_index(view->links, entity_link, i);
        ld_quad quad = {.subject = link->other.node,
                        .predicate = link->property.node,
                        .object.text = view->self.node};
        write_triple(writer, quad, link->origins, syntax == LD_NQUADS);
    }
    return ld_rdf_finish(writer, error);
}
