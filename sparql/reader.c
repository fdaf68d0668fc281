#include "sparql/reader.h"

#include "base/budget.h"
#include "base/url_keys.h"
#include "query/answer/answer.h"
#include "query/places.h"
#include "query/vocabulary/sources.h"
#include "query/vocabulary/summary.h"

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
    if (asked->wants_distances && !place.has_centre && !place.is_unknown)
        session_fail(access, LD_USAGE, "lodeseek:distance needs a clause such as (near:Rome)");
    backend_rows *rows = access->data->rows(access->data);
    for (size_t i = 0; i < found.hit_count && !access->failed && ld_budget_spend(SUBJECT_STEPS);
         i++) {
        const backend_hit *hit = &found.hits[i];
        sparql_match match = {.score = hit->score, .km = NAN};
        if (kind == SEARCH_DOCUMENTS) {
            match.subject = source_as_shown(access, request, summary_read(access, hit->row).source);
            match.label = source_label(access, match.subject);
            add(sink, &match);
            continue;
        }
        rows->open(rows, hit->row);
        match.subject = rows->subject(rows);
        if (asked->wants_labels)
            match.label = label_of_node(access, &request->languages, match.subject);
        if (asked->wants_distances && place.has_centre) {
            row_place nearest = place_of_row(access, hit->row, &place.centre);
            match.km = nearest.is_known ? nearest.km : NAN;
        }
        add(sink, &match);
    }
}

/* The text ends with a NUL, and the request borrows it. */
static bool set_parameter(search_request *request, const char *name, ld_span text,
                          ld_error *error) {
    ld_error cause;
    if (strlen(text.data) < text.size)
        return ld_fail(error, LD_USAGE, "lodeseek:search: its text has a NUL character");
    return search_request_set(request, search_parameters, name, text.data, &cause) ||
           ld_fail(error, cause.status, "lodeseek:search: %s", cause.message);
}

static bool find_matches(void *context, const sparql_search *asked, sparql_match_sink *add,
                         void *sink, ld_buf *read_as, ld_error *error) {
    const sparql_reader *self = context;
    g_auto(ld_arena) arena = {0};
    search_request request = self->search;
    request.query = "";
    if (!set_parameter(&request, "q", ld_arena_copy(&arena, asked->query), error) ||
        !set_parameter(&request, "sort", ld_arena_copy(&arena, asked->sort), error) ||
        !set_parameter(&request, "kind", ld_arena_copy(&arena, asked->kind), error) ||
        !set_parameter(&request, "about", ld_arena_copy(&arena, asked->about), error))
        return false;
    const store_snapshot *documents = self->snapshot->documents;
    request.limit = MAX(self->snapshot->row_count, documents ? documents->row_count : 0);
    request.facts = false;
    request.relax = asked->reads_questions;
    /* A person sees that words were respelt or dropped. A script would take the hits for matches.
     */
    request.only_reads = true;
    g_autoptr(backend) data = backend_open_snapshot(self->snapshot);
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
