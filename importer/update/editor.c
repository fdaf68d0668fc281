#include "importer/update/editor.h"

#include "base/table.h"
#include "base/url.h"
#include "base/url_keys.h"
#include "importer/sources/bodies.h"
#include "scan/ordered/pattern.h"
#include "store/sources.h"

enum {
    MOST_LISTED_BYTES = 32 << 20 /* of the triples that were added since the last settling */
};

typedef struct {
    uint32_t slot;
    bool is_dropped;
} edited_source;

struct editor {
    store *target;
    index_change *change;
    const store_snapshot *snapshot;
    pattern_scanner *scanner;
    ld_table sources; /* edited_source */
    ld_table added;   /* triples, as N-Triples */
    bool is_unsettled, has_added_blank;
    ld_buf key, source;
    editor_counts counts;
};

bool editor_put_source(ld_span graph, ld_buf *out, ld_error *error) {
    if (graph.size > LD_URL_MAX_BYTES)
        return ld_fail(error, LD_USAGE, "a graph's name may have at most %d bytes",
                       LD_URL_MAX_BYTES);
    ld_url_put_anonymous(out, graph);
    return true;
}

static void stop_reading(editor *self) {
    g_clear_pointer(&self->scanner, pattern_scanner_free);
    g_clear_pointer(&self->snapshot, store_snapshot_release);
}

bool editor_settle(editor *self, ld_error *error) {
    if (self->snapshot && !self->is_unsettled)
        return true;
    stop_reading(self);
    ld_table_free(&self->added);
    self->is_unsettled = false;
    self->snapshot = index_change_preview(self->change, error);
    if (!self->snapshot)
        return false;
    self->scanner = pattern_scanner_new(self->snapshot);
    return true;
}

editor *editor_new(store *target, const index_options *options, ld_error *error) {
    g_autoptr(editor) self = g_new0(editor, 1);
    self->target = target;
    self->sources = LD_TABLE_OF(edited_source);
    self->change = index_change_new(target, options, error);
    return self->change && editor_settle(self, error) ? g_steal_pointer(&self) : NULL;
}

void editor_free(editor *self) {
    stop_reading(self);
    g_clear_pointer(&self->change, index_change_free);
    ld_table_free(&self->sources);
    ld_table_free(&self->added);
    ld_buf_free(&self->key);
    ld_buf_free(&self->source);
    g_free(self);
}

const store_snapshot *editor_snapshot(const editor *self) {
    return self->snapshot;
}

/* Makes it part of the change. NULL if it may not be. */
static edited_source *edit_source(editor *self, ld_span name, ld_error *error) {
    edited_source *known = ld_table_find(&self->sources, name);
    if (known)
        return known;
    g_autoptr(catalog_txn) txn = catalog_read(self->target, error);
    g_autofree char *source = ld_span_dup(name);
    g_auto(source_record) record = {0};
    if (!txn)
        return NULL;
    if (record_get(txn, source, &record) && (record.url || record.crawled)) {
        ld_fail(error, LD_USAGE,
                "the update would change %s, which is fetched, so its next refresh would undo the "
                "change; write to another graph, or remove that source with lodeseek delete",
                source);
        return NULL;
    }
    int64_t time_us = MAX(g_get_real_time(), record_next_time(txn, source, &record));
    if (!catalog_check(txn, error))
        return NULL;
    known = ld_table_add(&self->sources, name);
    known->slot = index_change_add(self->change, name, INDEX_APPEND, time_us);
    return known;
}

static edited_source *edit_graph(editor *self, ld_span graph, ld_error *error) {
    self->source.size = 0;
    edited_source *source = editor_put_source(graph, &self->source, error)
                                ? edit_source(self, ld_buf_span(&self->source), error)
                                : NULL;
    if (source)
        source->is_dropped = false;
    return source;
}

bool editor_create(editor *self, ld_span graph, ld_error *error) {
    return edit_graph(self, graph, error);
}

