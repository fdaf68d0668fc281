#include "importer/contexts.h"

#include "base/files.h"
#include "importer/syntax/characters.h"

#include <jansson.h>

enum {
    MAX_CONTEXT_BYTES = 8 << 20
};

struct context_shelf {
    char *folder;
    GHashTable *supplied; /* URL to GBytes */
};

static bool check_context(const char *name, ld_span *body, ld_error *error) {
    if (body->size > MAX_CONTEXT_BYTES)
        return ld_fail(error, LD_LIMIT, "the context %s is over the limit of 8 MiB", name);
    if (ld_span_starts(*body, LD_SPAN(UTF8_MARK)))
        *body = ld_span_from(*body, strlen(UTF8_MARK));
    json_error_t failure;
    json_auto_t *document = json_loadb(body->data, body->size, JSON_DECODE_INT_AS_REAL, &failure);
    return json_object_get(document, "@context") ||
           ld_fail(error, LD_BAD_INPUT, "%s is not a JSON-LD context: %s", name,
                   document ? "it has no @context" : "it is not JSON");
}

/* A URL may hold = too, so the last one divides. */
static bool supply(context_shelf *shelf, const char *pair, ld_error *error) {
    const char *equals = strrchr(pair, '=');
    if (!equals)
        return ld_fail(error, LD_USAGE, "give a context as URL=FILE, not as %s", pair);
    g_autofree char *text = NULL;
    size_t size = 0;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(equals + 1, &text, &size, &failure))
        return ld_fail(error, LD_USAGE, "%s", failure->message);
    ld_span body = {text, size};
    if (!check_context(equals + 1, &body, error))
        return false;
    g_hash_table_insert(shelf->supplied, g_strndup(pair, (size_t)(equals - pair)),
                        g_bytes_new(body.data, body.size));
    return true;
}

context_shelf *context_shelf_new(const char *data, const ld_settings *settings, ld_error *error) {
    context_shelf *shelf = g_new(context_shelf, 1);
    shelf->folder = g_build_filename(data, "contexts", NULL);
    shelf->supplied =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_auto(GStrv) pairs = ld_settings_list(settings, "import", "contexts");
    for (char **pair = pairs; *pair; pair++) {
        if (!supply(shelf, *pair, error)) {
            context_shelf_free(shelf);
            return NULL;
        }
    }
    return shelf;
}

void context_shelf_free(context_shelf *shelf) {
    g_hash_table_unref(shelf->supplied);
    g_free(shelf->folder);
    g_free(shelf);
}

static char *cache_path(const context_shelf *shelf, const char *url) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, url, -1);
    return g_strconcat(shelf->folder, "/", digest, ".jsonld", NULL);
}

GBytes *context_shelf_find(const context_shelf *shelf, const char *url) {
    GBytes *supplied = g_hash_table_lookup(shelf->supplied, url);
    if (supplied)
        return g_bytes_ref(supplied);
    g_autofree char *path = cache_path(shelf, url);
    char *text = NULL;
    size_t size = 0;
    return g_file_get_contents(path, &text, &size, NULL) ? g_bytes_new_take(text, size) : NULL;
}

bool context_shelf_keep(const context_shelf *shelf, const char *url, ld_span body,
                        ld_error *error) {
    if (!check_context(url, &body, error) || !ld_make_folder(shelf->folder, error))
        return false;
    g_autofree char *path = cache_path(shelf, url);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(path, body.data, (gssize)body.size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, &failure) ||
           ld_fail(error, LD_IO, "%s", failure->message);
}
