#include "cli/maintenance.h"
#include "store/transit.h"

#include <stdio.h>

static char *drop_option;

static const GOptionEntry options[] = {
    {"drop", 0, 0, G_OPTION_ARG_FILENAME, &drop_option, "Remove this store for good", "NAME"},
    G_OPTION_ENTRY_NULL,
};

static bool show(cli_store_report *report, store *target, ld_error *error) {
    return cli_show_store(report, target, "", error);
}

static int run(const cli_context *context) {
    if (!drop_option)
        return cli_visit_stores(context, show);
    ld_error error;
    if (!store_drop(context->data, drop_option, &error))
        return cli_report(&error);
    /* A store's name needs no escapes. */
    printf(context->json ? "{\"dropped\":\"%s\"}\n" : "%s: dropped\n", drop_option);
    return CLI_DONE;
}

const cli_command cli_stores = {
    .name = "stores",
    .arguments = "",
    .summary = "List the stores, or drop one",
    .reports = true,
    .options = options,
    .run = run,
};
