/* A store that was changed many times and then merged has, byte for byte, the index of one that
 * loaded its statements at once, in memory. */
#include "base/files.h"
#include "index/column.h"
#include "index/objects.h"
#include "index/upkeep.h"

enum {
    SOURCES = 5,
    STEPS = 9,
    SEEDS = 6
};

#define E "http://example.org/"

typedef struct {
    char *data;
    store *target;
    index_options options;
    int entities;
    guint32 versions[SOURCES]; /* the seed of each source's statements; 0 if it is absent */
} subject_store;

/* Low numbers are the most common, and high ones come and go with their source. */
static int skewed(GRand *random, int count) {
    return g_rand_int_range(random, 0, g_rand_int_range(random, 0, count) + 1);
}

/* Even sources have subjects of their own, as a load's segments do. */
static char *random_node(GRand *random, int entities, int source) {
    int number = g_rand_int_range(random, 0, entities);
    if (g_rand_int_range(random, 0, 12) == 0)
        return g_strdup_printf("_:%032xb%d", source, number % 20);
    return g_strdup_printf(E "%d/thing_w%d", source % 2 ? 1 : source, number);
}

static char *random_words(GRand *random, int count) {
    GString *text = g_string_new("");
    while (count--)
        g_string_append_printf(text, "word%d%s", skewed(random, 400), count ? " " : "s");
    return g_string_free(text, FALSE);
}

static char *random_literal(GRand *random, const char **tag) {
    static const char *const tags[] = {"", "", "@en", "@de", LD_XSD "integer", E "unit"};
    *tag = tags[skewed(random, G_N_ELEMENTS(tags))];
    switch (g_rand_int_range(random, 0, 6)) {
    case 0:
        return g_strdup_printf("%0*d", g_rand_int_range(random, 1, 4), skewed(random, 90) - 9);
    case 1:
        return g_strdup_printf("19%02d-01-0%d", skewed(random, 99), g_rand_int_range(random, 1, 9));
    case 2:
        return random_words(random, g_rand_int_range(random, 10, skewed(random, 200) ? 30 : 2000));
    default:
        return random_words(random, skewed(random, 4));
    }
}

static void feed_statement(const subject_store *self, index_feed *feed, uint32_t slot,
                           GRand *random, int source) {
    g_autofree char *subject = random_node(random, self->entities, source);
    g_autofree char *property = g_strdup_printf(E "p%d", skewed(random, skewed(random, 60) + 1));
    g_autofree char *graph = g_strdup_printf(E "graph%d", skewed(random, 30));
    g_autofree char *object = NULL;
    const char *predicate = property, *tag = "";
    int kind = g_rand_int_range(random, 0, 20);
    if (kind == 9) {
        object = g_strdup_printf("%d %d", skewed(random, 90), skewed(random, 300) - 150);
        predicate = "http://www.georss.org/georss/point";
    } else if (kind < 10) {
        object = random_literal(random, &tag);
        predicate = kind < 2 ? LD_RDFS "label" : predicate;
    } else if (kind < 13) {
        object = g_strdup_printf(E "Class%d", skewed(random, skewed(random, 60) + 1));
        predicate = kind < 12 || skewed(random, 30) ? LD_RDF "type" : LD_RDFS "subClassOf";
    } else {
        object = random_node(random, self->entities, g_rand_int_range(random, 0, SOURCES));
        predicate = kind == 13 ? LD_OWL "sameAs" : predicate;
        if (object[0] == '_')
            object[33] = (char)('0' + source);
    }
    ld_quad quad = {ld_span_of(subject),
                    ld_span_of(predicate),
                    {ld_span_of(object), ld_span_of(tag), kind < 10},
                    ld_span_of(g_rand_int_range(random, 0, 9) ? "" : graph)};
    g_assert_true(index_feed_add(feed, slot, &quad, NULL));
}

