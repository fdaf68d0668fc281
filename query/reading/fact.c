/* A question about one entity's property: "birth date of Madonna", "where was Einstein born". */
#include "query/reading/fact.h"
#include "base/models.h"
#include "base/text.h"
#include "query/paths/graph.h"
#include "query/tuning/rules.h"

enum {
    CANDIDATES = 5,
    MOST_VALUES = 100,
};

static bool is_end_of_period(ld_span property) {
    LD_MODELS_EACH (pair, LD_MODEL_PERIOD)
        if (ld_span_equal(pair->steps->term.text, property) ||
            ld_span_equal(pair->partner->steps->term.text, property))
            return true;
    return false;
}

/* Of the texts that are in several languages, the reader gets their own. The ends of a period are
 * left out if it has a text. */
static fact_list values_of(reader *self, ld_span entity, const property_path *path) {
    session *access = self->access;
    const label_languages *languages = &self->typed->request->languages;
    g_auto(path_graph) graph;
    path_graph_open(&graph, access, path);
    path_value *start = path_graph_start(&graph, entity);
    path_graph_load(&graph, NULL);
    path_values values = path_graph_shown_values(&graph, start);
    unsigned best = UINT_MAX;
    for (size_t i = 0; i < values.count; i++)
        if (ld_tag_language(values.items[i]->term.tag).size)
            best = MIN(best, label_language_order(languages, values.items[i]->term.tag));
    bool has_more_than_ends = false;
    for (size_t i = 0; i < values.count; i++)
        has_more_than_ends |= !is_end_of_period(values.items[i]->property);
    fact_list facts = {0};
    for (size_t i = 0; i < values.count && facts.count < MOST_VALUES; i++) {
        ld_term term = values.items[i]->term;
        if ((ld_tag_language(term.tag).size && label_language_order(languages, term.tag) > best) ||
            (has_more_than_ends && is_end_of_period(values.items[i]->property)))
            continue;
        *LIST_PUSH(access->arena, &facts) = (search_fact){
            .property = shown_term(access, languages, values.items[i]->property),
            .value = term.is_literal ? ld_arena_copy(access->arena, term.text)
                                     : shown_iri(access, term.text),
            .label = term.is_literal ? LD_SPAN("") : label_of_node(access, languages, term.text),
            .tag = ld_arena_copy(access->arena, term.tag)};
    }
    return facts;
}

/* The bearer of the whole name that has the property, or else the most prominent of any part. */
static found_fact look_for(reader *self, const fact_question *asked, ld_span property) {
    session *access = self->access;
    const property_path *path = path_named(access, property, NULL);
    if (!path)
        return (found_fact){0};
    bool has_article = asked->first && self->words.tokens[asked->first - 1].is_capital &&
                       sentence_has_at(&self->words, asked->first - 1, SENSE_ARTICLE);
    ld_span name = sentence_text(access, &self->words, asked->first - has_article, asked->end);
    typed_words typed = words_of(access, name, WORDS_PLAIN);
    const tree_node *named =
        without_excluded(access, words_in_scope(access, typed.words, typed.count, TREE_IN_NAME));
    backend_request request = {
        .match = {named, ROW_NEVER_A_HIT}, .limit = CANDIDATES, .name_key = name_key(access, name)};
    if (path_is_direct(path))
        request.match.tree =
            SESSION_COMBINE(access, TREE_AND, named, session_has(access, path->properties));
    backend_result result = session_search(access, &request);
    for (size_t i = 0; i < result.hit_count; i++) {
        backend_hit hit = result.hits[i];
        if (!hit.is_exact_name && asked->needs_whole_name)
            break;
        backend_rows *rows = session_name_rows(access);
        rows->open(rows, hit.row);
        ld_span entity = ld_arena_copy(access->arena, rows->subject(rows));
        fact_list values = values_of(self, entity, path);
        if (values.count && (hit.is_exact_name || goes_by_part(self, asked, named, hit, entity)))
            return (found_fact){entity, property, name, hit.is_exact_name, values};
    }
    return (found_fact){0};
}

