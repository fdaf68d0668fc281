#include "cluster/search/translate.h"

#include "cluster/keys.h"
#include "cluster/layout.h"
#include "cluster/search/dsl.h"
#include "index/reader.h"
#include "query/engine/score.h"

#include <math.h>

enum {
    /* A word with more stems than this, as a prefix has, gives all its rows one score. */
    MOST_SCORED_STEMS = 8,
    /* The inverse document frequency of such words, and of types, which the cluster cannot tell. */
    ASSUMED_RARITY = 3,
    GREATEST_RARITY = 32,
};

typedef struct {
    ld_buf key;
    size_t terms;
    double top_score; /* no row scores more */
    ld_error failure;
} translator;

static double score_of(double amount) {
    return amount / SCORE_ONE;
}

static json_t *key_of(translator *self, int kind, ld_span text) {
    ld_buf_put_byte(&self->key, (uint8_t)kind);
    key_put_clipped(&self->key, text);
    return dsl_take(&self->key);
}

static json_t *dictionary_term(translator *self, dictionary_kind kind, ld_span text) {
    ld_buf_put_byte(&self->key, kind);
    key_put_clipped(&self->key, text);
    ld_buf_put_text(&self->key, TERM_END);
    return dsl_take(&self->key);
}

static json_t *stem_token(translator *self, ld_span stem) {
    key_put_stem(&self->key, stem);
    return dsl_take(&self->key);
}

static bool has_room(translator *self, size_t terms) {
    self->terms += terms;
    return self->terms <= CLUSTER_MAX_TERMS ||
           ld_fail(&self->failure, LD_LIMIT,
                   "the clauses stand for more than the cluster's limit of %d pairs of a property "
                   "and a node; narrow them",
                   CLUSTER_MAX_TERMS);
}

json_t *translate_marks(tree_set properties, bool stated_only) {
    g_auto(ld_buf) mark = {0};
    json_t *marks = json_array();
    for (size_t i = 0; i < properties.count; i++) {
        for (row_flavour flavour = ROW_STATED; flavour <= (stated_only ? ROW_STATED : ROW_COPIED);
             flavour++) {
            key_put_mark(&mark, properties.items[i], flavour);
            json_array_append_new(marks, dsl_take(&mark));
        }
    }
    return marks;
}

/* ---- Words within one value ---- */

static json_t *span_of_any(const char *field, const json_t *tokens) {
    json_t *spans = json_array();
    for (size_t i = 0; i < json_array_size(tokens); i++)
        json_array_append_new(spans,
                              dsl_leaf("span_term", field, json_incref(json_array_get(tokens, i))));
    return dsl_leaf("span_or", "clauses", spans);
}

static json_t *stem_tokens(translator *self, tree_set stems) {
    json_t *tokens = json_array();
    for (size_t i = 0; i < stems.count; i++)
        json_array_append_new(tokens, stem_token(self, stems.items[i]));
    return tokens;
}

static json_t *span_of_word(translator *self, const char *field, const tree_word *word) {
    g_autoptr(json_t) tokens = stem_tokens(self, word->stems);
    /* A word with no stem matches nothing, but a span_or must have a clause. */
    if (!word->stems.count)
        json_array_append_new(tokens, json_string(""));
    return span_of_any(field, tokens);
}

static json_t *span_near(json_t *spans, int slop, bool in_order) {
    return json_pack("{s{sosisb}}", "span_near", "clauses", spans, "slop", slop, "in_order",
                     in_order);
}

/* One value of the field has all the words, one of the marks if there are any, and that many
 * positions unless `length` is 0. */
static json_t *in_one_value(translator *self, const char *field, const json_t *marks,
                            const tree_word *words, size_t count, bool is_phrase, uint32_t length) {
    json_t *spans = json_array();
    for (size_t i = 0; i < count; i++) {
        if (is_phrase && words[i].position != words[0].position + i)
            ld_fail(&self->failure, LD_LIMIT, "the cluster cannot search for a phrase with gaps");
        json_array_append_new(spans, span_of_word(self, field, &words[i]));
    }
    if (is_phrase && count > 1)
        spans = json_pack("[o]", span_near(spans, 0, true));
    if (marks)
        json_array_append_new(spans, span_of_any(field, marks));
    if (length)
        json_array_append_new(spans,
                              dsl_leaf("span_term", field, json_sprintf(LENGTH_MARK, length)));
    if (json_array_size(spans) == 1)
        return dsl_bool("filter", spans);
    return json_pack("{s{soso}}", "span_not", "include", span_near(spans, INT32_MAX / 2, false),
                     "exclude", dsl_leaf("span_term", field, json_string(VALUE_END)));
}

