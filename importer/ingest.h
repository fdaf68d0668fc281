/* Imports documents: unpacks and parses each body, keeps bad ones from replacing good data, and
 * commits the rest to one store at once. */
#pragma once

#include "index/change.h"

/* Parser processes and buffers, kept between batches. Any number of threads may run batches on one
 * at the same time, and none waits for another's parsing. */
typedef struct ingester ingester;

/* Reads the [import] settings; neither argument is kept. `data` is the data folder, where JSON-LD
 * contexts are cached. Only the lodeseek program can parse XML, JSON-LD and HTML, since
 * the parsers are that program run again. */
ingester *ingester_new(const char *data, const ld_settings *settings, ld_error *error);
void ingester_free(ingester *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ingester, ingester_free)

typedef enum {
    INGEST_FROM_BYTES,      /* `bytes`; a body left as {0} is empty */
    INGEST_FROM_FILE,       /* all of `path` */
    INGEST_FROM_FILE_RANGE, /* `length` bytes at `offset` of `path` */
    INGEST_FROM_DESCRIPTOR, /* the rest of `fd`, which may be a pipe, and stays open */
} ingest_origin;

/* In the base of an archive's member, this stands between the archive's address and the path. */
#define INGEST_ARCHIVE_MARK "!/"

/* A document's bytes, which may be compressed or an archive. Every text may be NULL. */
typedef struct ingest_body {
    ingest_origin origin;
    ld_span bytes;
    const char *path;
    uint64_t offset;
    uint64_t length;
    int fd;

    const char *base;       /* for relative IRIs; the source if NULL */
    const char *media_type; /* a hint, and a page's charset: the Content-Type as it was sent */
    const char *name;       /* a hint: a file name or URL; the base if NULL */
    const char *format;     /* a name from ingest_format_names, which overrules the content */
    bool base_is_public;    /* otherwise its query, password and folders stay out of statements */
    bool may_be_other;      /* if it is not RDF, it is skipped and does not fail its document */
    bool must_be_plain;     /* compression and archives fail it */
    /* More of the same source. Each body has its own blank nodes. */
    const struct ingest_body *next;
} ingest_body;

/* "ntriples", "turtle" and so on, with commas between; freed with g_free. */
char *ingest_format_names(void);
/* LD_USAGE lists the names. */
bool ingest_check_format(const char *name, ld_error *error);

typedef enum {
    INGEST_LINK_ALTERNATE, /* <link rel=alternate>, and likewise meta and describedby */
    INGEST_LINK_ANCHOR,    /* <a href>, unless it is nofollow */
} ingest_link_kind;

/* Sees a document as it is parsed, on any thread but one at a time, and before it is known whether
 * the document is good. Arguments last for the call. Either function may be NULL. */
typedef struct {
    void (*quad)(void *context, const ld_quad *quad);
    /* A link of an HTML page. `url` is absolute; `media_type` is its type attribute, or empty. */
    void (*link)(void *context, ingest_link_kind kind, ld_span url, ld_span media_type);
    void *context;
} ingest_observer;

typedef enum {
    INGEST_DONE,
    INGEST_UNCHANGED,     /* the source was last replaced by these same bytes */
    INGEST_OVERTAKEN,     /* a job that was accepted later has already taken effect */
    INGEST_HELD,          /* the guard fears a loss; `force` imports it */
    INGEST_FAILED,        /* LD_IO may pass on a retry; other causes will not */
    INGEST_NOT_RDF,       /* no known format, or an HTML page with no data; it makes no source */
    INGEST_NEEDS_CONTEXT, /* fetch `context_url`, give it to ingest_cache_context, and try again */
    INGEST_CANCELLED,
} ingest_state;

/* A line, block or archive member that was left out. */
typedef struct {
    char *member;  /* its file, where the document has several; else NULL */
    uint64_t line; /* from 1; 0 if it is not known */
    char *reason;
} ingest_problem;

enum {
    INGEST_MAX_PROBLEMS = 100,
    INGEST_LARGE_SOURCE_QUADS = 1000, /* from here on, losing over half is a large loss */
    INGEST_HASH_BYTES = 16
};

