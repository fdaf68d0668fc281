#include "base/reader.h"
#include "store/crash_guard.h"
#include "store/damage.h"
#include "store/internal.h"
#include "store/segment_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const segment_section_names[SECTION_COUNT] = {
    [SECTION_SUMMARY] = "summary",
    [SECTION_SUBJECTS] = "subjects",
    [SECTION_ROW_BLOCKS] = "row blocks",
    [SECTION_ROW_DIRECTORY] = "row directory",
    [SECTION_ROW_DICTIONARY] = "row dictionary",
    [SECTION_ROW_FLAGS] = "row flags",
    [SECTION_NODES] = "nodes",
    [SECTION_NODE_ORDINALS] = "node ordinals",
    [SECTION_NODE_DOCS] = "node docs",
    [SECTION_DOC_NODES] = "doc nodes",
    [SECTION_LITERALS] = "literals",
    [SECTION_NUMBERS] = "numbers",
    [SECTION_NUMBER_DIRECTORY] = "number directory",
    [SECTION_TAGS] = "tags",
    [SECTION_SYMBOLS] = "symbols",
    [SECTION_PROPERTIES] = "properties",
    [SECTION_TERMS] = "terms",
    [SECTION_VALUES] = "values",
    [SECTION_VALUE_DIRECTORY] = "value directory",
    [SECTION_SIZES] = "sizes",
    [SECTION_RANKS] = "ranks",
    [SECTION_POINTS] = "points",
};

static const char *const version_1_names[] = {
    "summary",   "subjects", "row blocks",    "row directory", "row dictionary",
    "row flags", "nodes",    "node ordinals", "symbols",       "properties",
    "terms",     "values",   "sizes",         "ranks"};
#define VERSION_1_SECTIONS G_N_ELEMENTS(version_1_names)

/* Pages leave the cache and come back from a disk that may have decayed. */
#define TRUSTED_US (10 * G_TIME_SPAN_MINUTE)

struct segment {
    struct {
        const char *bytes;
        uint64_t size;
        size_t first_check;
        uint64_t seed;
        const char **chunks; /* where each lies in the map of the file */
    } sections[SECTION_COUNT];
    crash_guard_watch joined[SECTION_COUNT]; /* the maps of the sections that are in chunks */
    atomic_bool *verified;                   /* for each checksum */
    const char *checksums;
    size_t check_count;
    segment_summary summary;
    segment_seal seal;
    uint32_t version, derivation;
    bool is_remains; /* it is opened to save what can be saved */
    bool whole;
    char *path;
    MDB_env *env;
    MDB_txn *txn;
    ld_span searched; /* a map of the file, in place of those two, for remains */
    struct timespec modified;
    int64_t trusted_since_us;
    crash_guard_watch watch;
    _Atomic(ZSTD_DDict *) row_dictionary;
};

/* Empty if it is missing. */
static ld_span get_value(segment *self, ld_span key) {
    MDB_dbi table;
    MDB_val value;
    if (mdb_dbi_open(self->txn, NULL, 0, &table) ||
        mdb_get(self->txn, table, &(MDB_val){key.size, (void *)key.data}, &value))
        return LD_SPAN("");
    const char *bytes = value.mv_data;
    self->watch.start = self->watch.start ? MIN(self->watch.start, bytes) : bytes;
    self->watch.end = MAX(self->watch.end, bytes + value.mv_size);
    return (ld_span){bytes, value.mv_size};
}

typedef struct {
    segment *self;
    int code;
} opening;

/* The last `size` bytes of the value before its slack, or NULL if it has no such. */
static const char *get_bytes(segment *self, ld_span key, uint64_t size, bool is_padded) {
    ld_span value = get_value(self, key);
    if (is_padded ? value.size < size + SEGMENT_SLACK : value.size != size + SEGMENT_SLACK)
        return NULL;
    /* A damaged page number could put the value past the end of the file. */
    (void)*(const volatile char *)(value.data + value.size - 1);
    return value.data + value.size - SEGMENT_SLACK - size;
}

/* NULL if it is lost. `after` is the last chunk that was found, or NULL. */
typedef const char *chunk_finder(segment *self, segment_section section, uint64_t offset,
                                 size_t size, const char *after);

static const char *get_chunk(segment *self, segment_section section, uint64_t offset, size_t size,
                             G_GNUC_UNUSED const char *after) {
    char key[CHUNK_KEY_BYTES];
    ld_span name = ld_span_of(segment_section_names[section]);
    return get_bytes(self, chunk_key(name, offset / SEGMENT_CHUNK_BYTES, key), size, true);
}

