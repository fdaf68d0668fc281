/* The index of places that are points. SECTION_POINTS lists them along a Z-order curve, and then
 * by doc. Each is a point_entry, as three u32.
 *
 * So every cell of a quadtree is one run of entries, and the tree needs no nodes: a cell is split
 * by a binary search. Deleted rows are included, and damage is reported as store/segment.h says. */
#pragma once

#include "base/reader.h"
#include "index/measures.h"
#include "store/segment_writer.h"

/* Steps north from the south pole and east from the date line, each under a centimetre. */
typedef struct {
    uint32_t y, x;
} grid_point;

typedef struct {
    grid_point at;
    uint32_t doc;
} point_entry;

grid_point grid_point_of(place_point point);
/* Its place along the curve. */
uint64_t grid_point_key(grid_point point);

/* Appends a doc's points to an array of point_entry. */
void points_add(ld_buf *entries, const row_places *places, uint32_t doc);
/* Writes the section from such an array. */
void points_write(const ld_buf *entries, segment_writer *out);

static inline size_t points_count(const segment *file) {
    return segment_section_size(file, SECTION_POINTS) / sizeof(point_entry);
}
point_entry points_at(const segment *file, size_t index);

/* A circle, made ready for testing many points. */
typedef struct {
    grid_point centre;
    place_box around;
    double km, cosine;     /* of the centre's latitude */
    double most;           /* the haversine of the radius */
    double narrow, wide;   /* the least and most that a step east weighs, inside the circle */
    double surely_outside; /* `most`, widened for the error of taking an angle for its sine */
} point_circle;

point_circle point_circle_of(place_point centre, double km);
double point_circle_km(const point_circle *self, grid_point point);
bool point_circle_holds(const point_circle *self, grid_point point);

typedef struct {
    size_t first, count;
} point_run;

enum {
    POINT_RUN_MOST = 256
};

/* Fills an array of point_run that holds all the circle's points, and gives their total length. */
size_t points_cover(const segment *file, const point_circle *circle, ld_buf *runs);
/* The same for just so many points, which are the likeliest to be in the circle. */
void points_sample(const segment *file, const point_circle *circle, size_t wanted, ld_buf *runs);
/* Gives the entries of one of those runs that are in the circle, and returns how many. */
size_t points_select(const segment *file, const point_circle *circle, point_run run,
                     point_entry out[POINT_RUN_MOST]);
/* A distance within which there are a few points: `wanted`, unless that is many or more than all.
 */
double points_reach_km(const segment *file, const point_circle *circle, size_t wanted);
