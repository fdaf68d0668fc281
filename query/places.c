#include "query/places.h"

#include "query/measures.h"

#include <math.h>
#include <stdlib.h>

enum {
    WIDENING = 4,      /* of each circle in which the nearest rows are sought */
    FIRST_CIRCLE = 16, /* as a part of the whole radius */
};

static const measure_scope no_scope;

typedef struct {
    const tree_node **items;
    size_t count, capacity;
} node_list;

static void add_node(session *access, node_list *list, const tree_node *node) {
    *LIST_PUSH(access->arena, list) = node;
}

/* A place is found on whichever turn of the globe its longitudes are written. */
static const tree_node *slot_in_box(session *access, size_t slot, bool is_point, place_box box) {
    node_list turns = {0};
    for (int turn = -360; turn <= 360; turn += 360) {
        double west = box.west + turn, east = box.east + turn;
        if (east < -180 || (is_point && west > 180))
            continue;
        add_node(access, &turns,
                 is_point ? measure_between(access, MEASURE_LONGITUDE, slot, no_scope, west, east)
                          : SESSION_COMBINE(
                                access, TREE_AND,
                                measure_between(access, MEASURE_WEST, slot, no_scope, -180, east),
                                measure_between(access, MEASURE_EAST, slot, no_scope, west, 540)));
    }
    const tree_node *along = session_combine(access, TREE_OR, turns.items, turns.count);
    if (is_point)
        return SESSION_COMBINE(
            access, TREE_AND, along,
            measure_between(access, MEASURE_LATITUDE, slot, no_scope, box.south, box.north));
    return SESSION_COMBINE(access, TREE_AND, along,
                           measure_between(access, MEASURE_SOUTH, slot, no_scope, -90, box.north),
                           measure_between(access, MEASURE_NORTH, slot, no_scope, box.south, 90));
}

static const tree_node *slots_in_box(session *access, bool are_points, place_box box) {
    uint64_t slots = measure_slots(access, are_points ? MEASURE_LATITUDE : MEASURE_SOUTH, no_scope);
    node_list found = {0};
    for (; slots; slots &= slots - 1)
        add_node(access, &found,
                 slot_in_box(access, (size_t)__builtin_ctzll(slots), are_points, box));
    return session_combine(access, TREE_OR, found.items, found.count);
}

const tree_node *places_in_box(session *access, place_box box) {
    return SESSION_COMBINE(access, TREE_OR, slots_in_box(access, true, box),
                           slots_in_box(access, false, box));
}

static const tree_node *shapes_around(session *access, place_point centre, double km) {
    return slots_in_box(access, false, place_around(centre, km));
}

static const tree_node *points_near(session *access, place_point centre, double km) {
    tree_node *node = tree_new(access->arena, TREE_NEAR);
    node->centre = centre;
    node->km = km;
    return node;
}

const tree_node *places_anywhere(session *access) {
    return SESSION_COMBINE(
        access, TREE_OR,
        session_has(access, measure_property(access, MEASURE_LATITUDE, 0, no_scope)),
        session_has(access, measure_property(access, MEASURE_SOUTH, 0, no_scope)));
}

/* ---- Reading places ---- */

static row_place nearest_of(const row_places *self, const place_point *centre) {
    row_place best = {.km = NAN};
    for (size_t slot = 0; slot < MEASURE_SLOTS && self->filled >> slot & 1; slot++) {
        double km = centre ? place_distance_km(*centre, self->boxes[slot]) : NAN;
        if (!slot || km < best.km)
            best = (row_place){true, self->boxes[slot], km};
    }
    return best;
}

row_place place_of_row(session *access, backend_ref row, const place_point *centre) {
    row_places places = {0};
    backend_rows *rows = session_name_rows(access);
    const row_header *header = rows->open(rows, row)->header;
    if (header->stated_count < header->statement_count)
        rows->seek(rows, header->stated_count);
    for (row_statement read; rows->next(rows, &read) && read.property.flavour <= ROW_COPIED;)
        if (read.property.flavour == ROW_COPIED && read.object.is_literal)
            row_places_add(&places, read.property.text, read.object.text);
    return nearest_of(&places, centre);
}

