#include "sparql/values/moment.h"

#include "index/values.h"

enum {
    FARTHEST_ZONE = 14 * 60
};

/* Reads a mark and two digits. */
static bool take_field(ld_span *text, char mark, unsigned least, unsigned most, uint8_t *field) {
    const char *at = text->data;
    if (text->size < 3 || at[0] != mark || !g_ascii_isdigit(at[1]) || !g_ascii_isdigit(at[2]))
        return false;
    *field = (uint8_t)((at[1] - '0') * 10 + (at[2] - '0'));
    *text = ld_span_from(*text, 3);
    return *field >= least && *field <= most;
}

static bool take_year(ld_span *text, int32_t *year) {
    size_t first = text->size && text->data[0] == '-', end = first;
    for (; end < text->size && end - first < 9 && g_ascii_isdigit(text->data[end]); end++)
        *year = *year * 10 + (text->data[end] - '0');
    bool is_valid = end - first == 4 || (end - first > 4 && text->data[first] != '0');
    *year = first ? -*year : *year;
    *text = ld_span_from(*text, end);
    return is_valid;
}

static unsigned days_in_month(const moment *time) {
    bool is_leap = time->year % 4 == 0 && (time->year % 100 || time->year % 400 == 0);
    return time->month == 2 ? 28U + is_leap : 30U + (time->month + time->month / 8) % 2;
}

static bool take_clock(ld_span *text, moment *time) {
    if (!take_field(text, 'T', 0, 24, &time->hour) ||
        !take_field(text, ':', 0, 59, &time->minute) ||
        !take_field(text, ':', 0, 59, &time->second))
        return false;
    if (text->size > 1 && text->data[0] == '.' && g_ascii_isdigit(text->data[1])) {
        size_t end = 1;
        for (uint32_t unit = 100000000; end < text->size && g_ascii_isdigit(text->data[end]);
             unit /= 10)
            time->nanoseconds += unit * (uint32_t)(text->data[end++] - '0');
        *text = ld_span_from(*text, end);
    }
    if (time->hour < 24)
        return true;
    value_date next = value_date_of(value_time_of(time->year, time->month, time->day + 1));
    bool is_midnight = !time->minute && !time->second && !time->nanoseconds;
    *time = (moment){(int32_t)next.year, .month = (uint8_t)next.month, .day = (uint8_t)next.day};
    return is_midnight;
}

static bool read_zone(ld_span text, moment *time) {
    time->zone_size = (uint8_t)text.size;
    if (!text.size || ld_span_equal(text, LD_SPAN("Z")))
        return true;
    bool is_west = text.data[0] == '-';
    uint8_t hours, minutes;
    if (!take_field(&text, is_west ? '-' : '+', 0, 14, &hours) ||
        !take_field(&text, ':', 0, hours == 14 ? 0 : 59, &minutes))
        return false;
    time->zone = (int16_t)((hours * 60 + minutes) * (is_west ? -1 : 1));
    return !text.size;
}

bool moment_parse(ld_span text, term_type type, moment *time) {
    *time = (moment){.month = 1, .day = 1};
    return take_year(&text, &time->year) &&
           (type > TYPE_YEAR_MONTH || take_field(&text, '-', 1, 12, &time->month)) &&
           (type > TYPE_DATE || take_field(&text, '-', 1, days_in_month(time), &time->day)) &&
           (type > TYPE_DATE_TIME || take_clock(&text, time)) && read_zone(text, time);
}

bool moment_parse_overlong(ld_span text, term_type type, moment *time) {
    moment whole;
    if (!moment_parse(text, TYPE_DATE_TIME, &whole))
        return false;
    *time = (moment){whole.year, .zone = whole.zone, .zone_size = whole.zone_size,
                     .month = type > TYPE_YEAR_MONTH ? 1 : whole.month,
                     .day = type > TYPE_DATE ? 1 : whole.day};
    return true;
}

int64_t moment_seconds(const moment *time) {
    return (int64_t)value_time_of(time->year, time->month, time->day) + time->hour * 3600 +
           (time->minute - time->zone) * 60 + time->second;
}

int moment_compare(const moment *a, const moment *b) {
    int64_t apart = moment_seconds(a) - moment_seconds(b);
    apart = apart ? apart : (int64_t)a->nanoseconds - b->nanoseconds;
    return (apart > 0) - (apart < 0);
}

bool moments_are_comparable(const moment *a, const moment *b) {
    return !a->zone_size == !b->zone_size ||
           ABS(moment_seconds(a) - moment_seconds(b)) > FARTHEST_ZONE * 60;
}

static int64_t divide_down(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

moment moment_shifted(moment time, int64_t months, int64_t seconds, int32_t nanoseconds) {
    enum {
        SECOND = 1000000000,
        DAY = 86400
    };
    months += time.month - 1;
    time.year += (int32_t)divide_down(months, 12);
    time.month = (uint8_t)(months - 12 * divide_down(months, 12) + 1);
    time.day = (uint8_t)MIN(time.day, days_in_month(&time));
    int64_t fraction = (int64_t)time.nanoseconds + nanoseconds;
    seconds += moment_seconds(&time) + (int64_t)time.zone * 60 + divide_down(fraction, SECOND);
    int64_t midnight = divide_down(seconds, DAY) * DAY, clock = seconds - midnight;
    value_date date = value_date_of((double)midnight);
    return (moment){(int32_t)date.year,
                    (uint32_t)(fraction - divide_down(fraction, SECOND) * SECOND),
                    time.zone,
                    (uint8_t)date.month,
                    (uint8_t)date.day,
                    (uint8_t)(clock / 3600),
                    (uint8_t)(clock / 60 % 60),
                    (uint8_t)(clock % 60),
                    time.zone_size};
}
