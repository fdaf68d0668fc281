#include "query/engine/match/places.h"

#include "query/engine/lookup.h"

enum {
    FEW_STEMS = 4
};

/* One stem in one doc, chained to the word's other stems there. */
typedef struct {
    postings_positions positions;
    uint32_t earlier; /* counts from 1; 0 ends the chain */
} sighting;

/* A stem has none of the docs from `from` up to `until`. */
typedef struct {
    uint32_t from, until;
} lull;

typedef struct {
    size_t stem_count;
    postings_cursor *cursors; /* for each of a few stems; they are too large to keep for many */
    index_list *lists;        /* for each of many stems, */
    lull *lulls;              /* as these are */
    uint32_t *positions;
    size_t position_room;
    uint32_t latest[BATCH_DOCS]; /* the start of each doc's chain */
} word_state;

struct places {
    const scope *in;
    const tree_word *words;
    size_t count;
    word_state *states; /* made on first use, which pruning often spares */
    sighting *sightings;
    size_t sighting_count, sighting_room;
};

places *places_new(const scope *in, const tree_word *words, size_t count) {
    places *self = CALL_NEW(in->call, places, 1);
    *self = (places){.in = in, .words = words, .count = count};
    return self;
}

static void open_word(const scope *in, tree_set stems, word_state *state) {
    g_auto(ld_buf) found = {0};
    lookup_terms(in, TERM_STEM, stems, &found);
    const index_list *lists = LD_BUF_ITEMS(&found, index_list);
    size_t count = state->stem_count = LD_BUF_COUNT(&found, index_list);
    state->position_room = 0;
    if (count > FEW_STEMS) {
        state->lists = memcpy(call_alloc(in->call, found.size), lists, found.size);
        state->lulls = CALL_NEW(in->call, lull, count);
        return;
    }
    state->cursors = call_alloc(in->call, count * sizeof *state->cursors);
    for (size_t i = 0; i < count; i++)
        postings_open(&state->cursors[i], lists[i].data, lists[i].count, true);
}

static void make_room(places *self, size_t extra) {
    if (self->sighting_count + extra <= self->sighting_room)
        return;
    self->sighting_room = 2 * (self->sighting_count + extra);
    sighting *larger = call_alloc(self->in->call, self->sighting_room * sizeof *larger);
    if (self->sighting_count)
        memcpy(larger, self->sightings, self->sighting_count * sizeof *larger);
    self->sightings = larger;
}

static void add_sighting(places *self, uint32_t *latest, postings_cursor *cursor, unsigned slot) {
    self->sightings[self->sighting_count++] =
        (sighting){postings_positions_at(cursor, slot), *latest};
    *latest = (uint32_t)self->sighting_count;
}

/* Seeks the batch's docs in the stem's list. */
static void find_stem(places *self, word_state *state, postings_cursor *cursor, const batch *docs) {
    make_room(self, docs->count);
    for (size_t at = 0; at < docs->count;) {
        postings_hit hits[BATCH_DOCS];
        postings_found step = postings_find(cursor, docs->docs + at, docs->count - at, hits);
        for (const postings_hit *hit = hits; hit < hits + step.found; hit++)
            add_sighting(self, &state->latest[at + hit->index], cursor, hit->slot);
        at = step.taken ? at + step.taken : docs->count;
    }
    call_spend(self->in->call, docs->count * 2);
}

/* Seeks the stem's docs in the batch, and returns its first doc after the batch. */
static uint32_t walk_stem(places *self, word_state *state, postings_cursor *cursor,
                          const batch *docs) {
    make_room(self, docs->count);
    uint32_t count = (uint32_t)docs->count, at = 0;
    for (uint32_t block = postings_find_block(cursor, docs->docs[0]);
         postings_open_block(cursor, block); block++) {
        const uint32_t *own = postings_docs(cursor);
        for (uint32_t slot = postings_gallop(own, cursor->size, 0, docs->docs[at]);
             slot < cursor->size; slot++) {
            if (own[slot] > docs->docs[count - 1])
                return own[slot];
            call_spend(self->in->call, WORK_PROBE);
            at = postings_gallop(docs->docs, count, at, own[slot]);
            if (docs->docs[at] == own[slot])
                add_sighting(self, &state->latest[at], cursor, slot);
        }
    }
    return POSTINGS_END;
}

/* A prefix has thousands of stems, and few of them are in any one batch. */
static void find_many_stems(places *self, word_state *state, const batch *docs) {
    uint32_t first = docs->docs[0], last = docs->docs[docs->count - 1];
    for (size_t i = 0; i < state->stem_count; i++) {
        if (first >= state->lulls[i].from && last < state->lulls[i].until)
            continue;
        postings_cursor cursor;
        postings_open(&cursor, state->lists[i].data, state->lists[i].count, true);
        state->lulls[i] = (lull){last + 1, walk_stem(self, state, &cursor, docs)};
        call_spend(self->in->call, WORK_KEY);
    }
    call_spend(self->in->call, state->stem_count);
}

void places_find(places *self, const batch *docs) {
    if (!self->states) {
        self->states = call_alloc(self->in->call, self->count * sizeof *self->states);
        for (size_t word = 0; word < self->count; word++)
            open_word(self->in, self->words[word].stems, &self->states[word]);
    }
    self->sighting_count = 0;
    for (word_state *state = self->states; state < self->states + self->count; state++) {
        memset(state->latest, 0, docs->count * sizeof *state->latest);
        if (state->stem_count > FEW_STEMS && docs->count)
            find_many_stems(self, state, docs);
        for (size_t i = 0; state->stem_count <= FEW_STEMS && i < state->stem_count; i++)
            find_stem(self, state, &state->cursors[i], docs);
    }
}

/* Merges a stem's positions into the `count` that the word has so far, which it first moves up. */
static void merge_positions(uint32_t *out, size_t count, postings_positions adding) {
    const uint32_t *old = memmove(out + (adding.end - adding.index), out, count * sizeof *out);
    const uint32_t *old_end = old + count;
    while (postings_next_position(&adding)) {
        while (old < old_end && *old < adding.position)
            *out++ = *old++;
        *out++ = adding.position;
    }
}

word_places places_of(places *self, size_t word, size_t index) {
    word_state *state = &self->states[word];
    size_t total = 0, count = 0;
    for (uint32_t at = state->latest[index]; at; at = self->sightings[at - 1].earlier)
        total += self->sightings[at - 1].positions.end - self->sightings[at - 1].positions.index;
    if (total >= state->position_room) {
        state->position_room = 2 * total + 32;
        state->positions = call_alloc(self->in->call, state->position_room * sizeof(uint32_t));
    }
    for (uint32_t at = state->latest[index]; at; at = self->sightings[at - 1].earlier) {
        postings_positions adding = self->sightings[at - 1].positions;
        if (count) {
            merge_positions(state->positions, count, adding);
            count += adding.end - adding.index;
        } else {
            while (postings_next_position(&adding))
                state->positions[count++] = adding.position;
        }
        call_spend(self->in->call, WORK_POSITIONS + count);
    }
    state->positions[count] = POSTINGS_END;
    return state->positions;
}
