#include "base/json.h"
#include "query/table/columns.h"

#include <math.h>

static void put_spans(ld_json *json, const char *key, tree_set spans) {
    ld_json_array(json, key);
    for (size_t i = 0; i < spans.count; i++)
        ld_json_span(json, NULL, spans.items[i]);
    ld_json_end_array(json);
}

static void put_name(ld_json *json, search_named named) {
    ld_json_span(json, "iri", named.iri);
    ld_json_span(json, "label", named.label);
}

static void put_named(ld_json *json, const char *key, search_named named) {
    ld_json_object(json, key);
    put_name(json, named);
    ld_json_end_object(json);
}

static void put_named_list(ld_json *json, const char *key, const search_named *list, size_t count) {
    ld_json_array(json, key);
    for (size_t i = 0; i < count; i++)
        put_named(json, NULL, list[i]);
    ld_json_end_array(json);
}

void search_facts_json(ld_json *json, const char *key, const search_fact *facts, size_t count) {
    ld_json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        const search_fact *fact = &facts[i];
        ld_span language = ld_tag_language(fact->tag);
        ld_json_object(json, NULL);
        ld_json_span(json, "property", fact->property.iri);
        ld_json_span(json, "property_label", fact->property.label);
        ld_json_span(json, "value", fact->value);
        if (fact->label.size)
            ld_json_span(json, "label", fact->label);
        if (fact->tag.size)
            ld_json_span(json, language.size ? "language" : "datatype",
                         language.size ? language : fact->tag);
        if (ld_tag_direction(fact->tag).size)
            ld_json_span(json, "direction", ld_tag_direction(fact->tag));
        if (fact->is_inverse)
            ld_json_bool(json, "inverse", true);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_highlights(ld_json *json, const search_hit *hit) {
    ld_json_array(json, "highlights");
    uint32_t bytes = 0;
    int64_t characters = 0;
    for (size_t i = 0; i < hit->highlight_count; i++) {
        const uint32_t ends[] = {hit->highlights[i].start, hit->highlights[i].end};
        ld_json_array(json, NULL);
        for (size_t end = 0; end < G_N_ELEMENTS(ends); end++) {
            characters += g_utf8_strlen(hit->snippet.data + bytes, ends[end] - bytes);
            bytes = ends[end];
            ld_json_int(json, NULL, characters);
        }
        ld_json_end_array(json);
    }
    ld_json_end_array(json);
}

static double rounded(double number) {
    return round(number * 1000) / 1000;
}

static void put_explanation(ld_json *json, const search_hit *hit) {
    ld_json_array(json, "explanation");
    for (size_t i = 0; i < hit->reason_count; i++) {
        ld_json_object(json, NULL);
        ld_json_text(json, "kind", hit->reasons[i].kind);
        ld_json_span(json, "text", hit->reasons[i].text);
        ld_json_number(json, "points", hit->reasons[i].points);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_hit(ld_json *json, const search_hit *hit, const search_answer *answer) {
    ld_json_object(json, NULL);
    put_name(json, (search_named){hit->iri, hit->label});
    if (hit->kind)
        ld_json_text(json, "kind", hit->kind);
    for (size_t i = 0; i < hit->count_count; i++)
        ld_json_int(json, hit->counts[i].name, (int64_t)hit->counts[i].value);
    ld_json_number(json, "score", rounded(hit->score));
    if (answer->is_explained)
        put_explanation(json, hit);
    put_named_list(json, "types", hit->types, hit->type_count);
    if (hit->description.size)
        ld_json_span(json, "description", hit->description);
    if (hit->image.size)
        ld_json_span(json, "image", hit->image);
    if (hit->place.is_known) {
        place_point middle = place_middle(hit->place.box);
        ld_json_object(json, "location");
        ld_json_number(json, "lat", middle.latitude);
        ld_json_number(json, "long", middle.longitude);
        ld_json_end_object(json);
        if (!isnan(hit->place.km))
            ld_json_number(json, "distance_km", rounded(hit->place.km));
    }
    ld_json_span(json, "snippet", hit->snippet);
    put_highlights(json, hit);
    put_spans(json, "sources", (tree_set){hit->sources, hit->source_count});
    search_facts_json(json, "matched", hit->matched, hit->matched_count);
    if (hit->cells)
        columns_json(json, answer->columns, hit->cells);
    if (hit->fact_count)
        search_facts_json(json, "facts", hit->facts, hit->fact_count);
    if (hit->owner.iri.size)
        put_named(json, "owner", hit->owner);
    if (hit->same_as_count)
        put_named_list(json, "same_as", hit->same_as, hit->same_as_count);
    ld_json_end_object(json);
}

static void put_reading(ld_json *json, const search_reading *reading) {
    ld_json_object(json, NULL);
    ld_json_span(json, "clause", reading->clause);
    put_spans(json, "properties", reading->properties);
    if (reading->class_count) {
        put_spans(json, "classes", reading->classes);
        ld_json_int(json, "class_count", (int64_t)reading->class_count);
    }
    if (reading->names_nothing)
        put_spans(json, "suggestions", reading->suggestions);
    if (reading->note.size)
        ld_json_span(json, "note", reading->note);
    if (reading->unread.values) {
        ld_json_object(json, "unread");
        ld_json_int(json, "values", (int64_t)reading->unread.values);
        ld_json_bool(json, "values_exact", reading->unread.is_exact);
        ld_json_span(json, "clause", reading->unread.clause);
        ld_json_end_object(json);
    }
    ld_json_object(json, "labels");
    for (size_t i = 0; i < reading->label_count; i++)
        ld_json_span(json, reading->labels[i].iri.data, reading->labels[i].label);
    ld_json_end_object(json);
    ld_json_end_object(json);
}

static void put_facet(ld_json *json, const search_facet *facet) {
    ld_json_array(json, facet->name.data);
    for (size_t i = 0; i < facet->value_count; i++) {
        ld_json_object(json, NULL);
        ld_json_span(json, "value", facet->values[i].value);
        ld_json_span(json, "label", facet->values[i].label);
        ld_json_int(json, "count", (int64_t)facet->values[i].count);
        ld_json_span(json, "clause", facet->values[i].clause);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_entity(ld_json *json, const search_entity *entity) {
    ld_json_object(json, "entity");
    put_name(json, (search_named){entity->hit->iri, entity->hit->label});
    search_facts_json(json, "facts", entity->facts, entity->fact_count);
    search_facts_json(json, "related", entity->related, entity->related_count);
    ld_json_array(json, "others");
    for (size_t i = 0; i < entity->other_count; i++) {
        ld_json_object(json, NULL);
        put_name(json, entity->others[i].entity);
        if (entity->others[i].type.iri.size)
            put_named(json, "type", entity->others[i].type);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    ld_json_end_object(json);
}

static void put_profile(ld_json *json, const search_profile *profile) {
    ld_json_object(json, "profile");
    ld_json_int(json, "sampled", (int64_t)profile->sampled);
    ld_json_array(json, "properties");
    for (size_t i = 0; i < profile->property_count; i++) {
        const search_property *property = &profile->properties[i];
        ld_json_object(json, NULL);
        ld_json_span(json, "name", property->name);
        ld_json_span(json, "label", property->label);
        ld_json_bool(json, "narrows", property->narrows);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    put_spans(json, "roles", profile->roles);
    put_spans(json, "languages", profile->languages);
    ld_json_bool(json, "has_places", profile->has_places);
    ld_json_end_object(json);
}

static void put_plain_reading(ld_json *json, const search_answer *answer) {
    if (answer->read_as.size)
        ld_json_span(json, "read_as", answer->read_as);
    if (answer->sort.size)
        ld_json_span(json, "sort", answer->sort);
    if (answer->left_out.size)
        ld_json_span(json, "left_out", answer->left_out);
    if (!answer->direct)
        return;
    ld_json_object(json, "answer");
    put_named(json, "entity", answer->direct->entity);
    put_named(json, "property", answer->direct->property);
    search_facts_json(json, "values", answer->direct->values, answer->direct->value_count);
    ld_json_end_object(json);
}

void search_answer_json(const search_answer *answer, ld_buf *out) {
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    ld_json_span(json, "query", answer->query);
    if (answer->kind != SEARCH_ENTITIES)
        ld_json_text(json, "kind", answer->kind == SEARCH_TERMS ? "term" : "document");
    if (answer->relaxed.size)
        ld_json_span(json, "relaxed", answer->relaxed);
    put_plain_reading(json, answer);
    ld_json_int(json, "total", (int64_t)answer->total);
    ld_json_bool(json, "total_exact", answer->total_exact);
    ld_json_number(json, "took_ms", rounded(answer->took_ms));
    ld_json_array(json, "understood");
    for (size_t i = 0; i < answer->understood_count; i++)
        put_reading(json, &answer->understood[i]);
    ld_json_end_array(json);
    if (answer->notes.count)
        put_spans(json, "notes", answer->notes);
    ld_json_array(json, "hits");
    for (size_t i = 0; i < answer->hit_count; i++)
        put_hit(json, &answer->hits[i], answer);
    ld_json_end_array(json);
    if (answer->facet_count) {
        ld_json_object(json, "facets");
        for (size_t i = 0; i < answer->facet_count; i++)
            put_facet(json, &answer->facets[i]);
        ld_json_end_object(json);
    }
    if (answer->entity)
        put_entity(json, answer->entity);
    if (answer->profile)
        put_profile(json, answer->profile);
    ld_json_end_object(json);
}
