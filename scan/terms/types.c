#include "scan/terms/types.h"

#include "base/vocabulary.h"

#include <math.h>

#define XSD(name) .text = {LD_XSD name, sizeof(LD_XSD name) - 1}

static const literal_tag tags[] = {
    [TYPE_INTEGER] = {XSD("integer"), TYPE_INTEGER, -INFINITY, INFINITY},
    {XSD("decimal"), TYPE_DECIMAL},
    {XSD("float"), TYPE_FLOAT},
    {XSD("double"), TYPE_DOUBLE},
    {XSD("dateTime"), TYPE_DATE_TIME},
    {XSD("date"), TYPE_DATE},
    {XSD("gYearMonth"), TYPE_YEAR_MONTH},
    {XSD("gYear"), TYPE_YEAR},
    {XSD("boolean"), TYPE_BOOLEAN},
    {.text = {"", 0}, TYPE_STRING},
    {XSD("dateTimeStamp"), TYPE_DATE_TIME},
    {XSD("nonNegativeInteger"), TYPE_INTEGER, 0, INFINITY},
    {XSD("positiveInteger"), TYPE_INTEGER, 1, INFINITY},
    {XSD("nonPositiveInteger"), TYPE_INTEGER, -INFINITY, 0},
    {XSD("negativeInteger"), TYPE_INTEGER, -INFINITY, -1},
    {XSD("long"), TYPE_INTEGER, -0x1p63, 0x1p63},
    {XSD("int"), TYPE_INTEGER, INT32_MIN, INT32_MAX},
    {XSD("short"), TYPE_INTEGER, INT16_MIN, INT16_MAX},
    {XSD("byte"), TYPE_INTEGER, INT8_MIN, INT8_MAX},
    {XSD("unsignedLong"), TYPE_INTEGER, 0, 0x1p64},
    {XSD("unsignedInt"), TYPE_INTEGER, 0, UINT32_MAX},
    {XSD("unsignedShort"), TYPE_INTEGER, 0, UINT16_MAX},
    {XSD("unsignedByte"), TYPE_INTEGER, 0, UINT8_MAX},
};

literal_tag literal_tag_of(ld_span text) {
    if (text.size && text.data[0] == '@')
        return (literal_tag){.text = text, TYPE_LANGUAGE};
    for (size_t i = TYPE_INTEGER; i < G_N_ELEMENTS(tags); i++)
        if (ld_span_equal(text, tags[i].text))
            return tags[i];
    return (literal_tag){.text = text, TYPE_OTHER};
}

const literal_tag *type_tag(term_type type) {
    return &tags[type];
}
