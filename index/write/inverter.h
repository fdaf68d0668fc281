/* Turns (doc, key) pairs, which come doc by doc, into a list for each key. Pairs go to the end of
 * one log, which is cheap, and one pass at the end deals them out. Start it as {0}. */
#pragma once

#include "base/buf.h"
#include "base/reader.h"

typedef struct {
    uint32_t bytes; /* of its list; after inverter_finish, where that ends */
    uint32_t count;
    uint32_t next_doc; /* its last doc + 1 */
    uint32_t scratch;  /* for the caller */
} inverter_key;

typedef struct {
    ld_buf keys; /* inverter_key, by number */
    ld_buf log;  /* for each pair a u32 key and a sized record; at last, the lists */
} inverter;

static inline inverter_key *inverter_key_at(inverter *self, uint32_t key) {
    return LD_BUF_AT(&self->keys, inverter_key, key);
}

/* A key's docs never fall. Its list gets the varint step from the last doc + 1 to this doc + 1,
 * then `extra`, of which 16 bytes can be read whatever its size. */
static inline void inverter_add(inverter *self, uint32_t key, uint32_t doc, ld_span extra) {
    inverter_key *state = inverter_key_at(self, key);
    uint32_t step = doc + 1 - state->next_doc;
    uint32_t size = (g_bit_storage(step) + 6) / 7 + (uint32_t)extra.size;
    char *start = ld_buf_reserve(&self->log, 32 + extra.size);
    char *at = ld_write_varint(ld_write_varint(mempcpy(start, &key, sizeof key), size), step);
    if (extra.size > 16)
        memcpy(at, extra.data, extra.size);
    else if (extra.size)
        memcpy(at, extra.data, 16);
    self->log.size += (size_t)(at - start) + extra.size;
    state->bytes += size;
    state->count++;
    state->next_doc = doc + 1;
}

/* For a plain list: adds the doc unless it is there. */
static inline void inverter_mark(inverter *self, uint32_t key, uint32_t doc) {
    if (inverter_key_at(self, key)->next_doc != doc + 1)
        inverter_add(self, key, doc, LD_SPAN(""));
}

/* At its peak, which is in inverter_finish. */
static inline size_t inverter_memory(const inverter *self) {
    return self->keys.size + self->log.size + self->log.size / 2;
}

void inverter_finish(inverter *self);
void inverter_free(inverter *self);

/* Walks one list of a finished inverter. */
typedef struct {
    ld_reader extra; /* after each step, the caller reads that pair's extra bytes from it */
    uint32_t count;
    uint32_t doc;
} inverter_list;

/* For a walk through the lists: fetches those of two keys that come soon and later. */
void inverter_look_ahead(const inverter *self, uint32_t soon, uint32_t later);
inverter_list inverter_list_of(const inverter *self, uint32_t key);

static inline uint32_t inverter_step(inverter_list *list) {
    return list->doc += (uint32_t)ld_read_varint(&list->extra);
}

/* Appends a list that has no extra bytes as postings, and returns its length. */
uint32_t inverter_encode(const inverter *self, uint32_t key, ld_buf *scratch, ld_buf *out);
