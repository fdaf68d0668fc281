/* The order of documents. */
#include "query/vocabulary/search.h"
#include "query/vocabulary/usage.h"

#include <math.h>

enum {
    LEVELS_PER_DOUBLING = 8,
    LEVELS = 32 * LEVELS_PER_DOUBLING,
};
/* Twice the users count for about as much as a better match of a word. */
#define WEIGHT_PER_LEVEL (1.0F / LEVELS_PER_DOUBLING)

/* Each is a level as a byte, then the DOCUMENT_HOME fact of a namespace that others use so much. */
static tree_set levelled_homes(session *access) {
    cache_value known = {0};
    if (session_recall(access, CACHED_HOMES, LD_SPAN(""), &known))
        return known.items;
    used_terms homes = {0};
    usage_list(access, DOCUMENT_HOME, &homes);
    span_list levelled = {0};
    g_auto(ld_buf) item = {0};
    for (size_t i = 0; i < homes.count; i++) {
        double others = (double)usage_by_others(access, homes.items[i].iri);
        if (others == 0)
            continue;
        item.size = 0;
        ld_buf_put_byte(&item, (uint8_t)MIN(LEVELS_PER_DOUBLING * log2(1 + others), LEVELS - 1));
        document_property(DOCUMENT_HOME, homes.items[i].iri, &item);
        span_list_add(&levelled, access->arena, ld_arena_copy(access->arena, ld_buf_span(&item)));
    }
    known.items = span_list_items(&levelled);
    return session_remember(access, CACHED_HOMES, LD_SPAN(""), known).items;
}

const tree_node *documents_ontologies(resolution *self) {
    session *access = self->entities;
    ld_span fact = usage_property(access, DOCUMENT_IS_ONTOLOGY, LD_SPAN(""));
    const tree_node *ontologies = session_has(access, tree_set_of(access->arena, fact));
    if (self->is_hidden)
        return ontologies;
    self->asks_ontologies = true;
    span_list *by_level = LD_ARENA_NEW(access->arena, span_list, LEVELS);
    tree_set homes = levelled_homes(access);
    for (size_t i = 0; i < homes.count; i++)
        span_list_add(&by_level[(uint8_t)homes.items[i].data[0]], access->arena,
                      ld_span_from(homes.items[i], 1));
    /* No home has level 0, which stands for every ontology. */
    const tree_node *levels[LEVELS] = {ontologies};
    for (size_t level = 1; level < LEVELS; level++) {
        tree_node *has = session_has(access, span_list_items(&by_level[level]));
        has->weight = (float)level * WEIGHT_PER_LEVEL;
        levels[level] = has;
    }
    return SESSION_COMBINE(access, TREE_AND, ontologies,
                           session_combine(access, TREE_BEST, levels, LEVELS));
}

backend_result search_documents(resolution *self, backend_request request) {
    request.descending = true;
    request.name_key = (ld_span){0};
    if (self->asked_uses.count)
        request.sort_properties = span_list_items(&self->asked_uses);
    else if (!self->terms.count && !self->asks_ontologies)
        request.sort_properties = span_list_items(&self->asked_namespaces);
    return session_search(self->access, &request);
}
