/* Finds, scores and judges the candidates for one query.
 *
 * Types filter. Properties raise the score, and tell namesakes apart. A candidate is a match if it
 * is the only bearer of the name that agrees with every property, or else the only bearer at all
 * and contradicts none. */
#include "base/text.h"
#include "query/reconcile/reconciler.h"
#include "query/tuning/rules.h"

#include <math.h>
#include <stdlib.h>

enum {
    NAMESAKES = 100,    /* judged against the properties; with more that agree, none is a match */
    NEIGHBOURS = 10,    /* judged, however short the list */
    LONGER_NAMES = 500, /* looked through for "Name (remark)"; with more, none is a match */
    LONGEST_NAME_BYTES = 500,
    QUERY_WORK = BACKEND_DEFAULT_WORK / 50, /* that each query adds to its batch's limit */
};

#define INEXACT_NAME_WEIGHT 0.9
#define LEAST_LIKENESS 0.15 /* below it, the words were only somewhere in a description */
#define PROPERTIES_WEIGHT 0.3

typedef struct {
    backend_ref row;
    size_t place; /* in the order found */
    bool is_namesake;
    bool is_qualified; /* its label is the name and a remark in parentheses */
    uint64_t agreeing; /* a bit for each property */
    bool contradicts;
    double name_likeness;
    double score;
} candidate;

typedef struct {
    reconciler *owner;
    session *access;
    const reconcile_query *query;
    ld_span name, key;
    const tree_node *typed;
    cell_reader values;
    struct {
        candidate *items;
        size_t count, capacity;
    } found;
    bool saw_all_namesakes, saw_all_agreeing;
} inquiry;

static size_t agreements(const candidate *entity) {
    return (size_t)__builtin_popcountll(entity->agreeing);
}

static void judge_properties(inquiry *self, candidate *entity) {
    backend_rows *rows = self->owner->page.rows;
    rows->open(rows, entity->row);
    cell_reader_read(&self->values, rows);
    for (size_t i = 0; i < self->values.count; i++) {
        bool agrees =
            likeness_agrees(self->owner, &self->values.cells[i], &self->query->properties[i]);
        entity->agreeing |= (uint64_t)agrees << i;
        entity->contradicts |= !agrees && self->values.cells[i].count;
    }
}

static void judge_name(inquiry *self, candidate *entity) {
    session *access = self->access;
    ld_span words = likeness_words(self->key);
    ld_span label = label_of_row(access, &self->owner->request.languages, entity->row);
    ld_span bare = analysis_unqualified(label);
    entity->is_qualified =
        bare.size && ld_span_equal(likeness_words(likeness_key(access, bare)), words);
    if (entity->is_qualified)
        label = bare;
    entity->name_likeness =
        INEXACT_NAME_WEIGHT * likeness_of_words(words, likeness_words(likeness_key(access, label)));
}

static void add_candidate(inquiry *self, backend_ref row, bool has_name_words) {
    for (size_t i = 0; i < self->found.count; i++)
        if (self->found.items[i].row.place == row.place)
            return;
    candidate entity = {.row = row, .place = self->found.count, .name_likeness = 1};
    entity.is_namesake =
        !self->key.size || (has_name_words && likeness_has_name(self->access, row, self->name));
    if (!entity.is_namesake)
        judge_name(self, &entity);
    if (entity.name_likeness < LEAST_LIKENESS)
        return;
    entity.score = entity.name_likeness;
    if (self->values.count) {
        judge_properties(self, &entity);
        double share = (double)agreements(&entity) / (double)self->values.count;
        entity.score *= 1 - PROPERTIES_WEIGHT * (1 - share) * (entity.contradicts ? 1 : 0.5);
    }
    *LIST_PUSH(self->access->arena, &self->found) = entity;
}

/* True if it added every row that matches. */
static bool add_rows(inquiry *self, const tree_node *tree, backend_request request,
                     bool has_name_words) {
    request.match = (backend_match){SESSION_COMBINE(self->access, TREE_AND, tree, self->typed),
                                    ROW_NEVER_A_HIT};
    backend_result result = session_search(self->access, &request);
    for (size_t i = 0; i < result.hit_count; i++)
        add_candidate(self, result.hits[i].row, has_name_words);
    return result.total_exact && result.total == result.hit_count;
}

