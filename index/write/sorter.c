#include "index/write/sorter.h"

#include "base/parallel.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    LEAST_RUN_BYTES = 16 << 10,
    SMALL_SORT_BYTES = 4 << 20,
    SAMPLES_PER_RUN = 256
};
/* Small runs reuse their memory and sort faster, and few runs merge faster, so runs start small and
 * grow with the input. Compressing them pays only once they are too many for the page cache. */
enum {
    FIRST_RUN_BYTES = 64 << 20,
    UNCOMPRESSED_BYTES = 512 << 20
};
/* Beside its bytes, what a group costs to handle, for sharing out work. */
enum {
    GROUP_COST = 64
};

typedef struct {
    alignas(64) run filling;
    ld_buf runs; /* run */
    size_t groups, bytes;
    size_t spilled_bytes;
    ld_error error;
} sorter_lane;

struct sorter {
    store_work *work;
    size_t lane_memory;
    bool spilled;
    unsigned lane_count;
    sorter_lane *lanes;
};

sorter *sorter_new(store_work *work, unsigned lanes, size_t memory) {
    sorter *self = g_new(sorter, 1);
    *self = (sorter){work, MAX(memory / lanes, LEAST_RUN_BYTES), false, lanes,
                     g_aligned_alloc0(lanes, sizeof(sorter_lane), alignof(sorter_lane))};
    return self;
}

void sorter_free(sorter *self) {
    sorter_discard_all(self);
    for (sorter_lane *lane = self->lanes; lane < self->lanes + self->lane_count; lane++) {
        run_free(&lane->filling);
        ld_buf_free(&lane->runs);
    }
    g_aligned_free(self->lanes);
    g_free(self);
}

static size_t run_memory(const run *held) {
    return held->groups.size + held->items.size + held->own_filter.size;
}

static void end_run(const sorter *self, sorter_lane *lane, bool spill) {
    if (!lane->filling.bytes)
        return;
    run *filling = &lane->filling;
    run_sort(filling);
    run *ended = LD_BUF_PUSH(&lane->runs, run);
    if (!spill) {
        *ended = *filling;
        *filling = (run){0};
        return;
    }
    run_spill(filling, lane->spilled_bytes > UNCOMPRESSED_BYTES, self->work, ended, &lane->error);
    lane->spilled_bytes += filling->bytes;
    filling->bytes = filling->groups.size = filling->items.size = filling->own_filter.size = 0;
}

static char *write_sized(char *out, ld_span text) {
    memcpy(out, &(uint32_t){(uint32_t)text.size}, sizeof(uint32_t));
    return mempcpy(out + sizeof(uint32_t), text.data, text.size);
}

void sorter_add(sorter *self, unsigned lane_number, ld_span subject, ld_span body) {
    sorter_lane *lane = &self->lanes[lane_number];
    if (lane->error.status)
        return;
    size_t size = 2 * sizeof(uint32_t) + subject.size + body.size;
    LD_BUF_PUSH(&lane->filling.items, ld_sort_item)->key = lane->filling.groups.size;
    write_sized(write_sized(ld_buf_extend(&lane->filling.groups, size), subject), body);
    lane->filling.bytes += size;
    lane->bytes += size;
    lane->groups++;
    if (run_memory(&lane->filling) >
        MIN(self->lane_memory, FIRST_RUN_BYTES + lane->spilled_bytes / 8))
        end_run(self, lane, true);
}

bool sorter_check(const sorter *self, unsigned lane, ld_error *error) {
    return !self->lanes[lane].error.status || ld_fail_as(error, &self->lanes[lane].error);
}

static void finish_lane(void *context, unsigned lane) {
    sorter *self = context;
    /* If the input is too large for memory anyway, the index can make better use of it. */
    end_run(self, &self->lanes[lane], self->spilled);
    run_free(&self->lanes[lane].filling);
}

bool sorter_finish(sorter *self, ld_error *error) {
    size_t waiting = 0;
    for (unsigned lane = 0; lane < self->lane_count; lane++) {
        self->spilled |= self->lanes[lane].runs.size > 0;
        waiting += self->lanes[lane].filling.bytes;
    }
    if (waiting > SMALL_SORT_BYTES)
        ld_run_parallel(self->lane_count, finish_lane, self);
    for (unsigned lane = 0; lane < self->lane_count; lane++) {
        finish_lane(self, lane);
        if (!sorter_check(self, lane, error))
            return false;
    }
    return true;
}

typedef struct {
    size_t bytes, groups, memory;
} sorter_size;

static sorter_size measure(const sorter *self) {
    sorter_size size = {0};
    for (const sorter_lane *lane = self->lanes; lane < self->lanes + self->lane_count; lane++) {
        size.groups += lane->groups;
        size.bytes += lane->bytes;
        for (size_t i = 0; i < LD_BUF_COUNT(&lane->runs, run); i++)
            size.memory += run_memory(&LD_BUF_ITEMS(&lane->runs, run)[i]);
    }
    return size;
}

size_t sorter_bytes(const sorter *self) {
    return measure(self).bytes;
}

size_t sorter_groups(const sorter *self) {
    return measure(self).groups;
}

