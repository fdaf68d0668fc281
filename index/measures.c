#include "index/measures.h"

#include "index/values.h"

void row_places_add(row_places *self, ld_span property, ld_span text) {
    measure_kind kind = 0;
    size_t slot = 0;
    row_flavour flavour = 0;
    double degrees = 0;
    if (!measure_read_property(property, &kind, &slot, &flavour) ||
        property.size > MEASURE_HEAD_BYTES || !value_parse_number(text, &degrees))
        return;
    place_box *box = &self->boxes[slot];
    uint64_t bit = UINT64_C(1) << slot;
    if (!(self->filled & bit))
        *box = (place_box){0};
    self->filled |= bit;
    self->points |= kind == MEASURE_LATITUDE ? bit : 0;
    box->south = kind == MEASURE_SOUTH || kind == MEASURE_LATITUDE ? degrees : box->south;
    box->north = kind == MEASURE_NORTH || kind == MEASURE_LATITUDE ? degrees : box->north;
    box->west = kind == MEASURE_WEST || kind == MEASURE_LONGITUDE ? degrees : box->west;
    box->east = kind == MEASURE_EAST || kind == MEASURE_LONGITUDE ? degrees : box->east;
}
