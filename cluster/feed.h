/* Keeping a store's copy in the cluster up to date. One of these calls runs at a time for a store,
 * across processes; the others wait. Each may be cut off at any point and run again. */
#pragma once

#include "base/json.h"
#include "cluster/client.h"
#include "store/store.h"

/* Each gives the number of rows that it sent or deleted. `stop` may be NULL. */

/* Fills new indexes, then switches searches to them, and removes the old. From now on the store
 * logs its changes. */
bool cluster_build(cluster *to, store *source, const atomic_bool *stop, uint64_t *rows,
                   ld_error *error);
/* Sends what was committed since the point that the cluster records, or builds afresh if the log
 * does not reach back so far or the copy has an older format. LD_NOT_FOUND if the store was never
 * built. */
bool cluster_feed(cluster *to, store *source, const atomic_bool *stop, uint64_t *rows,
                  ld_error *error);
/* Removes the indexes, and ends the log. */
bool cluster_drop(cluster *to, store *source, const atomic_bool *stop, ld_error *error);

/* How far the cluster is behind, as the store knows it. */
typedef struct {
    bool is_fed;
    bool needs_build; /* too much changed to be listed */
    uint64_t rows;    /* a row counts once for each commit that changed it */
    int64_t seconds;  /* since the oldest of those commits */
} cluster_lag;

bool cluster_lag_of(store *source, cluster_lag *lag, ld_error *error);
/* Neither gives anything for a store that is not fed. */
void cluster_lag_json(const cluster_lag *lag, ld_json *json);
void cluster_lag_text(const cluster_lag *lag, ld_buf *out);

/* Feeds every store that was built, until `*stop` is set. It returns at once if no cluster is set
 * up, and logs its failures. */
void cluster_keep_fed(const char *data, const ld_settings *settings, const atomic_bool *stop);
