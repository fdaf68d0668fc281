#include "query/vocabulary/usage.h"

#include <stdlib.h>

ld_span usage_property(session *self, document_fact fact, ld_span iri) {
    g_auto(ld_buf) property = {0};
    document_property(fact, iri, &property);
    return ld_arena_copy(self->arena, ld_buf_span(&property));
}

void usage_add_properties(session *self, document_fact fact, tree_set iris, span_list *list) {
    for (size_t i = 0; i < iris.count; i++)
        span_list_add(list, self->arena, usage_property(self, fact, iris.items[i]));
}

static void visit_sums(session *self, ld_span prefix, backend_sum_visitor *visit, void *context) {
    backend *summaries = self->data->documents(self->data);
    if (!self->failed && !summaries->sums(summaries, prefix, visit, context, &self->error))
        self->failed = true;
}

static bool take_sum(void *used, G_GNUC_UNUSED ld_span property, backend_sum total) {
    *(usage *)used = (usage){total.values, (uint64_t)total.sum};
    return false;
}

usage usage_of(session *self, document_fact fact, ld_span iri) {
    ld_span property = usage_property(self, fact, iri);
    usage used = {0};
    cache_value known = {0};
    if (session_recall(self, CACHED_USAGE, property, &known)) {
        memcpy(&used, known.items.items[0].data, sizeof used);
        return used;
    }
    visit_sums(self, property, take_sum, &used);
    known.items = (tree_set){&(ld_span){(const char *)&used, sizeof used}, 1};
    session_remember(self, CACHED_USAGE, property, known);
    return used;
}

usage usage_of_term(session *self, ld_span iri) {
    usage as_class = usage_of(self, DOCUMENT_CLASS, iri);
    usage as_property = usage_of(self, DOCUMENT_PROPERTY, iri);
    return as_class.statements > as_property.statements ? as_class : as_property;
}

uint64_t usage_by_others(session *self, ld_span name_space) {
    return usage_of(self, DOCUMENT_NAMESPACE, name_space).documents -
           usage_of(self, DOCUMENT_HOME, name_space).documents;
}

typedef struct {
    ld_arena *arena;
    used_terms *list;
} listing;

static bool list_sum(void *context, ld_span property, backend_sum total) {
    listing *self = context;
    ld_span iri;
    document_property_fact(property, &iri);
    used_term *term = LIST_PUSH(self->arena, self->list);
    term->iri = ld_arena_copy(self->arena, iri);
    take_sum(&term->used, property, total);
    return true;
}

void usage_list(session *self, document_fact fact, used_terms *list) {
    visit_sums(self, (ld_span){&(char){(char)fact}, 1}, list_sum, &(listing){self->arena, list});
}

static int compare_uses(const void *first, const void *second) {
    const used_term *a = first, *b = second;
    if (a->used.statements != b->used.statements)
        return a->used.statements > b->used.statements ? -1 : 1;
    return ld_span_compare(a->iri, b->iri);
}

void used_terms_sort(used_terms *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_uses);
}
