/* A query pays a little for each segment and each dead row, and a merge pays for each byte.
 *
 * The largest segments are the store's body, which a load leaves in a piece for each thread. The
 * rest is its tail. A few segments are allowed there, and beyond that the smallest that are of like
 * size are merged. None is written again for the sake of far smaller ones, so sizes grow by steps.
 * Once a sixth of a segment is dead, it is merged with all that are not far larger. So a store
 * that keeps changing becomes one large segment and a few small ones, and its body is written again
 * only after a sixth of it has changed. */
#include "index/merge/plan.h"

#include "base/sort.h"
#include "index/merge.h"
#include "index/reader.h"

enum {
    SMALL_SEGMENT_BYTES = 1 << 20,
    LOOSE_SEGMENTS = 3,
    MOST_BODY_SEGMENTS = 20,
    /* A segment joins smaller ones if it is at most this many times their sum. */
    SIZE_STEP = 3
};
#define MOST_DEAD (1.0 / 6)

static double dead_share(const store_view *view) {
    if (!view->deleted)
        return 0;
    ld_span sizes = segment_range_read(segment_whole(view->segment, SECTION_SIZES));
    double statements = 0;
    for (size_t word = 0; word * 64 < sizes.size; word++)
        for (uint64_t bits = view->deleted[word]; bits; bits &= bits - 1)
            statements += index_size_of((uint8_t)sizes.data[word * 64 + __builtin_ctzll(bits)]);
    /* A row costs something even with no statement. */
    return (statements + view->deleted_count) /
           (double)(segment_summarise(view->segment).statements + view->row_count);
}

/* How many of the segments, smallest first, one segment can hold. */
static size_t fitting(const ld_sort_item *sizes, size_t count) {
    uint64_t rows = 0, statements = 0;
    for (size_t i = 0; i < count; i++) {
        segment_summary summary = segment_summarise(((const store_view *)sizes[i].value)->segment);
        rows += summary.rows;
        statements += summary.statements;
        if (i == MERGE_MOST_INPUTS || rows > MERGE_MOST_ROWS || statements > MERGE_MOST_STATEMENTS)
            return i;
    }
    return count;
}

/* The first run of like sizes, with all that are smaller. */
static size_t like_sizes(const ld_sort_item *sizes, size_t count) {
    size_t taken = 0;
    uint64_t below = 0;
    for (size_t i = 0; i < count; below += sizes[i++].key) {
        if (sizes[i].key <= SIZE_STEP * below)
            taken = i + 1;
        else if (taken)
            break;
    }
    return taken;
}

/* How many of the segments, smallest first, are at most this size. */
static size_t up_to(const ld_sort_item *sizes, size_t count, uint64_t size) {
    while (count && sizes[count - 1].key > size)
        count--;
    return count;
}

static bool is_crowded(const ld_sort_item *sizes, size_t count, merge_aim aim,
                       const index_options *options) {
    if (aim == MERGE_SMALL || !count)
        return count > LOOSE_SEGMENTS;
    size_t tail = up_to(sizes, count, sizes[count - 1].key / SIZE_STEP);
    return tail > LOOSE_SEGMENTS ||
           count - tail > MIN(MAX(options->threads, 2) + 3, MOST_BODY_SEGMENTS);
}

bool merge_plan(const store_view *views, size_t count, merge_aim aim, const index_options *options,
                bool *chosen) {
    g_autofree ld_sort_item *sizes = g_new(ld_sort_item, count);
    size_t in_reach = 0;
    ld_sort_item worn = {0}; /* the largest that is */
    for (size_t i = 0; i < count; i++) {
        chosen[i] = false;
        uint64_t bytes = segment_summarise(views[i].segment).bytes;
        if (aim == MERGE_SMALL && bytes >= SMALL_SEGMENT_BYTES)
            continue;
        double dead = dead_share(&views[i]);
        ld_sort_item live = {(uint64_t)((double)bytes * (1 - dead)) + 1, &views[i]};
        if (aim != MERGE_SMALL && dead > (aim == MERGE_COMPACT ? 0 : MOST_DEAD) &&
            live.key > worn.key)
            worn = live;
        sizes[in_reach++] = live;
    }
    ld_sort_by_key(sizes, in_reach);
    size_t taken = fitting(sizes, in_reach);
    if (aim != MERGE_COMPACT && worn.value)
        taken = up_to(sizes, taken, SIZE_STEP * worn.key);
    else if (aim != MERGE_COMPACT)
        taken = is_crowded(sizes, in_reach, aim, options) ? like_sizes(sizes, taken) : 0;
    for (size_t i = 0; taken > 1 && i < taken; i++)
        chosen[(const store_view *)sizes[i].value - views] = true;
    if (worn.value && taken <= 1)
        chosen[(const store_view *)worn.value - views] = true;
    return worn.value || taken > 1;
}
