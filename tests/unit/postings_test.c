/* Random lists, of every density and width, read back through a segment on both paths. */
#include "base/files.h"
#include "index/postings/cursor.h"
#include "store/segment_writer.h"

enum {
    MOST_DOCS = 700,
    MOST_FREQUENCY = 9
};

typedef struct {
    uint32_t count;
    bool is_word;
    uint32_t docs[MOST_DOCS], frequencies[MOST_DOCS], gaps[MOST_DOCS * MOST_FREQUENCY];
    uint8_t impacts[MOST_DOCS];
    segment_range stored;
} sample;

static uint32_t random_bits(GRand *random, unsigned width) {
    return width ? g_rand_int(random) >> (32 - width) : 0;
}

static void make_sample(GRand *random, unsigned width, sample *list) {
    static const uint32_t counts[] = {1, 2, 9, 127, 128, 129, 256, 257, MOST_DOCS};
    uint32_t wanted = counts[g_rand_int_range(random, 0, G_N_ELEMENTS(counts))];
    list->is_word = g_rand_boolean(random);
    uint32_t most_frequency = g_rand_boolean(random) ? 1 : MOST_FREQUENCY, *gap = list->gaps;
    unsigned usual = width > 20 || g_rand_boolean(random) ? g_rand_int(random) % 9 : width;
    int impacts = g_rand_boolean(random) ? IMPACT_CODES : 1;
    for (uint64_t doc = random_bits(random, MIN(width, 30));
         doc < INT32_MAX && list->count < wanted;
         doc += 1 + (uint64_t)random_bits(random, list->count % 50 ? usual : width)) {
        list->docs[list->count] = (uint32_t)doc;
        list->impacts[list->count] = (width + g_rand_int_range(random, 0, impacts)) % IMPACT_CODES;
        list->frequencies[list->count] = 1 + g_rand_int(random) % most_frequency;
        for (uint32_t i = list->frequencies[list->count++]; i; i--)
            *gap++ = random_bits(random, width);
    }
}

static void check_blocks(const sample *list, postings_cursor *cursor) {
    const uint32_t *gap = list->gaps;
    uint32_t index = 0;
    for (uint32_t block = 0; postings_open_block(cursor, block); block++) {
        uint8_t largest = 0;
        for (uint32_t slot = 0; slot < cursor->size; slot++, index++) {
            g_assert_cmpuint(postings_docs(cursor)[slot], ==, list->docs[index]);
            if (!list->is_word)
                continue;
            uint8_t impacts[POSTINGS_BLOCK], impact = impact_levels[list->impacts[index]];
            postings_impacts(cursor, impacts);
            g_assert_cmpuint(impacts[slot], ==, impact);
            g_assert_cmpuint(postings_impact_at(cursor->impact_codes, slot), ==, impact);
            largest = MAX(largest, impact);
            postings_positions positions = postings_positions_at(cursor, slot);
            for (uint32_t i = 0, expected = 0; i < list->frequencies[index]; i++) {
                g_assert_true(postings_next_position(&positions));
                g_assert_cmpuint(positions.position, ==, expected += *gap++);
            }
            g_assert_false(postings_next_position(&positions));
        }
        if (list->is_word)
            g_assert_cmpuint(postings_block_impacts(cursor)[block], ==, largest);
    }
    g_assert_cmpuint(index, ==, list->count);
}

/* From the end backwards, since a cursor may move either way. */
static void check_finding(const sample *list, postings_cursor *cursor) {
    for (uint32_t index = list->count; index--;) {
        uint32_t doc = list->docs[index];
        postings_hit hit;
        g_assert_cmpuint(postings_find(cursor, &doc, 1, &hit).found, ==, 1);
        g_assert_cmpuint(cursor->block * POSTINGS_BLOCK + hit.slot, ==, index);
        if (doc-- && (!index || list->docs[index - 1] != doc)) {
            postings_found step = postings_find(cursor, &doc, 1, &hit);
            g_assert_true(step.taken == 1 && step.found == 0);
        }
    }
    uint32_t beyond = list->docs[list->count - 1] + 1;
    g_assert_cmpuint(postings_find(cursor, &beyond, 1, &(postings_hit){0}).taken, ==, 0);
}

static void check_sample(const sample *list) {
    postings_cursor cursor;
    postings_open(&cursor, list->stored, list->count, list->is_word);
    check_blocks(list, &cursor);
    check_finding(list, &cursor);
    uint32_t docs[MOST_DOCS];
    if (!list->is_word) {
        g_assert_true(postings_decode(list->stored, list->count, docs));
        g_assert_cmpmem(docs, list->count * sizeof *docs, list->docs, list->count * sizeof *docs);
    }
    g_assert_true(ld_damage_check(NULL));

    segment_range cut = segment_range_part(list->stored, 0, list->stored.size - 1);
    if (!list->is_word) {
        g_assert_false(postings_decode(cut, list->count, docs));
        g_assert_false(ld_damage_check(NULL));
        ld_damage_forget();
    }
}

static void test_round_trip(void) {
    enum {
        SAMPLES = 33 * 20
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree sample *lists = g_new0(sample, SAMPLES);
    g_autofree char *folder = g_dir_make_tmp("postings-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "segment", NULL);
    g_autoptr(segment_writer) writer = segment_writer_new(path);
    ld_buf *out = &segment_writer_section(writer, SECTION_TERMS)->bytes;
    for (sample *list = lists; list < lists + SAMPLES; list++) {
        make_sample(random, (unsigned)(list - lists) % 33, list);
        postings_list plain = {.count = list->count, .docs = list->docs};
        postings_list word = {list->count, list->docs, list->impacts, list->frequencies,
                              list->gaps};
        size_t start = out->size;
        postings_encode(list->is_word ? &word : &plain, out);
        list->stored = (segment_range){NULL, SECTION_TERMS, start, out->size - start};
    }
    segment *file = segment_writer_finish(writer, true, NULL);
    g_assert_nonnull(file);
    for (int portable = 0; portable < 2; portable++) {
        postings_kernels_force_portable(portable);
        for (sample *list = lists; list < lists + SAMPLES; list++) {
            list->stored.segment = file;
            check_sample(list);
        }
    }
    segment_release(file);
    g_assert_true(ld_remove_tree(folder, NULL));
}

static void test_docs_out_of_order(void) {
    const char bits[8] = {1};
    const uint32_t docs[] = {100, 3};
    postings_hit hits[G_N_ELEMENTS(docs)];
    postings_found found = postings_kernels_get()->find_in_bitmap(bits, 100, 107, docs, 2, hits);
    g_assert_true(found.taken == 1 && found.found == 1);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/postings/round-trip", test_round_trip);
    g_test_add_func("/postings/docs-out-of-order", test_docs_out_of_order);
    return g_test_run();
}
