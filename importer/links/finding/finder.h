/* Gathers the links of one document: from its statements, its markup, its headers, or as a
 * sitemap. Each URL is kept once, and only if it is in scope. */
#pragma once

#include "importer/ingest.h"
#include "importer/links/finding/list.h"
#include "importer/links/finding/scope.h"
#include "queue/frontier/tally.h"

typedef struct link_finder link_finder;

/* The scope, and the document's fetch URL with its NUL, must outlive it. */
link_finder *link_finder_new(const crawl_scope *scope, bool follows_pages, ld_span url);
void link_finder_free(link_finder *self);

ingest_observer link_finder_observer(link_finder *self);
void link_finder_read_header(link_finder *self, ld_span links);
/* A sitemap_visitor, whose context is the finder. */
void link_finder_add_listed(void *context, link_kind kind, ld_span url);

/* Call it once. `format` is the document's own: it needs no alternate that is only another form of
 * itself, unless it is a page. The bytes of the link_list last as long as the finder. */
ld_span link_finder_finish(link_finder *self, const char *format);
/* Counts the links that were left out. */
void link_finder_tally(const link_finder *self, crawl_tally *tally);

/* Statements that name this IRI, with any fragment, then give no link. */
void link_finder_ignore(link_finder *self, ld_span iri);
