/* The table "link" maps the URL of a path that goes through a link to the source that it led to.
 * "named" has an empty value for each such source, a space, and a name by which it was loaded,
 * which may be its own. */
#include "cli/load/links.h"

#include "store/sources.h"

#include <stdlib.h>

static bool leads_to(const char *name, const char *source) {
    g_autofree char *path = g_filename_from_uri(name, NULL, NULL);
    g_autofree char *real_path = path ? realpath(path, NULL) : NULL;
    g_autofree char *url = real_path ? g_filename_to_uri(real_path, NULL, NULL) : NULL;
    return g_strcmp0(url, source) == 0;
}

static bool collect_name(void *names, ld_span key, G_GNUC_UNUSED ld_span value) {
    g_autofree char *pair = ld_span_dup(key);
    g_ptr_array_add(names, g_strdup(strchr(pair, ' ') + 1));
    return true;
}

static GPtrArray *names_of(catalog_txn *txn, const char *source) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *prefix = g_strconcat(source, " ", NULL);
    catalog_scan(txn, "named", ld_span_of(prefix), LD_SPAN(""), collect_name, names);
    return names;
}

static bool is_stored(catalog_txn *txn, const char *source) {
    store_source stored;
    return store_source_get(txn, ld_span_of(source), &stored) && !stored.removed;
}

static bool is_abandoned(const load_inputs *inputs, catalog_txn *txn, const char *source) {
    if (g_hash_table_contains(inputs->seen, source) || !is_stored(txn, source))
        return false;
    g_autoptr(GPtrArray) names = names_of(txn, source);
    for (guint i = 0; i < names->len; i++)
        if (leads_to(names->pdata[i], source))
            return false;
    return true;
}

static void follow_name(load_inputs *inputs, catalog_txn *txn, load_name *name) {
    ld_span led_to;
    /* A name that was no link before was its own source. */
    name->former = catalog_get(txn, "link", ld_span_of(name->url), &led_to)
                       ? ld_arena_copy(&inputs->arena, led_to).data
                       : name->url;
    if (!is_abandoned(inputs, txn, name->former))
        return;
    name->removal = load_document_count(inputs);
    ingest_document *removal = load_add_removal(inputs, name->former, "a link has left it");
    ingest_document *successor = load_document(inputs, name->document);
    if (!successor->group) {
        ingest_group *versions = LD_ARENA_NEW(&inputs->arena, ingest_group, 1);
        *versions = (ingest_group){.name = "the link's file", .moves_as_one = true};
        successor->group = versions;
    }
    removal->group = successor->group;
}

typedef struct {
    load_inputs *inputs;
    catalog_txn *txn;
} link_survey;

static bool add_if_vanished(void *context, ld_span url, ld_span source) {
    const link_survey *survey = context;
    load_inputs *inputs = survey->inputs;
    g_autofree char *text = ld_span_dup(url);
    if (!load_has_vanished(text))
        return true;
    load_name name = {.url = ld_arena_copy(&inputs->arena, url).data,
                      .former = ld_arena_copy(&inputs->arena, source).data,
                      .removal = LOAD_NO_DOCUMENT};
    if (is_abandoned(inputs, survey->txn, name.former)) {
        name.removal = load_document_count(inputs);
        load_add_removal(inputs, name.former, "its link is gone");
    }
    *SCRATCH_PUSH(&inputs->names, load_name) = name;
    return true;
}

void load_links_add_removals(load_inputs *inputs, catalog_txn *txn, bool prune) {
    for (size_t i = 0; i < load_name_count(inputs); i++)
        follow_name(inputs, txn, load_name_at(inputs, i));
    for (guint i = 0; prune && i < inputs->folders->len; i++)
        catalog_scan(txn, "link", ld_span_of(g_array_index(inputs->folders, load_folder, i).name),
                     LD_SPAN(""), add_if_vanished, &(link_survey){inputs, txn});
}

static void add_name(catalog_txn *txn, const char *source, const char *name) {
    g_autofree char *key = g_strconcat(source, " ", name, NULL);
    catalog_put(txn, "named", ld_span_of(key), LD_SPAN(""));
}

static void forget_link(catalog_txn *txn, const load_name *name) {
    g_autofree char *key = g_strconcat(name->former, " ", name->url, NULL);
    catalog_delete(txn, "named", ld_span_of(key));
    catalog_delete(txn, "link", ld_span_of(name->url));
}

/* Sources that no link has led to, which are nearly all, get no entries. */
static void record_name(catalog_txn *txn, const load_name *name, const ingest_document *document) {
    g_autoptr(GPtrArray) known = names_of(txn, name->source);
    bool is_link = !g_str_equal(name->url, name->source);
    if (!g_str_equal(name->former, name->url) && !g_str_equal(name->former, name->source))
        forget_link(txn, name);
    if (is_link && !known->len && document->result.existed)
        add_name(txn, name->source, name->source);
    if (is_link)
        catalog_put(txn, "link", ld_span_of(name->url), ld_span_of(name->source));
    if (is_link || known->len)
        add_name(txn, name->source, name->url);
}

static void record_names(const load_inputs *inputs, catalog_txn *txn, bool links) {
    for (size_t i = 0; i < load_name_count(inputs); i++) {
        const load_name *name = load_name_at(inputs, i);
        if ((g_strcmp0(name->url, name->source) != 0) != links ||
            (name->removal != LOAD_NO_DOCUMENT &&
             load_document(inputs, name->removal)->result.state != INGEST_DONE))
            continue;
        if (!name->source)
            forget_link(txn, name);
        else if (is_stored(txn, name->source))
            record_name(txn, name, load_document(inputs, name->document));
    }
}

/* Links come first, since a source's own name is recorded only beside theirs. */
void load_links_record(const load_inputs *inputs, catalog_txn *txn) {
    record_names(inputs, txn, true);
    record_names(inputs, txn, false);
}
