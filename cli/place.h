/* Which data folder and settings file a command uses. */
#pragma once

#include "base/settings.h"

/* The settings of the services that systemd runs. */
#define CLI_SYSTEM_SETTINGS "/etc/lodeseek/lodeseek.conf"

typedef struct {
    char *data;   /* an absolute path */
    char *config; /* an absolute path, or NULL */
    ld_settings *settings;
} cli_place;

/* `data` and `config` are the options, or NULL. A zeroed `place` is filled, and must be cleared
 * even on failure. */
bool cli_place_find(cli_place *place, const char *data, const char *config, ld_error *error);
void cli_place_clear(cli_place *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_place, cli_place_clear)
