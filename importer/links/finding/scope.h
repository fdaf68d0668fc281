/* Which URLs a crawl may fetch. */
#pragma once

#include "queue/frontier/plan.h"

typedef struct crawl_scope crawl_scope;

/* The plan must outlive it. */
crawl_scope *crawl_scope_new(const crawl_plan *plan);
void crawl_scope_free(crawl_scope *scope);

/* Takes a fetch URL. Safe from any thread. */
bool crawl_scope_holds(const crawl_scope *scope, ld_span url);
