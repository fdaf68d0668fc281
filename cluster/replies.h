/* Replies that are worth keeping between requests. Resolving a query's names takes many small
 * look-ups, and most repeat. Any number of threads may use it. */
#pragma once

#include "base/span.h"

#include <jansson.h>

typedef struct reply_cache reply_cache;

reply_cache *reply_cache_new(void);
void reply_cache_free(reply_cache *self);

/* A new reference, or NULL. Nobody may change a reply that is kept. */
json_t *reply_cache_get(reply_cache *self, ld_span key);
/* It leaves out a large reply, and forgets everything when it is full. */
void reply_cache_put(reply_cache *self, ld_span key, json_t *reply);
