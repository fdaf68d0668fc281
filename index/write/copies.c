#include "index/write/copies.h"

/* Many records can share one part, so what each takes has a ceiling, which keeps the store linear
 * in its input. docs/queries.md states these. */
enum {
    COPIES_AT_LEAST = 500, /* statements that a record may take from its parts */
    COPIES_PER_STATEMENT = 32,
    COPIED_BYTES_AT_LEAST = 256 << 10, /* and their text */
    COPIED_BYTES_PER_STATEMENT = 16 << 10,
    OVERSIZED_PARTS = 4, /* after skipping this many, it looks no further */
    LONGEST_COPY_BYTES = 16 << 10,
};

/* A node that is left out after more bytes than this is read only once. */
enum {
    LARGE_NODE_BYTES = 4096,
};
enum {
    KEPT_TABLE_BYTES = 128 << 10
};

typedef struct {
    size_t statements, bytes;
} part_size;

/* What reading a node has found so far. */
typedef struct {
    part_size size;
    node_nature nature;
    bool is_whole;
} node_reading;

/* A link to follow. */
typedef struct {
    ld_span node;
    const atom *property;
    ld_span top; /* the highest node of the unbroken line that it lies below; or empty */
    uint8_t depth;
    uint8_t hold; /* node_hold */
    bool is_inverse;
} lead;

typedef struct {
    uint64_t row; /* the table serves several rows, since making one is dear */
    const atom *property;
} copied_part;

struct copier {
    loader *rows;
    part_finder *finder;
    bool is_flat; /* the finder suspects no node */
    ld_table large_nodes;

    uint64_t rows_begun;
    draft_row *row;
    ld_buf *names;
    ld_arena *arena;
    part_size allowance;
    unsigned oversized;
    origin *origin; /* of the last copy */
    ld_buf leads;
    ld_table copied; /* each part, to the property that last led to it */

    ld_span node; /* the one being read */
    node_reading reading;
    ld_buf facts;
    ld_arena text;
    ld_buf scratch;
};

copier *copier_new(loader *rows, part_finder *finder) {
    copier *self = g_new0(copier, 1);
    self->rows = rows;
    self->finder = finder;
    self->is_flat = !part_finder_suspects_any(finder);
    self->large_nodes = LD_TABLE_OF(node_reading);
    self->copied = LD_TABLE_OF(copied_part);
    return self;
}

void copier_free(copier *self) {
    ld_table_free(&self->large_nodes);
    ld_table_free(&self->copied);
    ld_buf_free(&self->leads);
    ld_buf_free(&self->facts);
    ld_buf_free(&self->scratch);
    ld_arena_free(&self->text);
    g_free(self);
}

/* ---- Reading a node ---- */

static bool is_oversized(const copier *self) {
    return self->reading.size.statements > self->allowance.statements ||
           self->reading.size.bytes > self->allowance.bytes;
}

static bool keep_statement(void *context, const statement *fact) {
    copier *self = context;
    node_reading *reading = &self->reading;
    nature_add(&reading->nature, self->node, fact);
    reading->size.statements++;
    if (fact->size <= LONGEST_COPY_BYTES) {
        reading->size.bytes += fact->property->role == LD_ROLE_TYPE ? 0 : fact->size;
        statements_push_copy(&self->facts, fact, &self->text);
    }
    /* Nothing more can make a part of a named record. */
    bool is_settled = reading->nature.is_term ||
                      (reading->nature.is_named && reading->nature.classes & LD_MODEL_BIT(RECORD));
    return reading->is_whole = !is_settled && !is_oversized(self);
}

