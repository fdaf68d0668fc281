#include "scan/terms/id_set.h"

enum {
    FIRST_SLOTS = 16,
    AHEAD = 64
};

void id_set_free(id_set *set) {
    ld_buf_free(&set->tuples);
    ld_buf_free(&set->slots);
    id_set_clear(set);
}

void id_set_clear(id_set *set) {
    set->count = set->mask = 0;
    set->tuples.size = set->slots.size = 0;
}

static void make_room(id_set *set, size_t more) {
    size_t count = MAX((size_t)set->mask + 1, FIRST_SLOTS);
    while (count / 4 * 3 < set->count + more)
        count *= count < 1 << 16 ? 4 : 2;
    if (count == (size_t)set->mask + 1)
        return;
    g_auto(ld_buf) old = {0};
    if (set->count) {
        old = set->slots;
        set->slots = (ld_buf){0};
    }
    set->slots.size = 0;
    uint64_t *slots = LD_BUF_AT(&set->slots, uint64_t, count - 1) - (count - 1);
    set->mask = (uint32_t)(count - 1);
    for (size_t i = 0; i < LD_BUF_COUNT(&old, uint64_t); i++) {
        uint64_t slot = LD_BUF_ITEMS(&old, uint64_t)[i];
        if (!slot)
            continue;
        uint32_t at = (uint32_t)(slot >> 32) & set->mask;
        while (slots[at])
            at = (at + 1) & set->mask;
        slots[at] = slot;
    }
}

/* A tuple is given as `columns` and a row, or else as `cells`. */
typedef struct {
    const term_id *const *columns;
    size_t row;
    const term_id *cells;
} tuple_ref;

static inline term_id cell(tuple_ref tuple, size_t index) {
    return tuple.columns ? tuple.columns[index][tuple.row] : tuple.cells[index];
}

static inline uint32_t hash_of(size_t width, tuple_ref tuple) {
    uint32_t hash = 0;
    for (size_t i = 0; i < width; i++)
        hash = (hash << 13 | hash >> 19) * 0x85ebca6bU + id_hash(cell(tuple, i));
    return hash;
}

/* Its slot, or the empty one where it belongs. */
static inline uint64_t *slot_of(const id_set *set, size_t width, tuple_ref tuple, uint32_t hash) {
    uint64_t *slots = LD_BUF_ITEMS(&set->slots, uint64_t);
    for (uint32_t at = hash & set->mask;; at = (at + 1) & set->mask) {
        if (!slots[at])
            return &slots[at];
        if (slots[at] >> 32 != hash)
            continue;
        const term_id *held = id_set_at(set, (uint32_t)slots[at] - 1);
        size_t same = 0;
        while (same < width && id_same(held[same], cell(tuple, same)))
            same++;
        if (same == width)
            return &slots[at];
    }
}

static inline uint32_t add(id_set *set, size_t width, tuple_ref tuple, uint32_t hash) {
    uint64_t *slot = slot_of(set, width, tuple, hash);
    if (!*slot) {
        *slot = (uint64_t)hash << 32 | ++set->count;
        term_id *held = ld_buf_extend(&set->tuples, width * sizeof *held);
        for (size_t i = 0; i < width; i++)
            held[i] = id_keep(set->pool, cell(tuple, i));
    }
    return (uint32_t)*slot - 1;
}

uint32_t id_set_add(id_set *set, const term_id *tuple) {
    if (set->count >= set->mask / 4 * 3)
        make_room(set, 1);
    tuple_ref ref = {.cells = tuple};
    return add(set, set->width, ref, hash_of(set->width, ref));
}

uint32_t id_set_find(const id_set *set, const term_id *tuple) {
    tuple_ref ref = {.cells = tuple};
    return set->count ? (uint32_t)*slot_of(set, set->width, ref, hash_of(set->width, ref)) - 1
                      : ID_SET_ABSENT;
}

static inline void add_columns(id_set *set, size_t width, const term_id *const *columns,
                               size_t count, uint32_t *numbers) {
    for (size_t start = 0; start < count; start += AHEAD) {
        size_t end = MIN(start + AHEAD, count);
        for (size_t row = start; row < end; row++) {
            numbers[row] = hash_of(width, (tuple_ref){columns, row, NULL});
            __builtin_prefetch(LD_BUF_ITEMS(&set->slots, uint64_t) + (numbers[row] & set->mask));
        }
        for (size_t row = start; row < end; row++)
            numbers[row] = add(set, width, (tuple_ref){columns, row, NULL}, numbers[row]);
    }
}

__attribute__((flatten, nonnull)) void
id_set_add_columns(id_set *set, const term_id *const *columns, size_t count, uint32_t *numbers) {
    make_room(set, count);
    if (set->width == 1)
        add_columns(set, 1, columns, count, numbers);
    else
        add_columns(set, set->width, columns, count, numbers);
}
