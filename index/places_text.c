/* From the text of a place to its bounding box. */
#include "base/json.h"
#include "base/text.h"
#include "index/places.h"
#include "index/values.h"

#include <math.h>

enum {
    LONGEST_NUMBER_BYTES = 64
};

/* A shape's extent so far. Longitudes are kept twice, the second time from 0 to 360, since the
 * narrower box may be the one across the date line. An edge takes the short way round, unless it
 * ends on the date line, where shapes are cut. */
typedef struct {
    place_box plain;
    double west_from_0, east_from_0;
    bool crosses_greenwich, circles_pole, is_bad;
    size_t points;
    size_t line_points; /* of the line or ring that is being read */
    double last_longitude, turned;
} extent;

static void add_point(extent *self, double latitude, double longitude) {
    self->is_bad |= !(fabs(latitude) <= 90 && fabs(longitude) <= 360);
    longitude = fabs(longitude) > 180 ? remainder(longitude, 360) : longitude;
    double from_0 = longitude < 0 ? longitude + 360 : longitude;
    if (!self->points++) {
        self->plain = (place_box){latitude, longitude, latitude, longitude};
        self->west_from_0 = self->east_from_0 = from_0;
    }
    place_box *box = &self->plain;
    *box = (place_box){fmin(box->south, latitude), fmin(box->west, longitude),
                       fmax(box->north, latitude), fmax(box->east, longitude)};
    self->west_from_0 = fmin(self->west_from_0, from_0);
    self->east_from_0 = fmax(self->east_from_0, from_0);
    if (self->line_points++) {
        double last = self->last_longitude, step = longitude - last;
        bool is_direct = fabs(step) <= 180 || fabs(longitude) == 180 || fabs(last) == 180;
        self->crosses_greenwich |= is_direct && (last < 0) != (longitude < 0);
        self->turned += is_direct ? step : remainder(step, 360);
    }
    self->last_longitude = longitude;
    self->circles_pole |= fabs(self->turned) > 360 - 1e-6 && fabs(longitude) != 180;
}

static void end_line(extent *self) {
    self->line_points = 0;
    self->turned = 0;
}

static bool box_of(const extent *self, place_box *box) {
    *box = self->plain;
    if (self->is_bad || !self->points)
        return false;
    if (self->circles_pole)
        *box = box->north + box->south > 0 ? (place_box){box->south, -180, 90, 180}
                                           : (place_box){-90, -180, box->north, 180};
    else if (!self->crosses_greenwich && box->west < 0 && box->east >= 0 &&
             self->east_from_0 - self->west_from_0 < box->east - box->west)
        return place_between(box->south, self->west_from_0, box->north, self->east_from_0, box);
    return true;
}

static bool read_decimal(ld_span text, double *number) {
    char plain[LONGEST_NUMBER_BYTES];
    for (size_t i = 0; i < text.size; i++)
        plain[i] = (char)(text.data[i] == ',' ? '.' : text.data[i]);
    return value_parse_number((ld_span){plain, text.size}, number);
}

/* Takes the number that stands before one of these signs, and the sign. It gives 0 if there is no
 * such sign, and NAN if what stands before it is no number. */
static double take_share(ld_span *text, const char *const *signs) {
    for (; *signs; signs++) {
        const char *sign = memmem(text->data, text->size, *signs, strlen(*signs));
        if (!sign)
            continue;
        double number = 0;
        ld_span digits = {text->data, (size_t)(sign - text->data)};
        *text = ld_span_from(*text, digits.size + strlen(*signs));
        return read_decimal(ld_span_trim(digits), &number) ? number : NAN;
    }
    return 0;
}

/* 51°, 51°20' and 51° 20′ 15″. */
static bool read_sexagesimal(ld_span text, double *degrees) {
    size_t size = text.size;
    int sign = text.size && (text.data[0] == '-' || text.data[0] == "\u2212"[0]) ? -1 : 1;
    double whole = take_share(&text, (const char *[]){"°", "º", NULL});
    if (text.size == size)
        return false;
    double minutes = take_share(&text, (const char *[]){"′", "’", "'", NULL});
    double seconds = take_share(&text, (const char *[]){"″", "”", "\"", "''", NULL});
    *degrees = whole + sign * (minutes / 60 + seconds / 3600);
    return !text.size && !isnan(whole) && minutes >= 0 && minutes < 60 && seconds >= 0 &&
           seconds < 60;
}

bool place_parse_degrees(ld_span text, double *degrees) {
    text = ld_span_trim(text);
    if (!text.size || text.size > LONGEST_NUMBER_BYTES)
        return false;
    char side = text.data[text.size - 1];
    text.size -= side && strchr("NESW", side);
    text = ld_span_trim(text);
    if (!read_decimal(text, degrees) && !read_sexagesimal(text, degrees))
        return false;
    *degrees = side == 'S' || side == 'W' ? -fabs(*degrees) : *degrees;
    return true;
}

static bool ends_token(char byte) {
    return g_ascii_isspace(byte) || byte == ',' || byte == '(' || byte == ')';
}

/* What is not a sign or a space, and the spaces after it. */
static ld_span take_token(ld_span *text) {
    ld_span token = {text->data, 0};
    while (token.size < text->size && !ends_token(text->data[token.size]))
        token.size++;
    *text = ld_span_trim(ld_span_from(*text, token.size));
    return token;
}

