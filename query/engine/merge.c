#include "query/engine/merge.h"

typedef struct merged_matches {
    const merge *owner;
    matcher *matcher;
    uint32_t resume;
    batch found;
} merged_matches;

merge merge_new(call *owner, segment_section section, uint8_t hidden) {
    return (merge){.call = owner, .section = section, .hidden = hidden};
}

void merge_clear(merge *self) {
    key_merge_clear(&self->keys);
}

static size_t next_matches(void *context, uint32_t from, const uint32_t **docs) {
    merged_matches *self = context;
    matcher *matches = self->matcher;
    self->resume = MAX(self->resume, from);
    self->found.count = 0;
    while (!self->found.count && self->resume != POSTINGS_END &&
           call_spend(self->owner->call, WORK_KEY)) {
        self->resume = matches->next(matches, self->resume, SCORE_NO_FLOOR, &self->found);
        if (self->owner->section == SECTION_SUBJECTS)
            batch_drop_hidden(&self->found, matches->in, self->owner->hidden);
    }
    *docs = self->found.docs;
    return self->found.count;
}

void merge_add(merge *self, matcher *matches, ld_span after) {
    if (!matches)
        return;
    if (!self->matches) {
        size_t most = self->call->scope_count;
        self->matches = call_alloc(self->call, most * sizeof *self->matches);
        self->keys.sources = call_alloc(self->call, most * sizeof *self->keys.sources);
    }
    merged_matches *added = &self->matches[self->keys.count];
    added->owner = self;
    added->matcher = matches;
    added->resume = 0;
    key_merge_add(&self->keys, matches->in->file, self->section, after, next_matches, added);
}

const merge_source *merge_next(merge *self) {
    const merge_source *least = key_merge_next(&self->keys);
    return call_spend(self->call, WORK_KEY + self->keys.count) ? least : NULL;
}

backend_ref merge_ref(const merge_source *source) {
    return scope_ref(((const merged_matches *)source->context)->matcher->in, source->entry.ordinal);
}
