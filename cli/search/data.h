/* The data that a command searches: the data folder's store, or its copy in the cluster. */
#pragma once

#include "cli/command.h"
#include "cluster/backend.h"

/* Start it as {0}. */
typedef struct {
    store *local;
    cluster *remote;
    backend *data;
} cli_data;

/* The back end lasts until `held` is cleared. */
backend *cli_data_open(cli_data *held, const cli_context *context, ld_error *error);
void cli_data_clear(cli_data *held);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_data, cli_data_clear)
