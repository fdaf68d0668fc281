#include "query/answer/answer.h"
#include "query/vocabulary/builder.h"
#include "query/vocabulary/prefixes.h"
#include "query/vocabulary/sources.h"
#include "query/vocabulary/summary.h"

vocabulary_view *view_build(query_context *context, backend *data, const search_request *request,
                            void (*fill)(view_builder *self), ld_error *error) {
    g_autoptr(vocabulary_view) view = g_new0(vocabulary_view, 1);
    view_builder self = {.request = request, .view = view};
    session_open(&self.access, context, data, &view->memory);
    fill(&self);
    bool built = session_finish(&self.access, error);
    session_close(&self.access);
    return built ? g_steal_pointer(&view) : NULL;
}

void view_free(vocabulary_view *view) {
    ld_arena_free(&view->memory);
    g_free(view);
}

view_list *view_add_list(vocabulary_view *view, const char *key, const char *title,
                         uint64_t total) {
    g_assert(view->list_count < VIEW_MAX_LISTS);
    view->lists[view->list_count] = (view_list){.key = key, .title = title, .total = total};
    return &view->lists[view->list_count++];
}

void view_add_item(vocabulary_view *view, view_list *list, view_item item) {
    item.iri = ld_arena_copy(&view->memory, item.iri);
    item.label = ld_arena_copy(&view->memory, item.label);
    item.prefix = ld_arena_copy(&view->memory, item.prefix);
    *LIST_PUSH(&view->memory, list) = item;
}

void view_add_count(vocabulary_view *view, const char *name, uint64_t value) {
    g_assert(view->count_count < VIEW_MAX_COUNTS);
    view->counts[view->count_count++] = (search_count){name, value};
}

static view_item counted_item(const used_term *term, ld_span label, counted_in where) {
    return (view_item){
        term->iri,
        label,
        {{where == COUNTED_IN_SAMPLE ? "subjects" : "statements", term->used.statements},
         {where == COUNTED_IN_STORE ? "documents" : NULL, term->used.documents}},
        {0}};
}

/* Empty if the namespace has none. */
static ld_span prefix_for(view_builder *self, ld_span name_space) {
    const ld_prefix *prefix = ld_prefix_of(session_prefixes(&self->access), name_space);
    return prefix && prefix->iri.size == name_space.size ? prefix->name : LD_SPAN("");
}

void list_terms(view_builder *self, const char *key, const char *title, used_terms *terms,
                counted_in where) {
    used_terms_sort(terms);
    view_list *list = view_add_list(self->view, key, title, terms->count);
    for (size_t i = 0; i < MIN(terms->count, self->request->limit); i++) {
        const used_term *term = &terms->items[i];
        ld_span label = shown_term(&self->access, &self->request->languages, term->iri).label;
        view_item item = counted_item(term, label, where);
        item.prefix = prefix_for(self, ld_iri_namespace(term->iri));
        view_add_item(self->view, list, item);
    }
}

void list_terms_by_use(view_builder *self, const char *key, const char *title, used_terms *terms) {
    for (size_t i = 0; i < terms->count; i++)
        terms->items[i].used = usage_of_term(&self->access, terms->items[i].iri);
    list_terms(self, key, title, terms, COUNTED_IN_STORE);
}

void list_namespaces(view_builder *self, used_terms *namespaces, counted_in where) {
    used_terms_sort(namespaces);
    view_list *list = view_add_list(self->view, "namespaces", "Namespaces", namespaces->count);
    for (size_t i = 0; i < MIN(namespaces->count, self->request->limit); i++) {
        const used_term *space = &namespaces->items[i];
        ld_span prefix = prefix_for(self, space->iri);
        ld_span label = prefix.size ? prefix : space->iri;
        view_add_item(self->view, list, counted_item(space, label, where));
    }
}

