#include "cli/services/options.h"

char *cli_listen_option;
char **cli_allow_option;
char **cli_cors_option;

static bool set_each(ld_settings *settings, const char *section, const char *key, char **values,
                     ld_error *error) {
    for (; values && *values; values++)
        if (!ld_settings_set(settings, section, key, *values, error))
            return false;
    return true;
}

bool cli_apply_service_options(ld_settings *settings, ld_error *error) {
    return set_each(settings, "server", "listen", (char *[]){cli_listen_option, NULL}, error) &&
           set_each(settings, "fetch", "allow", cli_allow_option, error) &&
           set_each(settings, "server", "cors", cli_cors_option, error);
}

static void repeat(GStrvBuilder *builder, const char *name, char **values) {
    for (; values && *values; values++)
        g_strv_builder_add_many(builder, name, *values, NULL);
}

char **cli_repeat_service_options(void) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    repeat(builder, "--listen", (char *[]){cli_listen_option, NULL});
    repeat(builder, "--allow", cli_allow_option);
    repeat(builder, "--cors", cli_cors_option);
    return g_strv_builder_end(builder);
}
