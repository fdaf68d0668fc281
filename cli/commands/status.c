#include "base/log.h"
#include "base/times.h"
#include "cli/command.h"
#include "cli/place.h"
#include "cli/services/session.h"
#include "cluster/feed.h"
#include "importer/control/alarms.h"
#include "importer/control/reports.h"
#include "store/damage.h"
#include "store/privacy.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SHOWN_ALARMS = 10
};

typedef struct {
    store_totals totals;
    int64_t scheduled;
    int64_t stale; /* of those that are due at some time, which stale refreshed ones always are */
    int64_t incomplete;
    bool is_read_only;
    cluster_lag lag;
    store_alarms alarms;
} store_summary;

static bool count_if_incomplete(void *summary, G_GNUC_UNUSED ld_span url,
                                const store_source *source) {
    ((store_summary *)summary)->incomplete += source->incomplete;
    return true;
}

static bool summarise(const cli_context *context, store_summary *summary, ld_error *error) {
    g_autoptr(store) target = store_open(context->data, context->store, STORE_READ, error);
    g_autoptr(catalog_txn) txn = target ? catalog_read(target, error) : NULL;
    if (!txn)
        return false;
    *summary = (store_summary){.totals = store_totals_get(txn),
                               .is_read_only = store_is_read_only(target)};
    store_sources_scan(txn, LD_SPAN(""), LD_SPAN(""), count_if_incomplete, summary);
    g_autoptr(GPtrArray) due = g_ptr_array_new_with_free_func(g_free);
    record_list_due(txn, INT64_MAX, SIZE_MAX, due);
    for (guint i = 0; i < due->len; i++) {
        g_auto(source_record) record = {0};
        record_get(txn, due->pdata[i], &record);
        summary->scheduled += record.every_ms > 0;
        summary->stale += record.stale;
    }
    return catalog_finish(g_steal_pointer(&txn), error) &&
           store_alarms_get(target, false, &summary->alarms, error) &&
           cluster_lag_of(target, &summary->lag, error);
}

/* Of every store; freed with g_strfreev. */
static char **list_damage(const cli_context *context) {
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_auto(GStrv) names = store_names(context->data);
    for (char **name = names; *name; name++) {
        g_autofree char *damage = store_damage_describe(context->data, *name);
        if (damage)
            g_strv_builder_add(found, damage);
    }
    return g_strv_builder_end(found);
}

static void print_json(const cli_context *context, queue *connection,
                       const store_summary *summary) {
    g_auto(ld_buf) out = {0};
    g_autoptr(ld_json) json = ld_json_new(&out);
    ld_json_object(json, NULL);
    ld_json_text(json, "store", context->store);
    ld_json_int(json, "sources", (int64_t)summary->totals.sources);
    ld_json_int(json, "quads", (int64_t)summary->totals.quads);
    ld_json_int(json, "scheduled", summary->scheduled);
    ld_json_int(json, "stale", summary->stale);
    ld_json_int(json, "incomplete", summary->incomplete);
    cluster_lag_json(&summary->lag, json);
    g_auto(GStrv) damage = list_damage(context);
    const store_alarms *alarms = &summary->alarms;
    ld_json_array(json, "attention");
    if (store_alarms_any(alarms))
        store_alarms_json(context->store, alarms, json);
    ld_json_end_array(json);
    report_health(connection, damage, alarms->failing || alarms->held, json);
    ld_json_end_object(json);
    cli_print(ld_buf_span(&out));
}

static void print_other_stores(const cli_context *context) {
    g_auto(GStrv) names = store_names(context->data);
    bool any = false;
    for (char **name = names; *name; name++)
        if (strcmp(*name, context->store) != 0) {
            printf("%s%s", any ? ", " : "others    ", *name);
            any = true;
        }
    if (any)
        puts("; --store chooses one");
}

