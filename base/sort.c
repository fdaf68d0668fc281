#include "base/sort.h"

#include "base/buf.h"

enum {
    FEW = 40,
    BUCKETS = 256,
    KEY_TEXT_BYTES = 7
};

static void insertion_sort(ld_sort_item *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ld_sort_item item = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Each swap puts one item in its bucket and looks no further at the one displaced, so that the
 * swaps of a sweep do not wait for each other's loads. */
static void distribute(ld_sort_item *items, size_t next[BUCKETS], const size_t ends[BUCKETS],
                       unsigned shift) {
    for (bool moved = true; moved;) {
        moved = false;
        for (unsigned bucket = 0; bucket < BUCKETS; bucket++) {
            for (size_t at = next[bucket]; at < ends[bucket]; at++) {
                ld_sort_item item = items[at];
                size_t home = next[(uint8_t)(item.key >> shift)]++;
                items[at] = items[home];
                items[home] = item;
                moved = true;
            }
        }
    }
}

void ld_sort_by_key(ld_sort_item *items, size_t count) {
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    if (!differing)
        return;
    unsigned shift = (unsigned)MAX(56 - __builtin_clzll(differing), 0);
    size_t next[BUCKETS];
    size_t ends[BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
        ends[(uint8_t)(items[i].key >> shift)]++;
    for (size_t bucket = 0, total = 0; bucket < BUCKETS; bucket++) {
        next[bucket] = total;
        ends[bucket] = total += ends[bucket];
    }
    distribute(items, next, ends, shift);
    for (size_t bucket = 0, start = 0; bucket < BUCKETS && shift; start = ends[bucket++])
        if (ends[bucket] - start > 1)
            ld_sort_by_key(items + start, ends[bucket] - start);
}

/* Items whose first `depth` bytes are equal. */
typedef struct {
    ld_sort_item *items;
    size_t count;
    size_t depth;
} tie;

/* Seven bytes, then how many are left, up to 8. */
static uint64_t key_of(ld_span rest) {
    uint64_t key = 0;
    if (rest.size > KEY_TEXT_BYTES)
        return (GUINT64_FROM_BE(ld_load_u64(rest.data)) & ~(uint64_t)0xff) | (KEY_TEXT_BYTES + 1);
    memcpy(&key, rest.data, rest.size);
    return GUINT64_FROM_BE(key) | rest.size;
}

static inline ld_span rest_of(tie range, size_t index) {
    const char *ahead = range.items[MIN(index + 16, range.count - 1)].value;
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + range.depth + 8);
    return ld_span_from(ld_sort_text(range.items[index].value), range.depth);
}

static void break_tie(tie range, ld_buf *ties) {
    /* IRIs share long beginnings, which one pass skips. */
    ld_span common = rest_of(range, 0);
    for (size_t i = 1; i < range.count && common.size; i++)
        common.size = ld_span_shared(common, rest_of(range, i));
    range.depth += common.size;
    for (size_t i = 0; i < range.count; i++)
        range.items[i].key = key_of(rest_of(range, i));
    ld_sort_by_key(range.items, range.count);
    for (size_t start = 0, end = 0; start < range.count; start = end) {
        while (end < range.count && range.items[end].key == range.items[start].key)
            end++;
        if (end - start > 1 && (uint8_t)range.items[start].key > KEY_TEXT_BYTES)
            *LD_BUF_PUSH(ties, tie) =
                (tie){range.items + start, end - start, range.depth + KEY_TEXT_BYTES};
    }
}

void ld_sort_by_text(ld_sort_item *items, size_t count) {
    /* A stack of our own, since the depth follows the length of the texts. */
    g_auto(ld_buf) ties = {0};
    if (count > 1)
        *LD_BUF_PUSH(&ties, tie) = (tie){items, count, 0};
    while (ties.size) {
        ties.size -= sizeof(tie);
        break_tie(LD_BUF_ITEMS(&ties, tie)[LD_BUF_COUNT(&ties, tie)], &ties);
    }
}