/* Fills `facts`, sorted and with one statement for each triple, if the node is a part that fits. */
static bool read_part(copier *self, ld_span node, node_hold hold) {
    node_reading *reading = &self->reading;
    const node_reading *known = ld_table_find(&self->large_nodes, node);
    *reading = known ? *known : (node_reading){0};
    bool is_settled = reading->is_whole || reading->nature.classes & LD_MODEL_BIT(RECORD);
    bool is_part = nature_is_part(&reading->nature, node, hold);
    if (!is_oversized(self) && (is_part || !is_settled)) {
        *reading = (node_reading){0};
        self->node = node;
        self->facts.size = 0;
        ld_arena_reset(&self->text);
        reading->nature.is_term |= loader_visit(self->rows, node, keep_statement, self) != 0;
        is_part = nature_is_part(&reading->nature, node, hold);
    }
    if (!is_part || !reading->is_whole || is_oversized(self)) {
        self->oversized += is_part && is_oversized(self);
        if (reading->size.bytes + reading->size.statements * COPY_OVERHEAD_BYTES > LARGE_NODE_BYTES)
            *(node_reading *)ld_table_add(&self->large_nodes, node) = *reading;
        return false;
    }
    self->allowance.statements -= reading->size.statements;
    self->allowance.bytes -= reading->size.bytes;
    statements_sort(&self->facts, 0, &self->scratch);
    statement *facts = statements_at(&self->facts, 0);
    size_t kept = 0;
    for (size_t i = 0; i < statements_count(&self->facts); i++)
        if (!kept || !statement_same_triple(&facts[kept - 1], &facts[i]))
            facts[kept++] = facts[i];
    self->facts.size = kept * sizeof *facts;
    return true;
}

/* ---- Copying it ---- */

static statement copy_of(copier *self, const statement *fact, const atom *property) {
    if (!self->origin || self->origin->source != fact->origin->source) {
        self->origin = LD_ARENA_NEW(self->arena, origin, 1);
        self->origin->source = fact->origin->source;
    }
    statement copy = *fact;
    copy.property = property;
    copy.text = ld_arena_copy(self->arena, statement_text(fact)).data;
    copy.flavour = ROW_COPIED;
    copy.origin = self->origin;
    return copy;
}

/* Returns the copy's text. */
static ld_span add_copy(copier *self, const statement *fact, const atom *property) {
    statement copy = copy_of(self, fact, property);
    *LD_BUF_PUSH(&self->row->statements, statement) = copy;
    return statement_text(&copy);
}

static bool is_bookkeeping(const atom *property) {
    return property->keys & LD_MODEL_BIT(BOOKKEEPING);
}

/* A copy under such a property would be taken for a name of the record. */
static bool names_the_record(const atom *property) {
    return property->role == LD_ROLE_PREF_LABEL || property->role == LD_ROLE_ALT_LABEL;
}

/* `next` has all but its hold, for link `index` of the statements of `subject`. */
static void add_lead(copier *self, lead next, ld_span subject, const statement *facts, size_t count,
                     size_t index) {
    if (next.depth >= PART_DEPTH || is_bookkeeping(next.property))
        return;
    if (!holds_below(facts, count, index, next.top))
        next.top = holds_below(facts, count, index, subject) ? subject : LD_SPAN("");
    if (next.top.size)
        next.hold = HELD_BELOW;
    else if (link_attaches(subject, facts[index].property, next.node) == ATTACHES_OBJECT)
        next.hold = HELD_ATTACHED;
    if (next.hold != HELD_LOOSELY || ld_node_is_blank(next.node) ||
        part_finder_suspects(self->finder, next.node))
        *LD_BUF_PUSH(&self->leads, lead) = next;
}

static bool has_property(const ld_model_path *path, const statement *fact) {
    return ld_model_term_matches(&path->steps->term, fact->property->text);
}

static const statement *first_literal(const statement *facts, size_t count,
                                      const ld_model_path *path) {
    for (size_t i = 0; i < count; i++)
        if (facts[i].is_literal && facts[i].size && has_property(path, &facts[i]))
            return &facts[i];
    return NULL;
}

bool join_name_halves(const statement *facts, size_t count, ld_arena *arena, statement *name) {
    ld_model_keys keys = 0;
    for (size_t i = 0; i < count; i++)
        keys |= facts[i].property->keys;
    if (!(keys & LD_MODEL_BIT(NAME_HALVES)))
        return false;
    const statement *given = NULL, *family = NULL;
    LD_MODELS_EACH (pair, LD_MODEL_NAME_HALVES) {
        given = given ? given : first_literal(facts, count, pair);
        family = family ? family : first_literal(facts, count, pair->partner);
    }
    if (!given && !family)
        return false;
    *name = given ? *given : *family;
    if (given && family) {
        name->size = given->size + 1 + family->size;
        char *text = ld_arena_alloc(arena, name->size);
        name->text = text;
        text = mempcpy(text, given->text, given->size);
        *text = ' ';
        memcpy(text + 1, family->text, family->size);
    }
    return true;
}

