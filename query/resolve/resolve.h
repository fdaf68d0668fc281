/* From a request to the tree that a back end runs, with what is needed to explain and relax it. */
#pragma once

#include "query/paths/path.h"
#include "query/search.h"

/* Far above the score of any link to it. */
#define OWN_IRI_WEIGHT 100.0F

/* A word or phrase that hits must or may have, outside any clause. */
typedef struct {
    ld_span written; /* a part of the query */
    ld_span folded;  /* of a single word */
    const tree_word *words;
    size_t word_count;
    tree_node *node;  /* its place in the tree, which relaxation overwrites */
    bool can_respell; /* it is a plain word */
    bool can_drop;    /* it is neither quoted nor one of several alternatives */
    bool is_dropped;
    ld_span respelled;                 /* or empty */
    ld_span entry;                     /* the words around it that have synonyms, or empty */
    const tree_node *without_synonyms; /* what `node` was, if it has any; else NULL */
} bare_term;

/* Leaves that a value may satisfy. Their sets are sorted. */
typedef struct {
    const tree_node **items;
    size_t count, capacity;
} probe_list;

/* For the values at the end of a path. */
typedef struct {
    ld_span name;
    const property_path *path;
    probe_list leaves;
} path_probe;

/* What a clause's value stands for, whichever properties it is tested on. */
typedef struct {
    const syntax_node *clause;
    typed_words typed;
    bool is_phrase;
    tree_set rows;        /* that have the words in a name, or satisfy the join */
    tree_set phrase_iris; /* the linked IRIs that have a phrase in their own words */
} clause_value;

/* What the hits' own `near` and `box` clauses ask. The first `near` gives the centre. */
typedef struct {
    bool is_asked, has_centre;
    bool is_unknown; /* a `near` names nothing that has a place */
    place_point centre;
    double km;
} asked_place;

static inline const place_point *asked_centre(const asked_place *place) {
    return place->has_centre ? &place->centre : NULL;
}

typedef struct {
    session *access;   /* over the rows that are searched */
    session *entities; /* the same, unless those are documents */
    search_kind kind;
    uint8_t hidden; /* the flags of rows that are not hits */
    const search_request *request;
    ld_span query; /* syntax_clean */
    const tree_node *tree;

    struct {
        bare_term *items;
        size_t count, capacity;
    } terms;
    struct {
        search_reading *items;
        size_t count, capacity;
    } readings;
    probe_list probes; /* for a hit's own statements */
    struct {
        path_probe *items;
        size_t count, capacity;
    } path_probes;
    asked_place place;
    const tree_node *asked_parts; /* the parts that a type clause asks for, or NULL */
    tree_set asked_classes;       /* of the first type clause; sorted */

    /* For documents: the facts that `uses:` and `ns:` ask for. */
    span_list asked_uses, asked_namespaces;
    bool asks_ontologies;
    uint8_t term_flag; /* ROW_IS_CLASS or ROW_IS_PROPERTY, if every hit must have it; else 0 */

    ld_span near_name; /* see resolution_add_near_name; or empty */

    bool has_filter;       /* a clause, an IRI or `about` */
    bool has_operator;     /* anything but words */
    bool has_alternatives; /* among the bare terms */

    span_list synonym_notes; /* sentences for the answer */
    bool is_one_synonym;     /* the bare terms together are an entry of the synonyms */
    bool takes_no_synonyms;

    /* Where the resolver is. */
    size_t word_count, synonym_count;
    bool is_hidden; /* inside a negation or a join, so saying nothing of the hit's own values */
    bool is_joined;
    bool is_alternative;
    clause_value value; /* the last, which a path may test several times */
} resolution;

/* Both leave failures in the session. The second reads the whole query as words. */
void resolve_query(resolution *self, session *access, const search_request *request);
void resolve_as_text(resolution *self, session *access, const search_request *request);
/* More clauses for the query, in clean text, that add nothing to its scores or its answer. */
const tree_node *resolve_filter(const resolution *query, ld_span clauses);
/* Clauses that stand by themselves, whatever query they are put beside. `doubt` gets the note of a
 * clause that names nothing, or else empty text. Failures start with `origin`. */
const tree_node *resolve_apart(session *access, const search_request *request, const char *origin,
                               const char *clauses, ld_span *doubt);
/* The rows from which the path leads to one of these sorted nodes. */
const tree_node *rows_leading_to(session *access, const property_path *path, tree_set nodes);
/* Those with a literal that is neither a number nor a date, as a value or at the end of a path. */
const tree_node *rows_with_unread(session *access, tree_set properties);
const tree_node *rows_leading_to_unread(session *access, const property_path *path);

/* A clean query's syntax, with the store's own prefixes and properties. */
const syntax_node *resolve_parse(session *access, ld_span query, ld_error *error);

