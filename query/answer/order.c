/* What scores do not decide. Vocabulary terms and deprecated records are late: they come after all
 * other hits. Late rows are seldom among the best, so a search runs once as it is, and only if they
 * are does it run again, once without them and once for them alone. That needs nothing of a back
 * end, and pages stay in step, since both ways give the same first hits. A listing of everything
 * likewise starts with what the collection holds, where rank would start with its owner. */
#include "base/text.h"
#include "query/answer/answer.h"

static const tree_node *typed_as(session *access, ld_model_key key) {
    span_list classes = {0};
    LD_MODELS_EACH (path, key)
        span_list_add(&classes, access->arena, path->steps->term.text);
    return session_link(access, properties_in_role(access, LD_ROLE_TYPE),
                        span_list_sorted(&classes));
}

/* A concept is a thing, even if others use it as their type. */
static const tree_node *but_for_records(session *access, const tree_node *terms) {
    return SESSION_COMBINE(access, TREE_AND, terms,
                           session_not(access, typed_as(access, LD_MODEL_RECORD)));
}

static const tree_node *flagged_terms(session *access) {
    return but_for_records(access, session_flag(access, ROW_IS_CLASS | ROW_IS_PROPERTY));
}

static const tree_node *taking_step(session *access, const ld_model_step *step) {
    tree_set property = tree_set_of(access->arena, step->term.text);
    const ld_model_term *value = step->filter_count ? &step->filters->term : NULL;
    tree_node *node = NULL;
    if (!value) {
        node = session_has(access, property);
    } else if (!value->is_word) {
        node = session_link(access, property, tree_set_of(access->arena, value->text));
    } else {
        typed_words typed = words_of(access, value->text, WORDS_PLAIN);
        node = words_in_scope(access, typed.words, typed.count, TREE_IN_PROPERTY);
        node->properties = property;
    }
    node->stated_only = true;
    return node;
}

/* The late rows that no flag tells. */
static const tree_node *unflagged(session *access) {
    ld_model_paths steps = ld_models_get(LD_MODEL_DEPRECATED);
    const tree_node **kinds = LD_ARENA_NEW(access->arena, const tree_node *, steps.count + 1);
    for (size_t i = 0; i < steps.count; i++)
        kinds[i] = taking_step(access, steps.items[i].steps);
    kinds[steps.count] = but_for_records(access, typed_as(access, LD_MODEL_TERM));
    return session_combine(access, TREE_OR, kinds, steps.count + 1);
}

enum {
    HAS_FLAGGED = 1,
    HAS_UNFLAGGED = 2,
    HAS_HOLDINGS = 4
};

static uint64_t kinds_in_store(session *access) {
    cache_value known = {0};
    if (session_recall(access, CACHED_LATE, LD_SPAN(""), &known))
        return known.number;
    known.number =
        HAS_FLAGGED * session_any(access, (backend_match){flagged_terms(access), ROW_NEVER_A_HIT}) |
        HAS_UNFLAGGED * session_any(access, (backend_match){unflagged(access), ROW_NEVER_A_HIT}) |
        HAS_HOLDINGS * session_any(access, (backend_match){typed_as(access, LD_MODEL_HOLDING),
                                                           ROW_NEVER_A_HIT});
    return session_remember(access, CACHED_LATE, LD_SPAN(""), known).number;
}

static bool may_have_late_hits(session *access, const backend_result *result) {
    uint64_t kinds = result->hit_count && result->total > 1 ? kinds_in_store(access) : 0;
    kinds &= HAS_FLAGGED | HAS_UNFLAGGED;
    backend_rows *rows = session_name_rows(access);
    span_list subjects = {0};
    for (size_t i = 0; kinds && i < result->hit_count; i++) {
        const backend_row *row = rows->open(rows, result->hits[i].row);
        if (kinds & HAS_FLAGGED && row->flags & (ROW_IS_CLASS | ROW_IS_PROPERTY))
            return true;
        if (kinds & HAS_UNFLAGGED)
            span_list_add(&subjects, access->arena,
                          ld_arena_copy(access->arena, rows->subject(rows)));
    }
    if (!subjects.count)
        return false;
    const tree_node *among = SESSION_COMBINE(
        access, TREE_AND, session_these(access, span_list_items(&subjects)), unflagged(access));
    return session_any(access, (backend_match){among, 0});
}

static bool starts_with_holdings(const resolution *query, const backend_result *result) {
    return result->hit_count && ld_span_is_word(ld_span_trim(query->query), "*") &&
           !query->request->about && kinds_in_store(query->access) & HAS_HOLDINGS;
}

/* Holdings, other things, and then late rows. Totals and facets are those of the first search. */
static void put_in_tiers(const resolution *query, backend_request request, bool has_holdings,
                         backend_result *result) {
    session *access = query->access;
    const tree_node *late =
        SESSION_COMBINE(access, TREE_OR, flagged_terms(access), unflagged(access));
    const tree_node *tree = request.match.tree;
    const tree_node *early = session_not(access, late);
    const tree_node *held = typed_as(access, LD_MODEL_HOLDING);
    const tree_node *parts[] = {
        SESSION_COMBINE(access, TREE_AND, early, held),
        has_holdings ? SESSION_COMBINE(access, TREE_AND, early, session_not(access, held)) : early,
        late};
    backend_hit *hits = LD_ARENA_NEW(access->arena, backend_hit, result->hit_count);
    size_t count = 0;
    request.facet_count = 0;
    request.count_exactly = false;
    for (size_t i = !has_holdings; i < G_N_ELEMENTS(parts) && count < result->hit_count; i++) {
        request.match.tree = SESSION_COMBINE(access, TREE_AND, tree, parts[i]);
        backend_result part = search_reading_names(query, request);
        for (size_t at = 0; at < part.hit_count && count < result->hit_count; at++)
            hits[count++] = part.hits[at];
    }
    level_scores(hits, count);
    result->hits = hits;
    result->hit_count = count;
}

backend_result search_in_order(const resolution *query, backend_request request) {
    backend_result result = search_reading_names(query, request);
    bool has_holdings = starts_with_holdings(query, &result);
    if (has_holdings || may_have_late_hits(query->access, &result))
        put_in_tiers(query, request, has_holdings, &result);
    result.hit_count = MIN(result.hit_count, request.limit);
    return result;
}
