/* Each segment gives its candidates, those are merged by subject, and each row is then walked. */
#include "scan/ordered/pattern.h"

#include "base/damage.h"
#include "scan/rows/candidates.h"
#include "scan/rows/merge.h"
#include "scan/rows/walk.h"

enum {
    ROW_STEPS = 100,     /* to find and open a row */
    SEGMENT_STEPS = 100, /* to look up a pattern's terms */
    NANOSECONDS_FOR_A_STEP = 20
};

/* A pattern as one segment knows it. */
typedef struct {
    const store_view *view;
    index_property property;
    segment_terms terms;
    uint32_t source, graph; /* ordinals of nodes, or ROW_NO_NODE for any */
    candidates rows;
} segment_part;

struct pattern_scanner {
    const store_snapshot *snapshot;
    pattern_work work;
    segment_part *parts; /* for each view */
    key_merge subjects;
    object_reader objects;
    row_walk walk;
    ld_buf source, graph;
};

pattern_scanner *pattern_scanner_new(const store_snapshot *snapshot) {
    pattern_scanner *self = g_new0(pattern_scanner, 1);
    self->snapshot = store_snapshot_retain(snapshot);
    self->parts = g_new0(segment_part, snapshot->view_count);
    self->subjects.sources = g_new(merge_source, snapshot->view_count);
    return self;
}

void pattern_scanner_free(pattern_scanner *self) {
    for (size_t i = 0; i < self->snapshot->view_count; i++)
        candidates_free(&self->parts[i].rows);
    g_free(self->parts);
    g_free(self->subjects.sources);
    objects_close(&self->objects);
    walk_free(&self->walk);
    ld_buf_free(&self->source);
    ld_buf_free(&self->graph);
    store_snapshot_release(self->snapshot);
    g_free(self);
}

pattern_work *pattern_scanner_work(pattern_scanner *self) {
    return &self->work;
}

void pattern_copy_set(pattern_copy *copy, const ld_quad *quad) {
    pattern_place *place = &copy->place;
    *place = (pattern_place){quad->subject, quad->predicate, quad->object};
    ld_span *spans[] = {&place->subject, &place->property, &place->object.text, &place->object.tag};
    copy->text.size = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(spans); i++)
        ld_buf_put_span(&copy->text, *spans[i]);
    const char *kept = ld_buf_span(&copy->text).data;
    for (size_t i = 0; i < G_N_ELEMENTS(spans); kept += spans[i++]->size)
        spans[i]->data = kept;
}

/* ---- A pattern in one segment. Each is false if nothing there can match. ---- */

static bool find_terms(pattern_scanner *self, const segment *file, const triple_pattern *pattern,
                       index_property *property, segment_terms *terms) {
    if (self->objects.file != file) {
        objects_close(&self->objects);
        objects_open(&self->objects, file);
    }
    bool has_property = pattern->property.size;
    return (!has_property || index_property_find(file, pattern->property, ROW_STATED, property)) &&
           segment_terms_find(terms, file, has_property ? property : NULL, pattern->object,
                              &self->objects);
}

static bool find_origin(pattern_scanner *self, ld_span name, uint32_t *ordinal) {
    bool is_found = name.size && dictionary_find(&self->objects.nodes, name);
    *ordinal = is_found ? self->objects.nodes.ordinal : ROW_NO_NODE;
    return is_found || !name.size;
}

static bool open_part(pattern_scanner *self, size_t view, const triple_pattern *pattern) {
    segment_part *part = &self->parts[view];
    part->view = &self->snapshot->views[view];
    return find_terms(self, part->view->segment, pattern, &part->property, &part->terms) &&
           find_origin(self, pattern->source, &part->source) &&
           find_origin(self, pattern->graph, &part->graph);
}

static void require_origin(segment_part *part, index_term_kind kind, ld_span name) {
    if (!name.size)
        return;
    index_list docs = index_term(part->view->segment, kind, name);
    candidates_require_any(&part->rows, &docs, 1);
}

static bool choose_rows(pattern_scanner *self, size_t view, const triple_pattern *pattern) {
    segment_part *part = &self->parts[view];
    if (!open_part(self, view, pattern))
        return false;
    self->work.used += SEGMENT_STEPS;
    candidates_reset(&part->rows, part->view);
    candidates_require(&part->rows, &part->terms);
    require_origin(part, TERM_SOURCE, pattern->source);
    require_origin(part, TERM_GRAPH, pattern->graph);
    for (size_t i = 0; i < pattern->also_count && part->rows.count; i++) {
        index_property property;
        segment_terms terms;
        if (!find_terms(self, part->view->segment, &pattern->also[i], &property, &terms))
            return false;
        candidates_require(&part->rows, &terms);
    }
    return part->rows.count;
}

/* ---- Scanning ---- */

typedef struct {
    pattern_scanner *scanner;
    const triple_pattern *pattern;
    pattern_visitor *visit;
    void *context;
    bool stopped;
    ld_quad quad;
    ld_span source;
    const segment_part *source_part; /* where `source` was read, */
    uint32_t source_ordinal;         /* and its ordinal there */
} scan;

static ld_span keep_node(row_walk *walk, uint32_t ordinal, ld_buf *buffer) {
    buffer->size = 0;
    if (ordinal != ROW_NO_NODE)
        ld_buf_put_span(buffer, row_node(walk->reader, ordinal));
    return ld_buf_span(buffer);
}

