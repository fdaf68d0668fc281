#include "query/engine/merge.h"

merge merge_new(call *owner, segment_section section, uint8_t hidden) {
    return (merge){.call = owner, .section = section, .hidden = hidden};
}

void merge_clear(merge *self) {
    for (size_t i = 0; i < self->count; i++)
        dictionary_close(&self->sources[i].entry);
    self->count = 0;
    self->given = NULL;
}

static void advance(merge *self, merge_source *source) {
    matcher *matches = source->matches;
    source->at++;
    while (source->at >= source->waiting.count && source->resume != POSTINGS_END &&
           call_spend(self->call, WORK_KEY)) {
        source->resume = matches->next(matches, source->resume, SCORE_NO_FLOOR, &source->waiting);
        source->at = 0;
        if (self->section == SECTION_SUBJECTS)
            batch_drop_hidden(&source->waiting, matches->in, self->hidden);
    }
    if (source->at >= source->waiting.count ||
        !dictionary_seek_ordinal(&source->entry, source->waiting.docs[source->at]))
        source->matches = NULL;
}

void merge_add(merge *self, matcher *matches, ld_span after) {
    if (!matches)
        return;
    if (!self->sources)
        self->sources = call_alloc(self->call, self->call->scope_count * sizeof *self->sources);
    merge_source *source = &self->sources[self->count++];
    source->matches = matches;
    source->resume = source->at = source->waiting.count = 0;
    dictionary_open(&source->entry, matches->in->file, self->section);
    if (after.size)
        source->resume = dictionary_seek(&source->entry, after)
                             ? source->entry.ordinal + ld_span_equal(source->entry.key, after)
                             : POSTINGS_END;
    advance(self, source);
}

const merge_source *merge_next(merge *self) {
    if (self->given)
        advance(self, self->given);
    merge_source *least = NULL;
    for (size_t i = 0; i < self->count; i++) {
        merge_source *source = &self->sources[i];
        if (source->matches && (!least || ld_span_compare(source->entry.key, least->entry.key) < 0))
            least = source;
    }
    self->given = call_spend(self->call, WORK_KEY + self->count) ? least : NULL;
    return self->given;
}
