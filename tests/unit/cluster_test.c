/* What goes to a cluster, checked without one: keys, queries, documents and the log of changes. */
#include "base/files.h"
#include "cluster/feed/document.h"
#include "cluster/keys.h"
#include "cluster/layout.h"
#include "cluster/row.h"
#include "cluster/search/translate.h"
#include "index/change.h"
#include "index/changelog.h"
#include "index/renew.h"
#include "index/upkeep.h"

#include <math.h>

static const index_options options = {.memory = 64 << 20, .threads = 1};

static void test_numbers_sort_as_text(void) {
    const double rising[] = {-INFINITY, -1e300, -1.5, -1e-300, 0, 1e-300, 1, 1.5, 1e300, INFINITY};
    g_auto(ld_buf) keys = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rising); i++) {
        size_t size = keys.size / MAX(i, 1);
        key_put_number(&keys, VALUE_NUMBER, rising[i]);
        g_assert_true(!i || memcmp(keys.data + (i - 1) * size, keys.data + i * size, size) < 0);
    }
    keys.size = 0;
    key_put_number(&keys, VALUE_TIME, -0.0);
    g_assert_cmpstr(ld_buf_text(&keys), ==, "18000000000000000");
}

static void test_every_byte_can_be_spelt(void) {
    g_auto(ld_buf) bytes = {0};
    g_auto(ld_buf) text = {0};
    g_auto(ld_buf) again = {0};
    for (int byte = 0; byte < 256; byte++)
        ld_buf_put_byte(&bytes, (uint8_t)byte);
    whole_row_spell(ld_buf_span(&bytes), &text);
    g_assert_true(g_utf8_validate_len(text.data, text.size, NULL));
    whole_row_unspell(ld_buf_span(&text), &again);
    g_assert_cmpmem(again.data, again.size, bytes.data, bytes.size);
}

static void test_clipping(void) {
    g_auto(ld_buf) text = {0};
    g_auto(ld_buf) once = {0};
    g_auto(ld_buf) twice = {0};
    for (int i = 0; i < 300; i++, once.size = twice.size = 0) {
        ld_buf_put_text(&text, i % 7 ? "é" : "東");
        key_put_clipped(&once, ld_buf_span(&text));
        key_put_clipped(&twice, ld_buf_span(&once));
        g_assert_cmpstr(ld_buf_text(&once), ==, ld_buf_text(&twice));
        g_assert_true(once.size <= CLIPPED_BYTES && g_utf8_validate(once.data, -1, NULL));
        ld_span start = key_unclipped(ld_buf_span(&once));
        g_assert_true(ld_span_starts(ld_buf_span(&text), start));
        g_assert_cmpint(start.size == text.size, ==, text.size <= CLIPPED_BYTES);
    }
}

static void assert_query(tree_node tree, const char *expected) {
    g_autoptr(json_t) query = translate_match((backend_match){&tree, ROW_IS_PART}, NULL);
    g_autofree char *text = json_dumps(query, JSON_COMPACT);
    g_strdelimit(text, "\"", '\'');
    if (!strstr(text, expected) || !strstr(text, "'must_not':{'terms':{'keys':['f1','!']}}"))
        g_error("%s lacks %s", text, expected);
}

static void assert_refused(tree_node tree, const char *name) {
    ld_error error;
    g_assert_null(translate_match((backend_match){&tree, 0}, &error));
    g_assert_cmpint(error.status, ==, LD_LIMIT);
    g_assert_nonnull(strstr(error.message, name));
}

static void test_queries(void) {
    const ld_span stems[] = {LD_SPAN("red"), LD_SPAN("a|b")};
    const tree_word words[] = {
        {.stems = {stems, 1}}, {{stems + 1, 1}, .position = 1}, {{stems, 1}, .position = 5}};
    assert_query((tree_node){.kind = TREE_OR}, "'match_none'");
    assert_query((tree_node){.kind = TREE_AND}, "'match_all'");
    assert_query((tree_node){.kind = TREE_LINK}, "'match_none'");
    assert_query((tree_node){TREE_WORD, .words = words + 1}, "{'impacts':['a_b']}");
    assert_query((tree_node){TREE_SITE, .text = LD_SPAN("A.test")}, "'prefix':{'keys':'htest.a.'}");
    assert_query((tree_node){TREE_TEXT, .words = words, .word_count = 2, .is_phrase = true},
                 "'slop':0,'in_order':true");
    assert_query((tree_node){TREE_TEXT, .words = words, .word_count = 2},
                 "'exclude':{'span_term':{'text':'$'}}");
    assert_refused((tree_node){TREE_TEXT, .words = words, .word_count = 3, .is_phrase = true},
                   "gaps");
    assert_query((tree_node){TREE_TEXT, .words = words, .word_count = 1, .value_positions = 1},
                 "{'span_term':{'text':'=1'}}");
    assert_refused((tree_node){TREE_SUBJECT, .subjects = {stems, CLUSTER_MAX_TERMS + 1}}, "limit");
}

/* Makes the source label each of the subjects, whose names are single letters. */
static void state(store *target, const char *source, const char *subjects, const char *label) {
    static int64_t accepted_us;
    g_autoptr(index_change) change = index_change_new(target, &options, NULL);
    uint32_t slot = index_change_add(change, ld_span_of(source), INDEX_REPLACE, ++accepted_us);
    for (; *subjects; subjects++) {
        ld_quad quad = {{(char[]){'x', ':', *subjects}, 3},
                        LD_SPAN(LD_RDFS "label"),
                        {ld_span_of(label), LD_SPAN("@en"), true},
                        LD_SPAN("")};
        g_assert_true(index_feed_add(index_change_feed(change, 0), slot, &quad, NULL));
    }
    g_assert_true(index_change_commit(change, NULL, NULL, NULL));
}

