/* The query's bare terms, taken together as a name. */
#include "base/text.h"
#include "query/resolve/resolve.h"

ld_span resolution_text(const resolution *self) {
    g_auto(ld_buf) text = {0};
    const char *copied = self->query.data;
    for (size_t i = 0; i < self->terms.count; i++) {
        const bare_term *term = &self->terms.items[i];
        if (!term->is_dropped && !term->respelled.size)
            continue;
        ld_buf_put(&text, copied, (size_t)(term->written.data - copied));
        copied = term->written.data + term->written.size;
        if (!term->is_dropped) {
            ld_buf_printf(&text, term->word_count > 1 ? "\"%.*s\"" : "%.*s",
                          LD_SPAN_ARGS(term->respelled));
            continue;
        }
        /* The hyphen that joined it to the next word must not become a minus. */
        if (!text.size || strchr(" (", text.data[text.size - 1]))
            copied += strspn(copied, "-/'.,");
        if (!text.size || text.data[text.size - 1] == ' ')
            copied += strspn(copied, " ");
    }
    if (copied == self->query.data)
        return self->query;
    ld_buf_put_text(&text, copied);
    return ld_arena_copy(self->access->arena, ld_span_trim(ld_buf_span(&text)));
}

ld_span name_key(session *access, ld_span name) {
    analysis_split(name, &access->words);
    access->scratch.size = 0;
    analysis_name_key(name, &access->words, &access->scratch);
    return ld_arena_copy(access->arena, ld_buf_span(&access->scratch));
}

static ld_span joined_terms(const resolution *self, ld_buf *out) {
    for (size_t i = 0; i < self->terms.count; i++) {
        const bare_term *term = &self->terms.items[i];
        if (term->is_dropped)
            continue;
        ld_buf_put_span(out, term->respelled.size ? term->respelled : term->written);
        ld_buf_put_byte(out, ' ');
    }
    return ld_buf_span(out);
}

static bool repeats_a_word(const resolution *self) {
    for (size_t i = 1; i < self->terms.count; i++)
        for (size_t earlier = 0; self->terms.items[i].can_respell && earlier < i; earlier++)
            if (ld_span_equal(self->terms.items[earlier].folded, self->terms.items[i].folded))
                return true;
    return false;
}

static bool is_borne(session *access, ld_span name) {
    ld_span words = ld_span_of(name_key(access, name).data);
    return session_any(access, (backend_match){session_text(access, TREE_NAME, words), 0});
}

/* A repeated word scores each time, so "Bang Bang Song" would favour any short name with "bang".
 * The name is therefore looked for without the words of a class that follow it. */
static ld_span without_class(const resolution *self) {
    const bare_term *terms = self->terms.items;
    if (is_borne(self->access, self->query))
        return self->query;
    for (size_t at = self->terms.count - 1;
         at > 1 && classes_with_word(self->access, terms[at].words).count; at--) {
        ld_span name = {self->query.data, (size_t)(terms[at].written.data - self->query.data)};
        if (is_borne(self->access, name))
            return ld_span_trim(name);
    }
    return self->query;
}

void resolution_order(const resolution *self, backend_request *request) {
    if (!self->terms.count || self->has_alternatives)
        return;
    g_auto(ld_buf) joined = {0};
    ld_span name = self->has_operator ? joined_terms(self, &joined) : resolution_text(self);
    if (name.data == self->query.data && self->kind == SEARCH_ENTITIES && repeats_a_word(self))
        name = without_class(self);
    request->name_key = name_key(self->access, self->near_name.size ? self->near_name : name);
    tree_word *near = LD_ARENA_NEW(self->access->arena, tree_word, self->word_count);
    uint32_t count = 0;
    for (size_t i = 0; i < self->terms.count; i++) {
        const bare_term *term = &self->terms.items[i];
        for (size_t word = 0; !term->is_dropped && word < term->word_count; word++, count++)
            near[count] = (tree_word){term->words[word].stems, count, term->words[word].typed};
    }
    request->near = near;
    /* A lone phrase has its words together already. */
    request->near_count = self->terms.count > 1 ? count : 0;
}

typedef struct {
    session *access;
    ld_span key;
    span_list found;
} spelling_search;

static bool check_spelling(void *context, ld_span subject, backend_ref row) {
    spelling_search *search = context;
    session *access = search->access;
    backend_rows *rows = session_name_rows(access);
    rows->open(rows, row);
    row_statement statement;
    while (rows->next(rows, &statement) && statement.property.role <= LD_ROLE_TITLE)
        if (ld_span_equal(name_key(access, statement.object.text), search->key))
            span_list_add(&search->found, access->arena, ld_arena_copy(access->arena, subject));
    return session_count_node(access);
}

tree_set entities_spelt(session *access, ld_span name) {
    spelling_search search = {.access = access, .key = name_key(access, name)};
    ld_span words = ld_span_of(search.key.data);
    const tree_node *named = words.size ? session_text(access, TREE_NAME, words)
                                        : words_in_scope(access, NULL, 0, TREE_IN_NAME);
    if (ld_span_trim(name).size)
        session_each(access, (backend_match){named, ROW_NEVER_A_HIT}, check_spelling, &search);
    return span_list_sorted(&search.found);
}
