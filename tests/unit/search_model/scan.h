/* The judge: every live row's quads in memory, and trees matched against them with no index. */
#pragma once

#include "index/analysis.h"
#include "index/impact.h"
#include "query/tree.h"
#include "store/rows.h"

typedef struct {
    ld_span stem;
    uint32_t position;
} scanned_word;

typedef struct {
    scanned_word *words;
    size_t count;
    ld_span folded; /* the words, with a space between */
} scanned_text;

/* The first of each row stands for its IRI's words, and has no property. */
typedef struct {
    ld_span property, source;
    ld_term object;
    row_flavour flavour;
    index_field field; /* FIELD_COUNT unless it is searchable text */
    scanned_text text; /* of the literal, or of the linked IRI */
    value_line line;
    double number;
} scanned_fact;

typedef struct {
    ld_span subject;
    uint8_t flags;
    scanned_fact *facts;
    size_t count, stated_count;
} scanned_row;

typedef struct {
    ld_arena arena;
    scanned_row *rows; /* in subject order */
    size_t count;
} scan;

/* Declares `fact`. */
#define EACH_FACT(row)                                                                             \
    for (const scanned_fact *fact = (row)->facts; fact < (row)->facts + (row)->count; fact++)

static scanned_text scan_text(ld_arena *arena, ld_span text, bool is_iri) {
    g_auto(analysis_words) words = {0};
    (is_iri ? analysis_split_iri : analysis_split)(text, &words);
    g_auto(ld_buf) key = {0};
    analysis_name_key(LD_SPAN(""), &words, &key);
    scanned_text split = {LD_ARENA_NEW(arena, scanned_word, words.count), words.count,
                          ld_arena_copy(arena, ld_span_of(ld_buf_text(&key)))};
    for (size_t i = 0; i < words.count; i++)
        split.words[i] =
            (scanned_word){ld_arena_copy(arena, analysis_stem(analysis_word_text(&words, i))),
                           words.words[i].position};
    return split;
}

static index_field scan_field(row_symbol property, bool *has_name) {
    if (property.flavour == ROW_COPIED && property.role == LD_ROLE_PREF_LABEL)
        return FIELD_LABEL;
    if (property.flavour == ROW_COPIED && property.role == LD_ROLE_ALT_LABEL)
        return FIELD_ALT_LABEL;
    if (property.flavour != ROW_STATED)
        return property.flavour == ROW_ANCHOR ? FIELD_ANCHOR : FIELD_TEXT;
    if (property.role > (*has_name ? LD_ROLE_ALT_LABEL : LD_ROLE_TITLE))
        return FIELD_TEXT;
    *has_name |= property.role != LD_ROLE_TITLE;
    return property.role == LD_ROLE_ALT_LABEL ? FIELD_ALT_LABEL : FIELD_LABEL;
}

static scanned_row scan_row(ld_arena *arena, row_reader *reader, const segment *file,
                            uint32_t doc) {
    const row_header *header = row_open(reader, file, doc);
    size_t count = header->statement_count + 1;
    scanned_row row = {ld_arena_copy(arena, row_subject(reader)), row_flags(file, doc),
                       LD_ARENA_NEW(arena, scanned_fact, count), count, header->stated_count};
    scanned_fact *fact = row.facts;
    *fact = (scanned_fact){.flavour = ROW_CLAIMED, .field = FIELD_IRI, .line = VALUE_NONE};
    /* A row that is only claimed is not indexed at all. */
    if (!row.stated_count && !(row.flags & (ROW_IS_CLASS | ROW_IS_PROPERTY))) {
        row.count = 0;
        return row;
    }
    fact->text = scan_text(arena, row.subject, true);
    bool has_name = false;
    for (row_statement statement; row_next(reader, &statement);) {
        ld_quad quad;
        ld_span source;
        row_resolve(reader, &statement, &quad, &source);
        bool is_literal = quad.object.is_literal;
        *++fact = (scanned_fact){
            .property = ld_arena_copy(arena, quad.predicate),
            .source = ld_arena_copy(arena, source),
            .object = {ld_arena_copy(arena, quad.object.text), LD_SPAN(""), is_literal},
            .flavour = statement.property.flavour,
            .field = is_literal ? scan_field(statement.property, &has_name) : FIELD_COUNT,
            .text = scan_text(arena, quad.object.text, !is_literal)};
        fact->line = is_literal ? value_of_literal(&quad.object, &fact->number) : VALUE_NONE;
    }
    return row;
}

static int scan_compare_rows(const void *a, const void *b) {
    return ld_span_compare(((const scanned_row *)a)->subject, ((const scanned_row *)b)->subject);
}

