#include "scan/rows/walk.h"

#include "store/row_order.h"

/* A seek reads its block from the start, so short distances are better walked. */
enum {
    SHORT_BY_TEXT = 48,
    SHORT_BY_ID = 256
};

void walk_free(row_walk *self) {
    g_clear_pointer(&self->reader, row_reader_free);
    ld_buf_free(&self->text);
}

static inline bool read_at(row_walk *self, uint32_t index) {
    self->reads++;
    self->index = index;
    self->at = index < self->count ? row_next_entry(self->reader) : NULL;
    return self->at;
}

static inline bool step(row_walk *self) {
    return read_at(self, self->index + 1);
}

void walk_open(row_walk *self, const segment_terms *terms, uint32_t doc) {
    if (!self->reader)
        self->reader = row_reader_new();
    self->terms = terms;
    self->count = row_open(self->reader, terms->file, doc)->stated_count;
    self->has_triple = self->has_met_property = false;
    self->reads = 0;
    read_at(self, 0);
}

ld_term walk_object(row_walk *self) {
    if (self->at->kind != ROW_NODE)
        return row_entry_literal(self->reader);
    return (ld_term){row_node(self->reader, self->at->object), LD_SPAN(""), false};
}

int walk_compare_objects(const ld_term *a, const ld_term *b) {
    int order = b->is_literal - a->is_literal;
    order = order ? order : ld_span_compare(a->text, b->text);
    return order ? order : ld_span_compare(a->tag, b->tag);
}

/* ---- Leaping by text ---- */

/* A place among statements. Parts that are left out, from the end, match anything. */
typedef struct {
    ld_span property;
    const ld_term *object;
    const uint32_t *source;
    bool past; /* the place after all that match, not before them */

    ld_role role;
    uint64_t order;         /* 0 until it is needed */
    uint32_t last_property; /* plus one; statements come in runs of one property */
    int last_verdict;
} target;

static int compare_properties(target *to, row_symbol property) {
    if (ld_span_equal(property.text, to->property))
        return 0;
    if (!to->order) {
        to->role = ld_property_role(to->property);
        to->order = row_property_order(to->property, to->role);
    }
    if (property.role != to->role)
        return property.role < to->role ? -1 : 1;
    uint64_t order = row_property_order(property.text, property.role);
    if (order != to->order)
        return order < to->order ? -1 : 1;
    return ld_span_compare(property.text, to->property);
}

static bool is_before(row_walk *self, target *to) {
    const row_entry *at = self->at;
    if (at->property + 1 != to->last_property) {
        to->last_property = at->property + 1;
        to->last_verdict = compare_properties(to, row_symbol_at(self->terms->file, at->property));
    }
    int order = to->last_verdict;
    if (!order && to->object) {
        ld_term object = walk_object(self);
        order = walk_compare_objects(&object, to->object);
    }
    if (!order && to->source)
        return at->source < *to->source;
    return order ? order < 0 : to->past;
}

static bool jump(row_walk *self, uint32_t index) {
    if (index < self->count)
        row_seek(self->reader, index);
    return read_at(self, index);
}

/* Strides grow until one overshoots, and then halve. */
static void gallop(row_walk *self, target *to) {
    uint32_t low = self->index, high = self->count;
    for (uint64_t stride = SHORT_BY_TEXT; high - low > SHORT_BY_TEXT / 4;) {
        uint32_t probe = low + (uint32_t)MIN(stride, (high - low) / 2);
        if (jump(self, probe) && is_before(self, to)) {
            low = probe + 1;
            stride *= 4;
        } else {
            high = probe;
        }
    }
    jump(self, low);
}

static void leap(row_walk *self, target to) {
    if (self->at && self->count - self->index > SHORT_BY_TEXT && is_before(self, &to))
        gallop(self, &to);
    while (self->at && is_before(self, &to))
        step(self);
}

static ld_span property_text(const row_walk *self, uint32_t id) {
    return row_symbol_at(self->terms->file, id).text;
}

void walk_resume(row_walk *self, ld_span property, const ld_term *object) {
    leap(self, (target){property, .object = object});
}

