/* The crawler's side of the frontier. A turn is the sole right to send requests to one site, and
 * lasts while the crawler's lease does. */
#pragma once

#include "queue/redis.h"

enum {
    /* After an exchange that succeeds, turns are safe for at least this long from its start. */
    FRONTIER_LEASE_MS = 4000
};

/* A turn that is over. Start it as {0}, and free it with frontier_outcome_free. */
typedef struct {
    char *site;
    int64_t rest_ms;  /* until the site's next request, whoever makes it */
    int64_t pause_ms; /* between its requests from now on */
    ld_buf unvisited; /* sized entries, which go back to the front of the queue */
    ld_buf small;     /* parcels: a visit whose body is in the spool is large */
    ld_buf large;
    int64_t visits;
    GArray *files; /* the spool_place of each such body; or NULL */
} frontier_outcome;
void frontier_outcome_free(frontier_outcome *outcome);

typedef struct {
    const char *name;    /* unique to this lease */
    const char *retired; /* a lease to end now, which may be this one; or NULL */
    size_t room;         /* for new turns */
    int64_t max_backlog; /* a crawl with this many bytes to import gives no turns */
    int64_t max_spooled;
    frontier_outcome *const *finished;
    size_t finished_count;
} frontier_offer;

typedef struct {
    int64_t crawl;
    const char *site;
    const redisReply *entries; /* for frontier_link_decode */
} frontier_turn;

/* Start it as {0}. */
typedef struct {
    int64_t now_us;
    int64_t wait_ms;  /* until another site is due */
    int64_t *running; /* crawls that are neither paused nor over */
    size_t running_count;
    frontier_turn *turns;
    size_t turn_count;
    redisReply *reply;
} frontier_grant;
void frontier_grant_free(frontier_grant *grant);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(frontier_grant, frontier_grant_free)

/* After a failure the crawler cannot know what it holds: it drops every turn, and retires its
 * name. Outcomes of turns that were lost meanwhile are ignored. */
bool frontier_exchange(queue *self, const frontier_offer *offer, frontier_grant *grant,
                       ld_error *error);
