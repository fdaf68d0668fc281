/* Brings the summaries of a change's sources (index/documents.h) up to date. */
#pragma once

#include "index/write/job.h"

/* `change` has run, and holds the commit lock. This adds the statements gained and lost to its
 * outcomes, and runs `summaries`, a job that was just started on the shelf of documents. */
bool summaries_write(job *change, job *summaries, ld_error *error);
