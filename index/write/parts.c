#include "index/write/parts.h"

#include "index/postings.h"
#include "index/reader.h"

/* A node with more links than this by one property is a collection, and those are its members. */
enum {
    MOST_PARTS_BY_ONE_PROPERTY = 32
};

/* What one node holds below it. */
typedef struct {
    ld_buf node;
    bool has_statements;
    bool is_complete; /* `held` has more than its direct links */
    ld_table held;
} ancestor;

enum {
    MOST_LEVELS = 4,            /* that a part lies below its owner */
    ANCESTORS = 2 * MOST_LEVELS /* with and without a final slash */
};

/* A segment's parts are looked up one by one, until listing them all would have been cheaper. */
typedef struct {
    const segment *file;
    index_list docs;
    uint64_t look_ups;
    ld_table listed;
} stored_parts;

enum {
    MOST_LISTED_PARTS = 100000
};

struct part_finder {
    loader *rows;
    const atom_table *atoms;
    const store_snapshot *stored_rows;
    bool is_first_round;
    ld_buf stored;                 /* stored_parts, for each segment that has any */
    ancestor ancestors[ANCESTORS]; /* by their number of levels */
    ld_arena text;
    ld_buf facts, scratch;
};

void nature_add(node_nature *self, ld_span node, const statement *fact) {
    const atom *property = fact->property;
    ld_span object = statement_text(fact);
    self->classes |= property->keys & STRUCTURAL_KEYS;
    if (property->keys & LD_MODEL_BIT(UNNAMED_PART))
        self->classes |= LD_MODEL_BIT(INNER_PART);
    self->is_file |= (property->keys & LD_MODEL_BIT(FILE_FORMAT)) != 0;
    /* Some exports label each web page with its address. */
    if (property->role <= LD_ROLE_TITLE)
        self->is_named |=
            fact->is_literal ? !ld_span_equal(object, node) : ld_node_is_blank(object);
    self->is_named |= (property->keys & (LD_MODEL_BIT(NAME) | LD_MODEL_BIT(NAME_HALVES))) != 0;
    self->is_described |= property->role == LD_ROLE_DESCRIPTION;
    if (fact->is_literal)
        return;
    if (property->role == LD_ROLE_TYPE) {
        self->is_term |= statement_declares(fact) != 0;
        self->classes |= ld_models_keys_of(object);
    }
    self->points_at_owner |= link_attaches(node, property, object) == ATTACHES_SUBJECT;
}

bool nature_is_part(const node_nature *self, ld_span node, node_hold hold) {
    bool is_blank = ld_node_is_blank(node);
    if (self->is_term)
        return false;
    if (!self->is_named && (is_blank || (hold == HELD_BELOW && memchr(node.data, '#', node.size))))
        return true;
    if (self->classes & LD_MODEL_BIT(RECORD))
        return false;
    /* A work with a title of its own is no part of the expression that it points at. */
    bool stands_alone = self->is_named && self->classes & LD_MODEL_BIT(UNNAMED_PART);
    if ((self->points_at_owner && !stands_alone) || self->classes & LD_MODEL_BIT(PART))
        return true;
    /* The label of a record's picture or web page is only a caption. */
    if (self->is_named)
        return self->classes & LD_MODEL_BIT(INNER_PART) &&
               (is_blank || hold == HELD_BELOW || (hold == HELD_ATTACHED && self->is_file));
    return hold != HELD_LOOSELY ||
           (self->classes & LD_MODEL_BIT(UNNAMED_PART) && !self->is_described);
}

attachment link_attaches(ld_span subject, const atom *property, ld_span object) {
    if (!(property->keys & LD_MODEL_BIT(ATTACHED)) || ld_span_equal(subject, object) ||
        ld_node_is_triple(object))
        return ATTACHES_NOTHING;
    LD_MODELS_EACH (path, LD_MODEL_ATTACHED) {
        const ld_model_step *step = path->steps;
        if (ld_model_term_matches(&step->term, property->text) &&
            ld_model_filters_pass(step,
                                  ld_model_filters_met(step, step->is_inverse ? subject : object)))
            return step->is_inverse ? ATTACHES_SUBJECT : ATTACHES_OBJECT;
    }
    return ATTACHES_NOTHING;
}

/* Everything on a site would lie below its home page. */
static bool has_path(ld_span iri) {
    ld_span host = ld_iri_host(iri);
    const char *start = host.size ? host.data : iri.data;
    const char *slash = memchr(start, '/', (size_t)(iri.data + iri.size - start));
    return !host.size || (slash && slash + 1 < iri.data + iri.size);
}

/* A point divides object.17.mount, but not the number 1990.12 or the name Amazon.com. */
static bool divides(ld_span node, size_t at) {
    char sign = node.data[at];
    return sign == '/' || sign == '#' ||
           (sign == '.' && at && at + 1 < node.size && g_ascii_isdigit(node.data[at - 1]) &&
            g_ascii_isalpha(node.data[at + 1]));
}

