/* Threads take runs of rows in order, format them side by side, and write in that same order. */
#include "index/export.h"

#include "base/files.h"
#include "base/parallel.h"
#include "index/postings.h"
#include "index/reader.h"

enum {
    RUN_ROWS = 256,
    /* A run with more text than this waits for its turn, and then streams. */
    HELD_BYTES = 4 << 20,
    KNOWN_NODES = 64,
};

typedef struct {
    const store_view *view;
    ld_span source;
    const uint32_t *docs; /* NULL for all */
    uint32_t count;
    int fd;
    ld_error *error;

    atomic_uint next_run;
    atomic_bool failed;
    GMutex lock;
    GCond turned;
    uint32_t writing_run;
} export_job;

typedef struct {
    uint32_t node;
    ld_buf text;
} known_node;

typedef struct {
    export_job *job;
    row_reader *reader;
    uint32_t run;
    ld_buf subject;
    ld_buf out;
    known_node sources[KNOWN_NODES], graphs[KNOWN_NODES]; /* a few recur on every line */
} exporter;

static ld_span recall(row_reader *reader, known_node *known, uint32_t node) {
    known += node % KNOWN_NODES;
    if (known->node != node || !known->text.size) {
        known->node = node;
        known->text.size = 0;
        ld_buf_put_span(&known->text, row_node(reader, node));
    }
    return ld_buf_span(&known->text);
}

static void write_in_turn(exporter *self) {
    export_job *job = self->job;
    g_mutex_lock(&job->lock);
    while (job->writing_run != self->run)
        g_cond_wait(&job->turned, &job->lock);
    g_mutex_unlock(&job->lock);
    if (!job->failed && !(segment_check_reads(job->error) &&
                          ld_write_all(job->fd, ld_buf_span(&self->out), "the export", job->error)))
        job->failed = true;
    self->out.size = 0;
}

static void pass_turn(export_job *job) {
    g_mutex_lock(&job->lock);
    job->writing_run++;
    g_cond_broadcast(&job->turned);
    g_mutex_unlock(&job->lock);
}

static void put_statement(exporter *self, const row_statement *statement) {
    ld_span source = recall(self->reader, self->sources, statement->source);
    if (self->job->source.size && !ld_span_equal(source, self->job->source))
        return;
    ld_quad quad = {ld_buf_span(&self->subject), statement->property.text, statement->object,
                    source};
    if (statement->graph != ROW_NO_NODE)
        quad.graph = recall(self->reader, self->graphs, statement->graph);
    if (statement->node != ROW_NO_NODE)
        quad.object.text = row_node(self->reader, statement->node);
    ld_put_quad(&self->out, &quad);
}

static void put_row(exporter *self, uint32_t doc) {
    const store_view *view = self->job->view;
    if (store_is_deleted(view, doc) || row_flags(view->segment, doc) & ROW_IS_DOCUMENT)
        return;
    uint32_t count = row_open(self->reader, view->segment, doc)->stated_count;
    self->subject.size = 0;
    ld_buf_put_span(&self->subject, row_subject(self->reader));
    row_statement statement;
    for (uint32_t i = 0; i < count && row_next(self->reader, &statement); i++) {
        put_statement(self, &statement);
        if (self->out.size >= HELD_BYTES)
            write_in_turn(self);
    }
}

static void export_runs(void *context, G_GNUC_UNUSED unsigned number) {
    export_job *job = context;
    g_autoptr(row_reader) reader = row_reader_new();
    exporter self = {.job = job, .reader = reader};
    while (!job->failed) {
        self.run = job->next_run++;
        uint64_t first = (uint64_t)self.run * RUN_ROWS;
        if (first >= job->count)
            break;
        for (uint64_t i = first; i < MIN(first + RUN_ROWS, job->count); i++)
            put_row(&self, job->docs ? job->docs[i] : (uint32_t)i);
        write_in_turn(&self);
        pass_turn(job);
    }
    for (size_t i = 0; i < KNOWN_NODES; i++) {
        ld_buf_free(&self.sources[i].text);
        ld_buf_free(&self.graphs[i].text);
    }
    ld_buf_free(&self.subject);
    ld_buf_free(&self.out);
}

static bool export_view(export_job *job, unsigned threads) {
    g_autofree uint32_t *docs = NULL;
    job->count = job->view->row_count;
    if (job->source.size) {
        index_list list = index_term(job->view->segment, TERM_SOURCE, job->source);
        job->count = list.count;
        job->docs = docs = g_new(uint32_t, list.count);
        if (list.count && !postings_decode(list.data, list.count, docs))
            segment_mark_damaged(job->view->segment);
    }
    if (!segment_check_reads(job->error))
        return false;
    g_mutex_init(&job->lock);
    g_cond_init(&job->turned);
    ld_run_parallel(MIN(threads, job->count / RUN_ROWS + 1), export_runs, job);
    g_cond_clear(&job->turned);
    g_mutex_clear(&job->lock);
    return !job->failed;
}

bool index_export(const store_snapshot *snapshot, ld_span source, unsigned threads, int fd,
                  ld_error *error) {
    for (size_t i = 0; i < snapshot->view_count; i++) {
        export_job job = {.view = &snapshot->views[i], .source = source, .fd = fd, .error = error};
        if (!export_view(&job, threads))
            return false;
    }
    return true;
}
