/* A search as the SPARQL that gives its matches. The search itself stays one pattern, since plain
 * SPARQL cannot say what stems, parts and units mean. Around it go the label and each property that
 * a clause named, for a person to build on. */
#include "base/table.h"
#include "base/vocabulary.h"
#include "query/search.h"

enum {
    MOST_ALTERNATIVES = 8 /* a clause that stands for more properties gets no column */
};

typedef struct {
    const ld_prefixes *prefixes;
    ld_table declared, columns;
    ld_buf head, body;
} draft_query;

static bool is_plain_name(ld_span name) {
    for (size_t i = 0; i < name.size; i++)
        if (!g_ascii_isalnum(name.data[i]) && name.data[i] != '_')
            return false;
    return name.size && g_ascii_isalpha(name.data[0]);
}

static bool is_new(ld_table *seen, ld_span text) {
    size_t count = ld_table_count(seen);
    ld_table_add(seen, text);
    return ld_table_count(seen) > count;
}

static void put_iri(draft_query *self, ld_span iri) {
    const ld_prefix *prefix = ld_prefix_of(self->prefixes, iri);
    ld_span rest = prefix ? ld_span_from(iri, prefix->iri.size) : iri;
    if (!prefix || !is_plain_name(prefix->name) || !is_plain_name(rest)) {
        ld_put_node(&self->body, iri);
        return;
    }
    ld_buf_printf(&self->body, "%.*s:%.*s", LD_SPAN_ARGS(prefix->name), LD_SPAN_ARGS(rest));
    if (is_new(&self->declared, prefix->name)) {
        ld_buf_printf(&self->head, "PREFIX %.*s: ", LD_SPAN_ARGS(prefix->name));
        ld_put_node(&self->head, prefix->iri);
        ld_buf_put_byte(&self->head, '\n');
    }
}

static void put_column(draft_query *self, tree_set properties) {
    ld_span name = ld_iri_last_part(properties.items[0]);
    if (!is_plain_name(name) || !is_new(&self->columns, name))
        return;
    ld_buf_put_text(&self->body, "  OPTIONAL { ?entity ");
    for (size_t i = 0; i < properties.count; i++) {
        ld_buf_put_text(&self->body, i ? "|" : "");
        put_iri(self, properties.items[i]);
    }
    ld_buf_printf(&self->body, " ?%.*s }\n", LD_SPAN_ARGS(name));
}

static void put_text(draft_query *self, const char *property, ld_span text) {
    ld_buf_printf(&self->body, "lodeseek:%s ", property);
    ld_put_term(&self->body, &(ld_term){.text = text, .is_literal = true});
    ld_buf_put_text(&self->body, " ;\n          ");
}

static void put_search(draft_query *self, const search_answer *answer,
                       const search_request *request) {
    ld_span sort = request->sort ? ld_span_of(request->sort) : answer->sort;
    ld_buf_put_text(&self->body, "  ?entity ");
    put_text(self, "search", search_answer_query_run(answer));
    if (sort.size)
        put_text(self, "sort", sort);
    if (!request->relax)
        ld_buf_put_text(&self->body, "lodeseek:relax false ;\n          ");
    ld_buf_put_text(&self->body, "lodeseek:label ?label ;\n          lodeseek:rank ?rank .\n");
    ld_table_add(&self->columns, LD_SPAN("entity"));
    ld_table_add(&self->columns, LD_SPAN("label"));
    ld_table_add(&self->columns, LD_SPAN("rank"));
}

bool search_answer_sparql(const search_answer *answer, const search_request *request,
                          const ld_prefixes *prefixes, ld_buf *out, ld_error *error) {
    value_date today = search_request_default().as_of;
    bool is_today = request->as_of.year == today.year && request->as_of.month == today.month &&
                    request->as_of.day == today.day;
    if (request->about || !is_today || request->kind != SEARCH_ENTITIES ||
        answer->kind == SEARCH_DOCUMENTS)
        return ld_fail(
            error, LD_USAGE,
            "a search for documents, or with about, as_of or kind, cannot be shown as SPARQL");
    draft_query self = {.prefixes = prefixes};
    put_search(&self, answer, request);
    for (size_t i = 0; i < answer->understood_count; i++) {
        const search_reading *clause = &answer->understood[i];
        if (!clause->class_count && !clause->is_path && clause->properties.count &&
            clause->properties.count <= MOST_ALTERNATIVES)
            put_column(&self, clause->properties);
    }
    ld_buf_printf(out, "PREFIX lodeseek: <urn:lodeseek:>\n%s\nSELECT", ld_buf_text(&self.head));
    for (size_t i = 0; i < ld_table_count(&self.columns); i++) {
        ld_span name = ld_table_text(&self.columns, ld_table_record_at(&self.columns, i));
        ld_buf_printf(out, " ?%.*s", LD_SPAN_ARGS(name));
    }
    ld_buf_printf(out, "\nWHERE {\n%s}\nORDER BY ?rank\n", ld_buf_text(&self.body));
    ld_table_free(&self.declared);
    ld_table_free(&self.columns);
    ld_buf_free(&self.head);
    ld_buf_free(&self.body);
    return true;
}
