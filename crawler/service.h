/* The crawler service: takes refresh jobs and crawl URLs from Redis, fetches them, and hands every
 * outcome to the importers. It never opens a store. */
#pragma once

#include "base/settings.h"

#include <stdatomic.h>

/* Runs until `*stop` is set, riding out a Redis that is down. False if it cannot start, as with
 * settings that are wrong. `beat`, which may be NULL, is called when the service is ready and about
 * once a second while it is making its rounds. */
bool crawler_run(const char *data, const ld_settings *settings, const atomic_bool *stop,
                 void (*beat)(void), ld_error *error);