static index_change *change_of(const subject_store *self, int first, int end) {
    index_change *change = index_change_new(self->target, &self->options, NULL);
    for (int source = first; source < end; source++) {
        g_autofree char *url = g_strdup_printf("http://site%d.example/%d", source % 2, source);
        guint32 version = self->versions[source];
        uint32_t slot = index_change_add(change, ld_span_of(url),
                                         version ? INDEX_REPLACE : INDEX_REMOVE, g_get_real_time());
        g_autoptr(GRand) random = g_rand_new_with_seed(version);
        for (int left = version ? 3 * self->entities : 0; left; left--)
            feed_statement(self, index_change_feed(change, 0), slot, random, source);
    }
    return change;
}

static void *commit(void *change) {
    ld_error error = {0};
    index_change_commit(change, NULL, NULL, &error);
    g_assert_cmpstr(error.message, ==, "");
    index_change_free(change);
    return NULL;
}

static void load(const subject_store *self, int first, int end) {
    commit(change_of(self, first, end));
}

static subject_store store_new(int entities, size_t memory, unsigned threads) {
    subject_store self = {.data = g_dir_make_tmp("lodeseek-XXXXXX", NULL),
                          .options = {.memory = memory, .threads = threads},
                          .entities = entities};
    self.target = store_open(self.data, "default", STORE_CREATE, NULL);
    return self;
}

static void store_remove(subject_store *self) {
    store_close(self->target);
    g_assert_true(ld_remove_tree(self->data, NULL));
    g_free(self->data);
}

static void describe_rows(const store_view *view, ld_buf *out) {
    g_autoptr(row_reader) rows = row_reader_new();
    for (uint32_t doc = 0; doc < view->row_count; doc++) {
        const row_header *header = row_open(rows, view->segment, doc);
        ld_buf_put(out, header,
                   offsetof(row_header, sources) + header->source_count * sizeof(uint32_t));
        for (const row_entry *entry; (entry = row_next_entry(rows));) {
            ld_buf_put(out, entry, sizeof *entry);
            if (entry->kind == ROW_TEXT)
                ld_buf_put_span(out, row_entry_literal(rows).text);
        }
    }
}

/* Blocks of rows may be cut in other places, and ranks are added up in another order. */
static void expect_same(const store_snapshot *merged, const store_snapshot *fresh) {
    g_assert_cmpuint(merged->view_count, ==, 1);
    g_assert_cmpuint(fresh->view_count, ==, 1);
    const segment *found = merged->views[0].segment, *expected = fresh->views[0].segment;
    g_assert_cmpuint(segment_summarise(found).statements, ==,
                     segment_summarise(expected).statements);
    for (segment_section section = 0; section < SECTION_COUNT; section++) {
        if (section == SECTION_SUMMARY || section == SECTION_RANKS ||
            (section >= SECTION_ROW_BLOCKS && section <= SECTION_ROW_DICTIONARY))
            continue;
        if (!ld_span_equal(segment_range_read(segment_whole(found, section)),
                           segment_range_read(segment_whole(expected, section))))
            g_error("section %d differs", section);
    }
    g_auto(ld_buf) found_rows = {0};
    g_auto(ld_buf) expected_rows = {0};
    describe_rows(merged->views, &found_rows);
    describe_rows(fresh->views, &expected_rows);
    g_assert_cmpmem(found_rows.data, found_rows.size, expected_rows.data, expected_rows.size);
}

/* Every stated triple of a row is in its column, under the id that its term is found by. */
static void expect_columns_fit_rows(const store_view *view) {
    g_auto(object_reader) objects;
    objects_open(&objects, view->segment);
    g_autoptr(row_reader) rows = row_reader_new();
    for (uint32_t doc = 0; doc < view->row_count; doc += 1 + view->row_count / 500) {
        uint32_t stated = row_open(rows, view->segment, doc)->stated_count;
        uint32_t node = object_find(&objects, &(ld_term){row_subject(rows), {0}, false});
        node -= node == OBJECT_NONE ? 0 : objects.first_node;
        g_assert_cmpuint(object_node_of_doc(view->segment, doc), ==, node);
        g_assert_true(node == OBJECT_NONE || object_doc_of_node(view->segment, node) == doc);
        for (row_statement fact; stated-- && row_next(rows, &fact);) {
            if (!fact.object.is_literal)
                fact.object.text = row_node(rows, fact.node);
            uint32_t id = object_find(&objects, &fact.object);
            index_property property;
            g_assert_true(index_property_find(view->segment, fact.property.text, 0, &property));
            column_cursor column;
            column_open(&column, property.docs);
            column_run run = column_find(&column, doc);
            while (run.at < run.end && column_object(&column, run.at) != id)
                run.at++;
            g_assert_cmpuint(run.at, <, run.end);
        }
    }
}

