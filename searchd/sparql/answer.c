/* Streams a query's results from one snapshot. */
#include "searchd/rdf.h"
#include "searchd/reading.h"
#include "searchd/sparql/protocol.h"
#include "sparql/output/output.h"

typedef struct {
    http_request *request;
    sparql_query *query;
    sparql_reader reader;
    sparql_results *results;
    sparql_output *output;
    ld_buf first; /* the piece that the handler made, until it is sent */
    bool has_more;
} answer;

static void answer_free(void *context) {
    answer *self = context;
    g_clear_pointer(&self->output, sparql_output_free);
    g_clear_pointer(&self->results, sparql_results_free);
    sparql_query_free(self->query);
    ld_buf_free(&self->first);
    g_free(self);
}

static bool make_piece(answer *self, ld_buf *out, ld_error *error) {
    if (sparql_output_next(self->output, out, &self->has_more, error))
        return true;
    return error->status == LD_BAD_INPUT &&
           http_refuse(self->request, 406, error, "%s", error->message);
}

static bool next_piece(void *context, ld_buf *out, bool *more, ld_error *error) {
    answer *self = context;
    bool is_first = self->first.size;
    ld_buf_put_span(out, ld_buf_span(&self->first));
    ld_buf_free(&self->first);
    bool ok = is_first || !self->has_more || make_piece(self, out, error);
    *more = self->has_more;
    return ok;
}

/* Some clients send `format` in several spellings, and even where it does not suit the query. */
static bool choose_style(http_request *request, const sparql_query *query, sparql_style *style,
                         ld_error *error) {
    /* The last two stand for the first two. */
    static const char *const types[] = {SPARQL_FORMATS(SPARQL_LISTED_TYPE) HTTP_JSON,
                                        "application/xml", NULL};
    static const char *const parameters[] = {"format", "output"};
    for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++)
        for (const char *const *name = http_texts(request, parameters[i]); *name; name++)
            if (sparql_style_named(query, *name, style, NULL))
                return true;
    if (sparql_gives_graph(query))
        return http_negotiate_rdf(request, &style->graph, error);
    int chosen = http_negotiate(request, types, error);
    style->rows = (sparql_format)(MAX(chosen, 0) % SPARQL_FORMAT_COUNT);
    return chosen >= 0;
}

static bool run(answer *self, ld_error *error) {
    STORE_SNAPSHOT snapshot = http_snapshot(self->request, error);
    if (snapshot)
        self->results = sparql_reader_run(&self->reader, self->query, snapshot, error);
    return self->results;
}

/* The first piece takes most of a heavy query's work. It is made here, since only a handler can
 * wait for a turn and be run again. */
bool protocol_answer(http_request *request, sparql_query *query, const sparql_reader *reader,
                     ld_error *error) {
    answer *self = g_new0(answer, 1);
    *self = (answer){.request = request, .query = query, .reader = *reader};
    sparql_style style = {.prefixes = query_prefixes(reader->queries)};
    bool explains = http_number(request, "explain", false);
    bool ok = explains || choose_style(request, query, &style, error);
    http_reply_stream(request, explains ? "text/plain" : sparql_media_type(query, &style),
                      (http_stream){next_piece, answer_free, self});
    if (!ok || !run(self, error))
        return false;
    if (explains)
        return sparql_output_plan(query, self->results, &self->first, error);
    self->output = sparql_output_new(query, self->results, &style);
    return make_piece(self, &self->first, error);
}
