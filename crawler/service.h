/* The crawler service: takes refresh jobs and crawl URLs from Redis, fetches them, and hands every
 * outcome to the importers. It never opens a store. */
#pragma once

#include "base/settings.h"

#include <stdatomic.h>

/* Runs until `*stop` is set, riding out a Redis that is down, and reports through base/notify.h.
 * False if it cannot start, as with settings that are wrong. */
bool crawler_run(const char *data, const ld_settings *settings, const atomic_bool *stop,
                 ld_error *error);
