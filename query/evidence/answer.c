#include "base/json.h"
#include "query/evidence/graph.h"
#include "query/sets.h"

#include <inttypes.h>

void evidence_answer_free(evidence_answer *answer) {
    ld_arena_free(&answer->memory);
    g_free(answer);
}

typedef struct {
    const evidence_options *options;
    evidence_answer *answer;
    ld_table shown; /* of ld_span: how each source is shown */
    size_t source_bytes;
} report;

static ld_span shown_source(report *self, ld_span source) {
    ld_span *shown = ld_table_add(&self->shown, source);
    if (!shown->data) {
        g_auto(ld_buf) text = {0};
        if (self->options->put_source)
            self->options->put_source(self->options->source_context, source, &text);
        else
            ld_buf_put_span(&text, source);
        *shown = ld_arena_copy(&self->answer->memory, ld_buf_span(&text));
    }
    self->source_bytes += shown->size;
    return *shown;
}

static tree_set shown_sources(report *self, tree_set sources) {
    span_list list = {0};
    for (size_t i = 0; i < sources.count; i++)
        span_list_add(&list, &self->answer->memory, shown_source(self, sources.items[i]));
    return span_list_sorted(&list);
}

static tree_set lines_of(const evidence_graph *graph, triple_list molecule, ld_arena *arena) {
    ld_span *lines = LD_ARENA_NEW(arena, ld_span, molecule.count);
    for (size_t i = 0; i < molecule.count; i++)
        lines[i] = ld_arena_copy(arena, graph_triple_at(graph, molecule.triples[i])->line);
    return (tree_set){lines, molecule.count};
}

static bool fail_too_hard(const pattern_work *work, tree_set lines, ld_error *error) {
    g_autofree char *first = g_utf8_make_valid(lines.items[0].data, MIN(lines.items[0].size, 300));
    return ld_fail(error, LD_LIMIT,
                   "the graph is too hard: the work limit of %" PRIu64
                   " steps ([evidence] max_work) was reached in the "
                   "molecule that starts with %s",
                   work->limit, first);
}

static bool match_all(report *self, const evidence_graph *graph, pattern_scanner *scanner,
                      const ld_buf *molecules, ld_error *error) {
    evidence_answer *answer = self->answer;
    const pattern_work *work = pattern_scanner_work(scanner);
    g_autoptr(matcher) search = matcher_new(graph, scanner);
    answer->count = LD_BUF_COUNT(molecules, triple_list);
    evidence_molecule *out = LD_ARENA_NEW(&answer->memory, evidence_molecule, answer->count);
    answer->molecules = out;
    answer->supported = true;
    for (size_t i = 0; i < answer->count; i++) {
        triple_list molecule = LD_BUF_ITEMS(molecules, triple_list)[i];
        tree_set sources;
        out[i].triples = lines_of(graph, molecule, &answer->memory);
        if (!matcher_sources(search, molecule, &sources, error))
            return false;
        if (pattern_work_is_spent(work))
            return ld_budget_check(error) && fail_too_hard(work, out[i].triples, error);
        out[i].sources = shown_sources(self, sources);
        if (self->source_bytes > EVIDENCE_MAX_BYTES)
            return ld_fail(error, LD_LIMIT, "the lists of sources pass the limit of %d MiB",
                           EVIDENCE_MAX_BYTES >> 20);
        answer->supported &= sources.count > 0;
    }
    return true;
}

evidence_answer *evidence_find(const store_snapshot *snapshot, const evidence_graph *graph,
                               const evidence_options *options, ld_error *error) {
    g_autoptr(evidence_answer) answer = g_new0(evidence_answer, 1);
    g_autoptr(pattern_scanner) scanner = pattern_scanner_new(snapshot);
    g_auto(ld_arena) scratch = {0};
    g_auto(ld_buf) molecules = {0};
    report self = {options, answer, LD_TABLE_OF(ld_span), 0};
    pattern_scanner_work(scanner)->limit = options->work_limit;
    bool ok = molecules_split(graph, scanner, &scratch, &molecules, error) &&
              match_all(&self, graph, scanner, &molecules, error);
    ld_table_free(&self.shown);
    return ok ? g_steal_pointer(&answer) : NULL;
}

static void put_texts(ld_json *json, const char *key, tree_set texts) {
    ld_json_array(json, key);
    for (size_t i = 0; i < texts.count; i++)
        ld_json_span(json, NULL, texts.items[i]);
    ld_json_end_array(json);
}

void evidence_answer_json(const evidence_answer *answer, ld_buf *out) {
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    ld_json_bool(json, "supported", answer->supported);
    ld_json_array(json, "molecules");
    for (size_t i = 0; i < answer->count; i++) {
        ld_json_object(json, NULL);
        put_texts(json, "triples", answer->molecules[i].triples);
        put_texts(json, "sources", answer->molecules[i].sources);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    ld_json_end_object(json);
}
