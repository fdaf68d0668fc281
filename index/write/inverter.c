#include "index/write/inverter.h"

#include "index/postings.h"

/* Most records are two to four bytes, where a call of memcpy costs more than the copy. */
static inline void copy_record(char *to, ld_span record) {
    if (record.size > 8) {
        memcpy(to, record.data, record.size);
    } else if (record.size >= 4) {
        memcpy(to, record.data, 4);
        memcpy(to + record.size - 4, record.data + record.size - 4, 4);
    } else if (record.size) {
        to[0] = record.data[0];
        to[record.size / 2] = record.data[record.size / 2];
        to[record.size - 1] = record.data[record.size - 1];
    }
}

void inverter_finish(inverter *self) {
    inverter_key *keys = LD_BUF_ITEMS(&self->keys, inverter_key);
    uint32_t total = 0;
    for (size_t key = 0; key < LD_BUF_COUNT(&self->keys, inverter_key); key++) {
        uint32_t size = keys[key].bytes;
        keys[key].bytes = total;
        total += size;
    }
    ld_buf lists = {0};
    ld_buf_extend(&lists, total);
    /* In stages over a batch, so that the cache misses of its records overlap. */
    enum {
        BATCH = 64
    };
    for (ld_reader log = ld_reader_of(ld_buf_span(&self->log)); ld_reader_more(&log);) {
        inverter_key *owners[BATCH];
        ld_span records[BATCH];
        char *places[BATCH];
        size_t count = 0;
        for (; count < BATCH && ld_reader_more(&log); count++) {
            __builtin_prefetch(owners[count] = &keys[ld_read_u32(&log)]);
            records[count] = ld_read_sized(&log);
        }
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(places[i] = lists.data + owners[i]->bytes);
            owners[i]->bytes += (uint32_t)records[i].size;
        }
        for (size_t i = 0; i < count; i++)
            copy_record(places[i], records[i]);
    }
    ld_buf_free(&self->log);
    self->log = lists;
}

void inverter_free(inverter *self) {
    ld_buf_free(&self->keys);
    ld_buf_free(&self->log);
}

void inverter_look_ahead(const inverter *self, uint32_t soon, uint32_t later) {
    if (later && later < LD_BUF_COUNT(&self->keys, inverter_key))
        __builtin_prefetch(&LD_BUF_ITEMS(&self->keys, inverter_key)[later - 1]);
    __builtin_prefetch(inverter_list_of(self, soon).extra.at);
}

inverter_list inverter_list_of(const inverter *self, uint32_t key) {
    if (key >= LD_BUF_COUNT(&self->keys, inverter_key))
        return (inverter_list){0};
    const inverter_key *keys = LD_BUF_ITEMS(&self->keys, inverter_key);
    uint32_t start = key ? keys[key - 1].bytes : 0;
    return (inverter_list){ld_reader_of((ld_span){self->log.data + start, keys[key].bytes - start}),
                           keys[key].count, UINT32_MAX};
}

uint32_t inverter_encode(const inverter *self, uint32_t key, ld_buf *scratch, ld_buf *out) {
    inverter_list list = inverter_list_of(self, key);
    scratch->size = 0;
    uint32_t *docs = ld_buf_extend(scratch, list.count * sizeof *docs);
    for (uint32_t i = 0; i < list.count; i++)
        docs[i] = inverter_step(&list);
    if (list.count)
        postings_encode(&(postings_list){.count = list.count, .docs = docs}, out);
    return list.count;
}
