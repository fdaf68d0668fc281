/* The values of xsd:dateTime, xsd:date, xsd:gYearMonth and xsd:gYear. */
#pragma once

#include "scan/terms/types.h"

typedef struct {
    int32_t year;
    uint32_t nanoseconds;
    int16_t zone; /* minutes east */
    uint8_t month, day, hour, minute, second;
    uint8_t zone_size; /* of its text, which is the end of the whole; 0 if it has none */
} moment;

/* Takes only what XML Schema allows. Parts that the type lacks are those of its first instant. */
bool moment_parse(ld_span text, term_type type, moment *time);
/* Takes a whole date and time where the type has less, as DBpedia often spells its dates and years.
 */
bool moment_parse_overlong(ld_span text, term_type type, moment *time);
/* For these two, one without a zone is taken as UTC. */
int64_t moment_seconds(const moment *time);
int moment_compare(const moment *a, const moment *b);
/* False if the order would depend on the zone that only one of them lacks. */
bool moments_are_comparable(const moment *a, const moment *b);
/* Later by so much, in the same zone. The months come first, and a day that the new month lacks
 * becomes its last. */
moment moment_shifted(moment time, int64_t months, int64_t seconds, int32_t nanoseconds);
