/* One posting list, read in place. */
#include "query/engine/match/matcher.h"

typedef struct {
    matcher base;
    int32_t weight; /* a plain list's score, or a word's for each unit of impact */
    postings_cursor cursor;
} list_matcher;

/* The least impact with which a doc of this block could reach the floor: 0 if any could, and
 * NO_IMPACT if none. */
enum {
    NO_IMPACT = 256
};
static unsigned impact_needed(const list_matcher *self, uint32_t block, int32_t floor) {
    const postings_cursor *cursor = &self->cursor;
    const scope *in = self->base.in;
    if (floor <= SCORE_NO_FLOOR)
        return 0;
    int32_t top = self->weight * (cursor->is_word ? postings_block_impacts(cursor)[block] : 1);
    if (top + score_prior(in->top_rank) < floor)
        return NO_IMPACT;
    uint32_t first = block ? postings_block_last(cursor, block - 1) + 1 : 0;
    int32_t lacking = floor - scope_top_prior(in, first, postings_block_last(cursor, block));
    if (lacking > top)
        return NO_IMPACT;
    return lacking > 0 && cursor->is_word ? (unsigned)((lacking - 1) / self->weight + 1) : 0;
}

static void take_block(list_matcher *self, batch *out) {
    postings_cursor *cursor = &self->cursor;
    memcpy(out->docs + out->count, postings_docs(cursor), POSTINGS_BLOCK * sizeof *out->docs);
    uint8_t impacts[POSTINGS_BLOCK];
    memset(impacts, 1, sizeof impacts);
    if (cursor->is_word)
        postings_impacts(cursor, impacts);
    int32_t *scores = out->scores + out->count, weight = self->weight;
    for (size_t i = 0, size = cursor->size; i < size; i++)
        scores[i] = weight * impacts[i];
    out->count += cursor->size;
}

static void take_from_block(list_matcher *self, uint8_t least_impact, batch *out) {
    postings_cursor *cursor = &self->cursor;
    uint8_t impacts[POSTINGS_BLOCK];
    uint32_t slots[POSTINGS_BLOCK + KERNEL_SPARE];
    postings_impacts(cursor, impacts);
    size_t count = cursor->kernels->select_at_least(impacts, cursor->size, least_impact, slots);
    const uint32_t *docs = count ? postings_docs(cursor) : NULL;
    for (size_t i = 0; i < count; i++)
        batch_put(out, out->count + i, docs[slots[i]], self->weight * impacts[slots[i]], true);
    out->count += count;
}

static void drop_before(batch *out, uint32_t from) {
    size_t early = postings_gallop(out->docs, (uint32_t)out->count, 0, from);
    out->count -= early;
    memmove(out->docs, out->docs + early, out->count * sizeof *out->docs);
    memmove(out->scores, out->scores + early, out->count * sizeof *out->scores);
}

static uint32_t list_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    /* Returning soon lets the floor rise. */
    enum {
        MOST_BLOCKS = 32
    };
    list_matcher *self = (list_matcher *)base;
    postings_cursor *cursor = &self->cursor;
    uint32_t block = postings_find_block(cursor, from), opened = 0, start = block;
    out->count = 0;
    for (; block < cursor->block_count && out->count <= BATCH_DOCS - POSTINGS_BLOCK &&
           opened < MOST_BLOCKS;
         block++) {
        unsigned least = impact_needed(self, block, floor);
        if (least == NO_IMPACT || !postings_open_block(cursor, block))
            continue;
        opened++;
        if (least > 1)
            take_from_block(self, (uint8_t)least, out);
        else
            take_block(self, out);
    }
    call_spend(base->in->call, out->count + (uint64_t)WORK_PROBE * (block - start));
    if (out->count && out->docs[0] < from)
        drop_before(out, from);
    return block < cursor->block_count ? postings_block_last(cursor, block - 1) + 1 : POSTINGS_END;
}

static void list_keep(matcher *base, batch *docs) {
    list_matcher *self = (list_matcher *)base;
    int32_t weight = self->weight;
    size_t kept = 0, count = docs->count, blocks = 0;
    postings_prefetch(&self->cursor, docs->docs, count);
    for (size_t at = 0; at < count; blocks++) {
        postings_hit hits[BATCH_DOCS];
        postings_found step = postings_find(&self->cursor, docs->docs + at, count - at, hits);
        const char *codes = weight ? self->cursor.impact_codes : NULL;
        for (const postings_hit *hit = hits; hit < hits + step.found; hit++) {
            int32_t score = codes ? weight * postings_impact_at(codes, hit->slot) : weight;
            kept = batch_put(docs, kept, docs->docs[at + hit->index],
                             docs->scores[at + hit->index] + score, true);
        }
        at = step.taken ? at + step.taken : count;
    }
    call_spend(base->in->call, count + blocks * WORK_KEY);
    docs->count = kept;
}

static matcher *list_new(const scope *in, index_list list, int32_t weight, bool is_word) {
    if (!list.count)
        return NULL;
    list_matcher *self = call_alloc(in->call, sizeof *self);
    postings_open(&self->cursor, list.data, list.count, is_word);
    const uint8_t *impacts = postings_block_impacts(&self->cursor);
    uint8_t top = 1;
    for (size_t i = 0, count = is_word ? self->cursor.block_count : 0; i < count; i++)
        top = MAX(top, impacts[i]);
    self->weight = weight;
    self->base = (matcher){list_next, list_keep, in, list.count, weight * top};
    return &self->base;
}

matcher *match_list(const scope *in, index_list list, int32_t score) {
    return list_new(in, list, score, false);
}

matcher *match_word_list(const scope *in, index_list list, int32_t rarity) {
    return list_new(in, list, rarity, true);
}
