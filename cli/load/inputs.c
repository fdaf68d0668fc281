#include "cli/load/inputs.h"

#include "importer/control/requests.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *keep(load_inputs *inputs, const char *text) {
    ld_span kept = ld_span_of(text);
    size_t count = LD_BUF_COUNT(&inputs->texts, scratch_array);
    scratch_array *last = count ? &LD_BUF_ITEMS(&inputs->texts, scratch_array)[count - 1] : NULL;
    if (!last || last->capacity - last->size <= kept.size) {
        size_t room = kept.size + 1 + (last ? 2 * last->capacity : 0);
        last = LD_BUF_PUSH(&inputs->texts, scratch_array);
        *last = (scratch_array){.folder = inputs->data};
        scratch_array_reserve(last, room);
    }
    return memcpy(scratch_array_extend(last, kept.size + 1), text ? text : "", kept.size + 1);
}

static const char *file_url(load_inputs *inputs, const char *real_path) {
    g_autofree char *url = g_filename_to_uri(real_path, NULL, NULL);
    return keep(inputs, url);
}

static bool is_new(load_inputs *inputs, const char *url) {
    return !g_hash_table_contains(inputs->seen, url) &&
           g_hash_table_insert(inputs->seen, (char *)url,
                               GUINT_TO_POINTER(load_document_count(inputs)));
}

/* The URL of the path with its links left in; NULL if it has none, or if ".." follows one. */
static const char *url_through_links(load_inputs *inputs, const char *path, const char *real_path) {
    g_autofree char *whole = g_canonicalize_filename(path, inputs->working_folder);
    g_autofree char *reached = g_str_equal(whole, real_path) ? NULL : realpath(whole, NULL);
    return g_strcmp0(reached, real_path) == 0 ? file_url(inputs, whole) : NULL;
}

static void note_name(load_inputs *inputs, const char *name, const char *source) {
    load_name noted = {.url = name ? name : source,
                       .source = source,
                       .document = GPOINTER_TO_UINT(g_hash_table_lookup(inputs->seen, source)),
                       .removal = LOAD_NO_DOCUMENT};
    *SCRATCH_PUSH(&inputs->names, load_name) = noted;
}

static void note_folder(load_inputs *inputs, const char *name, const char *url) {
    g_autofree char *real = g_build_path("/", url, "/", NULL);
    g_autofree char *given = g_build_path("/", name ? name : url, "/", NULL);
    load_folder noted = {keep(inputs, real), keep(inputs, given)};
    g_array_append_val(inputs->folders, noted);
}

/* A file in the folder that --base was given for stands as far below that IRI. */
static const char *base_of(load_inputs *inputs, const char *path) {
    const char *below = path ? path + inputs->based_size : "";
    below += strspn(below, "/");
    if (!*below)
        return inputs->base;
    g_autofree char *escaped =
        g_uri_escape_string(below, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH, true);
    g_autofree char *iri =
        g_strconcat(inputs->base, g_str_has_suffix(inputs->base, "/") ? "" : "/", escaped, NULL);
    return keep(inputs, iri);
}

static void add_body(load_inputs *inputs, const char *url, ingest_body body) {
    body.format = inputs->format;
    body.base = inputs->base ? base_of(inputs, body.path) : NULL;
    body.base_is_public = body.base != NULL;
    if (inputs->source && load_document_count(inputs)) {
        ingest_body *last = inputs->last_body ? inputs->last_body : &load_document(inputs, 0)->body;
        last->next = inputs->last_body = LD_ARENA_NEW(&inputs->arena, ingest_body, 1);
        *inputs->last_body = body;
        return;
    }
    ingest_document document = {.source = inputs->source ? inputs->source : url,
                                .action = INDEX_REPLACE,
                                .accepted_us = inputs->accepted_us,
                                .body = body,
                                .force = inputs->force,
                                .strict = inputs->strict};
    *SCRATCH_PUSH(&inputs->documents, ingest_document) = document;
}

static void add_file(load_inputs *inputs, const char *path, const char *real_path,
                     const struct stat *file, bool in_folder) {
    const char *url = file_url(inputs, real_path);
    bool is_first = is_new(inputs, url);
    if (!inputs->source)
        note_name(inputs, url_through_links(inputs, path, real_path), url);
    if (!is_first)
        return;
    inputs->bytes += (uint64_t)file->st_size;
    path = keep(inputs, path);
    add_body(
        inputs, url,
        (ingest_body){
            .origin = INGEST_FROM_FILE, .path = path, .name = path, .may_be_other = in_folder});
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static bool add_folder(load_inputs *inputs, const char *path, const char *real_path,
                       ld_error *error);

static bool add_entry(load_inputs *inputs, const char *path, const char *real_path,
                      ld_error *error) {
    struct stat file;
    if (lstat(real_path, &file) != 0)
        return ld_fail_errno(error, "cannot read %s", path);
    g_autofree char *target = S_ISLNK(file.st_mode) ? realpath(real_path, NULL) : NULL;
    if (target && stat(target, &file) == 0)
        real_path = target;
    if (S_ISREG(file.st_mode))
        add_file(inputs, path, real_path, &file, true);
    return !S_ISDIR(file.st_mode) || add_folder(inputs, path, real_path, error);
}

static bool add_folder(load_inputs *inputs, const char *path, const char *real_path,
                       ld_error *error) {
    if (!is_new(inputs, file_url(inputs, real_path)))
        return true;
    g_autofree struct dirent **entries = NULL;
    int count = scandir(real_path, &entries, is_visible, alphasort);
    bool added = count >= 0 || ld_fail_errno(error, "cannot read the folder %s", path);
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *entry = entries[i];
        g_autofree char *child = g_build_filename(path, entry->d_name, NULL);
        g_autofree char *real_child = g_build_filename(real_path, entry->d_name, NULL);
        added = added && add_entry(inputs, child, real_child, error);
    }
    return added;
}

