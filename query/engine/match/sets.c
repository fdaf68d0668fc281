/* Docs held in memory: the union of many lists, gathered once, since a cursor for each would be
 * slower. */
#include "index/impact.h"
#include "query/engine/match/matcher.h"

enum {
    MOST_CURSORS = 4,
    LONG_LIST = 2048,
    MOST_SORTED = BATCH_DOCS, /* more docs than this go in a bitmap */
};

typedef struct {
    matcher base;
    int32_t weight;
    union {
        uint32_t *sorted; /* base.cost of them */
        uint64_t *bits;
        uint8_t *impacts; /* 0 for a doc that is absent */
    };
} set_matcher;

static set_matcher *set_new(matcher base, int32_t weight) {
    set_matcher *self = CALL_NEW(base.in->call, set_matcher, 1);
    self->base = base;
    self->weight = weight;
    return self;
}

static uint32_t resume_at(const matcher *self, uint64_t doc, const batch *out) {
    call_spend(self->in->call, out->count + WORK_KEY);
    return doc < self->in->doc_count ? (uint32_t)doc : POSTINGS_END;
}

static uint32_t all_next(matcher *self, uint32_t from, int32_t floor, batch *out) {
    const scope *in = self->in;
    while (floor > SCORE_NO_FLOOR && from < in->doc_count &&
           self->top_score + score_prior(in->run_ranks[from / INDEX_RANK_RUN]) < floor)
        from += INDEX_RANK_RUN - from % INDEX_RANK_RUN;
    size_t count = from < in->doc_count ? MIN(in->doc_count - from, INDEX_RANK_RUN) : 0;
    for (size_t i = 0; i < count; i++)
        batch_put(out, i, from + (uint32_t)i, self->top_score, true);
    out->count = count;
    return resume_at(self, from + count, out);
}

static void all_keep(matcher *self, batch *docs) {
    for (size_t i = 0; i < docs->count; i++)
        docs->scores[i] += self->top_score;
}

matcher *match_all(const scope *in, int32_t score) {
    return &set_new((matcher){all_next, all_keep, in, in->doc_count, score}, score)->base;
}

static uint32_t sorted_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    (void)floor;
    const set_matcher *self = (set_matcher *)base;
    out->count = 0;
    for (size_t i = 0; i < base->cost; i++)
        out->count =
            batch_put(out, out->count, self->sorted[i], self->weight, self->sorted[i] >= from);
    return POSTINGS_END;
}

static void sorted_keep(matcher *base, batch *docs) {
    const set_matcher *self = (set_matcher *)base;
    size_t kept = 0;
    for (uint32_t i = 0, at = 0; i < docs->count; i++) {
        at = postings_gallop(self->sorted, (uint32_t)base->cost, at, docs->docs[i]);
        kept = batch_put(docs, kept, docs->docs[i], docs->scores[i] + self->weight,
                         at < base->cost && self->sorted[at] == docs->docs[i]);
    }
    call_spend(base->in->call, docs->count * WORK_PROBE);
    docs->count = kept;
}

static int compare_docs(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static matcher *sorted_new(const scope *in, const uint32_t *docs, size_t count, int32_t score) {
    set_matcher *self = set_new((matcher){sorted_next, sorted_keep, in, 1, score}, score);
    self->sorted = memcpy(call_alloc(in->call, count * sizeof *docs), docs, count * sizeof *docs);
    qsort(self->sorted, count, sizeof *docs, compare_docs);
    for (size_t i = 1; i < count; i++)
        if (self->sorted[i] != self->sorted[i - 1])
            self->sorted[self->base.cost++] = self->sorted[i];
    return &self->base;
}

static uint32_t bits_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    (void)floor;
    const set_matcher *self = (set_matcher *)base;
    size_t word = from / 64, end = ((size_t)base->in->doc_count + 63) / 64, count = 0;
    for (uint64_t mask = UINT64_MAX << from % 64; word < end && count <= BATCH_DOCS - 64;
         word++, mask = UINT64_MAX)
        for (uint64_t bits = self->bits[word] & mask; bits; bits &= bits - 1)
            count = batch_put(out, count, (uint32_t)(word * 64 + (size_t)__builtin_ctzll(bits)),
                              self->weight, true);
    out->count = count;
    return resume_at(base, word * 64, out);
}

static void bits_keep(matcher *base, batch *docs) {
    const set_matcher *self = (set_matcher *)base;
    size_t kept = 0;
    for (size_t i = 0, count = docs->count; i < count; i++) {
        uint32_t doc = docs->docs[i];
        kept = batch_put(docs, kept, doc, docs->scores[i] + self->weight,
                         self->bits[doc / 64] >> doc % 64 & 1);
    }
    call_spend(base->in->call, docs->count);
    docs->count = kept;
}

static set_matcher *bits_new(const scope *in, uint64_t count, int32_t score) {
    set_matcher *self =
        set_new((matcher){bits_next, bits_keep, in, MIN(count, in->doc_count), score}, score);
    self->bits = CALL_NEW(in->call, uint64_t, in->doc_count / 64 + 1);
    return self;
}

static void bits_add(set_matcher *self, const uint32_t *docs, size_t count) {
    for (size_t i = 0; i < count; i++)
        self->bits[docs[i] / 64] |= UINT64_C(1) << docs[i] % 64;
}

matcher *match_docs(const scope *in, const uint32_t *docs, size_t count, int32_t score) {
    if (count <= MOST_SORTED)
        return count ? sorted_new(in, docs, count, score) : NULL;
    set_matcher *self = bits_new(in, count, score);
    bits_add(self, docs, count);
    return &self->base;
}

