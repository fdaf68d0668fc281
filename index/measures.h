/* Measures: numbers that the writer derives for what one value cannot hold, such as the two ends of
 * a span of time or the sides of a place. They are ROW_COPIED statements under properties of our
 * own, so every back end serves them with the ranges that it has anyway. They have no words, and
 * are never shown.
 *
 * Two ranges on one row could be met by different values, so each of a row's spans or places has a
 * numbered slot, with properties of its own. Slots are filled from 0, and most rows need one.
 *
 *     property = MEASURE_PREFIX kind slot ":" scope
 *
 * A place has no scope. Any other measure's is the flavour and the IRI of the property that it is
 * derived from.
 */
#pragma once

#include "index/places.h"
#include "store/rows.h"

#define MEASURE_PREFIX "urn:lodeseek:measure:"

enum {
    MEASURE_SLOTS = 64,
    MEASURE_HEAD_BYTES = sizeof MEASURE_PREFIX "k00:f" - 1, /* all but the scope's property */
};

/* The values are stored. */
typedef enum {
    MEASURE_FIRST = 'f', /* as in value_span */
    MEASURE_NEXT = 't',
    MEASURE_SIGN = 'c',     /* VALUE_SIGN_COMMA or VALUE_SIGN_LIST, if a stated value has it */
    MEASURE_LATITUDE = 'y', /* of a point */
    MEASURE_LONGITUDE = 'x',
    MEASURE_SOUTH = 's', /* of any other place_box */
    MEASURE_WEST = 'w',
    MEASURE_NORTH = 'n',
    MEASURE_EAST = 'e',
} measure_kind;

typedef struct {
    ld_span property; /* empty for a place */
    row_flavour flavour;
} measure_scope;

static inline bool is_measure(ld_span property) {
    return ld_span_starts(property, LD_SPAN(MEASURE_PREFIX));
}

static inline void measure_put_property(ld_buf *out, measure_kind kind, size_t slot,
                                        measure_scope of) {
    char head[] = {(char)kind, (char)('0' + slot / 10), (char)('0' + slot % 10), ':',
                   (char)('0' + of.flavour)};
    ld_buf_put_span(out, LD_SPAN(MEASURE_PREFIX));
    ld_buf_put(out, head, sizeof head);
    if (of.property.size)
        ld_buf_put_span(out, of.property);
}

/* The reverse, but for the scope's property. False if it is no measure. */
static inline bool measure_read_property(ld_span property, measure_kind *kind, size_t *slot,
                                         row_flavour *flavour) {
    if (!is_measure(property) || property.size < MEASURE_HEAD_BYTES)
        return false;
    const char *head = property.data + strlen(MEASURE_PREFIX);
    *kind = (measure_kind)head[0];
    *slot = (size_t)(head[1] - '0') * 10 + (size_t)(head[2] - '0');
    *flavour = (row_flavour)(head[4] - '0');
    return *slot < MEASURE_SLOTS;
}

/* One row's places, as their measures come. */
typedef struct {
    uint64_t filled, points; /* a bit for each slot; clear both to start */
    place_box boxes[MEASURE_SLOTS];
} row_places;

/* It passes over any statement that is no measure of a place. */
void row_places_add(row_places *self, ld_span property, ld_span text);

static inline place_point row_places_point(const row_places *self, int slot) {
    return (place_point){self->boxes[slot].south, self->boxes[slot].west};
}
