/* A file is named by the SHA-256 of its source, with ".held" after it for a held body. It holds:
 *
 *   16 bytes   the hash that the import gave the body
 *   ...        the body, as one zstd frame with a checksum of its own
 *   u64        the XXH3 of all that. Files that were written in format 1 end without it. */
#include "importer/sources/bodies.h"

#include "base/files.h"
#include "base/log.h"
#include "importer/bytes/stream.h"
#include "store/damage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum {
    CHUNK_BYTES = 128 * 1024,
    /* Each waiting file holds a descriptor. */
    MOST_UNSYNCED = 256,
};

#define FOLDER "bodies"
#define HELD ".held"
#define DRAFT ".new"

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
    XXH3_state_t *checksum; /* of the file that is being written */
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

static char *path_of(const store *target, const char *source, const char *ending) {
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1);
    return g_strconcat(store_folder(target), "/" FOLDER "/", name, ending, NULL);
}

/* Reads the frame that `fd` stands at. `pack` is NULL if the body is not wanted. Returns how many
 * bytes the frame has, or 0 with LD_DAMAGED or the pack's error. */
static uint64_t expand(int fd, ZSTD_DCtx *expander, spool_file *pack, spool_place *place,
                       ld_error *error) {
    g_autofree char *bytes = g_malloc(2 * CHUNK_BYTES);
    ZSTD_inBuffer in = {bytes, 0, 0};
    uint64_t total = 0;
    *place = (spool_place){0};
    for (size_t wanted = 1; wanted;) {
        if (in.pos == in.size) {
            ssize_t got = read(fd, bytes, CHUNK_BYTES);
            if (got <= 0)
                return ld_fail(error, LD_DAMAGED, "its kept body is cut off");
            in = (ZSTD_inBuffer){bytes, (size_t)got, 0};
            total += in.size;
        }
        ZSTD_outBuffer out = {bytes + CHUNK_BYTES, CHUNK_BYTES, 0};
        wanted = ZSTD_decompressStream(expander, &out, &in);
        if (ZSTD_isError(wanted))
            return ld_fail(error, LD_DAMAGED, "its kept body is damaged: %s",
                           ZSTD_getErrorName(wanted));
        spool_place piece = {0};
        if (pack && !spool_file_pack(pack, (ld_span){out.dst, out.pos}, &piece, error))
            return 0;
        if (*place->name)
            place->size += piece.size;
        else
            *place = piece;
    }
    return total - (in.size - in.pos);
}

static uint64_t read_frame(int fd, spool_file *pack, spool_place *place, ld_error *error) {
    ZSTD_DCtx *expander = ZSTD_createDCtx();
    lseek(fd, INGEST_HASH_BYTES, SEEK_SET);
    uint64_t size = expand(fd, expander, pack, place, error);
    ZSTD_freeDCtx(expander);
    return size;
}

static bool ends_with_its_checksum(int fd, off_t size) {
    uint64_t stored = 0;
    off_t at = 0;
    off_t end = size - (off_t)sizeof stored;
    g_autofree char *bytes = g_malloc(CHUNK_BYTES);
    XXH3_state_t *checksum = XXH3_createState();
    XXH3_64bits_reset(checksum);
    for (ssize_t got; at < end && (got = pread(fd, bytes, MIN(CHUNK_BYTES, end - at), at)) > 0;
         at += got)
        XXH3_64bits_update(checksum, bytes, (size_t)got);
    bool matches = at == end && pread(fd, &stored, sizeof stored, end) == sizeof stored &&
                   stored == XXH3_64bits_digest(checksum);
    XXH3_freeState(checksum);
    return matches;
}

static bool is_sound(int fd) {
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_size <= INGEST_HASH_BYTES)
        return false;
    return ends_with_its_checksum(fd, file.st_size) ||
           read_frame(fd, NULL, &(spool_place){0}, NULL) ==
               (uint64_t)file.st_size - INGEST_HASH_BYTES;
}

