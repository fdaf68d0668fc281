/* robots.txt, as RFC 9309 reads it, with Crawl-delay and Sitemap. */
#pragma once

#include "base/buf.h"

enum {
    ROBOTS_MAX_BYTES = 512 * 1024
};

/* {0} allows everything. */
typedef struct {
    ld_buf rules;
    ld_buf sitemaps; /* as written, each on a line */
    int64_t delay_ms;
} robots_file;

/* Keeps what applies to this product token, from every line that parses. */
robots_file robots_parse(ld_span text, const char *product);
void robots_free(robots_file *file);

/* `path` is the path and query of a fetch URL. */
bool robots_allow(const robots_file *file, ld_span path);
