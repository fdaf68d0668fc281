#include "scan/terms/ids.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    bool is_known;
    uint32_t first, end;
} doc_range;

struct view_facts {
    doc_range blanks;
    ld_span first_subject, last_subject;
};

bool id_records_equal(const term_record *a, const term_record *b) {
    return a->hash == b->hash && a->size == b->size && !memcmp(a->text, b->text, a->size) &&
           (a->tag == b->tag || (a->tag && b->tag && ld_span_equal(a->tag->text, b->tag->text)));
}

void id_pool_free(id_pool *pool) {
    ld_arena_free(&pool->records);
    ld_table_free(&pool->tags);
    pool->last_tag = NULL;
}

/* Unknown outside the process, so that nobody can prepare texts that collide. */
static uint64_t hash_seed(void) {
    static gsize seed;
    if (g_once_init_enter(&seed))
        g_once_init_leave(&seed, (gsize)g_random_int() << 1 | 1);
    return seed;
}

const literal_tag *id_pool_tag(id_pool *pool, ld_span text) {
    if (!text.size)
        return type_tag(TYPE_STRING);
    if (pool->last_tag && ld_span_equal(text, pool->last_tag->text))
        return pool->last_tag;
    pool->tags.record_size = sizeof(literal_tag);
    literal_tag *tag = ld_table_add(&pool->tags, text);
    if (!tag->type) {
        *tag = literal_tag_of(ld_table_text(&pool->tags, tag));
        if (tag->type == TYPE_LANGUAGE)
            tag->seed = XXH3_64bits_withSeed(text.data, text.size, hash_seed());
    }
    return pool->last_tag = tag;
}

static term_id make_record(ld_arena *arena, id_kind kind, const literal_tag *tag, ld_span text,
                           uint32_t hash) {
    term_record *record = ld_arena_alloc(arena, sizeof *record + text.size);
    *record = (term_record){tag, (uint32_t)text.size, hash};
    if (text.size)
        memcpy(record->text, text.data, text.size);
    return (uint64_t)kind << 62 | (uint64_t)(hash >> 18) << 48 | (uintptr_t)record;
}

term_id id_copy(id_pool *pool, term_id id) {
    if (!id_has_record(id))
        return id;
    const term_record *record = id_record(id);
    return make_record(&pool->records, ID_LASTING,
                       record->tag ? id_pool_tag(pool, record->tag->text) : NULL,
                       (ld_span){record->text, record->size}, record->hash);
}

static term_id new_record(id_space *self, const literal_tag *tag, ld_span text, ld_arena *passing) {
    uint64_t seed = tag && tag->seed ? tag->seed : hash_seed();
    return make_record(passing ? passing : &self->pool.records, passing ? ID_PASSING : ID_LASTING,
                       tag, text, (uint32_t)XXH3_64bits_withSeed(text.data, text.size, seed));
}

bool id_space_open(id_space *self, const store_snapshot *snapshot, ld_error *error) {
    self->snapshot = store_snapshot_retain(snapshot);
    self->first_rows = LD_ARENA_NEW(&self->pool.records, uint32_t, snapshot->view_count + 1);
    self->facts = LD_ARENA_NEW(&self->pool.records, struct view_facts, snapshot->view_count);
    uint64_t next = self->first_rows[0] = 1;
    for (size_t i = 0; i < snapshot->view_count; i++)
        self->first_rows[i + 1] = (uint32_t)(next += snapshot->views[i].row_count);
    return next < UINT32_MAX - 2 ||
           ld_fail(error, LD_LIMIT, "SPARQL cannot query a store of over four billion subjects");
}

void id_space_close(id_space *self) {
    for (size_t i = 0; i < ID_LANES; i++)
        dictionary_close(&self->lanes[i]);
    id_pool_free(&self->pool);
    store_snapshot_release(self->snapshot);
}

term_id id_find_row(id_space *self, ld_span node) {
    const store_view *view;
    uint32_t doc;
    if (!store_find_row(self->snapshot, node, &view, &doc))
        return 0;
    return self->first_rows[view - self->snapshot->views] + doc;
}

term_id id_of_rowless(id_space *self, ld_span node, ld_arena *passing) {
    return new_record(self, NULL, node, passing);
}

/* 0 unless the text is the one that id_term would write. */
static term_id plain_integer(ld_span text) {
    size_t first = text.size && text.data[0] == '-';
    if (text.size == first || text.size - first > 18 || (text.data[first] == '0' && text.size > 1))
        return 0;
    int64_t number = 0;
    for (size_t i = first; i < text.size; i++) {
        if (!g_ascii_isdigit(text.data[i]))
            return 0;
        number = number * 10 + (text.data[i] - '0');
    }
    return id_of_integer(first ? -number : number);
}

term_id id_of_literal(id_space *self, const literal_tag *tag, ld_span text, ld_arena *passing) {
    bool is_integer =
        tag->type == TYPE_INTEGER && tag->text.data == type_tag(TYPE_INTEGER)->text.data;
    term_id id = is_integer ? plain_integer(text) : 0;
    return id ? id : new_record(self, tag, text, passing);
}

