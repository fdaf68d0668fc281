/* Carries bodies through Redis from a crawler's machine to the importer's spool, a few pieces at a
 * time, so that the two need no shared file system and no other connection. */
#pragma once

#include "queue/redis.h"
#include "queue/spool.h"

#include <stdatomic.h>

/* Whether this data folder's spool is not the importer's. */
bool relay_is_needed(const char *data, const ld_settings *settings);

/* Returns once the body is safe in the importer's spool, where it may wait some minutes for its
 * delivery. It waits for an importer that is away, until `*cancel` is set. */
bool relay_send(queue *self, ld_span body, const atomic_bool *cancel, spool_place *place,
                ld_error *error);

/* The importer's end. Runs until `*stop` is set. */
void relay_receive(const char *data, const ld_settings *settings, const atomic_bool *stop);
