/* The places of a pattern. */
#pragma once

enum {
    SUBJECT,
    PREDICATE,
    OBJECT,
    GRAPH,
    PLACE_COUNT
};
