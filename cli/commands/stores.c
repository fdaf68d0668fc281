#include "cli/maintenance.h"
#include "store/privacy.h"
#include "store/transit.h"

#include <stdio.h>

static char *create_option, *drop_option, *private_option, *public_option;

static const GOptionEntry options[] = {
    {"create", 0, 0, G_OPTION_ARG_FILENAME, &create_option, "Make this store, empty", "NAME"},
    {"drop", 0, 0, G_OPTION_ARG_FILENAME, &drop_option, "Remove this store for good", "NAME"},
    {"private", 0, 0, G_OPTION_ARG_FILENAME, &private_option, "Serve this store only with a token",
     "NAME"},
    {"public", 0, 0, G_OPTION_ARG_FILENAME, &public_option, "Serve this store to anyone again",
     "NAME"},
    G_OPTION_ENTRY_NULL,
};

static bool show(cli_store_report *report, store *target, ld_error *error) {
    const cli_context *context = report->context;
    bool is_private = store_is_private(context->data, store_name(target)) ||
                      store_is_declared_private(context->settings, store_name(target));
    if (report->json && is_private)
        ld_json_bool(report->json, "private", true);
    return cli_show_store(report, target, is_private ? "private" : "", error);
}

static bool set_privacy(const cli_context *context, ld_error *error) {
    if (public_option && store_is_declared_private(context->settings, public_option))
        return ld_fail(error, LD_USAGE, "first remove [private %s] from %s, and restart searchd",
                       public_option, context->config);
    return (!public_option || store_set_private(context->data, public_option, false, error)) &&
           (!private_option || store_set_private(context->data, private_option, true, error));
}

static int run(const cli_context *context) {
    ld_error error;
    if ((create_option && !store_make(context->data, create_option, false, &error)) ||
        !set_privacy(context, &error))
        return cli_report(&error);
    store_warn_of_stray_privacy(context->data, context->settings);
    if (!drop_option)
        return cli_visit_stores(context, show);
    if (!store_drop(context->data, drop_option, &error))
        return cli_report(&error);
    /* A store's name needs no escapes. */
    printf(context->json ? "{\"dropped\":\"%s\"}\n" : "%s: dropped\n", drop_option);
    return CLI_DONE;
}

const cli_command cli_stores = {
    .name = "stores",
    .arguments = "",
    .summary = "List the stores, make or drop one, or set who may read it",
    .reports = true,
    .options = options,
    .keeps_format = true,
    .run = run,
};
