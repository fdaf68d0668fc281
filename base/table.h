/* A set of byte strings, each with a fixed-size record, for the import's hot paths. A record lies
 * beside its text, so a look-up costs two cache misses to GHashTable's four. The hash is seeded at
 * random. Records never move, and nothing is removed. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/sort.h"

typedef struct {
    size_t record_size;
    uint64_t *slots; /* an entry's address, under 16 bits of its hash */
    size_t mask;
    ld_buf items; /* ld_sort_item: the hash and the sized text, oldest first */
    ld_arena entries;
} ld_table;

#define LD_TABLE_OF(type) ((ld_table){.record_size = sizeof(type)})

/* Leaves it empty and usable. */
void ld_table_free(ld_table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ld_table, ld_table_free)

/* The text's record, which is cleared if the text is new. Texts are under 4 GiB. */
void *ld_table_add(ld_table *table, ld_span text);
/* NULL if the text is absent. */
void *ld_table_find(const ld_table *table, ld_span text);

/* Many look-ups wait for memory together if all are announced, then all approached, then made. */
uint64_t ld_table_announce(const ld_table *table, ld_span text);
void ld_table_approach(const ld_table *table, uint64_t hash);
void *ld_table_add_announced(ld_table *table, ld_span text, uint64_t hash);

static inline size_t ld_table_count(const ld_table *table) {
    return LD_BUF_COUNT(&table->items, ld_sort_item);
}

static inline size_t ld_table_memory(const ld_table *table) {
    return table->mask * sizeof(uint64_t) + table->items.size + table->entries.held;
}

/* Entries are oldest first, until ld_table_sort puts them in byte order. It also frees the slots,
 * so ld_table_find finds nothing until the next ld_table_add. */
void ld_table_sort(ld_table *table);

static inline void *ld_table_record_at(const ld_table *table, size_t index) {
    const ld_sort_item *items = LD_BUF_ITEMS(&table->items, ld_sort_item);
    /* Callers go through them in order. */
    __builtin_prefetch(items[MIN(index + 8, ld_table_count(table) - 1)].value);
    return (char *)items[index].value - table->record_size;
}

static inline ld_span ld_table_text(const ld_table *table, const void *record) {
    return ld_sort_text((const char *)record + table->record_size);
}
