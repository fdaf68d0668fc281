#include "scan/rows/candidates.h"

#include "base/budget.h"
#include "index/column.h"

enum {
    FIRST_WINDOW_DOCS = 128, /* that are expected in it */
    MOST_WINDOW_DOCS = 16384,
    SAMPLED_DOCS = 256,
    TELLING_WORDS = 8,    /* of a literal, whose lists are looked up */
    NARROWING_WORDS = 3,  /* of those, whose lists are used */
    DOCS_FOR_A_SEEK = 16, /* that are read in order for the cost of seeking one */
    /* Costs, in about nanoseconds. */
    LIST_WORK = 100,
    READ_WORK = 4,
    PROBE_WORK = 40
};

typedef struct {
    uint64_t count;
    size_t first_list, list_count;
    bool is_word;
    uint32_t
        object; /* unless it is OBJECT_NONE, the list is a column in which a doc must have it */
} condition;

void candidates_free(candidates *self) {
    ld_buf_free(&self->conditions);
    ld_buf_free(&self->lists);
    ld_buf_free(&self->docs);
    analysis_words_free(&self->words);
}

void candidates_reset(candidates *self, const store_view *view) {
    self->view = view;
    self->count = self->end = view->row_count;
    self->conditions.size = self->lists.size = 0;
    self->width = self->examined = self->from = 0;
}

/* ---- Conditions ---- */

static size_t condition_count(const candidates *self) {
    return LD_BUF_COUNT(&self->conditions, condition);
}

static size_t list_count(const candidates *self) {
    return LD_BUF_COUNT(&self->lists, index_list);
}

/* It has the lists from `first_list` on. Conditions are kept shortest first. */
static void add_condition(candidates *self, size_t first_list, bool is_word, uint32_t object) {
    condition added = {0, first_list, list_count(self) - first_list, is_word, object};
    for (size_t i = first_list; i < list_count(self); i++)
        added.count += LD_BUF_ITEMS(&self->lists, index_list)[i].count;
    self->count = MIN(self->count, added.count);
    condition *place = LD_BUF_PUSH(&self->conditions, condition);
    for (; place > LD_BUF_ITEMS(&self->conditions, condition) && place[-1].count > added.count;
         place--)
        place[0] = place[-1];
    *place = added;
}

static void require_list(candidates *self, index_list list, bool is_word, uint32_t object) {
    *LD_BUF_PUSH(&self->lists, index_list) = list;
    add_condition(self, list_count(self) - 1, is_word, object);
}

void candidates_require_any(candidates *self, const index_list *lists, size_t count) {
    size_t first_list = list_count(self);
    for (size_t i = 0; i < count; i++)
        if (lists[i].count)
            *LD_BUF_PUSH(&self->lists, index_list) = lists[i];
    add_condition(self, first_list, false, OBJECT_NONE);
}

/* Literals are not indexed whole, so this gives the lists of some words, the shortest first. */
static size_t find_word_lists(candidates *self, ld_span text, index_list lists[TELLING_WORDS]) {
    const segment *file = self->view->segment;
    analysis_words *words = &self->words;
    analysis_split(text, words);
    size_t count = 0;
    for (size_t i = 0; i < words->count; i += words->count / TELLING_WORDS + 1) {
        index_list list = index_term(file, TERM_STEM, analysis_stem(analysis_word_text(words, i)));
        size_t place = count++;
        for (; place && lists[place - 1].count > list.count; place--)
            lists[place] = lists[place - 1];
        lists[place] = list;
    }
    if (!count)
        lists[count++] = index_term(file, TERM_STEM, LD_SPAN(""));
    return count;
}

static void require_literal(candidates *self, const segment_terms *terms) {
    const index_property *property = terms->property;
    index_list lists[TELLING_WORDS];
    size_t count = find_word_lists(self, terms->object->text, lists);
    if (property && terms->kind == ROW_LITERAL)
        count = lists[0].count < property->docs.count / DOCS_FOR_A_SEEK;
    for (size_t i = 0; i < MIN(count, (size_t)NARROWING_WORDS); i++)
        require_list(self, lists[i], true, OBJECT_NONE);
    if (property)
        require_list(self, property->docs, false, terms->object_id);
}

void candidates_require(candidates *self, const segment_terms *terms) {
    if (terms->object && terms->object->is_literal) {
        require_literal(self, terms);
    } else if (terms->object) {
        size_t first_list = list_count(self);
        for (index_links links = terms->links;
             links_next_stated(&links, terms->file, terms->property);)
            *LD_BUF_PUSH(&self->lists, index_list) = links.docs;
        add_condition(self, first_list, false, OBJECT_NONE);
    } else if (terms->property) {
        require_list(self, terms->property->docs, false, OBJECT_NONE);
    }
}

/* ---- Reading ---- */

static int compare_docs(const void *a, const void *b) {
    return (ld_load_u32(a) > ld_load_u32(b)) - (ld_load_u32(a) < ld_load_u32(b));
}

void docs_sort(ld_buf *docs) {
    uint32_t *items = LD_BUF_ITEMS(docs, uint32_t);
    size_t count = LD_BUF_COUNT(docs, uint32_t), kept = 0;
    if (count > 1)
        qsort(items, count, sizeof *items, compare_docs);
    for (size_t i = 0; i < count; i++)
        if (!kept || items[i] != items[kept - 1])
            items[kept++] = items[i];
    docs->size = kept * sizeof *items;
}

