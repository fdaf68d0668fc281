/* Chooses between a relation and the segments, and builds a relation once it is worth it. */
#include "base/budget.h"
#include "scan/triples/stored.h"

enum {
    COUNTED_SUBJECTS = 512,
    FULL_BYTES = 2 << 20,
    LEAST_VALUE_BYTES = 24
};

/* What a relation takes to build, for each triple, and at least holds. */
static const struct { unsigned work, bytes; } triple_costs[RELATION_KINDS] = {{10, 6}, {40, 20}};

struct scan {
    property_info *property; /* the last one that was asked for */
    enum {
        FINISHED,
        GIVING_RUN,
        COUNTING_SUBJECTS,
        READING_SEGMENTS
    } state;
    scan_run run;
    triple_range left; /* of the subjects to count */
    ld_buf counted;
    stored_scan stored;
};

scan *scan_new(scan_source *source) {
    scan *self = g_new0(scan, 1);
    self->stored.source = source;
    return self;
}

static relation_kind kind_for(const scan_request *request) {
    return request->terms[OBJECT] || request->wanted & 1 << OBJECT ? WITH_OBJECTS : ONLY_SUBJECTS;
}

static void pay_rent(scan *self) {
    stored_scan *stored = &self->stored;
    if (stored->work && self->property && stored->ignores_graphs &&
        stored->property == self->property)
        self->property->relations[kind_for(&stored->request)].rent += stored->work;
    stored->work = 0;
}

void scan_free(scan *self) {
    pay_rent(self);
    stored_scan_clear(&self->stored);
    ld_buf_free(&self->counted);
    g_free(self);
}

/* NULL if it would be too large, or the work was cut short. */
static relation *build_relation(scan_source *source, const property_info *property,
                                relation_kind kind, size_t most) {
    relation *built = relation_new(property->statements, kind == WITH_OBJECTS);
    stored_scan *reading = g_new0(stored_scan, 1);
    reading->source = source;
    scan_request all = {.terms[PREDICATE] = property->id,
                        .wanted = 1 << SUBJECT | (kind == WITH_OBJECTS) << OBJECT};
    stored_scan_start(reading, &all, property);
    for (scan_run run; relation_bytes(built) <= most && stored_scan_next(reading, &run);) {
        relation_add(built, run.subjects, run.places[OBJECT], run.count);
        ld_arena_reset(&reading->passing);
    }
    stored_scan_clear(reading);
    g_free(reading);
    if (relation_bytes(built) <= most && ld_budget_check(NULL) && ld_damage_check(NULL)) {
        relation_finish(built);
        return built;
    }
    relation_free(built);
    return NULL;
}

static bool is_worth_building(const property_info *property, const scan_request *request) {
    relation_kind kind = kind_for(request);
    const relation_place *place = &property->relations[kind];

    double expected = request->may_stop_early ? 0 : request->expected_scans * COLUMN_WORK;
    uint64_t price = property->statements * triple_costs[kind].work +
                     (kind == WITH_OBJECTS ? property->objects * TERM_WORK : 0);
    return expected + (double)(place->slot->rent + place->rent) >= (double)price;
}

/* A slot stays claimed if its relation is too large, so that nobody tries again. */
static void try_building(scan_source *source, property_info *property, relation_kind kind) {
    relation_place *place = &property->relations[kind];
    size_t most = MIN(scan_cache_capacity() / 4 * 3, (size_t)UINT32_MAX);
    uint64_t least = property->statements * triple_costs[kind].bytes +
                     (kind == WITH_OBJECTS ? property->objects * LEAST_VALUE_BYTES : 0);
    if (place->slot->is_claimed || least > most || atomic_exchange(&place->slot->is_claimed, true))
        return;
    relation *built = build_relation(source, property, kind, most);
    if (built &&
        scan_cache_fill(place->slot, built, relation_bytes(built), (GDestroyNotify)relation_free))
        return;
    place->own = built;
    place->slot->rent = place->rent = 0;
    place->slot->is_claimed = !built && ld_budget_check(NULL) && ld_damage_check(NULL);
}

const relation *scan_relation(scan *self, const scan_request *request, bool needs_objects) {
    scan_source *source = self->stored.source;
    term_id id = request->terms[PREDICATE];
    pay_rent(self);
    if (id && (!self->property || self->property->id != id))
        self->property = source_property(source, id);
    return id && source_ignores_graphs(source, request)
               ? property_relation(self->property, needs_objects ? WITH_OBJECTS : ONLY_SUBJECTS)
               : NULL;
}

/* The same, but it builds one if that is now worth it. */
static const relation *find_relation(scan *self, const scan_request *request) {
    scan_source *source = self->stored.source;
    const relation *triples = scan_relation(self, request, kind_for(request) == WITH_OBJECTS);
    if (triples || !request->terms[PREDICATE] || !self->property->statements ||
        !source_ignores_graphs(source, request) || !is_worth_building(self->property, request))
        return triples;
    try_building(source, self->property, kind_for(request));
    return property_relation(self->property, kind_for(request));
}

bool scan_count_subjects(scan *self, const scan_request *request, const term_id *subjects,
                         size_t count, uint32_t *counts) {
    if (!source_ignores_graphs(self->stored.source, request))
        return false;
    const relation *triples = find_relation(self, request);
    self->state = FINISHED;
    if (!triples)
        stored_count_subjects(&self->stored, request, self->property, subjects, count, counts);
    for (size_t i = 0; triples && i < count; i++) {
        triple_range range = relation_of_subject(triples, subjects[i]);
        counts[i] = range.end - range.first;
    }
    return true;
}

