/* A triple pattern: a scan for each solution that comes in. */
#include "sparql/steps/steps.h"

enum {
    FIRST_BRIEF_ROWS = 16
};

typedef struct {
    step base;
    slot places[PLACE_COUNT];
    unsigned place_count;
    match_setting setting;
    uint8_t always_bound; /* a bit for each place */
    uint8_t written;      /* likewise: needed, and not always bound */
    bool is_weighed;

    scan *triples;
    scan_request request;
    bool is_scanning;
    scan_run run; /* what is left of it */

    term_id *targets[PLACE_COUNT];
    size_t count;
    size_t room; /* under a LIMIT, batches start small */
    uint16_t rows[BATCH_ROWS];
    uint64_t *weights;
} match;

static variable_set prepare(step *base) {
    match *self = (match *)base;
    for (unsigned place = 0; place < self->place_count; place++)
        if (!(self->always_bound >> place & 1) &&
            variables_have(&base->needed, self->places[place].name))
            self->written |= 1U << place;
    self->is_weighed = self->setting.may_count && variables_have(&base->needed, base->run->weight);
    if (self->is_weighed)
        self->weights = ld_arena_alloc(&base->run->arena, BATCH_ROWS * sizeof *self->weights);
    self->request = (scan_request){.terms[PREDICATE] = self->places[PREDICATE].constant,
                                   .in_named_graphs = self->setting.graph.is_named,
                                   .may_count = self->setting.may_count,
                                   .needs_no_counts = self->setting.may_count && !self->is_weighed,
                                   .may_stop_early = self->setting.may_stop_early,
                                   .expected_scans = (float)base->input->expected};
    self->triples = scan_new(base->run->source);
    return self->setting.exists ? one_variable(self->setting.exists->origin) : (variable_set){0};
}

static void restart(step *base) {
    match *self = (match *)base;
    self->is_scanning = false;
    self->run.count = 0;
}

static void clear(step *base) {
    g_clear_pointer(&((match *)base)->triples, scan_free);
}

static bool is_settled(const match *self) {
    const settlement *marks = self->setting.exists;
    return marks &&
           marks->is_settled[id_integer(self->base.in->columns[marks->origin][self->base.at])];
}

static void start_scan(match *self) {
    scan_request *request = &self->request;
    request->wanted = 0;
    for (unsigned place = 0; place < self->place_count; place++) {
        request->terms[place] = slot_value(&self->base, self->places[place], self->base.at);
        request->wanted |= !request->terms[place] << place & self->written;
    }
    scan_start(self->triples, request);
    self->is_scanning = true;
}

/* Moves as much of the run as fits into the output. */
static void take_run(match *self) {
    scan_run *run = &self->run;
    size_t first = self->count, count = MIN(run->count, self->room - first);
    for (unsigned place = 0; place < self->place_count; place++) {
        if (!(self->written >> place & 1))
            continue;
        term_id *to = self->targets[place] + first, given = self->request.terms[place];
        if (given) {
            for (size_t i = 0; i < count; i++)
                to[i] = given;
        } else if (place == SUBJECT) {
            for (size_t i = 0; i < count; i++)
                to[i] = run->subjects[i];
            run->subjects += count;
        } else {
            memcpy(to, run->places[place], count * sizeof *to);
            run->places[place] += count;
        }
    }
    for (size_t i = 0; i < count; i++)
        self->rows[first + i] = (uint16_t)self->base.at;
    for (size_t i = 0; self->is_weighed && i < count; i++)
        self->weights[first + i] = run->starts ? run->starts[i + 1] - run->starts[i] : 1;
    run->starts = run->starts ? run->starts + count : NULL;
    run->count -= (uint32_t)count;
    self->count += count;
}

/* Nothing of the triples is needed but their number. */
static void take_total(match *self) {
    uint64_t total = 0;
    scan_run run;
    while ((self->is_weighed || !total) && scan_next(self->triples, &run))
        total += run.starts ? run.starts[run.count] - run.starts[0] : run.count;
    self->is_scanning = false;
    self->run = (scan_run){.count = total > 0};
    take_run(self);
    if (total && self->is_weighed)
        self->weights[self->count - 1] = total;
    self->base.at++;
}

static inline void put_row(match *self, size_t row, uint64_t weight) {
    self->rows[self->count] = (uint16_t)row;
    if (self->is_weighed)
        self->weights[self->count] = weight;
    self->count += weight > 0;
}

