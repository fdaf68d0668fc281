/* Why each hit of a page has its score. A back end gives only whole scores, so the parts of the
 * query are searched again one by one, among the hits alone. That is the same on every back end,
 * and costs other searches nothing. */
#include "query/answer/answer.h"
#include "query/tuning/rules.h"

#include <math.h>

#define NEGLIGIBLE 0.002 /* what rounding may leave */

typedef struct {
    search_reason *items;
    size_t count, capacity;
} reason_list;

typedef struct {
    const resolution *query;
    session *access;
    span_list subjects; /* of the hits, in their order */
    backend_ref *rows;
    reason_list *reasons;
    double *priors;
} explainer;

/* For each hit; NAN if it does not match. */
static double *scores_of(explainer *self, const tree_node *tree, backend_request request) {
    session *access = self->access;
    size_t count = self->subjects.count;
    const tree_node *both[] = {session_these(access, span_list_items(&self->subjects)), tree};
    request.match.tree = tree_parent(access->arena, TREE_AND, both, tree ? 2 : 1);
    request.limit = count;
    backend_result result = session_search(access, &request);
    double *scores = LD_ARENA_NEW(access->arena, double, count);
    for (size_t i = 0; i < count; i++) {
        scores[i] = NAN;
        for (size_t at = 0; at < result.hit_count; at++)
            if (result.hits[at].row.place == self->rows[i].place)
                scores[i] = result.hits[at].score - (self->priors ? self->priors[i] : 0);
    }
    return scores;
}

static double *points_of(explainer *self, const tree_node *tree) {
    return scores_of(self, tree, (backend_request){0});
}

static double rounded(double points) {
    return round(points * 1000) / 1000;
}

static void add(explainer *self, size_t hit, const char *kind, ld_span text, double points) {
    reason_list *reasons = &self->reasons[hit];
    if (isnan(points) || fabs(points) <= NEGLIGIBLE)
        return;
    /* Each word of an entry carries a share of its synonym. */
    if (reasons->count && ld_span_equal(reasons->items[reasons->count - 1].text, text))
        points += reasons->items[--reasons->count].points;
    *LIST_PUSH(self->access->arena, reasons) = (search_reason){kind, text, rounded(points)};
}

static double sum_of(const reason_list *reasons) {
    double sum = 0;
    for (size_t i = 0; i < reasons->count; i++)
        sum += reasons->items[i].points;
    return sum;
}

static void add_term(explainer *self, const bare_term *term) {
    ld_span word = term->respelled.size ? term->respelled : term->written;
    const double *points = points_of(self, term->node);
    const double *own = term->without_synonyms ? points_of(self, term->without_synonyms) : points;
    ld_span typed = session_printf(self->access, "has \"%.*s\"", LD_SPAN_ARGS(word));
    ld_span other =
        session_printf(self->access, "has a synonym for \"%.*s\"", LD_SPAN_ARGS(term->entry));
    for (size_t i = 0; i < self->subjects.count; i++) {
        bool is_own = own[i] > points[i] - NEGLIGIBLE;
        add(self, i, is_own ? "word" : "synonym", is_own ? typed : other, points[i]);
    }
}

static void add_query(explainer *self) {
    const resolution *query = self->query;
    for (size_t i = 0; i < query->terms.count; i++)
        if (query->terms.items[i].written.size && !query->terms.items[i].is_dropped)
            add_term(self, &query->terms.items[i]);
    const double *whole = points_of(self, query->tree);
    backend_request ordered = {0};
    resolution_order(query, &ordered);
    ordered.name_key = LD_SPAN("");
    const double *with_nearness =
        ordered.near_count ? scores_of(self, query->tree, ordered) : whole;
    double slack = NEGLIGIBLE * (double)(query->terms.count + 1);
    for (size_t i = 0; i < self->subjects.count; i++) {
        double rest = whole[i] - sum_of(&self->reasons[i]);
        /* Words of a group that did not match as a whole have scored nothing. */
        if (rest < -slack) {
            self->reasons[i].count = 0;
            add(self, i, "word", LD_SPAN("has words of the query"), whole[i]);
        } else if (rest > slack) {
            add(self, i, "clause", LD_SPAN("matches the clauses, identifiers or IRIs"), rest);
        }
        add(self, i, "nearness", LD_SPAN("has the words near each other"),
            with_nearness[i] - whole[i]);
    }
}

