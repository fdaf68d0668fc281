#include "scan/triples/stored.h"

#include "base/budget.h"
#include "scan/triples/tally.h"

enum {
    RUN_BYTES = 64 << 10,
    BRIEF_RUN_TRIPLES = 16,
    COUNTERS_FOR_A_TRIPLE = 16 /* a tally with more would be mostly empty */
};

void stored_scan_clear(stored_scan *self) {
    ld_arena_free(&self->passing);
    ld_arena_free(&self->object_text);
    objects_close(&self->objects);
    walk_free(&self->walk);
    candidates_free(&self->rows);
    ld_buf *buffers[] = {&self->listed, &self->tally, &self->subjects, &self->starts};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        ld_buf_free(buffers[i]);
    for (unsigned place = SUBJECT; place < PLACE_COUNT; place++)
        ld_buf_free(&self->places[place]);
}

void stored_scan_start(stored_scan *self, const scan_request *request,
                       const property_info *property) {
    id_space *ids = self->source->ids;
    const term_id *terms = request->terms;
    self->request = *request;
    self->property = property;
    self->ignores_graphs = source_ignores_graphs(self->source, request);
    self->graph = terms[GRAPH] ? dataset_graph(&self->source->graphs, terms[GRAPH]) : NULL;
    self->links = (index_links){0};
    candidates_end(&self->rows);
    self->docs_left = self->tally.size = self->tallied = 0;
    self->reads_whole_column = self->wants_only_long_literals = false;
    self->next_view = id_is_row(terms[SUBJECT]) ? id_view(ids, terms[SUBJECT]) : 0;
    self->end_view = terms[SUBJECT] ? self->next_view + 1 : ids->snapshot->view_count;
    if ((terms[SUBJECT] && !id_is_row(terms[SUBJECT])) ||
        (terms[GRAPH] && !(self->graph && self->graph->is_named)))
        self->end_view = 0;
    ld_arena_reset(&self->object_text);
    self->object = id_term(ids, terms[OBJECT], OBJECT, &self->object_text);
}

static void open_column(stored_scan *self, const index_property *property) {
    if (self->column_of != property)
        column_open(&self->column, (self->column_of = property)->docs);
}

void stored_count_subjects(stored_scan *self, const scan_request *request,
                           const property_info *property, const term_id *subjects, size_t count,
                           uint32_t *counts) {
    const id_space *ids = self->source->ids;
    stored_scan_start(self, request, property);
    const index_property *here = NULL;
    term_id first = 0, end = 0; /* the rows of its view */
    for (size_t i = 0; i < count; i++) {
        term_id subject = subjects[i];
        if (subject - first >= end - first && id_is_row(subject)) {
            size_t view = id_view(ids, subject);
            first = ids->first_rows[view];
            end = ids->first_rows[view + 1];
            here = &property->in_view[view];
            if (here->statements)
                open_column(self, here);
        }
        column_run run = subject - first < end - first && here->statements
                             ? column_find(&self->column, (uint32_t)(subject - first))
                             : (column_run){0};
        counts[i] = run.end - run.at;
    }
    self->work += count * COLUMN_WORK;
    ld_budget_spend(count * COLUMN_WORK / 4);
}

/* Narrows the candidates to the rows of the graphs in question, if those are far fewer. */
static void require_graphs(stored_scan *self) {
    dataset *graphs = &self->source->graphs;
    bool is_named = self->request.in_named_graphs;
    if (self->ignores_graphs || (is_named && !self->graph) || self->rows.count < RUN_TRIPLES)
        return;
    graph_info **wanted = is_named ? &self->graph : LD_BUF_ITEMS(&graphs->merged, graph_info *);
    uint64_t count = 0;
    self->listed.size = 0;
    for (size_t i = is_named ? 1 : LD_BUF_COUNT(&graphs->merged, graph_info *); i--;) {
        for (const graph_rows *rows = dataset_rows(graphs, wanted[i]); rows; rows = rows->next) {
            if (rows->view != self->view)
                continue;
            if ((count += rows->docs.count) > self->rows.count / 2)
                return;
            *LD_BUF_PUSH(&self->listed, index_list) = rows->docs;
        }
    }
    candidates_require_any(&self->rows, LD_BUF_ITEMS(&self->listed, index_list),
                           LD_BUF_COUNT(&self->listed, index_list));
}

static const index_property *property_here(const stored_scan *self) {
    return self->property ? &self->property->in_view[self->view] : NULL;
}

static bool may_count(const stored_scan *self, unsigned wanted) {
    return self->request.may_count && self->ignores_graphs && !(self->request.wanted & ~wanted);
}

