/* Works the frontier: takes turns on sites, and hands their visits in. */
#pragma once

#include "crawler/http/fetch.h"

typedef struct rota rota;

/* The arguments must outlive it. */
rota *rota_start(uv_loop_t *loop, fetcher *http, const char *data, const ld_settings *settings,
                 size_t connections);
/* The frontier may have changed. */
void rota_wake(rota *self);
/* Cuts its turns short and hands them in. Run the loop out before freeing it. */
void rota_stop(rota *self);
void rota_free(rota *self);
