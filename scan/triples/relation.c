#include "scan/triples/relation.h"

#include "index/postings/cursor.h"

enum {
    FEW_OBJECTS = 8,
    BUCKETS_FOR_A_SUBJECT = 4,
    INDEX_BYTES_FOR_A_TRIPLE = 8
};

relation *relation_new(size_t expected_count, bool has_objects) {
    relation *self = g_new0(relation, 1);
    self->values = (id_set){.width = 1, .pool = &self->pool};
    ld_buf_reserve(&self->subject_list, expected_count * sizeof(uint32_t));
    if (!has_objects)
        return self;
    ld_buf_reserve(&self->numbers, expected_count * sizeof(uint32_t));
    ld_buf_reserve(&self->object_list, expected_count * sizeof(term_id));
    return self;
}

void relation_free(relation *self) {
    id_set_free(&self->values);
    id_pool_free(&self->pool);
    ld_buf_free(&self->subject_list);
    ld_buf_free(&self->object_list);
    ld_buf_free(&self->numbers);
    ld_buf_free(&self->indexes);
    g_free(self);
}

void relation_add(relation *self, const uint32_t *subjects, const term_id *objects, size_t count) {
    ld_buf_put(&self->subject_list, subjects, count * sizeof *subjects);
    self->count += (uint32_t)count;
    if (!self->object_list.data)
        return;
    uint32_t *numbers = ld_buf_extend(&self->numbers, count * sizeof *numbers);
    term_id *kept = ld_buf_extend(&self->object_list, count * sizeof *kept);
    id_set_add_columns(&self->values, &objects, count, numbers);
    for (size_t i = 0; i < count; i++)
        kept[i] = *id_set_at(&self->values, numbers[i]);
}

/* A counting sort, which keeps each value's subjects in order. */
static void index_objects(relation *self, uint32_t *starts, uint32_t *holders) {
    const uint32_t *numbers = LD_BUF_ITEMS(&self->numbers, uint32_t);
    for (uint32_t i = 0; i < self->count; i++)
        starts[numbers[i]]++;
    for (uint32_t value = 0; value < self->values.count; value++)
        starts[value + 1] += starts[value];
    for (uint32_t i = self->count; i--;)
        holders[--starts[numbers[i]]] = self->subjects[i];
    self->starts = starts;
    self->holders = holders;
    ld_buf_free(&self->numbers);
}

void relation_finish(relation *self) {
    const uint32_t *subjects = self->subjects = LD_BUF_ITEMS(&self->subject_list, uint32_t);
    self->objects = LD_BUF_ITEMS(&self->object_list, term_id);
    for (uint32_t i = 0; i < self->count; i++)
        self->subject_count += !i || subjects[i] != subjects[i - 1];
    uint64_t last = self->count ? subjects[self->count - 1] : 0;
    while (last >> self->shift > (uint64_t)self->subject_count * BUCKETS_FOR_A_SUBJECT)
        self->shift++;
    self->bucket_count = (uint32_t)(last >> self->shift) + 1;
    size_t size =
        (size_t)self->bucket_count + 1 + self->values.count + 1 + (self->objects ? self->count : 0);
    uint32_t *directory = LD_BUF_AT(&self->indexes, uint32_t, size - 1) - (size - 1);
    for (uint32_t i = 0; i < self->count; i++)
        directory[(subjects[i] >> self->shift) + 1]++;
    for (uint32_t bucket = 0; bucket < self->bucket_count; bucket++)
        directory[bucket + 1] += directory[bucket];
    self->directory = directory;
    uint32_t *starts = directory + self->bucket_count + 1;
    if (self->objects)
        index_objects(self, starts, starts + self->values.count + 1);
}

size_t relation_bytes(const relation *self) {
    return sizeof *self + self->subject_list.capacity + self->object_list.capacity +
           self->values.tuples.capacity + self->values.slots.capacity + self->pool.records.held +
           ld_table_memory(&self->pool.tags) +
           (self->directory ? self->indexes.capacity
                            : (size_t)self->count * INDEX_BYTES_FOR_A_TRIPLE);
}

bool relation_has(const relation *self, term_id subject, term_id object) {
    triple_range range = relation_of_subject(self, subject);
    if (range.end - range.first <= FEW_OBJECTS) {
        while (range.first < range.end && !id_same(self->objects[range.first], object))
            range.first++;
        return range.first < range.end;
    }
    range = relation_of_object(self, object);
    uint32_t count = range.end - range.first;
    uint32_t at = postings_gallop(self->holders + range.first, count, 0, (uint32_t)subject);
    return at < count && self->holders[range.first + at] == subject;
}
