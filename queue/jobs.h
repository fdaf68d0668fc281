/* Jobs: what users asked for, in the order asked. The jobs of one source form a chain, and each
 * starts when the one before it has ended. scripts/library.lua describes the keys. */
#pragma once

#include "queue/redis.h"

#define QUEUE_KINDS(X)                                                                             \
    X(QUEUE_REFRESH, "refresh")                                                                    \
    X(QUEUE_CONTEXT, "context") /* a JSON-LD context that documents wait for */                    \
    X(QUEUE_ACCEPT, "accept")   /* commits a change that was held */                               \
    X(QUEUE_DELETE, "delete")                                                                      \
    X(QUEUE_DELETE_PREFIX, "delete-prefix")                                                        \
    X(QUEUE_DELETE_CRAWL, "delete-crawl")                                                          \
    X(QUEUE_CRAWL, "crawl") /* only a record: the frontier moves it from state to state */

#define QUEUE_STATES(X)                                                                            \
    X(QUEUE_QUEUED, "queued")                                                                      \
    X(QUEUE_FETCHING, "fetching")                                                                  \
    X(QUEUE_IMPORTING, "importing")                                                                \
    X(QUEUE_PAUSED, "paused")                                                                      \
    X(QUEUE_DONE, "done")                                                                          \
    X(QUEUE_UNCHANGED, "unchanged")                                                                \
    X(QUEUE_HELD, "held")                                                                          \
    X(QUEUE_CANCELLED, "cancelled")                                                                \
    X(QUEUE_FAILED, "failed")

#define QUEUE_ENUMERATOR(symbol, name) symbol,
typedef enum {
    QUEUE_KINDS(QUEUE_ENUMERATOR)
} queue_kind;
typedef enum {
    QUEUE_STATES(QUEUE_ENUMERATOR) QUEUE_STATE_COUNT
} queue_state;

const char *queue_kind_name(queue_kind kind);
const char *queue_state_name(queue_state state);
static inline bool queue_state_ended(queue_state state) {
    return state >= QUEUE_DONE;
}

enum {
    QUEUE_EVERY_NEVER = -1
};

/* The detail of a refresh that no user asked for. */
#define QUEUE_SCHEDULED "scheduled"
/* Those of a harvest that a crawl asked for. Only a seed's origin is sent its credentials. */
#define QUEUE_FOUND "found"
#define QUEUE_FOUND_AT_SEED "found at a seed"

/* Absent text is NULL. */
typedef struct {
    /* What was asked. */
    queue_kind kind;
    const char *store;
    const char *source; /* or the prefix or crawl to delete */
    const char *url;    /* to fetch; it may hold user information, which is never shown */
    const char *allow;  /* hosts, HOST:PORTs and ranges that this job may reach, between spaces */
    const char *etag;   /* with `modified`, the validators to send */
    const char *modified;
    /* A crawl's options, QUEUE_SCHEDULED, the origin of the document that named a context, or the
     * change to accept. */
    const char *detail;
    const char *protocol; /* to harvest with; NULL if the answer is to tell */
    int64_t every_ms;     /* a new schedule, QUEUE_EVERY_NEVER, or 0 to leave it as it is */
    bool force;

    /* What the queue made of it. */
    int64_t id;          /* never reused; users see it in decimal */
    int64_t accepted_us; /* rises from job to job; a request may give the least that will do */
    int64_t run;         /* rises at each claim, so that a late result is recognised */
    queue_state state;
    bool duplicate; /* only from queue_submit */
    int64_t attempts;
    int64_t ended_ms;
    int64_t quads, added, removed, skipped;
    const char *error;
    const char *warning;

    /* Of a harvest that is under way. */
    const char *page;    /* what to fetch in place of `url` (queue/pages.h) */
    const char *harvest; /* the importer's own state */
    int64_t pages;       /* that have been fetched */
} queue_job;

/* Start it as {0}. It owns its jobs' text. Calls append to it. */
typedef struct {
    queue_job *jobs;
    size_t count;
    GPtrArray *replies;
} queue_jobs;
void queue_jobs_free(queue_jobs *jobs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(queue_jobs, queue_jobs_free)

/* Gives one job for each request: a new one, or the same request's job that is still waiting. On
 * success they survive a crash. LD_LIMIT, with none accepted, if the queue or the disk is full. */
bool queue_submit(queue *self, const queue_job *requests, size_t count, queue_jobs *jobs,
                  ld_error *error);

/* Jobs that are unknown, or no longer kept, are left out. */
bool queue_get(queue *self, const int64_t *ids, size_t count, queue_jobs *jobs, ld_error *error);

/* Some of a store's jobs. Each text but the store may be NULL. */
typedef struct {
    const char *store;
    int64_t before;    /* only older jobs than this, unless it is 0 */
    const char *state; /* or "unfinished" */
    const char *kind;
    const char *contains; /* in its source or URL, in either case */
    size_t offset, limit;
} queue_listing;

/* Newest first. `total` counts the matches on all pages, and a filter reads every job for it.
 * LD_USAGE for an unknown state or kind. */
bool queue_list(queue *self, const queue_listing *listing, queue_jobs *jobs, size_t *total,
                ld_error *error);
/* The sources under a prefix that have an unfinished job; freed with g_strfreev. */
char **queue_busy_sources(queue *self, const char *store, const char *prefix, ld_error *error);

/* "cancel", "pause", "resume" or "retry". Gives the job as it then is. LD_NOT_FOUND for an unknown
 * job, and LD_USAGE for an action that is unknown or does not suit its state. */
bool queue_act(queue *self, int64_t id, const char *action, queue_jobs *jobs, ld_error *error);

/* Turns a held refresh into the job that accepts `change`. It fails as queue_act does. */
bool queue_accept(queue *self, int64_t id, const char *change, queue_jobs *jobs, ld_error *error);

/* For scripts that answer with describe(id): reads one, or takes over an array of them. */
queue_job queue_job_of(const redisReply *description);
void queue_jobs_adopt(queue_jobs *jobs, redisReply *descriptions);
