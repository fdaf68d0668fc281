/* The quality report: what is wrong with the data of a store, or of one source. docs/quality.md
 * says what each check means. A count and the list of its records come from the same pass over the
 * rows, so they agree. */
#pragma once

#include "base/json.h"
#include "query/label.h"

#define QUALITY_CHECKS(X)                                                                          \
    X(QUALITY_UNNAMED, "unnamed", "no name")                                                       \
    X(QUALITY_LANGUAGE, "language", "a name, but none in the language")                            \
    X(QUALITY_DATATYPE, "datatype", "a value that does not fit its datatype")                      \
    X(QUALITY_DANGLING, "dangling", "a link into an own namespace that leads nowhere")             \
    X(QUALITY_UNDEFINED, "undefined", "a class or property that its vocabulary does not define")

#define QUALITY_ENUMERATOR(symbol, name, title) symbol,
typedef enum {
    QUALITY_CHECKS(QUALITY_ENUMERATOR) QUALITY_CHECK_COUNT
} quality_check;
const char *quality_check_name(quality_check check);
/* It follows "records with". */
const char *quality_check_title(quality_check check);

enum {
    QUALITY_DEFAULT_LIMIT = 10,
    QUALITY_MAX_LIMIT = 100000,
    QUALITY_FAULTS_PER_RECORD = 10,
};

/* Text is borrowed, and NULL if it was not given. */
typedef struct {
    const char *source;
    const char *lang;
    const char *name_space; /* the start of the store's own IRIs */
    const char *check;      /* asks for this check's records, in place of the counts */
    const char *group;
    int64_t limit; /* of records, or of each check's groups */
    int64_t offset;
} quality_request;

/* The statement at fault. A missing name has none, and its property is empty. */
typedef struct {
    ld_span property;
    ld_term value;
} quality_fault;

typedef struct {
    ld_span key; /* a class, property, namespace or term; "none" for records with no class */
    uint64_t records;
    ld_span example; /* the first of them */
    quality_fault fault;
} quality_group;

typedef struct {
    uint64_t records;
    uint64_t parts; /* how many of those are parts */
    size_t group_total;
    quality_group *groups; /* the largest, up to the limit */
    size_t group_count;
} quality_count;

typedef struct {
    ld_span node, label;
    ld_span owner; /* of a part */
    quality_fault *faults;
    size_t fault_count;
} quality_record;

/* It owns its text, but for that of the request. */
typedef struct {
    quality_request request;
    uint64_t examined;    /* records, without parts, classes and properties */
    GArray *namespaces;   /* ld_span: the own ones in which links were checked, sorted */
    GArray *vocabularies; /* likewise, those whose terms were checked */
    quality_count counts[QUALITY_CHECK_COUNT];

    quality_check listed; /* QUALITY_CHECK_COUNT if the request names none */
    uint64_t total;
    quality_record *records; /* in the order of their IRIs */
    size_t record_count;
    ld_arena memory;
} quality_report;

/* LD_USAGE for a bad request, and LD_NOT_FOUND for an unknown source. */
quality_report *quality_examine(query_context *context, store *target,
                                const quality_request *request, ld_error *error);
void quality_report_free(quality_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(quality_report, quality_report_free)

/* Without a language, there is no check of it. */
static inline bool quality_has_check(const quality_report *report, quality_check check) {
    return check != QUALITY_LANGUAGE || report->request.lang;
}

/* Links to lists of records start with `route_url`, which may have a query. */
void quality_json(const quality_report *report, const char *route_url, ld_json *json);