bool lies_below(ld_span node, ld_span above) {
    if (node.size <= above.size || !above.size)
        return false;
    char next = node.data[above.size];
    bool is_parted = divides(node, above.size);
    if (!(is_parted ? node.size > above.size + 1 : above.data[above.size - 1] == '/') ||
        !ld_span_starts(node, above) || ld_node_is_blank(node))
        return false;
    size_t levels = !is_parted;
    for (size_t at = above.size; at + 1 < node.size; at++)
        levels += divides(node, at);
    return levels <= MOST_LEVELS && (next == '#' || has_path(above));
}

/* Looks no further than it must, so that a long run of links costs a constant for each. */
static bool is_among_few(const statement *facts, size_t count, size_t index) {
    enum {
        MOST_LOOKED_AT = 8 * MOST_PARTS_BY_ONE_PROPERTY /* sources may repeat a link */
    };
    size_t first = index;
    while (first && facts[first - 1].property == facts[index].property)
        if (index - --first > MOST_LOOKED_AT)
            return false;
    size_t links = 0;
    for (size_t at = first; at < count && facts[at].property == facts[index].property; at++) {
        links += at == first || !statement_same_triple(&facts[at - 1], &facts[at]);
        if (links > MOST_PARTS_BY_ONE_PROPERTY || at - first > MOST_LOOKED_AT)
            return false;
    }
    return true;
}

bool holds_below(const statement *facts, size_t count, size_t index, ld_span above) {
    const statement *link = &facts[index];
    if (link->is_literal || !lies_below(statement_text(link), above))
        return false;
    ld_role role = link->property->role;
    return link->text[above.size] == '#' ||
           ((role <= LD_ROLE_TITLE || role >= LD_ROLE_DESCRIPTION) &&
            is_among_few(facts, count, index));
}

part_finder *part_finder_new(loader *rows, const job *work, bool is_first_round) {
    part_finder *self = g_new0(part_finder, 1);
    self->rows = rows;
    self->atoms = work->atoms;
    self->is_first_round = is_first_round;
    const store_snapshot *now = self->stored_rows = &work->draft.now;
    for (const store_view *view = now->views; view < now->views + now->view_count; view++) {
        index_list docs = index_term(view->segment, TERM_FLAG, (ld_span){&(char){ROW_IS_PART}, 1});
        if (docs.count)
            *LD_BUF_PUSH(&self->stored, stored_parts) =
                (stored_parts){.file = view->segment, .docs = docs};
    }
    return self;
}

void part_finder_free(part_finder *self) {
    for (size_t i = 0; i < ANCESTORS; i++) {
        ld_buf_free(&self->ancestors[i].node);
        ld_table_free(&self->ancestors[i].held);
    }
    ld_arena_free(&self->text);
    for (size_t i = 0; i < LD_BUF_COUNT(&self->stored, stored_parts); i++)
        ld_table_free(&LD_BUF_ITEMS(&self->stored, stored_parts)[i].listed);
    ld_buf_free(&self->stored);
    ld_buf_free(&self->facts);
    ld_buf_free(&self->scratch);
    g_free(self);
}

static void list_parts(stored_parts *parts, dictionary_cursor *subjects) {
    g_autofree uint32_t *docs = g_new(uint32_t, parts->docs.count);
    bool is_sound = postings_decode(parts->docs.data, parts->docs.count, docs);
    for (uint32_t i = 0; is_sound && i < parts->docs.count; i++)
        if (dictionary_seek_ordinal(subjects, docs[i]) && !ld_node_is_blank(subjects->key))
            ld_table_add(&parts->listed, subjects->key);
}

static bool has_stored_part(stored_parts *parts, ld_span node) {
    bool can_list = parts->docs.count <= MOST_LISTED_PARTS;
    if (can_list && parts->look_ups == parts->docs.count)
        return ld_table_find(&parts->listed, node) != NULL;
    g_auto(dictionary_cursor) subjects;
    dictionary_open(&subjects, parts->file, SECTION_SUBJECTS);
    if (++parts->look_ups == parts->docs.count && can_list)
        list_parts(parts, &subjects);
    return dictionary_find(&subjects, node) &&
           row_flags(parts->file, subjects.ordinal) & ROW_IS_PART;
}

bool part_finder_suspects_any(const part_finder *self) {
    return self->atoms->suspects || self->stored.size;
}

bool part_finder_suspects(part_finder *self, ld_span node) {
    if (atoms_suspect(self->atoms, node))
        return true;
    for (size_t i = 0; i < LD_BUF_COUNT(&self->stored, stored_parts); i++)
        if (has_stored_part(&LD_BUF_ITEMS(&self->stored, stored_parts)[i], node))
            return true;
    return false;
}

typedef struct {
    part_finder *finder;
    ld_span node;
    node_nature nature;
    bool has_statements;
} link_reading;

static bool keep_link(void *context, const statement *fact) {
    link_reading *reading = context;
    reading->has_statements = true;
    nature_add(&reading->nature, reading->node, fact);
    if (!fact->is_literal)
        statements_push_copy(&reading->finder->facts, fact, &reading->finder->text);
    return true;
}

