#include "cli/load/prune.h"

#include "store/sources.h"

/* A folder that is still there with nothing in it, as a disk's is while it is not mounted. */
typedef struct {
    ingest_group group;
    const char *cause;
    uint64_t quads;
} empty_folder;

typedef struct {
    load_inputs *inputs;
    const ingest_group *group;
    GHashTable *empty_folders; /* by path; NULL for a folder that is not empty */
    GHashTable *emptied;       /* the empty_folder of each source that was in one */
} survey;

static bool is_empty(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    return folder && !g_dir_read_name(folder);
}

static empty_folder *empty_folder_above(survey *self, const char *url) {
    char *path = g_filename_from_uri(url, NULL, NULL);
    while (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *child = path;
        path = g_path_get_dirname(child);
    }
    void *known = NULL;
    if (!g_hash_table_lookup_extended(self->empty_folders, path, NULL, &known) && is_empty(path)) {
        ld_arena *arena = &self->inputs->arena;
        g_autofree char *cause =
            g_strdup_printf("%s is empty, as if a disk were not mounted", path);
        empty_folder *found = known = LD_ARENA_NEW(arena, empty_folder, 1);
        *found = (empty_folder){.group.name = "that folder",
                                .cause = ld_arena_copy(arena, ld_span_of(cause)).data};
    }
    g_hash_table_insert(self->empty_folders, path, known);
    return known;
}

static bool add_if_vanished(void *context, ld_span url, const store_source *source) {
    survey *self = context;
    g_autofree char *text = ld_span_dup(url);
    if (g_hash_table_contains(self->inputs->seen, text) || !load_has_vanished(text))
        return true;
    empty_folder *above = empty_folder_above(self, text);
    ingest_document *removal =
        load_add_removal(self->inputs, text, above ? above->cause : "its file is gone");
    removal->group = self->group;
    if (above) {
        above->quads += source->quads;
        g_hash_table_insert(self->emptied, (char *)removal->source, above);
    }
    return true;
}

static void join_group(ingest_document *document, const ingest_group *group) {
    if (!document->group)
        document->group = group;
}

static void prune_folder(survey *self, catalog_txn *txn, const load_folder *folder) {
    load_inputs *inputs = self->inputs;
    ingest_group *group = LD_ARENA_NEW(&inputs->arena, ingest_group, 1);
    *group = (ingest_group){.name = "the folder"};
    self->group = group;
    for (size_t i = 0; i < load_name_count(inputs); i++) {
        const load_name *name = load_name_at(inputs, i);
        size_t member = name->source ? name->document : name->removal;
        if (member != LOAD_NO_DOCUMENT && g_str_has_prefix(name->url, folder->name))
            join_group(load_document(inputs, member), group);
    }
    store_sources_scan(txn, ld_span_of(folder->url), LD_SPAN(""), add_if_vanished, self);
}

void load_prune(load_inputs *inputs, catalog_txn *txn) {
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) emptied = g_hash_table_new(g_str_hash, g_str_equal);
    survey self = {.inputs = inputs, .empty_folders = folders, .emptied = emptied};
    for (guint i = 0; i < inputs->folders->len; i++)
        prune_folder(&self, txn, &g_array_index(inputs->folders, load_folder, i));
    /* An empty folder that held much is weighed by itself, however much lies beside it. */
    for (size_t i = 0; i < load_document_count(inputs); i++) {
        ingest_document *document = load_document(inputs, i);
        const empty_folder *above = g_hash_table_lookup(emptied, document->source);
        if (above && above->quads >= INGEST_LARGE_SOURCE_QUADS)
            document->group = &above->group;
    }
}
