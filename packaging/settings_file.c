/* Writes the commented settings file from the table of settings: settings_file DATA-FOLDER OUTPUT
 */
#include "base/buf.h"
#include "base/settings.h"

#include <stdio.h>

enum {
    LINE_COLUMNS = 80
};

static void put_comment(ld_buf *out, const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t line_start = out->size;
    ld_buf_put_text(out, "#");
    for (char **word = words; *word; word++) {
        if (out->size - line_start + strlen(*word) >= LINE_COLUMNS) {
            line_start = out->size + 1;
            ld_buf_put_text(out, "\n#");
        }
        ld_buf_printf(out, " %s", *word);
    }
    ld_buf_put_text(out, "\n");
}

static void put_section(ld_buf *out, const char *section, const char *data) {
    if (g_str_has_suffix(section, "*"))
        ld_buf_printf(out, "\n\n# One such section for each NAME.\n#[%.*sNAME]\n",
                      (int)strlen(section) - 1, section);
    else
        ld_buf_printf(out, "\n\n[%s]\n", section);
    for (const ld_setting *setting = ld_declared_settings; setting->section; setting++) {
        if (strcmp(setting->section, section) != 0)
            continue;
        ld_buf_put_text(out, "\n");
        put_comment(out, setting->help);
        if (strcmp(section, "data") == 0 && strcmp(setting->key, "folder") == 0)
            ld_buf_printf(out, "folder = %s\n", data);
        else
            ld_buf_printf(out, "#%s =%s%s\n", setting->key, setting->fallback ? " " : "",
                          setting->fallback ? setting->fallback : "");
    }
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    g_auto(ld_buf) out = {0};
    put_comment(&out, "Settings of lodeseek. A line that is commented out shows the default. After "
                      "a change, run: systemctl restart lodeseek.target");
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (const ld_setting *setting = ld_declared_settings; setting->section; setting++)
        if (g_hash_table_add(written, (char *)setting->section))
            put_section(&out, setting->section, argv[1]);
    g_autoptr(GError) failure = NULL;
    if (g_file_set_contents(argv[2], out.data, (gssize)out.size, &failure))
        return 0;
    fprintf(stderr, "%s\n", failure->message);
    return 1;
}