static scan scan_store(const store_snapshot *snapshot) {
    scan self = {0};
    self.rows = LD_ARENA_NEW(&self.arena, scanned_row, snapshot->row_count);
    g_autoptr(row_reader) reader = row_reader_new();
    for (const store_view *view = snapshot->views; view < snapshot->views + snapshot->view_count;
         view++)
        for (uint32_t doc = 0; doc < view->row_count; doc++)
            if (!store_is_deleted(view, doc))
                self.rows[self.count++] = scan_row(&self.arena, reader, view->segment, doc);
    qsort(self.rows, self.count, sizeof *self.rows, scan_compare_rows);
    return self;
}

static bool set_has(tree_set set, ld_span item) {
    for (size_t i = 0; i < set.count; i++)
        if (ld_span_equal(set.items[i], item))
            return true;
    return false;
}

/* At any position, if `position` is negative. */
static bool text_has_word(scanned_text text, const tree_word *word, int64_t position) {
    for (size_t i = 0; i < text.count; i++)
        if ((position < 0 || text.words[i].position == position) &&
            set_has(word->stems, text.words[i].stem))
            return true;
    return false;
}

static bool text_has_words(scanned_text text, const tree_word *words, size_t count, bool in_place) {
    for (size_t start = 0; start < (in_place ? text.count : 1); start++) {
        size_t i = 0;
        while (i < count && text_has_word(text, &words[i], in_place ? (int64_t)(start + i) : -1))
            i++;
        if (i == count)
            return true;
    }
    return false;
}

static bool is_own(const scanned_fact *fact, const tree_node *node) {
    return fact->flavour <= (node->stated_only ? ROW_STATED : ROW_COPIED);
}

static bool fact_is_of(const scanned_fact *fact, const tree_node *node) {
    return is_own(fact, node) && set_has(node->properties, fact->property);
}

static bool fact_links(const scanned_fact *fact, const tree_node *node) {
    const tree_link *link = &node->link;
    return !fact->object.is_literal &&
           (node->properties.count ? fact_is_of(fact, node) : is_own(fact, node)) &&
           (set_has(link->objects, fact->object.text) ||
            (link->word_count && text_has_words(fact->text, link->words, link->word_count, false)));
}

static bool fact_has_text(const scanned_row *row, const scanned_fact *fact, const tree_node *node) {
    if (fact->field == FIELD_COUNT ||
        (node->scope == TREE_IN_PROPERTY && !fact_is_of(fact, node)) ||
        (node->scope >= TREE_IN_NAME && fact->field > FIELD_IRI) ||
        (node->scope == TREE_IN_TERM_NAME && !(row->flags & (ROW_IS_CLASS | ROW_IS_PROPERTY))))
        return false;
    if (node->value_positions && node->value_positions != fact->text.count)
        return false;
    if (!node->word_count)
        return fact->object.is_literal && !fact->text.count;
    return text_has_words(fact->text, node->words, node->word_count, node->is_phrase);
}

static bool is_on_site(ld_span iri, ld_span site) {
    ld_span host = ld_iri_host(iri);
    return ld_span_ends(host, site) &&
           (host.size == site.size || host.data[host.size - site.size - 1] == '.');
}

static bool fact_matches(const scanned_row *row, const scanned_fact *fact, const tree_node *node) {
    bool is_stated = fact->flavour == ROW_STATED;
    switch (node->kind) {
    case TREE_WORD:
        return (fact->field != FIELD_COUNT && text_has_word(fact->text, node->words, -1)) ||
               fact_links(fact, node);
    case TREE_TEXT:
        return fact_has_text(row, fact, node);
    case TREE_LINK:
        return fact_links(fact, node);
    case TREE_RANGE:
        return fact->line == node->range.line && fact_is_of(fact, node) &&
               fact->number >= node->range.low && fact->number <= node->range.high;
    case TREE_HAS:
        return fact_is_of(fact, node);
    case TREE_NAME:
        return fact->field < FIELD_TEXT &&
               (node->is_prefix ? ld_span_starts : ld_span_equal)(fact->text.folded, node->text);
    case TREE_SITE:
        return is_on_site(is_stated ? fact->source : row->subject, node->text);
    default:
        return is_stated && ld_span_equal(fact->source, node->text);
    }
}

static bool row_matches(const scanned_row *row, const tree_node *node) {
    switch (node->kind) {
    case TREE_NONE:
    case TREE_ALL:
        return node->kind == TREE_ALL;
    case TREE_AND:
    case TREE_OR:
    case TREE_BEST:
        for (size_t i = 0; i < node->child_count; i++)
            if (row_matches(row, node->children[i]) != (node->kind == TREE_AND))
                return node->kind != TREE_AND;
        return node->kind == TREE_AND;
    case TREE_NOT:
        return !row_matches(row, node->children[0]);
    case TREE_SUBJECT:
        return set_has(node->subjects, row->subject);
    case TREE_FLAG:
        return row->flags & node->flags;
    default:
        EACH_FACT(row) {
            if (fact_matches(row, fact, node))
                return true;
        }
        return false;
    }
}
