#include "query/engine/plan.h"

#include "index/impact.h"
#include "index/objects.h"
#include "query/engine/lookup.h"
#include "query/engine/match/near.h"

#include <math.h>

static matcher **plan_node(call *self, const tree_node *node);

static matcher **no_matches(call *self) {
    return CALL_NEW(self, matcher *, self->scope_count);
}

static int32_t score_of(double amount, int32_t most) {
    return amount > 0 ? (int32_t)MIN(amount + 0.5, most) : 0;
}

/* BM25's inverse document frequency. Lists hold deleted rows, so those are counted too. */
static int32_t rarity_of(const call *self, uint64_t found, float weight) {
    double rows = 0;
    for (size_t i = 0; i < self->scope_count; i++)
        rows += self->scopes[i].doc_count;
    double with = MIN((double)found, rows);
    double rarity = weight * SCORE_RARITY * log1p((rows - with + 0.5) / (with + 0.5));
    return MAX(score_of(rarity, SCORE_LIMIT / IMPACT_MAX), weight > 0);
}

static tree_set other_forms(call *self, const tree_word *word) {
    ld_span *others = CALL_NEW(self, ld_span, word->stems.count);
    size_t count = 0;
    for (size_t i = 0; i < word->stems.count; i++)
        if (!ld_span_equal(word->stems.items[i], word->typed))
            others[count++] = word->stems.items[i];
    return (tree_set){others, count};
}

/* `typed` is the TREE_WORD whose link also counts as the word, or NULL. */
static matcher **plan_word(call *self, const tree_word *word, float weight,
                           const tree_node *typed) {
    ld_buf *lists = CALL_NEW(self, ld_buf, 3 * self->scope_count);
    ld_buf *types = lists + self->scope_count, *forms = types + self->scope_count;
    tree_set stems = word->typed.size ? (tree_set){&word->typed, 1} : word->stems;
    tree_set others = word->typed.size ? other_forms(self, word) : (tree_set){0};
    uint64_t written = 0, linked = 0, otherwise = 0;
    if (typed)
        lookup_all_links(self, typed, types);
    for (size_t i = 0; i < self->scope_count; i++) {
        lookup_terms(&self->scopes[i], TERM_STEM, stems, &lists[i]);
        written += lists_total(&lists[i]);
        linked += lists_total(&types[i]);
        if (others.count)
            lookup_terms(&self->scopes[i], TERM_STEM, others, &forms[i]);
        otherwise += lists_total(&forms[i]);
    }
    /* A row is in the list of each language that it has the word in, so their sum says too much. */
    int32_t rarity = rarity_of(self, MAX(written ? written : otherwise, linked), weight);
    int32_t lesser = written ? (int32_t)ceilf((float)rarity * TREE_OTHER_FORM_SHARE) : rarity;
    matcher **planned = no_matches(self);
    for (size_t i = 0; i < self->scope_count; i++) {
        const scope *in = &self->scopes[i];
        matcher *ways[] = {match_word_lists(in, &lists[i], rarity),
                           match_lists(in, &types[i], rarity * SCORE_TYPE_IMPACT),
                           forms[i].size ? match_word_lists(in, &forms[i], lesser) : NULL};
        planned[i] = match_best(in, ways, G_N_ELEMENTS(ways));
        ld_buf_free(&lists[i]);
        ld_buf_free(&types[i]);
        ld_buf_free(&forms[i]);
    }
    return planned;
}

static bool matches_nothing(const call *self, matcher *const *planned) {
    for (size_t i = 0; i < self->scope_count; i++)
        if (planned[i])
            return false;
    return true;
}

typedef matcher *combiner(const scope *in, matcher *const *children, size_t count);

/* parts[p][i] is part p in segment i. */
static matcher **combine(call *self, combiner *how, matcher **const *parts, size_t count) {
    matcher **planned = no_matches(self), **children = CALL_NEW(self, matcher *, count);
    for (size_t i = 0; i < self->scope_count; i++) {
        for (size_t part = 0; part < count; part++)
            children[part] = parts[part][i];
        planned[i] = how(&self->scopes[i], children, count);
    }
    return planned;
}

