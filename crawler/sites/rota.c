#include "crawler/sites/rota.h"

#include "base/url.h"
#include "crawler/courier.h"
#include "crawler/sites/turn.h"
#include "queue/frontier/plan.h"

enum {
    TURNS_A_TRIP = 100,
    LEASE_MARGIN_MS = 200,
    MAX_LAG_US = 200 * 1000,
};

struct rota {
    courier courier;
    uv_timer_t lease_end;
    const ld_settings *settings;
    fetcher *http;
    size_t connections;
    GHashTable *running; /* turns */
    GPtrArray *ended;
    bool lease_lost;
    uint64_t departed_ms;
    size_t appetite; /* for new turns in one trip */

    /* The courier's, during a trip. */
    queue *connection;
    GHashTable *crawls; /* id to turn_setting */
    char *name, *retired;
    size_t room;
    GPtrArray *delivery;
    frontier_grant grant;
    int64_t arrived_us;
};

static void setting_free(void *pointer) {
    turn_setting *setting = pointer;
    guard_list_free(setting->allowed);
    g_hash_table_unref(setting->seeded);
    manners_free(setting->origins);
    g_free(setting);
}

static GHashTable *origins_of(const GPtrArray *urls) {
    GHashTable *origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < urls->len; i++)
        g_hash_table_add(origins, ld_span_dup(ld_url_origin(ld_span_of(urls->pdata[i]))));
    return origins;
}

static void add_setting(rota *self, int64_t id, const char *detail) {
    g_autoptr(crawl_plan) plan = crawl_plan_read(detail, self->settings, NULL);
    if (!plan)
        plan = crawl_plan_new(self->settings);
    g_autofree char *allowed = crawl_plan_allowed(plan);
    turn_setting *setting = g_new(turn_setting, 1);
    *setting = (turn_setting){
        .id = id,
        .delay_ms = plan->delay_ms,
        .allowed = guard_list_new(allowed, NULL),
        .seeded = origins_of(plan->seeds),
        .origins = manners_new(ld_settings_number(self->settings, "crawl", "retry")),
        .http = self->http,
        .max_document_bytes = (uint64_t)ld_settings_number(self->settings, "crawl", "max_size"),
        .max_dump_bytes = (uint64_t)ld_settings_number(self->settings, "fetch", "max_size"),
        .max_stream_bytes = (uint64_t)ld_settings_number(self->settings, "crawl", "max_stream"),
        .timeout_ms = ld_settings_number(self->settings, "crawl", "timeout"),
    };
    g_hash_table_insert(self->crawls, &setting->id, setting);
}

static bool learn_crawls(rota *self, ld_error *error) {
    for (size_t i = 0; i < self->grant.running_count; i++) {
        int64_t id = self->grant.running[i];
        if (g_hash_table_contains(self->crawls, &id))
            continue;
        g_auto(queue_jobs) jobs = {0};
        if (!queue_get(self->connection, &id, 1, &jobs, error))
            return false;
        add_setting(self, id, jobs.count ? jobs.jobs[0].detail : NULL);
    }
    return true;
}

static void drop_turns(rota *self) {
    g_hash_table_remove_all(self->running);
    g_ptr_array_set_size(self->ended, 0);
    self->lease_lost = true;
}

/* Another crawler may be given these sites at any moment. */
static void on_lease_end(uv_timer_t *timer) {
    drop_turns(timer->data);
}

static void on_turn_ended(void *context, turn *ended) {
    rota *self = context;
    g_hash_table_steal(self->running, ended);
    g_ptr_array_add(self->ended, ended);
    courier_call(&self->courier);
}

static void pack(void *context) {
    rota *self = context;
    if (self->lease_lost) {
        /* Of several failures in a row, the first is the one that had turns. */
        g_free(self->retired ? self->name : NULL);
        self->retired = self->retired ? self->retired : self->name;
        self->name = g_uuid_string_random();
        self->lease_lost = false;
    }
    GPtrArray *empty = self->delivery;
    self->delivery = self->ended;
    self->ended = empty;
    size_t room = self->connections - g_hash_table_size(self->running);
    self->room = self->courier.closing ? 0 : MIN(room, self->appetite);
    if (self->courier.closing && !self->retired)
        self->retired = g_strdup(self->name);
    self->departed_ms = uv_now(self->lease_end.loop);
}

