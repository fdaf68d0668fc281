/* What `load` says when it has finished. */
#pragma once

#include "cli/load/inputs.h"

/* Prints warnings and failures on standard error, and the summary on standard output. False if
 * anything failed or was held. */
bool load_report(const load_inputs *inputs, double seconds, bool as_json);