/* It removes the store. */
static void expect_same_as_fresh(subject_store worn) {
    g_assert_true(index_compact(worn.target, &worn.options, NULL));
    subject_store fresh = store_new(worn.entities, 1 << 30, 1);
    memcpy(fresh.versions, worn.versions, sizeof fresh.versions);
    load(&fresh, 0, SOURCES);
    {
        STORE_SNAPSHOT merged = store_snapshot_take(worn.target, NULL);
        STORE_SNAPSHOT loaded = store_snapshot_take(fresh.target, NULL);
        expect_same(merged, loaded);
        expect_same(merged->documents, loaded->documents);
        expect_columns_fit_rows(merged->views);
    }
    g_assert_true(ld_damage_check(NULL));
    store_remove(&fresh);
    store_remove(&worn);
}

static void run_seed(guint32 seed, int entities, int steps) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    /* The smaller budget gives many segments, and puts the maps in files. */
    subject_store worn = store_new(entities, seed % 2 ? 64 << 20 : 64 << 10, 2);
    for (int step = 0; step < steps; step++) {
        int source = step < SOURCES ? step : g_rand_int_range(random, 1, SOURCES);
        worn.versions[source] = step < SOURCES || step % 3 ? g_rand_int(random) : 0;
        load(&worn, source, source + 1);
        if (seed % 3 == 0)
            g_assert_true(index_upkeep(worn.target, INDEX_UPKEEP_ALL, &worn.options, NULL));
    }
    expect_same_as_fresh(worn);
}

static void test_small_stores(void) {
    for (guint32 seed = 1; seed <= (g_test_thorough() ? 50 * SEEDS : SEEDS); seed++)
        run_seed(seed, 4 << seed % 7, STEPS);
}

/* Its lists are merged in parts, and it has text enough for a zstd dictionary. */
static void test_a_larger_store(void) {
    run_seed(1, 16000, SOURCES + 1);
}

/* Input that is dropped still makes a change a large one. */
static void add_ballast(index_change *change) {
    g_autofree char *text = g_strnfill(1 << 20, 'x');
    uint32_t slot = index_change_add(change, LD_SPAN("urn:ballast"), INDEX_REPLACE, 1);
    ld_quad quad = {LD_SPAN("urn:s"), LD_SPAN(E "p0"), {ld_span_of(text), {0}, true}, {0}};
    for (int i = 0; i < 26; i++)
        g_assert_true(index_feed_add(index_change_feed(change, 0), slot, &quad, NULL));
    index_change_drop(change, slot);
}

/* A first load discards its input as it goes. Another source that comes meanwhile makes it compose
 * some rows again, and one of its own makes it start again. */
static void test_changes_during_a_first_load(void) {
    for (int source = SOURCES - 2; source < SOURCES; source++) {
        subject_store self = store_new(3000, 3 << 20, 2);
        for (int i = 0; i < SOURCES - 1; i++)
            self.versions[i] = (guint32)i + 1;
        atomic_uint permille = 0;
        self.options.permille = &permille;
        index_change *large = change_of(&self, 0, SOURCES - 1);
        add_ballast(large);
        self.options = (index_options){.memory = 64 << 20, .threads = 1};
        self.versions[source] = 99;
        index_change *small = change_of(&self, source, source + 1);
        GThread *loading = g_thread_new("large", commit, large);
        while (!permille)
            g_usleep(100);
        commit(small);
        g_thread_join(loading);
        expect_same_as_fresh(self);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/merge/small-stores", test_small_stores);
    g_test_add_func("/merge/a-larger-store", test_a_larger_store);
    g_test_add_func("/merge/changes-during-a-first-load", test_changes_during_a_first_load);
    return g_test_run();
}
