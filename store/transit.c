#include "store/transit.h"

#include "base/files.h"
#include "base/stop.h"
#include "store/internal.h"
#include "store/inventory.h"
#include "store/marks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define BODIES_FOLDER "bodies"
#define TRANSIT_FOLDER ".transit"

enum {
    COPY_STEP_BYTES = 64 << 20
};

/* DATA/stores/.transit, held by one process at a time. The next clears what a dead one left. */
typedef struct {
    char *stores;
    char *folder;
    char *store_folder; /* the store's place among the others */
    int lock;
} transit;

static bool transit_enter(transit *self, const char *data, const char *name, ld_error *error) {
    self->stores = g_build_filename(data, "stores", NULL);
    self->folder = g_build_filename(self->stores, TRANSIT_FOLDER, NULL);
    self->store_folder = g_build_filename(self->stores, name, NULL);
    g_autofree char *lock_path = g_strconcat(self->folder, ".lock", NULL);
    return store_prepare_data(data, error) && ld_make_folder(self->stores, error) &&
           (self->lock = ld_lock_file(lock_path, true, error)) >= 0 &&
           ld_remove_tree(self->folder, error);
}

static bool transit_move(const transit *self, const char *from, const char *to, ld_error *error) {
    return (rename(from, to) == 0 || ld_fail_errno(error, "cannot move %s to %s", from, to)) &&
           ld_sync_path(self->stores, error);
}

