#include "importer/batch/keys.h"

#include <glib.h>
#include <string.h>

enum {
    DIGEST_DIGITS = 16
};

static gboolean names_a_credential(const char *parameter, size_t name_size) {
    static const char *const endings[] = {
        "key",       "token", "secret",        "password",   "passwd", "pwd", "pass", "sig",
        "signature", "auth",  "authorization", "credential", "appid",  "jwt", "keyid"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        size_t size = strlen(endings[i]);
        if (name_size >= size &&
            !g_ascii_strncasecmp(parameter + name_size - size, endings[i], size))
            return TRUE;
    }
    return FALSE;
}

char *url_with_keys_hidden(const char *url) {
    const char *at = url + strcspn(url, "?");
    GString *shown = g_string_new_len(url, at - url);
    while (*at) {
        g_string_append_c(shown, *at++);
        size_t size = strcspn(at, "&");
        size_t name_size = strcspn(at, "=&");
        if (name_size < size && names_a_credential(at, name_size)) {
            g_autofree char *digest =
                g_compute_checksum_for_string(G_CHECKSUM_SHA256, at, (gssize)size);
            g_string_append_printf(shown, "%.*s=hidden-%.*s", (int)name_size, at, DIGEST_DIGITS,
                                   digest);
        } else {
            g_string_append_len(shown, at, (gssize)size);
        }
        at += size;
    }
    return g_string_free(shown, FALSE);
}
