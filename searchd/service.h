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
} searchd_options;

/* Serves until `*stop` is set, and reports through base/notify.h. It starts, and searches, while
 * Redis is down. */
bool searchd_run(const searchd_options *options, ld_error *error);

/* Answers the Model Context Protocol's messages, one to a line of standard input, until that ends.
 * It reads this store even if it is private, and shows sources as readers see them. */
bool searchd_serve_assistant(const searchd_options *options, const char *name_of_store,
                             ld_error *error);
