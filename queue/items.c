/* An item is its numbers as varints, then its texts, each sized and with its NUL, then the note. */
#include "queue/items.h"

#include "base/optional.h"

void queue_item_encode(const queue_item *item, ld_buf *out) {
    const uint64_t numbers[] = {
        item->job,      item->run,         item->crawl,          item->accepted_us,
        item->outcome,  item->http_status, item->retry_after_ms, item->body.offset,
        item->body.size};
    const char *const texts[] = {item->store, item->source,   item->allow,
                                 item->error, item->base,     item->content_type,
                                 item->etag,  item->modified, item->body.name};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        ld_buf_put_varint(out, numbers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        ld_buf_put_optional(out, texts[i]);
    ld_buf_put_span(out, item->note);
}

bool queue_item_decode(ld_span bytes, queue_item *item) {
    ld_reader reader = ld_reader_of(bytes);
    *item = (queue_item){0};
    item->job = (int64_t)ld_read_varint(&reader);
    item->run = (int64_t)ld_read_varint(&reader);
    item->crawl = (int64_t)ld_read_varint(&reader);
    item->accepted_us = (int64_t)ld_read_varint(&reader);
    item->outcome = (queue_outcome)ld_read_varint(&reader);
    item->http_status = (int)ld_read_varint(&reader);
    item->retry_after_ms = (int64_t)ld_read_varint(&reader);
    item->body.offset = ld_read_varint(&reader);
    item->body.size = ld_read_varint(&reader);
    const char *name = NULL;
    const char **const texts[] = {&item->store, &item->source,   &item->allow,
                                  &item->error, &item->base,     &item->content_type,
                                  &item->etag,  &item->modified, &name};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = ld_read_optional(&reader);
    g_strlcpy(item->body.name, name ? name : "", sizeof item->body.name);
    item->note = ld_read_rest(&reader);
    return !reader.failed && item->outcome <= QUEUE_REFUSED && !strchr(item->body.name, '/');
}
