#include "index/write/loader.h"

#include "index/postings.h"
#include "index/reader.h"
#include "index/write/screen.h"

enum {
    CACHED_ATOMS = 1 << 14
};

typedef struct {
    const segment *file;
    uint64_t key;
    const atom *atom;
} cached_atom;

typedef struct {
    dictionary_cursor subjects;
    bool ended;
} view_scan;

struct loader {
    const job *work;
    row_reader *rows;
    sorter_reader *input;
    unsigned lane; /* for absorbed_hold */
    view_scan *scans;
    cached_atom *cache; /* spares the lock of the atoms */
    ld_arena visit_arena;
    ld_buf visit_list;
    ld_arena removal_arena;
    ld_buf removals; /* from the subject that is being visited */
    ld_buf scratch;
};

loader *loader_new(const job *work) {
    loader *self = g_new0(loader, 1);
    const store_snapshot *now = &work->draft.now;
    static atomic_uint loaders;
    self->work = work;
    self->lane = loaders++;
    self->rows = row_reader_new();
    self->input = sorter_reader_new((const sorter *[]){work->input}, 1);
    self->cache = g_new0(cached_atom, CACHED_ATOMS);
    self->scans = g_new(view_scan, now->view_count);
    for (size_t i = 0; i < now->view_count; i++) {
        dictionary_open(&self->scans[i].subjects, now->views[i].segment, SECTION_SUBJECTS);
        self->scans[i].ended = !dictionary_next(&self->scans[i].subjects);
    }
    return self;
}

void loader_free(loader *self) {
    for (size_t i = 0; i < self->work->draft.now.view_count; i++)
        dictionary_close(&self->scans[i].subjects);
    g_free(self->scans);
    g_free(self->cache);
    sorter_reader_free(self->input);
    row_reader_free(self->rows);
    ld_arena_free(&self->visit_arena);
    ld_buf_free(&self->visit_list);
    ld_arena_free(&self->removal_arena);
    ld_buf_free(&self->removals);
    ld_buf_free(&self->scratch);
    g_free(self);
}

static bool scan_reaches(view_scan *scan, ld_span subject) {
    /* A large job's next subject is usually a step or two on. */
    for (int steps = 0; !scan->ended; steps++) {
        int order = ld_span_compare(scan->subjects.key, subject);
        if (order >= 0)
            return order == 0;
        scan->ended = !(steps < 4 ? dictionary_next(&scan->subjects)
                                  : dictionary_seek(&scan->subjects, subject));
    }
    return false;
}

static row_place place_of(const store_view *view, uint32_t doc) {
    return (row_place){view, doc, row_flags(view->segment, doc)};
}

row_place loader_find_next(loader *self, ld_span subject) {
    const store_snapshot *now = &self->work->draft.now;
    for (size_t i = 0; i < now->view_count; i++)
        if (scan_reaches(&self->scans[i], subject) &&
            !store_is_deleted(&now->views[i], self->scans[i].subjects.ordinal))
            return place_of(&now->views[i], self->scans[i].subjects.ordinal);
    return (row_place){0};
}

typedef enum {
    CACHE_PROPERTY,
    CACHE_SOURCE,
    CACHE_TAG
} cache_kind;

/* The entry's atom is NULL if it has yet to be filled. */
static cached_atom *cache_entry(loader *self, const segment *file, cache_kind kind, uint64_t id) {
    uint64_t key = id * 3 + kind;
    cached_atom *entry = &self->cache[(key + (uintptr_t)file) % CACHED_ATOMS];
    if (entry->file != file || entry->key != key)
        *entry = (cached_atom){file, key, NULL};
    return entry;
}

static const atom *cached(loader *self, cached_atom *entry, ld_span text) {
    return entry->atom ? entry->atom : (entry->atom = atom_of(self->work->atoms, text));
}

/* Walks a stored row. */
typedef struct {
    const segment *file;
    row_statement stored;
    uint32_t source, graph; /* of `origin` */
    const origin *origin;
} row_walk;

static row_walk walk_row(loader *self, const segment *file, uint32_t doc) {
    row_open(self->rows, file, doc);
    return (row_walk){.file = file, .source = ROW_NO_NODE};
}

