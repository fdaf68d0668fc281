/* What a clause asks of a property's values. */
#include "base/models.h"
#include "query/measures.h"
#include "query/resolve/identifier.h"

#include <math.h>

enum {
    FIRST_ISO_YEAR = 1000,
    LAST_ISO_YEAR = 9999,
    TELLING_WORDS = 32, /* of a literal, by which its rows are found */
};

/* No properties means any property. */
static tree_node *link_to(resolution *self, tree_set properties, tree_set objects) {
    tree_node *link = resolve_any_link(self, objects);
    link->properties = properties;
    return link;
}

/* The first year that starts at or after this time, held near the four-digit years. */
static double year_from(double time) {
    time = CLAMP(time, value_time_of(FIRST_ISO_YEAR, 1, 1), value_time_of(LAST_ISO_YEAR + 1, 1, 1));
    return (double)value_date_of(nextafter(time, -INFINITY)).year + 1;
}

static const tree_node *starting_in(resolution *self, tree_set properties, syntax_range range) {
    session *access = self->access;
    /* A stored "1958" is a number, but it also reads as a date. */
    if (!range.numbers.applies && range.times.applies)
        range.numbers =
            (syntax_interval){.applies = true,
                              .low = year_from(range.times.low),
                              .high = year_from(nextafter(range.times.high, INFINITY)) - 1};
    const syntax_interval lines[] = {[VALUE_NUMBER] = range.numbers, [VALUE_TIME] = range.times};
    const tree_node *nodes[G_N_ELEMENTS(lines)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        tree_range values = {(value_line)i, lines[i].low, lines[i].high};
        if (!lines[i].applies)
            continue;
        const tree_node *rounded = resolve_probe(self, session_range(access, properties, values));
        bool is_exact = lines[i].exact_low.text.size || lines[i].exact_high.text.size;
        nodes[count++] = range_in_style(
            access, is_exact ? resolve_exact_range(access, properties, lines[i]) : rounded,
            properties, values);
    }
    return session_combine(access, TREE_OR, nodes, count);
}

static const tree_node *bound_in(session *access, const ld_model_path *bound, double low,
                                 double high) {
    tree_set property = tree_set_of(access->arena, bound->steps->term.text);
    tree_node *dated = session_range(access, property, (tree_range){VALUE_TIME, low, high});
    tree_node *numbered =
        session_range(access, property,
                      (tree_range){VALUE_NUMBER, isinf(low) ? low : year_from(low),
                                   isinf(high) ? high : year_from(nextafter(high, INFINITY)) - 1});
    dated->stated_only = numbered->stated_only = true;
    return SESSION_COMBINE(access, TREE_OR, dated, numbered);
}

/* The rows that state both ends of a period which overlaps the times. It must begin with a property
 * that is among the `beginnings` unless they are NULL, and has all of these keys. */
static const tree_node *in_period(session *access, const tree_set *beginnings, ld_model_keys keys,
                                  syntax_interval times) {
    const tree_node *any = tree_new(access->arena, TREE_NONE);
    LD_MODELS_EACH (pair, LD_MODEL_PERIOD) {
        ld_span first = pair->steps->term.text;
        if ((!beginnings || sorted_set_has(*beginnings, first)) &&
            (!keys || (ld_models_keys_of(first) & keys) == keys))
            any = SESSION_COMBINE(
                access, TREE_OR, any,
                SESSION_COMBINE(access, TREE_AND, bound_in(access, pair, -INFINITY, times.high),
                                bound_in(access, pair->partner, times.low, INFINITY)));
    }
    return any;
}

static const tree_node *link_to_rows(resolution *self, tree_set properties, const tree_node *rows) {
    return link_to(self, properties, session_subjects(self->access, (backend_match){rows, 0}));
}

/* Any period is a value of a property that links to time-spans. Other properties of dates may link
 * to a node that is only its bounds, as they do in EDM. */
static const tree_node *linked_period(resolution *self, tree_set properties,
                                      syntax_interval times) {
    ld_model_keys keys = 0;
    for (size_t i = 0; i < properties.count; i++)
        keys |= ld_models_keys_of(properties.items[i]);
    if (!(keys & (LD_MODEL_BIT(TIME_SPAN) | LD_MODEL_BIT(DATE))))
        return tree_new(self->access->arena, TREE_NONE);
    ld_model_keys needed =
        keys & LD_MODEL_BIT(TIME_SPAN) ? 0 : LD_MODEL_BIT(TIME_BOUND) | LD_MODEL_BIT(DATE);
    return resolve_probe(
        self, link_to_rows(self, properties, in_period(self->access, NULL, needed, times)));
}

