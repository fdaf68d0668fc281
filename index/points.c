#include "index/points.h"

#include "base/sort.h"

#include <math.h>

#define STEPS 0x1p32
/* Half the angle of a step, in radians. */
#define HALF_STEP_NORTH (G_PI / 2 / STEPS)
#define HALF_STEP_EAST (G_PI / STEPS)
#define ROUNDING 1e-9

enum {
    SMALL_CELL = 128, /* testing this many points is quicker than splitting them */
    MOST_REACHED = 32,
};

grid_point grid_point_of(place_point point) {
    return (grid_point){(uint32_t)CLAMP((point.latitude + 90) / 180 * STEPS, 0, STEPS - 1),
                        (uint32_t)(uint64_t)CLAMP((point.longitude + 180) / 360 * STEPS, 0, STEPS)};
}

static uint64_t spread_bits(uint64_t bits) {
    bits = (bits | bits << 16) & UINT64_C(0x0000ffff0000ffff);
    bits = (bits | bits << 8) & UINT64_C(0x00ff00ff00ff00ff);
    bits = (bits | bits << 4) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    bits = (bits | bits << 2) & UINT64_C(0x3333333333333333);
    return (bits | bits << 1) & UINT64_C(0x5555555555555555);
}

uint64_t grid_point_key(grid_point point) {
    return spread_bits(point.y) << 1 | spread_bits(point.x);
}

/* ---- Writing ---- */

void points_add(ld_buf *entries, const row_places *places, uint32_t doc) {
    for (uint64_t slots = places->points; slots; slots &= slots - 1)
        *LD_BUF_PUSH(entries, point_entry) =
            (point_entry){grid_point_of(row_places_point(places, __builtin_ctzll(slots))), doc};
}

void points_write(const ld_buf *entries, segment_writer *out) {
    const point_entry *points = LD_BUF_ITEMS(entries, point_entry);
    size_t count = LD_BUF_COUNT(entries, point_entry);
    g_autofree ld_sort_item *items = g_new(ld_sort_item, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (ld_sort_item){grid_point_key(points[i].at), &points[i]};
    ld_sort_by_key(items, count);
    segment_stream *section = segment_writer_section(out, SECTION_POINTS);
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (uint64_t key = items[start].key; end < count && items[end].key == key; end++)
            items[end].key = (uintptr_t)items[end].value;
        ld_sort_by_key(items + start, end - start);
        for (size_t i = start; i < end; i++) {
            __builtin_prefetch(items[MIN(i + 16, count - 1)].value);
            segment_stream_put(section, (ld_span){items[i].value, sizeof *points});
        }
    }
}

/* ---- Circles ---- */

static double cosine_of(double degrees) {
    return cos(degrees * G_PI / 180);
}

static double cosine_at(uint32_t y) {
    return sin(2 * HALF_STEP_NORTH * y);
}

point_circle point_circle_of(place_point centre, double km) {
    double sine = sin(fmin(km / PLACE_EARTH_KM, G_PI) / 2);
    point_circle self = {.centre = grid_point_of(centre),
                         .around = place_around(centre, km + PLACE_GRAIN_KM),
                         .km = km,
                         .most =
                             km < PLACE_WHOLE_EARTH_KM ? sine * sine * (1 + ROUNDING) : INFINITY};
    place_box box = self.around;
    self.cosine = cosine_at(self.centre.y);
    self.narrow = self.cosine * fmin(cosine_of(box.south), cosine_of(box.north));
    self.wide = self.cosine * cosine_of(CLAMP(0, box.south, box.north));
    /* The sine of a half angle is at least this share of it. */
    double half = fmax(fmin(km / PLACE_EARTH_KM, G_PI), (box.east - box.west) * G_PI / 360) / 2;
    double share = 1 - half * half / 6;
    self.surely_outside = self.most / (share * share) * (1 + ROUNDING);
    return self;
}

static inline double half_angle_north(const point_circle *self, grid_point point) {
    return (double)((int64_t)point.y - self->centre.y) * HALF_STEP_NORTH;
}

static inline double half_angle_east(const point_circle *self, grid_point point) {
    return (int32_t)(point.x - self->centre.x) * HALF_STEP_EAST;
}

static double haversine_to(const point_circle *self, grid_point point) {
    double north = sin(half_angle_north(self, point)), east = sin(half_angle_east(self, point));
    return north * north + self->cosine * cosine_at(point.y) * east * east;
}

static double km_of(double haversine) {
    return 2 * PLACE_EARTH_KM * asin(sqrt(fmin(haversine, 1)));
}

double point_circle_km(const point_circle *self, grid_point point) {
    return km_of(haversine_to(self, point));
}

/* Two ellipses on the flat map settle all but the points close to the edge. */
static inline bool holds(const point_circle *self, grid_point point) {
    double north = half_angle_north(self, point), east = half_angle_east(self, point);
    bool is_inside = north * north + self->wide * east * east <= self->most;
    bool may_be_inside = north * north + self->narrow * east * east <= self->surely_outside;
    return G_UNLIKELY(is_inside != may_be_inside) ? haversine_to(self, point) <= self->most
                                                  : is_inside;
}

bool point_circle_holds(const point_circle *self, grid_point point) {
    return holds(self, point);
}

/* ---- Searching ---- */

static const char *entry_bytes(const segment *file, size_t first, size_t count) {
    return segment_bytes(file, SECTION_POINTS, first * sizeof(point_entry),
                         count * sizeof(point_entry));
}