static void bits_add_list(set_matcher *self, index_list list) {
    uint32_t docs[POSTINGS_BLOCK];
    if (list.count <= POSTINGS_BLOCK) {
        if (postings_decode(list.data, list.count, docs))
            bits_add(self, docs, list.count);
        return;
    }
    postings_cursor cursor;
    postings_open(&cursor, list.data, list.count, false);
    for (uint32_t block = 0; postings_open_block(&cursor, block); block++)
        bits_add(self, postings_docs(&cursor), cursor.size);
}

/* The union of the lists that are shorter than `limit`, which hold `total` postings. */
static matcher *gather_lists(const scope *in, const index_list *lists, size_t count, uint32_t limit,
                             uint64_t total, int32_t score) {
    if (!call_spend(in->call, total + count * WORK_KEY))
        return NULL;
    if (total <= MOST_SORTED) {
        uint32_t docs[MOST_SORTED];
        size_t found = 0;
        for (size_t i = 0; i < count; i++)
            if (lists[i].count < limit &&
                postings_decode(lists[i].data, lists[i].count, docs + found))
                found += lists[i].count;
        return match_docs(in, docs, found, score);
    }
    set_matcher *self = bits_new(in, total, score);
    for (size_t i = 0; i < count; i++)
        if (lists[i].count < limit)
            bits_add_list(self, lists[i]);
    return &self->base;
}

/* A few long lists stay in place, since a rarer neighbour may need little of them. */
matcher *match_lists(const scope *in, const ld_buf *lists, int32_t score) {
    const index_list *items = LD_BUF_ITEMS(lists, index_list);
    size_t count = LD_BUF_COUNT(lists, index_list), long_count = 0, part_count = 0;
    if (count <= 1)
        return count ? match_list(in, items[0], score) : NULL;
    for (size_t i = 0; i < count; i++)
        long_count += items[i].count >= LONG_LIST;
    uint32_t limit = long_count <= MOST_CURSORS ? LONG_LIST : UINT32_MAX;
    matcher *parts[MOST_CURSORS + 1];
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        if (items[i].count < limit)
            total += items[i].count;
        else
            parts[part_count++] = match_list(in, items[i], score);
    parts[part_count++] = gather_lists(in, items, count, limit, total, score);
    return match_best(in, parts, part_count);
}

matcher *match_properties(const scope *in, property_set properties, int32_t score) {
    g_auto(ld_buf) lists = {0};
    for (size_t i = 0; i < properties.count; i++)
        lists_add(&lists, properties.items[i].docs);
    return match_lists(in, &lists, score);
}

static uint32_t impacts_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    const set_matcher *self = (set_matcher *)base;
    const scope *in = base->in;
    int32_t lacking = floor - score_prior(in->top_rank);
    int32_t least = lacking > 0 && self->weight ? MIN(lacking / self->weight, UINT8_MAX) : 0;
    out->count = 0;
    while (from < in->doc_count && out->count <= BATCH_DOCS - POSTINGS_BLOCK) {
        uint32_t size = MIN(in->doc_count - from, POSTINGS_BLOCK), *docs = out->docs + out->count;
        size_t found =
            in->kernels->select_at_least(self->impacts + from, size, MAX(least, 1), docs);
        for (size_t i = 0; i < found; i++)
            out->count = batch_put(out, out->count, from + docs[i],
                                   self->weight * self->impacts[from + docs[i]], true);
        from += size;
    }
    return resume_at(base, from, out);
}

static void impacts_keep(matcher *base, batch *docs) {
    const set_matcher *self = (set_matcher *)base;
    size_t kept = 0;
    for (size_t i = 0, count = docs->count; i < count; i++) {
        uint8_t impact = self->impacts[docs->docs[i]];
        kept =
            batch_put(docs, kept, docs->docs[i], docs->scores[i] + self->weight * impact, impact);
    }
    call_spend(base->in->call, docs->count);
    docs->count = kept;
}

static matcher *gather_words(const scope *in, const index_list *lists, size_t count,
                             int32_t rarity) {
    set_matcher *self =
        set_new((matcher){impacts_next, impacts_keep, in, 0, rarity * IMPACT_MAX}, rarity);
    self->impacts = CALL_NEW(in->call, uint8_t, (size_t)in->doc_count + SEGMENT_SLACK);
    for (size_t i = 0; i < count && call_spend(in->call, lists[i].count + WORK_KEY); i++) {
        postings_cursor cursor;
        postings_open(&cursor, lists[i].data, lists[i].count, true);
        for (uint32_t block = 0; postings_open_block(&cursor, block); block++) {
            const uint32_t *docs = postings_docs(&cursor);
            uint8_t impacts[POSTINGS_BLOCK];
            postings_impacts(&cursor, impacts);
            for (uint32_t slot = 0; slot < cursor.size; slot++)
                self->impacts[docs[slot]] = MAX(self->impacts[docs[slot]], impacts[slot]);
        }
        self->base.cost += lists[i].count;
    }
    return &self->base;
}

matcher *match_word_lists(const scope *in, const ld_buf *lists, int32_t rarity) {
    const index_list *items = LD_BUF_ITEMS(lists, index_list);
    size_t count = LD_BUF_COUNT(lists, index_list);
    if (count > MOST_CURSORS)
        return gather_words(in, items, count, rarity);
    matcher *parts[MOST_CURSORS];
    for (size_t i = 0; i < count; i++)
        parts[i] = match_word_list(in, items[i], rarity);
    return match_best(in, parts, count);
}