/* With no term but perhaps the property, it answers by counting where that is quicker. */
static bool count_triples(stored_scan *self) {
    const store_view *view = stored_view(self);
    const index_property *property = property_here(self);
    unsigned place = stored_wants(self, SUBJECT)  ? SUBJECT
                     : stored_wants(self, OBJECT) ? OBJECT
                                                  : PREDICATE;
    if (!may_count(self, 1U << place) || (place != PREDICATE && self->request.may_stop_early))
        return false;
    if (property && place == PREDICATE && !view->deleted_count) {
        stored_put_count(self, property->id, property->statements);
        return true;
    }
    if (property && (place != OBJECT ||
                     property->statements < stored_objects(self)->count / COUNTERS_FOR_A_TRIPLE))
        return false;
    if (place == PREDICATE && view->deleted_count && self->request.may_stop_early)
        return false;
    self->listed.size = self->tallied = 0;
    self->work += property ? property->statements * 4 * STATEMENT_WORK : 0;
    tally_view(view, property, place, stored_objects(self), &self->tally, &self->listed);
    /* Long literals are told apart only by their text, so those triples follow one by one. */
    self->wants_only_long_literals = true;
    docs_sort(&self->listed);
    self->docs = LD_BUF_ITEMS(&self->listed, uint32_t);
    self->docs_left = LD_BUF_COUNT(&self->listed, uint32_t);
    return true;
}

/* False if the segment lacks the object. */
static bool choose_reading(stored_scan *self) {
    const index_property *property = property_here(self);
    const ld_term *object = self->request.terms[OBJECT] ? &self->object : NULL;
    self->work += object ? LIST_WORK : 0;
    if (!segment_terms_find(&self->terms, stored_view(self)->segment, property, object,
                            object ? stored_objects(self) : NULL))
        return false;
    bool is_long = object && self->terms.kind == ROW_TEXT;
    self->reading = property && self->ignores_graphs && !is_long ? READ_COLUMN : READ_ROWS;
    self->symbol = property ? property->id : 0;
    if (self->reading == READ_COLUMN)
        open_column(self, property);
    self->wants_only_long_literals = false;
    return true;
}

static void choose_rows(stored_scan *self) {
    if (self->reading == READ_COLUMN && !self->terms.object) {
        self->reads_whole_column = true;
        self->next_block = 0;
        return;
    }
    candidates_reset(&self->rows, stored_view(self));
    candidates_require(&self->rows, &self->terms);
    require_graphs(self);
    /* The candidates have been looked up in the column already. */
    if (self->reading == READ_COLUMN)
        self->reading = READ_NOTHING;
}

static void enter_view(stored_scan *self) {
    const term_id *terms = self->request.terms;
    if ((self->property && !property_here(self)->statements) || !choose_reading(self))
        return;
    if (terms[SUBJECT]) {
        self->only_doc = (uint32_t)terms[SUBJECT] - self->source->ids->first_rows[self->view];
        self->docs = &self->only_doc;
        self->docs_left = 1;
    } else if (terms[OBJECT] && !self->object.is_literal && self->ignores_graphs) {
        self->links = self->terms.links;
        self->reading = READ_NOTHING;
    } else if (terms[OBJECT] || !count_triples(self)) {
        choose_rows(self);
    }
}

static void enter_links(stored_scan *self) {
    const store_view *view = stored_view(self);
    self->symbol = self->links.property_id;
    if (may_count(self, 1U << PREDICATE) && !view->deleted_count) {
        stored_put_count(self, self->symbol, self->links.docs.count);
        return;
    }
    candidates_reset(&self->rows, view);
    candidates_require_any(&self->rows, &self->links.docs, 1);
}

/* Moves to the next rows. False at the end. */
static bool enter_next(stored_scan *self) {
    if (links_next_stated(&self->links, self->terms.file, self->terms.property)) {
        enter_links(self);
    } else if (self->next_view < self->end_view) {
        self->view = self->next_view++;
        enter_view(self);
    } else {
        return false;
    }
    return true;
}

/* False at the end of a run. Counted and single triples never share one. */
static bool go_on(stored_scan *self) {
    if (self->tallied < LD_BUF_COUNT(&self->tally, uint32_t)) {
        stored_read_tally(self);
    } else if (self->starts.size) {
        return false;
    } else if (self->docs_left) {
        self->docs_left--;
        stored_read_doc(self, *self->docs++);
    } else if (self->reads_whole_column) {
        self->reads_whole_column = stored_read_block(self, self->next_block++);
    } else if (candidates_has_more(&self->rows)) {
        self->docs_left = candidates_next(&self->rows, 0, &self->docs);
        self->work += self->rows.work;
        self->rows.work = 0;
    } else {
        return !self->subjects.size && enter_next(self);
    }
    return true;
}

bool stored_scan_next(stored_scan *self, scan_run *run) {
    self->subjects.size = self->starts.size = 0;
    for (unsigned place = PREDICATE; place < PLACE_COUNT; place++)
        self->places[place].size = 0;
    size_t most_bytes = self->passing.held + RUN_BYTES;
    size_t most = self->request.may_stop_early ? BRIEF_RUN_TRIPLES : RUN_TRIPLES;
    while (LD_BUF_COUNT(&self->subjects, uint32_t) < most &&
           (self->passing.held < most_bytes || !self->subjects.size) && ld_budget_spend(2) &&
           go_on(self))
        continue;
    *run = (scan_run){(uint32_t)LD_BUF_COUNT(&self->subjects, uint32_t),
                      LD_BUF_ITEMS(&self->subjects, uint32_t),
                      .starts = self->starts.size ? LD_BUF_ITEMS(&self->starts, uint32_t) : NULL};
    for (unsigned place = PREDICATE; place < PLACE_COUNT; place++)
        run->places[place] = LD_BUF_ITEMS(&self->places[place], term_id);
    return run->count;
}
