#include "index/write/words.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    FIRST_SHIFT = 64 - 9
};

static size_t slot_count(const word_table *table) {
    return table->slots ? (UINT64_MAX >> table->shift) + 1 : 0;
}

static void make_slots(word_table *table, unsigned shift) {
    word_slot *old = table->slots;
    size_t old_count = slot_count(table);
    size_t count = (UINT64_MAX >> shift) + 1;
    table->shift = shift;
    table->slots = g_aligned_alloc(count, sizeof(word_slot), 64);
    ld_prefer_huge_pages(table->slots, count * sizeof(word_slot));
    memset(table->slots, 0, count * sizeof(word_slot));
    /* An index is the top of a hash, so this moves through both arrays in order. */
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].size)
            continue;
        size_t at =
            word_home(table, (uint64_t[]){ld_load_u64(old[i].text), ld_load_u64(old[i].text + 8)});
        while (table->slots[at].size)
            at = (at + 1) & (count - 1);
        table->slots[at] = old[i];
    }
    g_aligned_free(old);
}

word_table word_table_new(void) {
    word_table table = {.long_words = LD_TABLE_OF(word_record)};
    arc4random_buf(table.seeds, sizeof table.seeds);
    make_slots(&table, FIRST_SHIFT);
    return table;
}

void word_table_free(word_table *table) {
    g_clear_pointer(&table->slots, g_aligned_free);
    table->count = 0;
    ld_table_free(&table->long_words);
}

size_t word_table_memory(const word_table *table) {
    return slot_count(table) * sizeof(word_slot) + ld_table_memory(&table->long_words);
}

void word_table_reserve(word_table *table, size_t words) {
    while (table->count + words > slot_count(table) / 8 * 5)
        make_slots(table, table->shift - 1);
}

void word_table_sort(word_table *table) {
    g_auto(ld_buf) list = {0};
    ld_buf_put_span(&list, ld_buf_span(&table->long_words.items));
    for (size_t i = 0; i < slot_count(table); i++)
        if (table->slots[i].size)
            LD_BUF_PUSH(&list, ld_sort_item)->value = &table->slots[i];
    ld_sort_item *items = LD_BUF_ITEMS(&list, ld_sort_item);
    size_t count = LD_BUF_COUNT(&list, ld_sort_item);
    ld_sort_by_text(items, count);
    word_slot *sorted = g_aligned_alloc(count, sizeof *sorted, sizeof *sorted);
    ld_prefer_huge_pages(sorted, count * sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(items[MIN(i + 16, count - 1)].value);
        ld_span word = ld_sort_text(items[i].value);
        if (word.size <= sizeof sorted->text) {
            sorted[i] = *(const word_slot *)items[i].value;
            continue;
        }
        sorted[i].size = (uint32_t)word.size;
        sorted[i].record = *(const word_record *)ld_table_find(&table->long_words, word);
        memcpy(sorted[i].text, (const void *)&word.data, sizeof word.data);
    }
    g_aligned_free(table->slots);
    table->slots = sorted;
    table->count = count;
}
