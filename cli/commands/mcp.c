#include "cli/command.h"
#include "searchd/service.h"

static int run(const cli_context *context) {
    static const atomic_bool never;
    searchd_options serving = {
        .data = context->data, .settings = context->settings, .stop = &never};
    ld_error error;
    return searchd_serve_assistant(&serving, context->store, &error) ? CLI_DONE
                                                                     : cli_report(&error);
}

const cli_command cli_mcp = {
    .name = "mcp",
    .arguments = "",
    .summary = "Serve an assistant by the Model Context Protocol, on standard input and output",
    .run = run,
};
