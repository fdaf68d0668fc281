/* Rows in subject order: those that match a tree, and those that link to a node. */
#include "query/engine/merge.h"
#include "query/engine/plan.h"
#include "scan/rows/terms.h"

bool local_each(backend *self, backend_match match, ld_span after, backend_row_visitor *visit,
                void *context, ld_error *error) {
    g_auto(call) work;
    call_begin(&work, self);
    matcher **trees = plan_tree(&work, match.tree);
    if (!call_check(&work, error))
        return false;
    g_auto(merge) rows = merge_new(&work, SECTION_SUBJECTS, match.hidden);
    for (size_t i = 0; i < work.scope_count; i++)
        merge_add(&rows, trees[i], after);
    for (const merge_source *row; (row = merge_next(&rows));)
        if (!visit(context, row->entry.key, merge_ref(row)))
            break;
    return call_check(&work, error);
}

/* One segment's stated links to a node by one property. */
typedef struct {
    ld_span property;
    const scope *in;
    index_list docs;
} inbound;

static int compare_inbound(const void *a, const void *b) {
    return ld_span_compare(((const inbound *)a)->property, ((const inbound *)b)->property);
}

/* Fills an array of inbound, in order of property, and returns its length. */
static size_t find_inbound(call *work, const backend_links *wanted, ld_buf *found) {
    for (const scope *in = work->scopes; in < work->scopes + work->scope_count; in++) {
        index_links links = index_links_find(in->file, wanted->object);
        while (call_spend(work, WORK_KEY) && links_next_stated(&links, in->file, NULL)) {
            row_symbol property = row_symbol_at(in->file, links.property_id);
            if ((!wanted->property.size || ld_span_equal(property.text, wanted->property)) &&
                ld_span_compare(property.text, wanted->after_property) >= 0)
                *LD_BUF_PUSH(found, inbound) = (inbound){property.text, in, links.docs};
        }
    }
    size_t count = LD_BUF_COUNT(found, inbound);
    if (count > 1)
        qsort(found->data, count, sizeof(inbound), compare_inbound);
    return count;
}

bool local_links(backend *self, const backend_links *links, backend_link_visitor *visit,
                 void *context, ld_error *error) {
    g_auto(call) work;
    call_begin(&work, self);
    g_auto(ld_buf) found = {0};
    size_t count = find_inbound(&work, links, &found);
    const inbound *lists = LD_BUF_ITEMS(&found, inbound);
    g_auto(merge) rows = merge_new(&work, SECTION_SUBJECTS, 0);
    for (size_t at = 0; at < count; merge_clear(&rows)) {
        ld_span property = lists[at].property;
        ld_span after =
            ld_span_equal(property, links->after_property) ? links->after_subject : LD_SPAN("");
        for (; at < count && ld_span_equal(lists[at].property, property); at++)
            merge_add(&rows, match_list(lists[at].in, lists[at].docs, 0), after);
        for (const merge_source *row; (row = merge_next(&rows));)
            if (!visit(context, property, row->entry.key, merge_ref(row)))
                return call_check(&work, error);
    }
    return call_check(&work, error);
}

static uint64_t count_live(const inbound *list) {
    const scope *in = list->in;
    if (!in->view->deleted)
        return list->docs.count;
    uint64_t live = 0;
    postings_cursor cursor;
    postings_open(&cursor, list->docs.data, list->docs.count, false);
    call_spend(in->call, list->docs.count);
    for (uint32_t block = 0; postings_open_block(&cursor, block); block++) {
        const uint32_t *docs = postings_docs(&cursor);
        for (uint32_t slot = 0; slot < cursor.size; slot++)
            live += !store_is_deleted(in->view, docs[slot]);
    }
    return live;
}

bool local_link_counts(backend *self, ld_span object, backend_count_visitor *visit, void *context,
                       ld_error *error) {
    g_auto(call) work;
    call_begin(&work, self);
    g_auto(ld_buf) found = {0};
    size_t count = find_inbound(&work, &(backend_links){.object = object}, &found);
    const inbound *lists = LD_BUF_ITEMS(&found, inbound);
    for (size_t at = 0; at < count && call_spend(&work, 0);) {
        ld_span property = lists[at].property;
        uint64_t live = 0;
        for (; at < count && ld_span_equal(lists[at].property, property); at++)
            live += count_live(&lists[at]);
        if (live && !visit(context, property, live))
            break;
    }
    return call_check(&work, error);
}