/* Maps the chunks end to end. In remains, one that is lost reads as zeros. */
static const char *join_chunks(opening *open, segment_section section, uint64_t size,
                               chunk_finder *find) {
    segment *self = open->self;
    crash_guard_watch *joined = &self->joined[section];
    if (joined->start)
        return NULL;
    char *map = mmap(NULL, size + SEGMENT_SLACK, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (map == MAP_FAILED) {
        open->code = errno;
        return NULL;
    }
    *joined = (crash_guard_watch){self->path, map, map + size + SEGMENT_SLACK, NULL};
    crash_guard_add(joined);
    self->sections[section].chunks = g_new(const char *, size / SEGMENT_CHUNK_BYTES + 1);
    const char *after = NULL;
    for (uint64_t at = 0; at < size; at += SEGMENT_CHUNK_BYTES) {
        size_t part = MIN(size - at, SEGMENT_CHUNK_BYTES);
        const char *chunk = find(self, section, at, part, after);
        after = chunk ? chunk : after;
        self->sections[section].chunks[at / SEGMENT_CHUNK_BYTES] = chunk;
        /* With no old size, this maps the same pages a second time. */
        if (chunk &&
            mremap((void *)chunk, 0, part, MREMAP_MAYMOVE | MREMAP_FIXED, map + at) == MAP_FAILED)
            open->code = errno;
        if (open->code || (!chunk && !self->is_remains))
            return NULL;
    }
    return map;
}

/* False if the value under `key` is not what the table says. */
static bool take_section(opening *open, ld_span name, ld_span key, uint64_t size) {
    segment *self = open->self;
    size_t first_check = self->check_count;
    self->check_count += checks_for(size);
    for (int i = 0; i < SECTION_COUNT; i++) {
        if (!ld_span_equal(name, ld_span_of(segment_section_names[i])))
            continue;
        const char *bytes = self->version > 1 && size > SEGMENT_CHUNK_BYTES
                                ? join_chunks(open, i, size, get_chunk)
                                : get_bytes(self, key, size, false);
        if (!bytes)
            return false;
        self->sections[i].bytes = bytes;
        self->sections[i].size = size;
        self->sections[i].first_check = first_check;
        self->sections[i].seed = self->version > 1 ? first_seed(name) : first_check;
    }
    return true;
}

static void read_contents(opening *open) {
    segment *self = open->self;
    ld_span contents = get_value(self, CONTENTS_KEY);
    bool is_named = contents.size > 0;
    if (!is_named)
        contents = get_value(self, (ld_span){&(char){VERSION_1_SECTIONS}, 1});
    if (XXH3_64bits(contents.data, contents.size) != self->seal.checksum && !self->is_remains)
        return;
    ld_reader reader = ld_reader_of(contents);
    self->version = is_named ? ld_read_u32(&reader) : 1;
    self->derivation = is_named ? ld_read_u32(&reader) : 1;
    size_t count = is_named ? ld_read_u32(&reader) : VERSION_1_SECTIONS;
    for (size_t i = 0; i < count && !reader.failed; i++) {
        char number = (char)i;
        ld_span name = is_named ? ld_read_sized(&reader) : ld_span_of(version_1_names[i]);
        if (!take_section(open, name, is_named ? name : (ld_span){&number, 1},
                          ld_read_u64(&reader)) &&
            !self->is_remains)
            return;
    }
    self->checksums = ld_read_bytes(&reader, self->check_count * sizeof(uint32_t)).data;
    self->whole = !reader.failed;
}

static void find_sections(void *context) {
    opening *open = context;
    segment *self = open->self;
    /* A map of one byte is rounded up to the data, in place of the size that the writer asked. */
    mdb_env_set_mapsize(self->env, 1);
    open->code = mdb_env_open(self->env, self->path, MDB_NOSUBDIR | MDB_NOLOCK | MDB_RDONLY, 0);
    if (!open->code && !mdb_txn_begin(self->env, NULL, MDB_RDONLY, &self->txn))
        read_contents(open);
}

static bool verify_part(const segment *self, segment_section section, size_t part) {
    size_t index = self->sections[section].first_check + part;
    ld_span bytes = {self->sections[section].bytes, self->sections[section].size};
    bool good = checksum_of(bytes, part, self->sections[section].seed) ==
                ld_load_u32(self->checksums + index * sizeof(uint32_t));
    atomic_store_explicit(&self->verified[index], good, memory_order_relaxed);
    return good;
}

static bool fail_damaged(const char *path, ld_error *error) {
    store_damage_note(path);
    return ld_fail(error, LD_DAMAGED, "the segment %s is damaged; run lodeseek repair", path);
}

/* Whether the section's bytes from `offset` on seem to be these. */
static bool lies_at(const segment *self, segment_section section, uint64_t offset, const char *at,
                    uint64_t size) {
    if (at > self->watch.end || size + SEGMENT_SLACK > (uint64_t)(self->watch.end - at))
        return false;
    /* Either end may be what is damaged. */
    size_t first = offset / CHECKED_BYTES, ends[] = {0, checks_for(size) - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        size_t index = self->sections[section].first_check + first + ends[i];
        if (checksum_of((ld_span){at, size}, ends[i], self->sections[section].seed + first) ==
            ld_load_u32(self->checksums + index * sizeof(uint32_t)))
            return true;
    }
    return false;
}

/* A section's chunks lie in the order in which they were written. */
static const char *search_chunk(segment *self, segment_section section, uint64_t offset,
                                size_t size, const char *after) {
    for (const char *page = after ? after + SEGMENT_CHUNK_BYTES : self->watch.start;
         page < self->watch.end; page += getpagesize())
        if (lies_at(self, section, offset, page, size))
            return page;
    return NULL;
}

/* LMDB puts a small value after its key, and a large one after the header of a page. */
static const char *search_section(segment *self, segment_section section, uint64_t size) {
    if (size > SEGMENT_CHUNK_BYTES)
        return join_chunks(&(opening){self, 0}, section, size, search_chunk);
    const char *end = self->watch.end;
    for (const char *page = self->watch.start; page < end; page += getpagesize())
        if (lies_at(self, section, 0, page + PAGE_HEADER_BYTES, size))
            return page + PAGE_HEADER_BYTES;
    ld_span name = ld_span_of(segment_section_names[section]);
    for (const char *at = self->watch.start;
         (at = memmem(at, (size_t)(end - at), name.data, name.size)); at++)
        if (lies_at(self, section, 0, at + name.size, size))
            return at + name.size;
    return NULL;
}

/* Empty if it fails. Only a shared map can be mapped again. */
static ld_span map_file(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (ld_span){0};
    off_t size = lseek(fd, 0, SEEK_END);
    const char *map =
        size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    close(fd);
    return map == MAP_FAILED ? (ld_span){0} : (ld_span){map, (size_t)size};
}

/* Finds the sections by their checksums, so that damage to LMDB's own pages costs no row. False if
 * it finds no table of them, as in version 1. */
static bool search_file(segment *self) {
    ld_span bytes = self->searched = map_file(self->path);
    ld_span first_name = LD_SPAN("\7summary");
    const char *table =
        bytes.size ? memmem(bytes.data, bytes.size, first_name.data, first_name.size) : NULL;
    if (!table || table - bytes.data < 3 * (ptrdiff_t)sizeof(uint32_t) ||
        ld_load_u32(table - 3 * sizeof(uint32_t)) != SEGMENT_VERSION)
        return false;
    ld_reader reader = ld_reader_of(ld_span_from(bytes, (size_t)(table - bytes.data)));
    uint64_t sizes[SECTION_COUNT] = {0};
    size_t check_count = 0;
    for (uint32_t left = ld_load_u32(table - sizeof(uint32_t)); left && !reader.failed; left--) {
        ld_span name = ld_read_sized(&reader);
        uint64_t size = ld_read_u64(&reader);
        for (int i = 0; i < SECTION_COUNT; i++) {
            if (ld_span_equal(name, ld_span_of(segment_section_names[i]))) {
                sizes[i] = size;
                self->sections[i].first_check = check_count;
                self->sections[i].seed = first_seed(name);
            }
        }
        reader.failed |= size > bytes.size;
        check_count += checks_for(size);
    }
    self->checksums = ld_read_bytes(&reader, check_count * sizeof(uint32_t)).data;
    if (reader.failed)
        return false;
    self->check_count = check_count;
    self->watch.start = bytes.data;
    self->watch.end = bytes.data + bytes.size;
    for (int i = 0; i < SECTION_COUNT; i++) {
        const char *found = sizes[i] ? search_section(self, i, sizes[i]) : NULL;
        if (found) {
            self->sections[i].bytes = found;
            self->sections[i].size = sizes[i];
        }
    }
    return true;
}

static bool read_through_lmdb(segment *self, ld_error *error) {
    struct stat file;
    opening open = {self,
                    stat(self->path, &file) == 0 ? crash_guard_create_env(&self->env) : errno};
    if (open.code == 0 && (self->is_remains || (uint64_t)file.st_size == self->seal.bytes) &&
        crash_guard_header_is_plausible(self->path)) {
        self->modified = file.st_mtim;
        crash_guard_run(find_sections, &open);
    }
    if (open.code == ENOENT)
        return ld_fail(error, LD_NOT_FOUND, "the segment %s is missing", self->path);
    /* LMDB's own codes are negative. */
    if (open.code > 0 && open.code != EINVAL)
        return catalog_fail(error, open.code, "open", self->path);
    return self->whole || fail_damaged(self->path, error);
}

static bool read_file(segment *self, ld_error *error) {
    if (!(self->is_remains && search_file(self)) && !read_through_lmdb(self, error))
        return false;
    if (self->version > SEGMENT_VERSION && !self->is_remains)
        return ld_fail(error, LD_BAD_INPUT, "the segment %s is from a newer lodeseek", self->path);
    self->verified = g_new0(atomic_bool, self->check_count + 1);
    size_t summary_bytes = self->sections[SECTION_SUMMARY].size;
    if (summary_bytes && verify_part(self, SECTION_SUMMARY, 0))
        memcpy(&self->summary, self->sections[SECTION_SUMMARY].bytes,
               MIN(summary_bytes, sizeof self->summary));
    else if (self->is_remains)
        self->summary.rows = self->sections[SECTION_ROW_FLAGS].size;
    else if (summary_bytes)
        return fail_damaged(self->path, error);
    return true;
}

static segment *open_file(const char *path, segment_seal seal, bool is_remains, ld_error *error) {
    segment *self = g_atomic_rc_box_new0(segment);
    self->watch.path = self->path = g_strdup(path);
    self->seal = seal;
    self->is_remains = is_remains;
    self->trusted_since_us = g_get_monotonic_time();
    for (int i = 0; i < SECTION_COUNT; i++) {
        static const char nothing[SEGMENT_SLACK];
        self->sections[i].bytes = nothing;
    }
    if (!read_file(self, error)) {
        segment_release(self);
        return NULL;
    }
    crash_guard_add(&self->watch);
    return self;
}

segment *segment_open(const char *path, segment_seal seal, ld_error *error) {
    return open_file(path, seal, false, error);
}

segment *segment_open_remains(const char *path, ld_error *error) {
    return open_file(path, (segment_seal){0}, true, error);
}

bool segment_is_of_format_1(const segment *self) {
    return self->version == 1;
}

bool segment_is_outdated(const segment *self) {
    return self->derivation != SEGMENT_DERIVATION;
}

static void close_file(void *memory) {
    segment *self = memory;
    crash_guard_remove(&self->watch);
    for (crash_guard_watch *map = self->joined; map < self->joined + SECTION_COUNT; map++) {
        g_free((void *)self->sections[map - self->joined].chunks);
        if (!map->start)
            continue;
        crash_guard_remove(map);
        munmap((void *)map->start, (size_t)(map->end - map->start));
    }
    if (self->txn)
        mdb_txn_abort(self->txn);
    if (self->env)
        mdb_env_close(self->env);
    if (self->searched.size)
        munmap((void *)self->searched.data, self->searched.size);
    ZSTD_freeDDict(self->row_dictionary);
    g_free(self->verified);
    g_free(self->path);
}

segment *segment_retain(segment *self) {
    return g_atomic_rc_box_acquire(self);
}

void segment_release(segment *self) {
    g_atomic_rc_box_release_full(self, close_file);
}

const char *segment_name(const segment *self) {
    return strrchr(self->path, '/') + 1;
}

const char *segment_path(const segment *self) {
    return self->path;
}

uint64_t segment_file_bytes(const segment *self) {
    return self->seal.bytes;
}

segment_seal segment_seal_of(const segment *self) {
    return self->seal;
}

segment_summary segment_summarise(const segment *self) {
    return self->summary;
}

size_t segment_section_size(const segment *self, segment_section section) {
    return self->sections[section].size;
}

void segment_mark_damaged(const segment *self) {
    if (!ld_damage_check(NULL))
        return;
    ld_error cause;
    fail_damaged(self->path, &cause);
    ld_damage_mark(&cause);
}

G_GNUC_NO_INLINE static const char *verified_bytes(const segment *self, segment_section section,
                                                   uint64_t offset, uint64_t size) {
    uint64_t total = self->sections[section].size;
    bool good = offset <= total && size <= total - offset;
    const atomic_bool *verified = self->verified + self->sections[section].first_check;
    for (size_t part = offset / CHECKED_BYTES; good && part < checks_for(offset + size); part++)
        good = atomic_load_explicit(&verified[part], memory_order_relaxed) ||
               verify_part(self, section, part);
    if (good)
        return self->sections[section].bytes + offset;
    segment_mark_damaged(self);
    return NULL;
}

const char *segment_bytes(const segment *self, segment_section section, uint64_t offset,
                          uint64_t size) {
    uint64_t total = self->sections[section].size;
    const atomic_bool *verified = self->verified + self->sections[section].first_check;
    if (G_LIKELY(offset < total && size - 1 < MIN(total - offset, CHECKED_BYTES) &&
                 atomic_load_explicit(&verified[offset / CHECKED_BYTES], memory_order_relaxed) &&
                 atomic_load_explicit(&verified[(offset + size - 1) / CHECKED_BYTES],
                                      memory_order_relaxed)))
        return self->sections[section].bytes + offset;
    return verified_bytes(self, section, offset, size);
}

ld_span segment_range_read(segment_range range) {
    const char *bytes =
        range.size ? segment_bytes(range.segment, range.section, range.offset, range.size) : NULL;
    return bytes ? (ld_span){bytes, range.size} : LD_SPAN("");
}

bool segment_verify(const segment *self, ld_error *error) {
    for (int section = 0; section < SECTION_COUNT; section++)
        for (size_t part = 0; part < checks_for(self->sections[section].size); part++)
            if (!verify_part(self, section, part))
                return fail_damaged(self->path, error);
    return true;
}

void segment_discard(segment_range range) {
    const segment *self = range.segment;
    uint64_t total = self->sections[range.section].size, page = (uint64_t)getpagesize();
    uint64_t from = checks_for(range.offset) * CHECKED_BYTES;
    uint64_t end = MIN(range.offset + range.size, total) / CHECKED_BYTES * CHECKED_BYTES;
    int fd = end > from + 2 * page ? open(self->path, O_WRONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    for (uint64_t next; from < end; from = next) {
        uint64_t start = from - from % SEGMENT_CHUNK_BYTES;
        next = MIN(start + SEGMENT_CHUNK_BYTES, end);
        const char *const *chunks = self->sections[range.section].chunks;
        const char *bytes =
            chunks ? chunks[start / SEGMENT_CHUNK_BYTES] : self->sections[range.section].bytes;
        /* Each of LMDB's pages starts with its number, and a chunk lies one page after that. */
        size_t lead = chunks ? page : PAGE_HEADER_BYTES;
        uint64_t base = ld_load_u64(bytes - lead) * page + lead;
        if (fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(base + from - start),
                      (off_t)(next - from)) != 0)
            break;
    }
    close(fd);
}

void segment_recheck(segment *self) {
    int fd = -1;
    struct stat file;
    if (mdb_env_get_fd(self->env, &fd) || fstat(fd, &file) != 0)
        return;
    int64_t now = g_get_monotonic_time();
    if (file.st_mtim.tv_sec == self->modified.tv_sec &&
        file.st_mtim.tv_nsec == self->modified.tv_nsec && now - self->trusted_since_us < TRUSTED_US)
        return;
    self->modified = file.st_mtim;
    self->trusted_since_us = now;
    for (size_t i = 0; i < self->check_count; i++)
        atomic_store_explicit(&self->verified[i], false, memory_order_relaxed);
}

const ZSTD_DDict *segment_row_dictionary(segment *self) {
    ZSTD_DDict *ready = self->row_dictionary;
    if (ready)
        return ready;
    ld_span bytes = segment_range_read(segment_whole(self, SECTION_ROW_DICTIONARY));
    ZSTD_DDict *made = bytes.size ? ZSTD_createDDict(bytes.data, bytes.size) : NULL;
    if (!made || atomic_compare_exchange_strong(&self->row_dictionary, &ready, made))
        return made;
    ZSTD_freeDDict(made);
    return ready;
}
