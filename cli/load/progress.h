/* The bar that `load` draws on a terminal. */
#pragma once

#include "importer/ingest.h"

typedef struct load_progress load_progress;

/* NULL if standard error is not a terminal. `bytes` is 0 if the total is not known. */
load_progress *load_progress_start(const ingest_progress *progress, uint64_t bytes);
/* Wipes the bar. It may be NULL. */
void load_progress_stop(load_progress *bar);
