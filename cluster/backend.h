/* Searching a store's copy in the cluster. */
#pragma once

#include "cluster/client.h"
#include "query/backend.h"

/* Whether the cluster answers, and has a copy of every shard of these settings' indexes. */
bool cluster_check(cluster *from, ld_error *error);

/* As query/backend.h says, except that the view moves on when the cluster is fed, and that terms
 * are counted by their rows. Calls also fail with LD_UNAVAILABLE. The cluster must outlive it. */
backend *backend_open_cluster(cluster *from, const char *name_of_store, ld_error *error);