static ld_span triple_key(editor *self, const ld_quad *quad) {
    self->key.size = 0;
    ld_put_triple_term(&self->key, quad);
    return ld_buf_span(&self->key);
}

static bool lists_all_added(const editor *self) {
    return ld_table_memory(&self->added) <= MOST_LISTED_BYTES;
}

bool editor_may_have_added(editor *self, const ld_quad *quad) {
    return !lists_all_added(self) || ld_table_find(&self->added, triple_key(self, quad));
}

bool editor_add(editor *self, const ld_quad *quad, ld_error *error) {
    const edited_source *source = edit_graph(self, quad->graph, error);
    if (!source)
        return false;
    if (lists_all_added(self))
        ld_table_add(&self->added, triple_key(self, quad));
    self->is_unsettled = true;
    self->has_added_blank |= ld_node_is_blank(quad->subject) ||
                             (!quad->object.is_literal && ld_node_is_blank(quad->object.text));
    ld_quad triple = {quad->subject, quad->predicate, quad->object, LD_SPAN("")};
    return index_feed_add(index_change_feed(self->change, 0), source->slot, &triple, error);
}

/* One pass over stored statements. */
typedef struct sweep sweep;
struct sweep {
    editor *owner;
    bool (*act)(sweep *self, const ld_quad *quad, ld_span source); /* NULL only looks for one */
    ld_span only, except;                                          /* graphs; either may be empty */
    ld_span destination;
    bool has_found, has_failed;
    ld_error *error;
};

static bool visit_statement(void *context, const ld_quad *quad, ld_span source) {
    sweep *self = context;
    ld_span graph = quad->graph.size ? quad->graph : source;
    if ((self->only.size && !ld_span_equal(graph, self->only)) ||
        ld_span_equal(graph, self->except))
        return true;
    self->has_found = true;
    self->has_failed = self->act && !self->act(self, quad, source);
    return self->act && !self->has_failed;
}

static bool sweep_pattern(sweep *self, triple_pattern pattern) {
    editor *owner = self->owner;
    pattern.with_origins = true;
    return pattern_scan(owner->scanner, &pattern, NULL, visit_statement, self, self->error) &&
           !self->has_failed;
}

static bool sweep_graph(sweep *self) {
    return sweep_pattern(self, (triple_pattern){.source = self->only}) &&
           sweep_pattern(self, (triple_pattern){.graph = self->only});
}

static bool remove_stored(sweep *self, const ld_quad *quad, ld_span name) {
    editor *owner = self->owner;
    const edited_source *source = edit_source(owner, name, self->error);
    owner->is_unsettled = true;
    return source &&
           index_feed_remove(index_change_feed(owner->change, 0), source->slot, quad, self->error);
}

static bool copy_stored(sweep *self, const ld_quad *quad, G_GNUC_UNUSED ld_span source) {
    ld_quad copy = {quad->subject, quad->predicate, quad->object, self->destination};
    return editor_add(self->owner, &copy, self->error);
}

bool editor_remove(editor *self, const ld_quad *quad, ld_error *error) {
    return sweep_pattern(&(sweep){self, remove_stored, .only = quad->graph, .error = error},
                         (triple_pattern){.subject = quad->subject,
                                          .property = quad->predicate,
                                          .object = &quad->object});
}

bool editor_copy(editor *self, ld_span from, ld_span to, ld_error *error) {
    return editor_create(self, to, error) &&
           sweep_graph(
               &(sweep){self, copy_stored, .only = from, .destination = to, .error = error});
}

static bool has_source(editor *self, ld_span name, bool *exists, ld_error *error) {
    const edited_source *edited = ld_table_find(&self->sources, name);
    g_autoptr(catalog_txn) txn = catalog_read(self->target, error);
    store_source stored;
    *exists = edited ? !edited->is_dropped
                     : txn && store_source_get(txn, name, &stored) && !stored.removed;
    return txn && catalog_check(txn, error);
}