static json_t *has_flag(uint8_t flags) {
    json_t *keys = json_array();
    for (unsigned flag = 1; flag <= flags; flag *= 2)
        if (flags & flag)
            json_array_append_new(keys, json_sprintf("%c%u", KEY_FLAG, flag));
    return dsl_leaf("terms", "keys", keys);
}

static json_t *names_a_term(translator *self, const tree_word *word) {
    json_t *terms = json_array();
    for (size_t i = 0; i < word->stems.count; i++)
        json_array_append_new(terms,
                              dictionary_term(self, DICTIONARY_TERM_STEM, word->stems.items[i]));
    return dsl_leaf("terms", "terms", terms);
}

static json_t *scored_stems(translator *self, tree_set stems, float weight) {
    json_t *tokens = stem_tokens(self, stems);
    double unit = score_of(weight * SCORE_RARITY);
    self->top_score += unit * GREATEST_RARITY * IMPACT_MAX;
    if (!weight || stems.count > MOST_SCORED_STEMS)
        return dsl_constant(dsl_leaf("terms", "impacts", tokens),
                            unit * ASSUMED_RARITY * SCORE_TYPE_IMPACT);
    json_t *ways = json_array();
    for (size_t i = 0; i < stems.count; i++)
        json_array_append_new(ways, dsl_leaf("term", "impacts",
                                             json_pack("{sOsf}", "value", json_array_get(tokens, i),
                                                       "boost", unit * IMPACT_K1)));
    json_decref(tokens);
    return dsl_best(ways);
}

/* The cluster gives each stem its own rarity, and a rare form must not outscore the typed one. So
 * the typed one adds its score to theirs. */
static json_t *scored_word(translator *self, const tree_word *word, float weight) {
    if (!word->typed.size || !weight)
        return scored_stems(self, word->stems, weight);
    float share = weight * TREE_OTHER_FORM_SHARE / 2;
    json_t *any = scored_stems(self, word->stems, share);
    json_t *typed = scored_stems(self, (tree_set){&word->typed, 1}, weight - share);
    return json_pack("{s{soso}}", "bool", "must", any, "should", typed);
}

static json_t *text_query(translator *self, const tree_node *node) {
    static const ld_span wordless = {NO_WORDS, sizeof NO_WORDS - 1};
    static const tree_word no_word = {.stems = {&wordless, 1}};
    if (node->scope == TREE_IN_PROPERTY && !node->properties.count)
        return dsl_none();
    bool is_term = node->scope == TREE_IN_TERM_NAME;
    json_t *scored = json_array(), *filters = json_array();
    for (size_t i = 0; i < node->word_count; i++) {
        json_array_append_new(scored, scored_word(self, &node->words[i], node->weight));
        if (is_term)
            json_array_append_new(filters, names_a_term(self, &node->words[i]));
    }
    g_autoptr(json_t) marks = NULL;
    if (node->scope == TREE_IN_PROPERTY)
        marks = translate_marks(node->properties, node->stated_only);
    else if (node->scope != TREE_IN_ANY_VALUE)
        marks = json_pack("[s]", NAME_MARK);
    if (node->word_count != 1 || node->value_positions || (marks && !is_term))
        json_array_append_new(filters, in_one_value(self, "text", marks,
                                                    node->word_count ? node->words : &no_word,
                                                    MAX(node->word_count, 1), node->is_phrase,
                                                    node->value_positions));
    return json_pack("{s{soso}}", "bool", "must", scored, "filter", filters);
}

/* ---- Links and values ---- */

static json_t *links_to_objects(translator *self, const tree_node *node, const json_t *marks) {
    tree_set objects = node->link.objects;
    json_t *terms = json_array();
    size_t count =
        has_room(self, objects.count * MAX(json_array_size(marks), 1)) ? objects.count : 0;
    for (size_t i = 0; i < count; i++) {
        if (!marks)
            json_array_append_new(terms,
                                  node->stated_only
                                      ? key_of(self, KEY_STATED_LINK, objects.items[i])
                                      : dictionary_term(self, DICTIONARY_NODE, objects.items[i]));
        for (size_t mark = 0; mark < json_array_size(marks); mark++) {
            ld_buf_put_span(&self->key, reply_text(json_array_get(marks, mark)));
            json_array_append_new(terms, key_of(self, VALUE_OF_LINK, objects.items[i]));
        }
    }
    return dsl_leaf("terms", marks ? "values" : node->stated_only ? "keys" : "terms", terms);
}

