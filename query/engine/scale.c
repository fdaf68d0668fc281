#include "query/engine/scale.h"

#include <float.h>
#include <math.h>

/* Dividing by a power of ten gives 0.3 where multiplying by its inverse would not. */
static double times_power(double whole, int exponent) {
    return exponent < 0 ? whole / pow(10, -exponent) : whole * pow(10, exponent);
}

static bool try_width(scale *out, double least, double greatest, size_t limit, int digit,
                      int exponent) {
    double first = floor(least / times_power(digit, exponent));
    first -= times_power(first * digit, exponent) > least;
    first += times_power((first + 1) * digit, exponent) <= least;
    out->edges[0] = MAX(times_power(first * digit, exponent), -DBL_MAX);
    for (out->count = 1; out->count <= limit; out->count++) {
        out->edges[out->count] = times_power((first + (double)out->count) * digit, exponent);
        if (out->edges[out->count] > greatest)
            return true;
    }
    return false;
}

/* The finest of the widths 1, 2, 5, 10... that needs no more than `limit` ranges. */
static scale round_scale(double least, double greatest, size_t limit, bool is_whole) {
    static const int digits[] = {1, 2, 5};
    double size = MAX(fabs(least), fabs(greatest));
    double spread = greatest > least ? MAX(greatest / 2 - least / 2, size * 1e-12) : size;
    int exponent = spread > 1e-290 ? (int)floor(log10(spread / (double)limit)) : 0;
    scale found;
    for (exponent = is_whole ? MAX(exponent, 0) : exponent; exponent <= DBL_MAX_10_EXP; exponent++)
        for (size_t i = 0; i < G_N_ELEMENTS(digits); i++)
            if (isfinite(times_power(digits[i], exponent)) &&
                try_width(&found, least, greatest, limit, digits[i], exponent))
                return found;
    return (scale){{least, nextafter(greatest, INFINITY)}, 1};
}

scale scale_over(value_line line, double least, double greatest, bool has_fractions, size_t limit) {
    /* Values on both sides of zero need two. */
    limit = CLAMP(limit, 2, SCALE_MOST_RANGES);
    if (line == VALUE_NUMBER)
        return round_scale(least, greatest, limit, !has_fractions);
    double first = (double)value_date_of(least).year, last = (double)value_date_of(greatest).year;
    scale years =
        first < last ? round_scale(first, last, limit, true) : (scale){{first, first + 1}, 1};
    for (size_t i = 0; i <= years.count; i++)
        years.edges[i] = value_time_of((int64_t)years.edges[i], 1, 1);
    return years;
}
