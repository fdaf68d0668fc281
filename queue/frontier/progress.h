/* How far a crawl has come, or what it came to. */
#pragma once

#include "base/json.h"
#include "queue/redis.h"

typedef struct {
    const char *name;
    int64_t count;
    const char *example; /* printable; or NULL */
} crawl_count;

/* Each array holds crawl_counts, largest first. */
typedef struct {
    int64_t documents; /* unchanged ones included */
    int64_t unchanged;
    int64_t removed;
    int64_t statements;
    int64_t waiting;  /* URLs */
    int64_t left_ms;  /* that the longest queue needs, */
    int64_t pause_ms; /* at this pause */
    int64_t site_count;
    GArray *sites; /* the first 100 */
    GArray *formats;
    GArray *skipped;
    GArray *failed;
    redisReply *reply;
} crawl_progress;

void crawl_progress_free(crawl_progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(crawl_progress, crawl_progress_free)

/* Fills one started as {0}. */
bool crawl_progress_get(queue *self, int64_t crawl, crawl_progress *progress, ld_error *error);

/* Writes the members "documents", "statements", "hosts" and so on into an open object. `redact`
 * leaves out the examples, whose URLs may hold keys. */
void crawl_progress_put(const crawl_progress *progress, bool redact, ld_json *json);

/* Why a crawl found no document, and what to try; freed with g_free. */
char *crawl_progress_explain(const crawl_progress *progress, bool follows_pages);
