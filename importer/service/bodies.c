/* A file is named by the SHA-256 of its source. It holds the hash that the import gave the body,
 * then the body as one checksummed zstd frame. */
#include "importer/service/bodies.h"

#include "base/files.h"
#include "base/log.h"
#include "importer/bytes/stream.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

enum {
    CHUNK_BYTES = 128 * 1024,
    /* Each waiting file holds a descriptor. */
    MOST_UNSYNCED = 256,
};

typedef struct {
    int fd;
    char *path;
    char *draft;
} unsynced_file;

struct body_keeper {
    const char *data;
    const store *target;
    uint64_t most_bytes;
    bool enabled;
    ZSTD_CCtx *compressor;
    unsynced_file files[MOST_UNSYNCED];
    size_t file_count;
    char in[CHUNK_BYTES];
    char out[CHUNK_BYTES];
};

static int open_spooled(const char *data, const spool_place *place) {
    g_autofree char *path = spool_path(data, place->name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool body_is_compressed(const char *data, const spool_place *place) {
    char start[8];
    int fd = open_spooled(data, place);
    if (fd < 0)
        return false;
    ssize_t got = pread(fd, start, sizeof start, (off_t)place->offset);
    close(fd);
    return got > 0 && stream_is_compressed((ld_span){start, (size_t)got});
}

static char *path_of(const store *target, const char *source) {
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1);
    return g_build_filename(store_folder(target), "bodies", name, NULL);
}

/* Returns a descriptor that stands at the frame, or -1. */
static int open_kept(const char *path, const uint8_t hash[INGEST_HASH_BYTES]) {
    uint8_t kept[INGEST_HASH_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 ||
        (read(fd, kept, sizeof kept) == sizeof kept && memcmp(kept, hash, sizeof kept) == 0))
        return fd;
    close(fd);
    return -1;
}

body_keeper *body_keeper_new(const char *data, const ld_settings *settings, const store *target) {
    body_keeper *keeper = g_new(body_keeper, 1);
    keeper->data = data;
    keeper->target = target;
    keeper->most_bytes = (uint64_t)ld_settings_number(settings, "refresh", "keep_bodies_up_to");
    keeper->enabled = ld_settings_number(settings, "refresh", "keep_bodies");
    keeper->compressor = ZSTD_createCCtx();
    keeper->file_count = 0;
    ZSTD_CCtx_setParameter(keeper->compressor, ZSTD_c_checksumFlag, 1);
    return keeper;
}

static bool compress_body(body_keeper *keeper, int from, const spool_place *place, int to,
                          ld_error *error) {
    ZSTD_CCtx_reset(keeper->compressor, ZSTD_reset_session_only);
    ZSTD_CCtx_setPledgedSrcSize(keeper->compressor, place->size);
    for (uint64_t at = 0; at < place->size;) {
        ssize_t got = pread(from, keeper->in, MIN(sizeof keeper->in, place->size - at),
                            (off_t)(place->offset + at));
        if (got <= 0)
            return ld_fail_errno(error, "cannot read the spool");
        at += (uint64_t)got;
        ZSTD_EndDirective mode = at == place->size ? ZSTD_e_end : ZSTD_e_continue;
        ZSTD_inBuffer in = {keeper->in, (size_t)got, 0};
        for (size_t left = 1; mode == ZSTD_e_end ? left > 0 : in.pos < in.size;) {
            ZSTD_outBuffer out = {keeper->out, sizeof keeper->out, 0};
            left = ZSTD_compressStream2(keeper->compressor, &out, &in, mode);
            if (ZSTD_isError(left))
                return ld_fail(error, LD_IO, "%s", ZSTD_getErrorName(left));
            if (!ld_write_all(to, (ld_span){keeper->out, out.pos}, "it", error))
                return false;
        }
    }
    return true;
}

static bool write_draft(body_keeper *keeper, unsynced_file *file, const spool_place *place,
                        const uint8_t hash[INGEST_HASH_BYTES], ld_error *error) {
    g_autofree char *folder = g_path_get_dirname(file->draft);
    if (!keeper->file_count && !ld_make_folder(folder, error))
        return false;
    file->fd = open(file->draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int from = file->fd >= 0 ? open_spooled(keeper->data, place) : -1;
    if (from < 0)
        return ld_fail_errno(error, "cannot copy it");
    bool written =
        ld_write_all(file->fd, (ld_span){(const char *)hash, INGEST_HASH_BYTES}, "it", error) &&
        compress_body(keeper, from, place, file->fd, error);
    close(from);
    sync_file_range(file->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return written;
}

static void discard(unsynced_file *file) {
    unlink(file->draft);
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->path);
    g_free(file->draft);
}

static void sync_files(body_keeper *keeper) {
    unsynced_file *end = keeper->files + keeper->file_count;
    for (unsynced_file *file = keeper->files; file < end; file++)
        if (fdatasync(file->fd) != 0)
            unlink(file->draft);
    for (unsynced_file *file = keeper->files; file < end; file++) {
        if (rename(file->draft, file->path) != 0)
            ld_warn("cannot keep the body %s", file->path);
        discard(file);
    }
    g_autofree char *folder = g_build_filename(store_folder(keeper->target), "bodies", NULL);
    if (keeper->file_count)
        ld_sync_path(folder, NULL);
    keeper->file_count = 0;
}

void body_keeper_add(body_keeper *keeper, const char *source, const spool_place *place,
                     const uint8_t hash[INGEST_HASH_BYTES]) {
    if (!keeper->enabled || !place->size ||
        (keeper->most_bytes && place->size > keeper->most_bytes)) {
        body_forget(keeper->target, source);
        return;
    }
    g_autofree char *path = path_of(keeper->target, source);
    int kept = open_kept(path, hash);
    if (kept >= 0) {
        close(kept);
        return;
    }
    unsynced_file file = {-1, g_strdup(path), g_strconcat(path, ".new", NULL)};
    ld_error error;
    if (spool_check_room(keeper->data, &error) && write_draft(keeper, &file, place, hash, &error)) {
        keeper->files[keeper->file_count++] = file;
    } else {
        ld_warn("cannot keep the body %s: %s", path, error.message);
        discard(&file);
    }
    if (keeper->file_count == MOST_UNSYNCED)
        sync_files(keeper);
}

void body_keeper_finish(body_keeper *keeper) {
    sync_files(keeper);
    ZSTD_freeCCtx(keeper->compressor);
    g_free(keeper);
}

void body_forget(const store *target, const char *source) {
    g_autofree char *path = path_of(target, source);
    unlink(path);
}

static bool expand(int fd, ZSTD_DCtx *expander, spool_file *pack, spool_place *place,
                   ld_error *error) {
    g_autofree char *bytes = g_malloc(2 * CHUNK_BYTES);
    ZSTD_inBuffer in = {bytes, 0, 0};
    *place = (spool_place){0};
    for (size_t wanted = 1; wanted;) {
        if (in.pos == in.size) {
            ssize_t got = read(fd, bytes, CHUNK_BYTES);
            if (got <= 0)
                return ld_fail(error, LD_DAMAGED, "its kept body is cut off");
            in = (ZSTD_inBuffer){bytes, (size_t)got, 0};
        }
        ZSTD_outBuffer out = {bytes + CHUNK_BYTES, CHUNK_BYTES, 0};
        wanted = ZSTD_decompressStream(expander, &out, &in);
        if (ZSTD_isError(wanted))
            return ld_fail(error, LD_DAMAGED, "its kept body is damaged: %s",
                           ZSTD_getErrorName(wanted));
        spool_place piece;
        if (!spool_file_pack(pack, (ld_span){out.dst, out.pos}, &piece, error))
            return false;
        if (*place->name)
            place->size += piece.size;
        else
            *place = piece;
    }
    return true;
}

bool body_restore(const store *target, const char *source, const uint8_t hash[INGEST_HASH_BYTES],
                  spool_file *pack, spool_place *place, ld_error *error) {
    g_autofree char *path = path_of(target, source);
    int fd = open_kept(path, hash);
    if (fd < 0)
        return ld_fail(error, LD_NOT_FOUND, "its body is not kept");
    ZSTD_DCtx *expander = ZSTD_createDCtx();
    bool restored = expand(fd, expander, pack, place, error);
    ZSTD_freeDCtx(expander);
    close(fd);
    return restored;
}
