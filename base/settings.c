#include "base/settings.h"

#include "base/files.h"

#include <math.h>

const ld_setting ld_declared_settings[] = {
#define SETTING(section, key, kind, fallback, help) {section, key, kind, fallback, help},
#include "base/settings.list"
#undef SETTING
    {NULL, NULL, LD_SETTING_TEXT, NULL, NULL},
};

struct ld_settings {
    GHashTable *values;  /* "section\nkey" to text */
    GPtrArray *sections; /* in the order of the file */
    GArray *lines;       /* of ld_setting_line, which own their values */
    char *path;
};

typedef struct {
    const char *names; /* between spaces */
    double factor;
} unit;

static const unit flag_words[] = {{" true yes on 1 ", 1}, {" false no off 0 ", 0}, {NULL, 0}};
static const unit count_units[] = {{"  ", 1}, {NULL, 0}};
static const unit size_units[] = {{"  b ", 1},
                                  {" k kb kib ", 0x1p10},
                                  {" m mb mib ", 0x1p20},
                                  {" g gb gib ", 0x1p30},
                                  {" t tb tib ", 0x1p40},
                                  {NULL, 0}};
static const unit duration_units[] = {{" ms ", 1},
                                      {"  s sec second seconds ", 1e3},
                                      {" m min minute minutes ", 60e3},
                                      {" h hour hours ", 3600e3},
                                      {" d day days ", 86400e3},
                                      {" w week weeks ", 7 * 86400e3},
                                      {NULL, 0}};

/* NAN for an unknown name. */
static double factor_of(const unit *units, const char *name) {
    g_autofree char *lower = g_strstrip(g_ascii_strdown(name, -1));
    g_autofree char *spaced = g_strdup_printf(" %s ", lower);
    for (; units->names && !strchr(lower, ' '); units++)
        if (strstr(units->names, spaced))
            return units->factor;
    return NAN;
}

static double measure(const unit *units, const char *text) {
    char *rest = NULL;
    double amount = g_ascii_strtod(text, &rest);
    return rest == text ? NAN : amount * factor_of(units, rest);
}

static double measure_time(const char *text, bool is_long) {
    if (g_ascii_strcasecmp(text, "never") == 0)
        return 0;
    /* M is as likely to mean months as minutes. */
    bool unclear = is_long && (measure(count_units, text) > 0 || g_str_has_suffix(text, "M"));
    return unclear ? NAN : measure(duration_units, text);
}

bool ld_parse_setting(ld_setting_kind kind, const char *text, int64_t *value, ld_error *error) {
    double amount = 0;
    const char *expected = "";
    if (kind == LD_SETTING_FLAG) {
        amount = factor_of(flag_words, text);
        expected = "true or false";
    } else if (kind == LD_SETTING_COUNT) {
        amount = measure(count_units, text);
        /* In much of the world, 1.000 is a thousand. */
        amount = amount == floor(amount) && !strstr(text, ".000") ? amount : NAN;
        expected = "a whole number, 0 or more";
    } else if (kind == LD_SETTING_SIZE) {
        amount = measure(size_units, text);
        expected = "a size such as 512M or 2G";
    } else if (kind == LD_SETTING_DURATION || kind == LD_SETTING_PERIOD) {
        amount = measure_time(text, kind == LD_SETTING_PERIOD);
        expected = "a time such as 30s, 15m, 6h or 1d";
    }
    if (!(amount >= 0 && amount <= 0x1p53))
        return ld_fail(error, LD_USAGE, "expected %s, not \"%s\"", expected, text);
    *value = llround(amount);
    return true;
}

/* With a NULL key, any setting of the section. */
static const ld_setting *declaration(const char *section, const char *key) {
    for (const ld_setting *setting = ld_declared_settings; setting->section; setting++) {
        size_t fixed = strcspn(setting->section, "*");
        bool in_section = setting->section[fixed] ? strncmp(section, setting->section, fixed) == 0
                                                  : strcmp(section, setting->section) == 0;
        if (in_section && (!key || strcmp(key, setting->key) == 0))
            return setting;
    }
    return NULL;
}

/* A line may have been uncommented without its heading, so the error says where it belongs. */
static const ld_setting *known_setting(const char *section, const char *key, ld_error *error) {
    const ld_setting *setting = declaration(section, key);
    if (setting)
        return setting;
    g_autoptr(GString) homes = g_string_new("");
    for (setting = ld_declared_settings; setting->section; setting++)
        if (strcmp(setting->key, key) == 0)
            g_string_append_printf(homes, "%s [%s]", homes->len ? " or" : "; it goes under",
                                   setting->section);
    g_string_replace(homes, "*", "NAME", 0);
    ld_fail(error, LD_USAGE, "[%s] has no setting \"%s\"%s", section, key, homes->str);
    return NULL;
}

