#include "sparql/reader.h"

#include "base/budget.h"
#include "base/url_keys.h"
#include "query/answer/answer.h"
#include "query/places.h"

#include <math.h>

enum {
    SUBJECT_STEPS = 100
};

/* A loaded export has its former sources as graphs, and those may name folders or keys. */
static void put_graph(void *context, ld_span name, bool is_source, ld_buf *out) {
    const search_request *search = &((const sparql_reader *)context)->search;
    if (is_source || ld_graph_may_hold_secret(name))
        search->put_source(search->source_context, name, out);
    else
        ld_buf_put_span(out, name);
}

static void give_matches(session *access, const search_request *request, const sparql_search *asked,
                         sparql_match_sink *add, void *sink, ld_buf *read_as) {
    ld_span reading = {0};
    search_kind kind = SEARCH_ENTITIES;
    asked_place place = {0};
    backend_result found = search_all_matches(access, request, &reading, &kind, &place);
    ld_buf_put_span(read_as, reading);
    if (kind == SEARCH_DOCUMENTS)
        session_fail(access, LD_USAGE, "it finds entities and terms, but not documents");
    if (asked->wants_distances && !place.has_centre && !place.is_unknown)
        session_fail(access, LD_USAGE, "lodeseek:distance needs a clause such as (near:Rome)");
    backend_rows *rows = access->data->rows(access->data);
    for (size_t i = 0; i < found.hit_count && !access->failed && ld_budget_spend(SUBJECT_STEPS);
         i++) {
        const backend_hit *hit = &found.hits[i];
        rows->open(rows, hit->row);
        sparql_match match = {rows->subject(rows), .score = hit->score, .km = NAN};
        if (asked->wants_labels)
            match.label = label_of_node(access, &request->languages, match.subject);
        if (asked->wants_distances && place.has_centre) {
            row_place nearest = place_of_row(access, hit->row, &place.centre);
            match.km = nearest.is_known ? nearest.km : NAN;
        }
        add(sink, &match);
    }
}

static bool find_matches(void *context, const sparql_search *asked, sparql_match_sink *add,
                         void *sink, ld_buf *read_as, ld_error *error) {
    const sparql_reader *self = context;
    g_autofree char *text = ld_span_dup(asked->query);
    g_autofree char *sort = ld_span_dup(asked->sort);
    if (strlen(text) < asked->query.size || strlen(sort) < asked->sort.size)
        return ld_fail(error, LD_USAGE, "lodeseek:search: the query has a NUL character");
    search_request request = self->search;
    request.query = text;
    request.sort = *sort ? sort : NULL;
    request.limit = self->snapshot->row_count;
    request.facts = false;
    request.relax = asked->reads_questions;
    /* A person sees that words were respelt or dropped. A script would take the hits for matches.
     */
    request.only_reads = true;
    g_autoptr(backend) data = backend_open_snapshot(self->snapshot);
    g_auto(ld_arena) arena = {0};
    g_auto(session) access;
    session_open(&access, self->queries, data, &arena);
    give_matches(&access, &request, asked, add, sink, read_as);
    ld_error cause;
    if (!session_finish(&access, &cause))
        return ld_fail(error, cause.status, "lodeseek:search: %s", cause.message);
    return ld_budget_check(error);
}

sparql_results *sparql_reader_run(sparql_reader *self, const sparql_query *query,
                                  const store_snapshot *snapshot, ld_error *error) {
    self->snapshot = snapshot;
    sparql_options options = {.dataset = self->dataset,
                              .context = self,
                              .put_graph = self->search.put_source ? put_graph : NULL,
                              .search = find_matches};
    return sparql_run(query, snapshot, &options, error);
}
