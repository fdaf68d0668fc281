/* What a person sees while choosing by hand: completions, and a preview. */
#include "query/suggest.h"
#include "query/reconcile/reconciler.h"
#include "query/tuning/rules.h"

enum {
    PAGE = 10,
    MOST_SKIPPED = 500,
    TERMS_AMONG_NAMES = 4, /* that suggest_run may put among its names */
};

static bool suggest_entity(reconciler *self, ld_span id, ld_json *json) {
    backend_rows *rows = self->page.rows;
    const backend_row *row = rows->find(rows, reconciler_node(self, id));
    if (!row || row->flags & ROW_IS_PLACEHOLDER)
        return false;
    search_hit shown = reconciler_show(self, row->ref);
    ld_json_object(json, NULL);
    reconciler_put_entity(&shown, "notable", json);
    ld_json_end_object(json);
    return true;
}

static void suggest_entities(reconciler *self, const char *prefix, size_t skipped, ld_json *json) {
    session *access = &self->access;
    tree_set meant = tree_set_of(access->arena, reconciler_node(self, ld_span_of(prefix)));
    backend_match itself = {without_excluded(access, session_these(access, meant)), 0};
    if (!skipped && meant.items->size && session_any(access, itself) &&
        suggest_entity(self, ld_span_of(prefix), json))
        return;
    /* A name is not a query, and starts no clause. */
    g_autofree char *words = g_strdelimit(g_strdup(prefix), "():\"", ' ');
    search_request asked = self->request;
    asked.query = words;
    asked.limit = skipped + PAGE + TERMS_AMONG_NAMES;
    ld_error error;
    g_autoptr(suggest_answer) answer = suggest_run(access->context, access->data, &asked, &error);
    if (!answer)
        session_fail(access, error.status, "%s", error.message);
    for (size_t i = 0, seen = 0; answer && i < answer->count && seen < skipped + PAGE; i++)
        if (strcmp(answer->suggestions[i].kind, "entity") == 0 && seen++ >= skipped)
            suggest_entity(self, answer->suggestions[i].iri, json);
}

static void suggest_terms(reconciler *self, term_family family, ld_span prefix, size_t skipped,
                          ld_json *json) {
    backend_rows *rows = self->page.rows;
    ld_span node = reconciler_node(self, prefix);
    const backend_row *row = rows->find(rows, node);
    tree_set terms = row && row->flags & (family == TERMS_CLASSES ? ROW_IS_CLASS : ROW_IS_PROPERTY)
                         ? tree_set_of(&self->arena, node)
                         : terms_completing(&self->access, family, prefix, skipped + PAGE);
    for (size_t i = skipped; i < terms.count; i++)
        reconciler_put_term(self, terms.items[i], json);
}

void reconcile_suggest(reconciler *self, reconcile_kind kind, const char *prefix, size_t skipped,
                       ld_json *json) {
    ld_json_array(json, "result");
    if (skipped > MOST_SKIPPED || strlen(prefix) > QUERY_MAX_BYTES)
        session_fail(&self->access, LD_USAGE,
                     "a prefix may have %d bytes, and a cursor be %d at most", QUERY_MAX_BYTES,
                     MOST_SKIPPED);
    else if (kind == RECONCILE_ENTITIES)
        suggest_entities(self, prefix, skipped, json);
    else
        suggest_terms(self, kind == RECONCILE_TYPES ? TERMS_CLASSES : TERMS_PROPERTIES,
                      ld_span_of(prefix), skipped, json);
    ld_json_end_array(json);
}

static void put_html(ld_buf *out, const char *before, ld_span text) {
    g_autofree char *escaped = g_markup_escape_text(text.size ? text.data : "", (gssize)text.size);
    ld_buf_printf(out, "%s%s", before, escaped);
}

void reconcile_preview(reconciler *self, ld_span id, ld_buf *out) {
    backend_rows *rows = self->page.rows;
    ld_span node = reconciler_node(self, id);
    const backend_row *row = rows->find(rows, node);
    /* An extended column may hold a link to something that the store does not describe. */
    if (!row && !session_term_count(&self->access, BACKEND_NODES, node)) {
        session_fail(&self->access, LD_NOT_FOUND, "nothing mentions %.*s", LD_SPAN_ARGS(id));
        return;
    }
    search_hit shown = row ? reconciler_show(self, row->ref)
                           : (search_hit){.iri = id, .label = label_from_iri(&self->access, node)};
    put_html(out, "<!doctype html>\n<meta charset=utf-8>\n<title>", shown.label);
    put_html(out,
             "</title>\n<style>body{font:13px/1.35 system-ui,sans-serif;margin:6px}p{margin:3px 0}"
             "small{color:#555;overflow-wrap:anywhere}</style>\n<p><b dir=auto>",
             shown.label);
    put_html(out, "</b> <small>", shown.iri);
    ld_buf_put_text(out, "</small>\n<p><i dir=auto>");
    for (size_t i = 0; i < MIN(shown.type_count, 4); i++)
        put_html(out, i ? ", " : "", shown.types[i].label);
    put_html(out, "</i>\n<p dir=auto>", shown.snippet);
    ld_buf_put_byte(out, '\n');
}
