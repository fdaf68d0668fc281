/* One request's way to the data. The first failure sticks and later calls find nothing, so callers
 * check once, with session_finish. Results live in the arena, or until the session is closed. */
#pragma once

#include "index/analysis.h"
#include "query/backend.h"
#include "query/names/cache.h"
#include "query/sets.h"

enum {
    QUERY_MAX_WORDS = 256,
    QUERY_MAX_PREFIX_WORDS = 200000, /* that all its prefixes stand for */
    QUERY_MAX_NODES = 2000000,       /* that all its names, joins and types stand for */
};

typedef struct session {
    query_context *context;
    backend *data;
    ld_arena *arena;
    term_cache *cache;
    backend_rows *name_rows;
    struct session *documents;     /* made by session_documents */
    ld_prefixes *prefixes;         /* made by session_prefixes */
    struct session_tuning *tuning; /* made by query/tuning/rules.h */
    analysis_words words;          /* scratch, for any call that makes no other meanwhile */
    ld_buf scratch;                /* likewise */
    ld_buf key;
    size_t prefix_words, nodes; /* listed so far */
    span_list notes;            /* sentences for the answer */
    bool failed;
    ld_error error;
} session;

void session_open(session *self, query_context *context, backend *data, ld_arena *arena);
void session_close(session *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session, session_close)
/* False, with the first failure, if there was one or a row was damaged. */
bool session_finish(session *self, ld_error *error);

/* The session over the sources' summaries. It shares the arena, and its failure is this one's. */
session *session_documents(session *self);

void session_fail(session *self, ld_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
ld_span session_printf(session *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds a note, unless it is there. It keeps the text. */
void session_note(session *self, ld_span note);

/* The back end's calls. */
backend_result session_search(session *self, const backend_request *request);
void session_each(session *self, backend_match match, backend_row_visitor *visit, void *context);
void session_each_after(session *self, backend_match match, ld_span after,
                        backend_row_visitor *visit, void *context);
void session_terms(session *self, backend_term_kind kind, ld_span prefix,
                   backend_term_visitor *visit, void *context);

/* The stated and copied values of these sorted properties, for every row that matches. A value may
 * come twice. The visitor must not use session_name_rows. */
void session_values(session *self, const tree_node *rows, tree_set properties,
                    backend_value_visitor *visit, void *context);
/* Whether an inverse step takes it. A part's link to its owner, once copied there, leads nowhere.
 */
static inline bool value_leads_back(const backend_value *value) {
    return !value->object.is_literal &&
           !(value->is_copied && ld_span_equal(value->subject, value->object.text));
}

bool session_any(session *self, backend_match match);
/* Sorted. It fails past QUERY_MAX_NODES. */
tree_set session_subjects(session *self, backend_match match);
/* Counts one more listed node. Past QUERY_MAX_NODES the session fails, and it gives false. */
bool session_count_node(session *self);
/* The back end's count for one term, or 0. */
uint64_t session_term_count(session *self, backend_term_kind kind, ld_span term);
/* Those of these sorted properties that the store uses. One listing finds them all, where a cluster
 * would need a request for each count. */
tree_set session_properties_in_use(session *self, tree_set properties);
/* For reading a row's names, with no other use of it meanwhile. */
backend_rows *session_name_rows(session *self);

/* What is cached under a kind and a text. */
typedef enum {
    CACHED_PROPERTIES,
    CACHED_ROLE,
    CACHED_SLOTS,
    CACHED_UNREAD,
    CACHED_NUMBER_STYLE,
    CACHED_TWINS,
    CACHED_IN_USE,
    CACHED_MODEL_KEY,
    CACHED_LATE,
    CACHED_CLASSES,
    CACHED_SUBCLASSES,
    CACHED_WORD_CLASSES,
    CACHED_FORMS,
    CACHED_HEADED_CLASSES,
    CACHED_BEARERS,
    CACHED_NAME_COUNT,
    CACHED_NAMED_ROWS,
    CACHED_TERM,
    CACHED_COMPLETIONS,
    CACHED_EVENTS,
    CACHED_USAGE,
    CACHED_MOST_USED,
    CACHED_HOMES,
    CACHED_PREFIXES,
    CACHED_ROLE_PROPERTIES,
    CACHED_READER_CLASSES,
    CACHED_PART_CLASSES,
} cached_kind;

bool session_recall(session *self, cached_kind kind, ld_span text, cache_value *value);
/* Keeps nothing once the session has failed. */
cache_value session_remember(session *self, cached_kind kind, ld_span text, cache_value value);

/* Tree nodes. A link with no property or no object, like a list with nothing in it, is TREE_NONE.
 */
tree_node *session_link(session *self, tree_set properties, tree_set objects);
tree_node *session_has(session *self, tree_set properties);
tree_node *session_range(session *self, tree_set properties, tree_range range);
tree_node *session_these(session *self, tree_set subjects);
/* It copies the text. */
tree_node *session_text(session *self, tree_kind kind, ld_span text);
tree_node *session_flag(session *self, uint8_t flags);
const tree_node *session_not(session *self, const tree_node *child);
/* TREE_AND, TREE_OR or TREE_BEST, without the children that cannot matter. */
const tree_node *session_combine(session *self, tree_kind kind, const tree_node *const *children,
                                 size_t count);
#define SESSION_COMBINE(self, kind, ...)                                                           \
    session_combine((self), (kind), (const tree_node *[]){__VA_ARGS__},                            \
                    sizeof((const tree_node *[]){__VA_ARGS__}) / sizeof(const tree_node *))