static void open_list(candidates *self, const condition *one, size_t index, column_cursor *cursor) {
    index_list list = LD_BUF_ITEMS(&self->lists, index_list)[one->first_list + index];
    if (one->object == OBJECT_NONE)
        postings_open(&cursor->list, list.data, list.count, one->is_word);
    else
        column_open(cursor, list);
    self->work += LIST_WORK;
}

static inline bool run_has(const column_cursor *column, column_run run, uint32_t object) {
    while (run.at < run.end && column_object(column, run.at) != object)
        run.at++;
    return run.at < run.end;
}

/* Appends the list's docs from `self->from` up to `end`. */
static void read_list(candidates *self, const condition *one, column_cursor *cursor, uint32_t end) {
    postings_cursor *list = &cursor->list;
    bool is_column = one->object != OBJECT_NONE;
    for (uint32_t block = self->from ? postings_find_block(list, self->from) : 0;
         is_column ? column_open_block(cursor, block) : postings_open_block(list, block); block++) {
        const uint32_t *docs = postings_docs(list);
        uint32_t slot = docs[0] < self->from ? postings_gallop(docs, list->size, 0, self->from) : 0;
        uint32_t stop = list->last < end ? list->size : postings_gallop(docs, list->size, 0, end);
        self->examined += stop - MIN(slot, stop);
        if (!is_column && slot < stop)
            ld_buf_put(&self->docs, docs + slot, (stop - slot) * sizeof *docs);
        for (; is_column && slot < stop; slot++)
            if (run_has(cursor, column_run_at(cursor, slot), one->object))
                ld_buf_put_u32(&self->docs, docs[slot]);
        self->work += (uint64_t)list->size * READ_WORK;
        if (list->last >= end - 1)
            break;
    }
}

static void read_window(candidates *self, uint32_t end) {
    const condition *shortest = LD_BUF_ITEMS(&self->conditions, condition);
    self->docs.size = 0;
    if (!condition_count(self)) {
        for (uint32_t doc = self->from; doc < end; doc++)
            ld_buf_put_u32(&self->docs, doc);
        self->examined += end - self->from;
        return;
    }
    for (size_t i = 0; i < shortest->list_count; i++) {
        column_cursor cursor;
        open_list(self, shortest, i, &cursor);
        read_list(self, shortest, &cursor, end);
    }
    if (shortest->list_count > 1)
        docs_sort(&self->docs);
}

/* Moves the docs that meet a condition of one list to the front, and gives their number. */
static size_t probe(candidates *self, const condition *one, uint32_t *docs, size_t count) {
    column_cursor cursor;
    open_list(self, one, 0, &cursor);
    self->work += count * PROBE_WORK;
    size_t kept = 0;
    if (one->object != OBJECT_NONE) {
        for (size_t i = 0; i < count; i++)
            if (run_has(&cursor, column_find(&cursor, docs[i]), one->object))
                docs[kept++] = docs[i];
        return kept;
    }
    postings_hit hits[POSTINGS_BLOCK + KERNEL_SPARE];
    postings_found step = {.taken = 1};
    for (size_t at = 0; at < count && step.taken; at += step.taken) {
        step = postings_find(&cursor.list, docs + at, MIN(count - at, POSTINGS_BLOCK), hits);
        for (uint32_t i = 0; i < step.found; i++)
            docs[kept++] = docs[at + hits[i].index];
    }
    return kept;
}

static size_t next_window(candidates *self) {
    uint64_t work_before = self->work, docs_apart = self->view->row_count / self->count + 1;
    self->width = CLAMP(2 * self->width, FIRST_WINDOW_DOCS * docs_apart,
                        MOST_WINDOW_DOCS * docs_apart * MAX(list_count(self) / POSTINGS_BLOCK, 1));
    uint32_t end = (uint32_t)MIN(self->from + self->width, self->end);
    read_window(self, end);
    self->from = end;
    uint32_t *docs = LD_BUF_ITEMS(&self->docs, uint32_t);
    size_t count = LD_BUF_COUNT(&self->docs, uint32_t);
    if (self->view->deleted) {
        size_t all = count;
        for (size_t i = count = 0; i < all; i++)
            if (!store_is_deleted(self->view, docs[i]))
                docs[count++] = docs[i];
    }
    for (size_t i = 1; i < condition_count(self) && count; i++) {
        const condition *other = LD_BUF_ITEMS(&self->conditions, condition) + i;
        count = other->list_count == 1 ? probe(self, other, docs, count) : count;
    }
    if (ld_budget_spend((self->work - work_before) / 4))
        return count;
    candidates_end(self);
    return 0;
}

size_t candidates_next(candidates *self, uint32_t from, const uint32_t **docs) {
    size_t count = 0;
    for (self->from = MAX(self->from, from); !count && candidates_has_more(self);)
        count = next_window(self);
    *docs = LD_BUF_ITEMS(&self->docs, uint32_t);
    return count;
}

uint64_t candidates_estimate(candidates *self, const store_view *view, const segment_terms *terms) {
    if (!terms->object)
        return terms->property ? terms->property->statements
                               : segment_summarise(view->segment).statements;
    candidates_reset(self, view);
    candidates_require(self, terms);
    const condition *shortest = LD_BUF_ITEMS(&self->conditions, condition);
    if (condition_count(self) == 1 && shortest->object == OBJECT_NONE && !self->view->deleted)
        return shortest->count;
    uint64_t found = 0;
    while (self->examined < SAMPLED_DOCS && candidates_has_more(self))
        found += next_window(self);
    if (!candidates_has_more(self))
        return found;
    /* The next one might have passed. */
    return (2 * found + 1) * shortest->count / (2 * self->examined) + 1;
}
