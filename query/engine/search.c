/* The top hits of a tree. Matches are counted until there are enough, and from then on the worst
 * hit's score is a floor that lets matchers skip whatever cannot beat it. */
#include "index/impact.h"
#include "query/engine/best.h"
#include "query/engine/facets.h"
#include "query/engine/plan.h"

typedef struct {
    call *call;
    const backend_request *request;
    best_hits best;
    uint64_t total;
    bool must_see_all, has_skipped;
    int32_t ceiling; /* above any score that is not an exact name's */
} search;

/* The search in one segment. */
typedef struct {
    scope *in;
    matcher *tree;
    matcher *favour;   /* for the exact names, since `tree` has it for the others; or NULL */
    matcher *others;   /* than the exact names; NULL if there are none */
    matcher *nearness; /* or NULL */
    sorter *keys;      /* or NULL */
    uint64_t *matches; /* a bit for each, if there are facets */
} pass;

/* The rows that have the query as a name, scored so that its kind and spelling outweigh any rank.
 */
static matcher *match_exact_names(const search *self, const scope *in) {
    ld_span wanted = self->request->name_key;
    const char *spelling = wanted.size ? memchr(wanted.data, '\0', wanted.size) : NULL;
    if (!spelling)
        return NULL;
    g_auto(ld_buf) prefix = {0};
    ld_buf_put_byte(&prefix, TERM_NAME);
    ld_buf_put(&prefix, wanted.data, (size_t)(spelling - wanted.data) + 1);
    g_auto(ld_buf) spelt = {0};
    ld_buf_put_span(&spelt, wanted);
    index_name_key(&spelt);
    wanted = ld_buf_span(&spelt);

    g_auto(ld_buf) names = {0};
    g_auto(dictionary_cursor) terms;
    dictionary_open(&terms, in->file, SECTION_TERMS);
    for (bool more = dictionary_seek(&terms, ld_buf_span(&prefix));
         more && ld_span_starts(terms.key, ld_buf_span(&prefix)) && call_spend(in->call, WORK_KEY);
         more = dictionary_next(&terms)) {
        int field = MIN((uint8_t)terms.key.data[terms.key.size - 1], FIELD_TEXT);
        bool is_spelt_so = ld_span_equal((ld_span){terms.key.data + 1, terms.key.size - 2}, wanted);
        int32_t tier = 2 * (FIELD_TEXT - field) + is_spelt_so;
        *LD_BUF_PUSH(&names, matcher *) = match_list(in, (index_list){terms.count, terms.data},
                                                     self->ceiling + tier * (SCORE_MAX_PRIOR + 1));
    }
    return match_best(in, LD_BUF_ITEMS(&names, matcher *), LD_BUF_COUNT(&names, matcher *));
}

/* They are only offered here; the main pass counts them. */
static void offer_exact_names(search *self, pass *part) {
    matcher *names = match_exact_names(self, part->in);
    batch found, named;
    for (uint32_t from = 0; names && from != POSTINGS_END && call_spend(self->call, 0);) {
        from = names->next(names, from, best_hits_floor(&self->best), &found);
        batch_drop_hidden(&found, part->in, self->request->match.hidden);
        part->tree->keep(part->tree, &found);
        batch_copy_docs(&named, &found);
        names->keep(names, &named);
        if (part->favour && named.count)
            part->favour->keep(part->favour, &named);
        best_hits_offer(&self->best, part->in, &named, part->keys, true);
    }
    part->others = names ? match_not(part->in, names) : NULL;
}

/* Positions are read a few docs at a time, so that each few raise the floor for the next. */
static void offer_with_nearness(search *self, const pass *part, const batch *found) {
    enum {
        FEW = 16
    };
    batch few;
    for (size_t at = 0; at < found->count;) {
        int32_t floor = best_hits_floor(&self->best) - part->nearness->top_score;
        for (few.count = 0; at < found->count && few.count < FEW; at++) {
            uint32_t doc = found->docs[at];
            few.count = batch_put(&few, few.count, doc, found->scores[at],
                                  found->scores[at] + score_prior(part->in->ranks[doc]) >= floor);
        }
        if (few.count)
            part->nearness->keep(part->nearness, &few);
        best_hits_offer(&self->best, part->in, &few, part->keys, false);
    }
}

