/* A run's file holds blocks, then the u32 size and text of each one's first subject, then a Bloom
 * filter of all its subjects. A block is the u32 size of its groups, and their u32 size and bytes
 * under LZ4, or as they are if the two sizes are equal. */
#include "index/write/run.h"

#include "base/files.h"

#include <lz4.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    BLOCK_BYTES = 16 << 10,
    PLAIN_BLOCK_BYTES = 2 << 10, /* a seek walks a block, and only compression needs large ones */
    WRITE_BYTES = 256 << 10,
    FILTER_BITS_PER_GROUP = 12
};
/* Groups lie in memory in the order they came, so reading them sorted misses the cache. */
enum {
    PREFETCH_GROUPS = 8
};

static size_t item_count(const run *self) {
    return LD_BUF_COUNT(&self->items, ld_sort_item);
}

static const char *item_at(const run *self, size_t index) {
    const ld_sort_item *items = LD_BUF_ITEMS(&self->items, ld_sort_item);
    if (index + PREFETCH_GROUPS < item_count(self))
        for (size_t line = 0; line < 4; line++)
            __builtin_prefetch((const char *)items[index + PREFETCH_GROUPS].value + 64 * line);
    return index < item_count(self) ? items[index].value : NULL;
}

void run_free(run *self) {
    ld_buf_free(&self->groups);
    ld_buf_free(&self->items);
    ld_buf_free(&self->own_filter);
    ld_buf_free(&self->block_offsets);
    if (self->file.size)
        munmap((void *)self->file.data, self->file.size);
    *self = (run){0};
}

uint64_t run_hash(ld_span subject) {
    return XXH3_64bits(subject.data, subject.size);
}

/* All of a subject's bits lie in one word, so a test costs one cache miss. */
static size_t filter_word(uint64_t hash, size_t filter_bytes) {
    return (hash >> 32) * (filter_bytes / sizeof(uint64_t)) >> 32;
}

static uint64_t filter_bits(uint64_t hash) {
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 30; shift += 6)
        bits |= (uint64_t)1 << (hash >> shift & 63);
    return bits;
}

void run_sort(run *self) {
    ld_sort_item *items = LD_BUF_ITEMS(&self->items, ld_sort_item);
    size_t count = item_count(self);
    size_t filter_bytes = (count * FILTER_BITS_PER_GROUP / 64 + 1) * sizeof(uint64_t);
    self->own_filter.size = 0;
    uint64_t *filter = memset(ld_buf_extend(&self->own_filter, filter_bytes), 0, filter_bytes);
    for (size_t i = 0; i < count; i++) {
        items[i].value = self->groups.data + items[i].key;
        uint64_t hash = run_hash(group_subject(items[i].value));
        filter[filter_word(hash, filter_bytes)] |= filter_bits(hash);
    }
    self->filter = ld_buf_span(&self->own_filter);
    ld_sort_by_text(items, count);
}

bool run_may_have(const run *self, uint64_t hash) {
    const char *word = self->filter.data + filter_word(hash, self->filter.size) * sizeof(uint64_t);
    return (~ld_load_u64(word) & filter_bits(hash)) == 0;
}

static void put_block(ld_buf *out, ld_span groups, bool compress) {
    ld_buf_put_u32(out, (uint32_t)groups.size);
    char *packed = ld_buf_reserve(out, sizeof(uint32_t) + groups.size) + sizeof(uint32_t);
    int size =
        compress ? LZ4_compress_default(groups.data, packed, (int)groups.size, (int)groups.size - 1)
                 : 0;
    if (!size)
        memcpy(packed, groups.data, (size_t)(size = (int)groups.size));
    ld_buf_put_u32(out, (uint32_t)size);
    out->size += (size_t)size;
}