static void transit_leave(transit *self) {
    if (self->lock >= 0) {
        ld_remove_tree(self->folder, NULL);
        close(self->lock);
    }
    g_free(self->stores);
    g_free(self->folder);
    g_free(self->store_folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(transit, transit_leave)

typedef struct {
    segment *file;
    char *path; /* in the backup */
    int fd;     /* -1 once it is linked; otherwise it outlasts a merge that removes the file */
} held_file;

static void release_file(void *memory) {
    held_file *held = memory;
    if (held->fd >= 0)
        close(held->fd);
    segment_release(held->file);
    g_free(held->path);
}

/* A link to another user's file would be of no use to the copy's owner. */
static bool link_own(const char *from, const char *to) {
    struct stat status;
    return stat(from, &status) == 0 && status.st_uid == geteuid() && link(from, to) == 0;
}

static bool hold_file(GArray *files, const store_file *listed, const char *folder,
                      ld_error *error) {
    segment *file = segment_open(listed->path, listed->seal, error);
    if (!file)
        return false;
    held_file held = {file, g_build_filename(folder, segment_name(file), NULL), -1};
    bool holds = link_own(listed->path, held.path) ||
                 (held.fd = open(listed->path, O_RDONLY | O_CLOEXEC)) >= 0 ||
                 ld_fail_errno(error, "cannot read %s", listed->path);
    g_array_append_val(files, held);
    return holds;
}

static bool hold_files(store *source, const char *folder, GArray *files, ld_error *error) {
    /* Taking a snapshot verifies the catalog's own records. */
    STORE_SNAPSHOT snapshot = store_snapshot_take(source, error);
    g_auto(store_inventory) inventory = {0};
    bool holds = snapshot && store_inventory_take(source, &inventory, error);
    for (size_t i = 0; holds && i < inventory.files->len; i++)
        holds = hold_file(files, &g_array_index(inventory.files, store_file, i), folder, error);
    return holds;
}

static bool copy_file(int from, const char *path, ld_error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t sent = -1;
    while (fd >= 0 && (sent = sendfile(fd, from, NULL, COPY_STEP_BYTES)) > 0)
        continue;
    bool copied = (sent == 0 && fsync(fd) == 0) || ld_fail_errno(error, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    return copied;
}

/* The importer replaces a body by renaming a ".new" file, and knows a stale one by its hash. */
static bool copy_bodies(const store *source, const char *folder, const atomic_bool *stop,
                        ld_error *error) {
    g_autofree char *from = g_build_filename(source->folder, BODIES_FOLDER, NULL);
    g_autofree char *to = g_build_filename(folder, BODIES_FOLDER, NULL);
    g_autoptr(GDir) bodies = g_dir_open(from, 0, NULL);
    if (!bodies)
        return true;
    bool copied = ld_make_folder(to, error);
    for (const char *name; copied && (name = g_dir_read_name(bodies));) {
        g_autofree char *body = g_build_filename(from, name, NULL);
        g_autofree char *copy = g_build_filename(to, name, NULL);
        if (g_str_has_suffix(name, ".new") || link_own(body, copy))
            continue;
        int fd = open(body, O_RDONLY | O_CLOEXEC);
        if (fd < 0) {
            copied = errno == ENOENT || ld_fail_errno(error, "cannot read %s", body);
            continue;
        }
        copied = ld_may_go_on(stop, error) && copy_file(fd, copy, error);
        close(fd);
    }
    return copied && ld_sync_path(to, error);
}

static bool copy_store(store *source, const char *folder, const atomic_bool *stop,
                       ld_error *error) {
    g_autofree char *segments = g_build_filename(folder, SEGMENTS_FOLDER, NULL);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(held_file));
    g_array_set_clear_func(files, release_file);
    int lock = store_lock(source, STORE_LOCK_COMMIT, true, stop, error);
    if (lock < 0)
        return false;
    bool copied = ld_make_folder(segments, error) && hold_files(source, segments, files, error) &&
                  catalog_copy(source, folder, error);
    close(lock);
    for (size_t i = 0; copied && i < files->len; i++) {
        const held_file *held = &g_array_index(files, held_file, i);
        copied = ld_may_go_on(stop, error) && segment_verify(held->file, error) &&
                 (held->fd < 0 || copy_file(held->fd, held->path, error));
    }
    return copied && ld_sync_path(segments, error) && copy_bodies(source, folder, stop, error) &&
           ld_sync_path(folder, error);
}

/* A writer that died while making a store, or outlived a drop, leaves a folder that holds none. */
static bool clear_place(const transit *way, const char *data, const char *name, ld_error *error) {
    int lock = environment_lock_folder(way->store_folder);
    if (lock < 0)
        return errno == ENOENT || ld_fail_errno(error, "cannot lock %s", way->store_folder);
    bool cleared =
        store_folder_is_used(way->store_folder)
            ? ld_fail(error, LD_IO, "%s already has a store \"%s\"; back up to a new folder", data,
                      name)
            : ld_remove_tree(way->store_folder, error);
    close(lock);
    return cleared;
}

static bool set_marks(const char *folder, const char *const *marks, ld_error *error) {
    for (; *marks; marks++)
        if (!store_set_mark(folder, *marks, true, error))
            return false;
    return true;
}

bool store_backup(store *source, const char *data, const char *const *marks,
                  const atomic_bool *stop, ld_error *error) {
    g_auto(transit) way = {.lock = -1};
    return transit_enter(&way, data, source->name, error) &&
           clear_place(&way, data, source->name, error) && store_raise_format(data, error) &&
           copy_store(source, way.folder, stop, error) && set_marks(way.folder, marks, error) &&
           transit_move(&way, way.folder, way.store_folder, error) && ld_sync_path(data, error);
}

/* Whoever repeats a drop that was killed after its rename still wants the files gone. */
static bool fail_absent(const char *data, const char *name, ld_error *error) {
    g_autofree char *left = g_build_filename(data, "stores", TRANSIT_FOLDER, NULL);
    g_auto(transit) way = {.lock = -1};
    return (access(left, F_OK) != 0 || transit_enter(&way, data, name, error)) &&
           ld_fail(error, LD_NOT_FOUND, "there is no store \"%s\"", name);
}

bool store_make(const char *data, const char *name, bool is_private, ld_error *error) {
    g_auto(GStrv) names = store_names(data);
    if (g_strv_contains((const char **)names, name))
        return ld_fail(error, LD_USAGE, "there is already a store named %s", name);
    g_autoptr(store) made = store_open(data, name, STORE_CREATE, error);
    return made &&
           (!is_private || store_set_mark(store_folder(made), STORE_MARK_PRIVATE, true, error));
}

bool store_drop(const char *data, const char *name, ld_error *error) {
    ld_error cause;
    g_autoptr(store) target = store_open(data, name, STORE_READ, &cause);
    if (target ? !store_is_current(target) : cause.status == LD_NOT_FOUND)
        return fail_absent(data, name, error);
    if (!target && cause.status != LD_DAMAGED)
        return ld_fail_as(error, &cause);
    /* No job runs on a store that cannot be opened. */
    int large = target ? store_lock(target, STORE_LOCK_LARGE, true, NULL, error) : -1;
    int commit = large >= 0 ? store_lock(target, STORE_LOCK_COMMIT, true, NULL, error) : -1;
    g_auto(transit) way = {.lock = -1};
    bool dropped = (!target || commit >= 0) && transit_enter(&way, data, name, error) &&
                   transit_move(&way, way.store_folder, way.folder, error) &&
                   ld_remove_tree(way.folder, error);
    if (commit >= 0)
        close(commit);
    if (large >= 0)
        close(large);
    return dropped;
}
