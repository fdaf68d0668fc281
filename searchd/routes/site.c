#include "searchd/route.h"

static bool show_site(http_request *request, G_GNUC_UNUSED ld_error *error) {
    const char *about = ld_settings_text(http_settings(request), "server", "about");
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    ld_json_text(json, "title", http_site_title(request));
    if (about && *about)
        ld_json_text(json, "about", about);
    ld_json_end_object(json);
    return true;
}

const http_route http_routes_site[] = {
    {.method = "GET",
     .path = "/site",
     .summary = "Give the site's name, and what its owner says about it",
     .access = HTTP_FOR_ANYONE,
     .outcomes =
         (const http_outcome[]){
             {200, "Both are plain text.", HTTP_JSON, "{title:string about?:string}"}, {0}},
     .needs_no_store = true,
     .handle = show_site},
    {0},
};
