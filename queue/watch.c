#include "queue/watch.h"

#include "queue/connect.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* How soon to look for a Redis that was away. */
enum {
    RECONNECT_MS = 100
};

struct queue_watch {
    queue *names; /* never connected; it holds the data folder, settings and prefix */
    char *signal;
    redisContext *subscriber; /* or NULL */
    int interruptions;
};

queue_watch *queue_watch_new(const char *data, const ld_settings *settings, const char *signal) {
    queue_watch *watch = g_new0(queue_watch, 1);
    watch->names = queue_open(data, settings);
    watch->signal = g_strconcat(queue_prefix(watch->names), signal, NULL);
    watch->interruptions = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return watch;
}

void queue_watch_free(queue_watch *watch) {
    if (!watch)
        return;
    g_clear_pointer(&watch->subscriber, redisFree);
    close(watch->interruptions);
    queue_close(watch->names);
    g_free(watch->signal);
    g_free(watch);
}

static bool subscribe(queue_watch *watch) {
    redisContext *context =
        queue_connect(queue_data(watch->names), queue_settings(watch->names), NULL);
    if (!context)
        return false;
    g_autoptr(redisReply) reply = redisCommand(context, "SUBSCRIBE %s", watch->signal);
    if (reply && reply->type == REDIS_REPLY_ARRAY)
        watch->subscriber = context;
    else
        redisFree(context);
    return watch->subscriber != NULL;
}

/* Signals say nothing, so their bytes need no parsing. */
static void drain(queue_watch *watch) {
    char bytes[16384];
    if (read(watch->subscriber->fd, bytes, sizeof bytes) <= 0)
        g_clear_pointer(&watch->subscriber, redisFree);
}

bool queue_watch_wait(queue_watch *watch, int timeout_ms) {
    if (!watch->subscriber && subscribe(watch))
        return true;
    struct pollfd waits[] = {{watch->interruptions, POLLIN, 0},
                             {watch->subscriber ? watch->subscriber->fd : -1, POLLIN, 0}};
    if (poll(waits, 2, watch->subscriber ? timeout_ms : MIN(timeout_ms, RECONNECT_MS)) <= 0)
        return false;
    if (waits[0].revents)
        eventfd_read(watch->interruptions, &(eventfd_t){0});
    if (waits[1].revents && watch->subscriber)
        drain(watch);
    return true;
}

void queue_watch_interrupt(queue_watch *watch) {
    eventfd_write(watch->interruptions, 1);
}
