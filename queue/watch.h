/* Sleeps until something happens in the queue. Signals carry nothing and may be missed while Redis
 * is away, so look for work after every wait, whatever ended it. */
#pragma once

#include "queue/redis.h"

/* Scripts send these with signal(). */
#define QUEUE_SIGNAL_FETCH "fetch"   /* there is something to fetch, or to stop fetching */
#define QUEUE_SIGNAL_IMPORT "import" /* there is something to import */
#define QUEUE_SIGNAL_ENDED "ended"   /* a job has ended */

typedef struct queue_watch queue_watch;

/* It has a connection of its own. */
queue_watch *queue_watch_new(const char *data, const ld_settings *settings, const char *signal);
void queue_watch_free(queue_watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(queue_watch, queue_watch_free)

/* Returns at once if a signal or interruption came since the last wait, or it has just connected.
 * False if only the time ran out, which it does early while Redis is away. */
bool queue_watch_wait(queue_watch *watch, int timeout_ms);
/* Safe from any thread. */
void queue_watch_interrupt(queue_watch *watch);
