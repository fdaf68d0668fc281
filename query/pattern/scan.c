/* The index narrows a pattern to rows, and each row is then searched for the statements. */
#include "query/pattern/scanner.h"

enum {
    ROW_STEPS = 100,   /* to unpack a row */
    QUERY_STEPS = 200, /* to start on the index */
    SHORT_ROW = 400,   /* statements that are quicker to pass by id than to search by text */
    OBJECT_IDS = 16,
};

pattern_scanner *pattern_scanner_new(backend *data) {
    pattern_scanner *self = g_new0(pattern_scanner, 1);
    self->data = data;
    self->rows = data->rows(data);
    return self;
}

void pattern_scanner_free(pattern_scanner *self) {
    ld_arena_free(&self->arena);
    analysis_words_free(&self->words);
    ld_buf_free(&self->subject);
    ld_buf_free(&self->object);
    ld_buf_free(&self->source);
    g_free(self);
}

pattern_work *pattern_scanner_work(pattern_scanner *self) {
    return &self->work;
}

/* Writes spans end to end over the buffer, and points them at their copies. */
static void keep_spans(ld_buf *buffer, ld_span *const *spans, size_t count) {
    buffer->size = 0;
    for (size_t i = 0; i < count; i++)
        ld_buf_put_span(buffer, *spans[i]);
    const char *copy = ld_buf_span(buffer).data;
    for (size_t i = 0; i < count; copy += spans[i++]->size)
        spans[i]->data = copy;
}

static ld_span keep(ld_buf *buffer, ld_span text) {
    keep_spans(buffer, (ld_span *[]){&text}, 1);
    return text;
}

void pattern_copy_set(pattern_copy *copy, const ld_quad *quad) {
    pattern_place *place = &copy->place;
    *place = (pattern_place){quad->subject, quad->predicate, quad->object};
    ld_span *spans[] = {&place->subject, &place->property, &place->object.text, &place->object.tag};
    keep_spans(&copy->text, spans, G_N_ELEMENTS(spans));
}

typedef struct {
    pattern_scanner *scanner;
    const triple_pattern *pattern;
    pattern_visitor *visit;
    void *context;
    bool stopped;
    row_walk walk;
    ld_quad quad;
    uint32_t source_id; /* the last one read in this row, which is in the scanner's buffer */
    uint32_t object_ids[OBJECT_IDS]; /* that the pattern's object had in earlier rows */
    size_t object_id_count;
} scan;

/* Fills in the current statement's source and graph, and says whether the pattern takes them. */
static bool read_origin(scan *self, ld_span *source) {
    const triple_pattern *pattern = self->pattern;
    backend_rows *rows = self->walk.rows;
    const row_statement *at = &self->walk.at;
    if (!pattern->with_origins && !pattern->source.size && !pattern->graph.size)
        return true;
    if (at->source != self->source_id)
        keep(&self->scanner->source, rows->node(rows, self->source_id = at->source));
    *source = ld_buf_span(&self->scanner->source);
    self->quad.graph = at->graph == ROW_NO_NODE ? LD_SPAN("") : rows->node(rows, at->graph);
    return (!pattern->source.size || ld_span_equal(*source, pattern->source)) &&
           (!pattern->graph.size || ld_span_equal(self->quad.graph, pattern->graph));
}

/* The walk is at a statement that has the pattern's terms. */
static void offer(scan *self) {
    const triple_pattern *pattern = self->pattern;
    walk_key key = {self->quad.predicate, &self->quad.object, .past = true};
    ld_span source = LD_SPAN("");
    if (read_origin(self, &source)) {
        self->stopped = !self->visit(self->context, &self->quad, source);
        if (pattern->with_origins) {
            walk_next(&self->walk);
            return;
        }
    } else if (!pattern->source.size || ld_span_equal(source, pattern->source)) {
        walk_next(&self->walk);
        return;
    } else if (ld_span_compare(source, pattern->source) < 0) {
        key.source = pattern->source;
        key.past = false;
    }
    /* Thousands of sources may state one triple. */
    if (!self->stopped && walk_next(&self->walk))
        walk_advance(&self->walk, &key);
}

static bool is_object_id(const scan *self, uint32_t node) {
    for (size_t i = 0; i < MIN(self->object_id_count, (size_t)OBJECT_IDS); i++)
        if (self->object_ids[i] == node)
            return true;
    return false;
}

