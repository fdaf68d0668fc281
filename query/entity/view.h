/* One entity: a page of its statements with their sources, its parts, and a page of the links to
 * it. Nodes are as in base/term.h; only the JSON shows blank nodes as skolem IRIs. */
#pragma once

#include "base/rdf/writer.h"
#include "query/label.h"
#include "query/search.h"

enum {
    ENTITY_DEFAULT_LIMIT = 200,
    ENTITY_MAX_LIMIT = 10000,
    ENTITY_DEFAULT_LINKS = 20,
    ENTITY_MAX_LINKS = 1000,
    ENTITY_DEFAULT_NARROWER = 100,
    ENTITY_COUNTED_PROPERTIES = 30,
    ENTITY_PART_DEPTH = 8,
};

/* Text is borrowed, and NULL if it was not given. */
typedef struct {
    const char *iri; /* whole, in angle brackets, or with a prefix */
    size_t offset;
    size_t limit;
    size_t links;
    const char *link_property;
    const char *links_after; /* a view's `links_next` */
    size_t narrower, narrower_offset;
    label_languages languages;
    bool as_rdf; /* leaves out labels and counts, and finds the graphs of links */
    ld_rdf_syntax syntax;
    /* They were given; the defaults depend on `as_rdf`. */
    bool has_format, has_limit, has_links, has_narrower;

    /* As in search_request. */
    void (*put_source)(void *context, ld_span source, ld_buf *out);
    void *source_context;
} entity_request;

typedef struct {
    const char *name;
    const char *value_name;
    const char *help;
} entity_parameter;

/* For the route and the command alike; it ends with a NULL name. */
extern const entity_parameter entity_parameters[];
/* Start a request as {0}. LD_USAGE for a bad value. */
bool entity_request_set(entity_request *request, const char *name, const char *value,
                        ld_error *error);

typedef struct {
    ld_span node;
    ld_span label;
} entity_named;

typedef struct entity_origin entity_origin;
struct entity_origin {
    ld_span source;
    ld_span graph; /* empty when it is the source */
    entity_origin *next;
};

typedef struct entity_statement entity_statement;
typedef struct entity_triple entity_triple;
struct entity_statement {
    entity_named property;
    ld_term object;
    ld_span label; /* of a linked node */
    entity_origin *origins;
    entity_statement *part; /* the object's own statements, if it is a part */
    bool part_is_cut;       /* it has more, which its own view gives */
    entity_triple *triple;  /* the object's three terms, if it is a triple term; not for RDF */
    /* One for each reifier of this statement: its `object`, with its statements as the `part`. */
    entity_statement *annotations;
    entity_statement *next;
};

struct entity_triple {
    entity_named subject;
    entity_statement rest; /* it has no origins */
};

typedef struct {
    entity_named property;
    entity_named other;
    entity_named owner;     /* if `other` is a part, the entity that shows it */
    entity_origin *origins; /* only for RDF */
    bool is_inverse;        /* `other` is the subject */
} entity_link;

typedef struct {
    entity_named property;
    uint64_t count;
} entity_link_count;

/* One way up: a parent, one of its parents, and so on to a top. No term is in it twice. */
typedef struct {
    entity_named *items;
    size_t count;
} entity_chain;

typedef struct {
    entity_named term;
    uint64_t narrower_count; /* its own */
} entity_narrower;

typedef struct {
    entity_named self;
    uint8_t flags;              /* row_flag */
    ld_span description, image; /* each may be empty */
    entity_named owner;         /* if it is a part, the entity that shows it */
    search_fact *facts;         /* in plain words, if it has parts */
    size_t fact_count;
    GArray *types; /* of entity_named */

    entity_chain *broader;
    size_t chain_count;
    entity_narrower *narrower; /* a page of them */
    size_t narrower_shown, narrower_count;
    size_t narrower_next;  /* 0 on the last page */
    bool hierarchy_is_cut; /* by a limit, so some terms are missing */

    entity_statement *statements;
    size_t statement_count; /* on all pages; a triple counts once for each source and graph */
    size_t next_offset;     /* 0 on the last page */

    GArray *links;       /* of entity_link */
    GArray *link_counts; /* of entity_link_count: the most used properties, in that order */
    uint64_t link_property_count;
    uint64_t link_count;
    ld_span links_next; /* empty on the last page */

    GArray *related; /* of entity_link: the best ranked neighbours on these pages */
    uint64_t uses;   /* of a property: the subjects that have it */
    ld_arena memory;
} entity_view;

/* The view owns all its text. LD_NOT_FOUND if nothing mentions the IRI. */
entity_view *entity_describe(query_context *context, backend *data, const entity_request *request,
                             ld_error *error);
void entity_view_free(entity_view *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(entity_view, entity_view_free)

/* Appends the body of /entity. */
void entity_view_json(const entity_view *view, ld_buf *out);
/* For a view made `as_rdf`. Fails as ld_rdf_finish does. */
bool entity_view_rdf(const entity_view *view, ld_rdf_syntax syntax, const ld_prefixes *prefixes,
                     ld_buf *out, ld_error *error);
