/* What one document may cost. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each is the [import] setting of that name. */
typedef struct {
    uint64_t max_line;
    uint64_t max_document;
    uint64_t max_expansion;
    uint64_t parser_memory;
} import_limits;

enum {
    IMPORT_FREE_EXPANSION_BYTES = 256 << 20,
    IMPORT_MAX_PACKING_DEPTH = 6, /* layers of compression and archives */
    IMPORT_PARSER_SECONDS = 20,   /* of processor time, and one more for each MiB in hand */
};

static inline bool import_expands_too_far(const import_limits *limits, uint64_t from, uint64_t to) {
    return to > IMPORT_FREE_EXPANSION_BYTES &&
           (to - IMPORT_FREE_EXPANSION_BYTES) / (from + 1) >= limits->max_expansion;
}