/* ---- Within a triple ---- */

static ld_term keep_object(row_walk *self) {
    ld_term object = walk_object(self);
    self->text.size = 0;
    ld_buf_put_span(&self->text, object.text);
    object.text = ld_buf_span(&self->text);
    return object;
}

static inline bool is_in_triple(row_walk *self) {
    const row_entry *at = self->at, *triple = &self->triple;
    return at && at->object == triple->object && at->property == triple->property &&
           at->kind == triple->kind &&
           (at->kind != ROW_TEXT ||
            (at->text_size == triple->text_size &&
             ld_span_equal(row_entry_literal(self->reader).text, ld_buf_span(&self->text))));
}

bool walk_next_origin(row_walk *self) {
    return self->has_triple = self->has_triple && step(self) && is_in_triple(self);
}

/* Thousands of sources may state one triple. With no source it goes past them all. */
static void leap_in_triple(row_walk *self, const uint32_t *source) {
    ld_term object = keep_object(self);
    leap(self, (target){property_text(self, self->at->property), &object, source, .past = !source});
    self->has_triple = is_in_triple(self);
}

bool walk_seek_source(row_walk *self, uint32_t source) {
    for (unsigned steps = 0; self->has_triple && self->at->source < source; steps++)
        if (steps == SHORT_BY_ID)
            leap_in_triple(self, &source);
        else
            walk_next_origin(self);
    return self->has_triple;
}

/* ---- From triple to triple ---- */

static inline bool has_terms(row_walk *self) {
    const segment_terms *terms = self->terms;
    const row_entry *at = self->at;
    if (terms->property && at->property != terms->property->id)
        return false;
    if (!terms->object)
        return true;
    if (at->kind != ROW_TEXT)
        return at->object == terms->ordinal && at->kind == terms->kind;
    if (terms->kind != ROW_TEXT || at->text_size != terms->object->text.size)
        return false;
    ld_term literal = row_entry_literal(self->reader);
    return walk_compare_objects(&literal, terms->object) == 0;
}

/* Goes to where a match could next be, from a statement that is none. */
static void leap_to_terms(row_walk *self) {
    const segment_terms *terms = self->terms;
    uint32_t id = terms->property ? terms->property->id : self->at->property;
    leap(self, (target){property_text(self, id), .object = terms->object});
    if (!self->at || has_terms(self))
        return;
    if (terms->property)
        self->at = NULL;
    else
        leap(self, (target){property_text(self, id), .past = true});
}

static bool find_terms(row_walk *self) {
    const index_property *property = self->terms->property;
    for (unsigned steps = 1; self->at && !has_terms(self); steps++) {
        if (property && self->at->property == property->id)
            self->has_met_property = true;
        else if (property && self->has_met_property)
            return false;
        if (steps % SHORT_BY_ID)
            step(self);
        else
            leap_to_terms(self);
    }
    return self->at;
}

bool walk_next_triple(row_walk *self) {
    /* Only one triple can have both terms. */
    if (self->has_met_property && self->terms->object)
        return false;
    for (unsigned steps = 1; walk_next_origin(self); steps++)
        if (steps == SHORT_BY_ID)
            leap_in_triple(self, NULL);
    if (!find_terms(self))
        return false;
    self->has_met_property = self->terms->property;
    self->triple = *self->at;
    if (self->at->kind == ROW_TEXT)
        keep_object(self);
    return self->has_triple = true;
}

bool walk_next_long_literal(row_walk *self, ld_term *literal) {
    while (walk_next_triple(self))
        if (self->at->kind == ROW_TEXT) {
            *literal = walk_object(self);
            return true;
        }
    return false;
}

uint32_t walk_count(row_walk *self) {
    const segment_terms *terms = self->terms;
    uint32_t count = 0;
    if (terms->object) {
        while (walk_next_triple(self))
            count++;
        return count;
    }
    if (!terms->property)
        return self->count;
    if (!find_terms(self))
        return 0;
    uint32_t first = self->index;
    leap(self, (target){property_text(self, terms->property->id), .past = true});
    return self->index - first;
}