static void start_on_relation(scan *self, const relation *triples, const scan_request *request) {
    term_id subject = request->terms[SUBJECT], object = request->terms[OBJECT];
    scan_run *run = &self->run;
    *run = (scan_run){triples->count, triples->subjects, .places[OBJECT] = triples->objects};
    self->state = GIVING_RUN;
    if (subject && object) {
        run->count = relation_has(triples, subject, object);
    } else if (subject) {
        triple_range range = relation_of_subject(triples, subject);
        run->count = range.end - range.first;
        run->places[OBJECT] = triples->objects ? triples->objects + range.first : NULL;
    } else if (object) {
        triple_range range = relation_of_object(triples, object);
        run->count = range.end - range.first;
        run->subjects = triples->holders + range.first;
    } else if (request->may_count && request->wanted == 1 << OBJECT) {
        *run = (scan_run){triples->values.count,
                          .places[OBJECT] = LD_BUF_ITEMS(&triples->values.tuples, term_id),
                          .starts = triples->starts};
    } else if (request->may_count && request->wanted == 1 << SUBJECT &&
               triples->count / 2 > triples->subject_count) {
        self->left = (triple_range){0, triples->count};
        self->state = COUNTING_SUBJECTS;
    }
}

static bool asks_only_for_graphs(const scan_source *source, const scan_request *request) {
    const term_id *terms = request->terms;
    return request->needs_no_counts && request->wanted == 1 << GRAPH && !terms[SUBJECT] &&
           !terms[PREDICATE] && !terms[OBJECT] && !source->graphs.given.named.is_given;
}

void scan_start(scan *self, const scan_request *request) {
    scan_source *source = self->stored.source;
    const term_id *terms = request->terms;
    const relation *triples = find_relation(self, request);
    property_info *property = terms[PREDICATE] ? self->property : NULL;
    self->state = FINISHED;
    if (property && !property->statements)
        return;
    if (triples) {
        start_on_relation(self, triples, request);
    } else if (asks_only_for_graphs(source, request)) {
        size_t count;
        const term_id *names = scan_graphs(self, &count);
        self->run = (scan_run){(uint32_t)count, .places[GRAPH] = names};
        self->state = GIVING_RUN;
    } else {
        stored_scan_start(&self->stored, request, property);
        self->state = READING_SEGMENTS;
    }
}

static bool count_subjects(scan *self, scan_run *run) {
    self->counted.size = 0;
    uint32_t *subjects =
        ld_buf_extend(&self->counted, (2 * COUNTED_SUBJECTS + 1) * sizeof(uint32_t));
    uint32_t *starts = subjects + COUNTED_SUBJECTS, count = 0, at = self->left.first;
    const uint32_t *all = self->run.subjects;
    for (; count < COUNTED_SUBJECTS && at < self->left.end; count++) {
        starts[count] = at;
        subjects[count] = all[at];
        while (at < self->left.end && all[at] == subjects[count])
            at++;
    }
    starts[count] = self->left.first = at;
    *run = (scan_run){count, subjects, .starts = starts};
    return count;
}

bool scan_next(scan *self, scan_run *run) {
    switch (self->state) {
    case GIVING_RUN:
        *run = self->run;
        self->state = FINISHED;
        return run->count;
    case COUNTING_SUBJECTS:
        return count_subjects(self, run);
    case READING_SEGMENTS:
        return stored_scan_next(&self->stored, run);
    default:
        return false;
    }
}

void scan_release(scan *self) {
    (scan_is_full(self) ? ld_arena_free : ld_arena_reset)(&self->stored.passing);
}

bool scan_is_full(const scan *self) {
    return self->stored.passing.held > FULL_BYTES;
}

static bool has_any(scan *self, scan_request request) {
    scan_run run;
    request.may_count = request.may_stop_early = true;
    scan_start(self, &request);
    return scan_next(self, &run);
}

bool scan_has_node(scan *self, const scan_request *request, term_id node) {
    term_id graph = request->terms[GRAPH];
    bool is_named = request->in_named_graphs;
    return has_any(self, (scan_request){{node, 0, 0, graph}, .in_named_graphs = is_named}) ||
           has_any(self, (scan_request){{0, 0, node, graph}, .in_named_graphs = is_named});
}

bool scan_has_graph(scan *self, term_id name) {
    const graph_info *graph = dataset_graph(&self->stored.source->graphs, name);
    return graph && graph->is_named &&
           (graph->is_known_to_exist ||
            has_any(self, (scan_request){.terms[GRAPH] = name, .in_named_graphs = true}));
}

const term_id *scan_graphs(scan *self, size_t *count) {
    scan_source *source = self->stored.source;
    if (!source->has_graph_names) {
        g_auto(ld_buf) graphs = {0};
        dataset_list_named(&source->graphs, &graphs);
        for (size_t i = 0; i < LD_BUF_COUNT(&graphs, graph_info *); i++) {
            term_id name = LD_BUF_ITEMS(&graphs, graph_info *)[i]->id;
            if (scan_has_graph(self, name))
                ld_buf_put_u64(&source->graph_names, name);
        }
        source->has_graph_names = true;
    }
    *count = LD_BUF_COUNT(&source->graph_names, term_id);
    return LD_BUF_ITEMS(&source->graph_names, term_id);
}
