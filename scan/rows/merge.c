#include "scan/rows/merge.h"

static void advance(merge_source *source, uint32_t from) {
    if (!source->waiting_count)
        source->waiting_count = source->fill(source->context, from, &source->waiting);
    if (source->waiting_count-- == 0 ||
        !dictionary_seek_ordinal(&source->entry, *source->waiting++))
        source->fill = NULL;
}

void key_merge_add(key_merge *self, const segment *file, segment_section section, ld_span after,
                   merge_filler *fill, void *context) {
    merge_source *source = &self->sources[self->count++];
    dictionary_cursor *entry = &source->entry;
    source->context = context;
    source->waiting_count = 0;
    dictionary_open(entry, file, section);
    source->fill = !after.size || dictionary_seek(entry, after) ? fill : NULL;
    if (source->fill)
        advance(source, after.size ? entry->ordinal + ld_span_equal(entry->key, after) : 0);
}

const merge_source *key_merge_next(key_merge *self) {
    if (self->given)
        advance(self->given, self->given->entry.ordinal + 1);
    merge_source *least = NULL;
    for (size_t i = 0; i < self->count; i++) {
        merge_source *source = &self->sources[i];
        if (source->fill && (!least || ld_span_compare(source->entry.key, least->entry.key) < 0))
            least = source;
    }
    return self->given = least;
}

void key_merge_clear(key_merge *self) {
    for (size_t i = 0; i < self->count; i++)
        dictionary_close(&self->sources[i].entry);
    self->count = 0;
    self->given = NULL;
}
