/* The tools. Each is a GET route for readers, which supplies its description, its parameters, its
 * checks and its answer. A tool only picks among the parameters, and words the answer briefly. */
#pragma once

#include "searchd/route.h"

typedef struct mcp_tool mcp_tool;

/* How to use them together. */
extern const char mcp_instructions[];

/* NULL if there is none. */
const mcp_tool *mcp_tool_named(const char *name);
/* A new array, as tools/list gives it. */
json_t *mcp_list_tools(const http_request *request);
/* Appends the answer, or else what went wrong and returns false. `arguments` may be NULL. */
bool mcp_call_tool(http_request *request, const mcp_tool *tool, const json_t *arguments,
                   ld_buf *out);
