#include "crawler/http/shipper.h"

#include "queue/imports.h"
#include "queue/relay/relay.h"

enum {
    THREADS = 8
};

struct shipper {
    uv_async_t arrival;
    const char *data;
    const ld_settings *settings;
    GThreadPool *threads;
    GAsyncQueue *connections; /* that are idle */
    GAsyncQueue *arrived;
};

struct shipment {
    shipment_ended *ended;
    void *context;
    atomic_bool abandoned;
    ld_buf bytes;
    spool_file *file;
    bool sent;
    spool_place place;
    ld_error error;
};

/* No importer sweeps this spool, so a large body is the occasion for it. */
static bool send_file(shipment *self, queue *connection) {
    spool_place local;
    if (!queue_sweep_spool(connection, &self->error) ||
        !spool_file_finish(self->file, &local, &self->error))
        return false;
    g_autofree char *path = spool_path(queue_data(connection), local.name);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
    if (!mapped)
        return ld_fail_errno(&self->error, "cannot read the spool");
    ld_span body = {g_mapped_file_get_contents(mapped) + local.offset, local.size};
    return relay_send(connection, body, &self->abandoned, &self->place, &self->error);
}

static void ship(void *task, void *context) {
    shipment *self = task;
    shipper *owner = context;
    queue *connection = g_async_queue_pop(owner->connections);
    if (!self->abandoned)
        self->sent = self->file ? send_file(self, connection)
                                : relay_send(connection, ld_buf_span(&self->bytes),
                                             &self->abandoned, &self->place, &self->error);
    g_async_queue_push(owner->connections, connection);
    ld_buf_free(&self->bytes);
    spool_file_close(self->file);
    g_async_queue_push(owner->arrived, self);
    uv_async_send(&owner->arrival);
}

static void on_arrival(uv_async_t *arrival) {
    shipper *owner = arrival->data;
    for (shipment *self; (self = g_async_queue_try_pop(owner->arrived)); g_free(self))
        if (!self->abandoned)
            self->ended(self->context, self->sent ? &self->place : NULL, &self->error);
}

shipper *shipper_new(uv_loop_t *loop, const char *data, const ld_settings *settings) {
    shipper *self = g_new(shipper, 1);
    *self = (shipper){
        .arrival.data = self,
        .data = data,
        .settings = settings,
        .threads = g_thread_pool_new(ship, self, THREADS, false, NULL),
        .connections = g_async_queue_new_full((GDestroyNotify)queue_close),
        .arrived = g_async_queue_new_full(g_free),
    };
    for (int i = 0; i < THREADS; i++)
        g_async_queue_push(self->connections, queue_open(data, settings));
    uv_async_init(loop, &self->arrival, on_arrival);
    return self;
}

static void free_shipper(uv_handle_t *arrival) {
    g_free(arrival->data);
}

void shipper_close(shipper *self) {
    g_thread_pool_free(self->threads, false, true);
    g_async_queue_unref(self->connections);
    g_async_queue_unref(self->arrived);
    uv_close((uv_handle_t *)&self->arrival, free_shipper);
}

shipment *shipment_start(shipper *owner, fetch_result *result, shipment_ended *ended,
                         void *context) {
    if (!relay_is_needed(owner->data, owner->settings))
        return NULL;
    shipment *self = g_new0(shipment, 1);
    self->ended = ended;
    self->context = context;
    self->bytes = result->bytes;
    self->file = g_steal_pointer(&result->file);
    result->bytes = (ld_buf){0};
    g_thread_pool_push(owner->threads, self, NULL);
    return self;
}

void shipment_abandon(shipment *self) {
    self->abandoned = true;
}