/* Returns the descriptor of a verified file, or -1. `hash` is NULL if any will do. */
static int open_kept(const char *path, const uint8_t *hash, ld_error *error) {
    uint8_t kept[INGEST_HASH_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno != ENOENT) {
        ld_fail_errno(error, "cannot read %s", path);
    } else if (fd >= 0 && !is_sound(fd)) {
        store_damage_note(path);
        ld_fail(error, LD_DAMAGED, "the kept body %s is damaged", path);
    } else if (fd >= 0 && (!hash || (pread(fd, kept, sizeof kept, 0) == sizeof kept &&
                                     memcmp(kept, hash, sizeof kept) == 0))) {
        return fd;
    } else {
        ld_fail(error, LD_NOT_FOUND, "its body is not kept");
    }
    if (fd >= 0)
        close(fd);
    return -1;
}

static ld_status verify(const char *path, const uint8_t *hash, ld_error *error) {
    int fd = open_kept(path, hash, error);
    if (fd < 0)
        return error->status;
    close(fd);
    return LD_OK;
}

bool body_is_damaged(const store *target, const char *source, bool held) {
    g_autofree char *path = path_of(target, source, held ? HELD : "");
    return verify(path, NULL, &(ld_error){0}) == LD_DAMAGED;
}

static void remove_file(const char *path) {
    if (unlink(path) == 0)
        store_damage_mended(path);
}

void bodies_check(const store *target, bool removes_damaged, GPtrArray *faults) {
    g_autofree char *folder = g_build_filename(store_folder(target), FOLDER, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        ld_error fault;
        ld_status status = g_str_has_suffix(name, DRAFT) ? LD_OK : verify(path, NULL, &fault);
        if (status != LD_OK && status != LD_NOT_FOUND)
            g_ptr_array_add(faults, g_strdup(fault.message));
        if (status == LD_DAMAGED && removes_damaged)
            remove_file(path);
    }
}

body_keeper *body_keeper_new(const char *data, const ld_settings *settings, const store *target) {
    body_keeper *keeper = g_new(body_keeper, 1);
    keeper->data = data;
    keeper->target = target;
    keeper->most_bytes = (uint64_t)ld_settings_number(settings, "refresh", "keep_bodies_up_to");
    keeper->enabled = ld_settings_number(settings, "refresh", "keep_bodies");
    keeper->compressor = ZSTD_createCCtx();
    keeper->checksum = XXH3_createState();
    keeper->file_count = 0;
    ZSTD_CCtx_setParameter(keeper->compressor, ZSTD_c_checksumFlag, 1);
    return keeper;
}

static bool put(body_keeper *keeper, int fd, const void *bytes, size_t size, ld_error *error) {
    XXH3_64bits_update(keeper->checksum, bytes, size);
    return ld_write_all(fd, (ld_span){bytes, size}, "the body", error);
}

static bool compress_body(body_keeper *keeper, int from, const spool_place *place, int to,
                          ld_error *error) {
    ZSTD_CCtx_reset(keeper->compressor, ZSTD_reset_session_only);
    ZSTD_CCtx_setPledgedSrcSize(keeper->compressor, place->size);
    uint64_t at = 0;
    do {
        size_t wanted = MIN(sizeof keeper->in, place->size - at);
        ssize_t got = wanted ? pread(from, keeper->in, wanted, (off_t)(place->offset + at)) : 0;
        if (wanted && got <= 0)
            return ld_fail_errno(error, "cannot read the spool");
        at += (uint64_t)got;
        ZSTD_EndDirective mode = at == place->size ? ZSTD_e_end : ZSTD_e_continue;
        ZSTD_inBuffer in = {keeper->in, (size_t)got, 0};
        for (size_t left = 1; mode == ZSTD_e_end ? left > 0 : in.pos < in.size;) {
            ZSTD_outBuffer out = {keeper->out, sizeof keeper->out, 0};
            left = ZSTD_compressStream2(keeper->compressor, &out, &in, mode);
            if (ZSTD_isError(left))
                return ld_fail(error, LD_IO, "%s", ZSTD_getErrorName(left));
            if (!put(keeper, to, keeper->out, out.pos, error))
                return false;
        }
    } while (at < place->size);
    return true;
}

