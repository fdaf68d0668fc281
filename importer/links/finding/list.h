/* The links of one document, as they are stored: each is its kind, how many bytes its URL shares
 * with the one before, and the sized rest. */
#pragma once

#include "queue/frontier/visit.h"

/* Start it as {0}. */
typedef struct {
    ld_buf bytes;
    ld_buf last;
} link_list;

static inline void link_list_free(link_list *list) {
    ld_buf_free(&list->bytes);
    ld_buf_free(&list->last);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(link_list, link_list_free)

static inline void link_list_add(link_list *list, link_kind kind, ld_span url) {
    size_t shared = 0;
    while (shared < MIN(url.size, list->last.size) && url.data[shared] == list->last.data[shared])
        shared++;
    ld_buf_put_byte(&list->bytes, kind);
    ld_buf_put_varint(&list->bytes, shared);
    ld_buf_put_sized(&list->bytes, ld_span_from(url, shared));
    list->last.size = shared;
    ld_buf_put_span(&list->last, ld_span_from(url, shared));
}

/* `url` holds the link before, and is given the next. False at the end. */
static inline bool link_list_next(ld_reader *links, link_kind *kind, ld_buf *url) {
    if (!ld_reader_more(links))
        return false;
    *kind = ld_read_byte(links);
    size_t shared = ld_read_varint(links);
    url->size = MIN(url->size, shared);
    ld_buf_put_span(url, ld_read_sized(links));
    return !links->failed;
}
