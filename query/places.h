/* Rows by their places. A box is a tree of ranges. A back end finds the points in a circle. Its
 * shapes are those in the box inside it, and those of the box around it that prove, when they are
 * read, to be near enough. */
#pragma once

#include "index/places.h"
#include "query/session.h"

/* The rows that have a place, one that overlaps the box, or one within the circle. */
const tree_node *places_anywhere(session *access);
const tree_node *places_in_box(session *access, place_box box);
const tree_node *places_near(session *access, place_point centre, double km);

/* The row's place that is nearest to the centre, or its first if that is NULL. */
row_place place_of_row(session *access, backend_ref row, const place_point *centre);

/* The request's matches, the nearest first unless it is `descending`, then those with no place.
 * `km` says about how far they reach. */
backend_result search_by_distance(session *access, backend_request request, place_point centre,
                                  double km);
