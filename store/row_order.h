/* The order of properties within a row. It is part of the stored format. */
#pragma once

#include "base/vocabulary.h"

#include <xxhash.h>

/* The role, then five letters of the last part, so that rows read roughly in alphabetical order,
 * then a hash, so that comparing whole IRIs is seldom needed. The top two bits are clear. */
static inline uint64_t row_property_order(ld_span property, ld_role role) {
    ld_span part = ld_iri_last_part(property);
    uint64_t order = role;
    for (size_t i = 0; i < 5; i++)
        order = order << 8 | (i < part.size ? (uint8_t)g_ascii_tolower(part.data[i]) : 0);
    return order << 18 | XXH3_64bits(property.data, property.size) >> 46;
}
