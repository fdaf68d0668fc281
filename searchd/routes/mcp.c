#include "searchd/mcp/protocol.h"

static const http_outcome outcomes[] = {
    {200, "A JSON-RPC response.", HTTP_JSON, "{*:any}|[{*:any}]"},
    {202, "A notification was taken.", NULL, NULL},
    {400, "A JSON-RPC error, for a message that breaks the protocol.", HTTP_JSON, "{*:any}"},
    {404, "A JSON-RPC error, for an unknown method.", HTTP_JSON, "{*:any}"},
    {413, "A JSON-RPC error, for a message with too many values.", HTTP_JSON, "{*:any}"},
    {0}};

const http_route http_routes_mcp[] = {
    {.method = "POST",
     .path = "/mcp",
     .summary = "Serve an assistant by the Model Context Protocol",
     .body = HTTP_BODY_BYTES,
     .body_types = HTTP_JSON,
     .outcomes = outcomes,
     .needs_no_store = true,
     .handle = mcp_answer},
    {0},
};