static bool write_draft(body_keeper *keeper, unsynced_file *file, const spool_place *place,
                        const uint8_t hash[INGEST_HASH_BYTES], ld_error *error) {
    g_autofree char *folder = g_path_get_dirname(file->draft);
    if (!keeper->file_count && !ld_make_folder(folder, error))
        return false;
    file->fd = open(file->draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int from = place->size ? open_spooled(keeper->data, place) : -1;
    XXH3_64bits_reset(keeper->checksum);
    bool written = ((file->fd >= 0 && (from >= 0 || !place->size)) ||
                    ld_fail_errno(error, "cannot copy the body")) &&
                   put(keeper, file->fd, hash, INGEST_HASH_BYTES, error) &&
                   compress_body(keeper, from, place, file->fd, error) &&
                   put(keeper, file->fd, &(uint64_t){XXH3_64bits_digest(keeper->checksum)},
                       sizeof(uint64_t), error);
    if (from >= 0)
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
        else
            store_damage_mended(file->path);
        discard(file);
    }
    g_autofree char *folder = g_build_filename(store_folder(keeper->target), FOLDER, NULL);
    if (keeper->file_count)
        ld_sync_path(folder, NULL);
    keeper->file_count = 0;
}

static bool add_file(body_keeper *keeper, const char *path, const spool_place *place,
                     const uint8_t hash[INGEST_HASH_BYTES], ld_error *error) {
    unsynced_file file = {-1, g_strdup(path), g_strconcat(path, DRAFT, NULL)};
    if (!spool_check_room(keeper->data, error) || !write_draft(keeper, &file, place, hash, error)) {
        discard(&file);
        return false;
    }
    keeper->files[keeper->file_count++] = file;
    if (keeper->file_count == MOST_UNSYNCED)
        sync_files(keeper);
    return true;
}

void body_keeper_add(body_keeper *keeper, const char *source, const spool_place *place,
                     const uint8_t hash[INGEST_HASH_BYTES]) {
    g_autofree char *path = path_of(keeper->target, source, "");
    ld_error error;
    if (!keeper->enabled || !place->size ||
        (keeper->most_bytes && place->size > keeper->most_bytes))
        remove_file(path);
    else if (verify(path, hash, &error) != LD_OK && !add_file(keeper, path, place, hash, &error))
        ld_warn("cannot keep the body %s: %s", path, error.message);
}

bool body_keeper_hold(body_keeper *keeper, const char *source, const spool_place *place,
                      const uint8_t hash[INGEST_HASH_BYTES], ld_error *error) {
    g_autofree char *path = path_of(keeper->target, source, HELD);
    return verify(path, hash, &(ld_error){0}) == LD_OK ||
           add_file(keeper, path, place, hash, error);
}

void body_keeper_finish(body_keeper *keeper) {
    sync_files(keeper);
    ZSTD_freeCCtx(keeper->compressor);
    XXH3_freeState(keeper->checksum);
    g_free(keeper);
}

void body_forget_held(const store *target, const char *source) {
    g_autofree char *path = path_of(target, source, HELD);
    remove_file(path);
}

void body_forget(const store *target, const char *source) {
    g_autofree char *path = path_of(target, source, "");
    remove_file(path);
    body_forget_held(target, source);
}

static bool restore(const char *path, const uint8_t hash[INGEST_HASH_BYTES], spool_file *pack,
                    spool_place *place, ld_error *error) {
    int fd = open_kept(path, hash, error);
    if (fd < 0)
        return false;
    bool restored = read_frame(fd, pack, place, error) > 0;
    close(fd);
    return restored;
}

bool body_restore(const store *target, const char *source, const uint8_t hash[INGEST_HASH_BYTES],
                  spool_file *pack, spool_place *place, ld_error *error) {
    g_autofree char *path = path_of(target, source, "");
    return restore(path, hash, pack, place, error);
}

bool body_restore_held(const store *target, const char *source,
                       const uint8_t hash[INGEST_HASH_BYTES], spool_file *pack, spool_place *place,
                       ld_error *error) {
    g_autofree char *path = path_of(target, source, HELD);
    return restore(path, hash, pack, place, error);
}
