#include "store/segment_writer.h"

#include "base/files.h"
#include "base/memory.h"
#include "store/internal.h"
#include "store/scratch.h"
#include "store/segment_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SPOOL_BYTES = 1 << 20,
    /* More than what LMDB adds to a value, and needs for its own pages. */
    VALUE_OVERHEAD_BYTES = 512 << 10
};

typedef struct {
    segment_stream stream;
    segment_writer *writer;
    ld_span name; /* empty for a spool */
    bool has_ended;
    ld_buf checksums;
    int scratch; /* or -1 */
} owned_stream;

struct segment_writer {
    char *path;
    owned_stream sections[SECTION_COUNT];

    GMutex lock; /* guards the rest */
    GPtrArray *spools;
    MDB_env *env;
    MDB_txn *txn;
    size_t room_used, room_left; /* of the map */
    ld_error error;
};

static void clear_stream(owned_stream *owned) {
    ld_buf_free(&owned->stream.bytes);
    if (owned->scratch >= 0)
        close(owned->scratch);
    owned->scratch = -1;
}

static void free_spool(void *spool) {
    clear_stream(spool);
    g_free(spool);
}

segment_writer *segment_writer_new(const char *path) {
    segment_writer *self = g_new0(segment_writer, 1);
    self->path = g_strdup(path);
    self->spools = g_ptr_array_new_with_free_func(free_spool);
    g_mutex_init(&self->lock);
    for (int i = 0; i < SECTION_COUNT; i++)
        self->sections[i] = (owned_stream){.stream.most_held = SEGMENT_CHUNK_BYTES,
                                           .writer = self,
                                           .name = ld_span_of(segment_section_names[i]),
                                           .scratch = -1};
    return self;
}

static void close_file(segment_writer *self) {
    g_clear_pointer(&self->txn, mdb_txn_abort);
    g_clear_pointer(&self->env, mdb_env_close);
}

void segment_writer_free(segment_writer *self) {
    close_file(self);
    for (int i = 0; i < SECTION_COUNT; i++) {
        clear_stream(&self->sections[i]);
        ld_buf_free(&self->sections[i].checksums);
    }
    g_ptr_array_unref(self->spools);
    g_mutex_clear(&self->lock);
    g_free(self->path);
    g_free(self);
}

segment_stream *segment_writer_section(segment_writer *self, segment_section section) {
    return &self->sections[section].stream;
}

segment_stream *segment_writer_spool(segment_writer *self) {
    owned_stream *spool = g_new(owned_stream, 1);
    *spool = (owned_stream){.stream.most_held = SPOOL_BYTES, .writer = self, .scratch = -1};
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    g_ptr_array_add(self->spools, spool);
    return &spool->stream;
}

bool segment_writer_check(segment_writer *self, ld_error *error) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    return !self->error.status || ld_fail_as(error, &self->error);
}

static void keep_failure(segment_writer *self, const ld_error *cause) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    if (!self->error.status)
        self->error = *cause;
}

/* A transaction holds its values in memory, so each takes only about a chunk. */
static int make_room(segment_writer *self, size_t room) {
    if (room <= self->room_left)
        return 0;
    self->room_left = MAX(room, SEGMENT_CHUNK_BYTES + SECTION_COUNT * VALUE_OVERHEAD_BYTES / 2);
    bool is_new = !self->env;
    int code = is_new ? mdb_env_create(&self->env) : mdb_txn_commit(g_steal_pointer(&self->txn));
    code = code ? code : mdb_env_set_mapsize(self->env, self->room_used + self->room_left);
    if (!code && is_new)
        code = mdb_env_open(self->env, self->path, MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0666);
    return code ? code : mdb_txn_begin(self->env, NULL, 0, &self->txn);
}

static void put_value(segment_writer *self, ld_span key, size_t padding, ld_span bytes,
                      size_t slack) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    if (self->error.status)
        return;
    MDB_dbi table;
    MDB_val value = {padding + bytes.size + slack, NULL};
    size_t room = value.mv_size + VALUE_OVERHEAD_BYTES;
    int code = make_room(self, room);
    code = code ? code : mdb_dbi_open(self->txn, NULL, 0, &table);
    code = code ? code
                : mdb_put(self->txn, table, &(MDB_val){key.size, (void *)key.data}, &value,
                          MDB_RESERVE);
    if (code) {
        catalog_fail(&self->error, code, "write", self->path);
        return;
    }
    self->room_used += room;
    self->room_left -= room;
    ld_prefer_huge_pages(value.mv_data, value.mv_size);
    memset(value.mv_data, 0, padding);
    memset(mempcpy((char *)value.mv_data + padding, bytes.data, bytes.size), 0, slack);
}

