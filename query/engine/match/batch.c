#include "query/engine/match/matcher.h"

void batch_drop_below(batch *self, const scope *in, int32_t floor) {
    if (floor <= SCORE_NO_FLOOR)
        return;
    const uint8_t *ranks = in->ranks;
    size_t kept = 0;
    for (size_t i = 0, count = self->count; i < count; i++) {
        uint32_t doc = self->docs[i];
        int32_t score = self->scores[i];
        kept = batch_put(self, kept, doc, score, score + score_prior(ranks[doc]) >= floor);
    }
    self->count = kept;
}

/* A read for each doc would cost more than checking the bytes between them, unless they are few. */
static const uint8_t *flags_between(const scope *in, const batch *self) {
    enum {
        BYTES_PER_READ = 16 << 10
    };
    uint32_t first = self->docs[0], span = self->docs[self->count - 1] - first + 1;
    if (span / BYTES_PER_READ > self->count)
        return NULL;
    return (const uint8_t *)segment_bytes(in->file, SECTION_ROW_FLAGS, first, span);
}

void batch_drop_hidden(batch *self, const scope *in, uint8_t hidden) {
    if (!self->count || (!hidden && !in->view->deleted))
        return;
    const uint8_t *flags = flags_between(in, self);
    uint32_t first = self->docs[0];
    size_t kept = 0;
    for (size_t i = 0, count = self->count; i < count; i++) {
        uint32_t doc = self->docs[i];
        bool is_hidden = (flags ? flags[doc - first] : row_flags(in->file, doc)) & hidden;
        bool is_gone = is_hidden | store_is_deleted(in->view, doc);
        kept = batch_put(self, kept, doc, self->scores[i], !is_gone);
    }
    self->count = kept;
}

void batch_copy_docs(batch *self, const batch *from) {
    self->count = from->count;
    memcpy(self->docs, from->docs, from->count * sizeof *self->docs);
    memset(self->scores, 0, from->count * sizeof *self->scores);
}
