/* All triples of one property in a snapshot, in memory, as ids, and indexed from both ends. It
 * never changes once it is finished, so threads share it. Equal objects have equal ids in it. */
#pragma once

#include "scan/terms/id_set.h"

typedef struct {
    uint32_t count, subject_count;
    /* In the order of subjects. */
    const uint32_t *subjects;
    const term_id *objects;
    /* The triples of subjects from `n << shift` on start at directory[n]. */
    const uint32_t *directory;
    uint32_t bucket_count;
    unsigned shift;
    /* The subjects that have value number n are holders[starts[n]] up to holders[starts[n + 1]]. */
    id_set values;
    const uint32_t *starts, *holders;

    id_pool pool;
    ld_buf subject_list, object_list, numbers, indexes;
} relation;

/* Without objects it tells only how many triples each subject has. */
relation *relation_new(size_t expected_count, bool has_objects);
void relation_free(relation *self);
/* Subjects never fall. It copies the objects' records, which must be passing ones. */
void relation_add(relation *self, const uint32_t *subjects, const term_id *objects, size_t count);
void relation_finish(relation *self);
/* Once it is finished, or else about what it will then be. */
size_t relation_bytes(const relation *self);

typedef struct {
    uint32_t first, end;
} triple_range;

/* Indexes into `subjects` and `objects`. */
static inline triple_range relation_of_subject(const relation *self, term_id subject) {
    uint64_t bucket = subject >> self->shift;
    if (bucket >= self->bucket_count)
        return (triple_range){0};
    triple_range range = {self->directory[bucket], self->directory[bucket + 1]};
    if (!self->shift || range.first == range.end)
        return range;
    for (uint32_t left = range.end - range.first; left > 1; left -= left / 2)
        range.first += self->subjects[range.first + left / 2 - 1] < subject ? left / 2 : 0;
    range.first += self->subjects[range.first] < subject;
    uint32_t end = range.first;
    while (end < range.end && self->subjects[end] == subject)
        end++;
    return (triple_range){range.first, end};
}

/* Indexes into `holders`. */
static inline triple_range relation_of_object(const relation *self, term_id object) {
    uint32_t value = id_set_find(&self->values, &object);
    return value == ID_SET_ABSENT ? (triple_range){0}
                                  : (triple_range){self->starts[value], self->starts[value + 1]};
}

bool relation_has(const relation *self, term_id subject, term_id object);
