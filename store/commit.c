#include "store/commit.h"

#include "base/files.h"
#include "store/internal.h"
#include "store/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#define WORK_PREFIX "work-"

struct store_work {
    store *target;
    char *folder;
    int lock; /* on the folder itself; the kernel drops it if this process dies */
};

/* -1 if another process holds the folder, or has removed it. */
static int lock_folder(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || (flock(fd, LOCK_EX | LOCK_NB) == 0 && access(path, F_OK) == 0))
        return fd;
    close(fd);
    return -1;
}

static void sweep_work_folders(const store *target) {
    g_autoptr(GDir) folder = g_dir_open(target->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(target->folder, name, NULL);
        int lock = g_str_has_prefix(name, WORK_PREFIX) ? lock_folder(path) : -1;
        if (lock >= 0) {
            ld_remove_tree(path, NULL);
            close(lock);
        }
    }
}

store_work *store_work_new(store *target, ld_error *error) {
    if (store_is_read_only(target)) {
        ld_fail(error, LD_IO, "cannot change %s, which is read-only", target->folder);
        return NULL;
    }
    sweep_work_folders(target);
    for (;;) {
        g_autofree char *folder = g_build_filename(target->folder, WORK_PREFIX "XXXXXX", NULL);
        if (!g_mkdtemp_full(folder, 0777)) {
            ld_fail_errno(error, "cannot make a folder in %s", target->folder);
            return NULL;
        }
        int lock = lock_folder(folder);
        if (lock >= 0)
            return g_memdup2(&(store_work){target, g_steal_pointer(&folder), lock},
                             sizeof(store_work));
        /* Unless another writer swept it before it was locked, trying again will not help. */
        if (errno != ENOENT && errno != EWOULDBLOCK) {
            ld_fail_errno(error, "cannot lock %s", folder);
            return NULL;
        }
    }
}

void store_work_free(store_work *work) {
    ld_remove_tree(work->folder, NULL);
    close(work->lock);
    g_free(work->folder);
    g_free(work);
}

int store_work_scratch(store_work *work, ld_error *error) {
    return scratch_open(work->folder, error);
}

segment_writer *store_work_begin(store_work *work) {
    /* The time sorts segments by age, and chance keeps a name from ever coming back. */
    g_autofree char *path = g_strdup_printf("%s/%014" PRIx64 "-%08x.mdb", work->folder,
                                            (uint64_t)g_get_real_time(), g_random_int());
    return segment_writer_new(path);
}

segment *store_work_write(store_work *work, ld_buf sections[SECTION_COUNT], ld_error *error) {
    g_autoptr(segment_writer) out = store_work_begin(work);
    for (segment_section i = 0; i < SECTION_COUNT; i++) {
        segment_stream_put(segment_writer_section(out, i), ld_buf_span(&sections[i]));
        ld_buf_free(&sections[i]);
    }
    return segment_writer_finish(out, true, error);
}

static bool uses_file(const store_snapshot *shelf, const char *name) {
    for (; shelf; shelf = shelf->documents)
        for (size_t i = 0; i < shelf->view_count; i++)
            if (strcmp(segment_name(shelf->views[i].segment), name) == 0 ||
                strcmp(segment_name(shelf->views[i].ranks), name) == 0)
                return true;
    return false;
}

static bool link_new_files(const char *folder, const store_snapshot *base,
                           const store_snapshot *shelf, ld_error *error) {
    bool linked = false;
    for (; shelf; shelf = shelf->documents) {
        for (size_t i = 0; i < 2 * shelf->view_count; i++) {
            const segment *file = i % 2 ? shelf->views[i / 2].ranks : shelf->views[i / 2].segment;
            if (uses_file(base, segment_name(file)))
                continue;
            g_autofree char *path = g_build_filename(folder, segment_name(file), NULL);
            if (link(segment_path(file), path) != 0 && errno != EEXIST)
                return ld_fail_errno(error, "cannot make %s", path);
            linked = true;
        }
    }
    return !linked || ld_sync_path(folder, error);
}

/* Also catches what a writer that died inside its commit left behind. */
static void remove_unused_files(const char *folder, const store_snapshot *current) {
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!uses_file(current, name))
            unlink(path);
    }
}

bool store_commit(store_work *work, catalog_txn *txn, const store_snapshot *base,
                  const store_snapshot *next, ld_error *error) {
    g_autofree char *folder = g_build_filename(work->target->folder, SEGMENTS_FOLDER, NULL);
    /* The sweep below trusts `next` to list every file that the catalog will. */
    if (!snapshot_is_newest(txn, base, error) || !ld_make_folder(folder, error) ||
        !link_new_files(folder, base, next, error)) {
        catalog_end(txn);
        return false;
    }
    snapshot_record(txn, base, next);
    /* After a failed sync the commit may yet be on disk, so its files stay until the next one. */
    if (!catalog_commit(txn, error))
        return false;
    remove_unused_files(folder, next);
    return true;
}
