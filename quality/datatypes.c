/* Numbers and dates are read as SPARQL reads them, and the rarer datatypes by their patterns. */
#include "quality/datatypes.h"

#include "base/text.h"
#include "base/vocabulary.h"
#include "sparql/values/decimal.h"
#include "sparql/values/moment.h"

#define ZONE "(Z|[+-]((0\\d|1[0-3]):[0-5]\\d|14:00))"
#define MONTH "(0[1-9]|1[0-2])"
#define DAY "(0[1-9]|[12]\\d|3[01])"
#define YEARS_AND_MONTHS "(\\d+Y)?(\\d+M)?"
#define DAYS_AND_TIME "(\\d+D)?(T(?=.)(\\d+H)?(\\d+M)?((\\d+(\\.\\d*)?|\\.\\d+)S)?)?"

static const struct {
    const char *name;
    const char *pattern;
} patterned[] = {
    {"boolean", "true|false|1|0"},
    {"decimal", "[+-]?(\\d++(\\.\\d*+)?|\\.\\d++)"},
    {"time", "(([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d+)?|24:00:00(\\.0+)?)" ZONE "?"},
    {"gMonth", "--" MONTH ZONE "?"},
    {"gDay", "---" DAY ZONE "?"},
    {"gMonthDay", "--(?!02-3|(0[469]|11)-31)" MONTH "-" DAY ZONE "?"},
    {"duration", "-?P(?=.)" YEARS_AND_MONTHS DAYS_AND_TIME},
    {"yearMonthDuration", "-?P(?=.)" YEARS_AND_MONTHS},
    {"dayTimeDuration", "-?P(?=.)" DAYS_AND_TIME},
    {"hexBinary", "(?:[0-9a-fA-F]{2})*+"},
    {"base64Binary", "[A-Za-z0-9+/ ]*+(= ?){0,2}"},
    {"language", "[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*+"},
};

static const char *const unchecked[] = {
    "string",   "anyURI",        "normalizedString", "token",    "NMTOKEN",
    "NMTOKENS", "Name",          "NCName",           "QName",    "ID",
    "IDREF",    "IDREFS",        "ENTITY",           "ENTITIES", "NOTATION",
    "anyType",  "anySimpleType", "anyAtomicType"};

static void *compile_patterns(G_GNUC_UNUSED void *unused) {
    static GRegex *compiled[G_N_ELEMENTS(patterned)];
    for (size_t i = 0; i < G_N_ELEMENTS(patterned); i++) {
        g_autofree char *whole = g_strdup_printf("\\A(%s)\\z", patterned[i].pattern);
        compiled[i] = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    }
    return compiled;
}

static bool fits_pattern(ld_span name, ld_span text) {
    static GOnce once = G_ONCE_INIT;
    GRegex **compiled = g_once(&once, compile_patterns, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(patterned); i++)
        if (ld_span_equal(name, ld_span_of(patterned[i].name)))
            return g_regex_match_full(compiled[i], text.size ? text.data : "", (gssize)text.size, 0,
                                      0, NULL, NULL);
    return false;
}

/* It may have more digits than SPARQL computes with. */
static bool fits_integer(const literal_tag *tag, ld_span text) {
    size_t at = text.size > 1 && (text.data[0] == '+' || text.data[0] == '-');
    double value = 0;
    for (; at < text.size && g_ascii_isdigit(text.data[at]); at++)
        value = value * 10 + (text.data[at] - '0');
    if (!text.size || at < text.size)
        return false;
    value = text.data[0] == '-' ? -value : value;
    return value >= tag->least && value <= tag->most;
}

/* A year may be longer than SPARQL reads. Its last four digits tell whether it is a leap year. */
static ld_span with_short_year(ld_span text) {
    size_t first = text.size && text.data[0] == '-', end = first;
    while (end < text.size && g_ascii_isdigit(text.data[end]))
        end++;
    return end - first > 4 && text.data[first] != '0' ? ld_span_from(text, end - 4) : text;
}

static bool is_unchecked(ld_span name) {
    for (size_t i = 0; i < G_N_ELEMENTS(unchecked); i++)
        if (ld_span_equal(name, ld_span_of(unchecked[i])))
            return true;
    return false;
}

bool literal_fits_datatype(const ld_term *literal) {
    ld_span name = literal->tag;
    if (!ld_span_take(&name, LD_SPAN(LD_XSD)))
        return true;
    literal_tag tag = literal_tag_of(literal->tag);
    moment time;
    if (tag.type == TYPE_INTEGER)
        return fits_integer(&tag, literal->text);
    if (tag.type == TYPE_FLOAT || tag.type == TYPE_DOUBLE)
        return floating_parse(literal->text, &(double){0});
    if (type_is_time(tag.type))
        return moment_parse(with_short_year(literal->text), tag.type, &time) &&
               (time.zone_size || !ld_span_equal(name, LD_SPAN("dateTimeStamp")));
    return fits_pattern(name, literal->text) || is_unchecked(name);
}
