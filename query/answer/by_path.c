/* Counting and sorting by a path. A back end knows only a row's own values, so these follow the
 * path from every match (query/paths/graph.h). */
#include "query/answer/answer.h"
#include "query/engine/scale.h"
#include "query/paths/graph.h"

#include <math.h>
#include <stdlib.h>

enum {
    SORTED_BYTES = 256 /* texts that agree this far are ties, as they are in a back end */
};

typedef struct {
    path_graph graph;
    ld_buf rows; /* backend_ref, one for each start */
    ld_arena notes;
    value_style style;
} followed;

static bool add_start(void *context, ld_span subject, backend_ref row) {
    followed *self = context;
    path_graph_start(&self->graph, subject);
    *LD_BUF_PUSH(&self->rows, backend_ref) = row;
    return true;
}

typedef struct {
    ld_arena *arena;
    span_list nodes;
} object_list;

static bool add_object(void *context, const backend_value *found) {
    object_list *list = context;
    if (!found->object.is_literal)
        span_list_add(&list->nodes, list->arena, ld_arena_copy(list->arena, found->object.text));
    return true;
}

/* At least the rows from which the path's first step leads anywhere. Nothing marks the rows that
 * are linked to, so those are listed only if the links are fewer than the matches. */
static const tree_node *able_to_start(session *access, const property_path *path,
                                      uint64_t matches) {
    if (path->kind == PATH_EITHER)
        return SESSION_COMBINE(access, TREE_OR, able_to_start(access, path->first, matches),
                               able_to_start(access, path->second, matches));
    if (path->kind != PATH_STEP)
        return able_to_start(access, path->first, matches);
    if (!path->is_inverse)
        return session_has(access, path->properties);
    const tree_node *all = tree_new(access->arena, TREE_ALL);
    if (path_step_statements(access, path) > matches)
        return all;
    object_list objects = {.arena = access->arena};
    session_values(access, all, path->properties, add_object, &objects);
    return session_these(access, span_list_sorted(&objects.nodes));
}

static void follow_matches(followed *self, session *access, backend_match match, uint64_t total,
                           const property_path *path) {
    *self = (followed){.style = style_of_numbers(access, path_properties(access, path)).style};
    path_graph_open(&self->graph, access, path);
    backend_match starts = {
        SESSION_COMBINE(access, TREE_AND, match.tree, able_to_start(access, path, total)),
        match.hidden};
    session_each(access, starts, add_start, self);
    path_graph_load(&self->graph, match.tree);
}

