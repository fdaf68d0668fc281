/* The stated statements that match a triple pattern, by subject and then in row order. That order
 * depends only on the statements, so a place in it outlasts merges. Terms match exactly. */
#pragma once

#include "base/budget.h"
#include "base/term.h"
#include "scan/snapshot.h"

/* An empty span, like a NULL object, matches anything. */
typedef struct triple_pattern {
    ld_span subject;
    ld_span property;
    const ld_term *object;
    ld_span source;
    ld_span graph;     /* a named graph */
    bool with_origins; /* a triple comes for each of its sources and graphs, not just once */
    /* The caller wants only subjects that match these too, so others may be left out. */
    const struct triple_pattern *also;
    size_t also_count;
} triple_pattern;

/* Where to go on: at this triple or the first after it. With no property it is the place after the
 * whole subject, and with no subject the very start. */
typedef struct {
    ld_span subject;
    ld_span property;
    ld_term object;
} pattern_place;

/* The graph and source are empty unless the pattern names or asks for them. All text lasts for the
 * visit, which must not use the same scanner. False stops the scan. */
typedef bool pattern_visitor(void *context, const ld_quad *quad, ld_span source);

/* Buffers for any number of scans. It retains the snapshot. */
typedef struct pattern_scanner pattern_scanner;
pattern_scanner *pattern_scanner_new(const store_snapshot *snapshot);
void pattern_scanner_free(pattern_scanner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pattern_scanner, pattern_scanner_free)

/* `from` may be NULL. It fails on damage, or once the thread's budget has stopped, and what was
 * visited is then of no use. */
bool pattern_scan(pattern_scanner *self, const triple_pattern *pattern, const pattern_place *from,
                  pattern_visitor *visit, void *context, ld_error *error);

/* Roughly how many match, whatever their source or graph; 0 only if none does. */
bool pattern_estimate(pattern_scanner *self, const triple_pattern *pattern, uint64_t *estimate,
                      ld_error *error);

/* The scanner's work so far, in steps of about the cost of reading one statement. Its caller may
 * add work of its own. Once `used` passes a `limit` that is not 0, or the thread's budget
 * stops, scans stop early. */
typedef struct {
    uint64_t used, limit;
} pattern_work;
pattern_work *pattern_scanner_work(pattern_scanner *self);

static inline bool pattern_work_is_spent(const pattern_work *work) {
    enum {
        STEPS_BETWEEN_ASKING = 100 /* roughly */
    };
    return (work->limit && work->used > work->limit) || !ld_budget_spend(STEPS_BETWEEN_ASKING);
}

/* A copy of a triple that a visit was given. Start it as {0}. */
typedef struct {
    pattern_place place;
    ld_buf text;
} pattern_copy;
void pattern_copy_set(pattern_copy *copy, const ld_quad *quad);
