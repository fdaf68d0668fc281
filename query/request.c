#include "query/request.h"

#include <time.h>

static bool read_count(const char *text, size_t most, size_t *count, ld_error *error) {
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, most, &value, NULL))
        return ld_fail(error, LD_USAGE, "expected a whole number from 0 to %zu, not \"%s\"", most,
                       text);
    *count = value;
    return true;
}

static bool read_flag(const char *text, bool *flag, ld_error *error) {
    int64_t value = 0;
    bool read = ld_parse_setting(LD_SETTING_FLAG, text, &value, error);
    *flag = value;
    return read;
}

static bool read_text(const char *value, const char **text, ld_error *error) {
    *text = value;
    return g_utf8_validate(value, -1, NULL) || ld_fail(error, LD_USAGE, "expected UTF-8 text");
}

static bool set_query(search_request *request, const char *value, ld_error *error) {
    return read_text(value, &request->query, error);
}

static size_t most_hits(const search_request *request, size_t for_a_page) {
    return search_format_is_table(request->format) ? SIZE_MAX / 2 : for_a_page;
}

static bool set_format(search_request *request, const char *value, ld_error *error) {
    static const char *const formats[] = {[SEARCH_AS_PAGE] = "json",
                                          [SEARCH_AS_SPARQL] = "sparql",
                                          [SEARCH_AS_CSV] = "csv",
                                          [SEARCH_AS_JSONL] = "jsonl",
                                          [SEARCH_AS_GEOJSON] = "geojson"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(value, formats[i]) != 0)
            continue;
        request->format = (search_format)i;
        request->limit = most_hits(request, request->limit);
        return true;
    }
    return ld_fail(error, LD_USAGE, "expected json, csv, jsonl, geojson or sparql, not \"%s\"",
                   value);
}

static bool set_columns(search_request *request, const char *value, ld_error *error) {
    return read_text(value, &request->columns, error);
}

static bool set_limit(search_request *request, const char *value, ld_error *error) {
    return read_count(value, most_hits(request, SEARCH_MAX_LIMIT), &request->limit, error);
}

static bool set_offset(search_request *request, const char *value, ld_error *error) {
    return read_count(value, most_hits(request, SEARCH_MAX_OFFSET), &request->offset, error);
}

static bool set_kind(search_request *request, const char *value, ld_error *error) {
    static const char *const kinds[] = {
        [SEARCH_ENTITIES] = "entity", [SEARCH_TERMS] = "term", [SEARCH_DOCUMENTS] = "document"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        request->kind = (search_kind)i;
        if (g_ascii_strcasecmp(value, kinds[i]) == 0)
            return true;
    }
    return ld_fail(error, LD_USAGE, "expected entity, term or document, not \"%s\"", value);
}

static bool set_count(search_request *request, const char *value, ld_error *error) {
    request->count_exactly = g_ascii_strcasecmp(value, "exact") == 0;
    return request->count_exactly || ld_fail(error, LD_USAGE, "expected exact, not \"%s\"", value);
}

static bool set_facets(search_request *request, const char *value, ld_error *error) {
    return read_text(value, &request->facets, error);
}

static bool set_facet_limit(search_request *request, const char *value, ld_error *error) {
    return (read_count(value, SEARCH_MAX_FACET_LIMIT, &request->facet_limit, NULL) &&
            request->facet_limit) ||
           ld_fail(error, LD_USAGE, "expected a whole number from 1 to %d, not \"%s\"",
                   SEARCH_MAX_FACET_LIMIT, value);
}

static bool set_sort(search_request *request, const char *value, ld_error *error) {
    return read_text(value, &request->sort, error);
}

static bool set_about(search_request *request, const char *value, ld_error *error) {
    return read_text(value, &request->about, error);
}

static bool set_filter(search_request *request, const char *value, ld_error *error) {
    return read_text(value, &request->filter, error);
}

static bool set_languages(search_request *request, const char *value, ld_error *error) {
    return label_languages_parse(ld_span_of(value), &request->languages) ||
           ld_fail(error, LD_USAGE, "expected a language such as de or pt-BR, not \"%s\"", value);
}

static bool set_as_of(search_request *request, const char *value, ld_error *error) {
    value_period day;
    if (!value_parse_period(ld_span_of(value), true, &day) || day.next - day.first != 24 * 60 * 60)
        return ld_fail(error, LD_USAGE, "expected a day as YYYY-MM-DD, not \"%s\"", value);
    request->as_of = value_date_of(day.first);
    return true;
}