static void followed_free(followed *self) {
    path_graph_close(&self->graph);
    ld_buf_free(&self->rows);
    ld_arena_free(&self->notes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(followed, followed_free)

static value_line line_of(const followed *self, const path_value *value, double *point) {
    return value->term.is_literal ? value_in_style(&value->term, self->style, point) : VALUE_NONE;
}

/* ---- Counting ---- */

typedef struct {
    backend_value_count counted;
    path_value *value;
    value_line line;
    double point;
} tally;

typedef struct {
    double least, greatest;
    bool has_fractions;
} reach;

static tally *tally_of(followed *self, path_value *value, ld_buf *listed, reach lines[VALUE_NONE]) {
    if (value->note)
        return value->note;
    tally *added = value->note = LD_ARENA_NEW(&self->notes, tally, 1);
    *added = (tally){.counted.value = value->term, .value = value};
    added->line = line_of(self, value, &added->point);
    if (added->line == VALUE_NONE) {
        *LD_BUF_PUSH(listed, tally *) = added;
    } else if (isfinite(added->point)) {
        reach *line = &lines[added->line];
        *line = (reach){MIN(line->least, added->point), MAX(line->greatest, added->point),
                        line->has_fractions || added->point != floor(added->point)};
    }
    return added;
}

static int compare_tallies(const void *a, const void *b) {
    const backend_value_count *left = &(*(tally *const *)a)->counted;
    const backend_value_count *right = &(*(tally *const *)b)->counted;
    return backend_value_is_ahead(right, left) - backend_value_is_ahead(left, right);
}

static void keep_most_frequent(followed *self, ld_buf *listed, size_t limit,
                               backend_facet_counts *counts) {
    ld_arena *arena = self->graph.access->arena;
    tally **all = LD_BUF_ITEMS(listed, tally *);
    size_t count = LD_BUF_COUNT(listed, tally *);
    if (count > 1)
        qsort(all, count, sizeof(tally *), compare_tallies);
    backend_value_count *top = LD_ARENA_NEW(arena, backend_value_count, MIN(count, limit));
    counts->values = top;
    for (size_t i = 0; i < count && counts->value_count < limit; i++) {
        /* Among a role's values, a bound that is no date is only a slip beside the span's text. */
        if (path_graph_is_part(&self->graph, all[i]->value) ||
            (self->graph.path->kind == PATH_EITHER && path_value_is_bound(all[i]->value)))
            continue;
        backend_value_count *kept = &top[counts->value_count++];
        *kept = all[i]->counted;
        kept->value.text = ld_arena_copy(arena, kept->value.text);
        kept->value.tag = ld_arena_copy(arena, kept->value.tag);
    }
}

static size_t count_ranges(followed *self, value_line line, const scale *ranges,
                           backend_range_count *out) {
    uint64_t counts[SCALE_MOST_RANGES] = {0};
    path_values starts = path_graph_starts(&self->graph);
    for (size_t row = 0; row < starts.count; row++) {
        path_values values = path_graph_values(&self->graph, starts.items[row]);
        uint64_t seen = 0;
        for (size_t i = 0; i < values.count; i++) {
            const tally *value = values.items[i]->note;
            if (value->line != line || !isfinite(value->point))
                continue;
            size_t range = 0;
            while (range + 1 < ranges->count && ranges->edges[range + 1] <= value->point)
                range++;
            counts[range] += !(seen >> range & 1);
            seen |= UINT64_C(1) << range;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < ranges->count; i++)
        if (counts[i])
            out[count++] =
                (backend_range_count){line, ranges->edges[i], ranges->edges[i + 1], counts[i]};
    return count;
}

backend_facet_counts count_by_path(session *access, backend_match match, uint64_t total,
                                   const property_path *path, size_t limit) {
    g_auto(followed) self;
    follow_matches(&self, access, match, total, path);
    g_auto(ld_buf) listed = {0};
    reach lines[VALUE_NONE] = {{INFINITY, -INFINITY, false}, {INFINITY, -INFINITY, false}};
    path_values starts = path_graph_starts(&self.graph);
    for (size_t row = 0; row < starts.count; row++) {
        path_values values = path_graph_values(&self.graph, starts.items[row]);
        for (size_t i = 0; i < values.count; i++)
            tally_of(&self, values.items[i], &listed, lines)->counted.count++;
    }
    backend_range_count *ranges =
        LD_ARENA_NEW(access->arena, backend_range_count, VALUE_NONE * SCALE_MOST_RANGES);
    backend_facet_counts counts = {.ranges = ranges};
    keep_most_frequent(&self, &listed, limit, &counts);
    for (value_line line = VALUE_NUMBER; line < VALUE_NONE; line++) {
        reach found = lines[line];
        if (found.least > found.greatest)
            continue;
        scale edges = scale_over(line, found.least, found.greatest, found.has_fractions, limit);
        counts.range_count += count_ranges(&self, line, &edges, ranges + counts.range_count);
    }
    return counts;
}

/* ---- Sorting ---- */

typedef struct {
    bool is_text;
    double point; /* a date as its year */
    ld_span text; /* folded */
} order_key;

/* A match that has a value. */
typedef struct {
    const order_key *key;
    ld_span subject;
    backend_hit hit;
    size_t merit; /* its place among those of equal keys */
} keyed_row;

static int compare_keys(const order_key *a, const order_key *b, bool descending) {
    if (a->is_text != b->is_text)
        return a->is_text - b->is_text;
    int order = a->is_text ? ld_span_compare(a->text, b->text)
                           : (a->point > b->point) - (a->point < b->point);
    return descending ? -order : order;
}

static int compare_rows(const void *a, const void *b, void *descending) {
    const keyed_row *left = a, *right = b;
    int order = compare_keys(left->key, right->key, *(const bool *)descending);
    return order ? order : (left->merit > right->merit) - (left->merit < right->merit);
}

static int compare_places(const void *a, const void *b) {
    uint64_t left = ((const keyed_row *)a)->hit.row.place;
    uint64_t right = ((const keyed_row *)b)->hit.row.place;
    return (left > right) - (left < right);
}

static const order_key *key_of(followed *self, const label_languages *languages,
                               path_value *value) {
    if (value->note)
        return value->note;
    session *access = self->graph.access;
    order_key *key = value->note = LD_ARENA_NEW(&self->notes, order_key, 1);
    value_line line = line_of(self, value, &key->point);
    key->is_text = line == VALUE_NONE;
    if (!key->is_text) {
        key->point = value_as_year(line, key->point);
        return key;
    }
    ld_span text = value->term.text;
    text = sort_text_of(access,
                        value->term.is_literal ? text : label_of_node(access, languages, text));
    key->text = ld_arena_copy(&self->notes, (ld_span){text.data, MIN(text.size, SORTED_BYTES)});
    return key;
}

static void find_keys(followed *self, const label_languages *languages, bool descending,
                      ld_buf *keyed) {
    path_values starts = path_graph_starts(&self->graph);
    for (size_t row = 0; row < starts.count; row++) {
        path_values values = path_graph_shown_values(&self->graph, starts.items[row]);
        const order_key *best = NULL;
        for (size_t i = 0; i < values.count; i++) {
            const order_key *key = key_of(self, languages, values.items[i]);
            best = !best || compare_keys(key, best, descending) < 0 ? key : best;
        }
        if (best)
            *LD_BUF_PUSH(keyed, keyed_row) =
                (keyed_row){best,
                            starts.items[row]->term.text,
                            {.row = LD_BUF_ITEMS(&self->rows, backend_ref)[row]},
                            row};
    }
}

static tree_node *subjects_of(session *access, const keyed_row *rows, size_t count) {
    span_list subjects = {0};
    for (size_t i = 0; i < count; i++)
        span_list_add(&subjects, access->arena, rows[i].subject);
    return session_these(access, span_list_sorted(&subjects));
}

static backend_result search_among(session *access, backend_request request, const tree_node *some,
                                   size_t limit) {
    request.match.tree = SESSION_COMBINE(access, TREE_AND, request.match.tree, some);
    request.limit = limit;
    request.facet_count = 0;
    return limit ? session_search(access, &request) : (backend_result){0};
}

/* Of the rows that tie with the page's last, the back end picks those that it ranks best. */
static size_t take_best(session *access, backend_request request, keyed_row *rows, size_t count,
                        backend_hit *hits) {
    size_t wanted = MIN(request.limit, count), ties = wanted, end = wanted;
    while (ties && !compare_keys(rows[ties - 1].key, rows[wanted - 1].key, false))
        ties--;
    while (end < count && !compare_keys(rows[end].key, rows[wanted - 1].key, false))
        end++;
    backend_result found[] = {
        search_among(access, request, subjects_of(access, rows, ties), ties),
        search_among(access, request, subjects_of(access, rows + ties, end - ties), wanted - ties)};
    qsort(rows, end, sizeof *rows, compare_places);
    keyed_row *ranked = LD_ARENA_NEW(access->arena, keyed_row, wanted);
    size_t taken = 0;
    for (size_t part = 0; part < G_N_ELEMENTS(found); part++)
        for (size_t i = 0; i < found[part].hit_count; i++) {
            keyed_row hit = {.hit = found[part].hits[i], .merit = taken};
            const keyed_row *row = bsearch(&hit, rows, end, sizeof *rows, compare_places);
            hit.key = row ? row->key : NULL;
            if (row)
                ranked[taken++] = hit;
        }
    qsort_r(ranked, taken, sizeof *ranked, compare_rows, &request.descending);
    for (size_t i = 0; i < taken; i++)
        hits[i] = ranked[i].hit;
    return taken;
}

backend_result search_by_path(const resolution *query, backend_request request,
                              const property_path *path, bool *has_values) {
    session *access = query->access;
    request.sort_properties = (tree_set){0};
    backend_request counting = request;
    counting.limit = 0;
    counting.count_exactly = true;
    backend_result result = session_search(access, &counting);
    request.limit = MIN(request.limit, result.total);
    *has_values = true;
    if (!request.limit)
        return result;

    g_auto(followed) self;
    follow_matches(&self, access, request.match, result.total, path);
    g_auto(ld_buf) keyed = {0};
    find_keys(&self, &query->request->languages, request.descending, &keyed);
    keyed_row *rows = LD_BUF_ITEMS(&keyed, keyed_row);
    size_t count = LD_BUF_COUNT(&keyed, keyed_row);
    backend_hit *hits = LD_ARENA_NEW(access->arena, backend_hit, request.limit);
    result.hits = hits;
    if ((*has_values = count > 0)) {
        qsort_r(rows, count, sizeof *rows, compare_rows, &request.descending);
        result.hit_count = take_best(access, request, rows, count, hits);
    }
    if (count >= request.limit)
        return result;
    backend_result rest =
        search_among(access, request, session_not(access, subjects_of(access, rows, count)),
                     request.limit - count);
    for (size_t i = 0; i < rest.hit_count; i++)
        hits[result.hit_count++] = rest.hits[i];
    return result;
}
