/* From matching rows to what is shown. Everything made here lives in the session's arena. */
#pragma once

#include "query/record/facts.h"
#include "query/resolve/resolve.h"

enum {
    ANSWER_VALUE_BYTES = 300, /* a longer value is cut */
    ANSWER_TRACKED_WORDS = 64,
};

/* A bit for each of the query's first ANSWER_TRACKED_WORDS words. */
typedef uint64_t word_mask;

/* What one page's hits share. */
typedef struct {
    session *access;
    const resolution *query;
    const label_languages *languages;
    backend_rows *rows;
    const tree_word *words[ANSWER_TRACKED_WORDS];
    tree_set word_classes[ANSWER_TRACKED_WORDS]; /* the types that have each word in a name */
    size_t word_count;
    word_mask by_first_byte[256]; /* the words that a word which starts so may be */
    bool *probe_applies;          /* to the property being read */
    analysis_words split;
    ld_buf text;
} shaper;

void shaper_open(shaper *self, const resolution *query);
void shaper_close(shaper *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shaper, shaper_close)

static inline word_mask shaper_all_words(const shaper *self) {
    return self->word_count ? ~(word_mask)0 >> (ANSWER_TRACKED_WORDS - self->word_count) : 0;
}

/* A hit before folding. */
typedef struct {
    search_hit shown;
    ld_span node;
    backend_ref row;
    span_list same_as; /* what it claims to be, or to be an edition of */
} page_hit;

void shape_hit(shaper *self, const backend_hit *found, page_hit *hit);

typedef struct {
    ld_span work, edition;
} work_edition;

typedef struct {
    work_edition *items;
    size_t count, capacity;
    const tree_node *editions, *works; /* the rows at either end, if there are any */
} edition_list;

/* The query's matches that are editions of other matches. An edition's links come together. */
edition_list editions_among(const resolution *query);
/* How many of those are still folded once the query has this filter. `kept` is the number of
 * matches that pass it. */
uint64_t editions_folded_with(const resolution *query, const edition_list *links,
                              const tree_node *filter, uint64_t kept);
/* The page, with hits that are the same as another folded into it, and works' editions likewise. */
void fold_hits(shaper *self, const page_hit *hits, size_t count, edition_list editions,
               search_answer *answer);
/* Only such a row's own claims may hide it. It opens the row. */
bool row_is_from_one_site(session *access, backend_rows *rows, backend_ref row);
/* The nodes of the hits that are shown, in their order. */
span_list subjects_of_hits(session *access, const search_answer *answer);
/* `hits` are the best matches before folding, and `first` is what is shown first. NULL unless the
 * best one has the query's words as its name. */
const search_entity *describe_likeliest(shaper *self, const backend_hit *found,
                                        const page_hit *hits, size_t count,
                                        const search_hit *first);

/* Gives the answer's hits their reasons. `found` holds them before folding. */
void explain_hits(const resolution *query, const backend_result *found, bool is_sorted,
                  search_answer *answer);

/* Facets are asked of the back end with the search, and shaped after it. They are asked for all the
 * matches, and then an edition and its work that have one value count once. */
typedef struct {
    span_list names;
    const property_path *paths[SEARCH_MAX_FACETS];
    backend_facet asked[SEARCH_MAX_FACETS];
} facet_plan;
void facets_plan(resolution *query, facet_plan *plan, backend_request *request);
void facets_shape(resolution *query, const facet_plan *plan, const backend_result *result,
                  const edition_list *editions, search_answer *answer);
/* What a back end's facet would be if it knew paths. No value is a part. `total` is the
 * number of matches. */
backend_facet_counts count_by_path(session *access, backend_match match, uint64_t total,
                                   const property_path *path, size_t limit);

/* `total` is the number of matches, or a lower bound. */
const search_profile *profile_of(const resolution *query, uint64_t total);
/* Its label, unless a query would take that for something else. */
ld_span property_name_in_query(session *access, const label_languages *languages, ld_span property);

/* A name in a parameter, for which some rows have no value. */
typedef struct {
    const char *parameter;
    ld_span name;
    const property_path *path;
    const char *rows; /* in words */
    tree_set sample;  /* of their subjects; sorted */
} absent_name;
void note_absent(session *access, const label_languages *languages, const absent_name *absent);
/* The first few subjects. */
tree_set sample_of(session *access, backend_match match);

/* For each hit, in the arena: the points that it has from boosts. Compare them with the second. */
float *boosts_of(session *access, const backend_hit *hits, size_t count);
bool is_boosted_more(float points, float others);
/* For hits that were moved: each then scores no more than the one before it. */
void level_scores(backend_hit *hits, size_t count);
/* As session_search, with the first hits in the order of how well their names fit the typed words.
 * It may give more hits than were asked for. */
backend_result search_reading_names(const resolution *query, backend_request request);
/* As that, but things come before vocabulary terms, and live records before deprecated ones. */
backend_result search_in_order(const resolution *query, backend_request request);
/* For a query of one word that the first hit does not have as a whole name: puts first the most
 * prominent match whose name ends in it, if that is clearly more prominent. */
backend_result with_surname_first(const resolution *query, backend_result result);
/* The request's matches, the youngest first unless it is `descending`, then those with no age. */
backend_result search_by_age(const resolution *query, backend_request request);
/* The request's matches in the order of the path's values, where a number among dates is a year
 * and a link goes by its label. `has_values` is false if the page shows that none has any. */
backend_result search_by_value(const resolution *query, backend_request request,
                               const property_path *path, bool *has_values);
/* The same, without the help of a back end's own order. */
backend_result search_by_path(const resolution *query, backend_request request,
                              const property_path *path, bool *has_values);
/* A time as a year with a fraction. A number is unchanged. */
double value_as_year(value_line line, double value);
/* The folded words that a text is sorted by, in the session's scratch. */
ld_span sort_text_of(session *access, ld_span text);
/* The matches that are at least `low` and under `high` years old. */
uint64_t count_aged(const resolution *query, backend_match match, double low, double high);

/* The hits that search_run would show, those before the offset included. The rows of documents
 * are those of session_documents. */
backend_result search_matches(session *access, const search_request *request, ld_span *relaxed,
                              search_kind *kind, asked_place *place);
/* The same for a limit of any size. It allows the work and time that so many hits take. */
backend_result search_all_matches(session *access, const search_request *request, ld_span *relaxed,
                                  search_kind *kind, asked_place *place);

/* ---- Between the files that shape a hit ---- */

ld_span shown_iri(session *access, ld_span node);
search_named shown_term(session *access, const label_languages *languages, ld_span iri);
/* Of the statement that the shaper's reader just gave. */
search_fact shown_fact(shaper *self, const row_statement *statement);

/* Which of the wanted words the text has. It leaves the text split, in `self->split`. */
word_mask words_in(shaper *self, ld_span text, ld_span tag, word_mask wanted);
/* Sets the snippet to the part of the text around the first of the `focus` words. The text must be
 * the one that words_in saw last. */
void set_snippet(shaper *self, ld_span text, word_mask focus, search_hit *hit);
/* Adds the open row's values that satisfy the query's clauses. */
void add_matched_values(shaper *self, fact_list *matched);
/* Adds the values at the ends of the query's paths. */
void add_path_values(shaper *self, page_hit *hits, size_t count);
