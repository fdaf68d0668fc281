/* Radix sorts for the millions of keys that an import orders; qsort's calls cost several times as
 * much. Both work in place, and neither is stable. */
#pragma once

#include "base/reader.h"

typedef struct {
    uint64_t key;
    const void *value;
} ld_sort_item;

void ld_sort_by_key(ld_sort_item *items, size_t count);

/* Each value points to a u32 size and that many bytes. It overwrites the keys. */
void ld_sort_by_text(ld_sort_item *items, size_t count);

static inline ld_span ld_sort_text(const void *value) {
    return (ld_span){(const char *)value + sizeof(uint32_t), ld_load_u32(value)};
}
