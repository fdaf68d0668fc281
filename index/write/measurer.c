#include "index/write/measurer.h"

#include "index/measures.h"
#include "index/places.h"
#include "index/values.h"

#include <math.h>
#include <stdlib.h>

enum {
    DAY_SECONDS = 86400
};

/* Publishers give one place in several forms, some of them as floats. This is about a metre. */
#define SAME_PLACE_DEGREES 1e-5
#define PLACE_KEYS                                                                                 \
    (LD_MODEL_BIT(LATITUDE) | LD_MODEL_BIT(LONGITUDE) | LD_MODEL_BIT(GEOMETRY) |                   \
     LD_MODEL_BIT(POINTS) | LD_MODEL_BIT(CORNERS))

typedef struct {
    value_span span;
    const atom *property, *source;
    row_flavour flavour;
} found_span;

typedef struct {
    place_box box;
    const atom *source;
} found_place;

/* The latitudes or the longitudes of one node. */
typedef struct {
    double least, most;
    const atom *source; /* of the last; NULL if there are none */
    row_flavour flavour;
} coordinates;

struct measurer {
    atom_table *atoms;
    ld_table properties; /* our own atoms, which spares the table's lock */
    ld_buf name, spans;
    found_place places[MEASURE_SLOTS];
    size_t place_count;
    coordinates axes[2]; /* latitudes, then longitudes */
    size_t last_axis;
    draft_row *row;
    ld_arena *arena;
};

measurer *measurer_new(atom_table *atoms) {
    measurer *self = g_new0(measurer, 1);
    self->atoms = atoms;
    self->properties = LD_TABLE_OF(const atom *);
    return self;
}

void measurer_free(measurer *self) {
    ld_table_free(&self->properties);
    ld_buf_free(&self->name);
    ld_buf_free(&self->spans);
    g_free(self);
}

static void add_measure(measurer *self, measure_kind kind, size_t slot, measure_scope scope,
                        const atom *source, double value) {
    self->name.size = 0;
    measure_put_property(&self->name, kind, slot, scope);
    const atom **property = ld_table_add(&self->properties, ld_buf_span(&self->name));
    if (!*property)
        *property = atom_of(self->atoms, ld_buf_span(&self->name));
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", value);
    ld_span text = ld_arena_copy(self->arena, ld_span_of(digits));
    origin *from = LD_ARENA_NEW(self->arena, origin, 1);
    from->source = source;
    *LD_BUF_PUSH(&self->row->statements, statement) =
        (statement){*property, NULL, from, text.data, (uint32_t)text.size, ROW_COPIED, true};
}

/* It lets a query see at once that a property has no decimal commas. */
static void find_sign(measurer *self, const statement *fact) {
    ld_span text = statement_text(fact);
    if (!text.size || g_ascii_isalpha(text.data[0]) || !memchr(text.data, ',', text.size) ||
        fact->flavour != ROW_STATED)
        return;
    value_sign sign = value_sign_of(&(ld_term){text, LD_SPAN(""), true});
    if (sign == VALUE_SIGN_COMMA || sign == VALUE_SIGN_LIST)
        add_measure(self, MEASURE_SIGN, 0, (measure_scope){fact->property->text, ROW_STATED},
                    fact->origin->source, sign);
}

/* ---- Spans ---- */

/* A day is found by its own value, as a plain date is. */
static void find_span(measurer *self, const statement *fact) {
    value_span span;
    ld_term literal = {statement_text(fact), fact->tag ? fact->tag->text : LD_SPAN(""), true};
    if (value_span_of_literal(&literal, &span) && span.next - span.first > DAY_SECONDS)
        *LD_BUF_PUSH(&self->spans, found_span) =
            (found_span){span, fact->property, fact->origin->source, fact->flavour};
}

static int compare_scopes(const found_span *a, const found_span *b) {
    return a->flavour != b->flavour ? (int)a->flavour - (int)b->flavour
                                    : ld_span_compare(a->property->text, b->property->text);
}

static int compare_spans(const void *left, const void *right) {
    const found_span *a = left, *b = right;
    int order = compare_scopes(a, b);
    order = order ? order : (a->span.first > b->span.first) - (a->span.first < b->span.first);
    return order ? order : ld_span_compare(a->source->text, b->source->text);
}

