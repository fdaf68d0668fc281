#include "searchd/route.h"

static bool list_stores(http_request *request, G_GNUC_UNUSED ld_error *error) {
    g_auto(GStrv) names = store_names(http_data_folder(request));
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    ld_json_array(json, "stores");
    for (char **name = names; *name; name++)
        if (http_may_read(request, *name))
            ld_json_text(json, NULL, *name);
    ld_json_end_array(json);
    ld_json_end_object(json);
    return true;
}

const http_route http_routes_stores[] = {
    {.method = "GET",
     .path = "/stores",
     .summary = "Name the stores that the caller may read",
     .access = HTTP_FOR_ANYONE,
     .outcomes = (const http_outcome[]){{200, "Their names.", HTTP_JSON, "{stores:[string]}"}, {0}},
     .handle = list_stores},
    {0},
};
