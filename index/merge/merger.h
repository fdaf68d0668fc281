/* What the steps of one merge share. */
#pragma once

#include "index/merge.h"
#include "index/write/builder.h"
#include "index/write/sections.h"

/* In a map, for what no live row uses. */
#define MERGE_DROPPED UINT32_MAX

/* Until it is filled in, a map of objects holds 1 for those that live rows use, and else 0. That is
 * worked out only for an input that has deleted rows. */
typedef struct {
    const store_view *view;
    const segment *file;
    uint32_t *docs, *symbols, *objects[ROW_TEXT + 1];
    row_maps maps; /* of the same arrays */
} merge_input;

static inline bool merge_input_uses(const merge_input *input, row_object_kind kind, uint32_t id) {
    return id < input->maps.objects[kind].count &&
           (!input->view->deleted_count || input->objects[kind][id]);
}

typedef struct {
    job *work;
    segment_writer *out;
    merge_input *inputs;
    size_t input_count;
    bool consumes; /* the inputs were never committed, so their room is given back as they are read
                    */
    segment_summary summary;
    uint16_t *order; /* for each new doc, its input */
    uint32_t literal_count, node_count;
    uint64_t *linked; /* a bit for each new node that has links */

    GMutex lock;        /* guards the rest */
    size_t spare_bytes; /* of memory for arrays */
    ld_buf arrays;      /* ld_span, of each that is mapped */
    GPtrArray *surplus; /* segments of the words to take off the inputs' counts */
    ld_error error;
    atomic_bool has_failed;
} merger;

/* Cleared memory that lasts as long as the merge. NULL if that fails the merge. */
void *merge_array(merger *self, size_t count, size_t size);
/* False once the merge has failed or been stopped. Long loops ask at each step. */
static inline bool merge_goes_on(const merger *self) {
    const atomic_bool *stop = self->work->options.stop;
    return !self->has_failed && !(stop && *stop);
}
/* Fails the merge if this thread has met damage, or a write has failed. It takes a lock. */
void merge_check(merger *self);
void merge_fail(merger *self, const ld_error *cause);

/* Gives a builder for surplus words, in place of a full one or of NULL. */
builder *merge_surplus_room(merger *self, builder *words);
/* It takes NULL too. */
void merge_surplus_end(merger *self, builder *words);

/* Consecutive docs of one input, which stay consecutive. Start it as {0}, and free it. */
typedef struct {
    merge_input *input;
    uint32_t first, count;
    uint32_t new_first;
    uint32_t *next_docs; /* for each input */
} merge_stretch;

bool merge_next_stretch(const merger *self, merge_stretch *stretch);
static inline void merge_stretch_free(merge_stretch *stretch) {
    g_free(stretch->next_docs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(merge_stretch, merge_stretch_free)

/* The steps, in groups. Each needs only the groups before its own. */
void merge_subjects(merger *self);

void merge_symbols(merger *self); /* it also marks the objects in use */
void merge_deleted_words(merger *self);
void merge_points(merger *self);

void merge_nodes(merger *merge);
void merge_literals(merger *self);

void merge_terms(merger *self);
void merge_rows(merger *self);
void merge_columns(merger *self);
