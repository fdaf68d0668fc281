#include "searchd/route.h"
#include "searchd/totals.h"

static bool show_stats(http_request *request, ld_error *error) {
    store *target = http_store(request, error);
    searchd_totals totals;
    if (!target || !searchd_totals_of(target, &totals, error))
        return false;
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    ld_json_text(json, "store", http_store_name(request));
    ld_json_int(json, "sources", (int64_t)totals.sources);
    ld_json_int(json, "quads", (int64_t)totals.quads);
    ld_json_int(json, "rows", (int64_t)totals.rows);
    ld_json_int(json, "segments", (int64_t)totals.segments);
    ld_json_int(json, "bytes", (int64_t)totals.bytes);
    ld_json_end_object(json);
    return true;
}

static const http_outcome outcomes[] = {
    {200, "The store's size.", HTTP_JSON,
     "{store:string sources:integer quads:integer rows:integer segments:integer bytes:integer}"},
    {0}};

const http_route http_routes_stats[] = {
    {.method = "GET",
     .path = "/stats",
     .summary = "Count what a store holds",
     .outcomes = outcomes,
     .handle = show_stats},
    {0},
};