/* A clause that names only a beginning means that day, so a period counts for the role `date`, and
 * for a property that links to it. The role takes in a record's parts, such as its memberships. */
static const tree_node *during(resolution *self, tree_set properties, const syntax_node *clause) {
    session *access = self->access;
    syntax_interval times = clause->range.times;
    syntax_name last = clause->property;
    path_name_split(access, clause->property.text, &(ld_span){0}, &last.text);
    const tree_node *linked = linked_period(self, properties, times);
    if (!name_is(last, "date") && !name_is(last, "dates"))
        return linked;
    const tree_node *parts =
        SESSION_COMBINE(access, TREE_AND, in_period(access, &properties, LD_MODEL_BIT(DATE), times),
                        session_flag(access, ROW_IS_PART));
    return SESSION_COMBINE(access, TREE_OR, linked, in_period(access, &properties, 0, times),
                           link_to_rows(self, (tree_set){0}, parts));
}

static const tree_node *in_range(resolution *self, tree_set properties, const syntax_node *clause) {
    session *access = self->access;
    syntax_interval times = clause->range.times;
    const tree_node *starting = starting_in(self, properties, clause->range);
    if (!times.applies || times.low > times.high)
        return starting;
    return SESSION_COMBINE(access, TREE_OR, starting, during(self, properties, clause),
                           spans_overlapping(access, properties, times.low, times.high));
}

static bool reads_as_value(const syntax_node *clause) {
    return (clause->range.numbers.applies || clause->range.times.applies) &&
           !clause->range.is_loose;
}

static clause_value value_of(resolution *self, const syntax_node *clause) {
    session *access = self->access;
    if (self->value.clause == clause)
        return self->value;
    identifier code;
    bool is_code = clause->test == TEST_WORDS && identifier_typed(clause->text, &code) &&
                   !identifier_has_spaces(&code);
    clause_value value = {.clause = clause,
                          .is_phrase =
                              clause->test == TEST_PHRASE || reads_as_value(clause) || is_code};
    if (clause->test == TEST_JOIN)
        value.rows = resolve_join(self, clause);
    else
        value.typed = resolve_words(self, clause->text, value.is_phrase);
    if (value.typed.count && !clause->is_whole) {
        tree_node *named =
            words_in_scope(access, value.typed.words, value.typed.count, TREE_IN_NAME);
        named->is_phrase = value.is_phrase;
        value.rows = session_subjects(access, (backend_match){named, 0});
        if (value.is_phrase && value.typed.count > 1)
            value.phrase_iris = nodes_with_words(access, &value.typed, true);
    }
    return self->value = value;
}

static tree_set with_opaque_iris(session *access, tree_set rows, const typed_words *typed) {
    span_list kept = {0};
    for (size_t i = 0; i < rows.count; i++) {
        analysis_split_iri(rows.items[i], &access->words);
        if (ld_node_is_blank(rows.items[i]) ||
            !words_occur(typed->words, typed->count, false, &access->words))
            span_list_add(&kept, access->arena, rows.items[i]);
    }
    return span_list_items(&kept);
}

static const tree_node *links_by_name(resolution *self, tree_set properties,
                                      const clause_value *value) {
    const typed_words *typed = &value->typed;
    /* Most linked IRIs have no row, and only their own words. */
    tree_node *by_words = link_to(self, properties, value->phrase_iris);
    tree_set rows = value->rows;
    if (typed->count == 1 || (typed->count && !value->is_phrase)) {
        by_words->kind = TREE_LINK;
        by_words->link = (tree_link){.words = typed->words, .word_count = typed->count};
        /* Those words find a row's IRI more cheaply than a look-up of each does. */
        rows = with_opaque_iris(self->access, rows, typed);
    }
    tree_node *by_rows = link_to(self, properties, rows);
    by_rows->link.is_sorted = true;
    return SESSION_COMBINE(self->access, TREE_OR, resolve_probe(self, by_rows),
                           resolve_probe(self, by_words));
}

