/* What the files of the local back end share. */
#pragma once

#include "base/budget.h"
#include "index/postings/kernels.h"
#include "index/reader.h"
#include "query/backend.h"

typedef struct local_rows local_rows;

typedef struct {
    backend base;
    const store_snapshot *snapshot;
    uint64_t work_done;
    ld_arena results;
    local_rows *readers;
    backend *documents; /* opened when first asked for */
} local_backend;

/* What things cost, in steps. A posting, and a byte of memory, each cost one. */
enum {
    WORK_PROBE = 4,
    WORK_POSITIONS = 30,
    WORK_KEY = 40,
    WORK_LOOKUP = 300,
    WORK_ROW = 1000,
};

typedef struct call call;

/* One segment, as one call sees it. */
typedef struct {
    call *call;
    const store_view *view;
    const segment *file;
    const postings_kernels *kernels;
    uint32_t doc_count;
    /* Set by scope_load_ranks, which must come before any floor is used. */
    const uint8_t *ranks, *run_ranks;
    uint8_t top_rank;
} scope;

/* One call of the back end. Its matchers and scratch memory end with it. */
struct call {
    local_backend *owner;
    ld_arena arena;
    scope *scopes;
    size_t scope_count;
    row_reader *reader; /* made by call_reader */
    ld_error *damage;   /* NULL while none is known */
};

void call_begin(call *self, backend *owner);
void call_end(call *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(call, call_end)

/* False once the request's work is used up, or its budget has stopped it: stop soon, and let
 * call_check report it. */
static inline bool call_spend(call *self, uint64_t steps) {
    self->owner->work_done += steps;
    return self->owner->work_done <= self->owner->base.work_limit && ld_budget_spend(steps);
}

/* Whether all that the call has found so far is whole. */
bool call_is_sound(call *self);
/* Reports used-up work, a stopped budget, and damage. */
bool call_check(call *self, ld_error *error);
row_reader *call_reader(call *self);

/* Not cleared. */
static inline void *call_alloc(call *self, size_t size) {
    call_spend(self, size);
    return ld_arena_alloc(&self->arena, size);
}
#define CALL_NEW(self, type, count)                                                                \
    ((type *)memset(call_alloc((self), sizeof(type) * (count)), 0, sizeof(type) * (count)))

/* False if they are damaged. */
bool scope_load_ranks(scope *self);
/* At least the prior of any doc from `first` to `last`. */
int32_t scope_top_prior(const scope *self, uint32_t first, uint32_t last);

/* The stated, and unless `stated_only` the copied, forms of these properties, by rising id. */
typedef struct {
    const index_property *items;
    size_t count;
} property_set;
property_set scope_properties(const scope *self, tree_set iris, bool stated_only);
bool property_set_has(property_set set, uint32_t id);

static inline backend_ref scope_ref(const scope *self, uint32_t doc) {
    return (backend_ref){(uint64_t)(self - self->call->scopes) << 32 | doc};
}

/* The calls of `backend`. */
bool local_search(backend *self, const backend_request *request, backend_result *result,
                  ld_error *error);
bool local_nearest(backend *base, backend_match match, place_point centre, size_t limit,
                   backend_nearest *result, ld_error *error);
bool local_each(backend *self, backend_match match, ld_span after, backend_row_visitor *visit,
                void *context, ld_error *error);
bool local_values(backend *self, const tree_node *rows, tree_set properties,
                  backend_value_visitor *visit, void *context, ld_error *error);
bool local_links(backend *self, const backend_links *links, backend_link_visitor *visit,
                 void *context, ld_error *error);
bool local_link_counts(backend *self, ld_span object, backend_count_visitor *visit, void *context,
                       ld_error *error);
bool local_terms(backend *self, backend_term_kind kind, ld_span prefix, backend_term_visitor *visit,
                 void *context, ld_error *error);
bool local_sums(backend *self, ld_span prefix, backend_sum_visitor *visit, void *context,
                ld_error *error);
bool local_nodes_with_words(backend *self, const tree_word *words, size_t word_count,
                            backend_count_visitor *visit, void *context, ld_error *error);
