/* Sends one shelf's rows to one index, in bulk requests of which a few are under way at once. Each
 * carries its commit as its version, so a request that arrives late undoes nothing. */
#pragma once

#include "cluster/client.h"
#include "store/store.h"

typedef struct bulk bulk;

/* The caller and the index's name must outlive it. An alias that is gone is an error. */
bulk *bulk_new(const cluster_caller *caller, const char *index, bool is_alias, uint64_t commit);

/* Sends the row, or deletes the subject if `view` is NULL; once for a subject. False once anything
 * has failed. */
bool bulk_add(bulk *self, ld_span subject, const store_view *view, uint32_t doc);
/* Waits until the cluster has taken every item, makes them searchable, and frees it. */
bool bulk_finish(bulk *self, ld_error *error);
