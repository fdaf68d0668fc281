/* The HTTP service. It reads the [server] settings: `listen`, `cors`, `public_url` and others. */
#pragma once

#include "base/settings.h"

#include <stdatomic.h>

/* Binds and listens on HOST:PORT, where port 0 picks a free one. Returns the socket, which has
 * FD_CLOEXEC, or -1. A supervisor that keeps it lets searchd restart on the same port. */
int searchd_listen(const char *address, ld_error *error);
/* "http://HOST:PORT" for a listening socket; freed with g_free. */
char *searchd_socket_url(int listener);

typedef struct {
    const char *data;
    const ld_settings *settings;
    int listener; /* a listening socket, which searchd closes; -1 to bind [server] listen */
    const atomic_bool *stop;
    /* Optional, and both called on the caller's thread: `ready` once, when requests are being
     * answered, and `tick` several times a second afterwards, for a watchdog. Without them,
     * base/notify.h is told. */
    void (*ready)(void *context, const char *url);
    void (*tick)(void *context);
    void *context;
} searchd_options;

/* Serves until `*stop` is set. It starts, and searches, while Redis is down. */
bool searchd_run(const searchd_options *options, ld_error *error);
