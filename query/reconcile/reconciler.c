#include "query/reconcile/reconciler.h"

#include "base/text.h"

reconciler *reconciler_new(query_context *context, backend *data, label_languages languages) {
    reconciler *self = g_new0(reconciler, 1);
    session_open(&self->access, context, data, &self->arena);
    self->request = search_request_default();
    self->request.languages = languages;
    self->no_query = (resolution){.access = &self->access, .request = &self->request};
    shaper_open(&self->page, &self->no_query);
    return self;
}

bool reconciler_finish(reconciler *self, ld_error *error) {
    return session_finish(&self->access, error);
}

void reconciler_free(reconciler *self) {
    shaper_close(&self->page);
    session_close(&self->access);
    ld_arena_free(&self->arena);
    ld_arena_free(&self->pair_memory);
    g_free(self);
}

ld_span reconciler_node(reconciler *self, ld_span id) {
    session *access = &self->access;
    id = ld_span_trim(id);
    if (!id.size || !memchr(id.data, ':', id.size))
        return LD_SPAN("");
    /* An IRI that the store has is itself, even if its scheme looks like a prefix. */
    ld_span node = ld_arena_copy(access->arena, ld_iri_to_node(id, &access->scratch));
    backend_rows *rows = session_name_rows(access);
    return rows->find(rows, node) ? node
                                  : syntax_iri(id, query_prefixes(access->context), access->arena);
}

tree_set reconciler_properties(reconciler *self, const char *id) {
    ld_span text = ld_span_trim(ld_span_of(id));
    return properties_meant(&self->access, (syntax_name){text, reconciler_node(self, text)});
}

const tree_node *reconciler_members(reconciler *self, ld_span type) {
    session *access = &self->access;
    ld_span iri = reconciler_node(self, type);
    tree_set named = iri.size ? spellings_of(access, iri) : classes_named(access, type, false);
    return session_link(access, properties_in_role(access, LD_ROLE_TYPE),
                        classes_and_below(access, named));
}

search_hit reconciler_show(reconciler *self, backend_ref row) {
    page_hit hit;
    shape_hit(&self->page, &(backend_hit){.row = row}, &hit);
    return hit.shown;
}

void reconciler_put_entity(const search_hit *entity, const char *types_key, ld_json *json) {
    ld_json_span(json, "id", entity->iri);
    ld_json_span(json, "name", entity->label);
    if (entity->snippet.size)
        ld_json_span(json, "description", entity->snippet);
    ld_json_array(json, types_key);
    for (size_t i = 0; i < entity->type_count; i++) {
        ld_json_object(json, NULL);
        ld_json_span(json, "id", entity->types[i].iri);
        ld_json_span(json, "name", entity->types[i].label);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

void reconciler_put_term(reconciler *self, ld_span iri, ld_json *json) {
    search_named term = shown_term(&self->access, &self->request.languages, iri);
    /* Vocabularies often use the same label. */
    g_auto(ld_buf) short_name = {0};
    ld_prefixes_shorten(query_prefixes(self->access.context), term.iri, &short_name);
    ld_json_object(json, NULL);
    ld_json_span(json, "id", term.iri);
    ld_json_span(json, "name", term.label);
    ld_json_span(json, "description", ld_buf_span(&short_name));
    ld_json_end_object(json);
}
