/* A search, from its parameters to the answer that is shown. */
#pragma once

#include "index/places.h"
#include "query/request.h"

/* All text in an answer is valid UTF-8. Blank nodes appear as skolem IRIs. */
typedef struct {
    ld_span iri;
    ld_span label;
} search_named;

typedef struct {
    search_named property;
    ld_span value;   /* a literal's text, cut if it is long, or the linked IRI */
    ld_span label;   /* of the linked entity; empty for a literal */
    ld_span tag;     /* of a literal: base/term.h */
    bool is_inverse; /* the link runs from the value to the entity */
} search_fact;

/* Bytes of a snippet. */
typedef struct {
    uint32_t start, end;
} search_highlight;

typedef struct {
    const char *name; /* a plural noun */
    uint64_t value;
} search_count;

/* A part of a hit's score. */
typedef struct {
    const char *kind;
    ld_span text; /* for people */
    double points;
} search_reason;

typedef struct {
    ld_span iri;
    ld_span label;
    float score;
    const search_named *types; /* the most telling first */
    size_t type_count;
    ld_span description; /* each of these two is empty if the record has none */
    ld_span image;
    ld_span snippet;
    const search_highlight *highlights; /* rising, and apart */
    size_t highlight_count;
    const search_fact *matched;
    size_t matched_count;
    const search_fact *facts; /* if cards were asked for */
    size_t fact_count;
    const ld_span *sources;
    size_t source_count;
    const search_named *same_as; /* hits of this page that are folded into it */
    size_t same_as_count;
    row_place place;    /* known only in a search by place, or with cards */
    search_named owner; /* of a part; empty for any other hit */
    const char *kind;   /* class, property, ontology or document; NULL in a search for entities */
    search_count counts[4];
    size_t count_count;
    const struct cell *cells;     /* one for each of the answer's `columns`, or NULL */
    const search_reason *reasons; /* if they were asked for; their points add up to the score */
    size_t reason_count;
} search_hit;

/* How one clause was read. */
typedef struct {
    ld_span clause;
    tree_set properties;
    bool is_path;     /* they are not all the hit's own */
    tree_set classes; /* the first few that a type's words name */
    size_t class_count;
    bool names_nothing;         /* the store has no such property or class */
    tree_set suggestions;       /* then, the nearest ones */
    const search_named *labels; /* of the IRIs above */
    size_t label_count;
    ld_span note; /* a sentence for people, or empty */
    struct {
        uint64_t values; /* that a range cannot find, being neither numbers nor dates */
        bool is_exact;   /* or else there are more */
        ld_span clause;  /* finds their records */
    } unread;
} search_reading;

typedef struct {
    ld_span value; /* an IRI, a literal's text, or a range as `low..high` */
    ld_span label;
    ld_span clause; /* add it to the query to keep only these */
    uint64_t count;
} search_facet_value;

typedef struct {
    ld_span name; /* as it was asked for */
    const search_facet_value *values;
    size_t value_count;
} search_facet;

typedef struct {
    search_named entity;
    search_named type; /* one that tells it from the others; empty if it has none */
} search_meaning;

/* The entity that a name most likely means. */
typedef struct {
    const search_hit *hit; /* the first */
    const search_fact *facts;
    size_t fact_count;
    const search_fact *related; /* each links to an entity that the store describes */
    size_t related_count;
    const search_meaning *others; /* that bear the same name */
    size_t other_count;
} search_entity;

typedef struct {
    ld_span name; /* as a clause, facet, sort or column spells it */
    ld_span label;
    uint64_t sampled; /* rows of the sample that have it; 0 for a name or description */
    bool narrows;     /* it would make a useful facet */
} search_property;

/* What the matches have. */
typedef struct {
    uint64_t sampled;
    const search_property *properties; /* the commonest first */
    size_t property_count;
    tree_set roles;
    tree_set languages; /* of their names */
    bool has_places;
} search_profile;

/* To a question about one entity's property. */
typedef struct {
    search_named entity, property;
    const search_fact *values;
    size_t value_count;
} search_direct_answer;

typedef struct {
    ld_span query;
    search_kind kind;
    ld_span relaxed;  /* what stood in for a query that matched nothing, or empty */
    ld_span read_as;  /* the clauses that plain words were taken for, or empty */
    ld_span sort;     /* the order that those words asked for, or empty */
    ld_span left_out; /* the words that `read_as` does not use, or empty */
    const search_direct_answer *direct; /* or NULL */
    uint64_t total;
    bool total_exact;
    double took_ms;
    const search_reading *understood;
    size_t understood_count;
    tree_set notes;   /* sentences about synonyms, and facets or sorts with no values */
    tree_set columns; /* their names */
    bool is_explained;
    search_hit *hits;
    size_t hit_count;
    const search_facet *facets;
    size_t facet_count;
    const search_entity *entity;   /* NULL unless the first page starts with an exact name */
    const search_profile *profile; /* NULL unless it was asked for */
    ld_arena memory;
    struct term_cache *vocabulary; /* which its text may borrow */
} search_answer;

/* The query that gave the hits. */
static inline ld_span search_answer_query_run(const search_answer *answer) {
    return answer->read_as.size   ? answer->read_as
           : answer->relaxed.size ? answer->relaxed
                                  : answer->query;
}

/* The answer owns all its text, so it outlives the back end. LD_USAGE is a bad query or one past a
 * limit of length, nesting or expansion; LD_LIMIT is one that needs too much work. */
search_answer *search_run(query_context *context, backend *data, const search_request *request,
                          ld_error *error);
void search_answer_free(search_answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(search_answer, search_answer_free)

struct ld_json;
void search_facts_json(struct ld_json *json, const char *key, const search_fact *facts,
                       size_t count);

/* Appends the body of /search. Highlights there count characters, not bytes. */
void search_answer_json(const search_answer *answer, ld_buf *out);
/* Appends a SPARQL query that gives the same matches. It fails as search_run does, and with
 * LD_USAGE if no query can. */
bool search_as_sparql(query_context *context, backend *data, const search_request *request,
                      ld_buf *out, ld_error *error);
