/* The step of a merge that makes the index of points. */
#include "index/points.h"
#include "index/merge/merger.h"

typedef struct {
    const merge_input *input;
    size_t next;
    point_entry entry; /* with its new doc */
    uint64_t key;
} point_source;

static bool advance(point_source *self) {
    const merge_input *input = self->input;
    while (self->next < points_count(input->file)) {
        self->entry = points_at(input->file, self->next++);
        uint32_t doc = self->entry.doc;
        self->entry.doc = doc < input->view->row_count ? input->docs[doc] : MERGE_DROPPED;
        self->key = grid_point_key(self->entry.at);
        if (self->entry.doc != MERGE_DROPPED)
            return true;
    }
    return false;
}

static bool goes_before(const point_source *a, const point_source *b) {
    return a->key != b->key ? a->key < b->key : a->entry.doc < b->entry.doc;
}

void merge_points(merger *self) {
    g_autofree point_source *sources = g_new(point_source, self->input_count);
    size_t count = 0;
    for (size_t i = 0; i < self->input_count; i++) {
        sources[count] = (point_source){.input = &self->inputs[i]};
        count += advance(&sources[count]);
    }
    segment_stream *section = segment_writer_section(self->out, SECTION_POINTS);
    while (count && merge_goes_on(self)) {
        point_source *least = sources;
        for (point_source *other = sources + 1; other < sources + count; other++)
            least = goes_before(other, least) ? other : least;
        segment_stream_put(section, (ld_span){(const char *)&least->entry, sizeof least->entry});
        if (!advance(least))
            *least = sources[--count];
    }
}
