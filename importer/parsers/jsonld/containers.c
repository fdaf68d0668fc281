/* The standard's expansion algorithm, for the values of properties. */
#include "importer/parsers/jsonld/expansion.h"

void item_add(jsonld *self, jsonld_item *node, const char *iri, bool is_reverse, item_list values) {
    for (const jsonld_item *value = values.first; is_reverse && value; value = value->next)
        if (!item_is_node(value))
            jsonld_fail(self, "invalid reverse property value", iri);
    jsonld_property *property = LD_ARENA_NEW(&self->arena, jsonld_property, 1);
    *property = (jsonld_property){iri, is_reverse, values, node->properties};
    node->properties = property;
}

static item_list literal(jsonld *self, json_t *value, const char *datatype, const char *language) {
    jsonld_item *item = item_new(self, AT_VALUE);
    item->value = value;
    item->datatype = datatype;
    item->language = language;
    return items_of(item);
}

/* `kind` is AT_LIST or AT_GRAPH. */
static item_list wrap(jsonld *self, unsigned kind, item_list members) {
    jsonld_item *item = item_new(self, kind);
    item->members = members;
    return items_of(item);
}

item_list expand_scalar(jsonld *self, const jsonld_context *active, const char *property,
                        json_t *value) {
    const jsonld_term *term = context_term(active, property);
    const char *type = term ? term->type : NULL;
    const char *text = json_string_value(value);
    if (text && (keyword_of(type) & (AT_ID | AT_VOCAB))) {
        unsigned relativity = keyword_of(type) == AT_ID ? IRI_BY_BASE : IRI_BY_BASE | IRI_BY_VOCAB;
        return item_reference(self, context_expand(self, active, text, relativity));
    }
    if (type && !(keyword_of(type) & (AT_ID | AT_VOCAB | AT_NONE)))
        return literal(self, value, type, NULL);
    const char *language = term && term->has_language ? term->language : active->language;
    return literal(self, value, NULL, text ? language : NULL);
}

item_list expand_list(jsonld *self, const jsonld_context *active, const char *property,
                      json_t *members) {
    item_list items = {0};
    json_t *member;
    for (size_t i = 0; (member = value_at(members, i)); i++) {
        items_append(&items, json_is_array(member)
                                 ? wrap(self, AT_LIST, expand_list(self, active, property, member))
                                 : expand_element(self, active, property, member, false));
    }
    return items;
}

static bool is_none(jsonld *self, const jsonld_context *active, const char *key) {
    return keyword_of(context_expand(self, active, key, IRI_BY_VOCAB)) == AT_NONE;
}

static item_list expand_language_map(jsonld *self, const jsonld_context *active, json_t *map) {
    item_list items = {0};
    const char *language;
    json_t *texts;
    json_object_foreach(map, language, texts) {
        json_t *text;
        for (size_t i = 0; (text = value_at(texts, i)); i++) {
            if (json_is_string(text))
                items_append(&items, literal(self, text, NULL,
                                             is_none(self, active, language) ? NULL : language));
            else if (!json_is_null(text))
                jsonld_fail(self, "invalid language map value", language);
        }
    }
    return items;
}

/* Gives an item what its key in a map says of it. */
static void apply_index(jsonld *self, const jsonld_context *active, const jsonld_term *term,
                        const char *index, jsonld_item *item) {
    if (term->index) {
        if (item->keywords & AT_VALUE)
            jsonld_fail(self, "invalid value object", index);
        json_t *text = json_string_nocheck(index);
        json_array_append_new(self->made, text);
        item_add(self, item, context_expand(self, active, term->index, IRI_BY_VOCAB), false,
                 expand_scalar(self, active, term->index, text));
    } else if ((term->containers & AT_ID) && !(item->keywords & AT_ID)) {
        item->keywords |= AT_ID;
        item->id = context_expand(self, active, index, IRI_BY_BASE);
    } else if (term->containers & AT_TYPE) {
        item_add(
            self, item, "@type", false,
            item_reference(self, context_expand(self, active, index, IRI_BY_VOCAB | IRI_BY_BASE)));
    }
}

static bool is_graph(const jsonld_item *item) {
    return (item->keywords & ~(unsigned)(AT_ID | AT_INDEX)) == AT_GRAPH && !item->properties;
}

/* Puts each item in a graph of its own. */
static item_list wrap_in_graphs(jsonld *self, item_list items, bool even_graphs) {
    item_list graphs = {0};
    for (jsonld_item *item = items.first, *next = NULL; item; item = next) {
        next = item->next;
        item_list alone = items_of(item);
        items_append(&graphs, is_graph(item) && !even_graphs ? alone : wrap(self, AT_GRAPH, alone));
    }
    return graphs;
}

static item_list expand_index_map(jsonld *self, const jsonld_context *active, const char *key,
                                  json_t *map) {
    const jsonld_term *term = context_term(active, key);
    item_list all = {0};
    const char *index;
    json_t *value;
    json_object_foreach(map, index, value) {
        const jsonld_context *context =
            (term->containers & (AT_ID | AT_TYPE)) && active->previous ? active->previous : active;
        const jsonld_term *type = term->containers & AT_TYPE ? context_term(context, index) : NULL;
        if (type && type->context)
            context =
                context_apply(self, context, type->context, type->context_base, CONTEXT_OF_TYPE);
        item_list items = expand_element(self, context, key, value, true);
        if (term->containers & AT_GRAPH)
            items = wrap_in_graphs(self, items, false);
        for (jsonld_item *item = is_none(self, active, index) ? NULL : items.first; item;
             item = item->next)
            apply_index(self, active, term, index, item);
        items_append(&all, items);
    }
    return all;
}

static item_list expand_contained(jsonld *self, const jsonld_context *active, const char *key,
                                  const jsonld_term *term, json_t *value) {
    if (keyword_of(term->type) == AT_JSON)
        return literal(self, value, "@json", NULL);
    if (json_is_object(value) && (term->containers & AT_LANGUAGE))
        return expand_language_map(self, active, value);
    if (json_is_object(value) && (term->containers & (AT_INDEX | AT_TYPE | AT_ID)))
        return expand_index_map(self, active, key, value);
    if (term->containers & AT_LIST)
        return expand_list(self, active, key, value);
    return expand_element(self, active, key, value, false);
}

void expand_property(jsonld *self, const jsonld_context *active, jsonld_item *node, const char *key,
                     const char *iri, json_t *value) {
    static const jsonld_term plain;
    const jsonld_term *term = context_term(active, key);
    term = term ? term : &plain;
    item_list items = expand_contained(self, active, key, term, value);
    if (!items.first && !json_is_array(value) && !json_object_get(value, "@set"))
        return;
    bool is_list = !json_is_array(value) && items.first && (items.first->keywords & AT_LIST);
    if ((term->containers & AT_LIST) && !is_list)
        items = wrap(self, AT_LIST, items);
    if ((term->containers & (AT_GRAPH | AT_ID | AT_INDEX)) == AT_GRAPH)
        items = wrap_in_graphs(self, items, true);
    item_add(self, node, iri, term->is_reverse, items);
}
