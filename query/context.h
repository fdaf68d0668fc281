/* What queries share: the settings, and caches of vocabulary for the stores' latest data. Make one
 * for a process; any number of threads and stores may use it. */
#pragma once

#include "base/prefixes.h"

typedef struct query_context query_context;

/* It keeps no pointer to the settings, which may be NULL. LD_USAGE if those of [query] are wrong.
 */
query_context *query_context_new(const ld_settings *settings, ld_error *error);
void query_context_free(query_context *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(query_context, query_context_free)

const ld_prefixes *query_prefixes(const query_context *context);
