/* One pass over a store's rows that finds their faults. Rows hold ids, so each different property,
 * literal and node of a segment is judged once, and sound statements cost no text. */
#pragma once

#include "quality/quality.h"
#include "quality/scope.h"

/* It lasts for one visit. */
typedef struct {
    quality_check check;
    uint64_t row; /* differs from row to row, and is never 0 */
    size_t view;  /* within one, subjects rise */
    ld_span subject;
    uint8_t flags; /* row_flag */
    ld_span group;
    quality_fault fault;
} quality_finding;

typedef struct {
    quality_scope *scope;
    ld_span source;                   /* empty for all */
    const label_languages *languages; /* those that a name should be in */
    unsigned checks;                  /* a bit for each quality_check */
    /* The findings of a row come together. */
    void (*visit)(void *context, const quality_finding *finding);
    void *context;
} quality_inspection;

/* Returns the number of records that it read. Damage is reported as base/damage.h says. */
uint64_t quality_inspect(const quality_inspection *plan);
