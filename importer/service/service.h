/* The importer service: it commits what crawlers deliver, and owns history and schedules. */
#pragma once

#include "base/settings.h"

#include <stdatomic.h>

/* Runs until `*stop` is set, and outlasts Redis being away. A data folder has one at work; others
 * stand by to take over. */
bool importer_service_run(const char *data, const ld_settings *settings, const atomic_bool *stop,
                          ld_error *error);

/* The file of the data folder that the importer at work holds locked. */
#define IMPORTER_LOCK "importer.lock"
