/* What a name in a clause, facet, sort or column stands for: one property, a path such as
 * `author/^illustrator`, a role such as `creator`, or one of the operator's fields.
 *
 * A step leads from a row to the values of some properties, those of its parts included, and an
 * inverse step leads back. A path holds only properties that are in use, so NULL leads nowhere. All
 * of it lives in the session's arena. */
#pragma once

#include "query/label.h"
#include "query/names/vocabulary.h"

enum {
    PATH_MAX_STEPS = 16, /* as written in one name */
};

typedef enum {
    PATH_STEP,
    PATH_SEQUENCE, /* `first`, and from there `second` */
    PATH_EITHER,   /* `first` or `second` */
    PATH_REPEAT,   /* `first`, once or more; it has no repeat of its own */
    PATH_FILTER,   /* stays where it is, if that is `node` or links to it */
} path_kind;

typedef struct property_path property_path;
struct property_path {
    path_kind kind;
    tree_set properties; /* of a step; sorted */
    bool is_inverse;
    bool stated_only; /* the step leaves out what rows copied from their parts */
    ld_span node;
    bool is_negated;       /* the filter stays only where it otherwise would not */
    bool only_reads_parts; /* it goes on from the alternative before it, and is not spelt out */
    const property_path *first, *second;
};

const property_path *path_copy(session *access, property_path path);
const property_path *path_step(session *access, tree_set properties, bool is_inverse);
const property_path *path_sequence(session *access, const property_path *first,
                                   const property_path *second);
const property_path *path_either(session *access, const property_path *first,
                                 const property_path *second);
const property_path *path_repeat(session *access, const property_path *path);
const property_path *path_inverse(session *access, const property_path *path);

/* Whether its values are a row's own, so that a back end needs only its `properties`. */
static inline bool path_is_direct(const property_path *path) {
    return !path || (path->kind == PATH_STEP && !path->is_inverse && !path->stated_only);
}

/* The rows that a PATH_FILTER keeps, and those of some sorted nodes, which need have no row. */
const tree_node *path_filter_rows(session *access, const property_path *filter);
tree_set path_filter_nodes(session *access, const property_path *filter, tree_set nodes);

/* About how many statements have a step's properties. */
uint64_t path_step_statements(session *access, const property_path *step);
/* Of all its steps; sorted. */
tree_set path_properties(session *access, const property_path *path);
/* For people, with the labels of its properties. */
ld_span path_in_words(session *access, const label_languages *languages, const property_path *path);

bool names_a_role(ld_span name);
/* The paths that the models have for a role such as `creator`, or for a card's heading such as
 * `medium`; NULL for any other name. */
const property_path *path_of_role(session *access, ld_span name);
/* If it gives NULL, `unknown` gets the step that means nothing, unless it is NULL itself. A name of
 * too many steps fails the session. */
const property_path *path_named(session *access, ld_span name, syntax_name *unknown);
/* The same for a parameter, where a name that means nothing fails the session with a suggestion.
 * A role is meant for any store, so one that this store lacks only adds a note. */
const property_path *path_for(session *access, const char *parameter, ld_span name);
/* A parameter's name as a clause must spell it: an IRI in brackets, and words without the signs
 * that a query would take for its own. */
ld_span path_name_in_clause(session *access, ld_span name);
/* Cuts the last step off a name. False if it has only one. */
bool path_name_split(session *access, ld_span name, ld_span *leading, ld_span *last);
/* Whether the words are a keyword, or stand for a path. */
bool names_a_clause(session *access, ld_span words);
/* Splits a parameter, which may be NULL, at the commas that are outside an IRI's brackets. */
span_list split_names(session *access, const char *list);
