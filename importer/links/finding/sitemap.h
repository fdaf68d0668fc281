/* Sitemaps, their indexes and plain lists of URLs, compressed or not. */
#pragma once

#include "importer/ingest.h"
#include "queue/frontier/visit.h"

typedef enum {
    SITEMAP_NONE, /* the body is something else */
    SITEMAP_READ,
    SITEMAP_BROKEN, /* the error says where; the URLs before that were given */
} sitemap_result;

/* The kind is LINK_DATA, LINK_SITEMAP or LINK_DUMP, and the URL is as written. */
typedef void sitemap_visitor(void *context, link_kind kind, ld_span url);

sitemap_result sitemap_read(const ingest_body *body, sitemap_visitor *visit, void *context,
                            ld_error *error);