static tree_set place_properties(session *access) {
    static const measure_kind kinds[] = {MEASURE_LATITUDE, MEASURE_LONGITUDE, MEASURE_SOUTH,
                                         MEASURE_WEST,     MEASURE_NORTH,     MEASURE_EAST};
    span_list all = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        uint64_t slots = measure_slots(access, i < 2 ? MEASURE_LATITUDE : MEASURE_SOUTH, no_scope);
        for (size_t slot = 0; slots; slot++, slots >>= 1)
            if (slots & 1)
                span_list_add_all(&all, access->arena,
                                  measure_property(access, kinds[i], slot, no_scope));
    }
    return span_list_sorted(&all);
}

typedef struct {
    backend_near *items;
    size_t count, capacity;
} near_rows;

typedef struct {
    session *access;
    place_point centre;
    double km;
    ld_buf subject; /* of the values that are passing */
    row_places places;
    near_rows found;
} circle_scan;

static void end_row(circle_scan *self) {
    double km = nearest_of(&self->places, &self->centre).km;
    ld_arena *arena = self->access->arena;
    if (km <= self->km && session_count_node(self->access))
        *LIST_PUSH(arena, &self->found) =
            (backend_near){.subject = ld_arena_copy(arena, ld_buf_span(&self->subject)), .km = km};
    self->places.filled = self->places.points = 0;
    self->subject.size = 0;
}

static bool take_measure(void *context, const backend_value *value) {
    circle_scan *self = context;
    if (!ld_span_equal(value->subject, ld_buf_span(&self->subject))) {
        end_row(self);
        ld_buf_put_span(&self->subject, value->subject);
    }
    if (value->is_copied && value->object.is_literal)
        row_places_add(&self->places, *value->property, value->object.text);
    return !self->access->failed;
}

/* It reads the places of all these rows. */
static near_rows rows_in_circle(session *access, const tree_node *among, place_point centre,
                                double km) {
    circle_scan scan = {.access = access, .centre = centre, .km = km};
    if (among->kind != TREE_NONE)
        session_values(access, among, place_properties(access), take_measure, &scan);
    end_row(&scan);
    ld_buf_free(&scan.subject);
    return scan.found;
}

static const tree_node *these_rows(session *access, near_rows rows) {
    span_list subjects = {0};
    for (size_t i = 0; i < rows.count; i++)
        span_list_add(&subjects, access->arena, rows.items[i].subject);
    return session_these(access, span_list_sorted(&subjects));
}

const tree_node *places_near(session *access, place_point centre, double km) {
    place_box inside;
    const tree_node *surely = place_inside(centre, km, &inside)
                                  ? slots_in_box(access, false, inside)
                                  : tree_new(access->arena, TREE_NONE);
    const tree_node *doubtful = SESSION_COMBINE(access, TREE_AND, shapes_around(access, centre, km),
                                                session_not(access, surely));
    return SESSION_COMBINE(access, TREE_OR, points_near(access, centre, km), surely,
                           these_rows(access, rows_in_circle(access, doubtful, centre, km)));
}

/* ---- Order ---- */

typedef struct {
    session *access;
    backend_match match;
    place_point centre;
    size_t limit;
    near_rows found;
} distance_search;

static int compare_distances(const void *left, const void *right) {
    const backend_near *a = left, *b = right;
    return a->km != b->km ? (a->km < b->km ? -1 : 1) : ld_span_compare(a->subject, b->subject);
}

static void add_in_order(distance_search *self, const backend_near *rows, size_t count) {
    for (size_t i = 0; i < count; i++)
        *LIST_PUSH(self->access->arena, &self->found) = rows[i];
    if (count)
        qsort(self->found.items, self->found.count, sizeof *rows, compare_distances);
}

