#include "importer/control/schedules.h"
#include "searchd/route.h"
#include "store/marks.h"

static bool change_schedules(http_request *request, ld_error *error) {
    const char *const *sources = http_texts(request, "url");
    schedule_text typed = {http_text(request, "every"), http_text(request, "at")};
    const char *crawl = http_text(request, "crawl");
    int64_t paused = http_number(request, "paused", -1);
    if (!!*sources + !!crawl + (paused >= 0) != 1 || (paused >= 0 && (typed.every || typed.at)))
        return ld_fail(error, LD_USAGE, "give every with either url or crawl, or else paused");
    store *target = http_store(request, error);
    if (!target || (*sources && !schedule_change(target, sources, typed, error)) ||
        (crawl && !schedule_change_crawl(target, crawl, typed, error)) ||
        (paused >= 0 && !store_set_mark(store_folder(target), STORE_MARK_PAUSED, paused, error)))
        return false;
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    ld_json_bool(json, "paused", store_has_mark(store_folder(target), STORE_MARK_PAUSED));
    ld_json_end_object(json);
    return true;
}

static const http_parameter parameters[] = {
    {"url", HTTP_TEXT, .help = "Sources that have been refreshed before.", .plural = "urls"},
    {"crawl", HTTP_TEXT, .help = "Or any job of a crawl that has a schedule."},
    {"every", HTTP_TEXT, .help = "Fetch them this often, such as 1d; never ends a schedule."},
    {"at", HTTP_TEXT, .help = "At this time of day in the machine's zone, such as 03:00."},
    {"paused", HTTP_FLAG, .help = "By itself: pause all the store's schedules, or resume them."},
    {0},
};

static const http_outcome outcomes[] = {
    {200, "Whether the store's schedules are paused.", HTTP_JSON, "{paused:boolean}"}, {0}};

const http_route http_routes_schedule[] = {
    {.method = "POST",
     .path = "/schedule",
     .summary = "Change when sources are fetched, without fetching them",
     .access = HTTP_FOR_OPERATOR,
     .parameters = parameters,
     .body = HTTP_BODY_PARAMETERS,
     .outcomes = outcomes,
     .handle = change_schedules},
    {0},
};
