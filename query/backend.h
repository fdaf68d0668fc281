/* All that a request may ask of the data: one unchanging view of a store, used by one thread.
 *
 * Opening one is cheap, so open one for each request. Results live until it is closed; what a
 * visitor is given lasts only for that visit. A visitor may call the back end again, and returns
 * false to stop, which is no failure. A call fails with LD_LIMIT once the request's work is used
 * up, with LD_DAMAGED, and as ld_budget_check does once the thread's budget (base/budget.h) has
 * stopped; none gives a partial answer. */
#pragma once

#include "query/tree.h"
#include "store/rows.h"

typedef struct backend backend;

/* A row, as the back end that found it knows it again. */
typedef struct {
    uint64_t place;
} backend_ref;

typedef struct {
    const tree_node *tree;
    uint8_t hidden; /* row_flag bits that keep a row out: ROW_NEVER_A_HIT for entities */
} backend_match;

/* ---- Searching ---- */

enum {
    BACKEND_EXACT_TOTAL = 1000
};

typedef enum {
    BACKEND_FACET_VALUES, /* of `properties`: numbers and dates as ranges, the rest one by one */
    BACKEND_FACET_SITES,  /* the hosts of subjects and sources, as literals */
} backend_facet_kind;

typedef struct {
    backend_facet_kind kind;
    tree_set properties;
    size_t limit; /* of values, and of ranges on each line */
} backend_facet;

typedef struct {
    backend_match match;
    size_t limit; /* the offset included; 0 only counts */
    bool count_exactly;

    /* The query's bare words, which order the matches and never change which rows match. A row with
     * this very name (analysis_name_key, whole) comes before all others: by the kind of name, then
     * by spelling, then by rank. Other rows gain from having the words near each other. */
    ld_span name_key;
    const tree_word *near;
    size_t near_count;
    /* NULL, or a tree that matches every row. Its score is added to each hit's, exact names too. */
    const tree_node *favour;

    /* If there are any, hits go by their least value of these, or by their greatest if descending:
     * numbers, then dates, then other values as text, then rows with none. */
    tree_set sort_properties;
    bool descending;

    const backend_facet *facets;
    size_t facet_count;
} backend_request;

typedef struct {
    backend_ref row;
    float score;
    uint8_t rank;       /* index/reader.h */
    bool is_exact_name; /* it has `name_key` as a name or anchor, with any qualifier aside */
} backend_hit;

/* Counts are of rows. */
typedef struct {
    ld_term value;
    uint64_t count;
} backend_value_count;

static inline bool backend_value_is_ahead(const backend_value_count *a,
                                          const backend_value_count *b) {
    if (a->count != b->count)
        return a->count > b->count;
    int order = ld_span_compare(a->value.text, b->value.text);
    order = order ? order : ld_span_compare(a->value.tag, b->value.tag);
    return order ? order < 0 : b->value.is_literal;
}

typedef struct {
    value_line line;
    double low, high; /* `high` is not included; both are round numbers, or the starts of years */
    uint64_t count;
} backend_range_count;

typedef struct {
    const backend_value_count *values; /* most frequent first */
    size_t value_count;
    const backend_range_count *ranges; /* rising, numbers first; none is empty */
    size_t range_count;
} backend_facet_counts;

typedef struct {
    const backend_hit *hits; /* best first; ties go by rank, then size, then subject */
    size_t hit_count;
    uint64_t total; /* past BACKEND_EXACT_TOTAL it may be a lower bound */
    bool total_exact;
    const backend_facet_counts *facets; /* one for each that was asked for */
} backend_result;

typedef struct {
    ld_span subject;
    double km;
    bool has_hit; /* a back end always gives it */
    backend_hit hit;
} backend_near;

typedef struct {
    backend_near *rows; /* in any order; the caller may change them */
    size_t count;
    uint64_t least_total; /* there are this many matches or more */
} backend_nearest;

/* ---- Listing ---- */

typedef bool backend_row_visitor(void *context, ld_span subject, backend_ref row);
typedef bool backend_link_visitor(void *context, ld_span property, ld_span subject,
                                  backend_ref row);
typedef bool backend_count_visitor(void *context, ld_span text, uint64_t count);

/* A statement, whose text lasts for the visit. */
typedef struct {
    ld_span subject;
    const ld_span *property; /* one of those that were asked for */
    ld_term object;
    bool is_copied;
} backend_value;
typedef bool backend_value_visitor(void *context, const backend_value *value);

typedef struct {
    uint64_t values;
    double sum;
} backend_sum;
typedef bool backend_sum_visitor(void *context, ld_span property, backend_sum total);

/* Stated links to one node, by property and then by subject. A page's last link is the next page's
 * cursor, whatever was merged meanwhile. */
typedef struct {
    ld_span object;
    ld_span property;                      /* only this one; empty for all */
    ld_span after_property, after_subject; /* empty for the first page */
} backend_links;

typedef enum {
    BACKEND_WORDS,      /* folded words, with their occurrences */
    BACKEND_STEMS,      /* with their rows */
    BACKEND_TERM_STEMS, /* stems in the names of classes and properties, with their rows */
    BACKEND_NAMES,      /* whole names as folded words with a space between, with their rows */
    BACKEND_PROPERTIES, /* property IRIs, with their stated statements */
    BACKEND_NODES,      /* objects, with their links; sources and graphs too, which may have none */
} backend_term_kind;