/* Adds the nearest of those matches that have no shape, and gives a lower bound of their number. */
static uint64_t ask_back_end(distance_search *self, const tree_node *shaped) {
    session *access = self->access;
    backend_match match = self->match;
    match.tree = SESSION_COMBINE(access, TREE_AND, match.tree, session_not(access, shaped));
    backend_nearest nearest = {0};
    if (!access->failed)
        access->failed = !access->data->nearest(access->data, match, self->centre, self->limit,
                                                &nearest, &access->error);
    add_in_order(self, nearest.rows, nearest.count);
    return nearest.least_total;
}

/* Adds the matches among these rows that lie in a circle, which is widened from `km` until no row
 * outside it can be wanted. */
static void read_circles(distance_search *self, const tree_node *among, double km) {
    session *access = self->access;
    among = SESSION_COMBINE(access, TREE_AND, among, self->match.tree,
                            session_not(access, session_flag(access, self->match.hidden)));
    double most_km = self->found.count < self->limit
                         ? PLACE_WHOLE_EARTH_KM
                         : self->found.items[self->limit - 1].km + PLACE_GRAIN_KM;
    near_rows found = {0};
    bool is_last = among->kind == TREE_NONE;
    for (size_t nodes = access->nodes; !is_last; km *= WIDENING) {
        access->nodes = nodes;
        km = fmin(km, most_km);
        const tree_node *likely =
            SESSION_COMBINE(access, TREE_OR, points_near(access, self->centre, km + PLACE_GRAIN_KM),
                            shapes_around(access, self->centre, km));
        found = rows_in_circle(access, SESSION_COMBINE(access, TREE_AND, among, likely),
                               self->centre, km);
        is_last = found.count >= self->limit || km == most_km || access->failed;
    }
    add_in_order(self, found.items, found.count);
}

static size_t add_unplaced(session *access, backend_request request, size_t limit,
                           backend_hit *hits) {
    request.match.tree = SESSION_COMBINE(access, TREE_AND, request.match.tree,
                                         session_not(access, places_anywhere(access)));
    request.limit = limit;
    request.facet_count = 0;
    backend_result unplaced = session_search(access, &request);
    for (size_t i = 0; i < unplaced.hit_count; i++)
        hits[i] = unplaced.hits[i];
    return unplaced.hit_count;
}

static size_t list_hits(const distance_search *self, bool descending, backend_hit *hits) {
    backend_rows *rows = session_name_rows(self->access);
    size_t count = 0;
    for (size_t i = 0; i < MIN(self->limit, self->found.count); i++) {
        const backend_near *near = &self->found.items[descending ? self->found.count - 1 - i : i];
        const backend_row *row = near->has_hit ? NULL : rows->find(rows, near->subject);
        if (near->has_hit || row)
            hits[count++] = row ? (backend_hit){.row = row->ref, .rank = row->rank} : near->hit;
    }
    return count;
}

backend_result search_by_distance(session *access, backend_request request, place_point centre,
                                  double km) {
    distance_search self = {access, request.match, centre, .limit = request.limit};
    const tree_node *unread = tree_new(access->arena, TREE_ALL);
    backend_result result = {0};
    if (access->data->nearest && self.limit && !request.descending) {
        unread = shapes_around(access, centre, PLACE_WHOLE_EARTH_KM);
        result.total = ask_back_end(&self, unread);
    }
    request.limit = 0;
    request.count_exactly |= self.limit > BACKEND_EXACT_TOTAL;
    if (request.count_exactly || request.facet_count || result.total <= BACKEND_EXACT_TOTAL)
        result = session_search(access, &request);
    self.limit = MIN(self.limit, result.total);
    if (!self.limit)
        return result;
    bool wants_all = request.descending || (result.total_exact && self.limit == result.total);
    read_circles(&self, unread, wants_all ? PLACE_WHOLE_EARTH_KM : fmax(km / FIRST_CIRCLE, 0.001));
    backend_hit *hits = LD_ARENA_NEW(access->arena, backend_hit, self.limit);
    result.hits = hits;
    result.hit_count = list_hits(&self, request.descending, hits);
    if (result.hit_count < self.limit)
        result.hit_count +=
            add_unplaced(access, request, self.limit - result.hit_count, hits + result.hit_count);
    return result;
}