/* Only INGEST_DONE changes a source. Texts are printable, and last until ingest_result_clear. */
typedef struct {
    ingest_state state;
    ld_status status; /* why it is not done, unchanged or overtaken; else LD_OK */
    char *message;    /* that cause in words, or NULL */
    char *context_url;
    const char *format;              /* of its first RDF file, or NULL */
    bool wants_second_fetch;         /* it is held because its end was not marked */
    bool existed;                    /* the store had this source */
    uint64_t bytes;                  /* as given, before unpacking */
    uint8_t hash[INGEST_HASH_BYTES]; /* of those bytes, if it is done, unchanged or held */
    char *twin;                      /* another source that holds the same bytes, or NULL */
    uint64_t read;                   /* statements parsed, repeats included */
    uint64_t quads;                  /* what the source holds now, whatever the state */
    uint64_t added;
    uint64_t removed;
    uint64_t skipped;         /* bad lines and blocks */
    uint64_t skipped_files;   /* members and bodies that are not RDF */
    ingest_problem *problems; /* the first INGEST_MAX_PROBLEMS bad lines and blocks, in order */
    size_t problem_count;
} ingest_result;

void ingest_result_clear(ingest_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ingest_result, ingest_result_clear)

/* Sources whose losses the guard weighs together, such as a folder's. */
typedef struct {
    const char *name;       /* for messages */
    uint64_t before, after; /* the statements of those members that are not in the batch */
    bool moves_as_one;      /* if its removals are held, so are its new versions */
} ingest_group;

typedef struct {
    const char *source;
    index_action action; /* INDEX_REMOVE needs no body */
    int64_t accepted_us;
    ingest_body body;
    /* For an INDEX_REMOVE that no person named: why the source seems gone. The guard judges it. */
    const char *absence;
    const ingest_group *group; /* or NULL */
    /* An INDEX_APPEND whose blank nodes are those of the source's own body, and which first takes
     * away these stored statements. The guard judges it. */
    bool is_edit;
    const ld_quad *removals;
    size_t removal_count;
    bool end_unmarked;       /* only the closing of a connection ended its body */
    uint64_t read_last_time; /* the statements of the fetch before, if that was held */
    bool force;  /* import it even if it is unchanged or cut off, or the guard would hold it */
    bool reread; /* it was imported before: parse it again, under the guard */
    bool strict; /* anything skipped fails it, and so does what only a lenient parser accepts */
    bool fetches_contexts; /* the caller can, so an old cached one gives INGEST_NEEDS_CONTEXT too */
    /* Or NULL. Set it from any thread to leave this document out; once the batch has started to
     * write rows, it is too late. */
    const atomic_bool *cancel;
    ingest_observer observer; /* also sees an unchanged document */
    ingest_result result;     /* start it as {0} */
} ingest_document;

/* Any thread may read it while a batch runs. */
typedef struct {
    atomic_uint_least64_t bytes; /* of bodies, as given */
    atomic_uint_least64_t quads;
    atomic_uint_least64_t documents; /* that have been read to their end */
    atomic_bool writing;             /* reading is over */
    atomic_uint permille;            /* of writing */
} ingest_progress;

typedef struct {
    ingest_document *documents;
    size_t count;
    const atomic_bool *stop;   /* or NULL; once set, the batch soon fails with LD_CANCELLED */
    ingest_progress *progress; /* or NULL */
    /* Or NULL. Runs once, inside the commit and on the caller's thread, when every result is final,
     * even if no document is done. */
    index_commit_hook *hook;
    void *hook_context;
    /* Or NULL. Writes what is remembered of a document but may be lost without harm, such as its
     * history, just before `hook`. A transaction stays in memory, though. So if a batch with this
     * function has very many documents, it is called after the commit instead, in further
     * transactions, and only then are twins and unchanged documents settled. */
    void (*note)(const ingest_document *document, catalog_txn *txn);
} ingest_batch;

/* Fills each document's result. A document that fails drops out, and the others commit. False means
 * that nothing was committed, as on a full disk. Either way the caller clears the results. Put at
 * most one INDEX_APPEND for a source in a batch. */
bool ingest_run(ingester *self, store *target, const ingest_batch *batch, ld_error *error);

/* Parses one document for its observer, and stores nothing. True if its state is INGEST_DONE;
 * otherwise the error repeats the result's cause. The caller clears the result. */
bool ingest_parse(ingester *self, ingest_document *document, ld_error *error);

/* Uses the file as the JSON-LD context of that URL. Call it before any batch runs. */
bool ingest_supply_context(ingester *self, const char *url, const char *path, ld_error *error);
/* Keeps a fetched context in the data folder, for later documents. LD_BAD_INPUT if the body is not
 * one. */
bool ingest_cache_context(ingester *self, const char *url, const ingest_body *body,
                          ld_error *error);
/* For a context that could not be fetched: lets the cached copy serve another term. False if there
 * is none. */
bool ingest_prolong_context(ingester *self, const char *url);
