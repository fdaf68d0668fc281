/* The importer's threads for crawls. One starts and ends crawls and imports small documents, and
 * the other imports large ones, so that a dump holds up nothing else. */
#pragma once

#include "importer/service/batch.h"
#include "importer/service/upkeep.h"

typedef struct crawl_importer crawl_importer;

/* The arguments must outlive it. Only one process may run it on a queue. */
crawl_importer *crawl_importer_start(const import_context *context, upkeep *keeper);
/* Call it once `*context->stop` is set. */
void crawl_importer_join(crawl_importer *self);

/* The first half of deleting the crawl of a run, whose id is as users write it: ends its schedule,
 * cancels its runs and waits for their last commit. Then remove crawls_list_own, and call
 * crawls_forget. Safe from any thread. */
bool crawl_importer_halt(crawl_importer *self, store *target, const char *run, uint64_t *crawl,
                         ld_error *error);