static bool travel(void *context, ld_error *error) {
    rota *self = context;
    g_autofree frontier_outcome **finished = g_new(frontier_outcome *, self->delivery->len);
    for (guint i = 0; i < self->delivery->len; i++)
        finished[i] = turn_conclude(self->delivery->pdata[i]);
    frontier_offer offer = {
        .name = self->name,
        .retired = self->retired,
        .room = self->room,
        .max_backlog = MAX(1, ld_settings_number(self->settings, "crawl", "backlog")),
        .max_spooled = MAX(1, ld_settings_number(self->settings, "crawl", "spool")),
        .finished = finished,
        .finished_count = self->delivery->len,
    };
    bool arrived = frontier_exchange(self->connection, &offer, &self->grant, error);
    if (arrived)
        g_clear_pointer(&self->retired, g_free);
    g_ptr_array_set_size(self->delivery, 0);
    arrived = arrived && learn_crawls(self, error);
    self->arrived_us = g_get_monotonic_time();
    return arrived;
}

/* Of one crawl, or for 0 of all. */
static void cut_turns_short(rota *self, int64_t crawl) {
    g_autofree void **turns = g_hash_table_get_keys_as_array(self->running, NULL);
    for (void **each = turns; *each; each++)
        if (!crawl || turn_crawl(*each) == crawl)
            turn_cut_short(*each);
}

static gboolean leave_if_stopped(void *key, void *setting G_GNUC_UNUSED, void *context) {
    rota *self = context;
    int64_t id = *(int64_t *)key;
    for (size_t i = 0; i < self->grant.running_count; i++)
        if (self->grant.running[i] == id)
            return false;
    cut_turns_short(self, id);
    return true;
}

static void begin_turns(rota *self) {
    for (size_t i = 0; i < self->grant.turn_count; i++) {
        const frontier_turn *granted = &self->grant.turns[i];
        turn *begun = turn_new(g_hash_table_lookup(self->crawls, &granted->crawl), granted,
                               self->grant.now_us, on_turn_ended, self);
        g_hash_table_add(self->running, begun);
        turn_start(begun);
    }
}

/* A loop that is kept busy, as by many TLS handshakes, must still get round to its lease. */
static void adjust_appetite(rota *self) {
    bool lags = g_get_monotonic_time() - self->arrived_us > MAX_LAG_US;
    self->appetite = lags ? self->appetite / 4 + 1 : MIN(self->appetite * 3 / 2 + 1, TURNS_A_TRIP);
}

static int64_t unpack(void *context, bool arrived) {
    rota *self = context;
    int64_t lease_ms = FRONTIER_LEASE_MS - LEASE_MARGIN_MS -
                       (int64_t)(uv_now(self->lease_end.loop) - self->departed_ms);
    adjust_appetite(self);
    if (!arrived || lease_ms <= 0)
        drop_turns(self);
    if (!self->lease_lost && !self->courier.closing) {
        uv_timer_start(&self->lease_end, on_lease_end, (uint64_t)lease_ms, 0);
        g_hash_table_foreach_remove(self->crawls, leave_if_stopped, self);
        begin_turns(self);
    }
    int64_t wait_ms = self->grant.wait_ms;
    frontier_grant_free(&self->grant);
    return wait_ms;
}

rota *rota_start(uv_loop_t *loop, fetcher *http, const char *data, const ld_settings *settings,
                 size_t connections) {
    rota *self = g_new(rota, 1);
    *self = (rota){
        .lease_end.data = self,
        .appetite = TURNS_A_TRIP,
        .settings = settings,
        .http = http,
        .connections = connections,
        .running = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)turn_free, NULL),
        .ended = g_ptr_array_new_with_free_func((GDestroyNotify)turn_free),
        .delivery = g_ptr_array_new_with_free_func((GDestroyNotify)turn_free),
        .connection = queue_open(data, settings),
        .crawls = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, setting_free),
        .name = g_uuid_string_random(),
    };
    uv_timer_init(loop, &self->lease_end);
    courier_start(&self->courier, loop, (courier_route){pack, travel, unpack, self});
    return self;
}

void rota_wake(rota *self) {
    courier_call(&self->courier);
}

void rota_stop(rota *self) {
    cut_turns_short(self, 0);
    uv_close((uv_handle_t *)&self->lease_end, NULL);
    courier_close(&self->courier);
}

void rota_free(rota *self) {
    g_hash_table_unref(self->running);
    g_ptr_array_unref(self->ended);
    g_ptr_array_unref(self->delivery);
    g_hash_table_unref(self->crawls);
    queue_close(self->connection);
    g_free(self->name);
    g_free(self->retired);
    g_free(self);
}