static json_t *link_query(translator *self, const tree_node *node) {
    const tree_link *link = &node->link;
    g_autoptr(json_t) marks =
        node->properties.count ? translate_marks(node->properties, node->stated_only) : NULL;
    json_t *ways = json_array();
    if (link->objects.count)
        json_array_append_new(ways, links_to_objects(self, node, marks));
    if (link->word_count && !marks && node->stated_only)
        ld_fail(&self->failure, LD_LIMIT,
                "the cluster cannot search stated links by their words without a property");
    if (link->word_count)
        json_array_append_new(
            ways, in_one_value(self, "linked", marks, link->words, link->word_count, false, 0));
    return dsl_any("bool", "should", ways);
}

static json_t *word_query(translator *self, const tree_node *node) {
    json_t *written = scored_word(self, node->words, node->weight);
    if (!node->link.objects.count && !node->link.word_count)
        return written;
    double score = score_of(node->weight * SCORE_RARITY * ASSUMED_RARITY * SCORE_TYPE_IMPACT);
    return dsl_best(json_pack("[oo]", written, dsl_constant(link_query(self, node), score)));
}

json_t *translate_range(const json_t *marks, tree_range range) {
    g_auto(ld_buf) key = {0};
    json_t *ways = json_array();
    for (size_t i = 0; i < json_array_size(marks); i++) {
        if (range.line == VALUE_NONE) {
            ld_buf_put_span(&key, reply_text(json_array_get(marks, i)));
            ld_buf_put_byte(&key, VALUE_OF_LITERAL);
            json_array_append_new(ways, dsl_leaf("prefix", "values", dsl_take(&key)));
            continue;
        }
        json_t *ends = json_object();
        for (int end = 0; end < 2; end++) {
            ld_buf_put_span(&key, reply_text(json_array_get(marks, i)));
            key_put_number(&key, range.line, end ? range.high : range.low);
            json_object_set_new(ends, end ? "lte" : "gte", dsl_take(&key));
        }
        json_array_append_new(ways, dsl_leaf("range", "numbers", ends));
    }
    return dsl_any("bool", "should", ways);
}

static json_t *property_query(translator *self, const tree_node *node) {
    g_autoptr(json_t) marks = translate_marks(node->properties, node->stated_only);
    if (node->kind == TREE_RANGE)
        return translate_range(marks, node->range);
    json_t *keys = json_array();
    for (size_t i = 0; i < json_array_size(marks); i++)
        json_array_append_new(keys, key_of(self, KEY_HAS, reply_text(json_array_get(marks, i))));
    return dsl_leaf("terms", "keys", keys);
}

static json_t *subject_query(translator *self, tree_set subjects) {
    json_t *ids = json_array();
    for (size_t i = has_room(self, subjects.count) ? subjects.count : 0; i--;) {
        key_put_clipped(&self->key, subjects.items[i]);
        json_array_append_new(ids, dsl_take(&self->key));
    }
    return dsl_leaf("terms", "subject", ids);
}

static json_t *site_query(translator *self, ld_span site) {
    g_auto(ld_buf) host = {0};
    index_host_key(site, &host);
    return host.size ? dsl_leaf("prefix", "keys", key_of(self, KEY_HOST, ld_buf_span(&host)))
                     : dsl_none();
}

static json_t *leaf_filter(translator *self, const tree_node *node) {
    switch (node->kind) {
    case TREE_ALL:
        return json_pack("{s{}}", "match_all");
    case TREE_LINK:
        return link_query(self, node);
    case TREE_RANGE:
    case TREE_HAS:
        return property_query(self, node);
    case TREE_SUBJECT:
        return subject_query(self, node->subjects);
    case TREE_NAME:
        return node->is_prefix
                   ? dsl_leaf("prefix", "terms", key_of(self, DICTIONARY_NAME, node->text))
                   : dsl_leaf("term", "terms", dictionary_term(self, DICTIONARY_NAME, node->text));
    case TREE_SITE:
        return site_query(self, node->text);
    case TREE_SOURCE:
        return dsl_leaf("term", "keys", key_of(self, KEY_SOURCE, node->text));
    case TREE_NEAR:
        return json_pack("{s{sfs[ff]}}", "geo_distance", "distance",
                         1000 * (fmin(node->km, PLACE_WHOLE_EARTH_KM) + PLACE_GRAIN_KM), "points",
                         node->centre.longitude, node->centre.latitude);
    case TREE_FLAG:
        return has_flag(node->flags);
    default:
        return dsl_none();
    }
}

/* ---- Trees ---- */

static json_t *tree_query(translator *self, const tree_node *node);

static json_t *child_queries(translator *self, const tree_node *node) {
    json_t *queries = json_array();
    for (size_t i = 0; i < node->child_count; i++)
        json_array_append_new(queries, tree_query(self, node->children[i]));
    return queries;
}

