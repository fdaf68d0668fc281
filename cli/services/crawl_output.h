/* Shows a crawl on the command line. */
#pragma once

#include "queue/jobs.h"

/* Appends one line, without its newline, about a crawl that is under way. */
void cli_put_crawl_progress(queue *connection, const queue_job *job, ld_buf *out);
/* Prints what the crawl has found, skipped and failed at, so far. */
void cli_print_crawl_report(queue *connection, const queue_job *job);
