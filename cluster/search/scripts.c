/* What takes a script: the fixed mapping gives a property no field to sort by or to sum. */
#include "cluster/keys.h"
#include "cluster/search/translate.h"

/* The best of a row's values that bear one of the marks, after a digit that puts numbers, dates,
 * text and rows with none in that order whichever way the search sorts. */
static const char sort_script[] =
    "String best = params.down ? '0' : '3';"
    "for (def field : ['numbers', 'order']) for (String value : doc[field]) {"
    " if (!params.marks.containsKey(value.substring(0, params.at))) continue;"
    " String key = value.substring(params.at);"
    " if (params.down) key = (3 - Integer.parseInt(key.substring(0, 1))) + key.substring(1);"
    " if (params.down ? key.compareTo(best) > 0 : key.compareTo(best) < 0) best = key;"
    "} return best;";

json_t *translate_order(const backend_request *request) {
    json_t *order = json_pack("[s{ss}s]", "_score", "merit", "desc", "subject");
    if (!request->sort_properties.count)
        return order;
    g_autoptr(json_t) marks = translate_marks(request->sort_properties, false);
    json_t *wanted = json_object();
    for (size_t i = 0; i < json_array_size(marks); i++)
        json_object_set_new(wanted, json_string_value(json_array_get(marks, i)), json_true());
    json_array_insert_new(order, 0,
                          json_pack("{s{sssss{sss{sosisb}}}}", "_script", "type", "string", "order",
                                    request->descending ? "desc" : "asc", "script", "source",
                                    sort_script, "params", "marks", wanted, "at", MARK_CHARACTERS,
                                    "down", request->descending));
    return order;
}

/* A row's finite numbers on one line that bear one of the marks, or their fractions. */
static const char numbers_script[] =
    "List found = [];"
    "for (String value : doc['numbers']) {"
    " if (!params.starts.containsKey(value.substring(0, params.at))) continue;"
    " long bits = Long.parseUnsignedLong(value.substring(params.at), 16);"
    " double number = Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits);"
    " if (Double.isFinite(number))"
    "  found.add(params.fractions ? number - Math.floor(number) : number);"
    "} return found;";

json_t *translate_statistics(const json_t *marks, value_line line, bool fractions) {
    json_t *starts = json_object();
    for (size_t i = 0; i < json_array_size(marks); i++) {
        g_autofree char *start =
            g_strdup_printf("%s%d", json_string_value(json_array_get(marks, i)), (int)line);
        json_object_set_new(starts, start, json_true());
    }
    return json_pack("{s{s{sss{sosisb}}}}", "stats", "script", "source", numbers_script, "params",
                     "starts", starts, "at", MARK_CHARACTERS + 1, "fractions", fractions);
}
