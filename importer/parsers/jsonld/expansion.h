/* Between the two halves of expansion: expand.c reads objects, and containers.c their properties.
 */
#pragma once

#include "importer/parsers/jsonld/context.h"
#include "importer/parsers/jsonld/expanded.h"

/* `property` is the key that holds the element, or NULL. */
item_list expand_element(jsonld *self, const jsonld_context *active, const char *property,
                         json_t *element, bool from_map);
item_list expand_scalar(jsonld *self, const jsonld_context *active, const char *property,
                        json_t *value);
/* The members of a list, in which an array is another list. */
item_list expand_list(jsonld *self, const jsonld_context *active, const char *property,
                      json_t *members);
/* Adds the values of `key`, which stands for `iri`, to the node. */
void expand_property(jsonld *self, const jsonld_context *active, jsonld_item *node, const char *key,
                     const char *iri, json_t *value);

void item_add(jsonld *self, jsonld_item *node, const char *iri, bool is_reverse, item_list values);

static inline const jsonld_context *context_of_property(jsonld *self, const jsonld_context *active,
                                                        const jsonld_term *term) {
    if (!term || !term->context)
        return active;
    return context_apply(self, active, term->context, term->context_base, CONTEXT_OF_PROPERTY);
}

static inline jsonld_item *item_new(jsonld *self, unsigned keywords) {
    jsonld_item *item = LD_ARENA_NEW(&self->arena, jsonld_item, 1);
    item->keywords = keywords;
    return item;
}

static inline bool item_is_node(const jsonld_item *item) {
    return !(item->keywords & (AT_VALUE | AT_LIST));
}

static inline item_list items_of(jsonld_item *item) {
    item->next = NULL;
    return (item_list){item, item};
}

static inline item_list item_reference(jsonld *self, const char *id) {
    jsonld_item *node = item_new(self, AT_ID);
    node->id = id;
    return items_of(node);
}

static inline void items_append(item_list *list, item_list more) {
    if (!more.first)
        return;
    *(list->last ? &list->last->next : &list->first) = more.first;
    list->last = more.last;
}
