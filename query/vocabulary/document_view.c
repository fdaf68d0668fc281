#include "base/text.h"
#include "query/vocabulary/builder.h"
#include "query/vocabulary/sources.h"
#include "query/vocabulary/summary.h"

static void list_users(view_builder *self, ld_span home) {
    session *access = &self->access;
    tree_set uses = tree_set_of(access->arena, usage_property(access, DOCUMENT_NAMESPACE, home));
    tree_set defines = tree_set_of(access->arena, usage_property(access, DOCUMENT_HOME, home));
    list_documents(self, "used_by", "Documents that use it", home.size ? uses : (tree_set){0},
                   session_not(access, session_has(access, defines)));
}

static void fill(view_builder *self) {
    session *access = &self->access;
    ld_span url = ld_span_trim(ld_span_of(self->request->query));
    tree_set sources = sources_shown_as(access, self->request, url);
    backend_rows *rows = session_name_rows(session_documents(access));
    const backend_row *row = sources.count ? rows->find(rows, sources.items[0]) : NULL;
    if (!row) {
        session_fail(access, LD_NOT_FOUND, "no stored statement comes from %.*s",
                     LD_SPAN_ARGS(url));
        return;
    }
    document_summary summary = summary_read(access, row->ref);
    vocabulary_view *view = self->view;
    view->iri = source_as_shown(access, self->request, summary.source);
    view->label = source_label(access, view->iri);
    view->kind = summary_kind(&summary);
    view->name_space = summary.home;
    view_add_count(view, "statements", summary.statements);
    if (sources.count > 1)
        view_add_count(view, "namesakes", sources.count - 1);
    list_namespaces(self, &summary.namespaces, COUNTED_IN_DOCUMENT);
    list_terms(self, "classes", "Classes that it populates", &summary.classes, COUNTED_IN_DOCUMENT);
    list_terms(self, "properties", "Properties that it uses", &summary.properties,
               COUNTED_IN_DOCUMENT);
    list_terms_by_use(self, "defines", "Terms that it defines", &summary.defined);
    list_users(self, summary.home);
}

vocabulary_view *view_document(query_context *context, backend *data, const search_request *request,
                               ld_error *error) {
    return view_build(context, data, request, fill, error);
}