static const tree_node *rows_agreeing(inquiry *self) {
    size_t count = self->values.count;
    const tree_node **nodes = LD_ARENA_NEW(self->access->arena, const tree_node *, count);
    for (size_t i = 0; i < count; i++) {
        const reconcile_property *asked = &self->query->properties[i];
        nodes[i] =
            likeness_rows_with(self->owner, reconciler_properties(self->owner, asked->id), asked);
    }
    return session_combine(self->access, TREE_AND, nodes, count);
}

static void add_namesakes(inquiry *self) {
    tree_node *named = tree_new(self->access->arena, self->key.size ? TREE_NAME : TREE_ALL);
    named->text = self->key.size ? likeness_words(self->key) : LD_SPAN("");
    backend_request request = {.limit = MAX(self->query->limit, (size_t)NEIGHBOURS),
                               .name_key = self->key};
    if (self->key.size)
        self->saw_all_agreeing = self->saw_all_namesakes = add_rows(self, named, request, true);
    request.limit = NAMESAKES;
    if (!self->saw_all_namesakes && self->values.count)
        self->saw_all_agreeing =
            add_rows(self, SESSION_COMBINE(self->access, TREE_AND, named, rows_agreeing(self)),
                     request, true);
}

typedef struct {
    inquiry *owner;
    size_t left;
    bool stopped;
} remark_search;

static bool add_if_qualified(void *context, G_GNUC_UNUSED ld_span subject, backend_ref row) {
    remark_search *search = context;
    inquiry *self = search->owner;
    candidate entity = {.row = row};
    judge_name(self, &entity);
    if (entity.is_qualified)
        add_candidate(self, row, false);
    /* With no properties to tell them apart, one rival settles it. */
    search->stopped = !--search->left || (entity.is_qualified && !self->values.count);
    return !search->stopped;
}

/* True if it looked at every such row whose name starts with the one asked for. */
static bool add_qualified_among(inquiry *self, const tree_node *rows) {
    session *access = self->access;
    tree_node *longer = tree_new(access->arena, TREE_NAME);
    longer->text = session_printf(access, "%s ", self->key.data);
    longer->is_prefix = true;
    remark_search search = {self, LONGER_NAMES, false};
    const tree_node *tree = SESSION_COMBINE(access, TREE_AND, longer, rows, self->typed);
    session_each(access, (backend_match){tree, ROW_NEVER_A_HIT}, add_if_qualified, &search);
    return !search.stopped;
}

/* They may rank far below others with the same words, so they are sought by themselves. */
static void add_qualified(inquiry *self) {
    if (!self->found.count || !self->saw_all_agreeing ||
        add_qualified_among(self, tree_new(self->access->arena, TREE_ALL)))
        return;
    self->saw_all_namesakes = false;
    self->saw_all_agreeing = self->values.count && add_qualified_among(self, rows_agreeing(self));
}

static const tree_node *some_terms(const resolution *words) {
    const tree_node **nodes =
        LD_ARENA_NEW(words->access->arena, const tree_node *, words->terms.count);
    for (size_t i = 0; i < words->terms.count; i++)
        nodes[i] = words->terms.items[i].node;
    return session_combine(words->access, TREE_OR, nodes, words->terms.count);
}

/* Those with the name's words, respelled if nothing else was found, or else with some of them. */
static void add_similar(inquiry *self) {
    session *access = self->access;
    search_request asked = self->owner->request;
    asked.query = g_strdelimit((char *)ld_arena_copy(access->arena, self->name).data, "*", ' ');
    resolution words;
    resolve_as_text(&words, access, &asked);
    if (access->failed || !words.terms.count)
        return;
    words.tree = SESSION_COMBINE(access, TREE_AND, words.tree, self->typed);
    backend_request request = {.limit = MAX(self->query->limit, (size_t)NEIGHBOURS)};
    resolution_order(&words, &request);
    add_rows(self, words.tree, request, false);
    if (self->found.count)
        return;
    if (!resolution_relax(&words))
        words.tree = SESSION_COMBINE(access, TREE_AND, some_terms(&words), self->typed);
    resolution_order(&words, &request);
    add_rows(self, words.tree, request, false);
}