static void add_boost(explainer *self, const tuning_boost *boost) {
    const double *matching = points_of(self, boost->rows);
    float weight = boost->rule->weight;
    ld_span text = session_printf(self->access, "%s %s", weight < 0 ? "does not match" : "matches",
                                  boost->rule->text);
    for (size_t i = 0; i < self->subjects.count; i++)
        if (!isnan(matching[i]))
            add(self, i, "boost", text, fabsf(weight));
}

static bool is_exact_name(const backend_result *found, backend_ref row) {
    for (size_t i = 0; i < found->hit_count; i++)
        if (found->hits[i].row.place == row.place)
            return found->hits[i].is_exact_name;
    return false;
}

/* A hit that a rule of order moved has the score of the place that it took. */
static ld_span why_moved(const search_hit *hit, double points, bool is_sorted) {
    if (is_sorted)
        return LD_SPAN("is placed by the sort");
    if (points < 0)
        return LD_SPAN(
            "gives way to names that hold the words as typed or in the reader's language, "
            "or is a vocabulary term, a holding or a deprecated record");
    return hit->same_as_count ? LD_SPAN("stands where a record that is folded into it would")
                              : LD_SPAN("is the most prominent bearer of that surname");
}

/* A name's points lie above all that the whole search could score, which a search of these hits
 * alone may put lower. So it gets what is left of the score, and `least` only if the hit was moved.
 */
static void add_name(explainer *self, size_t at, double score, double least) {
    add(self, at, "name", LD_SPAN("has the query as a name, which outweighs any words"),
        rounded(MAX(score, least)) - sum_of(&self->reasons[at]));
}

static void settle(explainer *self, size_t at, search_hit *hit, bool is_sorted) {
    reason_list *reasons = &self->reasons[at];
    double rest = rounded(hit->score) - sum_of(reasons);
    if (fabs(rest) > NEGLIGIBLE * (double)(reasons->count + 1))
        add(self, at, "order", why_moved(hit, rest, is_sorted), rest);
    else if (reasons->count)
        reasons->items->points = rounded(reasons->items->points + rest);
    hit->reasons = reasons->items;
    hit->reason_count = reasons->count;
}

void explain_hits(const resolution *query, const backend_result *found, bool is_sorted,
                  search_answer *answer) {
    session *access = query->entities;
    size_t count = answer->hit_count;
    if (query->kind != SEARCH_ENTITIES)
        session_note(access, LD_SPAN("explain: only the scores of entities are explained."));
    if (query->kind != SEARCH_ENTITIES || !count)
        return;
    if (is_sorted)
        session_note(access, LD_SPAN("explain: these hits are sorted, so scores only part ties."));
    explainer self = {query,
                      access,
                      subjects_of_hits(access, answer),
                      LD_ARENA_NEW(access->arena, backend_ref, count),
                      LD_ARENA_NEW(access->arena, reason_list, count),
                      NULL};
    backend_rows *rows = session_name_rows(access);
    for (size_t i = 0; i < count; i++) {
        const backend_row *row = rows->find(rows, self.subjects.items[i]);
        self.rows[i] = row ? row->ref : (backend_ref){UINT64_MAX};
    }
    self.priors = points_of(&self, NULL);
    add_query(&self);
    for (size_t i = 0; i < count; i++) {
        if (is_exact_name(found, self.rows[i]))
            self.reasons[i].count = 0;
        add(&self, i, "rank", LD_SPAN("is prominent, by the links to it"), self.priors[i]);
    }
    boost_list boosts = tuning_boosts(access);
    for (size_t i = 0; i < boosts.count; i++)
        add_boost(&self, &boosts.items[i]);
    backend_request whole = {.favour = tuning_favour(access)};
    resolution_order(query, &whole);
    const double *unmoved = scores_of(&self, query->tree, whole);
    for (size_t i = 0; i < count; i++) {
        if (is_exact_name(found, self.rows[i]))
            add_name(&self, i, answer->hits[i].score, unmoved[i] + self.priors[i]);
        settle(&self, i, &answer->hits[i], is_sorted);
    }
    answer->is_explained = true;
}
