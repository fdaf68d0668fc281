/* The [publish] settings: which IRIs are the owner's, and where each of them is served.
 *
 * A document is all the subjects that one request can mean: those that differ only in their
 * fragments, or in how they spell an escape. */
#pragma once

#include "searchd/route.h"

typedef struct {
    char *base;     /* as the data spells it */
    ld_span stem;   /* the base, without a final slash or # */
    ld_span origin; /* its scheme, host and port */
    char *host;     /* as a Host header spells it */
    char *path;     /* the stem's, with escapes decoded */
    const char *store;
    const char *license; /* or NULL */
} publication;

/* Leaves `base` NULL if nothing is published. It borrows from the settings. */
bool publication_load(publication *self, const ld_settings *settings, ld_error *error);
void publication_clear(publication *self);

bool publication_holds(const publication *self, ld_span iri);
/* Whether a request's path and query lie under the base. */
bool publication_covers(const publication *self, const char *target);
/* Appends the path and query that ask for the document of an IRI that it holds. */
void publication_put_target(const publication *self, ld_span iri, ld_buf *out);

/* NULL if nothing is published, as where searches go to a cluster. */
const publication *http_publication(const http_request *request);
/* The same, but LD_NOT_FOUND unless it is of the request's store. */
const publication *http_published(const http_request *request, ld_error *error);
/* The scheme, host and port at which this client finds the documents. That is not the base's own
 * while the site is tried out, or where a service for lasting addresses redirects to it. */
const char *http_published_origin(http_request *request);
/* Whether the request came to the base's host, and `public_url` has another. */
bool http_is_on_own_host(const http_request *request);
