/* Counts of the matches by type, site, age or any path. Each value's clause keeps exactly the
 * matches that were counted, so it is written with `==` wherever a colon would take in more. */
#include "base/text.h"
#include "query/answer/answer.h"
#include "query/engine/scale.h"
#include "query/measures.h"

#include <math.h>
#include <stdlib.h>

enum {
    DECADE = 10,
    SPELT_BYTES = 2000, /* the most of a query that one value may take */
    FURTHEST_YEAR = 9999,
    LISTED_SITES = 200, /* at least, so that a site's subdomains are usually among them */
};

/* One facet, while its values are shaped. */
typedef struct {
    resolution *query;
    session *access;
    ld_span name; /* as a clause spells it */
    syntax_name last_step;
    size_t limit;
    uint64_t total; /* of the matches */
    struct {
        search_facet_value *items;
        size_t count, capacity;
    } values;
    size_t ranges; /* the first of the values, which keep their order */
} shaped_facet;

void facets_plan(resolution *query, facet_plan *plan, backend_request *request) {
    session *access = query->access;
    plan->names = split_names(access, query->request->facets);
    if (plan->names.count > SEARCH_MAX_FACETS)
        session_fail(access, LD_USAGE, "facets: more than the limit of %d", SEARCH_MAX_FACETS);
    request->facets = plan->asked;
    size_t limit = query->request->facet_limit;
    for (size_t i = 0; i < plan->names.count && !access->failed; i++) {
        ld_span name = plan->names.items[i];
        bool is_site = ld_span_is_word(name, "site");
        const property_path *path =
            is_site || ld_span_is_word(name, "age") ? NULL : path_for(access, "facets", name);
        plan->paths[i] = path;
        plan->asked[request->facet_count++] = (backend_facet){
            is_site ? BACKEND_FACET_SITES : BACKEND_FACET_VALUES,
            path && back_end_can_order(access, path) ? path->properties : (tree_set){0},
            is_site ? MAX(limit, (size_t)LISTED_SITES) : limit};
    }
}

static backend_match matches_of(const shaped_facet *self) {
    return (backend_match){self->query->tree, self->query->hidden};
}

static void add(shaped_facet *self, search_facet_value value) {
    if (value.count)
        *LIST_PUSH(self->access->arena, &self->values) = value;
}

static uint64_t count_with(shaped_facet *self, ld_span clause) {
    session *access = self->access;
    size_t nodes = access->nodes;
    backend_request request = {.match = matches_of(self), .count_exactly = true};
    request.match.tree =
        SESSION_COMBINE(access, TREE_AND, request.match.tree, resolve_filter(self->query, clause));
    access->nodes = nodes;
    return session_search(access, &request).total;
}

/* ---- Single values ---- */

static bool colon_is_exact(shaped_facet *self, ld_span node) {
    static const char *const keywords[] = {"site", "source", "links", "ns", "uses"};
    session *access = self->access;
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (name_is(self->last_step, keywords[i]))
            return false;
    tree_set spellings = both_spellings(access->arena, node);
    for (size_t i = 0; i < spellings.count; i++)
        if (!ld_span_equal(spellings.items[i], node) &&
            session_term_count(access, BACKEND_NODES, spellings.items[i]))
            return false;
    return !name_is(self->last_step, "type") ||
           (classes_and_below(access, spellings).count == spellings.count &&
            !classes_hold_parts(access, node, spellings));
}

/* For a value that no query can spell: a triple term, or a very long text. */
static ld_span clause_of_words(shaped_facet *self, ld_span text) {
    g_autofree char *words = g_strdelimit(ld_span_dup(text), "\"", ' ');
    /* A text that was cut ends in a broken word. */
    char *last_space = g_str_has_suffix(words, "…") ? strrchr(words, ' ') : NULL;
    if (last_space)
        *last_space = '\0';
    return session_printf(self->access, "(%s:\"%s\")", self->name.data, words);
}

static void add_value(shaped_facet *self, const backend_value_count *counted) {
    session *access = self->access;
    ld_term term = counted->value;
    search_facet_value value = {.count = counted->count};
    bool takes_colon = false;
    if (term.is_literal) {
        value.value = value.label = text_within(access->arena, term.text, ANSWER_VALUE_BYTES);
    } else {
        value.label = label_of_node(access, &self->query->request->languages, term.text);
        takes_colon = colon_is_exact(self, term.text);
        term.text = value.value = shown_iri(access, term.text);
    }
    g_auto(ld_buf) spelt = {0};
    syntax_put_term(&spelt, &term);
    value.clause = ld_term_is_triple(&term) || spelt.size > SPELT_BYTES
                       ? clause_of_words(self, value.label)
                       : session_printf(access, "(%s%s%s)", self->name.data,
                                        takes_colon ? ":" : "==", ld_buf_text(&spelt));
    add(self, value);
}