static bool write_file(const run *self, bool compress, int fd, run *spilled, ld_error *error) {
    g_auto(ld_buf) block = {0};
    g_auto(ld_buf) out = {0};
    g_auto(ld_buf) marks = {0};
    size_t written = 0;
    for (size_t i = 0; i < item_count(self); i++) {
        const char *group = item_at(self, i);
        ld_buf_put(&block, group, group_size(group));
        bool is_last = i + 1 == item_count(self);
        if (block.size >= (compress ? BLOCK_BYTES : PLAIN_BLOCK_BYTES) || is_last) {
            ld_buf_put_u64(&spilled->block_offsets, written + out.size);
            ld_buf_put_u64(&spilled->block_offsets, marks.size);
            ld_buf_put(&marks, block.data, sizeof(uint32_t) + group_subject(block.data).size);
            put_block(&out, ld_buf_span(&block), compress);
            block.size = 0;
        }
        if (is_last) {
            ld_buf_put_span(&out, ld_buf_span(&marks));
            ld_buf_put_span(&out, self->filter);
        }
        if (out.size >= WRITE_BYTES || is_last) {
            if (!ld_write_all(fd, ld_buf_span(&out), "a scratch file", error))
                return false;
            written += out.size;
            out.size = 0;
        }
    }
    /* Only a writable map can give room back. */
    const char *map = mmap(NULL, written, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (map == MAP_FAILED)
        return ld_fail_errno(error, "cannot map a scratch file");
    spilled->file = (ld_span){map, written};
    spilled->filter = ld_span_from(spilled->file, written - self->filter.size);
    spilled->marks = spilled->filter.data - marks.size;
    return true;
}

bool run_spill(const run *self, bool compress, store_work *work, run *spilled, ld_error *error) {
    *spilled = (run){.bytes = self->bytes};
    int fd = store_work_scratch(work, error);
    if (fd < 0)
        return false;
    bool written = write_file(self, compress, fd, spilled, error);
    close(fd);
    return written;
}

size_t run_mark_count(const run *self) {
    return self->file.size ? LD_BUF_COUNT(&self->block_offsets, uint64_t) / 2 : item_count(self);
}

ld_span run_mark(const run *self, size_t index) {
    if (self->file.size)
        return group_subject(self->marks +
                             LD_BUF_ITEMS(&self->block_offsets, uint64_t)[2 * index + 1]);
    return group_subject(LD_BUF_ITEMS(&self->items, ld_sort_item)[index].value);
}

static const char *block_start(const run *self, size_t index) {
    return self->file.data + LD_BUF_ITEMS(&self->block_offsets, uint64_t)[2 * index];
}

/* The last mark below the subject, since its groups may begin before a mark that equals it. */
static size_t mark_before(const run *self, ld_span subject) {
    size_t low = 0;
    for (size_t count = run_mark_count(self); count > 1; count -= count / 2)
        if (ld_span_compare(run_mark(self, low + count / 2), subject) < 0)
            low += count / 2;
    return low;
}

void run_discard(const run *self, ld_span first, ld_span last) {
    /* A reader of earlier subjects looks one group past them, which may be in the next block. */
    size_t from = mark_before(self, first) + 2, to = mark_before(self, last);
    if (!self->file.size || from >= to)
        return;
    uintptr_t page = (uintptr_t)getpagesize();
    const char *start = block_start(self, from), *end = block_start(self, to);
    start += -(uintptr_t)start % page;
    end -= (uintptr_t)end % page;
    if (start < end)
        madvise((void *)start, (size_t)(end - start), MADV_REMOVE);
}

static const char *block_at(run_cursor *cursor, size_t index) {
    if (index >= run_mark_count(cursor->run))
        return NULL;
    if (index != cursor->index || !cursor->block.size) {
        const char *start = block_start(cursor->run, index);
        uint32_t size = ld_load_u32(start);
        ld_span packed = ld_sort_text(start + sizeof size);
        cursor->block = packed;
        if (packed.size < size) {
            cursor->unpacked.size = 0;
            char *groups = ld_buf_extend(&cursor->unpacked, size);
            if (LZ4_decompress_safe(packed.data, groups, (int)packed.size, (int)size) != (int)size)
                g_error("a scratch file did not read back as it was written");
            cursor->block = (ld_span){groups, size};
        }
        cursor->index = index;
    }
    return cursor->block.data;
}

void run_next(run_cursor *cursor) {
    if (!cursor->run->file.size) {
        cursor->group = item_at(cursor->run, ++cursor->index);
        return;
    }
    cursor->group += group_size(cursor->group);
    /* With many runs open the processor loses track of which to fetch ahead. */
    for (size_t line = 0; line < 4; line++)
        __builtin_prefetch(cursor->group + 512 + 64 * line);
    if (cursor->group == cursor->block.data + cursor->block.size)
        cursor->group = block_at(cursor, cursor->index + 1);
}

void run_seek(run_cursor *cursor, ld_span subject) {
    size_t low = mark_before(cursor->run, subject);
    if (cursor->run->file.size)
        cursor->group = block_at(cursor, low);
    else
        cursor->group = item_at(cursor->run, cursor->index = low);
    while (cursor->group && ld_span_compare(group_subject(cursor->group), subject) < 0)
        run_next(cursor);
}