bool editor_has_graph(editor *self, ld_span graph, bool *exists, ld_error *error) {
    sweep search = {self, .only = graph, .error = error};
    bool ok = has_source(self, graph, exists, error) && (*exists || sweep_graph(&search));
    *exists |= search.has_found;
    return ok;
}

static bool drop_source(editor *self, ld_span name, ld_error *error) {
    edited_source *source = edit_source(self, name, error);
    if (source)
        source->is_dropped = true;
    return source;
}

bool editor_clear(editor *self, ld_span graph, bool drops, ld_error *error) {
    bool is_source = false;
    return sweep_graph(&(sweep){self, remove_stored, .only = graph, .error = error}) &&
           has_source(self, graph, &is_source, error) &&
           (!drops || !is_source || drop_source(self, graph, error));
}

static bool list_empty_source(void *names, ld_span name, const store_source *source) {
    if (!source->quads)
        ld_table_add(names, name);
    return true;
}

/* Sources that had statements have just joined the change, so only the empty ones remain to add. */
static bool drop_all_sources(editor *self, ld_error *error) {
    g_auto(ld_table) empty = {0};
    catalog_txn *txn = catalog_read(self->target, error);
    if (!txn)
        return false;
    store_sources_scan(txn, LD_SPAN(""), LD_SPAN(""), list_empty_source, &empty);
    bool ok = catalog_check(txn, error);
    catalog_end(txn);
    for (size_t i = 0; ok && i < ld_table_count(&empty); i++)
        ok = drop_source(self, ld_table_text(&empty, ld_table_record_at(&empty, i)), error);
    for (size_t i = 0; i < ld_table_count(&self->sources); i++)
        ((edited_source *)ld_table_record_at(&self->sources, i))->is_dropped = true;
    return ok;
}

bool editor_clear_all(editor *self, bool spares_unnamed, bool drops, ld_error *error) {
    ld_span spared = spares_unnamed ? LD_SPAN(UNNAMED_GRAPH) : LD_SPAN("");
    return sweep_pattern(&(sweep){self, remove_stored, .except = spared, .error = error},
                         (triple_pattern){0}) &&
           (!drops || drop_all_sources(self, error));
}

static void forget_source(const editor *self, catalog_txn *txn, const char *name) {
    store_source stored;
    store_source_get(txn, ld_span_of(name), &stored);
    stored.removed = true;
    stored.incomplete = false;
    store_source_put(txn, ld_span_of(name), &stored);
    g_auto(source_record) record = {0};
    if (record_get(txn, name, &record)) {
        record_delete(txn, name, &record);
        body_forget(self->target, name);
    }
}

static void keep_history(void *context, catalog_txn *txn) {
    editor *self = context;
    if (self->has_added_blank)
        index_note_shared_blanks(txn);
    for (size_t i = 0; i < ld_table_count(&self->sources); i++) {
        const edited_source *source = ld_table_record_at(&self->sources, i);
        const index_outcome *outcome = index_change_outcome(self->change, source->slot);
        g_autofree char *name = ld_span_dup(ld_table_text(&self->sources, source));
        history_event event = {.time_us = g_get_real_time(),
                               .quads = (int64_t)outcome->quads,
                               .added = (int64_t)outcome->added,
                               .removed = (int64_t)outcome->removed};
        if (source->is_dropped && !outcome->quads)
            forget_source(self, txn, name);
        else
            record_note(txn, name, &event, false);
        self->counts.added += outcome->added;
        self->counts.removed += outcome->removed;
    }
}

bool editor_commit(editor *self, editor_counts *counts, ld_error *error) {
    stop_reading(self);
    bool ok = !ld_table_count(&self->sources) ||
              index_change_commit(self->change, keep_history, self, error);
    *counts = self->counts;
    return ok;
}