static bool add_pipe(load_inputs *inputs, const char *path, ld_error *error) {
    bool is_input = strcmp(path, "-") == 0;
    const char *name = is_input ? "standard input" : keep(inputs, path);
    if (!inputs->source)
        return ld_fail(error, LD_USAGE, "%s has no lasting name; give it one with --source IRI",
                       name);
    if (!is_new(inputs, name))
        return true;
    int fd = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ld_fail_errno(error, "cannot read %s", path);
    /* With a larger pipe, its writer waits less often. */
    fcntl(fd, F_SETPIPE_SZ, 1 << 20);
    inputs->endless = true;
    add_body(inputs, NULL, (ingest_body){.origin = INGEST_FROM_DESCRIPTOR, .fd = fd, .name = name});
    return true;
}

/* It takes the records of a large folder's files, and is not loaded itself. */
static bool prepare_data_folder(load_inputs *inputs, ld_error *error) {
    if (access(inputs->data, F_OK) != 0 && !store_prepare_data(inputs->data, error))
        return false;
    g_autofree char *data = realpath(inputs->data, NULL);
    if (data)
        is_new(inputs, file_url(inputs, data));
    return true;
}

static bool add_path(load_inputs *inputs, const char *path, ld_error *error) {
    if (strcmp(path, "-") == 0)
        return add_pipe(inputs, path, error);
    struct stat file;
    if (stat(path, &file) != 0)
        return g_str_has_prefix(path, "http://") || g_str_has_prefix(path, "https://")
                   ? ld_fail(error, LD_USAGE, "load reads files; for a URL, use lodeseek refresh")
                   : ld_fail_errno(error, "cannot read %s", path);
    if (!S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
        return add_pipe(inputs, path, error);
    g_autofree char *real_path = realpath(path, NULL);
    if (!real_path)
        return ld_fail_errno(error, "cannot read %s", path);
    if (S_ISREG(file.st_mode)) {
        add_file(inputs, path, real_path, &file, false);
        return true;
    }
    note_folder(inputs, url_through_links(inputs, path, real_path), file_url(inputs, real_path));
    return prepare_data_folder(inputs, error) && add_folder(inputs, path, real_path, error);
}

static bool name_source(load_inputs *inputs, ld_error *error) {
    g_autofree char *source = request_source_of_iri(inputs->source, error);
    inputs->source = source ? keep(inputs, source) : NULL;
    return source != NULL;
}

static bool name_base(load_inputs *inputs, char **paths, ld_error *error) {
    if (paths[1])
        return ld_fail(error, LD_USAGE,
                       "--base tells where one file or folder stands; give the folder that holds "
                       "them all, or load each by itself");
    g_autofree char *base = request_source_of_iri(inputs->base, NULL);
    if (!base)
        return ld_fail(error, LD_USAGE,
                       "--base must be an absolute IRI, such as https://example.org/data/");
    inputs->base = keep(inputs, base);
    inputs->based_size = strlen(paths[0]);
    while (inputs->based_size && paths[0][inputs->based_size - 1] == '/')
        inputs->based_size--;
    return true;
}

bool load_inputs_find(load_inputs *inputs, char **paths, ld_error *error) {
    inputs->documents.folder = inputs->names.folder = inputs->data;
    inputs->folders = g_array_new(false, false, sizeof(load_folder));
    inputs->working_folder = g_get_current_dir();
    inputs->seen = g_hash_table_new(g_str_hash, g_str_equal);
    inputs->accepted_us = g_get_real_time();
    if ((inputs->source && !name_source(inputs, error)) ||
        (inputs->base && !name_base(inputs, paths, error)))
        return false;
    for (; *paths; paths++)
        if (!add_path(inputs, *paths, error))
            return false;
    return true;
}

ingest_document *load_add_removal(load_inputs *inputs, const char *source, const char *absence) {
    g_autofree char *path = g_filename_from_uri(source, NULL, NULL);
    ingest_document removal = {.source = keep(inputs, source),
                               .action = INDEX_REMOVE,
                               .accepted_us = inputs->accepted_us,
                               .absence = absence,
                               .force = inputs->force,
                               .body.name = keep(inputs, path)};
    is_new(inputs, removal.source);
    *SCRATCH_PUSH(&inputs->documents, ingest_document) = removal;
    return load_document(inputs, load_document_count(inputs) - 1);
}

bool load_has_vanished(const char *url) {
    g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
    return path && access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

void load_inputs_close(load_inputs *inputs) {
    g_clear_pointer(&inputs->seen, g_hash_table_unref);
}

void load_inputs_free(load_inputs *inputs) {
    if (!inputs->folders)
        return;
    for (size_t i = 0; i < load_document_count(inputs); i++)
        ingest_result_clear(&load_document(inputs, i)->result);
    scratch_array_free(&inputs->documents);
    g_array_unref(inputs->folders);
    scratch_array_free(&inputs->names);
    g_free(inputs->working_folder);
    load_inputs_close(inputs);
    for (size_t i = 0; i < LD_BUF_COUNT(&inputs->texts, scratch_array); i++)
        scratch_array_free(&LD_BUF_ITEMS(&inputs->texts, scratch_array)[i]);
    ld_buf_free(&inputs->texts);
    ld_arena_free(&inputs->arena);
}