/* To jump ahead, as a search for near spellings does, put a later text in `skip_to`. */
typedef bool backend_term_visitor(void *context, ld_span text, uint64_t count, ld_buf *skip_to);

/* ---- Rows ---- */

typedef struct {
    const row_header *header;
    backend_ref ref;
    uint8_t flags; /* row_flag */
    uint8_t rank;
} backend_row;

/* A reader of one row at a time, which the back end frees. The calls mean what their namesakes in
 * store/rows.h do, and ids hold only for the open row. Only what is asked for is decoded. */
typedef struct backend_rows backend_rows;
struct backend_rows {
    /* The result lasts until the next open or find. */
    const backend_row *(*open)(backend_rows *self, backend_ref row);
    /* NULL if the subject has no row. A placeholder is a row. */
    const backend_row *(*find)(backend_rows *self, ld_span subject);
    bool (*next)(backend_rows *self, row_statement *statement);
    void (*seek)(backend_rows *self, uint32_t index);
    ld_span (*subject)(backend_rows *self);
    ld_span (*node)(backend_rows *self, uint32_t node);
    void (*resolve)(backend_rows *self, const row_statement *statement, ld_quad *quad,
                    ld_span *source);
};

/* ---- The calls ---- */

/* Work is counted in steps of about the cost of reading one posting. */
#define BACKEND_DEFAULT_WORK UINT64_C(400000000)

/* An ordinary facet or join costs in proportion to the data, so a large store allows more. */
static inline uint64_t backend_work_for(uint64_t rows) {
    return CLAMP(rows * 800, BACKEND_DEFAULT_WORK, 10 * BACKEND_DEFAULT_WORK);
}

struct backend {
    const char *store_name; /* or NULL */
    uint64_t commit;
    uint64_t identity;   /* equal only for the same data: the key for a cache of resolved names */
    uint64_t row_count;  /* live rows of every kind */
    uint64_t work_limit; /* for all calls together; the caller may change it */

    bool (*search)(backend *self, const backend_request *request, backend_result *result,
                   ld_error *error);
    /* At least the `limit` matches whose points are nearest, with ties going by subject. `limit`
     * is not 0. NULL where it is as quick to read the places in ever wider circles. */
    bool (*nearest)(backend *self, backend_match match, place_point centre, size_t limit,
                    backend_nearest *result, ld_error *error);
    /* Every match whose subject sorts after `after` (empty for all), in subject order. */
    bool (*each)(backend *self, backend_match match, ld_span after, backend_row_visitor *visit,
                 void *context, ld_error *error);
    /* The stated and copied values of these sorted properties, for every live row that matches. A
     * row's come together, and the rows in any order. NULL where reading the rows is as quick. */
    bool (*values)(backend *self, const tree_node *rows, tree_set properties,
                   backend_value_visitor *visit, void *context, ld_error *error);

    bool (*links)(backend *self, const backend_links *links, backend_link_visitor *visit,
                  void *context, ld_error *error);
    /* Each property that links to the node, in order, with its exact number of stated links. */
    bool (*link_counts)(backend *self, ld_span object, backend_count_visitor *visit, void *context,
                        ld_error *error);

    /* The terms that start with `prefix`, in order. Until a merge, terms and counts include those
     * of deleted rows: run a tree to know that one is live. */
    bool (*terms)(backend *self, backend_term_kind kind, ld_span prefix,
                  backend_term_visitor *visit, void *context, ld_error *error);
    /* NULL where `terms` jumps cheaply. Otherwise, in order, at least the likeliest terms that are
     * this few mistakes from the word, and share its first `trusted` bytes. */
    bool (*terms_near)(backend *self, backend_term_kind kind, ld_span word, size_t trusted,
                       unsigned mistakes, backend_count_visitor *visit, void *context,
                       ld_error *error);
    /* The linked IRIs that have all these words in their own, in order, counted as by `terms`. */
    bool (*nodes_with_words)(backend *self, const tree_word *words, size_t word_count,
                             backend_count_visitor *visit, void *context, ld_error *error);

    /* The stated numbers of each property that starts with `prefix`, in order, over live rows. */
    bool (*sums)(backend *self, ld_span prefix, backend_sum_visitor *visit, void *context,
                 ld_error *error);
    /* The sources' summaries (index/documents.h) as of the same commit, closed with this one. */
    backend *(*documents)(backend *self);

    /* Another reader. Ask for one for each row that must be open at once, not for each row. */
    backend_rows *(*rows)(backend *self);
    /* Readers report nothing, so call this before anything that they read leaves the thread. */
    bool (*check)(backend *self, ld_error *error);
    void (*close)(backend *self);
};

static inline void backend_close(backend *self) {
    if (self)
        self->close(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(backend, backend_close)

/* The back end over a store's newest snapshot. */
backend *backend_open_local(store *source, ld_error *error);
/* The same over a snapshot, which it retains. */
backend *backend_open_snapshot(const store_snapshot *snapshot);