static char *value_name(const char *section, const char *key) {
    return g_strdup_printf("%s\n%s", section, key);
}

bool ld_settings_set(ld_settings *settings, const char *section, const char *key, const char *value,
                     ld_error *error) {
    const ld_setting *setting = known_setting(section, key, error);
    if (!setting)
        return false;
    int64_t number = 0;
    ld_error cause;
    if (!ld_parse_setting(setting->kind, value, &number, &cause))
        return ld_fail(error, LD_USAGE, "%s: %s", key, cause.message);
    char *name = value_name(section, key);
    const char *earlier = g_hash_table_lookup(settings->values, name);
    bool adds = earlier && setting->kind == LD_SETTING_LIST;
    g_hash_table_replace(settings->values, name,
                         adds ? g_strjoin(" ", earlier, value, NULL) : g_strdup(value));
    return true;
}

typedef struct {
    ld_settings *settings;
    const char *folder;  /* of the file */
    const char *section; /* NULL before the first heading */
    unsigned line;
} reading;

static bool starts_comment(const char *text) {
    return *text == '#' || *text == ';';
}

/* Quotes keep a value whole; without them, a # or ; after a space starts a comment. NULL unless
 * any quotes are one plain pair around it all. */
static char *bare_value(char *text) {
    text = g_strchug(text);
    if (*text == '"' || *text == '\'') {
        char *closing = strchr(text + 1, *text);
        const char *after = closing ? closing + 1 + strspn(closing + 1, " \t") : NULL;
        if (!after || (*after && !starts_comment(after)))
            return NULL;
        *closing = '\0';
        return text + 1;
    }
    GUnicodeType first = g_unichar_type(g_utf8_get_char(text));
    if (first == G_UNICODE_INITIAL_PUNCTUATION || first == G_UNICODE_FINAL_PUNCTUATION)
        return NULL;
    /* A password may start with #. */
    for (char *at = text; *at; at++)
        if (starts_comment(at) && (at > text ? g_ascii_isspace(at[-1]) : !at[1] || at[1] == ' '))
            *at = '\0';
    return g_strchomp(text);
}

static bool read_heading(reading *self, char *line, ld_error *error) {
    line[strlen(line) - 1] = '\0';
    char *inside = g_strstrip(line + 1);
    size_t size = strcspn(inside, " \t");
    g_autofree char *family = g_ascii_strdown(inside, (gssize)size);
    const char *name = bare_value(inside + size);
    if (!name)
        return ld_fail(error, LD_USAGE, "put the whole name in one pair of plain quotes, or none");
    g_autofree char *named = g_strconcat(family, " ", name, NULL);
    const char *section = *name ? named : family;
    if (!*name && !declaration(family, NULL) && declaration(named, NULL))
        return ld_fail(error, LD_USAGE, "[%s] needs a name, as [%s NAME]", family, family);
    if (!declaration(section, NULL))
        return ld_fail(error, LD_USAGE, "there is no section [%s]", section);
    GPtrArray *sections = self->settings->sections;
    guint place = 0;
    if (!g_ptr_array_find_with_equal_func(sections, section, g_str_equal, &place)) {
        place = sections->len;
        g_ptr_array_add(sections, g_strdup(section));
    }
    self->section = sections->pdata[place];
    return true;
}

static bool read_value(const reading *self, const char *key, const char *value, ld_error *error) {
    const ld_setting *setting = known_setting(self->section, key, error);
    if (!setting || !*value)
        return setting != NULL;
    bool is_path = setting->kind == LD_SETTING_PATH;
    /* The services and their administrator have different homes. */
    if (is_path && (*value == '~' || *value == '$'))
        return ld_fail(error, LD_USAGE, "%s: write the path out, without %c", key, *value);
    g_autofree char *whole =
        is_path ? g_canonicalize_filename(value, self->folder) : g_strdup(value);
    g_autofree char *name = value_name(self->section, key);
    const char *earlier = g_hash_table_lookup(self->settings->values, name);
    if (earlier && setting->kind != LD_SETTING_LIST && strcmp(earlier, whole) != 0)
        return ld_fail(error, LD_USAGE, "[%s] already has another value for %s", self->section,
                       key);
    ld_setting_line line = {self->section, setting->key, g_strdup(whole), self->line};
    g_array_append_val(self->settings->lines, line);
    return ld_settings_set(self->settings, self->section, key, whole, error);
}