/* Checks the logged subjects, and then confirms them. */
static void assert_logged(store *target, const char *expected, size_t sources) {
    STORE_SNAPSHOT snapshot = store_snapshot_take(target, NULL);
    ld_table subjects[2] = {{0}, {0}};
    catalog_txn *txn = catalog_read(target, NULL);
    changelog_read(txn, 0, snapshot->commit, subjects);
    catalog_end(txn);
    ld_table_sort(subjects);
    g_auto(ld_buf) listed = {0};
    for (size_t i = 0; i < ld_table_count(subjects); i++) {
        ld_span subject = ld_table_text(subjects, ld_table_record_at(subjects, i));
        if (ld_span_starts(subject, LD_SPAN("x:")))
            ld_buf_put_span(&listed, ld_span_from(subject, 2));
    }
    g_assert_cmpstr(ld_buf_text(&listed), ==, expected);
    g_assert_cmpuint(ld_table_count(&subjects[STORE_DOCUMENTS]), ==, sources);
    ld_table_free(&subjects[STORE_ENTITIES]);
    ld_table_free(&subjects[STORE_DOCUMENTS]);
    g_assert_true(changelog_confirm(target, snapshot->commit, NULL));
}

static void check_document(store *target) {
    STORE_SNAPSHOT snapshot = store_snapshot_take(target, NULL);
    const store_view *view = NULL;
    uint32_t doc = 0;
    g_assert_true(store_find_row(snapshot, LD_SPAN("x:a"), &view, &doc));
    g_autoptr(document_writer) writer = document_writer_new();
    g_auto(ld_buf) line = {0};
    g_assert_true(document_write(writer, view, doc, 1 << 20, &line, NULL));
    g_autoptr(json_t) document = json_loadb(line.data, line.size, 0, NULL);
    g_assert_true(ld_span_ends(reply_text(json_array_get(reply_at(document, "text"), 1)),
                               LD_SPAN("S =n =2 deja|^déjà vu $")));
    g_auto(ld_buf) bytes = {0};
    whole_row_unspell(reply_text(reply_at(document, "row")), &bytes);
    size_t size = bytes.size;
    for (size_t cut = 0; cut <= size; cut++) {
        g_auto(whole_row) row;
        g_assert_cmpint(whole_row_decode((ld_span){bytes.data, cut}, &row), ==, cut == size);
        g_assert_true(cut < size || ld_span_equal(row.statements->object.text, LD_SPAN("Déjà vu")));
    }
}

static void test_log_and_documents(void) {
    g_autofree char *folder = g_dir_make_tmp("cluster-XXXXXX", NULL);
    store *target = store_open(folder, "default", STORE_CREATE, NULL);
    state(target, "x:one", "abc", "Déjà vu");
    check_document(target);
    assert_logged(target, "", 0);
    g_assert_true(changelog_offer(target, 0, &(changelog_state){0}, NULL));
    state(target, "x:one", "abde", "Déjà vu");
    state(target, "x:two", "bf", "other");
    assert_logged(target, "bcdef", 2);
    g_assert_true(index_compact(target, &options, NULL));
    assert_logged(target, "", 0);
    state(target, "x:two", "", "");
    assert_logged(target, "bf", 1);
    g_assert_true(changelog_stop(target, NULL));
    state(target, "x:two", "g", "other");
    assert_logged(target, "", 0);
    store_close(target);
    g_assert_true(ld_remove_tree(folder, NULL));
}

static void test_a_renewed_store_is_sent_afresh(void) {
    g_autofree char *folder = g_dir_make_tmp("cluster-XXXXXX", NULL);
    store *target = store_open(folder, "default", STORE_CREATE, NULL);
    changelog_state before;
    for (int i = 0; i < 5; i++)
        state(target, "x:one", "abc", i % 2 ? "one" : "other");
    g_assert_true(changelog_offer(target, 5, &before, NULL));
    store_close(target);
    g_assert_true(index_salvage(folder, "default", &options, NULL, NULL, &(bool){0}, NULL));
    target = store_open(folder, "default", STORE_READ, NULL);
    const store_snapshot *snapshot = store_snapshot_take(target, NULL);
    catalog_txn *txn = catalog_read(target, NULL);
    changelog_state after = changelog_get(txn);
    g_assert_true(after.id == before.id && after.offered == before.offered);
    g_assert_cmpuint(snapshot->commit, >, before.offered);
    g_assert_cmpuint(after.complete_after, ==, snapshot->commit);
    catalog_end(txn);
    store_snapshot_release(snapshot);
    store_close(target);
    g_assert_true(ld_remove_tree(folder, NULL));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cluster/numbers-sort-as-text", test_numbers_sort_as_text);
    g_test_add_func("/cluster/renewal", test_a_renewed_store_is_sent_afresh);
    g_test_add_func("/cluster/clipping", test_clipping);
    g_test_add_func("/cluster/spelling", test_every_byte_can_be_spelt);
    g_test_add_func("/cluster/queries", test_queries);
    g_test_add_func("/cluster/log-and-documents", test_log_and_documents);
    return g_test_run();
}