static int compare_counts(const void *a, const void *b) {
    const search_facet_value *left = a, *right = b;
    return left->count != right->count ? (left->count < right->count ? 1 : -1)
                                       : ld_span_compare(left->value, right->value);
}

/* A back end counts each host by itself, while `site:` takes in its subdomains. */
static void add_sites(shaped_facet *self, const backend_facet_counts *counts) {
    session *access = self->access;
    span_list parents = {0};
    for (size_t i = 0; i < counts->value_count; i++) {
        ld_span host = counts->values[i].value.text;
        for (size_t at = 0; at < host.size; at++)
            if (host.data[at] == '.')
                span_list_add(&parents, access->arena, ld_span_from(host, at + 1));
    }
    bool is_cut = counts->value_count == MAX(self->limit, (size_t)LISTED_SITES);
    tree_set with_subdomains = span_list_sorted(&parents);
    for (size_t i = 0; i < counts->value_count; i++) {
        ld_span host = ld_arena_copy(access->arena, counts->values[i].value.text);
        ld_span clause = session_printf(access, "site:%s", host.data);
        bool may_have_more = sorted_set_has(with_subdomains, host) ||
                             (is_cut && i < MIN(self->limit, (size_t)LISTED_SITES));
        add(self, (search_facet_value){host, host, clause,
                                       may_have_more ? count_with(self, clause)
                                                     : counts->values[i].count});
    }
    if (self->values.count > 1)
        qsort(self->values.items, self->values.count, sizeof *self->values.items, compare_counts);
    self->values.count = MIN(self->values.count, self->limit);
}

/* ---- Ranges ---- */

static search_facet_value range_value(shaped_facet *self, backend_range_count range) {
    session *access = self->access;
    search_facet_value value = {.count = range.count};
    if (range.line == VALUE_TIME) {
        long first = (long)value_date_of(range.low).year;
        long last = (long)value_date_of(range.high).year - 1;
        value.value = session_printf(access, "%ld..%ld", first, last);
        value.label = first == last ? session_printf(access, "%ld", first)
                                    : session_printf(access, "%ld to %ld", first, last);
    } else {
        value.value = session_printf(access, "%.15g..<%.15g", range.low, range.high);
        value.label = session_printf(access, "%.15g to under %.15g", range.low, range.high);
    }
    value.clause = session_printf(access, "(%s:%s)", self->name.data, value.value.data);
    return value;
}

static void add_recounted(shaped_facet *self, backend_range_count range) {
    search_facet_value value = range_value(self, range);
    value.count = count_with(self, value.clause);
    add(self, value);
}

static scale years_over(const shaped_facet *self, double first, double last) {
    return scale_over(VALUE_TIME, value_time_of((int64_t)first, 1, 1),
                      value_time_of((int64_t)last, 1, 1), false, self->limit);
}

static int64_t years_in_range(const scale *years) {
    return value_date_of(years->edges[1]).year - value_date_of(years->edges[0]).year;
}

/* The ends may lie well outside the values, so once those are found a finer scale may do. */
static void add_years_between(shaped_facet *self, double first, double last) {
    scale years = years_over(self, first, last);
    first = INFINITY;
    for (size_t i = 0; i < years.count; i++) {
        size_t before = self->values.count;
        add_recounted(self,
                      (backend_range_count){VALUE_TIME, years.edges[i], years.edges[i + 1], 0});
        if (self->values.count == before)
            continue;
        first = MIN(first, (double)value_date_of(years.edges[i]).year);
        last = (double)value_date_of(years.edges[i + 1]).year - 1;
    }
    if (!self->values.count)
        return;
    scale finer = years_over(self, first, last);
    if (years_in_range(&finer) < years_in_range(&years)) {
        self->values.count = 0;
        add_years_between(self, first, last);
    }
}

/* A clause takes a number for a year too, so numbers and dates share one scale if they can. */
static bool add_years(shaped_facet *self, const backend_facet_counts *counts) {
    double first = INFINITY, last = -INFINITY;
    for (size_t i = 0; i < counts->range_count; i++) {
        backend_range_count range = counts->ranges[i];
        if (range.line == VALUE_NUMBER &&
            MAX(fabs(range.low), fabs(range.high)) > FURTHEST_YEAR + 1)
            return false;
        first = MIN(first, floor(value_as_year(range.line, range.low)));
        last = MAX(last, ceil(value_as_year(range.line, range.high)) - 1);
    }
    add_years_between(self, first, last);
    return true;
}

