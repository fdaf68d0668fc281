/* Finds the sources that hold a molecule. Its rarest triple is sought in all sources, and from each
 * match the rest is sought in that one source, by backtracking.
 *
 * Binding a variable may leave groups of triples that share no unbound variable. Each group is
 * solved alone and its verdict remembered, so trees and lists take polynomial time; only densely
 * knit blank nodes meet the work limit. */
#include "query/evidence/graph.h"

enum {
    KEPT_BYTES = 32 << 20, /* of terms and verdicts, before they are forgotten */
    BATCH = 64,            /* matches read before any is tried */
    NARROWING = 4,         /* other triples about one node that the index is asked for at once */
    RARE = 8,              /* a triple with so few matches is as good a start as any */
    KEEPING_STEPS = 8,     /* to keep a match or a verdict, besides a step for each 8 bytes */
};

typedef enum {
    UNTRIED,
    HOLDS,
    FAILS
} verdict;

struct matcher {
    const evidence_graph *graph;
    pattern_scanner *scanner;
    pattern_work *work;
    uint64_t *estimates;       /* by triple: one more than its estimate, or 0 */
    const graph_term **values; /* by variable: NULL while it is unbound */
    uint32_t *holders;         /* by variable: scratch for grouping */
    ld_table terms, verdicts, found;
    ld_buf scratch, sources;
    ld_span source; /* being tried; empty for the first triple */
    ld_error error;
};

matcher *matcher_new(const evidence_graph *graph, pattern_scanner *scanner) {
    matcher *self = g_new0(matcher, 1);
    *self = (matcher){.graph = graph,
                      .scanner = scanner,
                      .work = pattern_scanner_work(scanner),
                      .estimates = g_new0(uint64_t, graph_size(graph)),
                      .values = g_new0(const graph_term *, graph->variable_count),
                      .holders = g_new0(uint32_t, graph->variable_count),
                      .terms = LD_TABLE_OF(graph_term),
                      .verdicts = LD_TABLE_OF(verdict)};
    return self;
}

void matcher_free(matcher *self) {
    g_free(self->estimates);
    g_free(self->values);
    g_free(self->holders);
    ld_table_free(&self->terms);
    ld_table_free(&self->verdicts);
    ld_table_free(&self->found);
    ld_buf_free(&self->scratch);
    ld_buf_free(&self->sources);
    g_free(self);
}

static bool must_stop(const matcher *self) {
    return self->error.status != LD_OK || pattern_work_is_spent(self->work);
}

/* NULL for an unbound variable. */
static const graph_term *value_of(const matcher *self, const graph_term *term) {
    return term->variable == NO_VARIABLE ? term : self->values[term->variable];
}

static triple_pattern pattern_of(const matcher *self, const graph_triple *triple) {
    const graph_term *subject = value_of(self, triple->ends[SUBJECT]);
    const graph_term *object = value_of(self, triple->ends[OBJECT]);
    return (triple_pattern){.subject = subject ? subject->term.text : LD_SPAN(""),
                            .property = triple->property->term.text,
                            .object = object ? &object->term : NULL,
                            .source = self->source,
                            .with_origins = !self->source.size};
}

/* ---- One triple's matches ---- */

typedef struct {
    const graph_term *ends[ENDS];
    const graph_term *source; /* NULL unless any source will do */
} candidate;

/* They come in batches, since trying one needs the scanner, and the first is often enough. */
typedef struct {
    matcher *matcher;
    const graph_triple *triple;
    triple_pattern pattern;
    ld_buf batch;
    size_t tried;
    pattern_copy last; /* while reading, the last match; afterwards, where the next batch starts */
    bool has_more;
} candidates;

