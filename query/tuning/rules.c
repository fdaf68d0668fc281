#include "query/tuning/rules.h"

#include "query/resolve/resolve.h"

#include <math.h>

typedef struct session_tuning {
    const tuning *version;
    ld_arena memory; /* since some sessions reset their own as they go */
    synonym_tables synonyms;
    bool has_exclusions, has_boosts;
    const tree_node *allowed, *favour; /* NULL until they are resolved */
    boost_list boosts;
    span_list doubts;
} session_tuning;

static bool applies(const session *access, const tuning_rule *rule, tuning_kind kind) {
    return rule->kind == kind &&
           (!rule->store || g_strcmp0(rule->store, access->data->store_name) == 0);
}

static session_tuning *tuning_of(session *access) {
    if (access->tuning)
        return access->tuning;
    session_tuning *self = access->tuning = g_new0(session_tuning, 1);
    self->version = query_tuning_take(access->context);
    for (size_t i = 0; self->version && i < self->version->count; i++) {
        const tuning_rule *rule = &self->version->rules[i];
        self->has_exclusions |= applies(access, rule, TUNING_EXCLUDE);
        self->has_boosts |= applies(access, rule, TUNING_BOOST);
        if (applies(access, rule, TUNING_SYNONYMS) && rule->synonyms)
            *LIST_PUSH(&self->memory, &self->synonyms) = rule->synonyms;
    }
    return self;
}

void session_tuning_free(session_tuning *self) {
    if (self->version)
        tuning_release(self->version);
    ld_arena_free(&self->memory);
    g_free(self);
}

/* A rule means the same for every reader, and uses up none of the limits of their query. */
static const tree_node *rows_of(session *access, const tuning_rule *rule) {
    search_request *request = LD_ARENA_NEW(access->arena, search_request, 1);
    *request = search_request_default();
    size_t nodes = access->nodes, prefix_words = access->prefix_words;
    span_list notes = access->notes;
    access->nodes = access->prefix_words = 0;
    ld_span doubt;
    const tree_node *rows = resolve_apart(access, request, rule->origin, rule->text, &doubt);
    access->nodes = nodes;
    access->prefix_words = prefix_words;
    access->notes = notes;
    if (doubt.size)
        span_list_add(&access->tuning->doubts, access->arena, doubt);
    return rows;
}

static void resolve_exclusions(session *access, session_tuning *self) {
    probe_list excluded = {0};
    for (size_t i = 0; i < self->version->count; i++) {
        if (!applies(access, &self->version->rules[i], TUNING_EXCLUDE))
            continue;
        const tree_node *rows = rows_of(access, &self->version->rules[i]);
        *LIST_PUSH(access->arena, &excluded) = rows;
    }
    self->allowed =
        session_not(access, session_combine(access, TREE_OR, excluded.items, excluded.count));
}

/* Scores are never negative, so to hold some rows back all the others gain. */
static void resolve_boosts(session *access, session_tuning *self) {
    probe_list ways = {0};
    *LIST_PUSH(access->arena, &ways) = tree_new(access->arena, TREE_ALL);
    for (size_t i = 0; i < self->version->count; i++) {
        const tuning_rule *rule = &self->version->rules[i];
        if (!applies(access, rule, TUNING_BOOST))
            continue;
        const tree_node *rows = rows_of(access, rule);
        if (rows->kind == TREE_NONE)
            continue;
        tree_node *points = tree_new(access->arena, TREE_ALL);
        points->weight = fabsf(rule->weight);
        const tree_node *both[] = {rule->weight < 0 ? session_not(access, rows) : rows, points};
        *LIST_PUSH(access->arena, &self->boosts) = (tuning_boost){rule, both[0]};
        *LIST_PUSH(access->arena, &ways) = tree_parent(access->arena, TREE_AND, both, 2);
    }
    self->favour = session_combine(access, TREE_OR, ways.items, ways.count);
}

static void resolve_once(session *access, const tree_node *const *result,
                         void (*resolve)(session *, session_tuning *)) {
    if (*result)
        return;
    ld_arena *usual = access->arena;
    access->arena = &access->tuning->memory;
    resolve(access, access->tuning);
    access->arena = usual;
}

const tree_node *without_excluded(session *access, const tree_node *tree) {
    session_tuning *self = tuning_of(access);
    if (!self->has_exclusions)
        return tree;
    resolve_once(access, &self->allowed, resolve_exclusions);
    return SESSION_COMBINE(access, TREE_AND, tree, self->allowed);
}

boost_list tuning_boosts(session *access) {
    session_tuning *self = tuning_of(access);
    if (self->has_boosts)
        resolve_once(access, &self->favour, resolve_boosts);
    return self->boosts;
}

const tree_node *tuning_favour(session *access) {
    return tuning_boosts(access).count ? access->tuning->favour : NULL;
}

synonym_tables tuning_synonyms(session *access) {
    return tuning_of(access)->synonyms;
}

void tuning_add_notes(session *access, bool with_doubts) {
    const session_tuning *self = tuning_of(access);
    if (self->version && self->version->warning.size)
        session_note(access, ld_arena_copy(access->arena, self->version->warning));
    for (size_t i = 0; with_doubts && i < self->doubts.count; i++)
        session_note(access, ld_arena_copy(access->arena, self->doubts.items[i]));
}
