/* Functions of numbers and of times. */
#include "base/vocabulary.h"
#include "sparql/values/duration.h"
#include "sparql/values/functions.h"

#include <math.h>

FUNCTION(apply_arithmetic) {
    return operand_calculate(call->operation, &arguments[0], &arguments[1], out) ||
           time_calculate(self, call->operation, &arguments[0], &arguments[1], out);
}

FUNCTION(apply_sign) {
    operand factor;
    give_integer(&factor, call->operation == OP_NEGATE ? -1 : 1);
    return operand_calculate(OP_MULTIPLY, arguments, &factor, out);
}

static double round_half_up(double number) {
    double below = floor(number);
    return copysign(number - below >= 0.5 ? below + 1 : below, number);
}

FUNCTION(apply_rounding) {
    builtin operation = call->operation;
    if (!type_is_number(arguments->type))
        return false;
    if (arguments->type >= TYPE_FLOAT) {
        double number = arguments->floating;
        return give_floating(out, arguments->type,
                             operation == OP_ABS     ? fabs(number)
                             : operation == OP_CEIL  ? ceil(number)
                             : operation == OP_FLOOR ? floor(number)
                                                     : round_half_up(number));
    }
    decimal number = arguments->exact;
    if (operation == OP_ABS)
        return give_exact(out, arguments->type, (decimal){ABS(number.digits), number.places});
    rounding how = operation == OP_CEIL    ? ROUND_UP
                   : operation == OP_FLOOR ? ROUND_DOWN
                                           : ROUND_HALF_UP;
    return give_exact(out, arguments->type, decimal_round(number, how));
}

FUNCTION(apply_rand) {
    return give_floating(out, TYPE_DOUBLE, g_random_double());
}

FUNCTION(apply_time_part) {
    const moment *time = &arguments->time;
    term_type type = arguments->type;
    if (!type_is_time(type))
        return false;
    switch (call->operation) {
    case OP_YEAR:
        return give_integer(out, time->year);
    case OP_MONTH:
        return type <= TYPE_YEAR_MONTH && give_integer(out, time->month);
    case OP_DAY:
        return type <= TYPE_DATE && give_integer(out, time->day);
    case OP_HOURS:
        return type == TYPE_DATE_TIME && give_integer(out, time->hour);
    case OP_MINUTES:
        return type == TYPE_DATE_TIME && give_integer(out, time->minute);
    default: {
        decimal seconds = {time->second * INT64_C(1000000000) + time->nanoseconds, 9};
        return type == TYPE_DATE_TIME &&
               give_exact(out, TYPE_DECIMAL,
                          time->nanoseconds ? seconds : (decimal){time->second, 0});
    }
    }
}

FUNCTION(apply_zone) {
    const moment *time = &arguments->time;
    if (!type_is_time(arguments->type))
        return false;
    if (call->operation == OP_TZ)
        return give_string(out,
                           ld_span_from(arguments->text, arguments->text.size - time->zone_size));
    if (!time->zone_size)
        return false;
    int minutes = ABS(time->zone);
    ld_buf_printf(&self->buffer, "%sPT%s", time->zone < 0 ? "-" : "", minutes ? "" : "0S");
    if (minutes / 60)
        ld_buf_printf(&self->buffer, "%dH", minutes / 60);
    if (minutes % 60)
        ld_buf_printf(&self->buffer, "%dM", minutes % 60);
    return give_text(out, TYPE_OTHER, take_buffer(self), LD_SPAN(LD_XSD "dayTimeDuration"));
}

FUNCTION(apply_now) {
    if (!call->constant.type) {
        g_autoptr(GDateTime) second = g_date_time_new_from_unix_utc(self->now_us / G_USEC_PER_SEC);
        g_autoptr(GDateTime) now = g_date_time_add(second, self->now_us % G_USEC_PER_SEC);
        g_autofree char *text = g_date_time_format_iso8601(now);
        operand_of_term(&(ld_term){ld_arena_copy(&self->ids->pool.records, ld_span_of(text)),
                                   type_tag(TYPE_DATE_TIME)->text, true},
                        &call->constant);
    }
    *out = call->constant;
    return true;
}
