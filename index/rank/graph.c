/* Every segment lists its subjects and its linked nodes in order, so one merge of these
 * dictionaries brings each subject together with all the links to it. No row is decoded. Each
 * thread merges one range of keys. */
#include "index/rank/graph.h"

#include "base/files.h"
#include "base/parallel.h"
#include "index/postings.h"
#include "index/reader.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* A record ends after the list that takes it past this many numbers. */
    RECORD_NUMBERS = 4096,
    RECORD_HEAD = 2,
    ROWS_PER_THREAD = 1024,
};

/* Whether a symbol's links count. The first thread to meet one works it out for all. */
enum {
    SYMBOL_UNMET,
    SYMBOL_COUNTED,
    SYMBOL_IGNORED
};

typedef struct {
    dictionary_cursor cursor;
    bool lists_nodes; /* otherwise subjects */
    const store_view *view;
    const char *flags;
    atomic_uchar *symbols;
    uint32_t first_row;
} input;

typedef struct {
    const store_snapshot *snapshot;
    store_work *work;
    const index_options *options;
    rank_graph *graph;
    size_t memory; /* for each thread */
    const ld_buf *starts;
    ld_error *errors;
    GPtrArray *symbols; /* for each view */
} merge_job;

typedef struct {
    const merge_job *job;
    ld_error *error;
    ld_buf out;
    int scratch; /* -1 while everything fits in memory */
    size_t spilled;
    ld_buf subject; /* the last entity met */
    uint32_t target;
    size_t record; /* where its record starts in `out`, counted in numbers */
} merger;

static uint32_t *numbers(const merger *self) {
    return (uint32_t *)(void *)self->out.data;
}

static size_t number_count(const merger *self) {
    return self->out.size / sizeof(uint32_t);
}

static bool spill(merger *self) {
    if (self->scratch < 0)
        self->scratch = store_work_scratch(self->job->work, self->error);
    bool written = self->scratch >= 0 && ld_write_all(self->scratch, ld_buf_span(&self->out),
                                                      "a scratch file", self->error);
    self->spilled += self->out.size;
    self->out.size = 0;
    return written;
}

static bool end_record(merger *self) {
    size_t size = number_count(self) - self->record;
    if (size > RECORD_HEAD)
        numbers(self)[self->record + 1] = (uint32_t)(size - RECORD_HEAD);
    else
        self->out.size = self->record * sizeof(uint32_t);
    bool kept = self->out.size < self->job->memory || spill(self);
    self->record = number_count(self);
    return kept;
}

static bool is_entity(const input *from, uint32_t doc) {
    return doc < from->view->row_count && !store_is_deleted(from->view, doc) &&
           !(from->flags[doc] & (ROW_IS_PLACEHOLDER | ROW_IS_PART));
}

static void add_list(merger *self, const input *from, index_list list) {
    if (number_count(self) == self->record)
        ld_buf_put(&self->out, (uint32_t[RECORD_HEAD]){self->target},
                   RECORD_HEAD * sizeof(uint32_t));
    uint32_t *docs = (void *)ld_buf_reserve(&self->out, list.count * sizeof(uint32_t));
    if (!postings_decode(list.data, list.count, docs)) {
        segment_mark_damaged(from->view->segment);
        return;
    }
    size_t kept = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t row = from->first_row + docs[i];
        if (row != self->target && is_entity(from, docs[i]))
            docs[kept++] = row;
    }
    self->out.size += kept * sizeof(uint32_t);
}

static bool is_counted(const input *from, uint32_t id) {
    if (id >= row_symbol_count(from->view->segment))
        return false;
    if (from->symbols[id] == SYMBOL_UNMET) {
        row_symbol symbol = row_symbol_at(from->view->segment, id);
        bool counts =
            (symbol.flavour == ROW_STATED || symbol.flavour == ROW_COPIED) &&
            !(ld_models_keys_of(symbol.text) & (LD_MODEL_BIT(BOOKKEEPING) | LD_MODEL_BIT(KIND)));
        from->symbols[id] = counts ? SYMBOL_COUNTED : SYMBOL_IGNORED;
    }
    return from->symbols[id] == SYMBOL_COUNTED;
}

static bool meet_node(merger *self, const input *from) {
    if (!ld_span_equal(from->cursor.key, ld_buf_span(&self->subject)))
        return true;
    for (index_links links = index_links_at(&from->cursor); index_links_next(&links);) {
        if (is_counted(from, links.property_id))
            add_list(self, from, links.docs);
        if (number_count(self) - self->record > RECORD_NUMBERS && !end_record(self))
            return false;
    }
    return true;
}

static bool meet_subject(merger *self, const input *from) {
    if (!is_entity(from, from->cursor.ordinal))
        return true;
    self->subject.size = 0;
    ld_buf_put_span(&self->subject, from->cursor.key);
    self->target = from->first_row + from->cursor.ordinal;
    return end_record(self) && ld_may_go_on(self->job->options->stop, self->error);
}

/* A subject comes before the nodes that equal it, and those come in order of segment. */
static bool comes_before(const input *a, const input *b) {
    int order = ld_span_compare(a->cursor.key, b->cursor.key);
    return order ? order < 0 : a < b;
}