static void print_alarms(const store_alarms *alarms) {
    if (alarms->is_paused)
        puts("paused    no schedule runs until lodeseek schedule --resume");
    size_t shown = MIN(alarms->listed_count, SHOWN_ALARMS);
    for (const listed_alarm *one = alarms->listed; one < alarms->listed + shown; one++) {
        g_autofree char *source = ld_printable(ld_span_of(one->source));
        printf("%-9s %s, last fetched well: %s\n", source_alarm_name(one->state), source,
               one->succeeded_us ? ld_format_time(one->succeeded_us / 1000).text : "never");
    }
    if (alarms->failing + alarms->held > (int64_t)shown)
        printf("          in all, %" PRId64 " failing and %" PRId64
               " held; lodeseek sources lists them\n",
               alarms->failing, alarms->held);
}

/* What to make of a Redis that does not answer. */
static const char *explain_silence(const cli_context *context, const store_summary *summary,
                                   bool under_systemd) {
    if (cli_up_is_running(context))
        return "lodeseek up is running, but Redis does not answer; the log of up says why";
    if (!queue_is_private(context->settings))
        return "unknown, since the Redis that [queue] redis names does not answer";
    if (under_systemd)
        return "Redis does not answer; systemctl restart lodeseek.target starts it";
    return summary->is_read_only ? "the folder is read-only; lodeseek run searchd serves it"
                                 : "not running; lodeseek up starts them";
}

static void print_text(const cli_context *context, queue *connection,
                       const store_summary *summary) {
    printf("data      %s\n", context->data);
    printf("store     %s\nquads     %" PRIu64 "\n", context->store, summary->totals.quads);
    printf("sources   %" PRIu64 " stored, %" PRId64 " scheduled, %" PRId64 " stale\n",
           summary->totals.sources, summary->scheduled, summary->stale);
    print_alarms(&summary->alarms);
    print_other_stores(context);
    g_auto(ld_buf) lag = {0};
    cluster_lag_text(&summary->lag, &lag);
    if (lag.size)
        printf("cluster   %s\n", ld_buf_text(&lag));
    bool under_systemd = g_strcmp0(context->config, CLI_SYSTEM_SETTINGS) == 0;
    queue_status status;
    bool redis_answers;
    g_auto(GStrv) problems = report_problems(connection, &status, &redis_answers);
    if (redis_answers) {
        printf("services  Redis, crawlers: %" PRId64 ", importers: %" PRId64 "\njobs     ",
               status.crawlers, status.importers);
        for (queue_state state = 0; state < QUEUE_STATE_COUNT; state++)
            printf("%s %" PRId64 " %s",
                   state == QUEUE_DONE ? "; ever:"
                   : state             ? ","
                                       : "",
                   status.jobs[state], queue_state_name(state));
        putchar('\n');
    } else {
        printf("services  %s\n", explain_silence(context, summary, under_systemd));
    }
    for (char **problem = problems + !redis_answers; *problem; problem++)
        printf("problem   %s\n", *problem);
    g_auto(GStrv) damage = list_damage(context);
    for (char **problem = damage; *problem; problem++)
        printf("problem   %s\n", *problem);
    if (summary->incomplete)
        printf(
            "problem   sources that may lack statements, after damage or an undone withholding: "
            "%" PRId64
            "; lodeseek sources marks them INCOMPLETE, and they need loading or fetching again\n",
            summary->incomplete);
    if (under_systemd && *problems)
        puts("log       journalctl -u 'lodeseek-*'");
}

static int run(const cli_context *context) {
    ld_error error;
    store_summary summary;
    if (!summarise(context, &summary, &error))
        return cli_report(&error);
    store_warn_of_stray_privacy(context->data, context->settings);
    g_autoptr(queue) connection = queue_open(context->data, context->settings);
    (context->json ? print_json : print_text)(context, connection, &summary);
    store_alarms_clear(&summary.alarms);
    return CLI_DONE;
}

const cli_command cli_status = {
    .name = "status",
    .arguments = "",
    .summary = "Show what is running, stored and queued",
    .reports = true,
    .keeps_format = true,
    .run = run,
};