term_id id_of_term(id_space *self, const ld_term *term, ld_arena *passing) {
    if (term->is_literal)
        return id_of_literal(self, id_pool_tag(&self->pool, term->tag), term->text, passing);
    term_id row = id_find_row(self, term->text);
    return row ? row : id_of_rowless(self, term->text, passing);
}

term_id id_of_constant(id_space *self, const ld_term *term) {
    g_auto(ld_buf) scratch = {0};
    ld_term stored = *term;
    if (!term->is_literal)
        stored.text = ld_iri_to_node(term->text, &scratch);
    return id_of_term(self, &stored, NULL);
}

static ld_span row_text(id_space *self, term_id row, dictionary_cursor *subjects) {
    size_t view = id_view(self, row);
    const segment *file = self->snapshot->views[view].segment;
    if (subjects->data.segment != file) {
        dictionary_close(subjects);
        dictionary_open(subjects, file, SECTION_SUBJECTS);
    }
    if (dictionary_seek_ordinal(subjects, (uint32_t)row - self->first_rows[view]))
        return subjects->key;
    segment_mark_damaged(file);
    return LD_SPAN("");
}

static ld_span integer_text(int64_t number, ld_arena *arena) {
    enum {
        ROOM = 24
    };
    char *end = (char *)ld_arena_alloc(arena, ROOM) + ROOM, *at = end;
    for (int64_t rest = ABS(number); rest || at == end; rest /= 10)
        *--at = (char)('0' + rest % 10);
    if (number < 0)
        *--at = '-';
    return (ld_span){at, (size_t)(end - at)};
}

ld_term id_term(id_space *self, term_id id, unsigned lane, ld_arena *arena) {
    if (id_has_record(id)) {
        const term_record *record = id_record(id);
        return (ld_term){{record->text, record->size},
                         record->tag ? record->tag->text : LD_SPAN(""),
                         record->tag != NULL};
    }
    if (id_kind_of(id) == ID_INTEGER)
        return (ld_term){integer_text(id_integer(id), arena), type_tag(TYPE_INTEGER)->text, true};
    if (!id)
        return (ld_term){0};
    ld_span text = row_text(self, id, &self->lanes[lane % ID_LANES]);
    return (ld_term){ld_arena_copy(arena, text), LD_SPAN(""), false};
}

/* No byte of UTF-8 is 0xff, so a text that ends with one sorts after all that start like it. */
static doc_range docs_starting(const id_space *self, size_t view, ld_span prefix) {
    g_auto(dictionary_cursor) subjects;
    dictionary_open(&subjects, self->snapshot->views[view].segment, SECTION_SUBJECTS);
    g_auto(ld_buf) after = {0};
    ld_buf_put_span(&after, prefix);
    ld_buf_put_byte(&after, 0xff);
    doc_range docs = {.is_known = true};
    docs.first = dictionary_seek(&subjects, prefix) ? subjects.ordinal : subjects.key_count;
    docs.end =
        dictionary_seek(&subjects, ld_buf_span(&after)) ? subjects.ordinal : subjects.key_count;
    return docs;
}

bool id_row_is_blank(id_space *self, term_id row) {
    size_t view = id_view(self, row);
    doc_range *blanks = &self->facts[view].blanks;
    if (G_UNLIKELY(!blanks->is_known))
        *blanks = docs_starting(self, view, LD_SPAN("_:"));
    uint32_t doc = (uint32_t)row - self->first_rows[view];
    return doc >= blanks->first && doc < blanks->end;
}

static const struct view_facts *with_ends(id_space *self, size_t view) {
    struct view_facts *facts = &self->facts[view];
    if (G_UNLIKELY(!facts->first_subject.data)) {
        facts->first_subject =
            ld_arena_copy(&self->pool.records, row_text(self, self->first_rows[view], self->lanes));
        facts->last_subject = ld_arena_copy(
            &self->pool.records, row_text(self, self->first_rows[view + 1] - 1, self->lanes));
    }
    return facts;
}

/* A segment's rows are sorted, and those of one load's segments do not interleave. */
bool id_rows_order(id_space *self, term_id a, term_id b, int *order) {
    size_t view = id_view(self, a), other = id_view(self, b);
    *order = (a > b) - (a < b);
    if (view == other)
        return true;
    const struct view_facts *x = with_ends(self, view), *y = with_ends(self, other);
    *order = ld_span_compare(x->last_subject, y->first_subject) < 0
                 ? -1
                 : ld_span_compare(y->last_subject, x->first_subject) < 0;
    return *order;
}

bool id_list_rows(id_space *self, ld_span prefix, size_t most, ld_buf *rows) {
    for (size_t view = 0; view < self->snapshot->view_count; view++) {
        doc_range docs = docs_starting(self, view, prefix);
        if (LD_BUF_COUNT(rows, term_id) + (docs.end - docs.first) > most)
            return false;
        for (uint32_t doc = docs.first; doc < docs.end; doc++)
            if (!store_is_deleted(&self->snapshot->views[view], doc))
                ld_buf_put_u64(rows, self->first_rows[view] + doc);
    }
    return true;
}
