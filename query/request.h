/* The parameters of a search or of suggestions, declared once for the routes and the command line.
 */
#pragma once

#include "query/label.h"

enum {
    SEARCH_DEFAULT_LIMIT = 10,
    SEARCH_MAX_LIMIT = 1000,
    SEARCH_MAX_OFFSET = 100000,
    SEARCH_MAX_FACETS = 10,
    SEARCH_MAX_FACET_LIMIT = 10000,
};

typedef enum {
    SEARCH_ENTITIES,
    SEARCH_TERMS,
    SEARCH_DOCUMENTS
} search_kind;

typedef enum {
    SEARCH_AS_PAGE,
    SEARCH_AS_SPARQL, /* search_as_sparql */
    SEARCH_AS_CSV,    /* these three are for query/table/table.h */
    SEARCH_AS_JSONL,
    SEARCH_AS_GEOJSON,
} search_format;

static inline bool search_format_is_table(search_format format) {
    return format >= SEARCH_AS_CSV;
}

/* Text is borrowed, and NULL if it was not given. */
typedef struct {
    const char *query;
    search_format format; /* set it first: a table has no limit unless one is then given */
    const char *columns;
    size_t limit;
    size_t offset;
    search_kind kind;
    bool count_exactly;
    const char *facets;
    size_t facet_limit;
    const char *sort;
    const char *about;
    const char *filter; /* of suggestions */
    /* Fill it from Accept-Language before setting parameters, so that `lang` wins. */
    label_languages languages;
    value_date as_of;
    bool relax;
    bool only_reads; /* words may be read as a question, but are never respelt or given up */
    bool facts;      /* describe the entity that a name most likely means */
    bool explain;
    bool cards; /* give each hit its key facts and its place */
    bool profile;

    /* Appends a source as this reader may see it. NULL shows sources whole. */
    void (*put_source)(void *context, ld_span source, ld_buf *out);
    void *source_context;
} search_request;

typedef struct {
    const char *name;       /* as in a URL; an option has - for _ */
    const char *value_name; /* for help: "N"; NULL for a flag, which needs no value */
    const char *help;
    bool (*set)(search_request *request, const char *value, ld_error *error);
} search_parameter;

/* Each ends with a NULL name. `store` is the caller's to handle. */
extern const search_parameter search_parameters[];
extern const search_parameter suggest_parameters[];
extern const search_parameter term_parameters[], document_parameters[], statistics_parameters[];

/* Whether it is the one that must be given, which fills `query`. */
bool search_parameter_is_subject(const search_parameter *parameter);

search_request search_request_default(void);
/* LD_USAGE for a name that is not in `parameters`, or a bad value. An empty value, as a form sends
 * for a blank field, leaves the default. */
bool search_request_set(search_request *request, const search_parameter *parameters,
                        const char *name, const char *value, ld_error *error);