static void read_origin(loader *self, row_walk *walk, ld_arena *arena) {
    walk->source = walk->stored.source;
    walk->graph = walk->stored.graph;
    cached_atom *source = cache_entry(self, walk->file, CACHE_SOURCE, walk->source);
    origin *from = LD_ARENA_NEW(arena, origin, 1);
    from->source =
        source->atom ? source->atom : cached(self, source, row_node(self->rows, walk->source));
    if (walk->graph != ROW_NO_NODE)
        from->graph = ld_arena_copy(arena, row_node(self->rows, walk->graph));
    walk->origin = from;
}

static bool walk_next(loader *self, row_walk *walk, ld_arena *arena, statement *fact) {
    const row_statement *stored = &walk->stored;
    if (!row_next(self->rows, &walk->stored))
        return false;
    if (!walk->origin || stored->source != walk->source || stored->graph != walk->graph)
        read_origin(self, walk, arena);
    ld_term object = stored->object;
    ld_span text =
        ld_arena_copy(arena, object.is_literal ? object.text : row_node(self->rows, stored->node));
    *fact = (statement){.origin = walk->origin,
                        .text = text.data,
                        .size = (uint32_t)text.size,
                        .flavour = (uint8_t)stored->property.flavour,
                        .is_literal = object.is_literal};
    fact->property =
        cached(self, cache_entry(self, walk->file, CACHE_PROPERTY, stored->property_id),
               stored->property.text);
    /* A tag's text lies in the mapped segment, so its address serves as its id. */
    if (object.tag.size)
        fact->tag = cached(
            self, cache_entry(self, walk->file, CACHE_TAG, (uintptr_t)object.tag.data), object.tag);
    return true;
}

void loader_read(loader *self, row_place place, ld_arena *arena, ld_buf *list) {
    row_walk walk = walk_row(self, place.view->segment, place.doc);
    for (statement fact; walk_next(self, &walk, arena, &fact);)
        *LD_BUF_PUSH(list, statement) = fact;
}

static const char *input_group(const loader *self, ld_span subject) {
    const char *group = sorter_group(self->input);
    return group && ld_span_equal(group_subject(group), subject) ? group : NULL;
}

static GMutexLocker *hold_input(const loader *self) {
    return self->work->absorbed ? absorbed_hold(self->work->absorbed, self->lane) : NULL;
}

/* Appends the input that became this row, and returns the flags that it asked for. */
static uint8_t read_absorbed(loader *self, const segment *file, uint32_t doc, ld_arena *arena,
                             ld_buf *list) {
    row_walk walk = walk_row(self, file, doc);
    for (statement fact; walk_next(self, &walk, arena, &fact);)
        if (fact.flavour == ROW_STATED || fact.flavour == ROW_CLAIMED)
            *LD_BUF_PUSH(list, statement) = fact;
    return row_flags(file, doc) & ROW_USED;
}

bool loader_input_has(loader *self, ld_span subject) {
    g_autoptr(GMutexLocker) held = hold_input(self);
    segment *file = NULL;
    uint32_t doc = 0;
    if (held && absorbed_find(self->work->absorbed, subject, &file, &doc))
        return file && row_open(self->rows, file, doc)->statement_count > 0;
    sorter_find(self->input, subject);
    for (const char *group; (group = input_group(self, subject)); sorter_next(self->input))
        if (feed_group_applies(group, self->work->slots))
            return true;
    return false;
}

uint8_t loader_read_input(loader *self, ld_span subject, ld_arena *arena, ld_buf *list) {
    uint8_t flags = 0;
    g_autoptr(GMutexLocker) held = hold_input(self);
    segment *file = NULL;
    uint32_t doc = 0;
    if (held && absorbed_find(self->work->absorbed, subject, &file, &doc))
        return file ? read_absorbed(self, file, doc, arena, list) : 0;
    sorter_find(self->input, subject);
    for (const char *group; (group = input_group(self, subject)); sorter_next(self->input))
        if (!feed_group_removes(group))
            flags |= feed_unpack(group, self->work->atoms, self->work->slots, arena, list);
    return flags;
}

