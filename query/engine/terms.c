/* The segments' dictionaries, listed as one. */
#include "query/engine/lookup.h"
#include "query/engine/merge.h"

static const struct {
    segment_section section;
    char first_byte; /* of every key, or 0 */
    bool ends_at_nul;
} layouts[] = {
    [BACKEND_WORDS] = {SECTION_TERMS, TERM_WORD, false},
    [BACKEND_STEMS] = {SECTION_TERMS, TERM_STEM, false},
    [BACKEND_TERM_STEMS] = {SECTION_TERMS, TERM_TERM_STEM, false},
    [BACKEND_NAMES] = {SECTION_TERMS, TERM_NAME, true},
    [BACKEND_PROPERTIES] = {SECTION_PROPERTIES, 0, true},
    [BACKEND_NODES] = {SECTION_NODES, 0, false},
};

typedef struct {
    dictionary_cursor entry;
    ld_span term; /* the key, up to any NUL; its data is NULL at the end */
} term_source;

typedef struct {
    call *call;
    backend_term_kind kind;
    term_source *sources;
    ld_buf prefix; /* as keys start */
    ld_buf key;    /* the term being visited, then the key to jump to */
} term_list;

static void settle(const term_list *self, term_source *source, bool moved) {
    ld_span key = source->entry.key;
    if (!moved || !ld_span_starts(key, ld_buf_span(&self->prefix))) {
        source->term = (ld_span){0};
        return;
    }
    const char *nul = layouts[self->kind].ends_at_nul ? memchr(key.data, 0, key.size) : NULL;
    source->term = nul ? (ld_span){key.data, (size_t)(nul - key.data)} : key;
}

static void skip_to(term_list *self, ld_span key) {
    /* A near spelling's next candidate is usually a few keys on. */
    enum {
        STEPS = 8
    };
    for (term_source *source = self->sources; source < self->sources + self->call->scope_count;
         source++) {
        for (int step = 0; source->term.data && ld_span_compare(source->term, key) < 0; step++) {
            call_spend(self->call, step < STEPS ? WORK_KEY : WORK_LOOKUP);
            settle(self, source,
                   step < STEPS ? dictionary_next(&source->entry)
                                : dictionary_seek(&source->entry, key));
            if (step == STEPS)
                break;
        }
    }
}

static uint64_t count_of(const term_list *self, const dictionary_cursor *entry) {
    if (self->kind != BACKEND_PROPERTIES)
        return entry->count;
    return entry->key.data[entry->key.size - 1] == ROW_STATED ? index_property_at(entry).statements
                                                              : 0;
}

/* Puts the least term in `key`, and moves every source past it. */
static bool take_term(term_list *self, uint64_t *count) {
    term_source *end = self->sources + self->call->scope_count, *least = NULL;
    for (term_source *source = self->sources; source < end; source++)
        if (source->term.data && (!least || ld_span_compare(source->term, least->term) < 0))
            least = source;
    if (!least)
        return false;
    self->key.size = *count = 0;
    ld_buf_put_span(&self->key, least->term);
    for (term_source *source = least; source < end; source++)
        while (source->term.data && ld_span_equal(source->term, ld_buf_span(&self->key))) {
            *count += count_of(self, &source->entry);
            settle(self, source, dictionary_next(&source->entry));
        }
    return call_spend(self->call, WORK_KEY + WORK_PROBE * self->call->scope_count);
}

bool local_terms(backend *base, backend_term_kind kind, ld_span prefix, backend_term_visitor *visit,
                 void *context, ld_error *error) {
    g_auto(call) work;
    call_begin(&work, base);
    term_list self = {.call = &work, .kind = kind};
    self.sources = call_alloc(&work, work.scope_count * sizeof *self.sources);
    size_t marked = layouts[kind].first_byte != 0;
    ld_buf_put(&self.prefix, &layouts[kind].first_byte, marked);
    ld_buf_put_span(&self.prefix, prefix);
    for (size_t i = 0; i < work.scope_count; i++) {
        term_source *source = &self.sources[i];
        dictionary_open(&source->entry, work.scopes[i].file, layouts[kind].section);
        settle(&self, source, dictionary_seek(&source->entry, ld_buf_span(&self.prefix)));
    }

    g_auto(ld_buf) jump = {0};
    for (uint64_t count = 0; take_term(&self, &count); jump.size = 0) {
        if (!visit(context, ld_span_from(ld_buf_span(&self.key), marked), count, &jump))
            break;
        if (jump.size) {
            self.key.size = marked;
            ld_buf_put_span(&self.key, ld_buf_span(&jump));
            skip_to(&self, ld_buf_span(&self.key));
        }
    }
    for (size_t i = 0; i < work.scope_count; i++)
        dictionary_close(&self.sources[i].entry);
    ld_buf_free(&self.prefix);
    ld_buf_free(&self.key);
    return call_check(&work, error);
}

bool local_nodes_with_words(backend *self, const tree_word *words, size_t word_count,
                            backend_count_visitor *visit, void *context, ld_error *error) {
    g_auto(call) work;
    call_begin(&work, self);
    g_auto(merge) nodes = merge_new(&work, SECTION_NODES, 0);
    for (size_t i = 0; i < work.scope_count && word_count; i++)
        merge_add(&nodes, lookup_nodes(&work.scopes[i], words, word_count), LD_SPAN(""));
    g_auto(ld_buf) node = {0};
    for (const merge_source *next = merge_next(&nodes); next;) {
        node.size = 0;
        ld_buf_put_span(&node, next->entry.key);
        uint64_t count = 0;
        for (; next && ld_span_equal(next->entry.key, ld_buf_span(&node));
             next = merge_next(&nodes))
            count += next->entry.count;
        if (!visit(context, ld_buf_span(&node), count))
            break;
    }
    return call_check(&work, error);
}
