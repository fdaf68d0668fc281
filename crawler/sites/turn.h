/* One turn on one site: its links are fetched one after another, each a single hop, until they run
 * out, the site must rest, or the turn has lasted long enough. */
#pragma once

#include "crawler/sites/manners.h"
#include "queue/frontier/turns.h"

/* What the turns of one crawl share. */
typedef struct {
    int64_t id;
    int64_t delay_ms;
    guard_list *allowed;
    GHashTable *seeded; /* the origins of its seeds */
    manners *origins;
    fetcher *http;
    uint64_t max_document_bytes;
    uint64_t max_dump_bytes;
    uint64_t max_stream_bytes;
    int64_t timeout_ms;
} turn_setting;

typedef struct turn turn;
typedef void turn_ended(void *context, turn *ended);

/* `now_us` is the time of the grant. The setting must last until the turn has ended. */
turn *turn_new(const turn_setting *setting, const frontier_turn *granted, int64_t now_us,
               turn_ended *ended, void *context);
/* Both may call back before they return; cutting short always does. */
void turn_start(turn *self);
void turn_cut_short(turn *self);
/* Abandons whatever it is doing, without calling back. */
void turn_free(turn *self);

int64_t turn_crawl(const turn *self);

/* For a turn that has ended, from any thread: makes its large body last, and gives its outcome,
 * which the turn still owns. */
frontier_outcome *turn_conclude(turn *self);
