#include "base/damage.h"
#include "queue/status.h"
#include "searchd/http/server.h"
#include "searchd/queueing.h"
#include "searchd/survey.h"
#include "store/damage.h"

#define LAST_SUCCESS "source_last_success_timestamp_seconds"

static void put_heading(ld_buf *out, const char *name, const char *help) {
    ld_buf_printf(out, "# HELP lodeseek_%s %s\n# TYPE lodeseek_%s %s\n", name, help, name,
                  g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

static void put_labelled(ld_buf *out, const char *name, const char *label, const char *text,
                         int64_t value) {
    ld_buf_printf(out, "lodeseek_%s{%s=\"%s\"} %" G_GINT64_FORMAT "\n", name, label, text, value);
}

static void put_metric(ld_buf *out, const char *name, const char *help, int64_t value) {
    put_heading(out, name, help);
    ld_buf_printf(out, "lodeseek_%s %" G_GINT64_FORMAT "\n", name, value);
}

static void put_jobs(ld_buf *out, const queue_status *status, bool ended, const char *name,
                     const char *help) {
    put_heading(out, name, help);
    for (queue_state state = 0; state < QUEUE_STATE_COUNT; state++)
        if (queue_state_ended(state) == ended)
            put_labelled(out, name, "state", queue_state_name(state), status->jobs[state]);
}

static void put_queue(http_request *request, ld_buf *out) {
    queue_status status;
    bool alive = queue_status_get(http_queue(request), &status, NULL);
    put_metric(out, "redis_up", "Whether Redis answers.", alive);
    if (!alive)
        return;
    put_metric(out, "crawlers", "Crawlers alive.", status.crawlers);
    put_metric(out, "importers", "Importers alive.", status.importers);
    put_metric(out, "backlog_items", "Fetched and not yet imported.", status.backlog_items);
    put_metric(out, "backlog_bytes", "Fetched and not yet imported.", status.backlog_bytes);
    put_metric(out, "fetches_total", "Fetches that have ended.", status.fetches);
    put_metric(out, "fetched_bytes_total", "Bytes fetched.", status.fetched_bytes);
    put_jobs(out, &status, false, "jobs", "Unfinished jobs.");
    put_jobs(out, &status, true, "jobs_ended_total", "Jobs that have ended.");
}

typedef struct {
    searchd_totals totals;
    store_alarms alarms;
    int64_t paused;
} store_figures;

static void put_last_successes(ld_buf *out, const char *name, const store_alarms *alarms) {
    for (size_t i = 0; i < alarms->listed_count; i++) {
        const listed_alarm *one = &alarms->listed[i];
        g_autoptr(GString) source = g_string_new(one->source);
        g_string_replace(source, "\\", "\\\\", 0);
        g_string_replace(source, "\"", "\\\"", 0);
        ld_buf_printf(out,
                      "lodeseek_" LAST_SUCCESS "{store=\"%s\",source=\"%s\",state=\"%s\"} "
                      "%" G_GINT64_FORMAT "\n",
                      name, source->str, source_alarm_name(one->state),
                      one->succeeded_us / G_USEC_PER_SEC);
    }
}

static void put_stores(http_request *request, char **names, ld_buf *out) {
    static const struct {
        const char *name, *help;
        size_t offset;
    } figures[] = {
        {"store_sources", "Sources stored.", offsetof(store_figures, totals.sources)},
        {"store_quads", "Statements stored.", offsetof(store_figures, totals.quads)},
        {"store_segments", "Segment files.", offsetof(store_figures, totals.segments)},
        {"store_bytes", "Size of the segment files.", offsetof(store_figures, totals.bytes)},
        {"store_commits_total", "Changes committed.", offsetof(store_figures, totals.commit)},
        {"store_failing_sources", "Sources whose last refresh failed.",
         offsetof(store_figures, alarms.failing)},
        {"store_held_sources", "Sources with a change that waits for a person.",
         offsetof(store_figures, alarms.held)},
        {"store_schedules_paused", "Whether its schedules are paused.",
         offsetof(store_figures, paused)},
    };
    ld_buf lines[G_N_ELEMENTS(figures)] = {0};
    g_auto(ld_buf) sources = {0};
    for (char **name = names; *name; name++) {
        if (!http_may_read(request, *name))
            continue;
        store_figures now = {0};
        bool known = survey_totals(http_data_folder(request), *name, &now.totals) &&
                     survey_alarms(http_data_folder(request), *name, true, &now.alarms);
        now.paused = now.alarms.is_paused;
        for (size_t i = 0; known && i < G_N_ELEMENTS(figures); i++)
            put_labelled(&lines[i], figures[i].name, "store", *name,
                         G_STRUCT_MEMBER(int64_t, &now, figures[i].offset));
        if (known)
            put_last_successes(&sources, *name, &now.alarms);
        store_alarms_clear(&now.alarms);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        put_heading(out, figures[i].name, figures[i].help);
        ld_buf_put_span(out, ld_buf_span(&lines[i]));
        ld_buf_free(&lines[i]);
    }
    put_heading(out, LAST_SUCCESS,
                "When a failing or held source was last fetched well; 0 is never.");
    ld_buf_put_span(out, ld_buf_span(&sources));
}

/* It reads no store, so it works for one that cannot be opened. */
static void put_damage(http_request *request, char **names, ld_buf *out) {
    int64_t total = 0;
    put_heading(out, "store_damaged", "Whether damage was met, and is not yet repaired.");
    for (char **name = names; *name; name++) {
        g_autofree char *damage = store_damage_describe(http_data_folder(request), *name);
        total += damage != NULL;
        if (http_may_read(request, *name))
            put_labelled(out, "store_damaged", "store", *name, damage != NULL);
    }
    put_metric(out, "damaged_stores", "Stores that are damaged, private ones included.", total);
}

static bool show_metrics(http_request *request, G_GNUC_UNUSED ld_error *error) {
    ld_buf *out = http_reply(request, "text/plain; version=0.0.4");
    put_queue(request, out);
    g_auto(GStrv) names = store_names(http_data_folder(request));
    put_stores(request, names, out);
    /* A damaged store gives no figures, and must not cost the others theirs. */
    ld_damage_forget();
    put_damage(request, names, out);
    put_metric(out, "http_connections", "Clients connected.",
               (int64_t)http_pacer_count(request->server->pacer));
    http_traffic_report(request->server->traffic, out);
    return true;
}

const http_route http_routes_metrics[] = {
    {.method = "GET",
     .path = "/metrics",
     .summary = "Give figures to Prometheus",
     .access = HTTP_FOR_ANYONE,
     .outcomes = (const http_outcome[]){{200, "The text format.", "text/plain", NULL}, {0}},
     .handle = show_metrics},
    {0},
};