found_fact find_fact(reader *self, fact_question asked) {
    found_fact best = {0};
    for (size_t i = 0; i < asked.properties.count && !best.is_whole; i++) {
        found_fact next = look_for(self, &asked, asked.properties.items[i]);
        if (next.is_whole || !best.values.count)
            best = next;
    }
    /* The name may come with its class, as in "the novel Emma". */
    if (!best.values.count && asked.first + 1 < asked.end && asked.first &&
        sentence_has_at(&self->words, asked.first - 1, SENSE_ARTICLE) &&
        !self->words.tokens[asked.first].is_capital &&
        self->words.tokens[asked.first + 1].is_capital &&
        class_mentioned(self, asked.first, asked.first + 1)) {
        asked.first++;
        return find_fact(self, asked);
    }
    return best;
}

span_list properties_asked(reader *self, size_t first, size_t end) {
    if (end == first + 1 && sentence_has_at(&self->words, first, SENSE_RELATION))
        return (span_list){0};
    return properties_mentioned(self, first, end, sentence_has(&self->words, SENSE_WHEN));
}

static bool has_between(const reader *self, size_t first, size_t end, word_sense low,
                        word_sense high) {
    for (size_t i = first; i < end; i++)
        if (self->words.tokens[i].is_small && self->words.tokens[i].meaning->sense >= low &&
            self->words.tokens[i].meaning->sense <= high)
            return true;
    return false;
}

/* "Who wrote Emma", but not "written by Austen". */
found_fact with_property_first(reader *self, size_t first, size_t split, size_t end) {
    size_t name = next_content(self, split, 0);
    bool has_of = has_between(self, split, name, SENSE_OF, SENSE_OF) ||
                  (self->words.language != LEXICON_ENGLISH && !self->words.tokens[first].meaning &&
                   has_between(self, split, name, SENSE_BY, SENSE_BY));
    if (name >= end || (!has_of && has_between(self, split, name, SENSE_AND, SENSE_COMPARISON)))
        return (found_fact){0};
    bool is_class = class_mentioned(self, split - 1, split);
    if (is_class && !has_of && token_is_plural(&self->words.tokens[split - 1]))
        return (found_fact){0};
    return find_fact(self, (fact_question){properties_asked(self, first, split), name, end,
                                           is_class || (!has_of && !self->is_question)});
}

/* "Where was Einstein born", "Emma's author" and "Emma, who wrote it", but not "what did Austen
 * write". */
static found_fact with_property_last(reader *self, size_t first, size_t split, size_t end) {
    const sentence *words = &self->words;
    size_t name_end = split;
    while (name_end > first && words->tokens[name_end - 1].is_small)
        name_end--;
    bool is_owned = sentence_has_possessive_at(words, split - 1);
    bool asks_circumstance = sentence_has(words, SENSE_WHERE) || sentence_has(words, SENSE_WHEN);
    const word_meaning *meaning = words->tokens[split].meaning;
    bool asks_late = has_between(self, name_end, split, SENSE_WHICH, SENSE_WHEN);
    if (words->tokens[split].is_small || (self->is_question && !is_owned && !asks_circumstance) ||
        (!is_owned && !asks_late && name_end < split) ||
        (token_is_plural(&words->tokens[end - 1]) && class_mentioned(self, end - 1, end)))
        return (found_fact){0};
    return find_fact(self, (fact_question){properties_asked(self, split, end), first, name_end,
                                           !is_owned && !asks_circumstance &&
                                               !(meaning && meaning->is_personal)});
}

/* "Where is the Louvre" */
static found_fact with_no_property(reader *self, size_t first, size_t end) {
    fact_question asked = {.first = first, .end = end};
    for (size_t i = 0; i < first; i++)
        if (sentence_has_at(&self->words, i, SENSE_WHERE) ||
            sentence_has_at(&self->words, i, SENSE_WHEN))
            add_names_in_use(self, self->words.tokens[i].meaning->names, &asked.properties);
    return find_fact(self, asked);
}

static bool has_several_steps(const property_path *path) {
    return path && (path->kind == PATH_SEQUENCE || has_several_steps(path->first) ||
                    has_several_steps(path->second));
}

/* The last step to a birth date may be called "label", so a path goes by the name that led there.
 */
