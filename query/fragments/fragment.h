/* Triple Pattern Fragments: pages of the distinct triples that match a pattern, with the controls
 * that let a client run SPARQL over them. Blank nodes appear as skolem IRIs, and terms that
 * would fail a client's parser as stand-ins; a pattern may use either. */
#pragma once

#include "base/rdf/writer.h"
#include "scan/snapshot.h"

enum {
    FRAGMENT_PAGE_TRIPLES = 250
};

/* Text is borrowed. */
typedef struct {
    /* In Hydra's explicit representation: an IRI, or "text", "text"@en or "text"^^IRI, with no
     * escapes. NULL, ?name and _:name match anything. */
    const char *subject, *predicate, *object;
    const char *page; /* a cursor from an earlier page's link, or NULL */

    const char *service;  /* the URL that takes these parameters; it may have a query already */
    const char *page_url; /* as the client wrote it, which is how it finds the page's metadata */
    uint64_t statements;  /* in the store */
} fragment_request;

/* Appends the page. N-Quads has the metadata in a graph of its own. LD_USAGE for a bad term or
 * cursor; LD_BAD_INPUT as ld_rdf_finish. */
bool fragment_write(const store_snapshot *snapshot, const fragment_request *request,
                    ld_rdf_writer *writer, ld_error *error);
