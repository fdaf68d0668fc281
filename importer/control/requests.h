/* What users ask of the services, from the command line or over HTTP. Each call makes the store if
 * it is missing, and appends to `jobs`. A bad URL or option is LD_USAGE and accepts nothing; a full
 * queue or disk is LD_LIMIT; LD_UNAVAILABLE means that Redis is away. */
#pragma once

#include "importer/sources/record.h"
#include "queue/jobs.h"

typedef struct {
    const char *store;
    const char *const *urls;
    size_t url_count;
    const char *source;   /* or NULL; only with one URL */
    const char *every;    /* as typed ("1d", "never"), or NULL */
    const char *at;       /* as typed ("03:00"), or NULL */
    const char *protocol; /* to harvest with, or NULL to go on as before */
    const char *allow;    /* as in queue_job, or NULL */
    bool allow_own;       /* each URL's host and port are allowed for its job */
    bool force;
} refresh_request;

bool request_refresh(queue *connection, const refresh_request *request, queue_jobs *jobs,
                     ld_error *error);

/* `kind` is QUEUE_DELETE, QUEUE_DELETE_PREFIX or QUEUE_DELETE_CRAWL. LD_NOT_FOUND for an unknown
 * store, and for a source that is neither known nor queued. */
bool request_delete(queue *connection, const char *store_name, queue_kind kind,
                    const char *const *targets, size_t count, queue_jobs *jobs, ld_error *error);

/* The source that --source names. Freed with g_free. */
char *request_source_of_iri(const char *text, ld_error *error);
/* The source that a user means by a URL, another IRI or a file's path. Freed with g_free. */
char *request_source_named(const char *text, ld_error *error);
/* The same, but a name that the store has as typed needs no interpreting. */
char *request_source_in(store *target, const char *text, ld_error *error);
/* The prefix that a user means by a URL or a folder's path. Freed with g_free. */
char *request_prefix_named(const char *text, ld_error *error);
/* The source that fetching a URL replaces: `source`, or if that is NULL the URL's own. */
char *request_source_for(const char *url, const char *source, ld_error *error);
/* Gives the job the record's validators, if they still hold and it is not forced. */
void request_add_validators(catalog_txn *txn, const source_record *record, queue_job *request);

/* A job's id as users write it; LD_NOT_FOUND if it cannot be one. */
bool request_parse_id(const char *text, int64_t *id, ld_error *error);
/* LD_NOT_FOUND if there is no such job. */
bool request_job(queue *connection, const char *id, queue_jobs *jobs, ld_error *error);
/* "accept", or an action of queue_act. Only accepting a crawl gives more than one job. */
bool request_action(queue *connection, const queue_job *job, const char *action, queue_jobs *jobs,
                    ld_error *error);
