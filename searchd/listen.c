#include "searchd/service.h"

#include <errno.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

static int listen_on(const struct addrinfo *address) {
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int on = 1;
    if (fd < 0 ||
        (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
         bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static struct addrinfo *resolve(const char *address, ld_error *error) {
    const char *start = g_str_has_prefix(address, "http://") ? strchr(address, '/') + 2 : address;
    const char *colon = strrchr(start, ':');
    const char *port = colon ? colon + 1 : start;
    if (!g_ascii_string_to_unsigned(port, 10, 0, UINT16_MAX, NULL, NULL)) {
        ld_fail(error, LD_USAGE, "listen: expected HOST:PORT, not \"%s\"", address);
        return NULL;
    }
    g_autofree char *host = g_strndup(start, colon ? (size_t)(colon - start) : 0);
    g_strstrip(g_strdelimit(host, "[]", ' '));
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    /* A bare port stays on loopback. */
    int failure = getaddrinfo(*host ? host : "127.0.0.1", port, &hints, &found);
    if (failure)
        ld_fail(error, LD_USAGE, "cannot listen on %s: %s", address, gai_strerror(failure));
    return found;
}

int searchd_listen(const char *address, ld_error *error) {
    struct addrinfo *found = resolve(address, error);
    if (!found)
        return -1;
    int fd = listen_on(found);
    for (const struct addrinfo *next = found->ai_next; fd < 0 && errno != EADDRINUSE && next;
         next = next->ai_next)
        fd = listen_on(next);
    if (fd < 0 && errno == EADDRINUSE)
        ld_fail(error, LD_IO,
                "cannot listen on %s: the port is in use; choose another with --listen", address);
    else if (fd < 0)
        ld_fail_errno(error, "cannot listen on %s", address);
    freeaddrinfo(found);
    return fd;
}

char *searchd_socket_url(int listener) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "localhost";
    char port[NI_MAXSERV] = "0";
    if (getsockname(listener, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port);
}
