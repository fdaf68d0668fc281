/* The figures of each store, for the routes that report on all of them. Opening a store costs far
 * more than seeing that it has not changed, and pushes out one that searches use. So what was read
 * is remembered until the store changes. Both functions are false if the store cannot be read. */
#pragma once

#include "importer/control/alarms.h"
#include "searchd/totals.h"

bool survey_totals(const char *data, const char *name, searchd_totals *totals);
/* As store_alarms_get. */
bool survey_alarms(const char *data, const char *name, bool redact, store_alarms *alarms);