static search_named property_shown(session *access, const found_fact *fact) {
    search_named shown = fact->values.items[0].property;
    if (!strchr(fact->property.data, '^') &&
        has_several_steps(path_named(access, fact->property, NULL)))
        shown.label = fact->property;
    return shown;
}

/* Values that are entities are the hits. Otherwise the entity is, which shows them as matched. */
plain_reading reading_of_fact(reader *self, const found_fact *fact) {
    session *access = self->access;
    const char *entity = node_in_clause(self, fact->entity);
    g_auto(ld_buf) backwards = {0};
    for (ld_span rest = fact->property, last; rest.size;) {
        if (!path_name_split(access, rest, &rest, &last)) {
            last = rest;
            rest.size = 0;
        }
        bool is_inverse = ld_span_take(&last, LD_SPAN("^"));
        ld_buf_printf(&backwards, "%s%.*s%s", is_inverse ? "" : "^", LD_SPAN_ARGS(last),
                      rest.size ? "/" : "");
    }
    trial linked = try_clause(self, self->filter, "(%s:%s)", ld_buf_text(&backwards), entity);
    search_direct_answer *answer = LD_ARENA_NEW(access->arena, search_direct_answer, 1);
    *answer = (search_direct_answer){
        .entity = {shown_iri(access, fact->entity),
                   label_of_node(access, &self->typed->request->languages, fact->entity)},
        .property = property_shown(access, fact),
        .values = fact->values.items,
        .value_count = fact->values.count};
    if (!fact->is_whole)
        session_note(access, session_printf(
                                 access, "\"%s\" is only a part of a name, and was taken for %.*s.",
                                 fact->name.data, LD_SPAN_ARGS(answer->entity.label)));
    return (plain_reading){.query = linked.count ? linked.text
                                                 : session_printf(access, "(iri:%s) (%s:*)", entity,
                                                                  fact->property.data),
                           .answer = answer};
}

/* The tokens from the first that is not small to the last. False if no fact can be asked there. */
bool find_fact_span(const reader *self, size_t *first, size_t *end) {
    *first = next_content(self, 0, 0);
    *end = self->words.count;
    while (*end > *first && self->words.tokens[*end - 1].is_small)
        (*end)--;
    return *first < *end && !self->words.filters.size && !self->typed->request->about &&
           !has_between(self, 0, *first, SENSE_NOT, SENSE_NOT);
}

/* "Who was Emma Goldman" asks for no more than the name does. */
static plain_reading name_alone(reader *self, size_t first, size_t end) {
    bool asks_what = sentence_has_at(&self->words, 0, SENSE_WHICH) &&
                     has_between(self, 1, first, SENSE_AUXILIARY, SENSE_AUXILIARY) &&
                     !has_between(self, 1, first, SENSE_AND, SENSE_COMPARISON);
    bool asks_about = sentence_has_at(&self->words, first - 1, SENSE_ABOUT) &&
                      ld_span_is_word(self->words.tokens[0].folded, "tell me");
    if (!(asks_what || asks_about) || is_plural_class(self->access, &self->words.tokens[end - 1]))
        return (plain_reading){0};
    ld_span name = sentence_text(self->access, &self->words, first, end);
    typed_words typed = words_of(self->access, name, WORDS_PLAIN);
    backend_request request = {
        .match = {words_in_scope(self->access, typed.words, typed.count, TREE_IN_NAME),
                  ROW_NEVER_A_HIT},
        .limit = 1,
        .name_key = name_key(self->access, name)};
    backend_result found = session_search(self->access, &request);
    bool is_name = found.hit_count && (found.hits[0].is_exact_name || end == first + 1);
    return (plain_reading){.query = is_name ? name : LD_SPAN("")};
}

plain_reading read_fact(reader *self) {
    size_t first, end;
    if (!find_fact_span(self, &first, &end))
        return (plain_reading){0};
    found_fact fact = {0};
    for (size_t size = MIN(end - first - 1, (size_t)LONGEST_TERM); size && !fact.values.count;
         size--) {
        fact = with_property_first(self, first, first + size, end);
        if (!fact.values.count)
            fact = with_property_last(self, first, end - size, end);
    }
    if (!fact.values.count)
        fact = with_no_property(self, first, end);
    return fact.values.count ? reading_of_fact(self, &fact) : name_alone(self, first, end);
}
