/* Docs by their points (index/points.h). */
#pragma once

#include "index/points.h"
#include "query/engine/match/matcher.h"

/* The docs that have a point in the circle. */
matcher *match_near(const scope *in, place_point centre, double km, int32_t score);

/* Appends the entries of these runs that are in the circle. */
void near_gather(const scope *in, const point_circle *circle, const ld_buf *runs, ld_buf *entries);

/* Reads given docs' points from the columns of their measures. It dies with its call. */
typedef struct point_columns point_columns;
point_columns *point_columns_open(const scope *in, const point_circle *circle);
/* Appends the points that the batch's docs have in the circle, slot by slot. */
void point_columns_read(point_columns *self, const batch *docs, ld_buf *entries);
