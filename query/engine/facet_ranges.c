/* Numbers and dates, counted in ranges of one round width. */
#include "query/engine/facets.h"
#include "query/engine/match/column.h"
#include "query/engine/scale.h"

#include <math.h>

typedef struct {
    uint32_t doc;
    double value;
} point;

/* The points of the matches, a run for each column, each in doc order. */
typedef struct {
    ld_buf points;
    ld_buf run_ends;    /* size_t */
    size_t *runs_until; /* for each segment, the runs so far */
    double least, greatest;
    bool has_fractions;
} sample;

static void sample_column(sample *self, const scope *in, index_column stored,
                          const uint64_t *matches) {
    column_cursor column = column_open(stored);
    for (uint32_t i = 0; i < column.count; i++) {
        uint32_t doc = column_doc(&column, i);
        if (!facet_has(in, matches, doc))
            continue;
        double value = column_value(&column, i);
        if (!isfinite(value))
            continue;
        *LD_BUF_PUSH(&self->points, point) = (point){doc, value};
        self->has_fractions |= stored.unit != 1 && value != floor(value);
        self->least = MIN(self->least, value);
        self->greatest = MAX(self->greatest, value);
    }
    if (column.count)
        *LD_BUF_PUSH(&self->run_ends, size_t) = LD_BUF_COUNT(&self->points, point);
}

static size_t range_of(const scale *ranges, double value) {
    size_t low = 0;
    for (size_t count = ranges->count; count > 1; count -= count / 2)
        low += ranges->edges[low + count / 2] <= value ? count / 2 : 0;
    return low;
}

/* Merges one segment's runs by doc, so that a row counts once in each range. */
static void count_runs(call *work, const sample *values, size_t first_run, size_t end_run,
                       const scale *ranges, uint64_t *counts) {
    const point *points = LD_BUF_ITEMS(&values->points, point);
    const size_t *ends = LD_BUF_ITEMS(&values->run_ends, size_t);
    size_t *at = CALL_NEW(work, size_t, end_run);
    for (size_t run = first_run; run < end_run; run++)
        at[run] = run ? ends[run - 1] : 0;
    for (uint32_t doc = 0, next; doc != POSTINGS_END && call_spend(work, end_run - first_run);
         doc = next) {
        uint64_t seen = 0;
        next = POSTINGS_END;
        for (size_t run = first_run; run < end_run; run++) {
            for (; at[run] < ends[run] && points[at[run]].doc == doc; at[run]++) {
                size_t range = range_of(ranges, points[at[run]].value);
                counts[range] += !(seen >> range & 1);
                seen |= UINT64_C(1) << range;
            }
            if (at[run] < ends[run])
                next = MIN(next, points[at[run]].doc);
        }
    }
}

static size_t count_line(call *work, const property_set *properties, uint64_t *const *matches,
                         value_line line, size_t limit, backend_range_count *out) {
    sample values = {.least = INFINITY, .greatest = -INFINITY};
    values.runs_until = CALL_NEW(work, size_t, work->scope_count + 1);
    for (size_t i = 0; i < work->scope_count; i++) {
        for (size_t p = 0; p < properties[i].count; p++) {
            index_column column = properties[i].items[p].columns[line];
            if (call_spend(work, (uint64_t)column.count * WORK_PROBE))
                sample_column(&values, &work->scopes[i], column, matches[i]);
        }
        values.runs_until[i + 1] = LD_BUF_COUNT(&values.run_ends, size_t);
    }
    size_t count = 0;
    if (values.points.size) {
        scale ranges = scale_over(line, values.least, values.greatest, values.has_fractions, limit);
        uint64_t counts[SCALE_MOST_RANGES] = {0};
        for (size_t i = 0; i < work->scope_count; i++)
            count_runs(work, &values, values.runs_until[i], values.runs_until[i + 1], &ranges,
                       counts);
        for (size_t i = 0; i < ranges.count; i++)
            if (counts[i])
                out[count++] =
                    (backend_range_count){line, ranges.edges[i], ranges.edges[i + 1], counts[i]};
    }
    ld_buf_free(&values.points);
    ld_buf_free(&values.run_ends);
    return count;
}

void facet_count_ranges(call *work, const property_set *properties, uint64_t *const *matches,
                        size_t limit, backend_facet_counts *counts) {
    backend_range_count *ranges =
        LD_ARENA_NEW(&work->owner->results, backend_range_count, VALUE_NONE * SCALE_MOST_RANGES);
    counts->ranges = ranges;
    for (value_line line = VALUE_NUMBER; line < VALUE_NONE; line++)
        counts->range_count +=
            count_line(work, properties, matches, line, limit, ranges + counts->range_count);
}