/* Spans that touch share a slot, and the last slot takes all that are left. */
static void add_spans(measurer *self) {
    found_span *spans = LD_BUF_ITEMS(&self->spans, found_span);
    size_t count = LD_BUF_COUNT(&self->spans, found_span);
    qsort(spans, count, sizeof *spans, compare_spans);
    for (size_t i = 0, slot = 0; i < count;) {
        found_span joined = spans[i++];
        for (; i < count && !compare_scopes(&joined, &spans[i]) &&
               (spans[i].span.first <= joined.span.next || slot == MEASURE_SLOTS - 1);
             i++)
            joined.span.next = MAX(joined.span.next, spans[i].span.next);
        measure_scope scope = {joined.property->text, joined.flavour};
        add_measure(self, MEASURE_FIRST, slot, scope, joined.source, joined.span.first);
        add_measure(self, MEASURE_NEXT, slot, scope, joined.source, joined.span.next);
        slot = i < count && !compare_scopes(&joined, &spans[i]) ? slot + 1 : 0;
    }
    self->spans.size = 0;
}

/* ---- Places ---- */

static bool is_same_place(place_box a, place_box b) {
    return fmax(fmax(fabs(a.south - b.south), fabs(a.west - b.west)),
                fmax(fabs(a.north - b.north), fabs(a.east - b.east))) < SAME_PLACE_DEGREES;
}

static void keep_place(measurer *self, place_box box, const atom *source) {
    for (size_t i = 0; i < self->place_count; i++)
        if (is_same_place(self->places[i].box, box))
            return;
    if (self->place_count < MEASURE_SLOTS)
        self->places[self->place_count++] = (found_place){box, source};
}

/* Nothing pairs several latitudes of one node with its longitudes, so they make one box. */
static void end_node(measurer *self) {
    coordinates latitudes = self->axes[0], longitudes = self->axes[1];
    bool is_across = longitudes.most - longitudes.least > 180;
    place_box box;
    if (latitudes.source && longitudes.source &&
        place_between(latitudes.least, is_across ? longitudes.most : longitudes.least,
                      latitudes.most, is_across ? longitudes.least : longitudes.most, &box))
        keep_place(self, box, latitudes.source);
    self->axes[0] = self->axes[1] = (coordinates){0};
}

/* A node's values of one property are together, so an axis that comes again starts another. */
static void add_coordinate(measurer *self, size_t axis, const statement *fact) {
    const coordinates *last = &self->axes[self->last_axis];
    if (last->source &&
        (last->flavour != fact->flavour || (self->axes[axis].source && axis != self->last_axis)))
        end_node(self);
    coordinates *values = &self->axes[axis];
    double degrees = 0;
    if (!values->source)
        *values = (coordinates){.least = NAN, .most = NAN};
    if (place_parse_degrees(statement_text(fact), &degrees)) {
        values->least = fmin(values->least, degrees);
        values->most = fmax(values->most, degrees);
    }
    values->source = fact->origin->source;
    values->flavour = fact->flavour;
    self->last_axis = axis;
}

static void find_place(measurer *self, const statement *fact) {
    ld_model_keys keys = fact->property->keys;
    ld_span text = statement_text(fact);
    place_box box;
    if (keys & (LD_MODEL_BIT(LATITUDE) | LD_MODEL_BIT(LONGITUDE)))
        add_coordinate(self, !(keys & LD_MODEL_BIT(LATITUDE)), fact);
    else if (keys & LD_MODEL_BIT(GEOMETRY)  ? place_parse_geometry(text, &box)
             : keys & LD_MODEL_BIT(CORNERS) ? place_parse_corners(text, &box)
                                            : place_parse_points(text, &box))
        keep_place(self, box, fact->origin->source);
}

static void add_places(measurer *self) {
    const measure_scope none = {0};
    for (size_t slot = 0; slot < self->place_count; slot++) {
        place_box box = self->places[slot].box;
        const atom *source = self->places[slot].source;
        bool is_point = place_is_point(box);
        add_measure(self, is_point ? MEASURE_LATITUDE : MEASURE_SOUTH, slot, none, source,
                    box.south);
        add_measure(self, is_point ? MEASURE_LONGITUDE : MEASURE_WEST, slot, none, source,
                    box.west);
        if (is_point)
            continue;
        add_measure(self, MEASURE_NORTH, slot, none, source, box.north);
        add_measure(self, MEASURE_EAST, slot, none, source, box.east);
    }
    self->place_count = 0;
}

void measure_row(measurer *self, draft_row *row, ld_arena *arena) {
    self->row = row;
    self->arena = arena;
    for (size_t i = 0, count = statements_count(&row->statements); i < count; i++) {
        const statement *fact = statements_at(&row->statements, i);
        /* A part's label is its value, as a time-span's "1610s" is. */
        bool is_value = fact->property->role == LD_ROLE_OTHER ||
                        (row->flags & ROW_IS_PART && statement_is_name(fact));
        if (!fact->is_literal || !is_value)
            continue;
        if (fact->property->keys & PLACE_KEYS)
            find_place(self, fact);
        else
            find_span(self, fact);
        find_sign(self, fact);
    }
    end_node(self);
    add_places(self);
    if (self->spans.size)
        add_spans(self);
}
