/* base_map FOLDER OUTPUT: makes the web site's base map from Natural Earth's shapefiles.
 *
 * The output is a JavaScript module. Outlines are SVG paths on a Mercator square of SIDE units, and
 * each city is [name, latitude, longitude, rank], where rank 0 is for the greatest. */
#include <jansson.h>
#include <math.h>
#include <shapefil.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 16384, /* so a unit is 2.4 km at the equator */
    LAST_CITY_RANK = 6,
    FURTHEST_LATITUDE = 85,
};

static void *needed(void *opened, const char *name) {
    if (!opened) {
        perror(name);
        exit(EXIT_FAILURE);
    }
    return opened;
}

static const char *file_in(const char *folder, const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static long x_of(double longitude) {
    return lround((longitude / 360 + 0.5) * SIDE);
}

static long y_of(double latitude) {
    double angle = fmax(fmin(latitude, FURTHEST_LATITUDE), -FURTHEST_LATITUDE) * M_PI / 180;
    return lround((0.5 - asinh(tan(angle)) / (2 * M_PI)) * SIDE);
}

static void put_line(FILE *out, const SHPObject *shape, int first, int end) {
    long x = x_of(shape->padfX[first]), y = y_of(shape->padfY[first]);
    fprintf(out, "M%ld %ldl0 0", x, y);
    for (int i = first + 1; i < end; i++) {
        long right = x_of(shape->padfX[i]) - x, down = y_of(shape->padfY[i]) - y;
        if (labs(right) + labs(down) > 1) {
            fprintf(out, "% ld% ld", right, down);
            x += right;
            y += down;
        }
    }
}

static void put_outlines(FILE *out, const char *name, const char *path) {
    SHPHandle file = needed(SHPOpen(path, "rb"), path);
    int count = 0;
    SHPGetInfo(file, &count, NULL, NULL, NULL);
    fprintf(out, "export const %s = '", name);
    for (int i = 0; i < count; i++) {
        SHPObject *shape = needed(SHPReadObject(file, i), path);
        for (int part = 0; part < shape->nParts; part++)
            put_line(out, shape, shape->panPartStart[part],
                     part + 1 < shape->nParts ? shape->panPartStart[part + 1] : shape->nVertices);
        SHPDestroyObject(shape);
    }
    fputs("';\n", out);
    SHPClose(file);
}

static void put_cities(FILE *out, const char *path) {
    DBFHandle file = needed(DBFOpen(path, "rb"), path);
    json_t *cities = json_array();
    for (int i = 0; i < DBFGetRecordCount(file); i++) {
        int rank = DBFReadIntegerAttribute(file, i, DBFGetFieldIndex(file, "scalerank"));
        double latitude = DBFReadDoubleAttribute(file, i, DBFGetFieldIndex(file, "latitude"));
        double longitude = DBFReadDoubleAttribute(file, i, DBFGetFieldIndex(file, "longitude"));
        const char *name = DBFReadStringAttribute(file, i, DBFGetFieldIndex(file, "nameascii"));
        if (rank <= LAST_CITY_RANK)
            json_array_append_new(cities, json_pack("[sffi]", name, latitude, longitude, rank));
    }
    fputs("export const cities = ", out);
    json_dumpf(cities, out, JSON_COMPACT | JSON_REAL_PRECISION(5));
    fputs(";\n", out);
    json_decref(cities);
    DBFClose(file);
}

int main(int count, char **arguments) {
    if (count != 3)
        return EXIT_FAILURE;
    const char *folder = arguments[1];
    FILE *out = needed(fopen(arguments[2], "w"), arguments[2]);
    fprintf(out,
            "// Made with Natural Earth, which is in the public domain.\n"
            "export const side = %d;\n",
            SIDE);
    put_outlines(out, "land", file_in(folder, "50m/ne_50m_land"));
    put_outlines(out, "rivers", file_in(folder, "50m/ne_50m_rivers_lake_centerlines"));
    put_cities(out, file_in(folder, "10m/ne_10m_populated_places_simple"));
    return fclose(out) ? EXIT_FAILURE : EXIT_SUCCESS;
}
