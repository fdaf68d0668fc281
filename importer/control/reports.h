/* The JSON bodies about jobs, sources and health, for the command line and HTTP alike. Each appends
 * one whole body. `redact` is for readers without the token. */
#pragma once

#include "base/json.h"
#include "importer/control/listing.h"
#include "queue/status.h"

/* {"id","url","state","attempts","quads","skipped","error",...}. The connection is for the progress
 * of crawls. */
void report_job(queue *connection, const queue_job *job, bool redact, ld_buf *out);
/* {"jobs":[...]} */
void report_jobs(queue *connection, const queue_jobs *jobs, ld_buf *out);
/* The same for what queue_list gave, with "next", the `before` of the following page, if this one
 * is full. "total" is only for the operator. */
void report_job_page(queue *connection, const queue_listing *listing, const queue_jobs *jobs,
                     size_t total, bool redact, ld_buf *out);

/* {"sources":[{"url","quads","every","stale","history",...}],"total","next"}, where "next" is the
 * following page's offset. An unknown `url` gives an empty list. */
bool report_sources(store *target, const sources_page *page, ld_buf *out, ld_error *error);

/* A source as a reader without the token sees it: a file without its folders, and a URL without its
 * password, or its query unless a crawl found it in published data. Returns `url`, or text written
 * over `scratch`. `txn` may be NULL. */
ld_span report_public_source(catalog_txn *txn, ld_span url, ld_buf *scratch);

/* Writes the members "status" ("ok", "stale" or "degraded"), "redis", "crawlers", "importers",
 * "problems" and "queue" into an open object. True unless it is degraded: a stale source is no
 * fault of this service. */
bool report_health(queue *connection, char **other_problems, bool is_stale, ld_json *json);
/* What is wrong with the services, in words; none if all is well. Freed with g_strfreev. */
char **report_problems(queue *connection, queue_status *status, bool *redis_answers);
