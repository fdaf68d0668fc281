#include "sparql/values/duration.h"

#include "base/text.h"
#include "base/vocabulary.h"
#include "sparql/values/functions.h"

#define SECOND INT64_C(1000000000)
#define DAY (86400 * SECOND)

enum {
    MOST_DIGITS = 15, /* of one field */
    MOST_YEARS = 100000000
};

/* Both have the same sign. */
typedef struct {
    wide_integer months, nanoseconds;
} duration;

/* Takes a number that is followed by this letter, if there is one, and gives it times the unit. */
static wide_integer take_field(ld_span *text, char letter, int64_t unit) {
    wide_integer amount = 0;
    size_t end = 0;
    for (; end < MIN(text->size, (size_t)MOST_DIGITS) && g_ascii_isdigit(text->data[end]); end++)
        amount = amount * 10 + (wide_integer)unit * (text->data[end] - '0');
    if (end && letter == 'S' && end < text->size && text->data[end] == '.')
        while (++end < text->size && g_ascii_isdigit(text->data[end]))
            amount += (wide_integer)(unit /= 10) * (text->data[end] - '0');
    if (!end || end == text->size || text->data[end] != letter)
        return 0;
    *text = ld_span_from(*text, end + 1);
    return amount;
}

static bool duration_of(const operand *value, duration *found) {
    if (value->type != TYPE_OTHER)
        return false;
    bool is_any = ld_span_equal(value->tag, LD_SPAN(LD_XSD "duration"));
    bool has_months = is_any || ld_span_equal(value->tag, LD_SPAN(LD_XSD "yearMonthDuration"));
    bool has_days = is_any || ld_span_equal(value->tag, LD_SPAN(LD_XSD "dayTimeDuration"));
    ld_span text = value->text;
    int sign = ld_span_take(&text, LD_SPAN("-")) ? -1 : 1;
    if (!ld_span_take(&text, LD_SPAN("P")) || !text.size || ld_span_ends(text, LD_SPAN("T")))
        return false;
    *found = (duration){0};
    if (has_months) {
        found->months += sign * take_field(&text, 'Y', 12);
        found->months += sign * take_field(&text, 'M', 1);
    }
    if (has_days)
        found->nanoseconds += sign * take_field(&text, 'D', DAY);
    if (has_days && ld_span_take(&text, LD_SPAN("T"))) {
        found->nanoseconds += sign * take_field(&text, 'H', 3600 * SECOND);
        found->nanoseconds += sign * take_field(&text, 'M', 60 * SECOND);
        found->nanoseconds += sign * take_field(&text, 'S', SECOND);
    }
    return !text.size;
}

bool durations_compare(const operand *a, const operand *b, int *order) {
    duration x, y;
    if (!duration_of(a, &x) || !duration_of(b, &y))
        return false;
    int months = (x.months > y.months) - (x.months < y.months);
    int rest = (x.nanoseconds > y.nanoseconds) - (x.nanoseconds < y.nanoseconds);
    *order = months ? months : rest;
    return months * rest >= 0;
}

static void put_fraction(ld_buf *out, uint32_t nanoseconds) {
    if (nanoseconds)
        ld_buf_printf(out, ".%09u", nanoseconds);
    while (nanoseconds && out->data[out->size - 1] == '0')
        out->size--;
}

static bool give_difference(evaluator *self, const moment *a, const moment *b, operand *out) {
    wide_integer apart = (wide_integer)(moment_seconds(a) - moment_seconds(b)) * SECOND +
                         a->nanoseconds - b->nanoseconds;
    int64_t days = (int64_t)(ABS(apart) / DAY), rest = (int64_t)(ABS(apart) % DAY);
    int seconds = (int)(rest / SECOND);
    ld_buf *text = &self->buffer;
    ld_buf_put_text(text, apart < 0 ? "-P" : "P");
    if (days)
        ld_buf_printf(text, "%" G_GINT64_FORMAT "D", days);
    if (rest || !days)
        ld_buf_put_byte(text, 'T');
    if (seconds / 3600)
        ld_buf_printf(text, "%dH", seconds / 3600);
    if (seconds / 60 % 60)
        ld_buf_printf(text, "%dM", seconds / 60 % 60);
    if (rest % (60 * SECOND) || !apart) {
        ld_buf_printf(text, "%d", seconds % 60);
        put_fraction(text, (uint32_t)(rest % SECOND));
        ld_buf_put_byte(text, 'S');
    }
    return give_text(out, TYPE_OTHER, take_buffer(self), LD_SPAN(LD_XSD "dayTimeDuration"));
}

static bool give_shifted(evaluator *self, const operand *start, duration by, operand *out) {
    if (ABS(by.months) / 12 > MOST_YEARS || ABS(by.nanoseconds) / DAY / 365 > MOST_YEARS)
        return false;
    moment time =
        moment_shifted(start->time, (int64_t)by.months, (int64_t)(by.nanoseconds / SECOND),
                       (int32_t)(by.nanoseconds % SECOND));
    ld_buf *text = &self->buffer;
    ld_buf_printf(text, "%s%04d-%02d-%02d", time.year < 0 ? "-" : "", ABS(time.year), time.month,
                  time.day);
    if (start->type == TYPE_DATE_TIME) {
        ld_buf_printf(text, "T%02d:%02d:%02d", time.hour, time.minute, time.second);
        put_fraction(text, time.nanoseconds);
    }
    ld_buf_put_span(text, ld_span_from(start->text, start->text.size - time.zone_size));
    term_type type = start->type;
    operand_of_term(&(ld_term){take_buffer(self), type_tag(type)->text, true}, out);
    return out->type == type;
}

static bool is_day_or_finer(const operand *value) {
    return value->type == TYPE_DATE_TIME || value->type == TYPE_DATE;
}

bool time_calculate(evaluator *self, builtin operation, const operand *a, const operand *b,
                    operand *out) {
    duration by;
    if (operation == OP_ADD && is_day_or_finer(b))
        return duration_of(a, &by) && give_shifted(self, b, by, out);
    if ((operation != OP_ADD && operation != OP_SUBTRACT) || !is_day_or_finer(a))
        return false;
    if (b->type == a->type)
        return give_difference(self, &a->time, &b->time, out);
    if (!duration_of(b, &by))
        return false;
    return give_shifted(self, a, operation == OP_ADD ? by : (duration){-by.months, -by.nanoseconds},
                        out);
}
