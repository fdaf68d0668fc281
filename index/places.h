/* Places on the Earth, in degrees of WGS84. Each is a box, and a point is a box of no size. */
#pragma once

#include "base/span.h"

#define PLACE_EARTH_KM 6371.0088 /* the mean radius */
#define PLACE_WHOLE_EARTH_KM (G_PI * PLACE_EARTH_KM + 1)
#define PLACE_GRAIN_KM 2e-5 /* an index may take a distance to be this much more or less */

/* `west` is from -180 to 180, and `east` is no less: past 180 if it crosses the date line. */
typedef struct {
    double south, west, north, east;
} place_box;

typedef struct {
    double latitude, longitude;
} place_point;

/* One of a row's places, as an answer gives it. */
typedef struct {
    bool is_known;
    place_box box;
    double km; /* from the centre; NAN if there is none */
} row_place;

static inline bool place_is_point(place_box box) {
    return box.south == box.north && box.west == box.east;
}

/* Eastwards from `west` to `east`. False if a side is off the globe, or south is north of north. */
bool place_between(double south, double west, double north, double east, place_box *box);
place_point place_middle(place_box box);
/* Along a great circle, to the nearest point of the box. */
double place_distance_km(place_point from, place_box to);
/* A box that holds the whole circle, and one that the circle holds, if there is a simple one. */
place_box place_around(place_point centre, double km);
bool place_inside(place_point centre, double km, place_box *box);

/* ---- Reading. Each gives false for what is malformed, or not in degrees on the Earth. ---- */

/* One coordinate, which may have a decimal comma, minutes and seconds, and a point of the compass.
 */
bool place_parse_degrees(ld_span text, double *degrees);
/* The bounding box of WKT or GeoJSON. */
bool place_parse_geometry(ld_span text, place_box *box);
/* The same of latitudes and longitudes in turn, as GeoRSS and schema.org list them. */
bool place_parse_points(ld_span text, place_box *box);
/* South, west, north and east. */
bool place_parse_corners(ld_span text, place_box *box);
