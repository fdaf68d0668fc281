#include "searchd/http/pace.h"

#include "searchd/http/server.h"

#include <sys/socket.h>

enum {
    LEAST_BYTES_A_SECOND = 4096,
    REFUSAL_GRACE_US = 1000000,
};

struct http_pacer {
    GMutex lock; /* guards `clients` and each `farewell` */
    GQueue clients;
    atomic_size_t count;
    int64_t timeout_us;
    char *too_slow;
};

struct http_client {
    GList link;
    http_pacer *pacer;
    int socket;
    _Atomic int64_t deadline_us;
    atomic_bool in_request;
    char *farewell;
};

static char *closing_reply(unsigned status, ld_span problem) {
    return g_strdup_printf("HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: " HTTP_PROBLEM
                           "\r\nContent-Length: %zu\r\n\r\n%.*s",
                           status, MHD_get_reason_phrase_for(status), problem.size,
                           LD_SPAN_ARGS(problem));
}

http_pacer *http_pacer_new(int64_t timeout_ms) {
    http_pacer *pacer = g_new0(http_pacer, 1);
    g_mutex_init(&pacer->lock);
    pacer->timeout_us = timeout_ms * 1000;
    http_request late = {0};
    http_refuse(&late, MHD_HTTP_REQUEST_TIMEOUT, &late.error,
                "the request arrived too slowly; see [server] timeout");
    g_auto(ld_buf) problem = {0};
    http_put_problem(&late, &problem);
    pacer->too_slow = closing_reply(MHD_HTTP_REQUEST_TIMEOUT, ld_buf_span(&problem));
    return pacer;
}

void http_pacer_free(http_pacer *pacer) {
    g_mutex_clear(&pacer->lock);
    g_free(pacer->too_slow);
    g_free(pacer);
}

static void cut_off(http_client *client) {
    const char *reply = client->farewell ? client->farewell : client->pacer->too_slow;
    if (client->in_request)
        send(client->socket, reply, strlen(reply), MSG_DONTWAIT | MSG_NOSIGNAL);
    shutdown(client->socket, SHUT_RDWR);
}

void http_pacer_sweep(http_pacer *pacer) {
    int64_t now = g_get_monotonic_time();
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pacer->lock);
    for (GList *link = pacer->clients.head; link; link = link->next) {
        http_client *client = link->data;
        int64_t due = client->deadline_us;
        if (due < now && atomic_compare_exchange_strong(&client->deadline_us, &due, INT64_MAX))
            cut_off(client);
    }
}

size_t http_pacer_count(http_pacer *pacer) {
    return pacer->count;
}

http_client *http_client_add(http_pacer *pacer, int socket) {
    http_client *client = g_new0(http_client, 1);
    client->link.data = client;
    client->pacer = pacer;
    client->socket = socket;
    http_client_idle(client);
    pacer->count++;
    g_mutex_lock(&pacer->lock);
    g_queue_push_tail_link(&pacer->clients, &client->link);
    g_mutex_unlock(&pacer->lock);
    return client;
}

void http_client_remove(http_client *client) {
    g_mutex_lock(&client->pacer->lock);
    g_queue_unlink(&client->pacer->clients, &client->link);
    g_mutex_unlock(&client->pacer->lock);
    client->pacer->count--;
    g_free(client->farewell);
    g_free(client);
}

static void set_farewell(http_client *client, char *farewell) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&client->pacer->lock);
    g_free(client->farewell);
    client->farewell = farewell;
}

void http_client_idle(http_client *client) {
    if (client->farewell)
        set_farewell(client, NULL);
    client->in_request = false;
    client->deadline_us = g_get_monotonic_time() + client->pacer->timeout_us;
}

void http_client_sending(http_client *client) {
    client->in_request = true;
    client->deadline_us = g_get_monotonic_time() + client->pacer->timeout_us;
}

void http_client_answering(http_client *client) {
    client->deadline_us = INT64_MAX;
}

void http_client_progress(http_client *client, size_t bytes) {
    int64_t earned = (int64_t)bytes * G_USEC_PER_SEC / LEAST_BYTES_A_SECOND;
    int64_t latest = g_get_monotonic_time() + client->pacer->timeout_us;
    client->deadline_us = MIN(client->deadline_us, latest - earned) + earned;
}

void http_client_refused(http_client *client, unsigned status, ld_span problem) {
    set_farewell(client, closing_reply(status, problem));
    client->deadline_us = g_get_monotonic_time() + REFUSAL_GRACE_US;
}

void http_client_cut_off(http_client *client) {
    client->deadline_us = INT64_MAX;
    cut_off(client);
}
