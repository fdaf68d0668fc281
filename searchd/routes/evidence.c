#include "importer/evidence.h"
#include "base/budget.h"
#include "base/damage.h"
#include "searchd/rdf.h"
#include "searchd/reading.h"

enum {
    PARSER_BYTES = 64 << 20, /* enough for any small body */
    SMALL_BODY_BYTES = 256 << 10,
    PARSER_BYTES_FOR_A_BYTE = 100,
    MATCHING_STACK_BYTES = 4 << 20,
};

static size_t parser_memory_for(size_t body_bytes) {
    size_t wanted =
        PARSER_BYTES + (body_bytes > SMALL_BODY_BYTES ? body_bytes * PARSER_BYTES_FOR_A_BYTE : 0);
    return MIN(wanted, ld_budget_figures_now().memory / 4);
}

static ingester *new_parser(const http_request *request, size_t memory, ld_error *error) {
    return evidence_parser_new(http_data_folder(request), http_settings(request), memory, error);
}

/* Its processes are kept, since starting one takes longer than a small body does. */
static ingester *shared_parser(const http_request *request, ld_error *error) {
    static GMutex lock;
    static ingester *shared;
    ld_budget *budget = ld_budget_enter(NULL);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!shared)
        shared = new_parser(request, parser_memory_for(0), error);
    ld_budget_enter(budget);
    return shared;
}

/* A parser is another process, so the request is charged all that it is allowed to take. */
static evidence_graph *read_graph(http_request *request, const ingest_body *body, ld_error *error) {
    size_t memory = parser_memory_for(body->bytes.size);
    if (!ld_budget_has_room(memory)) {
        ld_budget_check(error);
        return NULL;
    }
    bool is_small = body->bytes.size <= SMALL_BODY_BYTES;
    g_autoptr(ingester) own = is_small ? NULL : new_parser(request, memory, error);
    ingester *parser = is_small ? shared_parser(request, error) : own;
    g_autofree char *base = g_strconcat(http_base_url(request), "/evidence", NULL);
    ld_budget_charge(memory);
    evidence_graph *graph = parser ? evidence_read(parser, base, body, error) : NULL;
    ld_budget_refund(memory);
    return graph;
}

typedef struct {
    http_request *request;
    const evidence_graph *graph;
    ld_budget *budget;
    ld_error *error;
    ld_error damage; /* that its thread met */
} matching;

static void *match(void *context) {
    matching *self = context;
    http_request *request = self->request;
    evidence_options asked = {
        .work_limit = (uint64_t)ld_settings_number(http_settings(request), "evidence", "max_work"),
        .put_source = http_put_source,
        .source_context = request};
    ld_budget_enter(self->budget);
    STORE_SNAPSHOT data = http_snapshot(request, self->error);
    evidence_answer *answer = data ? evidence_find(data, self->graph, &asked, self->error) : NULL;
    ld_damage_check(&self->damage);
    return answer;
}

/* Matching recurses for each triple of a molecule, which a connection's small stack cannot hold. */
static evidence_answer *match_on_large_stack(http_request *request, const evidence_graph *graph,
                                             ld_error *error) {
    ld_budget_charge(MATCHING_STACK_BYTES);
    matching job = {request, graph, ld_budget_enter(NULL), error, {0}};
    GThread *thread = g_thread_try_new("evidence", match, &job, NULL);
    evidence_answer *answer = thread ? g_thread_join(thread) : NULL;
    ld_budget_enter(job.budget);
    ld_budget_refund(MATCHING_STACK_BYTES);
    if (job.damage.status)
        ld_damage_mark(&job.damage);
    if (!thread)
        ld_fail(error, LD_UNAVAILABLE, "cannot start a thread");
    return answer;
}

static bool find_evidence(http_request *request, ld_error *error) {
    /* Anyone may ask, and packing would get round [server] max_request. */
    ingest_body body = {.bytes = http_body(request),
                        .must_be_plain = true,
                        .media_type = http_header(request, "Content-Type"),
                        .format = http_text(request, "format")};
    if (!http_store(request, error) || (body.format && !ingest_check_format(body.format, error)))
        return false;
    g_autoptr(evidence_graph) graph = read_graph(request, &body, error);
    g_autoptr(evidence_answer) answer = graph ? match_on_large_stack(request, graph, error) : NULL;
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