/* A back end counts a span where it starts, while a clause finds it wherever it reaches. */
static void add_ranges(shaped_facet *self, const property_path *path,
                       const backend_facet_counts *counts) {
    size_t count = counts->range_count;
    bool is_mixed = count && counts->ranges[0].line != counts->ranges[count - 1].line;
    bool has_spans = count && counts->ranges[count - 1].line == VALUE_TIME &&
                     spans_exist(self->access, path_properties(self->access, path));
    if ((is_mixed || has_spans) && add_years(self, counts))
        return;
    for (size_t i = 0; i < count; i++)
        if (is_mixed || has_spans || name_is(self->last_step, "age"))
            add_recounted(self, counts->ranges[i]);
        else
            add(self, range_value(self, counts->ranges[i]));
}

static void add_ages(shaped_facet *self) {
    for (int low = 0; low <= OLDEST_AGE; low += DECADE) {
        uint64_t count = count_aged(self->query, matches_of(self), low, low + DECADE);
        add(self, range_value(self, (backend_range_count){VALUE_NUMBER, low, low + DECADE, count}));
    }
    self->ranges = self->values.count;
}

/* ---- A whole facet ---- */

/* A part is no value to choose: what it stands for is counted beside it. */
static backend_facet_counts without_parts(shaped_facet *self, const property_path *path,
                                          backend_facet_counts counts) {
    session *access = self->access;
    backend_value_count *kept =
        LD_ARENA_NEW(access->arena, backend_value_count, counts.value_count);
    size_t count = 0;
    for (size_t i = 0; i < counts.value_count; i++) {
        const ld_term *value = &counts.values[i].value;
        if (value->is_literal || !record_gives_way(access, value->text))
            kept[count++] = counts.values[i];
        else if (counts.value_count == self->limit)
            return count_by_path(access, matches_of(self), self->total, path, self->limit);
    }
    counts.values = kept;
    counts.value_count = count;
    return counts;
}

static void explain_emptiness(shaped_facet *self, ld_span name, const property_path *path) {
    session *access = self->access;
    if (count_with(self, session_printf(access, "(%s:*)", self->name.data)))
        session_note(access, session_printf(access,
                                            "facets: the values of \"%s\" are only parts of "
                                            "records. Add a slash and one of their properties.",
                                            name.data));
    else
        note_absent(access, &self->query->request->languages,
                    &(absent_name){"facets", name, path, "the matches",
                                   sample_of(access, matches_of(self))});
}

static void add_values(shaped_facet *self, const property_path *path, backend_facet_counts counts) {
    counts = back_end_can_order(self->access, path)
                 ? without_parts(self, path, counts)
                 : count_by_path(self->access, matches_of(self), self->total, path, self->limit);
    add_ranges(self, path, &counts);
    self->ranges = self->values.count;
    for (size_t i = 0; i < counts.value_count; i++)
        add_value(self, &counts.values[i]);
}

static void count_works_once(shaped_facet *self, const edition_list *editions) {
    session *access = self->access;
    for (size_t i = 0; i < self->values.count && !access->failed; i++) {
        search_facet_value *value = &self->values.items[i];
        size_t nodes = access->nodes;
        if (value->count > 1 && value->clause.size)
            value->count -=
                MIN(value->count - 1,
                    editions_folded_with(self->query, editions,
                                         resolve_filter(self->query, value->clause), value->count));
        access->nodes = nodes;
    }
    qsort(self->values.items + self->ranges, self->values.count - self->ranges,
          sizeof *self->values.items, compare_counts);
}

static shaped_facet facet_named(resolution *query, ld_span name, uint64_t total) {
    session *access = query->access;
    name = path_name_in_clause(access, name);
    shaped_facet self = {query, access, name, {.text = name}, query->request->facet_limit,
                         total, {0},    0};
    ld_span leading = {0};
    path_name_split(access, name, &leading, &self.last_step.text);
    return self;
}

void facets_shape(resolution *query, const facet_plan *plan, const backend_result *result,
                  const edition_list *editions, search_answer *answer) {
    session *access = query->access;
    search_facet *facets = LD_ARENA_NEW(access->arena, search_facet, plan->names.count);
    answer->facets = facets;
    for (size_t i = 0; i < plan->names.count && !access->failed; i++) {
        ld_span name = plan->names.items[i];
        const property_path *path = plan->paths[i];
        shaped_facet self = facet_named(query, name, result->total);
        if (ld_span_is_word(name, "age"))
            add_ages(&self);
        else if (ld_span_is_word(name, "site"))
            add_sites(&self, &result->facets[i]);
        else
            add_values(&self, path, result->facets[i]);
        if (editions->count && self.values.count)
            count_works_once(&self, editions);
        if (path && result->total && !self.values.count && !ld_span_is_word(name, "type"))
            explain_emptiness(&self, name, path);
        facets[answer->facet_count++] = (search_facet){name, self.values.items, self.values.count};
    }
}