size_t sorter_memory(const sorter *self) {
    return measure(self).memory;
}

bool sorter_has_spilled(const sorter *self) {
    return self->spilled;
}

void sorter_discard(const sorter *self, ld_span first, ld_span last) {
    for (const sorter_lane *lane = self->lanes; lane < self->lanes + self->lane_count; lane++)
        for (size_t i = 0; i < LD_BUF_COUNT(&lane->runs, run); i++)
            run_discard(&LD_BUF_ITEMS(&lane->runs, run)[i], first, last);
}

void sorter_discard_all(sorter *self) {
    for (sorter_lane *lane = self->lanes; lane < self->lanes + self->lane_count; lane++) {
        for (size_t i = 0; i < LD_BUF_COUNT(&lane->runs, run); i++)
            run_free(&LD_BUF_ITEMS(&lane->runs, run)[i]);
        lane->runs.size = 0;
    }
}

struct sorter_reader {
    run_cursor *cursors;
    size_t cursor_count;
    run_cursor **heap; /* those that have a group, least subject first */
    size_t heap_size;
};

sorter_reader *sorter_reader_new(const sorter *const *sorters, size_t count) {
    ld_buf cursors = {0};
    for (size_t i = 0; i < count; i++) {
        for (unsigned lane = 0; sorters[i] && lane < sorters[i]->lane_count; lane++) {
            const ld_buf *runs = &sorters[i]->lanes[lane].runs;
            for (size_t number = 0; number < LD_BUF_COUNT(runs, run); number++)
                *LD_BUF_PUSH(&cursors, run_cursor) =
                    (run_cursor){.run = &LD_BUF_ITEMS(runs, run)[number]};
        }
    }
    sorter_reader *reader = g_new0(sorter_reader, 1);
    reader->cursors = LD_BUF_ITEMS(&cursors, run_cursor);
    reader->cursor_count = LD_BUF_COUNT(&cursors, run_cursor);
    reader->heap = g_new(run_cursor *, reader->cursor_count);
    return reader;
}

void sorter_reader_free(sorter_reader *reader) {
    for (size_t i = 0; i < reader->cursor_count; i++)
        ld_buf_free(&reader->cursors[i].unpacked);
    g_free(reader->cursors);
    g_free(reader->heap);
    g_free(reader);
}

typedef struct {
    ld_span subject;
    size_t work;
} sample;

static int compare_samples(const void *a, const void *b) {
    return ld_span_compare(((const sample *)a)->subject, ((const sample *)b)->subject);
}

void sorter_split(const sorter_reader *reader, ld_span *bounds, unsigned parts) {
    g_auto(ld_buf) list = {0};
    size_t total = 0;
    for (size_t i = 0; i < reader->cursor_count && parts > 1; i++) {
        const run *source = reader->cursors[i].run;
        size_t marks = run_mark_count(source);
        size_t count = MIN(marks, SAMPLES_PER_RUN);
        size_t work = (source->bytes + marks * GROUP_COST) / count;
        for (size_t number = 0; number < count; number++, total += work)
            *LD_BUF_PUSH(&list, sample) = (sample){run_mark(source, number * marks / count), work};
    }
    const sample *samples = LD_BUF_ITEMS(&list, sample);
    if (total)
        qsort(list.data, LD_BUF_COUNT(&list, sample), sizeof(sample), compare_samples);
    size_t passed = 0;
    for (size_t part = 0, at = 0; part < parts; part++) {
        while (passed < total / parts * part && at + 1 < LD_BUF_COUNT(&list, sample))
            passed += samples[at++].work;
        bounds[part] = part && total ? samples[at].subject : LD_SPAN("");
    }
}

static bool comes_before(const run_cursor *a, const run_cursor *b) {
    return ld_span_compare(group_subject(a->group), group_subject(b->group)) < 0;
}

static void sink(sorter_reader *reader, size_t at) {
    run_cursor **heap = reader->heap;
    run_cursor *sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < reader->heap_size; at = child) {
        child += child + 1 < reader->heap_size && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static void position(sorter_reader *reader, ld_span subject, bool filtered) {
    uint64_t hash = run_hash(subject);
    reader->heap_size = 0;
    for (size_t i = 0; i < reader->cursor_count; i++) {
        run_cursor *cursor = &reader->cursors[i];
        if (filtered && !run_may_have(cursor->run, hash))
            continue;
        run_seek(cursor, subject);
        if (cursor->group)
            reader->heap[reader->heap_size++] = cursor;
    }
    for (size_t at = reader->heap_size / 2; at--;)
        sink(reader, at);
}

void sorter_seek(sorter_reader *reader, ld_span subject) {
    position(reader, subject, false);
}

void sorter_find(sorter_reader *reader, ld_span subject) {
    position(reader, subject, true);
}

const char *sorter_group(const sorter_reader *reader) {
    return reader->heap_size ? reader->heap[0]->group : NULL;
}

void sorter_next(sorter_reader *reader) {
    run_next(reader->heap[0]);
    if (!reader->heap[0]->group)
        reader->heap[0] = reader->heap[--reader->heap_size];
    if (reader->heap_size)
        sink(reader, 0);
}
