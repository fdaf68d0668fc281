/* A store in the cluster: an index for each shelf, behind the alias NAME.STORE.SHELF, and one
 * document among the summaries that says how far they have been fed. */
#pragma once

#include "cluster/client.h"
#include "store/store.h"

enum {
    CLUSTER_MAX_TERMS = 1000000, /* in one query */
    CLUSTER_MAX_PAGE = 10000,
};

/* Freed with g_free. An index is its alias, a dot, and the time when it was built. */
char *cluster_alias(const cluster *self, const char *name_of_store, store_shelf shelf);
/* The settings and the mapping of a new index. */
json_t *cluster_index_definition(const cluster *self);

typedef struct {
    uint64_t log; /* the id of the store's log of changes */
    uint64_t commit;
    uint64_t rows[2]; /* by shelf */
} cluster_state;

/* LD_NOT_FOUND if the store was never built there. A copy in an older format fails too, unless the
 * caller gives `is_outdated`. */
bool cluster_state_get(const cluster_caller *caller, const char *name_of_store,
                       cluster_state *state, bool *is_outdated, ld_error *error);
/* `index` is that of the summaries, or its alias. */
bool cluster_state_put(const cluster_caller *caller, const char *index, const cluster_state *state,
                       ld_error *error);