static json_t *tree_query(translator *self, const tree_node *node) {
    /* Shared subtrees are spelt out each time. */
    if (!has_room(self, 1))
        return dsl_none();
    switch (node->kind) {
    case TREE_AND:
        return node->child_count ? dsl_bool("must", child_queries(self, node))
                                 : dsl_constant(json_pack("{s{}}", "match_all"), 0);
    case TREE_OR:
        return dsl_any("bool", "should", child_queries(self, node));
    case TREE_BEST:
        return dsl_best(child_queries(self, node));
    case TREE_NOT:
        return dsl_constant(dsl_bool("must_not", child_queries(self, node)), 0);
    case TREE_WORD:
        return word_query(self, node);
    case TREE_TEXT:
        return text_query(self, node);
    default:
        self->top_score += node->weight;
        return dsl_constant(leaf_filter(self, node), node->weight);
    }
}

/* Gives a query its hidden rows, and ends the translation. `role` is must or filter. */
static json_t *finish(translator *self, const char *role, json_t *query, uint8_t hidden,
                      ld_error *error) {
    json_t *unwanted = has_flag(hidden);
    json_array_append_new(reply_at(unwanted, "terms.keys"), json_sprintf("%c", KEY_STATE));
    g_autoptr(json_t) whole = json_pack("{s{soso}}", "bool", role, query, "must_not", unwanted);
    ld_buf_free(&self->key);
    return !self->failure.status || ld_fail_as(error, &self->failure) ? g_steal_pointer(&whole)
                                                                      : NULL;
}

json_t *translate_match(backend_match match, ld_error *error) {
    translator self = {0};
    return finish(&self, "filter", tree_query(&self, match.tree), match.hidden, error);
}

/* Spans of many stems are slow, and those of a word's other forms matter least. */
static tree_word narrowed(const tree_word *word) {
    bool is_wide = word->typed.size && word->stems.count > MOST_SCORED_STEMS;
    return is_wide ? (tree_word){.stems = {&word->typed, 1}} : *word;
}

static json_t *nearness(translator *self, const tree_word *pair) {
    g_autoptr(json_t) spans =
        json_pack("[oo]", span_of_word(self, "text", pair), span_of_word(self, "text", pair + 1));
    self->top_score += score_of(SCORE_ADJACENT);
    return dsl_best(json_pack(
        "[oo]", dsl_constant(span_near(json_incref(spans), 0, true), score_of(SCORE_ADJACENT)),
        dsl_constant(span_near(json_incref(spans), INDEX_VALUE_GAP - 1, false),
                     score_of(SCORE_NEAR))));
}

/* Its kind and spelling outweigh any rank. */
static json_t *exact_names(translator *self, ld_span name_key, double least_score) {
    ld_span words = {name_key.data, strnlen(name_key.data, name_key.size)};
    json_t *tiers = json_array();
    for (int tier = 0; tier < 2 * FIELD_COUNT; tier++) {
        key_put_name(&self->key, (index_field)(FIELD_TEXT - tier / 2), tier % 2 ? name_key : words);
        json_array_append_new(tiers,
                              dsl_constant(dsl_leaf("term", "keys", dsl_take(&self->key)),
                                           least_score + tier * score_of(SCORE_MAX_PRIOR + 32)));
    }
    return dsl_best(tiers);
}

json_t *translate_ranking(const backend_request *request, double *exact_score, ld_error *error) {
    translator self = {0};
    json_t *tree = tree_query(&self, request->match.tree), *bonuses = json_array();
    for (size_t i = 1; i < request->near_count; i++) {
        tree_word pair[] = {narrowed(&request->near[i - 1]), narrowed(&request->near[i])};
        if (MAX(pair[0].stems.count, pair[1].stems.count) <= MOST_SCORED_STEMS)
            json_array_append_new(bonuses, nearness(&self, pair));
    }
    json_t *scored = json_pack("{s{soso}}", "bool", "must", tree, "should", bonuses);
    json_t *favour = request->favour ? tree_query(&self, request->favour) : NULL;
    *exact_score = (int64_t)(self.top_score + score_of(SCORE_MAX_PRIOR)) + 1;
    if (request->name_key.size && memchr(request->name_key.data, '\0', request->name_key.size)) {
        json_t *named =
            json_pack("{s{sosO}}", "bool", "must",
                      exact_names(&self, request->name_key, *exact_score), "filter", tree);
        scored = dsl_best(json_pack("[oo]", scored, named));
    }
    if (favour)
        scored = dsl_bool("must", json_pack("[oo]", scored, favour));
    json_t *query = finish(&self, "must", scored, request->match.hidden, error);
    json_object_set_new(reply_at(query, "bool"), "should",
                        json_pack("{s{sss{}sf}}", "rank_feature", "field", "prior", "linear",
                                  "boost", score_of(SCORE_PER_RANK)));
    return query;
}
