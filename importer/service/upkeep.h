/* Merges and ranks every store in the background. Private to the importer service. */
#pragma once

#include "base/settings.h"

#include <stdatomic.h>

typedef struct upkeep upkeep;

/* The arguments must outlive it. */
upkeep *upkeep_start(const char *data, const ld_settings *settings, const atomic_bool *stop);
/* Says that a store has changed. Safe from any thread. */
void upkeep_nudge(upkeep *self);
/* Call it once `*stop` is set. */
void upkeep_join(upkeep *self);