/* The statements that give what a part stands for. */
typedef struct {
    const statement *first;
    size_t count;
} part_value;

static part_value run_from(const statement *first, const statement *end) {
    const statement *last = first;
    while (last < end && last->property == first->property)
        last++;
    return (part_value){first, (size_t)(last - first)};
}

/* `joined` is room for a name that is made of halves. */
static part_value value_of_part(copier *self, statement *joined) {
    const statement *facts = statements_at(&self->facts, 0);
    const statement *end = facts + statements_count(&self->facts);
    const statement *best = NULL;
    const ld_model_path *best_path = NULL;
    for (const statement *fact = facts; fact < end; fact++) {
        if (!(fact->property->keys & LD_MODEL_BIT(VALUE)))
            continue;
        const ld_model_path *path = ld_models_get(LD_MODEL_VALUE).items;
        while (!has_property(path, fact))
            path++;
        if (!best || path < best_path) {
            best = fact;
            best_path = path;
        }
    }
    if (best)
        return run_from(best, end);
    if (facts < end && statement_is_name(facts) &&
        !ld_span_equal(statement_text(facts), self->node))
        return run_from(facts, end);
    for (const statement *fact = facts; fact < end; fact++)
        if (fact->is_literal && fact->property->keys & LD_MODEL_BIT(NAME))
            return run_from(fact, end);
    return (part_value){joined,
                        join_name_halves(facts, (size_t)(end - facts), &self->text, joined)};
}

static void add_name(copier *self, const statement *fact, uint32_t rank) {
    if (fact->is_literal && fact->size)
        *LD_BUF_PUSH(self->names, found_name) =
            (found_name){copy_of(self, fact, fact->property), rank};
}

static bool takes_first_step(const copier *self, const ld_model_path *path, const lead *link) {
    const ld_model_step *step = path->steps;
    if (step->is_inverse != link->is_inverse ||
        !ld_model_term_matches(&step->term, link->property->text))
        return false;
    uint32_t met = ld_model_filters_met(step, link->node);
    for (size_t i = 0; step->filter_count && i < statements_count(&self->facts); i++)
        if (!statements_at(&self->facts, i)->is_literal)
            met |= ld_model_filters_met(step, statement_text(statements_at(&self->facts, i)));
    return ld_model_filters_pass(step, met);
}

/* False if no path of the key takes the link. */
static bool add_names_by(copier *self, ld_model_key key, const lead *link, part_value value) {
    bool is_taken = false;
    LD_MODELS_EACH (path, key) {
        if (!takes_first_step(self, path, link))
            continue;
        uint32_t rank =
            key == LD_MODEL_NAME ? (uint32_t)(path - ld_models_get(key).items) : RANK_OF_OTHER_NAME;
        for (size_t i = 0; path->step_count == 1 && i < value.count; i++)
            add_name(self, &value.first[i], rank);
        for (size_t i = 0; path->step_count > 1 && i < statements_count(&self->facts); i++) {
            const statement *fact = statements_at(&self->facts, i);
            if (ld_model_term_matches(&path->steps[1].term, fact->property->text))
                add_name(self, fact, rank);
        }
        is_taken = true;
    }
    return is_taken;
}

static void add_names(copier *self, const lead *link, part_value value) {
    const atom *property = link->property;
    if (property->keys & LD_MODEL_BIT(NAME) && add_names_by(self, LD_MODEL_NAME, link, value))
        return;
    if (property->keys & LD_MODEL_BIT(OTHER_NAME) &&
        add_names_by(self, LD_MODEL_OTHER_NAME, link, value))
        return;
    for (size_t i = 0; !link->is_inverse && property->role <= LD_ROLE_TITLE && i < value.count; i++)
        add_name(self, &value.first[i],
                 property->role == LD_ROLE_ALT_LABEL ? RANK_OF_OTHER_NAME : RANK_OF_HABIT);
}

static bool takes_values(const lead *link) {
    ld_role role = link->property->role;
    return !link->is_inverse && !names_the_record(link->property) &&
           (role <= LD_ROLE_TITLE || role >= LD_ROLE_DESCRIPTION);
}

static bool is_list_cell(const copier *self) {
    for (size_t i = 0; i < statements_count(&self->facts); i++)
        if (ld_span_equal(statements_at(&self->facts, i)->property->text, LD_SPAN(LD_RDF "first")))
            return true;
    return false;
}

