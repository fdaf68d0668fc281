/* The sort, the table, the dictionary and the catalog, each against a sorted array of the same
 * random keys. */
#include "base/files.h"
#include "base/table.h"
#include "store/commit.h"
#include "store/dictionary.h"
#include "store/internal.h"

/* Keys that share long beginnings, hold NULs, end in digits, and reach past every inline limit. */
static GBytes *random_key(GRand *random) {
    static const size_t lengths[] = {0, 3, 14, 30, 250, 600};
    size_t shared = lengths[g_rand_int_range(random, 0, G_N_ELEMENTS(lengths))];
    bool has_digits = g_rand_int_range(random, 0, 4) == 0;
    size_t size = shared + (size_t)g_rand_int_range(random, 1, has_digits ? 600 : 20);
    char *text = g_strnfill(size, 'k');
    for (size_t i = shared; i < size; i++)
        text[i] = has_digits ? "0123456789abcdef"[g_rand_int_range(random, 0, 16)]
                             : "\0a\xff"[g_rand_int_range(random, 0, 3)];
    return g_bytes_new_take(text, size);
}

static ld_span span_of(GBytes *bytes) {
    return (ld_span){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

typedef struct {
    char *data;
    store *target;
    GRand *random;
    GTree *keys;
    ld_table table;
} fixture;

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return g_bytes_compare(a, b);
}

static void set_up(fixture *self, G_GNUC_UNUSED const void *unused) {
    self->data = g_dir_make_tmp("lodeseek-XXXXXX", NULL);
    self->target = store_open(self->data, "default", STORE_CREATE, NULL);
    self->random = g_rand_new_with_seed(7);
    self->keys = g_tree_new_full(compare_keys, NULL, (GDestroyNotify)g_bytes_unref, NULL);
    self->table = LD_TABLE_OF(uint32_t);
    for (int i = 0; i < 5000; i++) {
        GBytes *key = random_key(self->random);
        ld_table_add(&self->table, span_of(key));
        g_tree_insert(self->keys, key, NULL);
    }
    ld_table_sort(&self->table);
}

static void tear_down(fixture *self, G_GNUC_UNUSED const void *unused) {
    store_close(self->target);
    g_assert_true(ld_remove_tree(self->data, NULL));
    g_free(self->data);
    g_rand_free(self->random);
    g_tree_unref(self->keys);
    ld_table_free(&self->table);
}

static ld_span key_at(const fixture *self, size_t index) {
    return ld_table_text(&self->table, ld_table_record_at(&self->table, index));
}

static void test_table_sorts(fixture *self, G_GNUC_UNUSED const void *unused) {
    size_t index = 0;
    for (GTreeNode *node = g_tree_node_first(self->keys); node; node = g_tree_node_next(node))
        g_assert_true(ld_span_equal(key_at(self, index++), span_of(g_tree_node_key(node))));
    ld_table_add(&self->table, key_at(self, 0));
    g_assert_cmpuint(ld_table_count(&self->table), ==, index);
}

static void test_dictionary_seeks(fixture *self, const void *given) {
    segment_section section = *(const segment_section *)given;
    g_autoptr(store_work) work = store_work_new(self->target, NULL);
    g_autoptr(segment_writer) out = store_work_begin(work);
    dictionary_writer writer = dictionary_start(out, section);
    for (uint32_t i = 0; i < ld_table_count(&self->table); i++) {
        if (writer.shape == DICTIONARY_WITH_DATA)
            ld_buf_put_span(&writer.data->bytes, key_at(self, i));
        dictionary_add(&writer, key_at(self, i), i % 7);
    }
    dictionary_finish(&writer);
    segment *file = segment_writer_finish(out, true, NULL);
    g_auto(dictionary_cursor) cursor;
    dictionary_open(&cursor, file, section);
    for (int i = 0; i < 5000; i++) {
        g_autoptr(GBytes) wanted = random_key(self->random);
        GTreeNode *node = g_tree_lower_bound(self->keys, wanted);
        g_assert_cmpint(dictionary_seek(&cursor, span_of(wanted)), ==, node != NULL);
        if (!node)
            continue;
        g_assert_true(ld_span_equal(cursor.key, span_of(g_tree_node_key(node))));
        if (writer.shape == DICTIONARY_WITH_DATA)
            g_assert_true(ld_span_equal(cursor.key, segment_range_read(cursor.data)));
        g_assert_cmpuint(cursor.count, ==,
                         writer.shape == DICTIONARY_OF_KEYS ? 0 : cursor.ordinal % 7);
        uint32_t near = cursor.ordinal + (uint32_t)g_rand_int_range(self->random, 0, 400);
        near = MIN(near, cursor.key_count - 1);
        g_assert_true(dictionary_find(&cursor, key_at(self, near)));
        g_assert_cmpuint(cursor.ordinal, ==, near);
    }
    g_assert_true(ld_damage_check(NULL));
    segment_release(file);
}

static void expect_keys_repeated(const fixture *self, segment *file, uint64_t size) {
    ld_span bytes = segment_range_read(segment_whole(file, SECTION_TERMS));
    g_assert_cmpuint(bytes.size, ==, size);
    for (size_t i = 0; bytes.size; i = (i + 1) % ld_table_count(&self->table)) {
        g_assert_true(ld_span_starts(bytes, key_at(self, i)));
        bytes = ld_span_from(bytes, key_at(self, i).size);
    }
    segment_release(file);
}

static void test_chunks_read_as_one(fixture *self, G_GNUC_UNUSED const void *unused) {
    g_autoptr(store_work) work = store_work_new(self->target, NULL);
    g_autoptr(segment_writer) out = store_work_begin(work);
    segment_stream *spool = segment_writer_spool(out);
    for (size_t i = 0; segment_stream_size(spool) < 2 * SEGMENT_CHUNK_BYTES + 5000; i++)
        segment_stream_put(spool, key_at(self, i % ld_table_count(&self->table)));
    uint64_t size = segment_stream_size(spool);
    segment_stream_put_spool(segment_writer_section(out, SECTION_TERMS), spool);
    segment *file = segment_writer_finish(out, true, NULL);
    expect_keys_repeated(self, segment_open_remains(segment_path(file), NULL), size);
    expect_keys_repeated(self, segment_retain(file), size);

    /* Only what was discarded is lost. */
    uint64_t end = SEGMENT_CHUNK_BYTES + 100000;
    segment_discard((segment_range){file, SECTION_TERMS, 50000, end - 50000});
    segment *again = segment_open(segment_path(file), segment_seal_of(file), NULL);
    g_assert_nonnull(segment_bytes(again, SECTION_TERMS, 0, 50000));
    g_assert_nonnull(segment_bytes(again, SECTION_TERMS, end, size - end));
    segment_release(again);
    segment_release(file);
}

static bool take_one(void *last, ld_span key, ld_span value) {
    g_assert_true(ld_span_equal(key, value));
    ((ld_buf *)last)->size = 0;
    ld_buf_put_span(last, key);
    return false;
}

static void test_catalog_pages_long_keys(fixture *self, G_GNUC_UNUSED const void *unused) {
    g_autoptr(catalog_txn) txn = catalog_write(self->target, NULL);
    for (size_t i = 0; i < ld_table_count(&self->table); i++)
        catalog_put(txn, "test", key_at(self, i), key_at(self, i));
    catalog_put(txn, "tests", LD_SPAN("other"), LD_SPAN("table"));
    g_auto(ld_buf) last = {0};
    for (size_t i = 0; i < ld_table_count(&self->table); i++) {
        g_autoptr(GBytes) after = g_bytes_new(last.data, last.size);
        catalog_scan(txn, "test", LD_SPAN(""), span_of(after), take_one, &last);
        g_autoptr(GBytes) seen = g_bytes_new(last.data, last.size);
        g_assert_true(g_tree_remove(self->keys, seen));
    }
    g_assert_cmpint(g_tree_nnodes(self->keys), ==, 0);
}

int main(int argc, char **argv) {
    static const segment_section sections[] = {SECTION_TERMS, SECTION_LITERALS, SECTION_SUBJECTS};
    g_test_init(&argc, &argv, NULL);
    g_test_add("/table/sorts", fixture, NULL, set_up, test_table_sorts, tear_down);
    g_test_add("/dictionary/terms", fixture, &sections[0], set_up, test_dictionary_seeks,
               tear_down);
    g_test_add("/dictionary/literals", fixture, &sections[1], set_up, test_dictionary_seeks,
               tear_down);
    g_test_add("/dictionary/subjects", fixture, &sections[2], set_up, test_dictionary_seeks,
               tear_down);
    g_test_add("/segment/chunks", fixture, NULL, set_up, test_chunks_read_as_one, tear_down);
    g_test_add("/catalog/pages-long-keys", fixture, NULL, set_up, test_catalog_pages_long_keys,
               tear_down);
    return g_test_run();
}