static bool set_relax(search_request *request, const char *value, ld_error *error) {
    return read_flag(value, &request->relax, error);
}

static bool set_facts(search_request *request, const char *value, ld_error *error) {
    return read_flag(value, &request->facts, error);
}

static bool set_explain(search_request *request, const char *value, ld_error *error) {
    if (request->format != SEARCH_AS_PAGE)
        return ld_fail(error, LD_USAGE, "only a page of hits is explained; leave format out");
    return read_flag(value, &request->explain, error);
}

static bool set_cards(search_request *request, const char *value, ld_error *error) {
    return read_flag(value, &request->cards, error);
}

static bool set_profile(search_request *request, const char *value, ld_error *error) {
    return read_flag(value, &request->profile, error);
}

const search_parameter search_parameters[] = {
    {"q", "QUERY", "The query", set_query},
    {"format", "FORMAT",
     "json; csv, jsonl or geojson for all the matches; or sparql for a query that gives them",
     set_format},
    {"columns", "LIST", "Properties or paths whose values each hit shows, with commas between",
     set_columns},
    {"limit", "N", "Hits on the page: 10, or up to 1000", set_limit},
    {"offset", "N", "Hits to skip", set_offset},
    {"kind", "KIND", "What to find: entity, term or document", set_kind},
    {"count", "exact", "Count every match, also beyond 1000", set_count},
    {"facets", "LIST", "Count the matches by type, site, properties or paths, with commas between",
     set_facets},
    {"facet_limit", "N", "Values for each facet: 10, or up to 10000", set_facet_limit},
    {"sort", "[-]PROPERTY",
     "Order by the value of a property or path; a minus puts the greatest first", set_sort},
    {"about", "IRI", "Keep only the neighbours of this entity", set_about},
    {"lang", "LANGUAGE", "The language of labels and snippets", set_languages},
    {"as_of", "YYYY-MM-DD", "The day on which age is reckoned, if not today", set_as_of},
    {"relax", "false", "Take words only as words: never read or correct them", set_relax},
    {"facts", "false", "Leave out the likeliest entity's facts and relations", set_facts},
    {"explain", NULL, "Show the parts that add up to each hit's score", set_explain},
    {"cards", "true", "Give each hit of a JSON answer its key facts and its place", set_cards},
    {"profile", "true", "List the properties and languages of the matches in a JSON answer",
     set_profile},
    {NULL, NULL, NULL, NULL},
};

const search_parameter suggest_parameters[] = {
    {"q", "TEXT", "The query so far", set_query},
    {"filter", "CLAUSES", "Complete only among the matches of these clauses", set_filter},
    {"limit", "N", "How many suggestions: 10, or up to 1000", set_limit},
    {"lang", "LANGUAGE", "The language of labels", set_languages},
    {NULL, NULL, NULL, NULL},
};

#define VIEW_PARAMETERS                                                                            \
    {"limit", "N", "Items in each list: 10, or up to 1000", set_limit},                            \
        {"lang", "LANGUAGE", "The language of labels", set_languages}, {                           \
        NULL, NULL, NULL, NULL                                                                     \
    }

const search_parameter term_parameters[] = {
    {"iri", "IRI", "The class or property, in full or with a prefix", set_query}, VIEW_PARAMETERS};
const search_parameter document_parameters[] = {
    {"url", "URL", "The source, as a search shows it", set_query}, VIEW_PARAMETERS};
const search_parameter statistics_parameters[] = {VIEW_PARAMETERS};

bool search_parameter_is_subject(const search_parameter *parameter) {
    return parameter->set == set_query;
}

search_request search_request_default(void) {
    return (search_request){.limit = SEARCH_DEFAULT_LIMIT,
                            .facet_limit = SEARCH_DEFAULT_LIMIT,
                            .as_of = value_date_of((double)time(NULL)),
                            .relax = true,
                            .facts = true};
}

bool search_request_set(search_request *request, const search_parameter *parameters,
                        const char *name, const char *value, ld_error *error) {
    while (parameters->name && strcmp(parameters->name, name) != 0)
        parameters++;
    if (!parameters->name)
        return ld_fail(error, LD_USAGE, "there is no parameter \"%s\"", name);
    ld_error cause;
    return !value || !*value || parameters->set(request, value, &cause) ||
           ld_fail(error, LD_USAGE, "%s: %s", name, cause.message);
}
