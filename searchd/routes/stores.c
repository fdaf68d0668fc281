#include "base/damage.h"
#include "searchd/route.h"
#include "searchd/totals.h"
#include "store/marks.h"
#include "store/privacy.h"
#include "store/transit.h"

/* A store that cannot be read is still described, with the cause. */
static void put_details(http_request *request, const char *name, ld_json *json) {
    const char *data = http_data_folder(request);
    bool is_declared = store_is_declared_private(http_settings(request), name);
    ld_error cause;
    searchd_totals totals;
    g_autoptr(store) target = store_open(data, name, STORE_READ, &cause);
    ld_json_object(json, NULL);
    ld_json_text(json, "name", name);
    ld_json_bool(json, "private", is_declared || store_is_private(data, name));
    ld_json_bool(json, "declared_private", is_declared);
    if (target && searchd_totals_of(target, &totals, &cause)) {
        ld_json_bool(json, "paused", store_has_mark(store_folder(target), STORE_MARK_PAUSED));
        ld_json_int(json, "sources", (int64_t)totals.sources);
        ld_json_int(json, "quads", (int64_t)totals.quads);
        ld_json_int(json, "bytes", (int64_t)totals.bytes);
    } else {
        ld_json_text(json, "error", cause.message);
        ld_damage_forget();
    }
    ld_json_end_object(json);
}

static bool list_stores(http_request *request, ld_error *error) {
    bool with_details = http_number(request, "details", false);
    if (with_details && !http_check_operator(request, error))
        return false;
    g_auto(GStrv) names = store_names(http_data_folder(request));
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    ld_json_array(json, "stores");
    for (char **name = names; *name; name++) {
        if (with_details)
            put_details(request, *name, json);
        else if (http_may_read(request, *name))
            ld_json_text(json, NULL, *name);
    }
    ld_json_end_array(json);
    ld_json_end_object(json);
    return true;
}

static bool make_store(http_request *request, ld_error *error) {
    const char *name = http_text(request, "name");
    if (!store_make(http_data_folder(request), name, http_number(request, "private", false), error))
        return false;
    http_set_status(request, 201);
    put_details(request, name, http_reply_json(request));
    return true;
}

static bool set_privacy(http_request *request, ld_error *error) {
    const char *name = http_text(request, "name");
    bool is_private = http_number(request, "private", true);
    if (!is_private && store_is_declared_private(http_settings(request), name))
        return ld_fail(error, LD_USAGE,
                       "first remove [private %s] from the settings, and restart searchd", name);
    if (!store_set_private(http_data_folder(request), name, is_private, error))
        return false;
    put_details(request, name, http_reply_json(request));
    return true;
}

static bool drop_store(http_request *request, ld_error *error) {
    const char *name = http_text(request, "name");
    if (!store_drop(http_data_folder(request), name, error))
        return false;
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    ld_json_text(json, "dropped", name);
    ld_json_end_object(json);
    return true;
}

#define STORE_SHAPE                                                                                \
    "{name:string private:boolean declared_private:boolean paused?:boolean sources?:integer "      \
    "quads?:integer bytes?:integer error?:string}"
#define NAME_PARAMETER                                                                             \
    { "name", HTTP_TEXT, .help = "The store's name.", .required = true }
#define PRIVATE_HELP "Whether it is served only with a token."

const http_route http_routes_stores[] = {
    {.method = "GET",
     .path = "/stores",
     .summary = "Name the stores that the caller may read",
     .access = HTTP_FOR_ANYONE,
     .parameters =
         (const http_parameter[]){
             {"details", HTTP_FLAG, .help = "Give each one's size and marks; needs the token."},
             {0}},
     .outcomes = (const http_outcome[]){{200, "Their names, or their details.", HTTP_JSON,
                                         "{stores:[string|" STORE_SHAPE "]}"},
                                        {0}},
     .handle = list_stores},
    {.method = "POST",
     .path = "/stores",
     .summary = "Make an empty store",
     .access = HTTP_FOR_OPERATOR,
     .parameters = (const http_parameter[]){NAME_PARAMETER,
                                            {"private", HTTP_FLAG, .help = PRIVATE_HELP},
                                            {0}},
     .body = HTTP_BODY_PARAMETERS,
     .outcomes = (const http_outcome[]){{201, "The store.", HTTP_JSON, STORE_SHAPE}, {0}},
     .handle = make_store},
    {.method = "POST",
     .path = "/stores/{name}",
     .summary = "Make a store private or public",
     .access = HTTP_FOR_OPERATOR,
     .parameters =
         (const http_parameter[]){
             NAME_PARAMETER, {"private", HTTP_FLAG, .help = PRIVATE_HELP, .required = true}, {0}},
     .body = HTTP_BODY_PARAMETERS,
     .outcomes = (const http_outcome[]){{200, "The store.", HTTP_JSON, STORE_SHAPE}, {0}},
     .handle = set_privacy},
    {.method = "DELETE",
     .path = "/stores/{name}",
     .summary = "Remove a store for good",
     .access = HTTP_FOR_OPERATOR,
     .parameters = (const http_parameter[]){NAME_PARAMETER, {0}},
     .outcomes = (const http_outcome[]){{200, "It is gone.", HTTP_JSON, "{dropped:string}"}, {0}},
     .handle = drop_store},
    {0},
};
