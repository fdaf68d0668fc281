/* A search as the SPARQL that gives its matches. The search itself stays one pattern, since plain
 * SPARQL cannot say what stems, parts and units mean. Around it go the label and each property that
 * a clause named, for a person to build on. */
#include "base/table.h"
#include "base/vocabulary.h"
#include "query/answer/answer.h"
#include "query/record/ways.h"

enum {
    MOST_ALTERNATIVES = 8, /* a clause that stands for more properties gets no column */
    MOST_WAYS = 24,
    SAMPLED_HITS = 100, /* whose parts show the ways to a property */
};

typedef struct {
    session *access;
    span_list sample;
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

static void put_way(draft_query *self, const record_way *way) {
    if (way->before) {
        put_way(self, way->before);
        ld_buf_put_byte(&self->body, '/');
    }
    ld_buf_put_text(&self->body, way->is_inverse ? "^" : "");
    put_iri(self, way->property);
}

/* A search takes a part's values for the record's own, so SPARQL must be told the way to them. */
static void put_column(draft_query *self, tree_set properties) {
    ld_span name = ld_iri_last_part(properties.items[0]);
    if (!is_plain_name(name) || !is_new(&self->columns, name))
        return;
    record_way_list ways = {0};
    for (size_t i = 0; i < properties.count; i++)
        *LIST_PUSH(self->access->arena, &ways) = (record_way){.property = properties.items[i]};
    for (size_t i = 0; i < self->sample.count; i++)
        record_add_ways(self->access, self->sample.items[i], properties, &ways);
    ld_buf_put_text(&self->body, "  OPTIONAL { ?entity ");
    for (size_t i = 0; i < MIN(ways.count, (size_t)MOST_WAYS); i++) {
        ld_buf_put_text(&self->body, i ? "|" : "");
        put_way(self, &ways.items[i]);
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
    if (request->kind != SEARCH_ENTITIES)
        put_text(self, "kind", ld_span_of(request->kind == SEARCH_TERMS ? "term" : "document"));
    if (request->about)
        put_text(self, "about", ld_span_of(request->about));
    if (!request->relax)
        ld_buf_put_text(&self->body, "lodeseek:relax false ;\n          ");
    ld_buf_put_text(&self->body, "lodeseek:label ?label ;\n          lodeseek:rank ?rank .\n");
    ld_table_add(&self->columns, LD_SPAN("entity"));
    ld_table_add(&self->columns, LD_SPAN("label"));
    ld_table_add(&self->columns, LD_SPAN("rank"));
}

static void put_query(session *access, const search_answer *answer, const search_request *request,
                      const ld_prefixes *prefixes, ld_buf *out) {
    draft_query self = {
        .access = access, .prefixes = prefixes, .sample = subjects_of_hits(access, answer)};
    put_search(&self, answer, request);
    for (size_t i = 0; answer->kind != SEARCH_DOCUMENTS && i < answer->understood_count; i++) {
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
}

bool search_as_sparql(query_context *context, backend *data, const search_request *request,
                      ld_buf *out, ld_error *error) {
    value_date today = search_request_default().as_of;
    if (request->as_of.year != today.year || request->as_of.month != today.month ||
        request->as_of.day != today.day)
        return ld_fail(error, LD_USAGE, "a search with as_of cannot be shown as SPARQL");
    search_request sampling = *request;
    sampling.offset = 0;
    sampling.limit = SAMPLED_HITS;
    g_autoptr(search_answer) answer = search_run(context, data, &sampling, error);
    if (!answer)
        return false;
    g_auto(session) access;
    session_open(&access, context, data, &answer->memory);
    put_query(&access, answer, request, query_prefixes(context), out);
    return session_finish(&access, error);
}
