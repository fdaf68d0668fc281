/* Fetches the jobs that name one URL: refreshes and JSON-LD contexts. */
#pragma once

#include "crawler/http/fetch.h"

typedef struct refresher refresher;

/* The arguments must outlive it. */
refresher *refresher_start(uv_loop_t *loop, fetcher *http, const char *data,
                           const ld_settings *settings, size_t connections);
/* The queue may have changed. */
void refresher_wake(refresher *self);
/* Abandons its transfers and delivers what has ended. Run the loop out before freeing it. */
void refresher_stop(refresher *self);
void refresher_free(refresher *self);
