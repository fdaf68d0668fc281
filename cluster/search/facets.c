/* Facets take two searches. The first finds the frequent values, and how far the numbers reach. The
 * second counts each value and range as a filter, so that the counts are exact and of rows, however
 * many shards and properties hold a value. */
#include "cluster/search/dsl.h"
#include "cluster/search/remote.h"
#include "cluster/search/translate.h"
#include "query/engine/scale.h"

#include <math.h>

enum {
    NOMINATED = 200, /* pairs of a property and a value */
    NOMINATED_BY_SHARD = 2000,
};

static json_t *marks_of(const backend_facet *facet) {
    return facet->kind == BACKEND_FACET_SITES ? json_pack("[s]", SITE_MARK)
                                              : translate_marks(facet->properties, false);
}

static json_t *ask_for_values(const json_t *marks, size_t limit) {
    g_auto(ld_buf) pattern = {0};
    for (size_t i = 0; i < json_array_size(marks); i++)
        ld_buf_printf(&pattern, "%s\"%s\".*", i ? "|" : "",
                      json_string_value(json_array_get(marks, i)));
    return json_pack("{s{sssosisi}}", "terms", "field", "values", "include", dsl_take(&pattern),
                     "size", (int)MAX(NOMINATED, limit), "shard_size", NOMINATED_BY_SHARD);
}

/* The scripts are slow, so they see only the rows that have such numbers. */
static json_t *ask_for_reach(const json_t *marks) {
    json_t *holders = json_array();
    for (value_line line = VALUE_NUMBER; line < VALUE_NONE; line++)
        json_array_append_new(holders,
                              translate_range(marks, (tree_range){line, -INFINITY, INFINITY}));
    return json_pack("{sos{sososo}}", "filter", dsl_bool("should", holders), "aggs", "numbers",
                     translate_statistics(marks, VALUE_NUMBER, false), "fractions",
                     translate_statistics(marks, VALUE_NUMBER, true), "times",
                     translate_statistics(marks, VALUE_TIME, false));
}

static json_t *ask_about(const backend_facet *facet) {
    g_autoptr(json_t) marks = marks_of(facet);
    return json_pack("{s{s{}}s{soso}}", "filter", "match_all", "aggs", "values",
                     ask_for_values(marks, facet->limit), "lines", ask_for_reach(marks));
}

typedef struct {
    char text[24];
} facet_name;

static facet_name name_of(size_t index) {
    facet_name name;
    g_snprintf(name.text, sizeof name.text, "f%zu", index);
    return name;
}

void facets_ask(const backend_request *request, json_t *body) {
    if (!request->facet_count)
        return;
    json_t *all = json_object();
    for (size_t i = 0; i < request->facet_count; i++)
        json_object_set_new(all, name_of(i).text, ask_about(&request->facets[i]));
    json_object_set_new(body, "aggs", all);
}

/* One facet between the searches: the values and then the ranges, each with its filter. */
typedef struct {
    backend_value_count *values;
    size_t value_count;
    backend_range_count *ranges;
    size_t range_count;
    json_t *filters;
} draft_facet;

static ld_term value_of(ld_arena *arena, ld_span key) {
    ld_span text = key_unclipped(ld_arena_copy(arena, ld_span_from(key, 1)));
    const char *space = memchr(text.data, ' ', text.size);
    if (key.data[0] == VALUE_OF_LINK || !space)
        return (ld_term){text, LD_SPAN(""), key.data[0] != VALUE_OF_LINK};
    size_t tag_size = (size_t)(space - text.data);
    return (ld_term){ld_span_from(text, tag_size + 1), {text.data, tag_size}, true};
}

static void nominate_values(remote *self, const json_t *marks, const json_t *buckets,
                            draft_facet *draft) {
    g_auto(ld_table) seen = LD_TABLE_OF(uint64_t);
    g_auto(ld_buf) term = {0};
    draft->values = LD_ARENA_NEW(&self->results, backend_value_count, json_array_size(buckets));
    for (size_t i = 0; i < json_array_size(buckets); i++) {
        ld_span key = reply_text(reply_at(json_array_get(buckets, i), "key"));
        key = ld_span_from(key, MIN(key.size, (size_t)MARK_CHARACTERS));
        if (!key.size || (*(uint64_t *)ld_table_add(&seen, key))++)
            continue;
        json_t *terms = json_array();
        for (size_t mark = 0; mark < json_array_size(marks); mark++) {
            ld_buf_put_span(&term, reply_text(json_array_get(marks, mark)));
            ld_buf_put_span(&term, key);
            json_array_append_new(terms, dsl_take(&term));
        }
        json_array_append_new(draft->filters, dsl_leaf("terms", "values", terms));
        draft->values[draft->value_count++].value = value_of(&self->results, key);
    }
}