static void offer(scan *self, const segment_part *part) {
    const triple_pattern *pattern = self->pattern;
    pattern_scanner *scanner = self->scanner;
    row_walk *walk = &scanner->walk;
    const row_entry *at = walk->at;
    if (pattern->with_origins || pattern->source.size || pattern->graph.size) {
        if (self->source_part != part || self->source_ordinal != at->source)
            self->source = keep_node(walk, at->source, &scanner->source);
        self->source_part = part;
        self->source_ordinal = at->source;
        self->quad.graph = keep_node(walk, at->graph, &scanner->graph);
    }
    self->quad.predicate = pattern->property.size
                               ? pattern->property
                               : row_symbol_at(part->view->segment, at->property).text;
    self->quad.object = pattern->object ? *pattern->object : walk_object(walk);
    self->stopped = !self->visit(self->context, &self->quad, self->source);
}

static void offer_origins(scan *self, const segment_part *part) {
    row_walk *walk = &self->scanner->walk;
    bool is_any_source = part->source == ROW_NO_NODE;
    for (bool more = is_any_source || walk_seek_source(walk, part->source);
         more && (is_any_source || walk->at->source == part->source);
         more = walk_next_origin(walk)) {
        if (part->graph != ROW_NO_NODE && walk->at->graph != part->graph)
            continue;
        offer(self, part);
        if (self->stopped || !self->pattern->with_origins)
            return;
    }
}

static void scan_row(scan *self, segment_part *part, uint32_t doc, ld_span subject,
                     const pattern_place *from) {
    pattern_work *work = &self->scanner->work;
    row_walk *walk = &self->scanner->walk;
    self->quad.subject = subject;
    walk_open(walk, &part->terms, doc);
    if (from)
        walk_resume(walk, from->property, &from->object);
    while (!self->stopped && walk_next_triple(walk) && ld_budget_spend(10))
        offer_origins(self, part);
    work->used += ROW_STEPS + walk->reads;
    self->stopped |= pattern_work_is_spent(work);
}

/* NULL unless the subject has a row that may match. */
static segment_part *find_subject(pattern_scanner *self, const triple_pattern *pattern,
                                  ld_span subject, uint32_t *doc) {
    const store_view *view = NULL;
    self->work.used += ROW_STEPS / 4;
    if (!store_find_row(self->snapshot, subject, &view, doc))
        return NULL;
    size_t index = (size_t)(view - self->snapshot->views);
    return open_part(self, index, pattern) ? &self->parts[index] : NULL;
}

static void scan_subject(scan *self, ld_span subject, const pattern_place *from) {
    uint32_t doc = 0;
    segment_part *part = find_subject(self->scanner, self->pattern, subject, &doc);
    if (part)
        scan_row(self, part, doc, subject, from);
}

static size_t next_rows(void *part, uint32_t from, const uint32_t **docs) {
    return candidates_next(&((segment_part *)part)->rows, from, docs);
}

static void scan_after(scan *self, ld_span after) {
    pattern_scanner *scanner = self->scanner;
    for (size_t i = 0; i < scanner->snapshot->view_count; i++)
        if (choose_rows(scanner, i, self->pattern))
            key_merge_add(&scanner->subjects, scanner->snapshot->views[i].segment, SECTION_SUBJECTS,
                          after, next_rows, &scanner->parts[i]);
    for (const merge_source *row; !self->stopped && (row = key_merge_next(&scanner->subjects));)
        scan_row(self, row->context, row->entry.ordinal, row->entry.key, NULL);
    key_merge_clear(&scanner->subjects);
    for (size_t i = 0; i < scanner->snapshot->view_count; i++) {
        scanner->work.used += scanner->parts[i].rows.work / NANOSECONDS_FOR_A_STEP;
        scanner->parts[i].rows.work = 0;
    }
}

static bool is_whole(ld_error *error) {
    return ld_damage_check(error) && ld_budget_check(error);
}

bool pattern_scan(pattern_scanner *self, const triple_pattern *pattern, const pattern_place *from,
                  pattern_visitor *visit, void *context, ld_error *error) {
    scan state = {self, pattern, visit, context, .quad.graph = LD_SPAN(""), .source = LD_SPAN("")};
    ld_span after = from ? from->subject : LD_SPAN("");
    int order = pattern->subject.size ? ld_span_compare(pattern->subject, after) : 0;
    if (order > 0)
        scan_subject(&state, pattern->subject, NULL);
    else if (order == 0 && after.size && from->property.size)
        scan_subject(&state, after, from);
    if (!pattern->subject.size && !state.stopped)
        scan_after(&state, after);
    return is_whole(error);
}

/* ---- Estimating ---- */

static uint64_t count_in_row(pattern_scanner *self, const triple_pattern *pattern) {
    uint32_t doc = 0;
    const segment_part *part = find_subject(self, pattern, pattern->subject, &doc);
    if (!part)
        return 0;
    walk_open(&self->walk, &part->terms, doc);
    return walk_count(&self->walk);
}

bool pattern_estimate(pattern_scanner *self, const triple_pattern *pattern, uint64_t *estimate,
                      ld_error *error) {
    triple_pattern terms = {pattern->subject, pattern->property, .object = pattern->object};
    *estimate = terms.subject.size ? count_in_row(self, &terms) : 0;
    for (size_t i = 0; !terms.subject.size && i < self->snapshot->view_count; i++)
        if (open_part(self, i, &terms))
            *estimate += candidates_estimate(&self->parts[i].rows, self->parts[i].view,
                                             &self->parts[i].terms);
    return is_whole(error);
}