/* The commonest join, in a loop of its own. It stops at a subject with more objects than fit. */
static void join_by_subject(match *self, const relation *triples) {
    const batch *in = self->base.in;
    const term_id *subjects = in->columns[self->places[SUBJECT].name];
    size_t row = self->base.at;
    if (self->always_bound & 1 << OBJECT) {
        for (; row < in->count && self->count < self->room; row++)
            put_row(self, row,
                    relation_has(triples, subjects[row],
                                 slot_value(&self->base, self->places[OBJECT], row)));
    } else {
        for (term_id *objects = self->targets[OBJECT]; row < in->count; row++) {
            triple_range range = relation_of_subject(triples, subjects[row]);
            if (range.end - range.first > self->room - self->count)
                break;
            for (uint32_t i = range.first; i < range.end; i++) {
                if (objects)
                    objects[self->count] = triples->objects[i];
                put_row(self, row, 1);
            }
        }
    }
    self->base.at = row;
}

/* The same where only the number of objects matters. False if that needs scans. */
static bool count_by_subject(match *self) {
    step *base = &self->base;
    if (self->written || !self->setting.may_count || self->always_bound & 1 << OBJECT)
        return false;
    uint32_t counts[BATCH_ROWS];
    size_t count = MIN(base->in->count - base->at, self->room - self->count);
    if (!scan_count_subjects(self->triples, &self->request,
                             base->in->columns[self->places[SUBJECT].name] + base->at, count,
                             counts))
        return false;
    for (size_t i = 0; i < count; i++)
        put_row(self, base->at++, counts[i]);
    return true;
}

static bool joins_by_subject(const match *self) {
    const slot *places = self->places;
    return places[PREDICATE].constant && !places[SUBJECT].constant &&
           self->always_bound & 1 << SUBJECT &&
           (self->always_bound & 1 << OBJECT ||
            !variables_have(&self->base.before, places[OBJECT].name));
}

static void fill(match *self) {
    step *base = &self->base;
    bool has_quick_way = joins_by_subject(self);
    while (self->count < self->room && base->at < base->in->count && ld_budget_spend(8)) {
        if (is_settled(self)) {
            restart(base);
            base->at++;
        } else if (self->run.count) {
            take_run(self);
        } else if (scan_is_full(self->triples)) {
            return;
        } else if (self->is_scanning) {
            self->is_scanning = scan_next(self->triples, &self->run);
            base->at += !self->is_scanning;
        } else if (!has_quick_way || !count_by_subject(self)) {
            const relation *triples =
                has_quick_way ? scan_relation(self->triples, &self->request,
                                              (self->always_bound | self->written) & 1 << OBJECT)
                              : NULL;
            if (triples)
                join_by_subject(self, triples);
            if (base->at == base->in->count || self->count == self->room)
                return;
            start_scan(self);
            if (!self->request.wanted && self->setting.may_count)
                take_total(self);
        }
    }
}

static const batch *give(match *self) {
    step *base = &self->base;
    execution *run = base->run;
    const batch *out = step_give_rows(base, self->rows, self->count);
    if (!self->is_weighed)
        return out;
    bool has_weights = variables_have(&base->before, run->weight);
    term_id *weights = step_column(base, run->weight);
    for (size_t i = 0; i < self->count; i++)
        weights[i] =
            has_weights
                ? checked_weight(run, (unsigned __int128)self->weights[i] * weight_of(weights[i]))
                : id_of_integer((int64_t)self->weights[i]);
    return out;
}

static const batch *next(step *base) {
    match *self = (match *)base;
    for (self->count = 0; !self->count; fill(self)) {
        if (!step_has_input(base))
            return NULL;
        if (!self->run.count)
            scan_release(self->triples);
        for (unsigned place = 0; place < self->place_count; place++)
            if (self->written >> place & 1)
                self->targets[place] = step_column(base, self->places[place].name);
    }
    self->room = MIN(2 * self->room, BATCH_ROWS);
    return give(self);
}

step *add_match(pipeline *to, const slot places[GRAPH], const match_setting *setting) {
    static const step_class class = {next, prepare, restart, clear};
    match *self = pipeline_add(to, &class, sizeof *self, "match", (variable_set){0});
    step *base = &self->base;
    memcpy(self->places, places, GRAPH * sizeof *places);
    self->places[GRAPH] = setting->graph.name;
    self->place_count = GRAPH + setting->graph.is_named;
    self->setting = *setting;
    self->room = setting->may_stop_early ? FIRST_BRIEF_ROWS : BATCH_ROWS;
    for (unsigned place = 0; place < self->place_count; place++) {
        slot one = self->places[place];
        slot_variable(one, &base->reads);
        if (one.constant || variables_have(&to->certain, one.name))
            self->always_bound |= 1U << place;
        else
            variables_add(&base->writes, one.name);
    }
    to->certain = variables_either(to->certain, base->writes);
    to->possible = variables_either(to->possible, base->writes);
    if (setting->may_count)
        variables_add(&to->possible, base->run->weight);
    base->after = to->possible;
    return base;
}
