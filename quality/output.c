/* The report as JSON. */
#include "quality/quality.h"

static void put_node(ld_json *json, const char *key, ld_span node) {
    g_auto(ld_buf) scratch = {0};
    ld_json_span(json, key, ld_node_to_iri(node, &scratch));
}

static void put_fault(ld_json *json, const quality_fault *fault) {
    const ld_term *value = &fault->value;
    ld_json_span(json, "property", fault->property);
    if (value->is_literal)
        ld_json_span(json, "value", value->text);
    else
        put_node(json, "value", value->text);
    if (value->tag.size && !ld_tag_language(value->tag).size)
        ld_json_span(json, "datatype", value->tag);
}

static void put_parameter(ld_buf *url, const char *name, const char *value) {
    g_autofree char *escaped = value ? g_uri_escape_string(value, NULL, FALSE) : NULL;
    if (value)
        ld_buf_printf(url, "%c%s=%s", memchr(url->data, '?', url->size) ? '&' : '?', name, escaped);
}

static void put_link(ld_json *json, const quality_report *report, const char *route_url,
                     quality_check check, ld_span group) {
    g_auto(ld_buf) url = {0};
    g_auto(ld_buf) scratch = {0};
    g_autofree char *key = group.size ? ld_span_dup(ld_node_to_iri(group, &scratch)) : NULL;
    ld_buf_put_text(&url, route_url);
    put_parameter(&url, "check", quality_check_name(check));
    put_parameter(&url, "group", key);
    put_parameter(&url, "source", report->request.source);
    put_parameter(&url, "lang", report->request.lang);
    put_parameter(&url, "namespace", report->request.name_space);
    ld_json_span(json, "link", ld_buf_span(&url));
}

static void put_count(ld_json *json, const quality_report *report, const char *route_url,
                      quality_check check) {
    const quality_count *count = &report->counts[check];
    ld_json_object(json, NULL);
    ld_json_text(json, "check", quality_check_name(check));
    ld_json_text(json, "title", quality_check_title(check));
    ld_json_int(json, "records", (int64_t)count->records);
    ld_json_int(json, "parts", (int64_t)count->parts);
    put_link(json, report, route_url, check, LD_SPAN(""));
    ld_json_int(json, "group_count", (int64_t)count->group_total);
    ld_json_array(json, "groups");
    for (size_t i = 0; i < count->group_count; i++) {
        const quality_group *group = &count->groups[i];
        ld_json_object(json, NULL);
        put_node(json, "group", group->key);
        ld_json_int(json, "records", (int64_t)group->records);
        put_link(json, report, route_url, check, group->key);
        ld_json_object(json, "example");
        put_node(json, "iri", group->example);
        if (group->fault.property.size)
            put_fault(json, &group->fault);
        ld_json_end_object(json);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    ld_json_end_object(json);
}

static void put_spans(ld_json *json, const char *key, const GArray *spans) {
    ld_json_array(json, key);
    for (guint i = 0; i < spans->len; i++)
        ld_json_span(json, NULL, g_array_index(spans, ld_span, i));
    ld_json_end_array(json);
}

static void put_counts(ld_json *json, const quality_report *report, const char *route_url) {
    ld_json_int(json, "examined", (int64_t)report->examined);
    ld_json_array(json, "checks");
    for (quality_check check = 0; check < QUALITY_CHECK_COUNT; check++)
        if (quality_has_check(report, check))
            put_count(json, report, route_url, check);
    ld_json_end_array(json);
    put_spans(json, "namespaces", report->namespaces);
    put_spans(json, "vocabularies", report->vocabularies);
}

static void put_records(ld_json *json, const quality_report *report) {
    ld_json_int(json, "total", (int64_t)report->total);
    ld_json_array(json, "records");
    for (size_t i = 0; i < report->record_count; i++) {
        const quality_record *record = &report->records[i];
        ld_json_object(json, NULL);
        put_node(json, "iri", record->node);
        ld_json_span(json, "label", record->label);
        if (record->owner.size)
            put_node(json, "part_of", record->owner);
        ld_json_array(json, "faults");
        for (size_t at = 0; at < record->fault_count; at++) {
            ld_json_object(json, NULL);
            put_fault(json, &record->faults[at]);
            ld_json_end_object(json);
        }
        ld_json_end_array(json);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

void quality_json(const quality_report *report, const char *route_url, ld_json *json) {
    ld_json_object(json, NULL);
    if (report->request.check)
        put_records(json, report);
    else
        put_counts(json, report, route_url);
    ld_json_end_object(json);
}
