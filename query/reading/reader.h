/* Between the files of this folder. */
#pragma once

#include "base/table.h"
#include "query/reading/reading.h"
#include "query/reading/sentence.h"

/* A bit for each token. */
typedef uint64_t token_mask;

static inline token_mask tokens_between(size_t first, size_t end) {
    return ((token_mask)1 << end) - ((token_mask)1 << first);
}

typedef struct {
    session *access;
    const resolution *typed;
    sentence words;
    const tree_node *filter; /* what the typed clauses and `about` allow */
    bool is_question;
    ld_table trees;         /* by their text */
    size_t trials, lookups; /* so far */
} reader;

/* ---- signs.c: whether words that have matches are worth reading ---- */

bool asks_for_more(session *access, const sentence *words, uint64_t matches);
bool is_class_word(session *access, const token *word);
bool is_plural_class(session *access, const token *word);

/* ---- trial.c: trying a clause on the store ---- */

typedef struct {
    ld_span text;
    const tree_node *tree; /* together with what it was tried within */
    uint64_t count;        /* of the matches of that tree, up to about BACKEND_EXACT_TOTAL */
} trial;

/* A clause that is malformed or too wide has no matches. */
trial try_clause(reader *self, const tree_node *within, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* From then on, no further way of explaining words should be started. */
bool has_tried_enough(const reader *self);
/* Its matches, to try further clauses within. */
const tree_node *rows_of_trial(reader *self, trial tried);
/* As a clause would name it. */
const char *node_in_clause(reader *self, ld_span node);
const char *property_in_clause(reader *self, ld_span property);

ld_span spans_joined(session *access, const span_list *list, const char *between);
bool span_list_has(const span_list *list, ld_span item);

/* ---- mentions.c: what a span of tokens may stand for ---- */

enum {
    LONGEST_TERM = 3 /* in tokens */
};

/* The value of a type clause, or NULL. */
const char *class_mentioned(reader *self, size_t first, size_t end);
/* Names for a clause that are in use, the likeliest first. */
span_list properties_mentioned(reader *self, size_t first, size_t end, bool wants_date);
/* Adds those that are in use from one of the lexicon's lists, which may be NULL. */
void add_names_in_use(reader *self, const char *list, span_list *names);
/* The end of the longest span from here that some name or value has all the words of. */
size_t longest_name_from(reader *self, size_t first, token_mask used);
/* As bearers_of, with any article before the span, or else in the singular. */
tree_set bearers_mentioned(reader *self, size_t first, size_t end);
/* What a verb might be called as a noun: "director" or "direction" for "directed". */
span_list nouns_of_verb(session *access, ld_span folded);
/* The name of the place whose people the word is for, or empty. */
ld_span place_of_people(session *access, const sentence *words, size_t at);
/* The first token from here on that is neither small nor used, or the number of tokens. */
size_t next_content(const reader *self, size_t from, token_mask used);

/* ---- links.c: how some rows are tied to a name ---- */

typedef struct {
    trial clause;
    bool is_whole; /* the words are all of the name */
} name_link;

/* Those rows whose property has the span's name as its value. */
name_link link_by(reader *self, const tree_node *rows, const char *property, size_t first,
                  size_t end);
/* The same by any property, for a name that was not typed. */
trial link_to_name(reader *self, const tree_node *rows, ld_span name);
/* Those that the name's bearer links to, by the property that leads to most of them. */
trial link_from(reader *self, const tree_node *rows, size_t first, size_t end);
/* Those that lie in the name's bearer, by the properties whose names say so. */
trial link_by_place(reader *self, const tree_node *rows, size_t first, size_t end);

/* By which the first subject links to the first object, as a clause would name it; or NULL. */
const char *property_between(reader *self, tree_set subjects, tree_set objects);
/* Those that have the text as a literal, if one property accounts for most that have its words. */
trial link_by_value(reader *self, const tree_node *rows, ld_span text);

/* ---- measures.c: the property that a bare number or a superlative is about ---- */

/* Whether some of the rows have a number or a date for it. */
bool has_numbers(reader *self, const tree_node *rows, const char *property);
/* The unit that the property's values count in, as a multiple of metres or seconds. */
double unit_of_values(reader *self, const char *property, const quantity *asked);
/* The first of the names that about as many of the rows have as any other; or NULL. For a date, the
 * rows' own commonest dates are candidates too. */
const char *usual_measure(reader *self, const tree_node *rows, span_list names, bool is_date);

/* ---- The kinds of reading. Each gives an empty one if it finds none. ---- */

/* A question about one entity. The last is for when no list is found either. */
plain_reading read_fact(reader *self);
plain_reading read_yes_or_no(reader *self);
plain_reading read_fact_with_noun(reader *self);

typedef struct {
    span_list clauses, left_out;
    ld_span sort;
} list_reading;

/* A reading that only links some names must have more than `to_beat` matches. */
list_reading read_list(reader *self, uint64_t to_beat);
/* Of a sentence that has "or". A hit must pass one of the alternatives, unless it `needs_all`. */
list_reading read_alternatives(reader *self, bool needs_all);
