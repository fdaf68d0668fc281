/* Random statements and random trees, over a vocabulary small enough that they meet. */
#pragma once

#include "base/vocabulary.h"
#include "index/analysis.h"
#include "index/change.h"
#include "query/sets.h"
#include "query/tree.h"
#include "store/rows.h"

#include <math.h>

enum {
    ENTITIES = 2500,
    SOURCES = 5,
    WORDS = 40,
};

typedef struct {
    GRand *random;
    ld_arena arena;
} dice;

static unsigned below(dice *self, unsigned end) {
    return (unsigned)g_rand_int_range(self->random, 0, (int)end);
}

/* Low numbers are far likelier, as words and link targets are. */
static unsigned skewed(dice *self, unsigned end) {
    return (unsigned)pow(end + 1, g_rand_double(self->random)) - 1;
}

G_GNUC_PRINTF(2, 3) static ld_span printed(dice *self, const char *format, ...) {
    char text[200];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return ld_arena_copy(&self->arena, ld_span_of(text));
}

static ld_span word_at(dice *self, unsigned number) {
    return printed(self, "%co%c", "bdfgklmp"[number % 8], "bkmpt"[number / 8]);
}

static ld_span any_word(dice *self) {
    return word_at(self, skewed(self, WORDS));
}

static ld_span any_text(dice *self, unsigned most_words) {
    g_auto(ld_buf) text = {0};
    for (unsigned left = 1 + below(self, most_words); left; left--)
        ld_buf_printf(&text, "%s%s", any_word(self).data, left > 1 ? " " : "");
    return ld_arena_copy(&self->arena, ld_buf_span(&text));
}

static const char *const hosts[] = {"a.test", "x.a.test", "aa.test", "b.test", "test"};

static ld_span entity_at(dice *self, unsigned number) {
    return printed(self, "http://%s/%s_%s_%u", hosts[number % 3], word_at(self, number % 7).data,
                   word_at(self, number / 7 % WORDS).data, number);
}

static ld_span any_target(dice *self) {
    return entity_at(self, skewed(self, ENTITIES + 500));
}

static ld_span source_at(dice *self, unsigned number) {
    return printed(self, "http://%s/source%u", hosts[number % 4], number);
}

static const char *const properties[] = {
    LD_RDFS "label",      LD_SKOS "altLabel",   "http://purl.org/dc/terms/title",
    "http://p.test/text", "http://p.test/size", "http://p.test/mixed",
    "http://p.test/link", LD_RDF "type",        LD_OWL "sameAs"};

static ld_term literal_of(ld_span text) {
    return (ld_term){text, LD_SPAN(""), true};
}

static ld_term any_object(dice *self, unsigned property) {
    switch (property == 5 ? 10 + below(self, 5) : property) {
    case 0:
    case 1:
    case 2:
    case 10:
        return literal_of(any_text(self, 3));
    case 3:
        return literal_of(below(self, 30) ? any_text(self, 20) : LD_SPAN("?"));
    case 4:
    case 11:
        return literal_of(
            printed(self, "%g", ((double)below(self, 240) - 40) / (property == 4 ? 1 : 2)));
    case 12:
        return literal_of(printed(self, "%u-03-04", 1900 + below(self, 100)));
    case 7:
        return (ld_term){.text = entity_at(self, skewed(self, 30))};
    default:
        return (ld_term){.text = any_target(self)};
    }
}

static void feed_entity(dice *self, index_feed *feed, uint32_t slot, ld_span subject) {
    ld_span part = printed(self, "_:part%u", below(self, 1000000000));
    for (unsigned left = 1 + below(self, 6); left; left--) {
        unsigned property = below(self, G_N_ELEMENTS(properties) - (below(self, 8) > 0));
        ld_quad quad = {subject, ld_span_of(properties[property]), any_object(self, property),
                        below(self, 10) ? LD_SPAN("") : LD_SPAN("http://g.test/")};
        if (property >= 3 && property <= 6 && !below(self, 12)) {
            ld_quad link = {subject, LD_SPAN("http://p.test/part"), {.text = part}, LD_SPAN("")};
            g_assert_true(index_feed_add(feed, slot, &link, NULL));
            quad.subject = part;
        }
        g_assert_true(index_feed_add(feed, slot, &quad, NULL));
    }
}

