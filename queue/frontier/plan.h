/* What a crawl was asked to do. The command line and HTTP fill a plan through the same call. */
#pragma once

#include "queue/jobs.h"

typedef struct {
    GPtrArray *seeds; /* fetch URLs */
    GPtrArray *scope; /* as spelt for matching; empty for the seeds' sites */
    GPtrArray *allow;
    int64_t depth;
    int64_t page_depth;
    int64_t max_documents;
    int64_t max_per_site;
    int64_t delay_ms;
    int64_t every_ms; /* as in queue_job */
    bool pages;
    bool depth_given;
} crawl_plan;

/* With the defaults of the [crawl] settings. */
crawl_plan *crawl_plan_new(const ld_settings *settings);
void crawl_plan_free(crawl_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(crawl_plan, crawl_plan_free)

/* Sets one option from its text: depth, page_depth, max_documents, max_per_site, delay, every or
 * pages; or adds to url, scope or allow. A "-" in a name is read as "_". LD_USAGE names the fault.
 * `allow` opens the address guard, so never take it from a request. */
bool crawl_plan_set(crawl_plan *plan, const char *name, const char *value, ld_error *error);

/* A plan as a job's `detail`. The text is freed with g_free. */
char *crawl_plan_write(const crawl_plan *plan);
crawl_plan *crawl_plan_read(const char *text, const ld_settings *settings, ld_error *error);

/* Its allow list, as in queue_job; freed with g_free. */
char *crawl_plan_allowed(const crawl_plan *plan);

/* Plans that reach the same documents have the same key, and are runs of one crawl. */
uint64_t crawl_plan_key(const crawl_plan *plan);

/* Appends the crawl's job, or that of the same plan if it has not ended. Errors are those of
 * queue_submit, and LD_USAGE for a plan with no URL. Makes the store if it is missing. */
bool crawl_submit(queue *connection, const char *store_name, const crawl_plan *plan,
                  queue_jobs *jobs, ld_error *error);
