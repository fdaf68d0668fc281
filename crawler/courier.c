#include "crawler/courier.h"

#include "base/log.h"

enum {
    RETRY_MS = 200
};

static void depart(uv_timer_t *timer);

static void travel(uv_work_t *trip) {
    courier *self = trip->data;
    self->arrived = self->route.travel(self->route.context, &self->error);
}

static void come_back(uv_work_t *trip, int status G_GNUC_UNUSED) {
    courier *self = trip->data;
    if (!self->arrived && !self->failing && !self->closing)
        ld_warn("%s; trying again", self->error.message);
    self->failing = !self->arrived;
    int64_t wait_ms = self->route.unpack(self->route.context, self->arrived);
    self->away = false;
    if (self->closing && !self->called)
        uv_close((uv_handle_t *)&self->timer, NULL);
    else
        uv_timer_start(&self->timer, depart,
                       self->failing  ? RETRY_MS
                       : self->called ? 0
                                      : wait_ms,
                       0);
}

static void depart(uv_timer_t *timer) {
    courier *self = timer->data;
    self->away = true;
    self->called = false;
    self->route.pack(self->route.context);
    uv_queue_work(timer->loop, &self->trip, travel, come_back);
}

void courier_start(courier *self, uv_loop_t *loop, courier_route route) {
    *self = (courier){.route = route, .timer.data = self, .trip.data = self};
    uv_timer_init(loop, &self->timer);
    courier_call(self);
}

void courier_call(courier *self) {
    if (self->closing)
        return;
    self->called = true;
    if (!self->away)
        uv_timer_start(&self->timer, depart, 0, 0);
}

void courier_close(courier *self) {
    courier_call(self);
    self->closing = true;
}
