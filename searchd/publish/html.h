/* Writes a published page's markup. All that comes from the data or the settings goes through
 * html_put, which keeps it text. */
#pragma once

#include "searchd/publication.h"

typedef struct {
    http_request *request;
    const publication *owner;
    const char *origin; /* http_published_origin */
    ld_buf *out;
} html;

/* Appends the markup, with the next text, escaped, in place of each $. That suits an element's
 * content and an attribute in double quotes. */
void html_put_texts(html *self, const char *markup, const ld_span *texts, size_t count);
#define html_put(self, markup, ...)                                                                \
    html_put_texts((self), (markup), (const ld_span[]){__VA_ARGS__},                               \
                   sizeof((const ld_span[]){__VA_ARGS__}) / sizeof(ld_span))
static inline void html_put_markup(html *self, const char *markup) {
    ld_buf_put_text(self->out, markup);
}

/* Where a reader finds a node; empty unless that is on the web. It lasts as the request does. */
ld_span html_address(html *self, ld_span node);
/* The label, as a link if the node has an address. */
void html_put_link(html *self, ld_span node, ld_span label);
/* An address of the web site, with one parameter. */
ld_span html_site_address(html *self, const char *name, ld_span value);

/* The frame: the reply's headers and the open head; then the start of the body; then its end. */
html html_begin(http_request *request, ld_span title);
void html_begin_body(html *self);
void html_end(html *self);
