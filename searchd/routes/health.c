#include "base/version.h"
#include "importer/service/reports.h"
#include "searchd/queueing.h"

#define HEALTH_SHAPE                                                                               \
    "{status:string version:string operator:boolean redis:boolean crawlers:integer "               \
    "importers:integer problems:[string] queue:{*:integer}}"

static bool show_health(http_request *request, G_GNUC_UNUSED ld_error *error) {
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    if (!report_health(http_queue(request), json))
        http_set_status(request, 503);
    ld_json_text(json, "version", LODESEEK_VERSION);
    ld_json_bool(json, "operator", http_is_operator(request));
    ld_json_end_object(json);
    return true;
}

static const http_outcome outcomes[] = {
    {200, "All is well. `operator` says whether the main token was sent.", HTTP_JSON, HEALTH_SHAPE},
    {503, "Redis or a worker is away; searching still works.", HTTP_JSON, HEALTH_SHAPE},
    {0},
};

const http_route http_routes_health[] = {
    {.method = "GET",
     .path = "/health",
     .summary = "Report whether Redis and the workers are alive",
     .access = HTTP_FOR_ANYONE,
     .outcomes = outcomes,
     .handle = show_health},
    {0},
};
