#include "importer/evidence.h"
#include "searchd/rdf.h"
#include "searchd/reading.h"

#include <semaphore.h>

/* Anyone may ask, and each parse may take [import] parser_memory. */
enum {
    PARSES_AT_ONCE = 4
};
static sem_t turns;

__attribute__((constructor)) static void make_turns(void) {
    sem_init(&turns, 0, PARSES_AT_ONCE);
}

static evidence_graph *read_in_turn(ingester *parser, const char *base, const ingest_body *body,
                                    ld_error *error) {
    while (sem_wait(&turns) != 0)
        continue;
    evidence_graph *graph = evidence_read(parser, base, body, error);
    sem_post(&turns);
    return graph;
}

static bool find_evidence(http_request *request, ld_error *error) {
    /* Anyone may ask, and packing would get round [server] max_request. */
    ingest_body body = {.bytes = http_body(request),
                        .must_be_plain = true,
                        .media_type = http_header(request, "Content-Type"),
                        .format = http_text(request, "format")};
    if (!http_store(request, error) || (body.format && !ingest_check_format(body.format, error)))
        return false;
    evidence_options asked = {
        .work_limit = (uint64_t)ld_settings_number(http_settings(request), "evidence", "max_work"),
        .put_source = http_put_source,
        .source_context = request};
    g_autofree char *base = g_strconcat(http_base_url(request), "/evidence", NULL);
    ingester *parser = http_ingester(request, error);
    g_autoptr(evidence_graph) graph = parser ? read_in_turn(parser, base, &body, error) : NULL;
    g_autoptr(backend) data = graph ? http_open_backend(request, error) : NULL;
    g_autoptr(evidence_answer) answer = data ? evidence_find(data, graph, &asked, error) : NULL;
    if (answer)
        evidence_answer_json(answer, http_reply(request, HTTP_JSON));
    return answer != NULL;
}

static const http_parameter parameters[] = {
    {.name = "format", .help = "The body's syntax, if its content and type do not tell."}, {0}};

static const http_outcome outcomes[] = {
    {200, "The graph's molecules, each with the sources that hold it.", HTTP_JSON,
     "{supported:boolean molecules:[{triples:[string] sources:[string]}]}"},
    {0}};

const http_route http_routes_evidence[] = {
    {.method = "POST",
     .path = "/evidence",
     .summary = "Find the sources that support an RDF graph",
     .parameters = parameters,
     .body = HTTP_BODY_BYTES,
     .body_types = HTTP_RDF_BODY_TYPES,
     .outcomes = outcomes,
     .handle = find_evidence},
    {0},
};
