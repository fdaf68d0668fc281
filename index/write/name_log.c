#include "index/write/name_log.h"

#include "base/sort.h"
#include "index/postings.h"

void name_log_free(name_log *self) {
    ld_arena_free(&self->names);
    ld_buf_free(&self->items);
}

void name_log_add(name_log *self, ld_span key, uint32_t doc) {
    uint32_t head[] = {doc, (uint32_t)key.size};
    char *entry = ld_arena_alloc(&self->names, sizeof head + key.size);
    memcpy(mempcpy(entry, head, sizeof head), key.data, key.size);
    LD_BUF_PUSH(&self->items, ld_sort_item)->value = entry + sizeof doc;
}

void name_log_write(name_log *self, dictionary_writer *terms) {
    ld_sort_item *items = LD_BUF_ITEMS(&self->items, ld_sort_item);
    size_t count = LD_BUF_COUNT(&self->items, ld_sort_item);
    ld_sort_by_text(items, count);
    g_auto(ld_buf) docs = {0};
    for (size_t start = 0, end = 0; start < count; start = end, docs.size = 0) {
        ld_span key = ld_sort_text(items[start].value);
        for (; end < count && ld_span_equal(ld_sort_text(items[end].value), key); end++) {
            __builtin_prefetch(items[MIN(end + 16, count - 1)].value);
            items[end].key = ld_load_u32((const char *)items[end].value - sizeof(uint32_t));
        }
        ld_sort_by_key(items + start, end - start);
        for (size_t i = start; i < end; i++)
            if (i == start || items[i].key != items[i - 1].key)
                ld_buf_put_u32(&docs, (uint32_t)items[i].key);
        postings_list list = {.count = (uint32_t)LD_BUF_COUNT(&docs, uint32_t),
                              .docs = LD_BUF_ITEMS(&docs, uint32_t)};
        postings_encode(&list, &terms->data->bytes);
        dictionary_add(terms, key, list.count);
    }
    name_log_free(self);
}
