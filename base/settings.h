/* The settings file. Each setting is declared once, in base/settings/AREA.def, as
 *
 *     SETTING(section, key, kind, default or NULL, help)
 *
 * A section declared as "source *" may appear many times, as [source NAME]. Asking for a setting
 * that is not declared aborts. Returned text lives as long as the settings. */
#pragma once

#include "base/error.h"
#include "base/span.h"

typedef enum {
    LD_SETTING_TEXT,
    LD_SETTING_PATH,     /* in a settings file, relative to that file */
    LD_SETTING_LIST,     /* split at spaces and commas; a repeated key adds to it */
    LD_SETTING_FLAG,     /* true, false, yes, no, on, off */
    LD_SETTING_COUNT,    /* a whole number */
    LD_SETTING_SIZE,     /* bytes: 512M, 1.5G */
    LD_SETTING_DURATION, /* milliseconds: 500ms, 30s, 15m, 6h, 1d, 2w; bare seconds; never is 0 */
    LD_SETTING_PERIOD,   /* a long duration, where a bare number may as well mean days */
} ld_setting_kind;

typedef struct {
    const char *section;
    const char *key;
    ld_setting_kind kind;
    const char *fallback;
    const char *help;
} ld_setting;

/* Every declaration, then one whose section is NULL. */
extern const ld_setting ld_declared_settings[];

typedef struct ld_settings ld_settings;

/* Reads the file, or gives the defaults for a NULL path. A misspelt name or a bad value is an
 * LD_USAGE error that names the line. */
ld_settings *ld_settings_load(const char *path, ld_error *error);
void ld_settings_free(ld_settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ld_settings, ld_settings_free)

/* The file that was read, or else where one is expected; or NULL. */
const char *ld_settings_path(const ld_settings *settings);
/* For the defaults: where a file would be found if it were written. */
void ld_settings_expect_at(ld_settings *settings, const char *path);

typedef struct {
    const char *section, *key;
    char *value;
    unsigned number;
} ld_setting_line;
/* Each line of the file that gives a value, in order, for lists whose items have spaces. */
const ld_setting_line *ld_settings_lines(const ld_settings *settings, size_t *count);

/* Sets a value, as a command-line option does. Not safe beside readers. */
bool ld_settings_set(ld_settings *settings, const char *section, const char *key, const char *value,
                     ld_error *error);

/* `section` is "server", or "source NAME". Text is NULL if it is unset and has no default. */
const char *ld_settings_text(const ld_settings *settings, const char *section, const char *key);
/* A flag, count, size or duration; 0 if it is unset and has no default. */
int64_t ld_settings_number(const ld_settings *settings, const char *section, const char *key);
/* Both end with NULL, and are freed with g_strfreev. Sections come whole: "source NAME". */
char **ld_settings_list(const ld_settings *settings, const char *section, const char *key);
char **ld_settings_sections(const ld_settings *settings, const char *family);

/* The same spellings, for options and request parameters. LD_USAGE says what was expected. */
bool ld_parse_setting(ld_setting_kind kind, const char *text, int64_t *value, ld_error *error);
