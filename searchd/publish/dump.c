/* Streams a whole store from one snapshot, or only what its published documents leave out. */
#include "base/budget.h"
#include "base/version.h"
#include "searchd/publish/graph.h"
#include "searchd/publish/publish.h"
#include "searchd/rdf.h"

#include <inttypes.h>

enum {
    PIECE_ROWS = 1000,
};

typedef struct {
    http_request *request;
    const publication *skipped; /* or NULL */
    publish_reading reading;
    ld_rdf_writer *writer;
    graph_writer graph;
    ld_buf text, last;
    size_t rows; /* of this piece */
} dump;

static void dump_free(void *context) {
    dump *self = context;
    graph_writer_close(&self->graph);
    g_clear_pointer(&self->writer, ld_rdf_writer_free);
    publish_close(&self->reading);
    ld_buf_free(&self->text);
    ld_buf_free(&self->last);
    g_free(self);
}

/* A blank node that has a link to it goes with the subject of that link. */
static bool is_left_out(dump *self, ld_span subject) {
    return ld_node_is_blank(subject) ? !blank_link_count(&self->reading.access, subject)
                                     : !publication_holds(self->skipped, subject);
}

static bool write_row(void *context, ld_span subject, backend_ref row) {
    dump *self = context;
    self->last.size = 0;
    ld_buf_put_span(&self->last, subject);
    if (!self->skipped)
        graph_write_row(&self->graph, subject, row);
    else if (is_left_out(self, subject))
        graph_write_with_blanks(&self->graph, subject);
    return ++self->rows < PIECE_ROWS;
}

static bool next_piece(void *context, ld_buf *out, bool *more, ld_error *error) {
    dump *self = context;
    g_autofree char *after = ld_span_dup(ld_buf_span(&self->last));
    self->rows = 0;
    graph_writer_forget(&self->graph);
    session_each_after(&self->reading.access,
                       (backend_match){&(tree_node){.kind = TREE_ALL}, ROW_IS_PLACEHOLDER},
                       ld_span_of(after), write_row, self);
    if (!session_finish(&self->reading.access, error) || !ld_budget_check(error))
        return false;
    *more = self->rows == PIECE_ROWS;
    if (!(*more ? ld_rdf_flush : ld_rdf_finish)(self->writer, error))
        return http_refuse(self->request, 406, error, "%s", error->message);
    ld_buf_put_span(out, ld_buf_span(&self->text));
    self->text.size = 0;
    return true;
}

bool publish_dump(http_request *request, ld_error *error) {
    const char *format = http_text(request, "format");
    ld_rdf_syntax syntax = LD_NTRIPLES;
    if (!(format ? ld_rdf_syntax_named(format, &syntax, error)
                 : http_negotiate_rdf(request, &syntax, error)))
        return false;
    dump *self = g_new0(dump, 1);
    self->request = request;
    http_reply_stream(request, ld_rdf_media_type(syntax),
                      (http_stream){next_piece, dump_free, self});
    if (http_number(request, "rest", false) && !(self->skipped = http_published(request, error)))
        return false;
    if (!publish_open(&self->reading, request, error))
        return false;
    session *access = &self->reading.access;
    self->writer = ld_rdf_writer_new(syntax, query_prefixes(access->context), &self->text);
    graph_writer_open(&self->graph, access, self->writer);
    http_validate(request,
                  session_printf(access, LODESEEK_VERSION " %" PRIu64 " %s", access->data->identity,
                                 self->skipped ? self->skipped->base : ""));
    return true;
}
