#include "base/damage.h"
#include "base/version.h"
#include "importer/control/reports.h"
#include "searchd/http/server.h"
#include "searchd/queueing.h"
#include "searchd/reading.h"
#include "searchd/survey.h"
#include "store/damage.h"

#define HEALTH_SHAPE                                                                               \
    "{status:string version:string operator:boolean redis?:boolean crawlers?:integer "             \
    "importers?:integer problems:[string] queue?:{*:integer} "                                     \
    "attention?:[{store:string failing:integer held:integer paused:boolean "                       \
    "sources:[{url:string state:string last_success:string|null}]}]}"

/* A service that searches a cluster needs nothing else. */
static bool report_cluster(cluster *searched, ld_json *json) {
    ld_error error;
    bool is_well = cluster_check(searched, &error);
    ld_json_text(json, "status", is_well ? "ok" : "degraded");
    ld_json_array(json, "problems");
    if (!is_well)
        ld_json_text(json, NULL, error.message);
    ld_json_end_array(json);
    return is_well;
}

/* A store that cannot be read is reported as damaged, if at all. */
static bool report_alarms(http_request *request, char **names, ld_json *json) {
    bool any = false;
    ld_json_array(json, "attention");
    for (char **name = names; *name; name++) {
        g_auto(store_alarms) alarms = {0};
        if (survey_alarms(http_data_folder(request), *name, !http_is_operator(request), &alarms) &&
            store_alarms_any(&alarms) && http_may_read(request, *name)) {
            store_alarms_json(*name, &alarms, json);
            any |= alarms.failing || alarms.held;
        }
    }
    ld_json_end_array(json);
    return any;
}

static bool report_services(http_request *request, ld_json *json) {
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_auto(GStrv) names = store_names(http_data_folder(request));
    bool is_stale = report_alarms(request, names, json);
    for (char **name = names; *name; name++) {
        g_autofree char *damage = store_damage_describe(http_data_folder(request), *name);
        if (damage)
            g_strv_builder_add(found,
                               http_may_read(request, *name) ? damage : "a store is damaged");
    }
    /* Asking who may read a store can meet its damage, which is what this reports. */
    ld_damage_forget();
    g_auto(GStrv) damage = g_strv_builder_end(found);
    return report_health(http_queue(request), damage, is_stale, json);
}

static bool show_health(http_request *request, G_GNUC_UNUSED ld_error *error) {
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    cluster *searched = http_cluster(request);
    if (!(searched ? report_cluster(searched, json) : report_services(request, json)))
        http_set_status(request, 503);
    ld_json_text(json, "version", LODESEEK_VERSION);
    ld_json_bool(json, "operator", http_is_operator(request));
    ld_json_end_object(json);
    return true;
}

static const http_outcome outcomes[] = {
    {200,
     "The service works. The status is stale, and not ok, while a source fails or is held. "
     "`operator` says whether the main token was sent.",
     HTTP_JSON, HEALTH_SHAPE},
    {503,
     "Redis or a worker is away, which searching does not need; or a store is damaged; or the "
     "cluster that is searched is away.",
     HTTP_JSON, HEALTH_SHAPE},
    {0},
};

const http_route http_routes_health[] = {
    {.method = "GET",
     .path = "/health",
     .summary = "Report whether Redis and the workers are alive, and the stores sound",
     .access = HTTP_FOR_ANYONE,
     .outcomes = outcomes,
     .needs_no_store = true,
     .handle = show_health},
    {0},
};
