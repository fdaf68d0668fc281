/* A pattern's property and object, as one segment knows them. */
#pragma once

#include "index/objects.h"
#include "index/reader.h"

/* It borrows the property and the object, either of which is NULL if any will do. */
typedef struct {
    const segment *file;
    const index_property *property;
    const ld_term *object;

    uint32_t object_id;   /* index/objects.h; OBJECT_NONE for any */
    row_object_kind kind; /* of the object, and but for ROW_TEXT */
    uint32_t ordinal;     /* what a row_entry has for it */
    index_links links;    /* to the object, if that is a node */
} segment_terms;

/* False if the segment lacks the object. The reader is needed only if there is one. */
bool segment_terms_find(segment_terms *self, const segment *file, const index_property *property,
                        const ld_term *object, object_reader *objects);

/* Moves to the next list of stated links, by this property or, if that is NULL, by any. */
bool links_next_stated(index_links *links, const segment *file, const index_property *property);
