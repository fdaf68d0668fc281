/* What a deletion takes, for the job that carries it out and for those who ask first. */
#pragma once

#include "base/json.h"
#include "queue/jobs.h"
#include "store/store.h"

/* Appends the sources, to be freed with g_free, that are at or under a prefix: those that are
 * stored, and those that have only a schedule or a history. It spares any that a refresh asked for
 * after `accepted_us`, even if that found them unchanged. */
bool deletion_list_under(store *target, const char *prefix, int64_t accepted_us, GPtrArray *sources,
                         ld_error *error);

typedef struct {
    size_t sources;
    uint64_t quads;
    size_t kept; /* documents of a crawl that another crawl, a refresh or a load brought too */
} deletion_size;

/* For the arguments of request_delete, as the store is now. */
bool deletion_measure(store *target, queue_kind kind, const char *const *targets, size_t count,
                      deletion_size *size, ld_error *error);
/* Writes {"store","sources","quads","kept"}. */
void deletion_size_json(const store *target, const deletion_size *size, ld_json *json);