tree_node *resolve_literal(resolution *self, tree_set properties, const typed_words *typed,
                           bool is_phrase) {
    tree_node *text = words_in_scope(self->access, typed->words, typed->count, TREE_IN_PROPERTY);
    text->kind = properties.count ? TREE_TEXT : TREE_NONE;
    text->properties = properties;
    text->is_phrase = is_phrase;
    /* Among names and descriptions, some match better than others. */
    if (properties.count && !self->is_hidden)
        text->weight = ld_property_role(properties.items[0]) != LD_ROLE_OTHER;
    return text;
}

typedef struct {
    session *access;
    literal_test *passes;
    const void *context;
    span_list subjects;
} row_sieve;

static bool keep_if_passing(void *context, const backend_value *value) {
    row_sieve *sieve = context;
    span_list *kept = &sieve->subjects;
    if (!value->object.is_literal ||
        (kept->count && ld_span_equal(kept->items[kept->count - 1], value->subject)) ||
        !sieve->passes(sieve->context, &value->object))
        return true;
    span_list_add(kept, sieve->access->arena, ld_arena_copy(sieve->access->arena, value->subject));
    return session_count_node(sieve->access);
}

tree_set rows_with_literal(session *access, const tree_node *rows, tree_set properties,
                           literal_test *passes, const void *context) {
    row_sieve sieve = {access, passes, context, {0}};
    session_values(access, rows, properties, keep_if_passing, &sieve);
    return span_list_sorted(&sieve.subjects);
}

typedef struct {
    analysis_words *split;
    const tree_node *text;
    value_style style;
} prose_search;

static bool is_in_prose(const void *context, const ld_term *literal) {
    const prose_search *search = context;
    if (value_in_style(literal, search->style, &(double){0}) != VALUE_NONE &&
        !value_span_of_literal(literal, &(value_span){0}))
        return false;
    analysis_split(literal->text, search->split);
    return words_occur(search->text->words, search->text->word_count, true, search->split);
}

/* The digits of 1,500 and of 1958-12-01 are words too, but 500 and 12 must not find them. Only a
 * row that has such a value, and is not `equal` anyway, must be read to see where its digits are.
 */
static const tree_node *in_prose(session *access, const tree_node *text, const tree_node *equal) {
    const tree_node *valued = SESSION_COMBINE(
        access, TREE_OR,
        session_range(access, text->properties, (tree_range){VALUE_NUMBER, -INFINITY, INFINITY}),
        session_range(access, text->properties, (tree_range){VALUE_TIME, -INFINITY, INFINITY}));
    const tree_node *doubtful =
        SESSION_COMBINE(access, TREE_AND, text, valued, session_not(access, equal));
    prose_search search = {&access->words, text, style_of_numbers(access, text->properties).style};
    tree_set found = rows_with_literal(access, doubtful, text->properties, is_in_prose, &search);
    return SESSION_COMBINE(access, TREE_OR, session_these(access, found),
                           SESSION_COMBINE(access, TREE_AND, text, session_not(access, valued)));
}

static tree_node *whole_literal(resolution *self, tree_set properties, typed_words typed) {
    tree_node *literal = resolve_literal(self, properties, &typed, true);
    literal->value_positions = typed.count ? typed.words[typed.count - 1].position + 1 : 0;
    return literal;
}

typedef struct {
    session *access;
    const ld_term *wanted;
    ld_buf subject; /* of the values that are passing */
    bool has_it;
    span_list others;
} literal_search;

static void end_subject(literal_search *search) {
    ld_arena *arena = search->access->arena;
    if (search->subject.size && !search->has_it && session_count_node(search->access))
        span_list_add(&search->others, arena, ld_arena_copy(arena, ld_buf_span(&search->subject)));
    search->subject.size = 0;
    search->has_it = false;
}

static bool compare_literal(void *context, const backend_value *found) {
    literal_search *search = context;
    if (!ld_span_equal(found->subject, ld_buf_span(&search->subject))) {
        end_subject(search);
        ld_buf_put_span(&search->subject, found->subject);
    }
    search->has_it |= found->object.is_literal &&
                      ld_span_equal(found->object.text, search->wanted->text) &&
                      ld_span_equal(found->object.tag, search->wanted->tag);
    return !search->access->failed;
}