/* Looking up a node's text costs far more than reading a statement, and a node mostly has the id
 * that it had in an earlier row. False, with the walk at its start, if it has none of those. */
static bool scan_by_object_id(scan *self) {
    const triple_pattern *pattern = self->pattern;
    row_walk *walk = &self->walk;
    if (!self->object_id_count || walk->count > SHORT_ROW)
        return false;
    while (walk_has_more(walk) && (!is_object_id(self, walk->at.node) ||
                                   !ld_span_equal(walk_object(walk).text, pattern->object->text)))
        walk_next(walk);
    if (!walk_has_more(walk)) {
        walk_jump(walk, 0);
        return false;
    }
    self->quad.object = *pattern->object;
    for (uint32_t id = walk->at.node; !self->stopped && walk_has_more(walk);) {
        self->quad.predicate = walk->at.property.text;
        if (walk->at.node == id &&
            (!pattern->property.size || ld_span_equal(self->quad.predicate, pattern->property)))
            offer(self);
        else
            walk_next(walk);
    }
    return true;
}

/* Offers the current statement, or moves on; false if nothing later in the row can match. */
static bool step(scan *self) {
    const triple_pattern *pattern = self->pattern;
    row_walk *walk = &self->walk;
    ld_span property = self->quad.predicate = walk->at.property.text;
    if (pattern->property.size && !ld_span_equal(property, pattern->property))
        return false;
    ld_term object = walk_object(walk);
    int order = pattern->object ? walk_compare_objects(&object, pattern->object) : 0;
    if (order > 0 && pattern->property.size)
        return false;
    if (order) {
        walk_key key = {property, order < 0 ? pattern->object : NULL, .past = order > 0};
        return walk_next(walk) && walk_advance(walk, &key);
    }
    if (pattern->object && !object.is_literal && !is_object_id(self, walk->at.node))
        self->object_ids[self->object_id_count++ % OBJECT_IDS] = walk->at.node;
    object.text = keep(&self->scanner->object, object.text);
    self->quad.object = object;
    offer(self);
    return true;
}

static void scan_by_text(scan *self, const pattern_place *from) {
    const triple_pattern *pattern = self->pattern;
    if (from)
        walk_advance(&self->walk, &(walk_key){.property = from->property, .object = &from->object});
    if (pattern->property.size)
        walk_advance(&self->walk,
                     &(walk_key){.property = pattern->property, .object = pattern->object});
    while (!self->stopped && walk_has_more(&self->walk) && step(self))
        continue;
}

static void scan_row(scan *self, ld_span subject, const backend_row *row,
                     const pattern_place *from) {
    pattern_work *work = &self->scanner->work;
    self->quad.subject = keep(&self->scanner->subject, subject);
    self->source_id = ROW_NO_NODE;
    self->walk = walk_begin(self->scanner->rows, row);
    if (from || !scan_by_object_id(self))
        scan_by_text(self, from);
    work->used += ROW_STEPS + self->walk.reads;
    self->stopped |= pattern_work_is_spent(work);
}

const backend_row *pattern_find_row(pattern_scanner *self, ld_span subject) {
    return self->rows->find(self->rows, subject);
}

static void scan_subject(scan *self, ld_span subject, const pattern_place *from) {
    const backend_row *row = pattern_find_row(self->scanner, subject);
    if (row)
        scan_row(self, subject, row, from);
    else
        self->scanner->work.used += ROW_STEPS / 4;
}

static bool scan_candidate(void *context, ld_span subject, backend_ref ref) {
    scan *self = context;
    backend_rows *rows = self->scanner->rows;
    scan_row(self, subject, rows->open(rows, ref), NULL);
    return !self->stopped;
}

bool pattern_scan(pattern_scanner *self, const triple_pattern *pattern, const pattern_place *from,
                  pattern_visitor *visit, void *context, ld_error *error) {
    scan state = {.scanner = self, .pattern = pattern, .visit = visit, .context = context};
    ld_span after = from ? from->subject : LD_SPAN("");
    int order = pattern->subject.size ? ld_span_compare(pattern->subject, after) : 0;
    if (order > 0)
        scan_subject(&state, pattern->subject, NULL);
    else if (order == 0 && after.size && from->property.size)
        scan_subject(&state, after, from);
    if (pattern->subject.size || state.stopped)
        return true;
    self->work.used += QUERY_STEPS;
    return self->data->each(self->data, pattern_candidates(self, pattern), after, scan_candidate,
                            &state, error);
}