point_entry points_at(const segment *file, size_t index) {
    point_entry entry = {0};
    const char *bytes = entry_bytes(file, index, 1);
    if (bytes)
        memcpy(&entry, bytes, sizeof entry);
    return entry;
}

/* The first entry from `low` on whose key is not below this one, or else `high`. It tries the
 * roundest index, not the middle one, so that all searches read the same few cache lines. */
static size_t seek(const segment *file, size_t low, size_t high, uint64_t key) {
    while (low < high) {
        size_t middle =
            high - 1 == low ? low : (high - 1) & SIZE_MAX << (g_bit_storage(low ^ (high - 1)) - 1);
        if (grid_point_key(points_at(file, middle).at) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The steps from `first` to `first + span` along one axis, round the globe if need be. */
typedef struct {
    uint32_t first, span;
} stretch;

static bool meet(stretch a, stretch b) {
    return b.first - a.first <= a.span || a.first - b.first <= b.span;
}

static bool lies_in(stretch inner, stretch outer) {
    return outer.span == UINT32_MAX ||
           (uint64_t)(inner.first - outer.first) + inner.span <= outer.span;
}

static stretch with_free_bits(uint32_t step, unsigned bits) {
    uint32_t span = (uint32_t)((UINT64_C(1) << bits) - 1);
    return (stretch){step & ~span, span};
}

static void add_runs(ld_buf *runs, size_t low, size_t high) {
    for (; low < high; low += POINT_RUN_MOST)
        *LD_BUF_PUSH(runs, point_run) = (point_run){low, MIN(high - low, POINT_RUN_MOST)};
}

typedef struct {
    const segment *file;
    stretch y, x;
    ld_buf *runs;
    size_t total;
} covering;

/* The entries from `low` up to `high` are judged by the smallest cell that holds them all. */
static void cover(covering *self, size_t low, size_t high) {
    grid_point first = points_at(self->file, low).at;
    uint64_t key = grid_point_key(first), last = grid_point_key(points_at(self->file, high - 1).at);
    unsigned bits = key == last ? 0 : 64 - (unsigned)__builtin_clzll(key ^ last);
    stretch y = with_free_bits(first.y, bits / 2), x = with_free_bits(first.x, (bits + 1) / 2);
    if (!meet(y, self->y) || !meet(x, self->x))
        return;
    if (key >= last || high - low <= SMALL_CELL || (lies_in(y, self->y) && lies_in(x, self->x))) {
        self->total += high - low;
        add_runs(self->runs, low, high);
        return;
    }
    size_t middle = seek(self->file, low + 1, high - 1, last >> (bits - 1) << (bits - 1));
    cover(self, low, middle);
    cover(self, middle, high);
}

size_t points_cover(const segment *file, const point_circle *circle, ld_buf *runs) {
    place_box box = circle->around;
    grid_point least = grid_point_of((place_point){box.south, box.west});
    uint32_t top = grid_point_of((place_point){box.north, 0}).y;
    uint32_t width = (uint32_t)fmin((box.east - box.west) / 360 * STEPS + 1, STEPS - 1);
    covering self = {file, {least.y, top - least.y}, {least.x, width}, runs, 0};
    runs->size = 0;
    size_t low = 0, high = points_count(file);
    /* The curve passes a box's corners first and last, unless the date line cuts it. */
    if (width < UINT32_MAX - least.x) {
        low = seek(file, low, high, grid_point_key(least));
        high = seek(file, low, high, grid_point_key((grid_point){top, least.x + width}) + 1);
    }
    if (low < high)
        cover(&self, low, high);
    return self.total;
}

/* The entries on both sides of the centre. Neighbours on the curve are mostly near on the ground.
 */
static point_run neighbours(const segment *file, const point_circle *circle, size_t wanted) {
    size_t total = points_count(file), count = MIN(wanted, total);
    size_t middle = seek(file, 0, total, grid_point_key(circle->centre));
    return (point_run){MIN(middle - MIN(middle, count / 2), total - count), count};
}

void points_sample(const segment *file, const point_circle *circle, size_t wanted, ld_buf *runs) {
    point_run around = neighbours(file, circle, wanted);
    runs->size = 0;
    add_runs(runs, around.first, around.first + around.count);
}

size_t points_select(const segment *file, const point_circle *circle, point_run run,
                     point_entry out[POINT_RUN_MOST]) {
    const char *bytes = entry_bytes(file, run.first, run.count);
    const point_circle own = *circle;
    size_t count = 0;
    for (size_t i = 0; bytes && i < run.count; i++) {
        point_entry entry;
        memcpy(&entry, bytes + i * sizeof entry, sizeof entry);
        out[count] = entry;
        count += holds(&own, entry.at);
    }
    return count;
}

double points_reach_km(const segment *file, const point_circle *circle, size_t wanted) {
    wanted = MIN(wanted, MOST_REACHED);
    point_run around = neighbours(file, circle, 4 * wanted);
    ld_sort_item near[4 * MOST_REACHED];
    for (size_t i = 0; i < around.count; i++) {
        double haversine = haversine_to(circle, points_at(file, around.first + i).at);
        near[i].key = ld_load_u64(&haversine);
    }
    ld_sort_by_key(near, around.count);
    return around.count ? km_of(ld_load_f64(&near[MIN(wanted, around.count) - 1].key)) : 0;
}
