#include "searchd/mcp/wording.h"

enum {
    SHORT_BYTES = 300,
    HIT_VALUES = 5, /* of one column, or that matched */
};

static void word_total(digest *out, const json_t *answer) {
    long long total = number_at(answer, "total");
    bool is_exact = json_is_true(member(answer, "total_exact"));
    digest_say(out, "%s%lld match%s.%s\n", is_exact ? "" : "At least ", total,
               total == 1 ? "" : "es", is_exact ? "" : " Give count=exact to count them all.");
    digest_line(out, "The words had no match, so these are for: ", member(answer, "relaxed"));
    digest_line(out, "Read as: ", member(answer, "read_as"));
    digest_line(out, "Sorted by: ", member(answer, "sort"));
    digest_line(out,
                "These words were not understood, and are left out: ", member(answer, "left_out"));
    const json_t *notes = member(answer, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        digest_line(out, "Note: ", json_array_get(notes, i));
}

/* How a clause was read matters only if it names nothing, or misses values, or if nothing
 * matched for no known reason. */
static void word_clause(digest *out, const json_t *clause, bool is_puzzling) {
    const json_t *nearest = member(clause, "suggestions"), *unread = member(clause, "unread");
    const json_t *properties = member(clause, "properties");
    if ((!is_puzzling && !nearest && !unread) || digest_is_full(out) ||
        (!member(clause, "note") && !json_array_size(properties)))
        return;
    digest_text(out, member(clause, "clause"), SHORT_BYTES);
    digest_say(out, ": ");
    digest_text(out, member(clause, "note"), SHORT_BYTES);
    for (size_t i = 0; !member(clause, "note") && i < MIN(json_array_size(properties), HIT_VALUES);
         i++) {
        digest_say(out, i ? ", " : "This means ");
        digest_iri(out, json_array_get(properties, i));
    }
    for (size_t i = 0; i < json_array_size(nearest); i++) {
        digest_say(out, i ? ", " : " Try: ");
        digest_text(out, json_array_get(nearest, i), SHORT_BYTES);
    }
    digest_say(out, "\n");
    digest_line(out, "Values that could not be compared are found by: ", member(unread, "clause"));
}

static void word_values(digest *out, const json_t *values) {
    for (size_t i = 0; i < MIN(json_array_size(values), HIT_VALUES) && !digest_is_full(out); i++) {
        digest_say(out, "%s", i ? "; " : "");
        digest_value(out, json_array_get(values, i));
    }
    digest_say(out, json_array_size(values) > HIT_VALUES ? " and more\n" : "\n");
}

static void word_hit(digest *out, const json_t *hit) {
    digest_named(out, hit);
    digest_types(out, member(hit, "types"));
    digest_cite(out, member(hit, "sources"));
    if (member(hit, "distance_km"))
        digest_say(out, ", %.1f km away", json_number_value(member(hit, "distance_km")));
    if (member(hit, "owner")) {
        digest_say(out, ", a part of ");
        digest_named(out, member(hit, "owner"));
    }
    const json_t *snippet = member(hit, "snippet"), *matched = member(hit, "matched");
    snippet = json_string_length(snippet) ? snippet : member(hit, "description");
    digest_say(out, "%s", json_string_length(snippet) ? "\n   " : "");
    digest_text(out, snippet, SHORT_BYTES);
    digest_say(out, "\n");
    for (size_t i = 0; i < MIN(json_array_size(matched), HIT_VALUES) && !digest_is_full(out); i++) {
        const json_t *name = member(json_array_get(matched, i), "property_label");
        if (member(member(hit, "columns"), json_string_value(name)))
            continue;
        digest_say(out, "   ");
        digest_text(out, name, SHORT_BYTES);
        digest_say(out, ": ");
        digest_value(out, json_array_get(matched, i));
        digest_say(out, "\n");
    }
    const char *column = NULL;
    json_t *values = NULL;
    json_object_foreach(json_object_get(hit, "columns"), column, values) {
        if (json_array_size(values) && !digest_is_full(out)) {
            digest_say(out, "   %s: ", column);
            word_values(out, values);
        }
    }
}

static void word_term(digest *out, const json_t *hit) {
    digest_term(out, member(hit, "iri"), member(hit, "label"));
    digest_say(out, ", a %s, uses: %lld", json_string_value(member(hit, "kind")),
               number_at(hit, "uses"));
    digest_cite(out, member(hit, "sources"));
    digest_say(out, "%s", member(hit, "description") ? "\n   " : "");
    digest_text(out, member(hit, "description"), SHORT_BYTES);
    digest_say(out, "\n");
}

static void word_hits(digest *out, const json_t *answer, void (*word)(digest *, const json_t *)) {
    const json_t *hits = member(answer, "hits");
    size_t offset = digest_asked_count(out, "offset"), shown = 0;
    digest_say(out, "%s", json_array_size(hits) ? "\n" : "");
    for (; shown < json_array_size(hits) && !digest_is_full(out); shown++) {
        const json_t *hit = json_array_get(hits, shown);
        digest_say(out, "%zu. ", offset + 1);
        /* Hits that are folded into it took their places on the page. */
        offset += 1 + json_array_size(member(hit, "same_as"));
        word(out, hit);
    }
    if (json_array_size(hits) && offset < (size_t)number_at(answer, "total"))
        digest_say(out, "For more, call again with offset=%zu.\n", offset);
}

static void word_facets(digest *out, const json_t *answer) {
    const char *name = NULL;
    json_t *values = NULL;
    json_object_foreach(json_object_get(answer, "facets"), name, values) {
        if (json_array_size(values))
            digest_say(out, "\nMatches by %.100s, each with the clause that selects them:\n", name);
        size_t shown = 0;
        for (; shown < json_array_size(values) && out->out->size < DIGEST_BYTES * 3 / 4; shown++) {
            const json_t *value = json_array_get(values, shown);
            digest_say(out, "- %lld ", number_at(value, "count"));
            digest_text(out, member(value, "label"), SHORT_BYTES);
            digest_line(out, " ", member(value, "clause"));
        }
        if (shown < json_array_size(values))
            digest_say(out, "%zu more do not fit.\n", json_array_size(values) - shown);
    }
}

/* A search gives these facts without their sources, which the entity's own view has. */
static void word_card(digest *out, const char *heading, const json_t *named, const json_t *facts) {
    if (!json_array_size(facts))
        return;
    json_auto_t *entity =
        digest_ask_more(out, "/entity",
                        json_pack("{sO ss si si}", "iri", member(named, "iri"), "format", "json",
                                  "limit", DIGEST_STATEMENTS, "links", 0));
    digest_say(out, "\n%s ", heading);
    digest_named(out, named);
    digest_say(out, ":\n");
    word_facts(out, facts, entity);
}

void word_search(digest *out, const json_t *answer) {
    const json_t *clauses = member(answer, "understood"), *direct = member(answer, "answer");
    word_total(out, answer);
    bool is_puzzling = !number_at(answer, "total");
    for (size_t i = 0; i < json_array_size(clauses); i++)
        is_puzzling &= !member(json_array_get(clauses, i), "suggestions");
    for (size_t i = 0; i < json_array_size(clauses); i++)
        word_clause(out, json_array_get(clauses, i), is_puzzling);
    if (!number_at(answer, "total"))
        digest_say(out, "Try fewer words or clauses. describe shows the paths that an example has, "
                        "find_terms the names of properties, and facets their values.\n");
    word_card(out, "The answer, about", member(direct, "entity"), member(direct, "values"));
    word_card(out, "The likeliest is", member(answer, "entity"),
              member(member(answer, "entity"), "facts"));
    word_facets(out, answer);
    word_hits(out, answer, word_hit);
}

void word_terms(digest *out, const json_t *answer) {
    word_total(out, answer);
    if (!number_at(answer, "total"))
        digest_say(out, "Try another word, or describe an example to see its properties.\n");
    word_hits(out, answer, word_term);
}
