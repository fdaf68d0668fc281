/* The matches whose points are nearest to a centre. Each segment tries a circle that holds a few
 * points, and widens it until enough of them match. */
#include "base/sort.h"
#include "query/engine/match/near.h"
#include "query/engine/plan.h"

#include <math.h>

#define WIDENING 2.5

enum {
    GATHERED_PER_MATCH = 4, /* past this, it is quicker to read the points of all the matches */
    SPARE_COUNTED = 50,     /* for the rows that prove to be hidden or too far */
    COUNTING_BITS = 1 << 16,
};

typedef struct {
    call *call;
    place_point centre;
    double km; /* no row that is wanted lies further */
    uint8_t hidden;
    size_t limit;
    ld_buf runs, entries;
    ld_buf rows;  /* ld_sort_item, whose value is a point_entry */
    ld_buf found; /* backend_near */
} nearest_search;

/* Leaves out a circle about the centre that every match lies in, and takes its radius instead. */
static const tree_node *without_circle(nearest_search *self, const tree_node *node) {
    ld_arena *arena = &self->call->arena;
    if (node->kind == TREE_NEAR && node->centre.latitude == self->centre.latitude &&
        node->centre.longitude == self->centre.longitude) {
        self->km = fmin(self->km, node->km);
        return tree_new(arena, TREE_ALL);
    }
    if (node->kind != TREE_AND)
        return node;
    const tree_node **children = CALL_NEW(self->call, const tree_node *, node->child_count);
    for (size_t i = 0; i < node->child_count; i++)
        children[i] = without_circle(self, node->children[i]);
    return tree_parent(arena, TREE_AND, children, node->child_count);
}

static uint32_t doc_of(const ld_sort_item *row) {
    return ((const point_entry *)row->value)->doc;
}