/* An id in place of a name means that entity. */
static bool add_identified(inquiry *self) {
    ld_span node = reconciler_node(self->owner, self->name);
    if (!node.size)
        return false;
    tree_node *itself = tree_new(self->access->arena, TREE_SUBJECT);
    itself->subjects = tree_set_of(self->access->arena, node);
    self->saw_all_agreeing = self->saw_all_namesakes =
        add_rows(self, itself, (backend_request){.limit = 1}, true);
    return self->found.count;
}

static void gather(inquiry *self) {
    if (add_identified(self))
        return;
    self->saw_all_agreeing = self->saw_all_namesakes = false;
    self->key = self->name.size ? likeness_key(self->access, self->name) : LD_SPAN("");
    if (self->name.size &&
        (!likeness_words(self->key).size || self->name.size > LONGEST_NAME_BYTES))
        return;
    add_namesakes(self);
    if (!self->name.size)
        return;
    add_qualified(self);
    if (self->found.count < self->query->limit)
        add_similar(self);
}

/* The place of the one certain candidate, or SIZE_MAX. */
static size_t certain_place(const inquiry *self) {
    const candidate *bearer = NULL;
    const candidate *agreeing = NULL;
    size_t bearers = 0;
    size_t agreeing_count = 0;
    for (size_t i = 0; i < self->found.count; i++) {
        const candidate *entity = &self->found.items[i];
        if (!entity->is_namesake && !entity->is_qualified)
            continue;
        bearers++;
        bearer = entity;
        if (agreements(entity) == self->values.count) {
            agreeing_count++;
            agreeing = entity;
        }
    }
    if (agreeing_count == 1 && self->saw_all_agreeing && agreeing->is_namesake)
        return agreeing->place;
    bool is_alone = bearers == 1 && self->saw_all_namesakes;
    return is_alone && bearer->is_namesake && !bearer->contradicts ? bearer->place : SIZE_MAX;
}

static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

static void put_feature(ld_json *json, const char *id, double value) {
    ld_json_object(json, NULL);
    ld_json_text(json, "id", id);
    ld_json_number(json, "value", value);
    ld_json_end_object(json);
}

static void put_candidate(inquiry *self, const candidate *entity, bool is_match, ld_json *json) {
    search_hit shown = reconciler_show(self->owner, entity->row);
    ld_json_object(json, NULL);
    reconciler_put_entity(&shown, "type", json);
    ld_json_number(json, "score", round(entity->score * 1000) / 10);
    ld_json_bool(json, "match", is_match);
    ld_json_array(json, "features");
    put_feature(json, "name", round(entity->name_likeness * 1000) / 1000);
    for (size_t i = 0; i < self->values.count; i++)
        put_feature(json, self->query->properties[i].id, (double)(entity->agreeing >> i & 1));
    ld_json_end_array(json);
    ld_json_end_object(json);
}

static const tree_node *rows_of_types(reconciler *self, const reconcile_query *query) {
    size_t count = query->types.count;
    const tree_node **nodes = LD_ARENA_NEW(&self->arena, const tree_node *, count);
    for (size_t i = 0; i < count; i++)
        nodes[i] = reconciler_members(self, query->types.items[i]);
    return session_combine(&self->access, query->needs_all_types || !count ? TREE_AND : TREE_OR,
                           nodes, count);
}

void reconcile_candidates(reconciler *self, const reconcile_query *query, ld_json *json) {
    session *access = &self->access;
    ld_arena_reset(&self->arena);
    access->data->work_limit += QUERY_WORK;
    inquiry asked = {self, access, query, .name = ld_span_trim(query->name),
                     .typed = without_excluded(access, rows_of_types(self, query))};
    cell_reader_open(&asked.values, access, &self->request.languages);
    for (size_t i = 0; i < query->property_count; i++)
        cell_reader_add(&asked.values, reconciler_properties(self, query->properties[i].id));
    gather(&asked);
    size_t certain = certain_place(&asked);
    if (asked.found.count)
        qsort(asked.found.items, asked.found.count, sizeof(candidate), compare_candidates);
    ld_json_array(json, "result");
    for (size_t i = 0; i < MIN(asked.found.count, query->limit); i++)
        put_candidate(&asked, &asked.found.items[i], !i && asked.found.items[0].place == certain,
                      json);
    ld_json_end_array(json);
    cell_reader_close(&asked.values);
}