static matcher **plan_parent(call *self, const tree_node *node, combiner *how) {
    matcher ***parts = CALL_NEW(self, matcher **, node->child_count);
    for (size_t i = 0; i < node->child_count; i++) {
        parts[i] = plan_node(self, node->children[i]);
        if (how == match_and && matches_nothing(self, parts[i]))
            return parts[i];
    }
    return combine(self, how, parts, node->child_count);
}

static matcher *not_first(const scope *in, matcher *const *children, size_t count) {
    return match_not(in, count ? children[0] : NULL);
}

static property_set with_literals(const scope *in, property_set properties) {
    index_property *items = call_alloc(in->call, properties.count * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < properties.count; i++)
        if (properties.items[i].literals)
            items[count++] = properties.items[i];
    return (property_set){items, count};
}

/* What a text asks beyond having its words somewhere. */
static matcher *text_conditions(const scope *in, const tree_node *text, matcher *words) {
    if (!words)
        return NULL;
    bool needs_positions = text->word_count > 1 || text->value_positions ||
                           text->scope == TREE_IN_PROPERTY || text->scope == TREE_IN_NAME;
    matcher *parts[3] = {words};
    size_t count = 1;
    property_set properties = {0};
    if (text->scope == TREE_IN_PROPERTY) {
        properties = with_literals(in, scope_properties(in, text->properties, text->stated_only));
        parts[count++] = match_properties(in, properties, 0);
    }
    if (needs_positions)
        parts[count++] = match_positions(in, text, properties);
    return match_and(in, parts, count);
}

static matcher **plan_term_word(call *self, tree_set stems) {
    matcher **planned = no_matches(self);
    g_auto(ld_buf) lists = {0};
    for (size_t i = 0; i < self->scope_count; i++) {
        lists.size = 0;
        lookup_terms(&self->scopes[i], TERM_TERM_STEM, stems, &lists);
        planned[i] = match_lists(&self->scopes[i], &lists, 0);
    }
    return planned;
}

static matcher **plan_text(call *self, const tree_node *text) {
    static const ld_span empty_stem = {"", 0};
    static const tree_word no_word = {.stems = {&empty_stem, 1}};
    if (!text->word_count) {
        tree_node *wordless = CALL_NEW(self, tree_node, 1);
        *wordless = *text;
        wordless->words = &no_word;
        wordless->word_count = 1;
        text = wordless;
    }
    bool is_term = text->scope == TREE_IN_TERM_NAME;
    matcher ***parts = CALL_NEW(self, matcher **, 2 * text->word_count);
    size_t count = 0;
    for (size_t i = 0; i < text->word_count; i++) {
        if (is_term)
            parts[count++] = plan_term_word(self, text->words[i].stems);
        if (!is_term || text->weight > 0)
            parts[count++] = plan_word(self, &text->words[i], text->weight, NULL);
        if (matches_nothing(self, parts[count - 1]))
            return parts[count - 1];
    }
    matcher **planned = combine(self, match_and, parts, count);
    for (size_t i = 0; i < self->scope_count; i++)
        planned[i] = text_conditions(&self->scopes[i], text, planned[i]);
    return planned;
}

static matcher *plan_range(const scope *in, const tree_node *node, int32_t score) {
    tree_range range = node->range;
    if (!(range.low <= range.high))
        return NULL;
    g_auto(object_reader) objects;
    objects_open(&objects, in->file);
    uint32_t first = objects.line_starts[VALUE_NONE], end = objects.first_node;
    if (range.line != VALUE_NONE) {
        first = object_at_least(&objects, range.line, range.low);
        end = range.high == INFINITY
                  ? objects.line_starts[range.line + 1]
                  : object_at_least(&objects, range.line, nextafter(range.high, INFINITY));
    }
    if (first >= end)
        return NULL;
    property_set properties = scope_properties(in, node->properties, node->stated_only);
    matcher **columns = CALL_NEW(in->call, matcher *, properties.count);
    for (size_t i = 0; i < properties.count; i++)
        columns[i] = match_range(in, properties.items[i].docs, first, end, score);
    return match_best(in, columns, properties.count);
}

