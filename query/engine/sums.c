/* Totals of the number columns, over live rows. */
#include "query/engine/call.h"
#include "query/engine/match/column.h"

typedef struct {
    dictionary_cursor entry;
    bool has_entry;
} property_cursor;

static void add_column(const scope *in, const dictionary_cursor *entry, backend_sum *total) {
    column_cursor column = column_open(index_property_at(entry).columns[VALUE_NUMBER]);
    call_spend(in->call, WORK_KEY + column.count);
    for (uint32_t i = 0; i < column.count; i++) {
        uint32_t doc = column_doc(&column, i);
        if (doc >= in->doc_count || store_is_deleted(in->view, doc))
            continue;
        total->values++;
        total->sum += column_value(&column, i);
    }
}

static const property_cursor *least_of(const property_cursor *cursors, size_t count,
                                       ld_span prefix) {
    const property_cursor *least = NULL;
    for (const property_cursor *cursor = cursors; cursor < cursors + count; cursor++)
        if (cursor->has_entry && ld_span_starts(cursor->entry.key, prefix) &&
            (!least || ld_span_compare(cursor->entry.key, least->entry.key) < 0))
            least = cursor;
    return least;
}

bool local_sums(backend *self, ld_span prefix, backend_sum_visitor *visit, void *context,
                ld_error *error) {
    g_auto(call) work;
    call_begin(&work, self);
    property_cursor *cursors = call_alloc(&work, work.scope_count * sizeof *cursors);
    for (size_t i = 0; i < work.scope_count; i++) {
        dictionary_open(&cursors[i].entry, work.scopes[i].file, SECTION_PROPERTIES);
        cursors[i].has_entry = dictionary_seek(&cursors[i].entry, prefix);
    }
    g_auto(ld_buf) key = {0};
    for (const property_cursor *least;
         call_spend(&work, 0) && (least = least_of(cursors, work.scope_count, prefix));) {
        key.size = 0;
        ld_buf_put_span(&key, least->entry.key);
        backend_sum total = {0};
        for (size_t i = 0; i < work.scope_count; i++) {
            if (!cursors[i].has_entry || !ld_span_equal(cursors[i].entry.key, ld_buf_span(&key)))
                continue;
            add_column(&work.scopes[i], &cursors[i].entry, &total);
            cursors[i].has_entry = dictionary_next(&cursors[i].entry);
        }
        if (total.values && key.data[key.size - 1] == ROW_STATED &&
            !visit(context, (ld_span){key.data, key.size - 2}, total))
            break;
    }
    for (size_t i = 0; i < work.scope_count; i++)
        dictionary_close(&cursors[i].entry);
    return call_check(&work, error);
}
