#include "query/entity/view.h"
#include "searchd/mcp/wording.h"
#include "searchd/reading.h"

enum {
    PART_DEPTH = 3,
    PART_STATEMENTS = 30,
    LINK_PROPERTIES = 10,
    NARROWER = 30,
};

static bool gives_value(const json_t *statement, const json_t *fact) {
    return json_equal(member(statement, "value"), member(fact, "value")) ||
           json_equal(member(statement, "label"), member(fact, "value"));
}

/* The statements that lead to a fact's value, from the entity through its parts. */
typedef struct {
    const json_t *steps[ENTITY_PART_DEPTH + 1];
    size_t count;
} trail;

/* With `by_property`, only a statement of the fact's own property will do. */
static bool find_trail(trail *found, const json_t *holder, const json_t *fact, bool by_property) {
    const json_t *statements = member(holder, "statements");
    size_t depth = found->count;
    for (size_t i = 0; depth < G_N_ELEMENTS(found->steps) && i < json_array_size(statements); i++) {
        const json_t *each = found->steps[depth] = json_array_get(statements, i);
        found->count = depth + 1;
        if ((gives_value(each, fact) &&
             (!by_property || json_equal(member(each, "property"), member(fact, "property")))) ||
            find_trail(found, each, fact, by_property))
            return true;
    }
    found->count = depth;
    return false;
}

/* A heading such as Medium is no property, so the path says how a query reaches the value. */
void word_facts(digest *out, const json_t *facts, const json_t *entity) {
    for (size_t i = 0; i < json_array_size(facts) && !digest_is_full(out); i++) {
        const json_t *fact = json_array_get(facts, i);
        trail found = {0};
        if (!find_trail(&found, entity, fact, true))
            find_trail(&found, entity, fact, false);
        digest_say(out, "- ");
        digest_text(out, member(fact, "property_label"), 200);
        for (size_t step = 0; step < found.count; step++) {
            digest_say(out, step ? "/" : " (");
            digest_iri(out, member(found.steps[step], "property"));
        }
        digest_say(out, found.count ? "): " : ": ");
        digest_value(out, fact);
        if (found.count)
            digest_cite(out, member(found.steps[found.count - 1], "sources"));
        digest_say(out, "\n");
    }
}

static unsigned language_order(const label_languages *languages, const json_t *statement) {
    const char *language = json_string_value(member(statement, "language"));
    g_autofree char *tag = language ? g_strconcat("@", language, NULL) : NULL;
    return tag ? label_language_order(languages, ld_span_of(tag)) : 0;
}

typedef struct {
    digest *out;
    label_languages languages;
    size_t translations; /* that were left out */
    size_t stored;       /* of the entity's own statements that were passed, as `offset` counts */
} lister;

/* The order of the best language among the values of the property that starts at this index. */
static unsigned best_language(const lister *self, const json_t *statements, size_t first) {
    const json_t *property = member(json_array_get(statements, first), "property");
    unsigned best = UINT_MAX;
    for (const json_t *each; (each = json_array_get(statements, first++)) &&
                             json_equal(member(each, "property"), property);)
        if (member(each, "language"))
            best = MIN(best, language_order(&self->languages, each));
    return best;
}

static bool list_statements(lister *self, const json_t *holder, int depth);

static void list_statement(lister *self, const json_t *statement, int depth) {
    digest *out = self->out;
    digest_say(out, "%*s- ", 2 * depth, "");
    digest_term(out, member(statement, "property"), member(statement, "property_label"));
    bool opens = member(statement, "statements") && depth < PART_DEPTH;
    digest_say(out, opens ? ":" : ": ");
    if (!opens)
        digest_value(out, statement);
    digest_cite(out, member(statement, "sources"));
    digest_say(out, "\n");
    if (opens && (!list_statements(self, statement, depth + 1) || member(statement, "more"))) {
        digest_say(out, "%*s  For more, describe ", 2 * depth, "");
        digest_iri(out, member(statement, "value"));
        digest_say(out, "\n");
    }
    const json_t *notes = member(statement, "annotations");
    for (size_t i = 0; i < json_array_size(notes) && depth < PART_DEPTH; i++)
        list_statements(self, json_array_get(notes, i), depth + 1);
}