static matcher *plan_subjects(const scope *in, tree_set subjects, int32_t score) {
    uint32_t *docs = call_alloc(in->call, subjects.count * sizeof *docs);
    size_t count = 0;
    g_auto(dictionary_cursor) rows;
    dictionary_open(&rows, in->file, SECTION_SUBJECTS);
    for (size_t i = 0; i < subjects.count && call_spend(in->call, WORK_LOOKUP); i++)
        if (dictionary_find(&rows, subjects.items[i]))
            docs[count++] = rows.ordinal;
    return match_docs(in, docs, count, score);
}

/* For the leaves that are a plain union of lists. */
static void lookup_leaf(const scope *in, const tree_node *node, ld_buf *lists) {
    g_auto(ld_buf) key = {0};
    tree_set text = {&node->text, 1};
    if (node->kind == TREE_NAME) {
        ld_buf_put_span(&key, node->text);
        ld_buf_put(&key, "", !node->is_prefix);
        lookup_prefix(in, TERM_NAME, ld_buf_span(&key), lists);
    } else if (node->kind == TREE_SITE) {
        index_host_key(node->text, &key);
        if (key.size)
            lookup_prefix(in, TERM_HOST, ld_buf_span(&key), lists);
    } else if (node->kind == TREE_FLAG) {
        for (unsigned flag = 1; flag <= node->flags; flag *= 2)
            if (node->flags & flag)
                lists_add(lists,
                          index_term(in->file, TERM_FLAG, (ld_span){&(char){(char)flag}, 1}));
    } else {
        lookup_terms(in, TERM_SOURCE, text, lists);
    }
}

static int32_t leaf_score(const tree_node *node) {
    return score_of(node->weight * SCORE_ONE, SCORE_LIMIT);
}

static matcher **plan_link(call *self, const tree_node *node) {
    ld_buf *lists = CALL_NEW(self, ld_buf, self->scope_count);
    lookup_all_links(self, node, lists);
    matcher **planned = no_matches(self);
    for (size_t i = 0; i < self->scope_count; i++) {
        planned[i] = match_lists(&self->scopes[i], &lists[i], leaf_score(node));
        ld_buf_free(&lists[i]);
    }
    return planned;
}

static matcher *plan_leaf(const scope *in, const tree_node *node) {
    int32_t score = leaf_score(node);
    g_auto(ld_buf) lists = {0};
    switch (node->kind) {
    case TREE_NONE:
        return NULL;
    case TREE_ALL:
        return match_all(in, score);
    case TREE_RANGE:
        return plan_range(in, node, score);
    case TREE_NEAR:
        return match_near(in, node->centre, node->km, score);
    case TREE_HAS:
        return match_properties(in, scope_properties(in, node->properties, node->stated_only),
                                score);
    case TREE_SUBJECT:
        return plan_subjects(in, node->subjects, score);
    default:
        lookup_leaf(in, node, &lists);
        return match_lists(in, &lists, score);
    }
}

static matcher **plan_node(call *self, const tree_node *node) {
    if (!call_spend(self, WORK_LOOKUP))
        return no_matches(self);
    switch (node->kind) {
    case TREE_AND:
        return plan_parent(self, node, match_and);
    case TREE_OR:
        return plan_parent(self, node, match_or);
    case TREE_BEST:
        return plan_parent(self, node, match_best);
    case TREE_NOT:
        return plan_parent(self, node, not_first);
    case TREE_WORD:
        return plan_word(self, node->words, node->weight, node);
    case TREE_TEXT:
        return plan_text(self, node);
    case TREE_LINK:
        return plan_link(self, node);
    default:
        break;
    }
    matcher **planned = no_matches(self);
    for (size_t i = 0; i < self->scope_count; i++)
        planned[i] = plan_leaf(&self->scopes[i], node);
    return planned;
}

matcher **plan_tree(call *self, const tree_node *tree) {
    matcher **planned = plan_node(self, tree);
    for (size_t i = 0; i < self->scope_count; i++)
        planned[i] = match_leading(planned[i]);
    return planned;
}