void loader_read_removals(loader *self, ld_span subject, ld_arena *arena, ld_buf *list) {
    list->size = 0;
    if (!self->work->has_removals)
        return;
    sorter_find(self->input, subject);
    for (const char *group; (group = input_group(self, subject)); sorter_next(self->input))
        if (feed_group_removes(group))
            feed_unpack(group, self->work->atoms, self->work->slots, arena, list);
    statements_sort(list, 0, &self->scratch);
}

void loader_visit_linkers(loader *self, ld_span node, linker_visitor *visit, void *context) {
    const store_snapshot *now = &self->work->draft.now;
    for (const store_view *view = now->views; view && view < now->views + now->view_count; view++) {
        g_auto(dictionary_cursor) names;
        dictionary_open(&names, view->segment, SECTION_SUBJECTS);
        for (index_links links = index_links_find(view->segment, node); index_links_next(&links);) {
            self->scratch.size = 0;
            uint32_t *docs = ld_buf_extend(&self->scratch, links.docs.count * sizeof *docs);
            bool is_sound = postings_decode(links.docs.data, links.docs.count, docs);
            for (uint32_t i = 0; is_sound && i < links.docs.count; i++)
                if (dictionary_seek_ordinal(&names, docs[i]) && !store_is_deleted(view, docs[i]))
                    visit(context, names.key);
        }
    }
}

/* Of an absorbed row, every stated statement is input. */
static bool visit_stored(loader *self, row_walk walk, bool is_input, statement_visitor *visit,
                         void *context) {
    for (statement fact; walk_next(self, &walk, &self->visit_arena, &fact);) {
        if (fact.flavour != ROW_STATED)
            break;
        bool stays = is_input || (!fact.origin->source->replaced &&
                                  !statements_contain(&self->removals, &fact));
        if (stays && !visit(context, &fact))
            return false;
        if (self->visit_arena.held > 1 << 20) {
            ld_arena_free(&self->visit_arena);
            walk.origin = NULL;
        }
    }
    return true;
}

static uint8_t visit_all(loader *self, ld_span subject, statement_visitor *visit, void *context) {
    row_place place = {0};
    ld_arena_reset(&self->visit_arena);
    if (store_find_row(&self->work->draft.now, subject, &place.view, &place.doc)) {
        place = place_of(place.view, place.doc);
        ld_arena_reset(&self->removal_arena);
        loader_read_removals(self, subject, &self->removal_arena, &self->removals);
        if (!visit_stored(self, walk_row(self, place.view->segment, place.doc), false, visit,
                          context))
            return 0;
    }
    g_autoptr(GMutexLocker) held = hold_input(self);
    segment *file = NULL;
    uint32_t doc = 0;
    if (held && absorbed_find(self->work->absorbed, subject, &file, &doc)) {
        if (file && !visit_stored(self, walk_row(self, file, doc), true, visit, context))
            return 0;
        return (place.flags | (file ? row_flags(file, doc) : 0)) & ROW_USED;
    }
    sorter_find(self->input, subject);
    for (const char *group; (group = input_group(self, subject)); sorter_next(self->input)) {
        if (feed_group_removes(group))
            continue;
        ld_arena_reset(&self->visit_arena);
        self->visit_list.size = 0;
        place.flags |= feed_unpack(group, self->work->atoms, self->work->slots, &self->visit_arena,
                                   &self->visit_list);
        for (size_t i = 0; i < statements_count(&self->visit_list); i++) {
            const statement *fact = statements_at(&self->visit_list, i);
            if (fact->flavour == ROW_STATED && !visit(context, fact))
                return 0;
        }
    }
    return place.flags & ROW_USED;
}

typedef struct {
    const screen *screen;
    ld_span subject;
    statement_visitor *visit;
    void *context;
} screened_visit;

static bool visit_unless_withheld(void *context, const statement *fact) {
    const screened_visit *self = context;
    return screen_withholds(self->screen, self->subject, fact) || self->visit(self->context, fact);
}

uint8_t loader_visit(loader *self, ld_span subject, statement_visitor *visit, void *context) {
    screened_visit screened = {self->work->screen, subject, visit, context};
    return screened.screen ? visit_all(self, subject, visit_unless_withheld, &screened)
                           : visit_all(self, subject, visit, context);
}