/* Lists in `rows` those of the entries whose docs match, by doc. Gives the number of docs. */
static size_t keep_matches(nearest_search *self, const scope *in, matcher *filter) {
    const point_entry *entries = LD_BUF_ITEMS(&self->entries, point_entry);
    size_t count = LD_BUF_COUNT(&self->entries, point_entry), kept = 0, matches = 0;
    self->rows.size = 0;
    ld_sort_item *rows = ld_buf_extend(&self->rows, count * sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (ld_sort_item){entries[i].doc, &entries[i]};
    ld_sort_by_key(rows, count);
    for (size_t at = 0, end = 0; at < count && call_spend(self->call, BATCH_DOCS); at = end) {
        batch docs;
        for (docs.count = 0; end < count; end++) {
            bool is_new = end == at || rows[end].key != rows[end - 1].key;
            if (is_new && docs.count == BATCH_DOCS)
                break;
            docs.count = batch_put(&docs, docs.count, (uint32_t)rows[end].key, 0, is_new);
        }
        filter->keep(filter, &docs);
        batch_drop_hidden(&docs, in, self->hidden);
        matches += docs.count;
        for (size_t i = 0; i < docs.count; i++)
            for (; at < end && rows[at].key <= docs.docs[i]; at++)
                if (rows[at].key == docs.docs[i])
                    rows[kept++] = rows[at];
    }
    self->rows.size = kept * sizeof *rows;
    return matches;
}

static void read_all_matches(nearest_search *self, const scope *in, matcher *filter) {
    point_circle circle = point_circle_of(self->centre, self->km);
    point_columns *columns = point_columns_open(in, &circle);
    batch docs;
    for (uint32_t from = 0; from != POSTINGS_END && call_spend(self->call, WORK_KEY);) {
        from = filter->next(filter, from, SCORE_NO_FLOOR, &docs);
        point_columns_read(columns, &docs, &self->entries);
    }
}

static void find_rows(nearest_search *self, const scope *in, matcher *filter) {
    point_circle circle = point_circle_of(self->centre, 0);
    double km = points_reach_km(in->file, &circle, self->limit) + PLACE_GRAIN_KM;
    for (bool is_last = false; !is_last && call_spend(self->call, WORK_LOOKUP); km *= WIDENING) {
        circle = point_circle_of(self->centre, fmin(km, self->km));
        bool is_rare =
            points_cover(in->file, &circle, &self->runs) / GATHERED_PER_MATCH > filter->cost;
        self->entries.size = 0;
        if (is_rare)
            read_all_matches(self, in, filter);
        else
            near_gather(in, &circle, &self->runs, &self->entries);
        is_last = keep_matches(self, in, filter) >= self->limit || is_rare || km >= self->km;
    }
}

/* Leaves each doc in `rows` once, with its least distance as its key. Gives how many there are. */
static size_t measure_rows(nearest_search *self) {
    point_circle circle = point_circle_of(self->centre, 0);
    ld_sort_item *rows = LD_BUF_ITEMS(&self->rows, ld_sort_item);
    size_t count = 0;
    for (size_t i = 0; i < LD_BUF_COUNT(&self->rows, ld_sort_item); i++) {
        double km = point_circle_km(&circle, ((const point_entry *)rows[i].value)->at);
        rows[i].key = ld_load_u64(&km);
        if (count && doc_of(&rows[count - 1]) == doc_of(&rows[i]))
            rows[count - 1].key = MIN(rows[count - 1].key, rows[i].key);
        else
            rows[count++] = rows[i];
    }
    call_spend(self->call, count * WORK_KEY);
    return count;
}

static int compare_rows(const void *left, const void *right) {
    const ld_sort_item *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : doc_of(a) < doc_of(b) ? -1 : 1;
}

static void take_nearest(nearest_search *self, const scope *in) {
    size_t count = measure_rows(self);
    ld_sort_item *rows = LD_BUF_ITEMS(&self->rows, ld_sort_item);
    if (count)
        qsort(rows, count, sizeof *rows, compare_rows);
    g_auto(dictionary_cursor) subjects;
    dictionary_open(&subjects, in->file, SECTION_SUBJECTS);
    for (size_t i = 0; i < MIN(count, self->limit) && call_spend(self->call, WORK_LOOKUP); i++) {
        uint32_t doc = doc_of(&rows[i]);
        const char *rank = segment_bytes(in->view->ranks, SECTION_RANKS, doc, 1);
        if (!rank || !dictionary_seek_ordinal(&subjects, doc))
            return;
        *LD_BUF_PUSH(&self->found, backend_near) =
            (backend_near){ld_arena_copy(&self->call->owner->results, subjects.key),
                           ld_load_f64(&rows[i].key),
                           true,
                           {.row = scope_ref(in, doc), .rank = (uint8_t)*rank}};
    }
    if (count >= self->limit)
        self->km = fmin(self->km, ld_load_f64(&rows[self->limit - 1].key) + PLACE_GRAIN_KM);
}

static uint64_t most_hidden(const nearest_search *self, const scope *in) {
    uint64_t count = 0;
    for (unsigned flag = 1; flag <= self->hidden; flag *= 2)
        if (self->hidden & flag)
            count += index_term(in->file, TERM_FLAG, (ld_span){&(char){(char)flag}, 1}).count;
    return count;
}

/* A lower bound of a segment's rows in the circle, of which no more than `wanted` are needed. Docs
 * that share a bit count once, which is enough to leave out a doc's further points. */
static uint64_t count_sample(nearest_search *self, const scope *in, const point_circle *circle,
                             uint64_t wanted) {
    uint64_t hidden = most_hidden(self, in), count = 0;
    /* Reading flags takes longest, so a few hidden rows are all taken to be among these. */
    uint64_t assumed = hidden <= SPARE_COUNTED / 2 ? hidden : 0;
    /* A record has the points of its hidden parts too. */
    points_sample(in->file, circle, (wanted + SPARE_COUNTED) * (hidden > assumed ? 2 : 1),
                  &self->runs);
    self->entries.size = 0;
    near_gather(in, circle, &self->runs, &self->entries);
    uint64_t seen[COUNTING_BITS / 64] = {0};
    for (size_t i = 0; i < LD_BUF_COUNT(&self->entries, point_entry); i++) {
        uint32_t doc = LD_BUF_ITEMS(&self->entries, point_entry)[i].doc;
        uint64_t *word = &seen[doc % COUNTING_BITS / 64], bit = UINT64_C(1) << doc % 64;
        count += !(*word & bit) && !store_is_deleted(in->view, doc) &&
                 (hidden == assumed || !(row_flags(in->file, doc) & self->hidden));
        *word |= bit;
    }
    return count - MIN(count, assumed);
}

/* A search would gather the whole circle to count the first thousand. */
static uint64_t count_some(nearest_search *self) {
    point_circle circle = point_circle_of(self->centre, self->km);
    uint64_t total = 0;
    for (size_t i = 0; i < self->call->scope_count && total <= BACKEND_EXACT_TOTAL; i++)
        total += count_sample(self, &self->call->scopes[i], &circle, BACKEND_EXACT_TOTAL - total);
    return total;
}

bool local_nearest(backend *base, backend_match match, place_point centre, size_t limit,
                   backend_nearest *result, ld_error *error) {
    g_auto(call) work;
    call_begin(&work, base);
    nearest_search self = {&work, centre, PLACE_WHOLE_EARTH_KM, match.hidden, .limit = limit};
    const tree_node *rest = without_circle(&self, match.tree);
    matcher **filters = plan_tree(&work, rest);
    *result = (backend_nearest){.least_total = rest->kind == TREE_ALL ? count_some(&self) : 0};
    for (size_t i = 0; i < work.scope_count && call_is_sound(&work); i++) {
        if (!filters[i] || !points_count(work.scopes[i].file))
            continue;
        find_rows(&self, &work.scopes[i], filters[i]);
        take_nearest(&self, &work.scopes[i]);
    }
    result->count = LD_BUF_COUNT(&self.found, backend_near);
    result->rows = LD_ARENA_NEW(&work.owner->results, backend_near, result->count);
    for (size_t i = 0; i < result->count; i++)
        result->rows[i] = LD_BUF_ITEMS(&self.found, backend_near)[i];
    ld_buf *buffers[] = {&self.runs, &self.entries, &self.rows, &self.found};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        ld_buf_free(buffers[i]);
    return call_check(&work, error);
}