/* For backend_request.name_key. */
ld_span name_key(session *access, ld_span name);
/* The entities with a name that is spelt just so, punctuation and all. */
tree_set entities_spelt(session *access, ld_span name);

/* Fills in the name and nearness that order the matches, from the terms as they now stand. */
void resolution_order(const resolution *self, backend_request *request);
/* The query with its terms as they now stand. */
ld_span resolution_text(const resolution *self);

/* For a query that matched nothing: respells the words that the store lacks, or else leaves them
 * out. It returns false, and changes nothing, if that gives no match either. */
bool resolution_relax(resolution *self);
/* Among many languages, a slip is often some language's ending. If a word matches only so, and the
 * query is one mistake from a name, the bearers of that name are added as its first hits. */
bool resolution_add_near_name(resolution *self);
/* Whether the store or the lexicon has the word, so that it is no mistake. */
bool word_is_sound(session *access, ld_span folded);
/* The store's words that it may be a mistake for, the likeliest first. */
tree_set spellings_to_try(session *access, ld_span folded, unsigned mistakes);

/* ---- Between the resolver's files ---- */

/* NULL if it has no word or clause in it. */
const tree_node *resolve_node(resolution *self, const syntax_node *node);
const tree_node *resolve_clause(resolution *self, const syntax_node *clause);
const tree_node *resolve_any(resolution *self, const syntax_node *clause, search_reading *reading);
/* Lets the bare terms match their synonyms too. */
void resolve_synonyms(resolution *self);
/* What the synonyms make of the text: first the text itself, unless they replace it. Empty if they
 * say nothing of it. */
tree_set resolve_wordings(resolution *self, ld_span text);
/* Counts the words against the query's limit. */
typed_words resolve_words(resolution *self, ld_span text, bool is_phrase);
tree_node resolve_word(resolution *self, const tree_word *word);
tree_node resolve_phrase_of(resolution *self, const tree_word *words, size_t count);
/* Notes a leaf whose matching values are shown with each hit, and returns it. */
const tree_node *resolve_probe(resolution *self, const tree_node *leaf);
/* A link by any property. */
tree_node *resolve_any_link(resolution *self, tree_set objects);
/* The clause's test, on these properties; for links, none means any. */
const tree_node *resolve_value(resolution *self, tree_set properties, const syntax_node *clause);
tree_node *resolve_literal(resolution *self, tree_set properties, const typed_words *typed,
                           bool is_phrase);
/* The rows that pass the clause's test when they are the value. */
const tree_node *resolve_as_node(resolution *self, const syntax_node *clause);
/* The rows from which the path leads to a value that passes the clause's test. */
const tree_node *resolve_path(resolution *self, const property_path *path,
                              const syntax_node *clause);
/* The keywords `near` and `box`, and whether a clause of that name is meant as one. */
const tree_node *resolve_near(resolution *self, const syntax_node *clause, search_reading *reading);
const tree_node *resolve_box(resolution *self, const syntax_node *clause, search_reading *reading);
bool suits_near(resolution *self, const syntax_node *clause);
bool suits_box(resolution *self, const syntax_node *clause);
/* The keyword `unread`, and the count that leads to it, for a range on a path. */
const tree_node *resolve_unread(resolution *self, const syntax_node *clause,
                                search_reading *reading);
bool suits_unread(resolution *self, const syntax_node *clause);
void count_unread(session *access, ld_span name, const property_path *path,
                  search_reading *reading);
/* Those of these rows in which a literal of these sorted properties passes the test. The test must
 * not use session_name_rows. */
typedef bool literal_test(const void *context, const ld_term *literal);
tree_set rows_with_literal(session *access, const tree_node *rows, tree_set properties,
                           literal_test *passes, const void *context);

/* How some sorted properties write numbers. It is plain unless the index misreads some rows. */
typedef struct {
    value_style style;
    tree_set misread;
} number_style;
number_style style_of_numbers(session *access, tree_set properties);
/* Whether a back end can sort and count by the path, so that it need not be followed. */
bool back_end_can_order(session *access, const property_path *path);
bool literal_is_in_range(const ld_term *literal, value_style style, tree_range range);
/* Corrects what the index gives for a range, for the rows that it misreads. */
const tree_node *range_in_style(session *access, const tree_node *indexed, tree_set properties,
                                tree_range range);
/* For numbers with an exact end. */
const tree_node *resolve_exact_range(session *access, tree_set properties, syntax_interval range);
/* The nodes for which the inside of a join holds. */
tree_set resolve_join(resolution *self, const syntax_node *clause);

enum {
    OLDEST_AGE = 125
};

/* Those of some ages, and what the ages were reckoned from. */
typedef struct {
    const tree_node *all, *born, *stored;
    tree_set properties, date_properties, age_properties;
} age_groups;

age_groups resolve_age(resolution *self, syntax_interval years);
#define ANY_AGE ((syntax_interval){.applies = true, .low = -INFINITY, .high = INFINITY})