/* Adds what `node` links to below the ancestor, if it is the ancestor or one of its parts. */
static void add_held(part_finder *self, ancestor *above, ld_span node) {
    link_reading reading = {.finder = self, .node = node};
    ld_span top = ld_buf_span(&above->node);
    self->facts.size = 0;
    ld_arena_reset(&self->text);
    reading.nature.is_term |= loader_visit(self->rows, node, keep_link, &reading) != 0;
    if (node.size == top.size)
        above->has_statements = reading.has_statements;
    else if (!nature_is_part(&reading.nature, node, HELD_BELOW))
        return;
    statements_sort(&self->facts, 0, &self->scratch);
    const statement *facts = statements_at(&self->facts, 0);
    for (size_t i = 0; i < statements_count(&self->facts); i++)
        if (holds_below(facts, statements_count(&self->facts), i, top))
            ld_table_add(&above->held, statement_text(&facts[i]));
}

static ancestor *ancestor_of(part_finder *self, ld_span node) {
    size_t levels = 0;
    for (size_t i = 0; i < node.size; i++)
        levels += divides(node, i);
    ancestor *above = &self->ancestors[(2 * levels - ld_span_ends(node, LD_SPAN("/"))) % ANCESTORS];
    if (!ld_span_equal(ld_buf_span(&above->node), node)) {
        above->node.size = 0;
        ld_buf_put_span(&above->node, node);
        ld_table_free(&above->held);
        above->is_complete = false;
        add_held(self, above, node);
    }
    return above;
}

static ld_span held_at(const ancestor *above, size_t index) {
    return ld_table_text(&above->held, ld_table_record_at(&above->held, index));
}

static void complete(part_finder *self, ancestor *above) {
    for (size_t i = 0; i < ld_table_count(&above->held); i++)
        add_held(self, above, held_at(above, i));
    above->is_complete = true;
}

void part_finder_visit_beyond(part_finder *self, ld_span above, const ld_buf *first,
                              linker_visitor *visit, void *context) {
    ancestor top = {0};
    ld_buf_put_span(&top.node, above);
    for (size_t i = 0; i < LD_BUF_COUNT(first, ld_span); i++)
        ld_table_add(&top.held, LD_BUF_ITEMS(first, ld_span)[i]);
    complete(self, &top);
    for (size_t i = 0; i < ld_table_count(&top.held); i++)
        visit(context, held_at(&top, i));
    ld_buf_free(&top.node);
    ld_table_free(&top.held);
}

void part_finder_visit_stored_below(part_finder *self, ld_span above, linker_visitor *visit,
                                    void *context) {
    for (size_t i = 0; i < LD_BUF_COUNT(&self->stored, stored_parts); i++) {
        const segment *file = LD_BUF_ITEMS(&self->stored, stored_parts)[i].file;
        g_auto(dictionary_cursor) subjects;
        dictionary_open(&subjects, file, SECTION_SUBJECTS);
        bool more = dictionary_seek(&subjects, above);
        for (size_t seen = 0;
             more && seen < MOST_LISTED_PARTS && ld_span_starts(subjects.key, above);
             more = dictionary_next(&subjects), seen++) {
            if (subjects.key.size > above.size && !ld_span_ends(above, LD_SPAN("/")) &&
                subjects.key.data[above.size] > '/')
                break;
            if (lies_below(subjects.key, above) && row_flags(file, subjects.ordinal) & ROW_IS_PART)
                visit(context, subjects.key);
        }
    }
}

static bool reaches(part_finder *self, ld_span top, ld_span node) {
    if (!lies_below(node, top))
        return false;
    ancestor *above = ancestor_of(self, top);
    if (!above->is_complete && !ld_table_find(&above->held, node)) {
        complete(self, above);
    }
    return ld_table_find(&above->held, node) != NULL;
}

/* Moves to the dividing sign before `*end`. */
static bool step_up(ld_span node, size_t *end, unsigned *steps) {
    while (*end && !divides(node, *end - 1))
        --*end;
    return *end && --*end && ++*steps <= MOST_LEVELS;
}

bool part_finder_is_held_below(part_finder *self, ld_span node) {
    unsigned steps = 0;
    for (size_t end = node.size - 1; step_up(node, &end, &steps);)
        if (reaches(self, (ld_span){node.data, end}, node) ||
            (node.data[end] == '/' && reaches(self, (ld_span){node.data, end + 1}, node)))
            return true;
    return false;
}

static bool is_shared_ancestor(part_finder *self, ld_span top, ld_span node, ld_span other) {
    if (!lies_below(node, top) || !lies_below(other, top))
        return false;
    /* An earlier round may have deleted it, but later rounds change few rows. */
    const store_view *view = NULL;
    uint32_t doc = 0;
    return !self->is_first_round || ancestor_of(self, top)->has_statements ||
           store_find_row(self->stored_rows, top, &view, &doc);
}

bool part_finder_are_siblings(part_finder *self, ld_span node, ld_span other) {
    unsigned steps = 0;
    for (size_t end = ld_span_shared(node, other); step_up(node, &end, &steps);)
        if (is_shared_ancestor(self, (ld_span){node.data, end}, node, other) ||
            (node.data[end] == '/' &&
             is_shared_ancestor(self, (ld_span){node.data, end + 1}, node, other)))
            return true;
    return false;
}
