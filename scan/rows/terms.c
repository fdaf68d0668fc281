#include "scan/rows/terms.h"

bool segment_terms_find(segment_terms *self, const segment *file, const index_property *property,
                        const ld_term *object, object_reader *objects) {
    *self = (segment_terms){file, property, object, .object_id = OBJECT_NONE};
    if (!object)
        return true;
    uint32_t id = self->ordinal = self->object_id = object_find(objects, object);
    if (id == OBJECT_NONE)
        return false;
    self->kind = !object->is_literal ? ROW_NODE : id == objects->in_row ? ROW_TEXT : ROW_LITERAL;
    if (self->kind == ROW_NODE) {
        self->ordinal -= objects->first_node;
        /* Finding the object has left the cursor at its entry. */
        self->links = index_links_at(&objects->nodes);
    }
    return true;
}

bool links_next_stated(index_links *links, const segment *file, const index_property *property) {
    while (index_links_next(links))
        if (property ? links->property_id == property->id
                     : row_symbol_at(file, links->property_id).flavour == ROW_STATED)
            return true;
    return false;
}
