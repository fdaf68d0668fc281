#include "query/vocabulary/search.h"
#include "base/budget.h"
#include "base/text.h"
#include "query/places.h"
#include "query/reading/reading.h"
#include "query/record/record.h"
#include "query/table/columns.h"
#include "query/tuning/rules.h"

#include <math.h>

enum {
    MEANINGS = 10, /* hits that are looked through for namesakes, however short the page */
    MOST_LABELLED = 20,
    ROW_WORK = 1000, /* that ordering one more row may take */
    ROW_US = 10,
};

typedef struct {
    session access;
    resolution query;
    facet_plan facets;
    const property_path *sort;
    backend_result result;
    ld_span relaxed;
    plain_reading reading;
    bool folds_editions; /* a table or a SPARQL query takes every match */
    edition_list editions;
    backend_result with_editions; /* for the facets, if any edition is folded */
} search;

static bool wants_entity(const resolution *query) {
    const search_request *request = query->request;
    return query->kind == SEARCH_ENTITIES && request->facts && request->limit && !request->offset &&
           !request->sort && query->terms.count && !query->has_alternatives;
}

/* With no `near`, a property of the data may be called distance. */
static bool goes_by_distance(const resolution *query, ld_span sort) {
    bool has_centre = query->place.has_centre || query->place.is_unknown;
    if (!ld_span_is_word(sort, "distance"))
        return !sort.size && query->place.has_centre && !query->terms.count &&
               query->kind == SEARCH_ENTITIES;
    if (!has_centre && !path_named(query->access, sort, NULL))
        session_fail(query->access, LD_USAGE, "sort: distance needs a clause such as (near:Rome)");
    return has_centre && query->kind == SEARCH_ENTITIES;
}

static void leave_out_editions(search *self, backend_request *request) {
    session *access = &self->access;
    bool applies = self->folds_editions && self->query.kind == SEARCH_ENTITIES;
    self->editions = applies ? editions_among(&self->query) : (edition_list){0};
    if (!self->editions.count)
        return;
    backend_request counting = *request;
    counting.limit = 0;
    if (counting.facet_count)
        self->with_editions = session_search(access, &counting);
    request->facet_count = 0;
    request->match.tree = SESSION_COMBINE(access, TREE_AND, request->match.tree,
                                          session_not(access, self->editions.editions));
}

static void run(search *self) {
    session *access = &self->access;
    const search_request *asked = self->query.request;
    backend_request request = {.match = {self->query.tree, self->query.hidden},
                               .limit = asked->limit ? asked->offset + asked->limit : 0,
                               .count_exactly = asked->count_exactly};
    if (wants_entity(&self->query))
        request.limit = MAX(request.limit, (size_t)MEANINGS);
    if (self->query.kind == SEARCH_ENTITIES && request.limit)
        request.favour = tuning_favour(access);
    resolution_order(&self->query, &request);
    facets_plan(&self->query, &self->facets, &request);
    leave_out_editions(self, &request);
    ld_span sort = ld_span_trim(ld_span_of(asked->sort));
    request.descending = ld_span_take(&sort, LD_SPAN("-"));
    if (self->query.kind == SEARCH_ENTITIES && ld_span_is_word(sort, "age")) {
        self->result = search_by_age(&self->query, request);
        return;
    }
    if (goes_by_distance(&self->query, sort)) {
        self->sort = NULL;
        self->result =
            search_by_distance(access, request, self->query.place.centre, self->query.place.km);
        return;
    }
    const property_path *path = self->sort = sort.size ? path_for(access, "sort", sort) : NULL;
    bool has_values = true;
    if (path && (self->query.kind == SEARCH_ENTITIES || !path_is_direct(path))) {
        self->result = search_by_value(&self->query, request, path, &has_values);
    } else if (self->query.kind == SEARCH_ENTITIES) {
        self->result = with_surname_first(&self->query, search_in_order(&self->query, request));
    } else {
        request.sort_properties = path_properties(access, path);
        self->result = (self->query.kind == SEARCH_TERMS ? search_terms
                                                         : search_documents)(&self->query, request);
    }
    if (!has_values)
        note_absent(
            access, &asked->languages,
            &(absent_name){"sort", sort, path, "the matches", sample_of(access, request.match)});
}

/* Runs other text in place of the query, with the same parameters. */
static void run_instead(search *self, ld_span query) {
    search_request *request = LD_ARENA_NEW(self->access.arena, search_request, 1);
    *request = *self->query.request;
    request->query = query.data;
    request->count_exactly |= self->reading.asks_count;
    if (request->sort)
        self->reading.sort = LD_SPAN("");
    else if (self->reading.sort.size)
        request->sort = self->reading.sort.data;
    resolve_query(&self->query, &self->access, request);
    if (!self->access.failed)
        run(self);
}

