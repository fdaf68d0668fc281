/* The docs with a value in a range. Leading, it scans the column; filtering, it looks docs up. */
#include "query/engine/match/column.h"
#include "query/engine/match/matcher.h"

#include <math.h>

enum {
    SAMPLES = 16,
    SCANNED_PER_MATCH = 24, /* a scan passes this many values in the time that a match takes */
    LEADING_GAIN = 4,       /* looking a doc up costs this much more than leading with it */
};

typedef struct {
    matcher base;
    tree_range range;
    column_cursor column;
    int32_t least_units, most_units; /* the range, for a column of whole units */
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

static size_t select_inside(const range_matcher *self, uint32_t count, uint32_t *indexes) {
    const column_cursor *column = &self->column;
    const postings_kernels *kernels = self->base.in->kernels;
    if (column->unit)
        return kernels->select_integers(column->values + column->at * sizeof(int32_t), count,
                                        self->least_units, self->most_units, indexes);
    return kernels->select_doubles(column->values + column->at * sizeof(double), count,
                                   self->range.low, self->range.high, indexes);
}

static uint32_t range_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    (void)floor;
    range_matcher *self = (range_matcher *)base;
    column_cursor *column = &self->column;
    column_seek(column, from);
    uint32_t start = column->at, latest = POSTINGS_END;
    size_t count = 0;
    int32_t score = base->top_score;
    while (column->at < column->count && count < BATCH_DOCS - POSTINGS_BLOCK) {
        uint32_t size = MIN(column->count - column->at, POSTINGS_BLOCK);
        uint32_t inside[POSTINGS_BLOCK + KERNEL_SPARE];
        size_t found = select_inside(self, size, inside);
        const char *docs = column->docs + column->at * sizeof(uint32_t);
        for (size_t i = 0; i < found; i++) {
            uint32_t doc = ld_load_u32(docs + inside[i] * sizeof doc);
            out->docs[count] = doc;
            count += doc != latest;
            latest = doc;
        }
        column->at += size;
    }
    if (column->at > start) {
        /* The scan may have stopped among one doc's values. */
        uint32_t doc = column_doc(column, column->at - 1);
        count = batch_put(out, count, doc, score, has_value_inside(self, doc) && doc != latest);
    }
    out->count = count;
    for (size_t i = 0; i < count; i++)
        out->scores[i] = score;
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

/* False if no whole unit lies in the range. Division may round across one, so it is checked. */
static bool set_units(range_matcher *self) {
    double unit = self->column.unit;
    double least = ceil(self->range.low / unit), most = floor(self->range.high / unit);
    least += least * unit < self->range.low;
    most -= most * unit > self->range.high;
    self->least_units = (int32_t)CLAMP(least, INT32_MIN, INT32_MAX);
    self->most_units = (int32_t)CLAMP(most, INT32_MIN, INT32_MAX);
    return least <= most && least <= INT32_MAX && most >= INT32_MIN;
}

matcher *match_range(const scope *in, index_column column, tree_range range, int32_t score) {
    column_cursor cursor = column_open(column);
    if (!cursor.count || !(range.low <= range.high))
        return NULL;
    range_matcher *self = CALL_NEW(in->call, range_matcher, 1);
    *self = (range_matcher){{range_next, range_keep, in, 0, score}, range, cursor, 0, 0};
    if (cursor.unit && !set_units(self))
        return NULL;
    uint64_t inside = 0;
    for (uint64_t i = 0; i < SAMPLES; i++)
        inside += is_inside(self, (uint32_t)(i * cursor.count / SAMPLES));
    self->base.cost =
        (inside * cursor.count / SAMPLES + cursor.count / SCANNED_PER_MATCH) / LEADING_GAIN;
    return &self->base;
}
