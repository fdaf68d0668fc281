/* Streams a graph from one snapshot: a source's statements, or else a named graph's. */
#include "base/url_keys.h"
#include "importer/sources/record.h"
#include "scan/ordered/pattern.h"
#include "searchd/graphs/graphs.h"
#include "searchd/reading.h"

enum {
    PIECE_TRIPLES = 5000,
    PIECE_BYTES = 4 << 20,
};

typedef struct {
    http_request *request;
    pattern_scanner *scanner;
    char *source;
    triple_pattern pattern;
    ld_rdf_writer *writer;
    ld_buf text, graph;
    pattern_copy from, last;
    size_t triples, bytes; /* of this piece */
    bool has_more;
} graph_stream;

static void stream_free(void *context) {
    graph_stream *self = context;
    g_clear_pointer(&self->writer, ld_rdf_writer_free);
    g_clear_pointer(&self->scanner, pattern_scanner_free);
    ld_buf_free(&self->text);
    ld_buf_free(&self->graph);
    ld_buf_free(&self->from.text);
    ld_buf_free(&self->last.text);
    g_free(self->source);
    g_free(self);
}

/* A loaded export has its former sources as graphs, and those may name folders or keys. */
static ld_span shown_graph(graph_stream *self, ld_span graph) {
    if (!graph.size)
        return self->pattern.source;
    if (!ld_graph_may_hold_secret(graph))
        return graph;
    self->graph.size = 0;
    http_put_source(self->request, graph, &self->graph);
    return ld_buf_span(&self->graph);
}

static bool is_same_triple(const pattern_place *last, const ld_quad *quad) {
    return ld_span_equal(last->subject, quad->subject) &&
           ld_span_equal(last->property, quad->predicate) &&
           last->object.is_literal == quad->object.is_literal &&
           ld_span_equal(last->object.text, quad->object.text) &&
           ld_span_equal(last->object.tag, quad->object.tag);
}

/* Once a piece is full, it still takes the other graphs of its last triple. */
static bool write_quad(void *context, const ld_quad *quad, G_GNUC_UNUSED ld_span source) {
    graph_stream *self = context;
    if (self->last.place.subject.size && !is_same_triple(&self->last.place, quad)) {
        pattern_copy_set(&self->last, quad);
        self->has_more = true;
        return false;
    }
    ld_quad shown = *quad;
    shown.graph = shown_graph(self, quad->graph);
    ld_rdf_write(self->writer, &shown);
    self->bytes += quad->subject.size + quad->predicate.size + quad->object.text.size;
    if (++self->triples >= PIECE_TRIPLES || self->bytes >= PIECE_BYTES)
        pattern_copy_set(&self->last, quad);
    return true;
}

static bool next_piece(void *context, ld_buf *out, bool *more, ld_error *error) {
    graph_stream *self = context;
    pattern_copy spare = {.text = self->from.text};
    self->from = self->last;
    self->last = spare;
    self->triples = self->bytes = 0;
    self->has_more = false;
    if (!pattern_scan(self->scanner, &self->pattern, &self->from.place, write_quad, self, error))
        return false;
    *more = self->has_more;
    if (!(*more ? ld_rdf_flush : ld_rdf_finish)(self->writer, error))
        return http_refuse(self->request, 406, error, "%s", error->message);
    ld_buf_put_span(out, ld_buf_span(&self->text));
    self->text.size = 0;
    return true;
}

static bool note_found(void *context, G_GNUC_UNUSED const ld_quad *quad,
                       G_GNUC_UNUSED ld_span source) {
    *(bool *)context = true;
    return false;
}

/* An answer would confirm a guess at a file's folders or a fetched URL's query. The name of a graph
 * that was written here is the only way to read it, so that is never withheld. */
static bool is_withheld(graph_stream *self, store *target) {
    self->graph.size = 0;
    http_put_source(self->request, ld_span_of(self->source), &self->graph);
    if (ld_span_equal(ld_buf_span(&self->graph), ld_span_of(self->source)))
        return false;
    g_autoptr(catalog_txn) txn = catalog_read(target, NULL);
    g_auto(source_record) record = {0};
    return !txn || g_str_has_prefix(self->source, "file:") ||
           (record_get(txn, self->source, &record) &&
            (record.url || (record.event_count && record.events[0].job)));
}

static bool find_graph(graph_stream *self, ld_rdf_syntax syntax, ld_error *error) {
    http_request *request = self->request;
    const char *graph = http_text(request, "graph");
    bool found = false;
    store *target = http_store(request, error);
    if (!graphs_has_source(target, self->source, &found, error))
        return false;
    if (is_withheld(self, target))
        return ld_fail(error, LD_NOT_FOUND, "there is no graph %s", graph);
    if (found || graphs_is_default(self->source)) {
        self->pattern.source = ld_span_of(self->source);
        self->pattern.with_origins = syntax == LD_NQUADS;
        return true;
    }
    self->pattern.graph = ld_span_of(graph);
    return pattern_scan(self->scanner, &self->pattern, NULL, note_found, &found, error) &&
           (found || ld_fail(error, LD_NOT_FOUND, "there is no graph %s", graph));
}

static bool start(graph_stream *self, ld_rdf_syntax syntax, ld_error *error) {
    self->source = graphs_named_source(self->request, error);
    STORE_SNAPSHOT snapshot = self->source ? http_snapshot(self->request, error) : NULL;
    if (!snapshot)
        return false;
    self->scanner = pattern_scanner_new(snapshot);
    self->writer =
        ld_rdf_writer_new(syntax, query_prefixes(http_query_context(self->request)), &self->text);
    return find_graph(self, syntax, error);
}

bool graphs_get(http_request *request, ld_error *error) {
    ld_rdf_syntax syntax = LD_TURTLE;
    if (!http_negotiate_rdf(request, &syntax, error))
        return false;
    graph_stream *self = g_new0(graph_stream, 1);
    self->request = request;
    http_reply_stream(request, ld_rdf_media_type(syntax),
                      (http_stream){next_piece, stream_free, self});
    return start(self, syntax, error);
}