static void send_to_section(owned_stream *owned, ld_span bytes, bool is_chunk) {
    uint64_t sent = owned->stream.sent;
    uint64_t seed = first_seed(owned->name) + sent / CHECKED_BYTES;
    for (size_t part = 0; part < checks_for(bytes.size); part++)
        ld_buf_put_u32(&owned->checksums, checksum_of(bytes, part, seed));
    char key[CHUNK_KEY_BYTES];
    put_value(owned->writer,
              is_chunk ? chunk_key(owned->name, sent / SEGMENT_CHUNK_BYTES, key) : owned->name,
              is_chunk ? (size_t)getpagesize() - PAGE_HEADER_BYTES : 0, bytes, SEGMENT_SLACK);
    owned->stream.sent += bytes.size;
}

static void send_to_scratch(owned_stream *owned, ld_span bytes) {
    ld_error cause;
    owned->stream.sent += bytes.size;
    if (!segment_writer_check(owned->writer, NULL))
        return;
    if (owned->scratch < 0) {
        g_autofree char *folder = g_path_get_dirname(owned->writer->path);
        owned->scratch = scratch_open(folder, &cause);
    }
    if (owned->scratch < 0 || !ld_write_all(owned->scratch, bytes, "a scratch file", &cause))
        keep_failure(owned->writer, &cause);
}

void segment_stream_send(segment_stream *stream) {
    owned_stream *owned = (owned_stream *)stream;
    ld_span rest = ld_buf_span(&stream->bytes);
    if (!owned->name.size) {
        send_to_scratch(owned, rest);
        rest.size = 0;
    }
    for (; rest.size > SEGMENT_CHUNK_BYTES; rest = ld_span_from(rest, SEGMENT_CHUNK_BYTES))
        send_to_section(owned, (ld_span){rest.data, SEGMENT_CHUNK_BYTES}, true);
    memmove(stream->bytes.data, rest.data, rest.size);
    stream->bytes.size = rest.size;
}

void segment_stream_put(segment_stream *stream, ld_span bytes) {
    for (size_t size; (size = MIN(bytes.size, SPOOL_BYTES)); bytes = ld_span_from(bytes, size)) {
        ld_buf_put(&stream->bytes, bytes.data, size);
        segment_stream_drain(stream);
    }
}

void segment_stream_put_spool(segment_stream *stream, segment_stream *spool) {
    owned_stream *from = (owned_stream *)spool;
    for (uint64_t at = 0; at < spool->sent && segment_writer_check(from->writer, NULL);) {
        ssize_t size = pread(from->scratch, ld_buf_reserve(&stream->bytes, SPOOL_BYTES),
                             SPOOL_BYTES, (off_t)at);
        if (size <= 0) {
            ld_error cause;
            ld_fail_errno(&cause, "cannot read a scratch file");
            keep_failure(from->writer, &cause);
            break;
        }
        (void)!fallocate(from->scratch, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)at,
                         size);
        at += (size_t)size;
        stream->bytes.size += (size_t)size;
        segment_stream_drain(stream);
    }
    segment_stream_put(stream, ld_buf_span(&spool->bytes));
    if (spool->sent)
        clear_stream(from);
    spool->sent = spool->bytes.size = 0;
}

void segment_stream_end(segment_stream *stream) {
    owned_stream *owned = (owned_stream *)stream;
    if (owned->name.size && !owned->has_ended) {
        segment_stream_drain(stream);
        send_to_section(owned, ld_buf_span(&stream->bytes), stream->sent > 0);
    }
    owned->has_ended = true;
    clear_stream(owned);
}

static ld_buf list_contents(const segment_writer *self) {
    ld_buf contents = {0};
    ld_buf_put_u32(&contents, SEGMENT_VERSION);
    ld_buf_put_u32(&contents, SEGMENT_DERIVATION);
    ld_buf_put_u32(&contents, SECTION_COUNT);
    for (int i = 0; i < SECTION_COUNT; i++) {
        ld_buf_put_sized(&contents, self->sections[i].name);
        ld_buf_put_u64(&contents, self->sections[i].stream.sent);
    }
    for (int i = 0; i < SECTION_COUNT; i++)
        ld_buf_put_span(&contents, ld_buf_span(&self->sections[i].checksums));
    return contents;
}

segment *segment_writer_finish(segment_writer *self, bool lasts, ld_error *error) {
    for (int i = 0; i < SECTION_COUNT; i++)
        segment_stream_end(&self->sections[i].stream);
    g_auto(ld_buf) contents = list_contents(self);
    put_value(self, CONTENTS_KEY, 0, ld_buf_span(&contents), 0);
    if (!segment_writer_check(self, error))
        return NULL;
    int code = mdb_txn_commit(g_steal_pointer(&self->txn));
    code = code || !lasts ? code : mdb_env_sync(self->env, 1);
    close_file(self);
    struct stat file;
    if (code || stat(self->path, &file) != 0) {
        catalog_fail(error, code ? code : errno, "write", self->path);
        return NULL;
    }
    segment_seal seal = {(uint64_t)file.st_size, XXH3_64bits(contents.data, contents.size)};
    return segment_open(self->path, seal, error);
}