static void nominate_ranges(const json_t *marks, const json_t *lines, value_line line, size_t limit,
                            draft_facet *draft) {
    const json_t *reach = reply_at(lines, line == VALUE_NUMBER ? "numbers" : "times");
    if (!reply_count(reach, "count"))
        return;
    scale ranges = scale_over(line, json_number_value(reply_at(reach, "min")),
                              json_number_value(reply_at(reach, "max")),
                              json_number_value(reply_at(lines, "fractions.max")) > 0, limit);
    for (size_t i = 0; i < ranges.count; i++) {
        double low = ranges.edges[i], high = ranges.edges[i + 1];
        draft->ranges[draft->range_count++] = (backend_range_count){line, low, high, 0};
        json_array_append_new(
            draft->filters,
            translate_range(marks, (tree_range){line, low, nextafter(high, -INFINITY)}));
    }
}

static draft_facet nominate(remote *self, const backend_facet *facet, const json_t *found) {
    g_autoptr(json_t) marks = marks_of(facet);
    draft_facet draft = {.filters = json_array()};
    nominate_values(self, marks, reply_at(found, "values.buckets"), &draft);
    draft.ranges =
        LD_ARENA_NEW(&self->results, backend_range_count, VALUE_NONE * SCALE_MOST_RANGES);
    for (value_line line = VALUE_NUMBER; line < VALUE_NONE; line++)
        nominate_ranges(marks, reply_at(found, "lines"), line, facet->limit, &draft);
    return draft;
}

static int compare_values(const void *a, const void *b) {
    return backend_value_is_ahead(b, a) - backend_value_is_ahead(a, b);
}

static backend_facet_counts settle(draft_facet *draft, const json_t *buckets, size_t limit) {
    backend_facet_counts counts = {draft->values, MIN(draft->value_count, limit), draft->ranges, 0};
    size_t at = 0;
    for (size_t i = 0; i < draft->value_count; i++)
        draft->values[i].count = reply_count(json_array_get(buckets, at++), "doc_count");
    qsort(draft->values, draft->value_count, sizeof *draft->values, compare_values);
    for (size_t i = 0; i < draft->range_count; i++) {
        draft->ranges[i].count = reply_count(json_array_get(buckets, at++), "doc_count");
        if (draft->ranges[i].count)
            draft->ranges[counts.range_count++] = draft->ranges[i];
    }
    return counts;
}

bool facets_finish(remote *self, const backend_request *request, const json_t *reply,
                   backend_result *result, ld_error *error) {
    json_t *query = translate_match(request->match, error), *all = json_object();
    g_autoptr(json_t) body =
        json_pack("{sisbso*so}", "size", 0, "track_total_hits", false, "query", query, "aggs", all);
    draft_facet *drafts = LD_ARENA_NEW(&self->results, draft_facet, request->facet_count);
    for (size_t i = 0; i < request->facet_count; i++) {
        drafts[i] = nominate(self, &request->facets[i],
                             reply_at(reply_at(reply, "aggregations"), name_of(i).text));
        if (json_array_size(drafts[i].filters))
            json_object_set_new(all, name_of(i).text,
                                dsl_leaf("filters", "filters", drafts[i].filters));
        else
            json_decref(drafts[i].filters);
    }
    g_autoptr(json_t) counted =
        query ? remote_search(self, json_incref(body), "aggregations", false, error) : NULL;
    backend_facet_counts *facets =
        LD_ARENA_NEW(&self->results, backend_facet_counts, request->facet_count);
    for (size_t i = 0; i < request->facet_count; i++) {
        const json_t *found = reply_at(reply_at(counted, "aggregations"), name_of(i).text);
        facets[i] = settle(&drafts[i], reply_at(found, "buckets"), request->facets[i].limit);
    }
    result->facets = facets;
    return counted != NULL;
}