static void copy_statements(copier *self, lead link, part_value value) {
    const statement *facts = statements_at(&self->facts, 0);
    size_t count = statements_count(&self->facts);
    bool has_given_name = takes_values(&link) && value.count && statement_is_name(value.first);
    for (size_t i = 0; i < count; i++) {
        const statement *fact = &facts[i];
        const atom *property = fact->property;
        if (property->role == LD_ROLE_TYPE || is_bookkeeping(property) ||
            (fact->is_literal && names_the_record(property)) ||
            (has_given_name && property == value.first->property))
            continue;
        lead next = {.node = add_copy(self, fact, property),
                     .property = property,
                     .top = link.top,
                     .depth = (uint8_t)(link.depth + 1)};
        /* A list is no level of its own: its members are values of the link to its head. */
        bool is_member = ld_span_equal(property->text, LD_SPAN(LD_RDF "first"));
        if (!link.is_inverse &&
            (is_member || ld_span_equal(property->text, LD_SPAN(LD_RDF "rest")))) {
            next.property = link.property;
            next.depth = link.depth;
        }
        if (is_member && takes_values(&link))
            add_copy(self, fact, link.property);
        if (!fact->is_literal)
            add_lead(self, next, link.node, facts, count, i);
    }
}

/* A part that a second property leads to gives that property its value, and nothing more. */
static void follow(copier *self, lead link) {
    const copied_part *known = ld_table_find(&self->copied, link.node);
    bool is_known = known && known->row == self->rows_begun;
    if ((is_known && known->property == link.property) ||
        ld_span_equal(link.node, self->row->subject) || !read_part(self, link.node, link.hold))
        return;
    *(copied_part *)ld_table_add(&self->copied, link.node) =
        (copied_part){self->rows_begun, link.property};
    statement joined;
    part_value value = value_of_part(self, &joined);
    if (!link.depth)
        add_names(self, &link, value);
    for (size_t i = 0; takes_values(&link) && i < value.count; i++)
        add_copy(self, &value.first[i], link.property);
    if (!is_known || is_list_cell(self))
        copy_statements(self, link, value);
}

/* All that a link of flat data costs. */
static bool may_lead_to_part(const copier *self, ld_span subject, const statement *link) {
    return !self->is_flat || ld_node_is_blank(statement_text(link)) ||
           link->property->keys & LD_MODEL_BIT(ATTACHED) ||
           (link->size > subject.size &&
            link->text[subject.size - 1] == subject.data[subject.size - 1]);
}

static void add_own_leads(copier *self, size_t stated) {
    ld_span subject = self->row->subject;
    const statement *facts = statements_at(&self->row->statements, 0);
    for (size_t i = 0; i < statements_count(&self->row->statements); i++) {
        const statement *fact = &facts[i];
        if (fact->is_literal || (i < stated && !may_lead_to_part(self, subject, fact)) ||
            (i && statement_same_triple(fact - 1, fact)))
            continue;
        lead next = {
            .node = statement_text(fact), .property = fact->property, .is_inverse = i >= stated};
        if (!next.is_inverse)
            add_lead(self, next, subject, facts, stated, i);
        else if (link_attaches(next.node, fact->property, subject) == ATTACHES_SUBJECT)
            *LD_BUF_PUSH(&self->leads, lead) = next;
    }
}

/* Breadth first, so that the allowance goes to the nearest parts. */
void copy_parts(copier *self, draft_row *row, size_t stated, ld_buf *names, ld_arena *arena) {
    self->row = row;
    self->leads.size = 0;
    add_own_leads(self, stated);
    if (!self->leads.size)
        return;
    size_t own = statements_count(&row->statements);
    self->allowance = (part_size){COPIES_AT_LEAST + COPIES_PER_STATEMENT * own,
                                  COPIED_BYTES_AT_LEAST + COPIED_BYTES_PER_STATEMENT * own};
    self->names = names;
    self->arena = arena;
    self->origin = NULL;
    self->oversized = 0;
    self->rows_begun++;
    if (ld_table_memory(&self->copied) > KEPT_TABLE_BYTES)
        ld_table_free(&self->copied);
    for (size_t i = 0; i < LD_BUF_COUNT(&self->leads, lead) && self->oversized < OVERSIZED_PARTS;
         i++)
        follow(self, LD_BUF_ITEMS(&self->leads, lead)[i]);
}
