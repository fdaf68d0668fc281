/* DBpedia's unit datatypes. */
#include "index/values.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    double factor;
    double zero; /* added first, for temperatures */
} unit;

#define FOOT 0.3048
#define INCH 0.0254
#define YARD 0.9144
#define MILE 1609.344
#define POUND 0.45359237
#define POUND_FORCE (POUND * 9.80665)
#define GALLON 3.785411784e-3
#define YEAR 31557600.0

/* In byte order. People are counted per square kilometre, as DBpedia's plain densities are. */
static const unit units[] = {
    {"acre", 4840 * YARD *YARD, 0},
    {"astronomicalUnit", 149597870700.0, 0},
    {"bar", 1e5, 0},
    {"brakeHorsepower", 550 * FOOT *POUND_FORCE, 0},
    {"calorie", 4.184, 0},
    {"carat", 2e-4, 0},
    {"centilitre", 1e-5, 0},
    {"centimetre", 1e-2, 0},
    {"chain", 22 * YARD, 0},
    {"cubicCentimetre", 1e-6, 0},
    {"cubicDecametre", 1e3, 0},
    {"cubicDecimetre", 1e-3, 0},
    {"cubicFeetPerSecond", FOOT *FOOT *FOOT, 0},
    {"cubicFoot", FOOT *FOOT *FOOT, 0},
    {"cubicHectometre", 1e6, 0},
    {"cubicInch", INCH *INCH *INCH, 0},
    {"cubicKilometre", 1e9, 0},
    {"cubicMetrePerYear", 1 / YEAR, 0},
    {"cubicMile", MILE *MILE *MILE, 0},
    {"cubicMillimetre", 1e-9, 0},
    {"cubicYard", YARD *YARD *YARD, 0},
    {"day", 86400, 0},
    {"decametre", 10, 0},
    {"decilitre", 1e-4, 0},
    {"decimetre", 0.1, 0},
    {"degreeCelsius", 1, 273.15},
    {"degreeFahrenheit", 5.0 / 9, 459.67},
    {"degreeRankine", 5.0 / 9, 0},
    {"fathom", 2 * YARD, 0},
    {"foot", FOOT, 0},
    {"footPerMinute", FOOT / 60, 0},
    {"footPerSecond", FOOT, 0},
    {"furlong", 220 * YARD, 0},
    {"gigahertz", 1e9, 0},
    {"gigalitre", 1e6, 0},
    {"gigametre", 1e9, 0},
    {"gigawatt", 1e9, 0},
    {"gigawattHour", 3.6e12, 0},
    {"grain", POUND / 7000, 0},
    {"gram", 1e-3, 0},
    {"gramPerCubicCentimetre", 1e3, 0},
    {"gramPerMillilitre", 1e3, 0},
    {"hand", 4 * INCH, 0},
    {"hectare", 1e4, 0},
    {"hectolitre", 0.1, 0},
    {"hectometre", 100, 0},
    {"hectopascal", 100, 0},
    {"horsepower", 550 * FOOT *POUND_FORCE, 0},
    {"hour", 3600, 0},
    {"imperialGallon", 4.54609e-3, 0},
    {"inch", INCH, 0},
    {"inhabitantsPerSquareMile", 1e6 / (MILE * MILE), 0},
    {"kiloampere", 1e3, 0},
    {"kilocalorie", 4184, 0},
    {"kilogramPerLitre", 1e3, 0},
    {"kilohertz", 1e3, 0},
    {"kilojoule", 1e3, 0},
    {"kilometre", 1e3, 0},
    {"kilometrePerHour", 1 / 3.6, 0},
    {"kilometrePerSecond", 1e3, 0},
    {"kilonewton", 1e3, 0},
    {"kilopascal", 1e3, 0},
    {"kilovolt", 1e3, 0},
    {"kilowatt", 1e3, 0},
    {"kilowattHour", 3.6e6, 0},
    {"knot", 1852.0 / 3600, 0},
    {"lightYear", 9460730472580800.0, 0},
    {"litre", 1e-3, 0},
    {"megahertz", 1e6, 0},
    {"megalitre", 1e3, 0},
    {"megametre", 1e6, 0},
    {"meganewton", 1e6, 0},
    {"megapascal", 1e6, 0},
    {"megawatt", 1e6, 0},
    {"megawattHour", 3.6e9, 0},
    {"microlitre", 1e-9, 0},
    {"micrometre", 1e-6, 0},
    {"microsecond", 1e-6, 0},
    {"mile", MILE, 0},
    {"milePerHour", MILE / 3600, 0},
    {"milliampere", 1e-3, 0},
    {"millibar", 100, 0},
    {"milligram", 1e-6, 0},
    {"millilitre", 1e-6, 0},
    {"millimetre", 1e-3, 0},
    {"millisecond", 1e-3, 0},
    {"millivolt", 1e-3, 0},
    {"milliwatt", 1e-3, 0},
    {"minute", 60, 0},
    {"nanometre", 1e-9, 0},
    {"nanosecond", 1e-9, 0},
    {"nautialMile", 1852, 0},
    {"nauticalMile", 1852, 0},
    {"ounce", POUND / 16, 0},
    {"pferdestaerke", 735.49875, 0},
    {"pound", POUND, 0},
    {"poundFoot", POUND_FORCE *FOOT, 0},
    {"poundPerSquareInch", POUND_FORCE / (INCH * INCH), 0},
    {"rod", 5.5 * YARD, 0},
    {"squareCentimetre", 1e-4, 0},
    {"squareDecametre", 100, 0},
    {"squareDecimetre", 1e-2, 0},
    {"squareFoot", FOOT *FOOT, 0},
    {"squareHectometre", 1e4, 0},
    {"squareInch", INCH *INCH, 0},
    {"squareKilometre", 1e6, 0},
    {"squareMile", MILE *MILE, 0},
    {"squareMillimetre", 1e-6, 0},
    {"squareNauticalMile", 1852.0 * 1852, 0},
    {"squareYard", YARD *YARD, 0},
    {"standardAtmosphere", 101325, 0},
    {"stone", 14 * POUND, 0},
    {"terawattHour", 3.6e15, 0},
    {"tonne", 1e3, 0},
    {"usGallon", GALLON, 0},
    {"wattHour", 3600, 0},
    {"yard", YARD, 0},
};

static int compare_name(const void *name, const void *entry) {
    return ld_span_compare(*(const ld_span *)name, ld_span_of(((const unit *)entry)->name));
}

double value_in_si_units(double number, ld_span unit_name) {
    const unit *found =
        bsearch(&unit_name, units, G_N_ELEMENTS(units), sizeof *units, compare_name);
    if (!found)
        return number;
    /* Rounding makes 182.88 cm equal to the 1.8288 that a user types. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.14g", (number + found->zero) * found->factor);
    return g_ascii_strtod(digits, NULL);
}