/* The index knows only words. Nearly all rows that have those have the literal, so the others are
 * the ones to list. */
static const tree_node *with_literal(resolution *self, tree_set properties, const ld_term *wanted) {
    session *access = self->access;
    typed_words typed = words_of(access, wanted->text, WORDS_PLAIN);
    tree_node *alike = whole_literal(self, properties, typed);
    if (typed.count > TELLING_WORDS) {
        alike->word_count = TELLING_WORDS;
        alike->value_positions = 0;
    }
    literal_search search = {.access = access, .wanted = wanted};
    session_values(access, alike, properties, compare_literal, &search);
    end_subject(&search);
    ld_buf_free(&search.subject);
    return SESSION_COMBINE(
        access, TREE_AND, resolve_probe(self, alike),
        session_not(access, session_these(access, span_list_items(&search.others))));
}

/* The nodes that an IRI or a join stands for. */
static tree_set nodes_of(resolution *self, const syntax_node *clause) {
    session *access = self->access;
    if (clause->test == TEST_JOIN)
        return value_of(self, clause).rows;
    if (clause->test == TEST_IRI)
        return spellings_of(access, clause->iri);
    ld_span node = ld_iri_to_node(clause->term.text, &access->scratch);
    return tree_set_of(access->arena, ld_arena_copy(access->arena, node));
}

static const tree_node *with_words(resolution *self, tree_set properties,
                                   const syntax_node *clause) {
    session *access = self->access;
    clause_value value = value_of(self, clause);
    if (clause->is_whole)
        return resolve_probe(self, whole_literal(self, properties, value.typed));
    const tree_node *linked = links_by_name(self, properties, &value);
    const tree_node *text =
        resolve_probe(self, resolve_literal(self, properties, &value.typed, value.is_phrase));
    /* In a title, "May 1968" is only words. */
    if (clause->range.is_loose && properties.count &&
        ld_property_role(properties.items[0]) == LD_ROLE_OTHER)
        return SESSION_COMBINE(access, TREE_OR, text, linked, in_range(self, properties, clause));
    if (!reads_as_value(clause) || !properties.count)
        return SESSION_COMBINE(access, TREE_OR, text, linked);
    const tree_node *equal = in_range(self, properties, clause);
    return SESSION_COMBINE(access, TREE_OR, equal, linked, in_prose(access, text, equal));
}

tree_set resolve_join(resolution *self, const syntax_node *clause) {
    bool was_hidden = self->is_hidden;
    bool was_joined = self->is_joined;
    self->is_hidden = self->is_joined = true;
    const tree_node *inner = resolve_node(self, clause->first_child);
    self->is_hidden = was_hidden;
    self->is_joined = was_joined;
    if (!inner)
        return (tree_set){0};
    return session_subjects(self->access, (backend_match){inner, 0});
}

const tree_node *resolve_value(resolution *self, tree_set properties, const syntax_node *clause) {
    switch (clause->test) {
    case TEST_ANY:
        return resolve_probe(self, session_has(self->access, properties));
    case TEST_RANGE:
        return in_range(self, properties, clause);
    case TEST_WORDS:
    case TEST_PHRASE:
        return identifier_value(self, properties, clause, with_words(self, properties, clause));
    default:
        break;
    }
    if (clause->term.is_literal)
        return with_literal(self, properties, &clause->term);
    tree_node *link = link_to(self, properties, nodes_of(self, clause));
    link->link.is_sorted = true;
    resolve_probe(self, link);
    return clause->test == TEST_IRI ? identifier_value(self, properties, clause, link) : link;
}

const tree_node *resolve_as_node(resolution *self, const syntax_node *clause) {
    session *access = self->access;
    if (clause->test == TEST_ANY) {
        resolve_probe(self, tree_new(access->arena, TREE_HAS));
        return tree_new(access->arena, TREE_ALL);
    }
    if (clause->test == TEST_RANGE || clause->is_whole || clause->term.is_literal)
        return tree_new(access->arena, TREE_NONE);
    bool is_named = clause->test == TEST_WORDS || clause->test == TEST_PHRASE;
    tree_set rows = is_named ? value_of(self, clause).rows : nodes_of(self, clause);
    resolve_probe(self, resolve_any_link(self, rows));
    return session_these(access, rows);
}
