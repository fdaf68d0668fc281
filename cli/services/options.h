/* The options that `up` and `run` share. */
#pragma once

#include "cli/command.h"

extern char *cli_listen_option;
extern char **cli_allow_option;
extern char **cli_cors_option;

#define CLI_ALLOW_OPTION                                                                           \
    {                                                                                              \
        "allow", 0, 0, G_OPTION_ARG_STRING_ARRAY, &cli_allow_option,                               \
            "A private or loopback address that may be fetched", "HOST-OR-CIDR"                    \
    }

#define CLI_SERVICE_OPTIONS                                                                        \
    {"listen",                                                                                     \
     0,                                                                                            \
     0,                                                                                            \
     G_OPTION_ARG_STRING,                                                                          \
     &cli_listen_option,                                                                           \
     "Where to serve HTTP (127.0.0.1:7410); port 0 picks a free one",                              \
     "HOST:PORT"},                                                                                 \
        CLI_ALLOW_OPTION, {                                                                        \
        "cors", 0, 0, G_OPTION_ARG_STRING_ARRAY, &cli_cors_option,                                 \
            "An origin whose pages may read replies", "ORIGIN"                                     \
    }

/* Puts them in the settings. */
bool cli_apply_service_options(ld_settings *settings, ld_error *error);
/* Spells them again for another process; freed with g_strfreev. */
char **cli_repeat_service_options(void);
