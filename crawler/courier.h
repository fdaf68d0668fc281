/* Carries work between the loop and Redis. Redis calls block, so each trip runs on another thread.
 * There is one trip at a time, and whatever gathers meanwhile goes in the next as one batch. */
#pragma once

#include "base/error.h"

#include <uv.h>

typedef struct {
    void (*pack)(void *context);                    /* on the loop */
    bool (*travel)(void *context, ld_error *error); /* away from it */
    /* On the loop again. Returns the milliseconds until the next trip is due. */
    int64_t (*unpack)(void *context, bool arrived);
    void *context;
} courier_route;

typedef struct {
    courier_route route;
    uv_timer_t timer;
    uv_work_t trip;
    bool away;
    bool called; /* while it was away */
    bool arrived;
    bool failing;
    bool closing;
    ld_error error;
} courier;

/* The first trip starts at once. */
void courier_start(courier *self, uv_loop_t *loop, courier_route route);
/* Asks for a trip as soon as possible. */
void courier_call(courier *self);
/* Makes one last trip. The courier must last until the loop has run out. */
void courier_close(courier *self);
