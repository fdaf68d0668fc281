/* A circle gathers its docs from the index of points. If it has only a few docs to filter, it looks
 * up their coordinates instead. */
#include "query/engine/match/near.h"

#include "index/column.h"
#include "index/objects.h"

#include <math.h>

enum {
    GATHERED_PER_LOOKUP = 16
};

void near_gather(const scope *in, const point_circle *circle, const ld_buf *runs, ld_buf *entries) {
    const point_run *run = LD_BUF_ITEMS(runs, point_run);
    for (size_t left = LD_BUF_COUNT(runs, point_run); left && call_spend(in->call, run->count);
         left--, run++) {
        point_entry *found = (void *)ld_buf_reserve(entries, POINT_RUN_MOST * sizeof *found);
        size_t count = points_select(in->file, circle, *run, found);
        for (size_t i = 0; i < count; i++)
            if (G_UNLIKELY(found[i].doc >= in->doc_count)) {
                segment_mark_damaged(in->file);
                return;
            }
        entries->size += count * sizeof *found;
    }
}

/* ---- Columns ---- */

typedef struct slot_columns {
    matcher *in_band; /* the docs whose latitude could do */
    column_cursor latitudes, longitudes;
    struct slot_columns *next;
} slot_columns;

struct point_columns {
    const scope *in;
    const point_circle *circle;
    uint32_t number_end;
    slot_columns *slots;
};

static void add_slot(point_columns *self, index_list latitudes, size_t slot, matcher *in_band) {
    g_auto(ld_buf) name = {0};
    measure_put_property(&name, MEASURE_LONGITUDE, slot, (measure_scope){0});
    index_property longitudes;
    if (!in_band ||
        !index_property_find(self->in->file, ld_buf_span(&name), ROW_COPIED, &longitudes))
        return;
    slot_columns *columns = call_alloc(self->in->call, sizeof *columns);
    columns->in_band = in_band;
    column_open(&columns->latitudes, latitudes);
    column_open(&columns->longitudes, longitudes.docs);
    columns->next = self->slots;
    self->slots = columns;
}

point_columns *point_columns_open(const scope *in, const point_circle *circle) {
    g_auto(object_reader) objects;
    objects_open(&objects, in->file);
    point_columns *self = call_alloc(in->call, sizeof *self);
    *self = (point_columns){in, circle, objects.line_starts[VALUE_NUMBER + 1], NULL};
    uint32_t first = object_at_least(&objects, VALUE_NUMBER, circle->around.south);
    uint32_t end = object_at_least(&objects, VALUE_NUMBER, nextafter(circle->around.north, 360));

    g_auto(ld_buf) prefix = {0};
    ld_buf_put_text(&prefix, MEASURE_PREFIX);
    ld_buf_put_byte(&prefix, MEASURE_LATITUDE);
    g_auto(dictionary_cursor) properties;
    dictionary_open(&properties, in->file, SECTION_PROPERTIES);
    for (bool more = dictionary_seek(&properties, ld_buf_span(&prefix));
         more && ld_span_starts(properties.key, ld_buf_span(&prefix));
         more = dictionary_next(&properties)) {
        size_t slot = 0;
        index_list latitudes = index_property_at(&properties).docs;
        if (properties.key.data[properties.key.size - 1] == ROW_COPIED &&
            measure_read_property(properties.key, &(measure_kind){0}, &slot, &(row_flavour){0}))
            add_slot(self, latitudes, slot, match_range(in, latitudes, first, end, 0));
    }
    return self;
}

static bool read_degrees(const point_columns *self, column_cursor *column, uint32_t doc,
                         double *degrees) {
    column_run run = column_find(column, doc);
    uint32_t id = run.at < run.end ? column_object(column, run.at) : OBJECT_NONE;
    if (id < self->number_end)
        *degrees = object_value_in(self->in->file, id);
    return id < self->number_end;
}

void point_columns_read(point_columns *self, const batch *docs, ld_buf *entries) {
    for (slot_columns *slot = self->slots; slot; slot = slot->next) {
        batch likely;
        batch_copy_docs(&likely, docs);
        slot->in_band->keep(slot->in_band, &likely);
        call_spend(self->in->call, likely.count * WORK_KEY);
        for (size_t i = 0; i < likely.count; i++) {
            place_point point;
            if (read_degrees(self, &slot->latitudes, likely.docs[i], &point.latitude) &&
                read_degrees(self, &slot->longitudes, likely.docs[i], &point.longitude) &&
                point_circle_holds(self->circle, grid_point_of(point)))
                *LD_BUF_PUSH(entries, point_entry) =
                    (point_entry){grid_point_of(point), likely.docs[i]};
        }
    }
}

/* ---- The matcher ---- */

typedef struct {
    matcher base;
    point_circle circle;
    ld_buf runs; /* borrowed from the call */
    bool is_gathered;
    matcher *gathered;
    point_columns *columns;
} near_matcher;

/* It overwrites the entries. */
static matcher *match_entries(const matcher *self, ld_buf *entries) {
    size_t count = LD_BUF_COUNT(entries, point_entry);
    uint32_t *docs = LD_BUF_ITEMS(entries, uint32_t);
    for (size_t i = 0; i < count; i++)
        docs[i] = LD_BUF_ITEMS(entries, point_entry)[i].doc;
    return match_docs(self->in, docs, count, self->top_score);
}

static matcher *gathered(near_matcher *self) {
    if (!self->is_gathered) {
        g_auto(ld_buf) entries = {0};
        ld_buf_reserve(&entries, (self->base.cost + POINT_RUN_MOST) * sizeof(point_entry));
        near_gather(self->base.in, &self->circle, &self->runs, &entries);
        self->gathered = match_entries(&self->base, &entries);
    }
    self->is_gathered = true;
    return self->gathered;
}

static uint32_t near_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    matcher *docs = gathered((near_matcher *)base);
    out->count = 0;
    return docs ? docs->next(docs, from, floor, out) : POSTINGS_END;
}

static matcher *looked_up(near_matcher *self, const batch *docs) {
    if (!self->columns)
        self->columns = point_columns_open(self->base.in, &self->circle);
    g_auto(ld_buf) entries = {0};
    point_columns_read(self->columns, docs, &entries);
    return match_entries(&self->base, &entries);
}

static void near_keep(matcher *base, batch *docs) {
    near_matcher *self = (near_matcher *)base;
    if (!docs->count)
        return;
    /* How closely these docs lie tells how many are to come. */
    uint64_t span = docs->docs[docs->count - 1] - docs->docs[0] + 1;
    uint64_t expected = MAX((docs->count - 1) * base->in->doc_count / span, docs->count);
    matcher *inside = self->is_gathered || expected * GATHERED_PER_LOOKUP > base->cost
                          ? gathered(self)
                          : looked_up(self, docs);
    if (inside)
        inside->keep(inside, docs);
    else
        docs->count = 0;
}

matcher *match_near(const scope *in, place_point centre, double km, int32_t score) {
    point_circle circle = point_circle_of(centre, km);
    g_auto(ld_buf) runs = {0};
    size_t count = points_cover(in->file, &circle, &runs);
    if (!count || !call_spend(in->call, WORK_LOOKUP + runs.size))
        return NULL;
    near_matcher *self = call_alloc(in->call, sizeof *self);
    *self = (near_matcher){{near_next, near_keep, in, count, score}, .circle = circle};
    self->runs.data = memcpy(call_alloc(in->call, runs.size), runs.data, runs.size);
    self->runs.size = runs.size;
    return &self->base;
}
