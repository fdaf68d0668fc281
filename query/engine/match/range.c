/* The docs with a value in a range. Leading, it scans the column; filtering, it looks docs up. */
#include "query/engine/match/column.h"
#include "query/engine/match/matcher.h"

enum {
    SAMPLES = 16,
    SCANNED_PER_STEP = 16, /* a scan passes this many values in the time that a match takes */
};

typedef struct {
    matcher base;
    tree_range range;
    column_cursor column;
} range_matcher;

static bool is_inside(const range_matcher *self, uint32_t index) {
    double value = column_value(&self->column, index);
    return (value >= self->range.low) & (value <= self->range.high);
}

/* Moves past the doc's values. */
static bool has_value_inside(range_matcher *self, uint32_t doc) {
    bool found = false;
    for (; column_doc(&self->column, self->column.at) == doc; self->column.at++)
        found |= is_inside(self, self->column.at);
    return found;
}

static uint32_t range_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    (void)floor;
    range_matcher *self = (range_matcher *)base;
    column_cursor *column = &self->column;
    column_seek(column, from);
    uint32_t start = column->at, latest = POSTINGS_END;
    size_t count = 0;
    while (column->at < column->count && count < BATCH_DOCS - POSTINGS_BLOCK) {
        uint32_t size = MIN(column->count - column->at, POSTINGS_BLOCK);
        uint32_t inside[POSTINGS_BLOCK + KERNEL_SPARE];
        size_t found =
            base->in->kernels->select_between(column->values + column->at * sizeof(double), size,
                                              self->range.low, self->range.high, inside);
        for (size_t i = 0; i < found; i++) {
            uint32_t doc = column_doc(column, column->at + inside[i]);
            count = batch_put(out, count, doc, base->top_score, doc != latest);
            latest = doc;
        }
        column->at += size;
    }
    if (column->at > start) {
        /* The scan may have stopped among one doc's values. */
        uint32_t doc = column_doc(column, column->at - 1);
        count = batch_put(out, count, doc, base->top_score,
                          has_value_inside(self, doc) && doc != latest);
    }
    out->count = count;
    call_spend(base->in->call, count + (column->at - start) / 4);
    return column_doc(column, column->at);
}

static void range_keep(matcher *base, batch *docs) {
    range_matcher *self = (range_matcher *)base;
    size_t kept = 0;
    for (size_t i = 0; i < docs->count; i++) {
        uint32_t doc = docs->docs[i];
        column_seek(&self->column, doc);
        kept = batch_put(docs, kept, doc, docs->scores[i] + base->top_score,
                         has_value_inside(self, doc));
    }
    call_spend(base->in->call, docs->count * 2 * WORK_PROBE);
    docs->count = kept;
}

matcher *match_range(const scope *in, index_column column, tree_range range, int32_t score) {
    column_cursor cursor = column_open(column);
    if (!cursor.count || !(range.low <= range.high))
        return NULL;
    range_matcher *self = CALL_NEW(in->call, range_matcher, 1);
    *self = (range_matcher){{range_next, range_keep, in, 0, score}, range, cursor};
    uint64_t inside = 0;
    for (uint64_t i = 0; i < SAMPLES; i++)
        inside += is_inside(self, (uint32_t)(i * cursor.count / SAMPLES));
    self->base.cost = inside * cursor.count / SAMPLES + cursor.count / SCANNED_PER_STEP;
    return &self->base;
}
