/* The Model Context Protocol. It keeps no state, so one handler serves clients that open with
 * `initialize` and those that name their version in each request, over HTTP and over lines. */
#pragma once

#include "searchd/route.h"

/* Answers the JSON-RPC in the request's body. */
bool mcp_answer(http_request *request, ld_error *error);