/* False if some were left for lack of room. */
static bool list_statements(lister *self, const json_t *holder, int depth) {
    const json_t *statements = member(holder, "statements"), *before = NULL;
    unsigned best = 0;
    for (size_t i = 0, shown = 0; i < json_array_size(statements); i++) {
        const json_t *each = json_array_get(statements, i);
        if (!json_equal(member(each, "property"), member(before, "property")))
            best = best_language(self, statements, i);
        before = each;
        if (language_order(&self->languages, each) > best)
            self->translations++;
        else if (digest_is_full(self->out) || (depth && shown++ == PART_STATEMENTS))
            return false;
        else
            list_statement(self, each, depth);
        if (!depth)
            self->stored += MAX(json_array_size(member(each, "sources")),
                                json_array_size(member(each, "graphs")));
    }
    return true;
}

static void word_statements(digest *out, const json_t *entity) {
    lister self = {.out = out, .languages = http_languages(out->request)};
    const char *wanted = json_string_value(member(out->asked, "lang"));
    if (wanted) {
        self.languages = (label_languages){0};
        label_languages_parse(ld_span_of(wanted), &self.languages);
    }
    digest_say(out, json_array_size(member(entity, "statements")) ? "\nStatements:\n" : "");
    size_t next = list_statements(&self, entity, 0)
                      ? (size_t)number_at(entity, "next_offset")
                      : digest_asked_count(out, "offset") + self.stored;
    if (self.translations)
        digest_say(out, "Values in other languages are left out (%zu); lang chooses another.\n",
                   self.translations);
    if (next)
        digest_say(out, "For more statements, call again with offset=%zu.\n", next);
}

static void word_links(digest *out, const json_t *entity) {
    const json_t *counts = member(entity, "link_counts");
    if (!json_array_size(counts))
        return;
    digest_say(out, "\nLinks to it, by property:");
    for (size_t i = 0; i < MIN(json_array_size(counts), LINK_PROPERTIES); i++) {
        const json_t *counted = json_array_get(counts, i);
        digest_say(out, "%s %lld ", i ? "," : "", number_at(counted, "count"));
        digest_term(out, member(counted, "property"), member(counted, "property_label"));
    }
    digest_say(out, "\n");
    /* A search ranks them, takes parts for their records, and gives sources. */
    g_autofree char *query =
        g_strdup_printf("links:<%s>", json_string_value(member(entity, "iri")));
    json_auto_t *answer = digest_ask_more(out, "/search", json_pack("{ss}", "q", query));
    const json_t *hits = member(answer, "hits");
    for (size_t i = 0; i < json_array_size(hits) && out->out->size < DIGEST_BYTES / 2; i++) {
        const json_t *hit = json_array_get(hits, i);
        if (json_equal(member(hit, "iri"), member(entity, "iri")))
            continue;
        digest_say(out, "- ");
        digest_named(out, hit);
        digest_cite(out, member(hit, "sources"));
        digest_say(out, "\n");
    }
    if ((size_t)number_at(answer, "total") > json_array_size(hits))
        digest_say(out, "For the rest, search for %s\n", query);
}

static void word_list(digest *out, const char *heading, const json_t *items, const char *joint) {
    for (size_t i = 0; i < MIN(json_array_size(items), NARROWER) && !digest_is_full(out); i++) {
        digest_say(out, "%s", i ? joint : heading);
        digest_named(out, json_array_get(items, i));
    }
    digest_say(out, "%s",
               json_array_size(items) > NARROWER ? " and more\n"
               : json_array_size(items)          ? "\n"
                                                 : "");
}

void word_entity(digest *out, const json_t *entity) {
    digest_named(out, entity);
    digest_types(out, member(entity, "types"));
    digest_say(out, "\n");
    if (!digest_asked_count(out, "offset")) {
        if (member(entity, "part_of")) {
            digest_say(out, "A part of ");
            digest_named(out, member(entity, "part_of"));
            digest_say(out, "\n");
        }
        word_facts(out, member(entity, "facts"), entity);
        word_list(out, "Broader: ", json_array_get(member(entity, "broader"), 0), " / ");
        word_list(out, "Narrower: ", member(entity, "narrower"), "; ");
        word_links(out, entity);
    }
    word_statements(out, entity);
}
