#include "importer/sources/withholding.h"
#include "searchd/route.h"

static bool list(http_request *request, ld_error *error) {
    store *target = http_store(request, error);
    g_auto(withholding_report) report = {0};
    if (!target || !withholding_list(target, &report, error))
        return false;
    withholding_json(&report, http_reply_json(request));
    return true;
}

static bool change(http_request *request, withholding_action *act, store_mode mode,
                   ld_error *error) {
    const char *data = http_data_folder(request);
    g_autoptr(store) target = store_open(data, http_store_name(request), mode, error);
    withholding_request asked = {.data = data,
                                 .settings = http_settings(request),
                                 .target = target,
                                 .stop = http_stop_flag(request),
                                 .records = http_texts(request, "iri"),
                                 .properties = http_texts(request, "property")};
    g_auto(withholding_report) report = {0};
    if (!target || !act(&asked, &report, error))
        return false;
    withholding_json(&report, http_reply_json(request));
    return true;
}

static bool add(http_request *request, ld_error *error) {
    return change(request, withholding_add, withholding_mode(http_store_name(request)), error);
}

static bool undo(http_request *request, ld_error *error) {
    return change(request, withholding_undo, STORE_READ, error);
}

static const http_parameter parameters[] = {
    {"iri", HTTP_TEXT, .help = "A record, with its parts and the links to it.", .plural = "iris"},
    {"property", HTTP_TEXT, .help = "A property, in every record.", .plural = "properties"},
    {0},
};

#define ITEM_FIELDS "iri:string kind:string since:string sources:[string]"

const http_route http_routes_withheld[] = {
    {.method = "GET",
     .path = "/withheld",
     .summary = "List the records and properties that are withheld",
     .access = HTTP_FOR_OPERATOR,
     .outcomes = (const http_outcome[]){{200, "The records, and then the properties.", HTTP_JSON,
                                         "{withheld:[{" ITEM_FIELDS "}]}"},
                                        {0}},
     .handle = list},
    {.method = "POST",
     .path = "/withheld",
     .summary = "Remove records or properties, and keep them out of every later import",
     .access = HTTP_FOR_OPERATOR,
     .parameters = parameters,
     .body = HTTP_BODY_PARAMETERS,
     .outcomes = (const http_outcome[]){{200, "They are gone from every answer.", HTTP_JSON,
                                         "{withheld:[{" ITEM_FIELDS
                                         " removed:integer remaining:[string]}]}"},
                                        {0}},
     .handle = add},
    {.method = "DELETE",
     .path = "/withheld",
     .summary = "Stop withholding, and bring the statements back from kept bodies",
     .access = HTTP_FOR_OPERATOR,
     .parameters = parameters,
     .outcomes =
         (const http_outcome[]){{200, "The sources in load_again have no kept body.", HTTP_JSON,
                                 "{undone:[{" ITEM_FIELDS
                                 "}] restored:integer load_again:[string] reverted:[string]}"},
                                {0}},
     .handle = undo},
    {0},
};