static void count_matches(search *self, const pass *part, batch *found) {
    batch_drop_hidden(found, part->in, self->request->match.hidden);
    self->total += found->count;
    for (size_t i = 0; part->matches && i < found->count; i++)
        part->matches[found->docs[i] / 64] |= UINT64_C(1) << found->docs[i] % 64;
}

static bool has_counted_enough(const search *self) {
    return !self->must_see_all && self->total > BACKEND_EXACT_TOTAL &&
           self->best.count == self->best.limit;
}

static void offer_matches(search *self, const pass *part) {
    int32_t bonus = part->nearness ? part->nearness->top_score : 0;
    int32_t top = part->tree->top_score + score_prior(part->in->top_rank);
    batch found;
    for (uint32_t from = 0; from != POSTINGS_END && call_spend(self->call, WORK_KEY);) {
        int32_t floor = best_hits_floor(&self->best) - bonus;
        bool skips = has_counted_enough(self);
        self->has_skipped |= skips;
        if (skips && (!self->best.limit || top < floor))
            return;
        from = part->tree->next(part->tree, from, skips ? floor : SCORE_NO_FLOOR, &found);
        if (!skips)
            count_matches(self, part, &found);
        if (!self->best.limit)
            continue;
        batch_drop_below(&found, part->in, floor);
        if (skips)
            batch_drop_hidden(&found, part->in, self->request->match.hidden);
        if (part->others && found.count)
            part->others->keep(part->others, &found);
        if (part->nearness)
            offer_with_nearness(self, part, &found);
        else
            best_hits_offer(&self->best, part->in, &found, part->keys, false);
    }
}

static void search_segment(search *self, pass part) {
    const backend_request *request = self->request;
    g_auto(sorter) keys = {0};
    if (self->best.limit) {
        if (!scope_load_ranks(part.in))
            return;
        if (self->best.is_sorted)
            sorter_open(part.keys = &keys, part.in, request);
        if (request->near_count > 1)
            part.nearness = match_nearness(part.in, request->near, request->near_count);
        offer_exact_names(self, &part);
    }
    offer_matches(self, &part);
}

static bool set_ceiling(search *self, matcher *const *trees, ld_error *error) {
    int64_t top = 0;
    for (size_t i = 0; i < self->call->scope_count; i++)
        top = MAX(top, trees[i] ? trees[i]->top_score : 0);
    top += (int64_t)self->request->near_count * SCORE_ADJACENT + SCORE_MAX_PRIOR + 1;
    if (top >= SCORE_LIMIT)
        return ld_fail(error, LD_LIMIT, "the query has too many words to score");
    self->ceiling = (int32_t)top;
    return true;
}

bool local_search(backend *base, const backend_request *request, backend_result *result,
                  ld_error *error) {
    g_auto(call) work;
    call_begin(&work, base);
    *result = (backend_result){0};
    search self = {.call = &work, .request = request, .best = best_hits_new(&work, request)};
    self.must_see_all = request->count_exactly || request->facet_count || self.best.is_sorted;
    const tree_node *both[] = {request->match.tree, request->limit ? request->favour : NULL};
    matcher **trees =
        plan_tree(&work, both[1] ? tree_parent(&work.arena, TREE_AND, both, 2) : both[0]);
    matcher **favours = both[1] && request->name_key.size ? plan_tree(&work, both[1]) : NULL;
    if (!call_check(&work, error) || !set_ceiling(&self, trees, error))
        return false;

    uint64_t **matches = CALL_NEW(&work, uint64_t *, work.scope_count);
    for (size_t i = 0; i < work.scope_count; i++) {
        scope *in = &work.scopes[i];
        if (!trees[i] || !in->doc_count)
            continue;
        if (request->facet_count)
            matches[i] = CALL_NEW(&work, uint64_t, in->doc_count / 64 + 1);
        search_segment(&self, (pass){.in = in,
                                     .tree = trees[i],
                                     .favour = favours ? favours[i] : NULL,
                                     .matches = matches[i]});
    }
    best_hits_finish(&self.best, result);
    result->total = self.total;
    result->total_exact = !self.has_skipped;

    backend_facet_counts *facets =
        LD_ARENA_NEW(&work.owner->results, backend_facet_counts, request->facet_count);
    for (size_t i = 0; i < request->facet_count; i++)
        facets[i] = facet_count(&work, &request->facets[i], matches);
    result->facets = facets;
    return call_check(&work, error);
}