static bool run_reading(search *self, plain_reading reading) {
    self->reading = reading;
    if (reading.query.size)
        run_instead(self, reading.query);
    return reading.query.size > 0;
}

/* What words are taken for must not depend on the page or the sort that was asked for. */
static bool try_reading(search *self, const resolution *typed) {
    const backend_result *matches = &self->result;
    bool shows_best = !matches->total || (matches->hit_count && !typed->request->sort);
    return typed->kind == SEARCH_ENTITIES && !(typed->is_one_synonym && matches->total) &&
           run_reading(self, read_plain_words(typed, shows_best ? matches : NULL));
}

static bool has_dropped_words(const resolution *query) {
    for (size_t i = 0; i < query->terms.count; i++)
        if (query->terms.items[i].is_dropped)
            return true;
    return false;
}

static void run_best_match(search *self) {
    ld_span best_match = best_match_query(&self->query);
    if (!best_match.size)
        return;
    ld_span typed = self->query.query;
    run_instead(self, best_match);
    if (self->result.total)
        self->relaxed = best_match;
    else
        run_instead(self, typed);
}

/* For words that have no match and no reading. */
static void relax(search *self) {
    bool is_respelled = resolution_relax(&self->query);
    bool is_whole = is_respelled && !has_dropped_words(&self->query);
    if (self->query.kind == SEARCH_ENTITIES && !is_whole &&
        run_reading(self, read_respelled_words(&self->query, &self->relaxed)))
        return;
    if (!is_respelled) {
        run_best_match(self);
        return;
    }
    resolution respelled = self->query;
    respelled.query = self->relaxed = resolution_text(&self->query);
    run(self);
    if (is_whole)
        try_reading(self, &respelled);
}

/* The values that a page is sorted by are shown with those that matched. */
static void show_sort_values(search *self) {
    session *access = &self->access;
    ld_span sort = ld_span_trim(ld_span_of(self->query.request->sort));
    ld_span_take(&sort, LD_SPAN("-"));
    if (ld_span_is_word(sort, "age")) {
        resolve_age(&self->query, ANY_AGE);
    } else if (self->sort && path_is_direct(self->sort)) {
        resolve_probe(&self->query, session_has(access, self->sort->properties));
    } else if (self->sort) {
        path_probe any = {sort, self->sort, {0}};
        *LIST_PUSH(access->arena, &any.leaves) = tree_new(access->arena, TREE_HAS);
        *LIST_PUSH(access->arena, &self->query.path_probes) = any;
    }
}

static void name_owners(shaper *page, page_hit *hits, size_t count) {
    session *access = page->access;
    for (size_t i = 0; i < count; i++) {
        bool is_part = page->rows->open(page->rows, hits[i].row)->flags & ROW_IS_PART;
        ld_span owner = is_part ? record_owner(access, hits[i].node) : LD_SPAN("");
        if (owner.size)
            hits[i].shown.owner = (search_named){shown_iri(access, owner),
                                                 label_of_node(access, page->languages, owner)};
    }
}

static void shape_page(search *self, search_answer *answer) {
    const search_request *request = self->query.request;
    if (self->result.hit_count <= request->offset)
        return;
    show_sort_values(self);
    const backend_hit *found = self->result.hits + request->offset;
    size_t count = self->result.hit_count - request->offset;
    if (self->query.kind != SEARCH_ENTITIES) {
        vocabulary_shape(&self->query, found, count, answer);
        return;
    }
    page_hit *hits = ld_arena_alloc(&answer->memory, count * sizeof *hits);
    g_auto(shaper) page;
    shaper_open(&page, &self->query);
    for (size_t i = 0; i < count; i++)
        shape_hit(&page, &found[i], &hits[i]);
    if (self->query.asked_parts)
        name_owners(&page, hits, count);
    add_path_values(&page, hits, MIN(count, request->limit));
    fold_hits(&page, hits, MIN(count, request->limit), self->editions, answer);
    if (wants_entity(&self->query))
        answer->entity =
            describe_likeliest(&page, found, hits, MIN(count, (size_t)MEANINGS), answer->hits);
}

static void label_reading(search *self, search_reading *reading) {
    const tree_set sets[] = {reading->suggestions, reading->classes, reading->properties};
    size_t count = MIN(sets[0].count + sets[1].count + sets[2].count, (size_t)MOST_LABELLED);
    search_named *labels = LD_ARENA_NEW(self->access.arena, search_named, count);
    reading->labels = labels;
    for (size_t set = 0; set < G_N_ELEMENTS(sets); set++)
        for (size_t i = 0; i < sets[set].count && reading->label_count < count; i++)
            labels[reading->label_count++] =
                shown_term(&self->access, &self->query.request->languages, sets[set].items[i]);
}