static void sift_down(input **heap, size_t count, size_t at) {
    input *sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

/* `end` is empty for no end. */
static bool merge(merger *self, input **heap, size_t count, ld_span end) {
    for (size_t at = count / 2; at-- > 0;)
        sift_down(heap, count, at);
    while (count && (!end.size || ld_span_compare(heap[0]->cursor.key, end) < 0)) {
        if (!(heap[0]->lists_nodes ? meet_node(self, heap[0]) : meet_subject(self, heap[0])))
            return false;
        if (!dictionary_next(&heap[0]->cursor))
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
    return end_record(self) && ld_damage_check(self->error);
}

static int compare_keys(const void *a, const void *b) {
    return ld_span_compare(ld_buf_span(a), ld_buf_span(b));
}

/* Where each thread's range starts; the first and the one after the last are empty. A load fills
 * segments with one range of subjects after another, so rows that are evenly spaced are a fair
 * sample. */
static ld_buf *range_starts(const store_snapshot *snapshot, const rank_graph *graph) {
    ld_buf *starts = g_new0(ld_buf, graph->piece_count + 1);
    for (size_t piece = 1, view = 0; piece < graph->piece_count; piece++) {
        uint32_t row = (uint32_t)((uint64_t)graph->row_count * piece / graph->piece_count);
        while (row - graph->first_rows[view] >= snapshot->views[view].row_count)
            view++;
        g_auto(dictionary_cursor) subjects;
        dictionary_open(&subjects, snapshot->views[view].segment, SECTION_SUBJECTS);
        if (dictionary_seek_ordinal(&subjects, row - graph->first_rows[view]))
            ld_buf_put_span(&starts[piece], subjects.key);
    }
    qsort(starts, graph->piece_count, sizeof *starts, compare_keys);
    return starts;
}

static bool merge_range(merger *self, ld_span start, ld_span end) {
    const store_snapshot *snapshot = self->job->snapshot;
    size_t input_count = 2 * snapshot->view_count, count = 0;
    g_autofree input *inputs = g_new(input, input_count);
    g_autofree input **heap = g_new(input *, input_count);
    for (size_t i = 0; i < input_count; i++) {
        input *from = &inputs[i];
        from->lists_nodes = i >= snapshot->view_count;
        size_t view = from->lists_nodes ? i - snapshot->view_count : i;
        from->view = &snapshot->views[view];
        from->first_row = self->job->graph->first_rows[view];
        const segment *file = from->view->segment;
        from->flags = segment_bytes(file, SECTION_ROW_FLAGS, 0, from->view->row_count);
        from->symbols = self->job->symbols->pdata[view];
        dictionary_open(&from->cursor, file, from->lists_nodes ? SECTION_NODES : SECTION_SUBJECTS);
        if (from->flags && dictionary_seek(&from->cursor, start))
            heap[count++] = from;
    }
    bool merged = merge(self, heap, count, end);
    for (size_t i = 0; i < input_count; i++)
        dictionary_close(&inputs[i].cursor);
    return merged;
}

static bool hand_over(merger *self, rank_links *piece) {
    if (self->scratch < 0) {
        if (self->out.size) {
            *piece = (rank_links){numbers(self), numbers(self) + number_count(self), self->out};
            self->out = (ld_buf){0};
        }
        return true;
    }
    if (!spill(self))
        return false;
    const uint32_t *map = mmap(NULL, self->spilled, PROT_READ, MAP_SHARED, self->scratch, 0);
    if (map == MAP_FAILED)
        return ld_fail_errno(self->error, "cannot map a scratch file");
    *piece = (rank_links){.start = map, .end = map + self->spilled / sizeof *map};
    return true;
}

static void read_piece(void *context, unsigned number) {
    const merge_job *job = context;
    merger self = {.job = job, .error = &job->errors[number], .scratch = -1};
    if (merge_range(&self, ld_buf_span(&job->starts[number]),
                    ld_buf_span(&job->starts[number + 1])))
        hand_over(&self, &job->graph->pieces[number]);
    if (self.scratch >= 0)
        close(self.scratch);
    ld_buf_free(&self.out);
    ld_buf_free(&self.subject);
}

static bool number_rows(rank_graph *graph, const store_snapshot *snapshot, ld_error *error) {
    graph->first_rows = g_new(uint32_t, snapshot->view_count);
    for (size_t i = 0; i < snapshot->view_count; i++) {
        graph->first_rows[i] = graph->row_count;
        if (!g_uint_checked_add(&graph->row_count, graph->row_count, snapshot->views[i].row_count))
            return ld_fail(error, LD_LIMIT, "cannot rank more than %u rows", UINT32_MAX);
    }
    return true;
}

bool rank_graph_read(rank_graph *graph, const store_snapshot *snapshot, store_work *work,
                     const index_options *options, size_t memory, ld_error *error) {
    if (!number_rows(graph, snapshot, error))
        return false;
    unsigned count = MIN(options->threads, graph->row_count / ROWS_PER_THREAD + 1);
    graph->piece_count = count;
    graph->pieces = g_new0(rank_links, count);
    g_autofree ld_error *errors = g_new0(ld_error, count);
    g_autofree ld_buf *starts = range_starts(snapshot, graph);
    g_autoptr(GPtrArray) symbols = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < snapshot->view_count; i++)
        g_ptr_array_add(symbols,
                        g_new0(atomic_uchar, row_symbol_count(snapshot->views[i].segment)));
    merge_job job = {snapshot, work, options, graph, memory / count + 1, starts, errors, symbols};
    bool read = ld_damage_check(error);
    if (read)
        ld_run_parallel(count, read_piece, &job);
    for (unsigned i = 0; i < count; i++) {
        ld_buf_free(&starts[i]);
        if (errors[i].status != LD_OK)
            read = ld_fail_as(error, &errors[i]);
    }
    return read;
}

void rank_graph_clear(rank_graph *graph) {
    for (unsigned i = 0; i < graph->piece_count; i++) {
        rank_links *piece = &graph->pieces[i];
        if (piece->start && !piece->held.data)
            munmap((void *)piece->start, (size_t)(piece->end - piece->start) * sizeof(uint32_t));
        ld_buf_free(&piece->held);
    }
    g_free(graph->pieces);
    g_free(graph->first_rows);
}