static tree_set any_set(dice *self, unsigned count, ld_span (*make)(dice *self)) {
    ld_span *items = LD_ARENA_NEW(&self->arena, ld_span, count);
    for (unsigned i = 0; i < count; i++)
        items[i] = make(self);
    return (tree_set){items, count};
}

static ld_span any_property(dice *self) {
    return ld_span_of(properties[below(self, G_N_ELEMENTS(properties))]);
}

static ld_span any_measure(dice *self) {
    return ld_span_of(properties[4 + below(self, 2)]);
}

static const tree_word *any_words(dice *self, unsigned count) {
    tree_word *words = LD_ARENA_NEW(&self->arena, tree_word, count);
    for (unsigned i = 0; i < count; i++)
        words[i] = (tree_word){any_set(self, below(self, 5) ? 1 : 1 + below(self, 8), any_word),
                               .position = i};
    return words;
}

static tree_link any_link(dice *self) {
    unsigned word_count = below(self, 3) ? 0 : 1 + below(self, 2);
    bool is_sorted = below(self, 2);
    span_list targets = {0};
    span_list_add_all(&targets, &self->arena, any_set(self, skewed(self, 400), any_target));
    return (tree_link){is_sorted ? span_list_sorted(&targets) : span_list_items(&targets),
                       any_words(self, word_count), word_count, is_sorted};
}

static tree_range any_range(dice *self) {
    if (!below(self, 3))
        return (tree_range){VALUE_TIME, value_time_of(1890 + below(self, 100), 3, 4), INFINITY};
    double low = (double)below(self, 260) / 2 - 30;
    return (tree_range){VALUE_NUMBER, below(self, 4) ? low : -INFINITY, low + skewed(self, 100)};
}

static void fill_leaf(dice *self, tree_node *node) {
    static const float weights[] = {0, 1, 1, 1, 0.3F};
    node->weight = weights[below(self, G_N_ELEMENTS(weights))];
    node->stated_only = !below(self, 4);
    node->properties = node->kind == TREE_RANGE ? any_set(self, 1 + below(self, 2), any_measure)
                                                : any_set(self, below(self, 4), any_property);
    node->word_count = node->kind == TREE_WORD ? 1 : below(self, 4);
    node->words = any_words(self, node->word_count);
    node->scope = below(self, TREE_IN_TERM_NAME + 1);
    node->is_phrase = below(self, 2);
    if (!node->word_count)
        node->scope = below(self, TREE_IN_PROPERTY + 1);
    else if (!below(self, 5))
        node->value_positions = 1 + below(self, 3);
    if (node->kind == TREE_LINK || !below(self, 4))
        node->link = any_link(self);
    node->range = any_range(self);
    if (node->kind == TREE_SUBJECT)
        node->subjects = any_set(self, skewed(self, 1500), any_target);
    node->is_prefix = below(self, 2);
    node->flags = (uint8_t)below(self, 128);
    node->text = node->kind == TREE_NAME   ? any_text(self, 2)
                 : node->kind == TREE_SITE ? ld_span_of(hosts[below(self, G_N_ELEMENTS(hosts))])
                 : below(self, 4)          ? source_at(self, below(self, SOURCES))
                                           : LD_SPAN("http://g.test/");
}

static const tree_node *any_tree(dice *self, unsigned depth) {
    static const tree_kind parents[] = {TREE_AND, TREE_AND, TREE_OR, TREE_BEST, TREE_NOT};
    static const tree_kind leaves[] = {
        TREE_WORD, TREE_WORD, TREE_WORD,   TREE_WORD,   TREE_WORD,  TREE_TEXT, TREE_TEXT,
        TREE_TEXT, TREE_LINK, TREE_LINK,   TREE_RANGE,  TREE_RANGE, TREE_HAS,  TREE_SUBJECT,
        TREE_NAME, TREE_SITE, TREE_SOURCE, TREE_SOURCE, TREE_FLAG,  TREE_ALL,  TREE_NONE};
    if (depth && below(self, 3)) {
        tree_kind kind = parents[below(self, G_N_ELEMENTS(parents))];
        const tree_node *children[3];
        size_t count = kind == TREE_NOT ? 1 : 2 + below(self, 2);
        for (size_t i = 0; i < count; i++)
            children[i] = any_tree(self, depth - 1);
        return tree_parent(&self->arena, kind, children, count);
    }
    tree_node *leaf = tree_new(&self->arena, leaves[below(self, G_N_ELEMENTS(leaves))]);
    fill_leaf(self, leaf);
    return leaf;
}
