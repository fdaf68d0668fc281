#include "scan/triples/tally.h"

#include "base/budget.h"
#include "index/column.h"

typedef struct {
    const store_view *view;
    unsigned place;
    uint32_t *counts;
    size_t size;
    uint32_t in_row;
    ld_buf *long_docs;
} tally;

static inline void add(const tally *self, uint32_t key, uint32_t count) {
    if (G_LIKELY(key < self->size))
        self->counts[key] += count;
    else
        segment_mark_damaged(self->view->segment);
}

static void add_property(const tally *self, const index_property *property) {
    if (self->place == PREDICATE && !self->view->deleted_count) {
        add(self, property->id, (uint32_t)property->statements);
        return;
    }
    column_cursor column;
    column_open(&column, property->docs);
    for (uint32_t block = 0;
         column_open_block(&column, block) && ld_budget_spend(column.object_count); block++) {
        const uint32_t *docs = postings_docs(&column.list);
        for (uint32_t slot = 0; slot < column.list.size; slot++) {
            column_run run = column_run_at(&column, slot);
            if (store_is_deleted(self->view, docs[slot]))
                continue;
            if (self->place != OBJECT)
                add(self, self->place == SUBJECT ? docs[slot] : property->id, run.end - run.at);
            for (; self->place == OBJECT && run.at < run.end; run.at++) {
                uint32_t object = column_object(&column, run.at);
                add(self, object, 1);
                if (G_UNLIKELY(object == self->in_row))
                    ld_buf_put_u32(self->long_docs, docs[slot]);
            }
        }
    }
}

void tally_view(const store_view *view, const index_property *property, unsigned place,
                const object_reader *objects, ld_buf *counts, ld_buf *long_docs) {
    size_t size = place == SUBJECT  ? view->row_count
                  : place == OBJECT ? objects->count
                                    : row_symbol_count(view->segment);
    counts->size = 0;
    if (!size || !ld_budget_has_room(size * sizeof(uint32_t)))
        return;
    tally self = {view, place,           LD_BUF_AT(counts, uint32_t, size - 1) - (size - 1),
                  size, objects->in_row, long_docs};
    if (property) {
        add_property(&self, property);
        return;
    }
    g_auto(dictionary_cursor) properties;
    dictionary_open(&properties, view->segment, SECTION_PROPERTIES);
    while (dictionary_next(&properties) && ld_budget_spend(20)) {
        index_property one = index_property_at(&properties);
        if (properties.key.data[properties.key.size - 1] == ROW_STATED)
            add_property(&self, &one);
    }
}