static bool continues_angle(ld_span token) {
    if (token.size == 1)
        return strchr("NESW", token.data[0]);
    size_t at = 0;
    while (at < token.size && (g_ascii_isdigit(token.data[at]) || token.data[at] == '.'))
        at++;
    return at && at < token.size && strchr("'\"\xE2", token.data[at]);
}

/* One of a list, with spaces or commas between. */
static bool take_degrees(ld_span *text, double *degrees) {
    *text = ld_span_trim(*text);
    ld_span token = take_token(text);
    /* Minutes, seconds and a point of the compass may each follow a space. */
    for (ld_span rest = *text; token.size && !g_ascii_isalpha(token.data[token.size - 1]);) {
        ld_span next = take_token(&rest);
        if (!next.size || !continues_angle(next))
            break;
        token.size = (size_t)(next.data + next.size - token.data);
        *text = rest;
    }
    bool is_read = place_parse_degrees(token, degrees);
    ld_span_take(text, LD_SPAN(","));
    return is_read;
}

bool place_parse_points(ld_span text, place_box *box) {
    extent shape = {0};
    while (text.size) {
        double latitude = 0, longitude = 0;
        if (!take_degrees(&text, &latitude) || !take_degrees(&text, &longitude))
            return false;
        add_point(&shape, latitude, longitude);
    }
    return box_of(&shape, box);
}

bool place_parse_corners(ld_span text, place_box *box) {
    double sides[4];
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        if (!take_degrees(&text, &sides[i]))
            return false;
    return !text.size && place_between(sides[0], sides[1], sides[2], sides[3], box);
}

/* ---- WKT ---- */

static bool has_ending(ld_span text, const char *ending) {
    size_t size = strlen(ending);
    return text.size >= size && ld_span_is_word(ld_span_from(text, text.size - size), ending);
}

/* Wikidata names a globe where GeoSPARQL names a reference system. Q2 is the Earth. */
static bool take_reference_system(ld_span *text, bool *is_latitude_first) {
    if (ld_span_take(text, LD_SPAN("SRID=")))
        return ld_span_take(text, LD_SPAN("4326;"));
    if (!ld_span_take(text, LD_SPAN("<")))
        return true;
    const char *end = memchr(text->data, '>', text->size);
    if (!end)
        return false;
    ld_span iri = {text->data, (size_t)(end - text->data)};
    *text = ld_span_trim(ld_span_from(*text, iri.size + 1));
    *is_latitude_first = has_ending(iri, "/4326") || has_ending(iri, ":4326");
    return *is_latitude_first || has_ending(iri, "CRS84") || has_ending(iri, "/entity/Q2");
}

static bool is_wkt_word(ld_span token) {
    static const char *const words[] = {"point",
                                        "linestring",
                                        "polygon",
                                        "multipoint",
                                        "multilinestring",
                                        "multipolygon",
                                        "geometrycollection",
                                        "empty",
                                        "z",
                                        "m",
                                        "zm"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (ld_span_is_word(token, words[i]))
            return true;
    return false;
}

/* Every kind of shape is lists of tuples, in which a height or a measure may follow the place. */
static bool read_wkt(ld_span text, extent *shape) {
    bool is_latitude_first = false;
    if (!take_reference_system(&text, &is_latitude_first) || !is_wkt_word(take_token(&text)))
        return false;
    double tuple[4] = {0};
    size_t count = 0;
    ptrdiff_t depth = 0;
    while (text.size && depth >= 0) {
        char sign = text.data[0];
        if (!ends_token(sign)) {
            ld_span token = take_token(&text);
            if (!is_wkt_word(token) &&
                (count == G_N_ELEMENTS(tuple) || !value_parse_number(token, &tuple[count++])))
                return false;
            continue;
        }
        if (count == 1)
            return false;
        if (count)
            add_point(shape, tuple[!is_latitude_first], tuple[is_latitude_first]);
        if (sign == ')')
            end_line(shape);
        count = 0;
        depth += (sign == '(') - (sign == ')');
        text = ld_span_trim(ld_span_from(text, 1));
    }
    return !depth && !count;
}

/* ---- GeoJSON ---- */

static void add_json(extent *shape, const json_t *value) {
    static const char *const members[] = {"coordinates", "geometry", "geometries", "features"};
    for (size_t i = 0; json_is_object(value) && i < G_N_ELEMENTS(members); i++) {
        add_json(shape, json_object_get(value, members[i]));
        end_line(shape);
    }
    const json_t *first = json_array_get(value, 0), *second = json_array_get(value, 1);
    if (json_is_number(first)) {
        shape->is_bad |= !json_is_number(second);
        add_point(shape, json_number_value(second), json_number_value(first));
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        add_json(shape, json_array_get(value, i));
    end_line(shape);
}

/* Before RFC 7946 it could name another reference system. */
static bool read_geojson(ld_span text, extent *shape) {
    json_t *root = ld_json_read(text, 0, NULL);
    const char *system = json_string_value(
        json_object_get(json_object_get(json_object_get(root, "crs"), "properties"), "name"));
    bool is_wgs84 =
        !system || g_str_has_suffix(system, "CRS84") || g_str_has_suffix(system, "4326");
    add_json(shape, root);
    json_decref(root);
    return is_wgs84;
}

bool place_parse_geometry(ld_span text, place_box *box) {
    extent shape = {0};
    text = ld_span_trim(text);
    return (ld_span_starts(text, LD_SPAN("{")) ? read_geojson : read_wkt)(text, &shape) &&
           box_of(&shape, box);
}
