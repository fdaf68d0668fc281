/* The time line: the Gregorian calendar, run back through a year 0. */
#include "base/text.h"
#include "index/values.h"

#include <math.h>

enum {
    DAY_SECONDS = 86400,
    DAYS_IN_400_YEARS = 146097,
    DAYS_TO_1970 = 719468, /* from 1 March of year 0 */
    MAX_YEAR_DIGITS = 12,
};

static int64_t floor_divide(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

/* Years are counted from March, so that a leap day comes last. */
double value_time_of(int64_t year, int month, int day) {
    year -= month < 3;
    int64_t days = year * 365 + floor_divide(year, 4) - floor_divide(year, 100) +
                   floor_divide(year, 400) + (153 * (month < 3 ? month + 9 : month - 3) + 2) / 5;
    return (double)(days + day - 1 - DAYS_TO_1970) * DAY_SECONDS;
}

value_date value_date_of(double time) {
    int64_t days = (int64_t)floor(time / DAY_SECONDS);
    value_date date = {1972 + floor_divide(days * 400, DAYS_IN_400_YEARS), 12, 1};
    while (value_time_of(date.year, 1, 1) > time)
        date.year--;
    while (value_time_of(date.year, date.month, 1) > time)
        date.month--;
    date.day += (int)((time - value_time_of(date.year, date.month, 1)) / DAY_SECONDS);
    return date;
}

/* Takes from `least` to `most` digits; -1 if there are fewer or more. */
static int64_t take_digits(ld_span *text, size_t least, size_t most) {
    int64_t number = 0;
    size_t count = 0;
    for (; count < text->size && count <= most && g_ascii_isdigit(text->data[count]); count++)
        number = number * 10 + (text->data[count] - '0');
    *text = ld_span_from(*text, count);
    return count >= least && count <= most ? number : -1;
}

/* Whether the text is nothing but a time zone, or empty. */
static bool read_zone(ld_span text, double *offset) {
    *offset = 0;
    if (!text.size || ld_span_equal(text, LD_SPAN("Z")))
        return true;
    bool behind = ld_span_take(&text, LD_SPAN("-"));
    if (!behind && !ld_span_take(&text, LD_SPAN("+")))
        return false;
    bool has_colon = text.size == 5;
    int64_t hours = has_colon ? take_digits(&text, 2, 2) : 0;
    if (has_colon && !ld_span_take(&text, LD_SPAN(":")))
        return false;
    int64_t rest = has_colon ? take_digits(&text, 2, 2) : take_digits(&text, 4, 4);
    hours += rest / 100;
    *offset = (double)((hours * 60 + rest % 100) * (behind ? -60 : 60));
    return !text.size && rest >= 0 && hours >= 0 && hours <= 14;
}

/* Takes "-" and a month or day, unless what follows is a zone. 0 if there is none. */
static int64_t take_field(ld_span *text, bool expected) {
    if ((text->size == 6 && text->data[3] == ':') || !ld_span_take(text, LD_SPAN("-")))
        return 0;
    return take_digits(text, expected ? 1 : 2, 2);
}

static bool read_clock(ld_span text, value_period *period) {
    int64_t hour = take_digits(&text, 2, 2);
    int64_t minute = ld_span_take(&text, LD_SPAN(":")) ? take_digits(&text, 2, 2) : -1;
    bool has_seconds = ld_span_take(&text, LD_SPAN(":"));
    double second = has_seconds ? (double)take_digits(&text, 2, 2) : 0;
    double length = has_seconds ? 1 : 60;
    if (has_seconds && ld_span_take(&text, LD_SPAN(".")))
        for (; text.size && g_ascii_isdigit(text.data[0]); text = ld_span_from(text, 1)) {
            length /= 10;
            second += length * (text.data[0] - '0');
        }
    double offset = 0;
    if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || second < 0 || second >= 61 ||
        !read_zone(text, &offset))
        return false;
    period->first += (double)(hour * 3600 + minute * 60) + second - offset;
    period->next = fmax(period->first + length, nextafter(period->first, INFINITY));
    return true;
}

/* Compares what is left of the text without its points and spaces. */
static bool spells(ld_span text, const char *letters) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '.' && text.data[i] != ' ' &&
            (!*letters || g_ascii_tolower(text.data[i]) != *letters++))
            return false;
    return !*letters;
}

int value_era_of(ld_span text) {
    static const struct {
        const char *before, *after;
    } eras[] = {{"bc", "ad"},  {"bce", "ce"},      {"vchr", "nchr"},
                {"vuz", "uz"}, {"avj-c", "apj-c"}, {"avjc", "aprj-c"}};
    text = ld_span_trim(text);
    if (!text.size || !g_ascii_isalpha(text.data[0]))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(eras); i++)
        if (spells(text, eras[i].before) || spells(text, eras[i].after))
            return spells(text, eras[i].before) ? -1 : 1;
    /* Without their points, these are kinds of current. */
    bool has_point = memchr(text.data, '.', text.size);
    return has_point && spells(text, "ac") ? -1 : has_point && spells(text, "dc");
}

static value_period whole_year(int64_t year) {
    return (value_period){value_time_of(year, 1, 1), value_time_of(year + 1, 1, 1)};
}

/* Reads what follows the year. Wikidata writes an unknown month or day as 00. */
static bool read_within_year(ld_span text, int64_t year, bool expected, value_period *period) {
    int64_t month = take_field(&text, expected);
    int64_t day = take_field(&text, expected);
    if (month < 0 || month > 12 || day < 0 || (!month && (day || !expected)))
        return false;
    *period = whole_year(year);
    if (month)
        *period = (value_period){value_time_of(year, (int)month, 1),
                                 value_time_of(year, (int)month + 1, 1)};
    if (day) {
        period->first += (double)(day - 1) * DAY_SECONDS;
        if (period->first >= period->next)
            return false;
        period->next = period->first + DAY_SECONDS;
    }
    if (ld_span_take(&text, LD_SPAN("T")) || (day && ld_span_take(&text, LD_SPAN(" "))))
        return !day || read_clock(text, period);
    /* A day is the day that was written, whatever its zone. */
    double ignored = 0;
    return read_zone(text, &ignored) && (!text.size || text.size == 1 || text.size == 6);
}

bool value_parse_period(ld_span text, bool expected, value_period *period) {
    bool led_by_era = ld_span_take(&text, LD_SPAN("AD "));
    bool negative = ld_span_take(&text, LD_SPAN("-")) || ld_span_take(&text, LD_SPAN("\u2212"));
    bool is_signed = negative || ld_span_take(&text, LD_SPAN("+"));
    size_t size = text.size;
    int64_t year = take_digits(&text, 1, MAX_YEAR_DIGITS);
    if (year < 0)
        return false;
    int era = led_by_era ? !text.size : value_era_of(text);
    if (era || led_by_era) {
        *period = whole_year(era * year);
        return era && !is_signed;
    }
    size_t digits = size - text.size;
    if (!expected && digits != 4 && !(negative && text.size >= 6))
        return false;
    return read_within_year(text, negative ? -year : year, expected, period);
}