static void candidates_free(candidates *list) {
    ld_buf_free(&list->batch);
    ld_buf_free(&list->last.text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(candidates, candidates_free)

static const graph_term *keep(matcher *self, ld_term term) {
    self->work->used += KEEPING_STEPS + term.text.size / 8;
    return graph_intern(&self->terms, &term, &self->scratch);
}

static bool collect(void *context, const ld_quad *quad, ld_span source) {
    candidates *list = context;
    matcher *self = list->matcher;
    const graph_term *const *ends = list->triple->ends;
    size_t count = LD_BUF_COUNT(&list->batch, candidate);
    if (ld_table_find(&self->found, source) ||
        (ends[SUBJECT] == ends[OBJECT] &&
         (quad->object.is_literal || !ld_span_equal(quad->subject, quad->object.text))))
        return true;
    candidate next = {{keep(self, (ld_term){.text = quad->subject}), keep(self, quad->object)},
                      self->source.size ? NULL : keep(self, (ld_term){.text = source})};
    /* A place cannot lie between two sources of one triple. */
    const candidate *before = count ? LD_BUF_ITEMS(&list->batch, candidate) + count - 1 : NULL;
    if (count >= BATCH && memcmp(before->ends, next.ends, sizeof next.ends) != 0) {
        pattern_copy_set(&list->last, quad);
        list->has_more = true;
        return false;
    }
    *LD_BUF_PUSH(&list->batch, candidate) = next;
    return true;
}

static candidates candidates_of(matcher *self, const graph_triple *triple) {
    const graph_term *subject = value_of(self, triple->ends[SUBJECT]);
    return (candidates){self, triple, pattern_of(self, triple),
                        .has_more = !subject || !subject->term.is_literal};
}

static bool batch_is_used(const candidates *list) {
    return list->tried == LD_BUF_COUNT(&list->batch, candidate);
}

static const candidate *candidates_next(candidates *list) {
    matcher *self = list->matcher;
    if (batch_is_used(list) && list->has_more && !must_stop(self)) {
        pattern_copy from = list->last;
        list->last = (pattern_copy){0};
        list->batch.size = list->tried = 0;
        list->has_more = false;
        pattern_scan(self->scanner, &list->pattern, &from.place, collect, list, &self->error);
        ld_buf_free(&from.text);
    }
    if (batch_is_used(list) || must_stop(self))
        return NULL;
    return LD_BUF_ITEMS(&list->batch, candidate) + list->tried++;
}

/* ---- Backtracking within one source ---- */

static bool all_hold(matcher *self, triple_list triples);

/* Whether the rest holds once the triple is this candidate. It leaves the bindings as they were. */
static bool holds_with(matcher *self, const graph_triple *triple, const candidate *chosen,
                       triple_list rest) {
    bool binds[ENDS];
    for (int end = 0; end < ENDS; end++)
        if ((binds[end] = !value_of(self, triple->ends[end])))
            self->values[triple->ends[end]->variable] = chosen->ends[end];
    bool holds = all_hold(self, rest);
    for (int end = 0; end < ENDS; end++)
        if (binds[end])
            self->values[triple->ends[end]->variable] = NULL;
    return holds;
}

/* Swaps the triple at `index` to the front, and returns the others. */
static triple_list take_out(triple_list list, size_t index) {
    uint32_t taken = list.triples[index];
    list.triples[index] = list.triples[0];
    list.triples[0] = taken;
    return (triple_list){list.triples + 1, list.count - 1};
}

/* A known subject has one row to read, and a bound object is rarer than a ground one may be. */
static size_t most_constrained(const matcher *self, triple_list group) {
    size_t best = 0;
    int best_merit = -1;
    for (size_t i = 0; i < group.count; i++) {
        const graph_term *const *ends = graph_triple_at(self->graph, group.triples[i])->ends;
        int merit = value_of(self, ends[SUBJECT]) ? 3 : 0;
        if (!merit && value_of(self, ends[OBJECT]))
            merit = ends[OBJECT]->variable == NO_VARIABLE ? 1 : 2;
        if (merit > best_merit) {
            best = i;
            best_merit = merit;
        }
    }
    return best;
}

/* A group is told by its source and by the triples in it that touch a bound variable, since all the
 * others are reached from those. */
static verdict *verdict_of(matcher *self, triple_list group) {
    ld_buf *key = &self->scratch;
    key->size = 0;
    ld_buf_put_sized(key, self->source);
    for (size_t i = 0; i < group.count; i++) {
        const graph_term *const *ends = graph_triple_at(self->graph, group.triples[i])->ends;
        for (int end = 0; end < ENDS; end++) {
            if (ends[end]->variable == NO_VARIABLE || !value_of(self, ends[end]))
                continue;
            ld_buf_put_u32(key, group.triples[i] * ENDS + (uint32_t)end);
            ld_buf_put_u64(key, (uintptr_t)value_of(self, ends[end]));
        }
    }
    self->work->used += KEEPING_STEPS + key->size;
    return ld_table_add(&self->verdicts, ld_buf_span(key));
}

static bool group_holds(matcher *self, triple_list group) {
    verdict *known = verdict_of(self, group);
    if (*known != UNTRIED)
        return *known == HOLDS;
    triple_list rest = take_out(group, most_constrained(self, group));
    const graph_triple *triple = graph_triple_at(self->graph, group.triples[0]);
    g_auto(candidates) list = candidates_of(self, triple);
    const candidate *each = NULL;
    while ((each = candidates_next(&list)) && !holds_with(self, triple, each, rest))
        continue;
    *known = each ? HOLDS : FAILS;
    return each != NULL;
}

/* Fills `parents` with the sets of positions whose triples share unbound variables. */
static void join_by_variables(matcher *self, triple_list list, uint32_t *parents) {
    for (uint32_t i = 0; i < list.count; i++) {
        const graph_term *const *ends = graph_triple_at(self->graph, list.triples[i])->ends;
        parents[i] = i;
        for (int end = 0; end < ENDS; end++) {
            if (value_of(self, ends[end]))
                continue;
            /* What is left from another call is known by not pointing at this variable. */
            uint32_t *holder = &self->holders[ends[end]->variable];
            const graph_triple *held =
                *holder < i ? graph_triple_at(self->graph, list.triples[*holder]) : NULL;
            if (held && (held->ends[SUBJECT] == ends[end] || held->ends[OBJECT] == ends[end]))
                parents[sets_root(parents, *holder)] = i;
            *holder = i;
        }
    }
}

/* Sorts the list into groups, smallest first as they fail soonest, and appends their sizes. */
static void sort_into_groups(matcher *self, triple_list list, ld_buf *group_sizes) {
    g_autofree uint32_t *parents = g_new0(uint32_t, 2 * list.count);
    g_autofree ld_sort_item *items = g_new(ld_sort_item, list.count);
    uint32_t *sizes = parents + list.count;
    join_by_variables(self, list, parents);
    for (uint32_t i = 0; i < list.count; i++)
        sizes[sets_root(parents, i)]++;
    for (uint32_t i = 0; i < list.count; i++) {
        uint64_t root = sets_root(parents, i);
        items[i].key = (uint64_t)sizes[root] << 48 | root << 32 | list.triples[i];
    }
    ld_sort_by_key(items, list.count);
    for (size_t i = 0; i < list.count; i++)
        list.triples[i] = (uint32_t)items[i].key;
    for (size_t i = 0; i < list.count; i += items[i].key >> 48)
        *LD_BUF_PUSH(group_sizes, size_t) = items[i].key >> 48;
    self->work->used += 2 * list.count;
}

static bool all_hold(matcher *self, triple_list triples) {
    g_auto(ld_buf) sizes = {0};
    if (triples.count)
        sort_into_groups(self, triples, &sizes);
    for (size_t i = 0; i < LD_BUF_COUNT(&sizes, size_t); i++) {
        triples.count = LD_BUF_ITEMS(&sizes, size_t)[i];
        if (!group_holds(self, triples))
            return false;
        triples.triples += triples.count;
    }
    return true;
}

/* ---- All sources ---- */

static size_t rarest(matcher *self, triple_list molecule) {
    size_t best = 0;
    for (size_t i = 0; molecule.count > 1 && i < molecule.count && !must_stop(self); i++) {
        uint64_t *estimate = &self->estimates[molecule.triples[i]];
        if (!*estimate) {
            triple_pattern pattern =
                pattern_of(self, graph_triple_at(self->graph, molecule.triples[i]));
            pattern_estimate(self->scanner, &pattern, estimate, &self->error);
            ++*estimate;
        }
        if (*estimate < self->estimates[molecule.triples[best]])
            best = i;
        if (*estimate <= RARE)
            break;
    }
    return best;
}

/* A node may be told only by several common triples together. */
static size_t about_same_subject(const matcher *self, const graph_triple *triple, triple_list rest,
                                 triple_pattern also[NARROWING]) {
    size_t count = 0;
    for (size_t i = 0; i < rest.count && count < NARROWING; i++) {
        const graph_triple *other = graph_triple_at(self->graph, rest.triples[i]);
        if (other->ends[SUBJECT] == triple->ends[SUBJECT])
            also[count++] = pattern_of(self, other);
    }
    return count;
}

static void forget_if_full(matcher *self) {
    if (ld_table_memory(&self->terms) + ld_table_memory(&self->verdicts) < KEPT_BYTES)
        return;
    ld_table_free(&self->terms);
    ld_table_free(&self->verdicts);
}

bool matcher_sources(matcher *self, triple_list molecule, tree_set *sources, ld_error *error) {
    ld_table_free(&self->found);
    ld_table_free(&self->verdicts);
    forget_if_full(self);
    self->sources.size = 0;
    triple_list rest = take_out(molecule, rarest(self, molecule));
    const graph_triple *triple = graph_triple_at(self->graph, molecule.triples[0]);
    g_auto(candidates) list = candidates_of(self, triple);
    triple_pattern also[NARROWING];
    list.pattern.also = also;
    if (self->estimates[molecule.triples[0]] > RARE)
        list.pattern.also_count = about_same_subject(self, triple, rest, also);
    for (const candidate *each; (each = candidates_next(&list));) {
        self->source = each->source->term.text;
        if (!ld_table_find(&self->found, self->source) && holds_with(self, triple, each, rest))
            *LD_BUF_PUSH(&self->sources, ld_span) =
                ld_table_text(&self->found, ld_table_add(&self->found, self->source));
        self->source = LD_SPAN("");
        if (batch_is_used(&list))
            forget_if_full(self);
    }
    *sources =
        (tree_set){LD_BUF_ITEMS(&self->sources, ld_span), LD_BUF_COUNT(&self->sources, ld_span)};
    return self->error.status == LD_OK || ld_fail_as(error, &self->error);
}
