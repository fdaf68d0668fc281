#include "base/budget.h"
#include "scan/triples/stored.h"

static void put_triple(stored_scan *self, uint32_t doc, uint32_t symbol, term_id object) {
    ld_buf_put_u32(&self->subjects, self->source->ids->first_rows[self->view] + doc);
    if (stored_wants(self, PREDICATE))
        ld_buf_put_u64(&self->places[PREDICATE],
                       source_symbol_id(self->source, self->view, symbol));
    if (stored_wants(self, OBJECT))
        ld_buf_put_u64(&self->places[OBJECT], object);
}

static void put_weight(stored_scan *self, uint64_t count) {
    if (!self->starts.size)
        ld_buf_put_u32(&self->starts, 0);
    ld_buf_put_u32(&self->starts, ld_load_u32(self->starts.data + self->starts.size - 4) + count);
}

void stored_put_count(stored_scan *self, uint32_t symbol, uint64_t count) {
    put_triple(self, 0, symbol, 0);
    put_weight(self, count);
}

static term_id id_of_object(stored_scan *self, uint32_t object) {
    if (!stored_wants(self, OBJECT))
        return 0;
    term_id id =
        source_object_id(self->source, self->view, stored_objects(self), object, &self->passing);
    self->work += id_is_row(id) ? STATEMENT_WORK : TERM_WORK;
    return id;
}

void stored_read_tally(stored_scan *self) {
    const uint32_t *counts = LD_BUF_ITEMS(&self->tally, uint32_t);
    size_t size = LD_BUF_COUNT(&self->tally, uint32_t), end = MIN(self->tallied + 64, size);
    for (uint32_t key = (uint32_t)self->tallied; key < end; key++) {
        if (!counts[key] || (stored_wants(self, OBJECT) && key == self->objects.in_row))
            continue;
        put_triple(self, key, key, id_of_object(self, key));
        put_weight(self, counts[key]);
    }
    ld_budget_spend(500);
    self->tallied = end;
}

/* ---- Rows ---- */

/* False once other statements of the same triple can add nothing. */
static bool offer(stored_scan *self, uint32_t doc) {
    const row_entry *at = self->walk.at;
    bool is_named = self->request.in_named_graphs;
    if (!self->ignores_graphs) {
        graph_info *graph = dataset_graph_of(&self->source->graphs, self->view, self->walk.reader,
                                             at->source, at->graph);
        graph->is_known_to_exist = true;
        if (!(is_named ? graph->is_named : graph->is_merged) ||
            (self->graph && graph != self->graph) ||
            graph->last_triple == self->source->triple_serial)
            return true;
        graph->last_triple = self->source->triple_serial;
        if (stored_wants(self, GRAPH))
            ld_buf_put_u64(&self->places[GRAPH], graph->id);
    }
    term_id object = 0;
    if (at->kind == ROW_TEXT && stored_wants(self, OBJECT)) {
        ld_term literal = walk_object(&self->walk);
        object = id_of_term(self->source->ids, &literal, &self->passing);
    } else if (stored_wants(self, OBJECT)) {
        object = id_of_object(
            self, at->object + (at->kind == ROW_NODE ? stored_objects(self)->first_node : 0));
    }
    put_triple(self, doc, at->property, object);
    return is_named && !self->graph;
}

static void read_row(stored_scan *self, uint32_t doc) {
    row_walk *walk = &self->walk;
    for (walk_open(walk, &self->terms, doc); walk_next_triple(walk);) {
        if (self->wants_only_long_literals && walk->at->kind != ROW_TEXT)
            continue;
        self->source->triple_serial++;
        while (offer(self, doc) && walk_next_origin(walk))
            continue;
    }
    self->work += ROW_WORK + walk->reads * STATEMENT_WORK;
    ld_budget_spend(ROW_WORK / 4 + walk->reads * STATEMENT_WORK);
}

/* ---- Columns ---- */

static void read_objects(stored_scan *self, uint32_t doc, column_run run) {
    bool needs_objects = self->terms.object_id != OBJECT_NONE || stored_wants(self, OBJECT);
    uint32_t in_row = needs_objects ? stored_objects(self)->in_row : 0;
    for (bool has_row = false; run.at < run.end; run.at++) {
        uint32_t object = needs_objects ? column_object(&self->column, run.at) : 1;
        ld_term literal;
        if (self->terms.object_id != OBJECT_NONE && object != self->terms.object_id)
            continue;
        if (object != in_row) {
            if (!self->wants_only_long_literals)
                put_triple(self, doc, self->symbol, id_of_object(self, object));
            continue;
        }
        if (!has_row) {
            walk_open(&self->walk, &self->terms, doc);
            self->work += ROW_WORK;
        }
        has_row = true;
        if (walk_next_long_literal(&self->walk, &literal))
            put_triple(self, doc, self->symbol,
                       id_of_term(self->source->ids, &literal, &self->passing));
        else
            segment_mark_damaged(self->objects.file);
    }
}

bool stored_read_block(stored_scan *self, uint32_t block) {
    column_cursor *column = &self->column;
    if (!column_open_block(column, block))
        return false;
    const uint32_t *docs = postings_docs(&column->list);
    for (uint32_t slot = 0; slot < column->list.size; slot++)
        if (!store_is_deleted(stored_view(self), docs[slot]))
            read_objects(self, docs[slot], column_run_at(column, slot));
    self->work += (uint64_t)column->object_count * STATEMENT_WORK;
    ld_budget_spend((uint64_t)column->object_count * STATEMENT_WORK);
    return true;
}

void stored_read_doc(stored_scan *self, uint32_t doc) {
    if (store_is_deleted(stored_view(self), doc))
        return;
    if (self->reading == READ_NOTHING) {
        put_triple(self, doc, self->symbol, 0);
    } else if (self->reading == READ_ROWS) {
        read_row(self, doc);
    } else {
        column_run run = column_find(&self->column, doc);
        self->work += COLUMN_WORK + run.end - run.at;
        ld_budget_spend(COLUMN_WORK / 4 + run.end - run.at);
        read_objects(self, doc, run);
    }
}
