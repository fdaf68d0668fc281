/* What the commands that query share: options made from a table of parameters, and an open store.
 */
#pragma once

#include "cli/command.h"
#include "query/request.h"

enum {
    CLI_MAX_PARAMETERS = 24
};

typedef struct {
    const search_parameter *parameters;
    GOptionEntry entries[CLI_MAX_PARAMETERS];
    char names[CLI_MAX_PARAMETERS][32];
    char *values[CLI_MAX_PARAMETERS];   /* by the parameter's place in its table */
    gboolean flags[CLI_MAX_PARAMETERS]; /* likewise */
} cli_query_options;

/* One option for each parameter but the first, if that is the query. Call it before the command
 * line is parsed. */
void cli_query_options_declare(cli_query_options *options, const search_parameter *parameters);
/* The value given for this parameter, or NULL. */
const char *cli_query_option(const cli_query_options *options, const char *name);

/* Appends the answer to `out`, as JSON if the context says so. */
typedef bool cli_answerer(const cli_context *context, query_context *queries, backend *data,
                          const search_request *request, ld_buf *out, ld_error *error);

/* Takes all the arguments as the query, and prints the answer. Returns the exit status. */
int cli_ask(const cli_context *context, const cli_query_options *options, cli_answerer *answer);