void list_documents(view_builder *self, const char *key, const char *title, tree_set facts,
                    const tree_node *filter) {
    session *access = &self->access;
    session *summaries = session_documents(access);
    const tree_node *tree = session_has(access, facts);
    backend_request request = {
        .match = {filter ? SESSION_COMBINE(access, TREE_AND, tree, filter) : tree, 0},
        .limit = self->request->limit,
        .count_exactly = true,
        .sort_properties = facts,
        .descending = true};
    backend_result found = session_search(summaries, &request);
    view_list *list = view_add_list(self->view, key, title, found.total);
    for (size_t i = 0; i < found.hit_count; i++) {
        uint64_t count = summary_count(access, found.hits[i].row, facts);
        backend_rows *rows = session_name_rows(summaries);
        ld_span shown = source_as_shown(access, self->request, rows->subject(rows));
        view_add_item(
            self->view, list,
            (view_item){shown, source_label(access, shown), {{"statements", count}}, {0}});
    }
}

tree_node *instances_of(view_builder *self, ld_span iri) {
    session *access = &self->access;
    return session_link(access, properties_in_role(access, LD_ROLE_TYPE),
                        tree_set_of(access->arena, iri));
}

uint64_t count_rows(view_builder *self, const tree_node *tree) {
    backend_request request = {.match = {tree, 0}, .count_exactly = true};
    return session_search(&self->access, &request).total;
}

static void put_counts(ld_json *json, const search_count *counts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (counts[i].name)
            ld_json_int(json, counts[i].name, (int64_t)counts[i].value);
}

static void put_list(ld_json *json, const view_list *list) {
    ld_json_object(json, list->key);
    ld_json_int(json, "total", (int64_t)list->total);
    ld_json_array(json, "items");
    for (size_t i = 0; i < list->count; i++) {
        const view_item *item = &list->items[i];
        ld_json_object(json, NULL);
        ld_json_span(json, "value", item->iri);
        ld_json_span(json, "label", item->label);
        if (item->prefix.size)
            ld_json_span(json, "prefix", item->prefix);
        put_counts(json, item->counts, G_N_ELEMENTS(item->counts));
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    ld_json_end_object(json);
}

void view_json(const vocabulary_view *view, ld_json *json) {
    if (view->iri.size) {
        ld_json_span(json, "iri", view->iri);
        ld_json_span(json, "label", view->label);
        ld_json_text(json, "kind", view->kind);
    }
    if (view->description.size)
        ld_json_span(json, "description", view->description);
    if (view->name_space.size)
        ld_json_span(json, "namespace", view->name_space);
    put_counts(json, view->counts, view->count_count);
    for (size_t i = 0; i < view->list_count; i++)
        put_list(json, &view->lists[i]);
}

static void fill_store(view_builder *self) {
    used_terms namespaces = {0}, classes = {0}, properties = {0};
    usage_list(&self->access, DOCUMENT_NAMESPACE, &namespaces);
    usage_list(&self->access, DOCUMENT_CLASS, &classes);
    usage_list(&self->access, DOCUMENT_PROPERTY, &properties);
    view_add_count(self->view, "ontologies",
                   usage_of(&self->access, DOCUMENT_IS_ONTOLOGY, LD_SPAN("")).documents);
    list_namespaces(self, &namespaces, COUNTED_IN_STORE);
    list_terms(self, "classes", "Classes", &classes, COUNTED_IN_STORE);
    view_list *listed = &self->view->lists[self->view->list_count - 1];
    for (size_t i = 0; i < listed->count; i++)
        listed->items[i].counts[2] =
            (search_count){"subjects", count_rows(self, instances_of(self, listed->items[i].iri))};
    list_terms(self, "properties", "Properties", &properties, COUNTED_IN_STORE);
}

vocabulary_view *view_store(query_context *context, backend *data, const search_request *request,
                            ld_error *error) {
    /* The work follows the store's size, and no request can add to it. */
    data->work_limit = data->documents(data)->work_limit = UINT64_MAX;
    return view_build(context, data, request, fill_store, error);
}
