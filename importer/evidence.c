#include "importer/evidence.h"

#include "importer/batch/crew.h"

#include <inttypes.h>

typedef struct {
    evidence_graph *graph;
    bool has_triples;
    atomic_bool too_large;
    ld_error limit;
} graph_reading;

ingester *evidence_parser_new(const char *data, const ld_settings *settings, uint64_t memory,
                              ld_error *error) {
    ingester *parser = ingester_new(data, settings, error);
    if (parser) {
        parser->limits.parser_memory = MIN(parser->limits.parser_memory, memory);
        parser->options.threads = 1;
    }
    return parser;
}

static void add_quad(void *context, const ld_quad *quad) {
    graph_reading *self = context;
    self->has_triples = true;
    if (!self->too_large && !evidence_graph_add(self->graph, quad, &self->limit))
        self->too_large = true;
}

static bool fail_at(const ingest_problem *problem, ld_error *error) {
    if (problem->line)
        return ld_fail(error, LD_BAD_INPUT, "line %" PRIu64 ": %s", problem->line, problem->reason);
    return ld_fail(error, LD_BAD_INPUT, "%s", problem->reason);
}

evidence_graph *evidence_read(ingester *parser, const char *source, const ingest_body *body,
                              ld_error *error) {
    g_autoptr(evidence_graph) graph = evidence_graph_new();
    graph_reading reading = {.graph = graph};
    ingest_document document = {.source = source,
                                .body = *body,
                                .cancel = &reading.too_large,
                                .observer = {.quad = add_quad, .context = &reading}};
    bool ok = ingest_parse(parser, &document, error);
    if (reading.too_large)
        ok = ld_fail_as(error, &reading.limit);
    else if (document.result.state == INGEST_NEEDS_CONTEXT)
        ok = ld_fail(error, LD_BAD_INPUT, "%s, which is not cached", document.result.message);
    else if ((ok || document.result.status == LD_BAD_INPUT) && document.result.problem_count)
        ok = fail_at(&document.result.problems[0], error);
    else if (ok && !reading.has_triples)
        ok = ld_fail(error, LD_BAD_INPUT, "the graph has no triples");
    ingest_result_clear(&document.result);
    return ok ? g_steal_pointer(&graph) : NULL;
}
