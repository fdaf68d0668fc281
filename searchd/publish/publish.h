/* The handlers of searchd/routes/publish.c. */
#pragma once

#include "query/session.h"
#include "searchd/publication.h"

/* One request's reading of its store. Start it as {0}. */
typedef struct {
    backend *data;
    ld_arena memory;
    session access;
} publish_reading;
/* Its work has no limit but the request's budget, since no request can add to it. */
bool publish_open(publish_reading *self, http_request *request, ld_error *error);
void publish_close(publish_reading *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(publish_reading, publish_close)

/* document.c */
bool publish_takes_over(http_request *request, const http_route *rival);
bool publish_document(http_request *request, ld_error *error);

/* dump.c */
bool publish_dump(http_request *request, ld_error *error);

/* sitemap.c */
bool publish_sitemap(http_request *request, ld_error *error);
bool publish_robots(http_request *request, ld_error *error);
/* Freed with g_free. */
char *publish_sitemap_url(http_request *request);

/* dataset.c */
bool publish_dataset(http_request *request, ld_error *error);
