/* Writes the statements of documents and dumps, each triple once and without its sources.
 *
 * A reader gives each document's blank nodes a scope of their own, so one that came in two
 * documents would become two nodes. A blank node therefore goes only with the subject that leads to
 * it, and not with the records that repeat that subject as their part. */
#pragma once

#include "base/rdf/writer.h"
#include "searchd/publish/blanks.h"

typedef struct {
    session *access;
    backend_rows *rows;
    ld_rdf_writer *writer;
    bool skips_triple_terms; /* the caller may set it, for a syntax that cannot hold them */
    ld_table met;            /* the nodes to write, in order */
    size_t written;          /* of those */
    ld_buf subject, last;
    blank_labeller blanks;
    ld_arena labels; /* of the statement at hand */
} graph_writer;

void graph_writer_open(graph_writer *self, session *access, ld_rdf_writer *writer);
void graph_writer_close(graph_writer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(graph_writer, graph_writer_close)

/* One subject's own statements. */
void graph_write_row(graph_writer *self, ld_span subject, backend_ref row);
/* Those, and the statements of the blank nodes that they lead to. */
void graph_write_with_blanks(graph_writer *self, ld_span subject);
/* The same for all the subjects, and then their named parts, so that one request gives a record. */
void graph_write_document(graph_writer *self, tree_set subjects);
/* Frees the list of written nodes, which may then be written again. */
void graph_writer_forget(graph_writer *self);
