#include "index/rank.h"

#include "index/changelog.h"
#include "index/rank/graph.h"
#include "index/reader.h"
#include "store/scratch.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#define DAMPING 0.85
/* Passes end when no rank grows by this share. What is left is then under half a stored step. */
#define TOLERANCE 0.005

/* A row's rank is its share times its number of links, or its share alone if it has none. */
typedef struct {
    float *shares;
    uint32_t *link_counts;
    size_t bytes;
} rank_table;

static void rank_table_clear(rank_table *table) {
    if (table->shares)
        munmap(table->shares, table->bytes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rank_table, rank_table_clear)

static bool table_open(rank_table *table, uint32_t rows, const store *target, size_t memory,
                       ld_error *error) {
    table->bytes = (size_t)rows * (sizeof *table->shares + sizeof *table->link_counts);
    float *map = table->bytes <= memory ? mmap(NULL, table->bytes, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                        : MAP_FAILED;
    if (map == MAP_FAILED && !(map = scratch_map(store_folder(target), table->bytes, error)))
        return false;
    madvise(map, table->bytes, MADV_HUGEPAGE);
    table->shares = map;
    table->link_counts = (void *)(map + rows);
    return true;
}

static float divisor(const rank_table *table, uint32_t row) {
    return (float)MAX(table->link_counts[row], 1);
}

static void table_start(rank_table *table, const rank_graph *graph) {
    for (unsigned i = 0; i < graph->piece_count; i++)
        for (const uint32_t *at = graph->pieces[i].start; at != graph->pieces[i].end;
             at += 2 + at[1])
            for (uint32_t link = 0; link < at[1]; link++)
                table->link_counts[at[2 + link]]++;
    for (uint32_t row = 0; row < graph->row_count; row++)
        table->shares[row] = 1 / divisor(table, row);
}

/* New ranks are used at once (Gauss-Seidel), which halves both the passes and the memory. One
 * thread does it, so that the same data always gets the same ranks. True if none moved much. */
static bool improve(rank_table *table, const rank_links *piece) {
    bool settled = true;
    for (const uint32_t *at = piece->start; at != piece->end;) {
        uint32_t target = at[0];
        double sum = 0;
        for (; at != piece->end && at[0] == target; at += 2 + at[1])
            for (uint32_t link = 0; link < at[1]; link++)
                sum += table->shares[at[2 + link]];
        float share = (float)(1 + DAMPING * sum) / divisor(table, target);
        settled &= share <= table->shares[target] * (1 + TOLERANCE);
        table->shares[target] = share;
    }
    return settled;
}

static bool solve(rank_table *table, const rank_graph *graph, const index_options *options,
                  ld_error *error) {
    table_start(table, graph);
    for (bool settled = false; !settled;) {
        if (!ld_may_go_on(options->stop, error))
            return false;
        settled = true;
        for (unsigned i = 0; i < graph->piece_count; i++)
            settled &= improve(table, &graph->pieces[i]);
    }
    return true;
}

static ld_buf encode(const rank_table *table, uint32_t first_row, uint32_t count) {
    ld_buf ranks = {0};
    for (uint32_t row = first_row; row < first_row + count; row++) {
        float rank = table->shares[row] * divisor(table, row);
        long steps = lrintf(INDEX_RANK_STEPS_PER_DOUBLING * log2f(rank));
        ld_buf_put_byte(&ranks, (uint8_t)CLAMP(steps, 0, UINT8_MAX));
    }
    index_ranks_finish(&ranks);
    return ranks;
}

/* Maps the name of each segment whose ranks change to a new file of them. */
static bool write_ranks(const rank_table *table, const rank_graph *graph,
                        const store_snapshot *snapshot, store_work *work, GHashTable *files,
                        ld_error *error) {
    for (size_t i = 0; i < snapshot->view_count; i++) {
        const store_view *view = &snapshot->views[i];
        ld_buf sections[SECTION_COUNT] = {0};
        sections[SECTION_RANKS] = encode(table, graph->first_rows[i], view->row_count);
        ld_span old = segment_range_read(segment_whole(view->ranks, SECTION_RANKS));
        if (ld_span_equal(old, ld_buf_span(&sections[SECTION_RANKS]))) {
            ld_buf_free(&sections[SECTION_RANKS]);
            continue;
        }
        segment *file = store_work_write(work, sections, error);
        if (!file)
            return false;
        g_hash_table_insert(files, (char *)segment_name(view->segment), file);
    }
    return true;
}

static bool commit_locked(store *target, store_work *work, GHashTable *files, ld_error *error) {
    STORE_SNAPSHOT newest = store_snapshot_take(target, error);
    if (!newest)
        return false;
    g_autofree store_view *views = g_memdup2(newest->views, newest->view_count * sizeof *views);
    for (size_t i = 0; i < newest->view_count; i++) {
        segment *file = g_hash_table_lookup(files, segment_name(views[i].segment));
        if (file)
            views[i].ranks = file;
    }
    catalog_txn *txn = catalog_write(target, error);
    store_snapshot ranked = *newest;
    ranked.views = views;
    if (txn)
        changelog_record(txn, newest, STORE_ENTITIES, &ranked);
    return txn && store_commit(work, txn, newest, &ranked, error);
}

static bool commit(store *target, store_work *work, GHashTable *files, const index_options *options,
                   ld_error *error) {
    int lock = store_lock(target, STORE_LOCK_COMMIT, true, options->stop, error);
    if (lock < 0)
        return false;
    bool committed = commit_locked(target, work, files, error);
    close(lock);
    return committed;
}

bool index_rank(store *target, const index_options *options, ld_error *error) {
    STORE_SNAPSHOT snapshot = store_snapshot_take(target, error);
    if (!snapshot || !snapshot->row_count)
        return snapshot != NULL;
    g_autoptr(store_work) work = store_work_new(target, error);
    g_auto(rank_graph) graph = {0};
    g_auto(rank_table) table = {0};
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)segment_release);
    return work && rank_graph_read(&graph, snapshot, work, options, options->memory / 4, error) &&
           table_open(&table, graph.row_count, target, options->memory / 2, error) &&
           solve(&table, &graph, options, error) &&
           write_ranks(&table, &graph, snapshot, work, files, error) &&
           (!g_hash_table_size(files) || commit(target, work, files, options, error));
}
