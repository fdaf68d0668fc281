#include "cli/place.h"

#include "base/log.h"
#include "base/models.h"

#include <sys/stat.h>
#include <unistd.h>

static char *chosen_path(const char *option, const char *variable) {
    const char *value = option ? option : g_getenv(variable);
    return value && *value ? g_canonicalize_filename(value, NULL) : NULL;
}

static char *personal_folder(void) {
    return g_build_filename(g_get_user_data_dir(), "lodeseek", NULL);
}

static bool system_settings_name(const char *data) {
    g_autoptr(ld_settings) settings = ld_settings_load(CLI_SYSTEM_SETTINGS, NULL);
    const char *folder = settings ? ld_settings_text(settings, "data", "folder") : NULL;
    struct stat ours, theirs;
    return folder && stat(data, &ours) == 0 && stat(folder, &theirs) == 0 &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

static char *own_settings(const char *data) {
    return g_build_filename(data, "lodeseek.conf", NULL);
}

/* Settings may make stores private, so those of a folder are found however it is reached. */
static char *usual_settings(const char *named) {
    if (named ? system_settings_name(named) : access(CLI_SYSTEM_SETTINGS, R_OK) == 0)
        return g_strdup(CLI_SYSTEM_SETTINGS);
    g_autofree char *data = named ? g_strdup(named) : personal_folder();
    if (!named && access(CLI_SYSTEM_SETTINGS, F_OK) == 0)
        ld_warn("using %s; for the services' data use sudo, or for your own set LODESEEK_DATA",
                data);
    g_autofree char *own = own_settings(data);
    return access(own, F_OK) == 0 ? g_steal_pointer(&own) : NULL;
}

bool cli_place_find(cli_place *place, const char *data, const char *config, ld_error *error) {
    place->data = chosen_path(data, "LODESEEK_DATA");
    place->config = chosen_path(config, "LODESEEK_CONFIG");
    if (!place->config)
        place->config = usual_settings(place->data);
    place->settings = ld_settings_load(place->config, error);
    if (place->settings && !place->data) {
        const char *folder = ld_settings_text(place->settings, "data", "folder");
        place->data = folder ? g_strdup(folder) : personal_folder();
    }
    g_autofree char *own = place->settings ? own_settings(place->data) : NULL;
    if (own)
        ld_settings_expect_at(place->settings, own);
    return place->settings && ld_models_configure(place->settings, error);
}

void cli_place_clear(cli_place *place) {
    g_free(place->data);
    g_free(place->config);
    g_clear_pointer(&place->settings, ld_settings_free);
}