/* GKeyFile keeps no line numbers, and drops all but the last of a repeated key. */
static bool read_line(reading *self, char *line, ld_error *error) {
    if (!*line || starts_comment(line))
        return true;
    if (*line == '[' && g_str_has_suffix(bare_value(line), "]"))
        return read_heading(self, line, error);
    char *equals = strchr(line, '=');
    if (!equals)
        return ld_fail(error, LD_USAGE, "expected [section] or name = value");
    *equals = '\0';
    g_autofree char *key = g_strdelimit(g_ascii_strdown(g_strchomp(line), -1), "-", '_');
    if (!self->section)
        return ld_fail(error, LD_USAGE, "\"%s\" needs a [section] above it", key);
    const char *value = bare_value(equals + 1);
    if (!value)
        return ld_fail(error, LD_USAGE,
                       "%s: put the whole value in one pair of plain quotes, or use none", key);
    return read_value(self, key, value, error);
}

static bool read_file(ld_settings *settings, const char *path, ld_error *error) {
    g_auto(GStrv) lines = ld_read_lines(path, error);
    if (!lines)
        return false;
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole_path);
    reading state = {settings, folder, NULL, 0};
    for (unsigned i = 0; lines[i]; i++) {
        ld_error cause;
        state.line = i + 1;
        if (!read_line(&state, g_strstrip(lines[i]), &cause))
            return ld_fail(error, LD_USAGE, "%s, line %u: %s", path, i + 1, cause.message);
    }
    return true;
}

ld_settings *ld_settings_load(const char *path, ld_error *error) {
    g_autoptr(ld_settings) settings = g_new0(ld_settings, 1);
    settings->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    settings->sections = g_ptr_array_new_with_free_func(g_free);
    settings->lines = g_array_new(false, false, sizeof(ld_setting_line));
    settings->path = g_strdup(path);
    return !path || read_file(settings, path, error) ? g_steal_pointer(&settings) : NULL;
}

void ld_settings_free(ld_settings *settings) {
    g_hash_table_destroy(settings->values);
    g_ptr_array_unref(settings->sections);
    for (guint i = 0; i < settings->lines->len; i++)
        g_free(g_array_index(settings->lines, ld_setting_line, i).value);
    g_array_unref(settings->lines);
    g_free(settings->path);
    g_free(settings);
}

const char *ld_settings_path(const ld_settings *settings) {
    return settings->path;
}

void ld_settings_expect_at(ld_settings *settings, const char *path) {
    settings->path = settings->path ? settings->path : g_strdup(path);
}

const ld_setting_line *ld_settings_lines(const ld_settings *settings, size_t *count) {
    *count = settings->lines->len;
    return (const ld_setting_line *)settings->lines->data;
}

static const ld_setting *declared(const char *section, const char *key) {
    const ld_setting *setting = declaration(section, key);
    if (!setting)
        g_error("the setting [%s] %s is not declared", section, key);
    return setting;
}

const char *ld_settings_text(const ld_settings *settings, const char *section, const char *key) {
    g_autofree char *name = value_name(section, key);
    const char *value = g_hash_table_lookup(settings->values, name);
    return value ? value : declared(section, key)->fallback;
}

int64_t ld_settings_number(const ld_settings *settings, const char *section, const char *key) {
    const char *text = ld_settings_text(settings, section, key);
    int64_t value = 0;
    if (text)
        ld_parse_setting(declared(section, key)->kind, text, &value, NULL);
    return value;
}

char **ld_settings_list(const ld_settings *settings, const char *section, const char *key) {
    const char *text = ld_settings_text(settings, section, key);
    g_auto(GStrv) pieces = g_strsplit_set(text ? text : "", " \t,", -1);
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (char **piece = pieces; *piece; piece++)
        if (**piece)
            g_strv_builder_add(items, *piece);
    return g_strv_builder_end(items);
}

char **ld_settings_sections(const ld_settings *settings, const char *family) {
    g_autofree char *prefix = g_strconcat(family, " ", NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i < settings->sections->len; i++)
        if (g_str_has_prefix(settings->sections->pdata[i], prefix))
            g_strv_builder_add(names, settings->sections->pdata[i]);
    return g_strv_builder_end(names);
}