static void find_matches(search *self, const search_request *request) {
    session *access = &self->access;
    resolve_query(&self->query, access, request);
    if (!access->failed)
        run(self);
    if (access->failed)
        return;
    /* An odd name may have been taken for a clause. */
    if (!self->result.total && self->query.kind == SEARCH_ENTITIES && self->query.has_operator &&
        entities_spelt(access, self->query.query).count) {
        resolve_as_text(&self->query, access, request);
        run(self);
    } else if (request->relax && !try_reading(self, &self->query) && !request->only_reads) {
        if (!self->result.total)
            relax(self);
        else if (resolution_add_near_name(&self->query))
            run(self);
    }
    for (size_t i = 0; i < self->query.synonym_notes.count; i++)
        session_note(access, self->query.synonym_notes.items[i]);
    tuning_add_notes(access, request->explain);
}

static void answer_request(search *self, const search_request *request, search_answer *answer) {
    find_matches(self, request);
    if (!session_finish(&self->access, NULL))
        return;
    answer->kind = self->query.kind;
    answer->query = ld_arena_copy(&answer->memory, ld_span_of(request->query));
    answer->relaxed = self->relaxed;
    answer->read_as = self->reading.query;
    answer->sort = self->reading.sort;
    answer->left_out = self->reading.left_out;
    answer->direct = self->reading.answer;
    answer->total = self->result.total;
    answer->total_exact = self->result.total_exact;
    answer->understood = self->query.readings.items;
    answer->understood_count = self->query.readings.count;
    for (size_t i = 0; i < self->query.readings.count; i++)
        label_reading(self, &self->query.readings.items[i]);
    shape_page(self, answer);
    if (request->explain) {
        const resolution *query = &self->query;
        bool is_sorted = query->request->sort || goes_by_distance(query, LD_SPAN(""));
        explain_hits(query, &self->result, is_sorted, answer);
    }
    if (request->columns)
        columns_add_to_page(&self->access, request, answer);
    facets_shape(&self->query, &self->facets,
                 self->editions.count ? &self->with_editions : &self->result, &self->editions,
                 answer);
    if (request->profile && self->query.kind == SEARCH_ENTITIES)
        answer->profile = profile_of(&self->query, self->result.total);
    answer->notes = span_list_items(&self->query.access->notes);
}

search_answer *search_run(query_context *context, backend *data, const search_request *request,
                          ld_error *error) {
    int64_t started = g_get_monotonic_time();
    g_autoptr(search_answer) answer = g_new0(search_answer, 1);
    search self = {.folds_editions = true};
    session_open(&self.access, context, data, &answer->memory);
    answer->vocabulary = term_cache_retain(self.access.cache);
    answer_request(&self, request, answer);
    bool answered = session_finish(&self.access, error);
    session_close(&self.access);
    answer->took_ms = (double)(g_get_monotonic_time() - started) / 1000;
    return answered ? g_steal_pointer(&answer) : NULL;
}

void search_answer_free(search_answer *answer) {
    term_cache_release(answer->vocabulary);
    ld_arena_free(&answer->memory);
    g_free(answer);
}

backend_result search_matches(session *access, const search_request *request, ld_span *relaxed,
                              search_kind *kind, asked_place *place) {
    search self = {.access = *access};
    find_matches(&self, request);
    *relaxed = self.reading.query.size ? self.reading.query : self.relaxed;
    *access = self.access;
    *kind = self.query.kind;
    *place = self.query.place;
    return self.result;
}

/* The back end sets room aside for as many hits as it is asked for, so this counts first. */
backend_result search_all_matches(session *access, const search_request *request, ld_span *relaxed,
                                  search_kind *kind, asked_place *place) {
    search_request asked = *request;
    asked.limit = MIN(asked.limit, (size_t)SEARCH_MAX_LIMIT);
    asked.count_exactly = asked.limit < request->limit;
    backend_result first = search_matches(access, &asked, relaxed, kind, place);
    if (!asked.count_exactly || first.hit_count == first.total)
        return first;
    asked.limit = MIN(request->limit, first.total);
    asked.count_exactly = false;
    access->data->work_limit += BACKEND_DEFAULT_WORK + first.total * ROW_WORK;
    ld_budget_allow_time((int64_t)asked.limit * ROW_US);
    return search_matches(access, &asked, relaxed, kind, place);
}
