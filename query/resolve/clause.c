/* One clause, and the account of how it was read. */
#include "base/text.h"
#include "query/names/labels.h"
#include "query/resolve/resolve.h"
#include "query/vocabulary/search.h"
#include "query/vocabulary/sources.h"

#include <math.h>

enum {
    SUGGESTIONS = 5,
    LISTED_CLASSES = 10,
};

static ld_span words_of_name(session *access, syntax_name name) {
    return name.iri.size ? label_from_iri(access, name.iri) : name.text;
}

static const tree_node *property_clause(resolution *self, const syntax_node *clause,
                                        search_reading *reading) {
    session *access = self->access;
    syntax_name unknown;
    const property_path *path = path_named(access, clause->property.text, &unknown);
    if (!path) {
        reading->names_nothing = true;
        reading->suggestions =
            terms_nearest(access, TERMS_PROPERTIES, words_of_name(access, unknown), SUGGESTIONS);
        reading->note = session_printf(access, "No property in use is called \"%.*s\".",
                                       LD_SPAN_ARGS(unknown.text));
        return tree_new(access->arena, TREE_NONE);
    }
    reading->properties = path_properties(access, path);
    reading->is_path = !path_is_direct(path);
    if (reading->is_path)
        reading->note = session_printf(access, "Follows %s.",
                                       path_in_words(access, &self->request->languages, path).data);
    if (clause->test == TEST_RANGE && self->kind == SEARCH_ENTITIES)
        count_unread(access, clause->property.text, path, reading);
    return resolve_path(self, path, clause);
}

static const tree_node *type_clause(resolution *self, const syntax_node *clause,
                                    search_reading *reading) {
    session *access = self->access;
    bool is_phrase = clause->test == TEST_PHRASE;
    tree_set properties = reading->properties = properties_in_role(access, LD_ROLE_TYPE);
    tree_set named =
        clause->test == TEST_IRI ? spellings_of(access, clause->iri)
        : clause->test == TEST_JOIN
            ? resolve_join(self, clause)
            : classes_for_reader(access, &self->request->languages, clause->text, is_phrase);
    tree_set classes = classes_and_below(access, named);
    reading->classes = (tree_set){named.items, MIN(named.count, (size_t)LISTED_CLASSES)};
    reading->class_count = named.count;
    if (!self->is_hidden && !self->asked_classes.count)
        self->asked_classes = classes;
    const tree_node *tree = session_link(access, properties, classes);
    if (!self->is_hidden && clause->test != TEST_JOIN &&
        classes_hold_parts(access, clause->iri.size ? clause->iri : clause->text, classes))
        self->asked_parts =
            self->asked_parts ? SESSION_COMBINE(access, TREE_OR, self->asked_parts, tree) : tree;
    if (clause->test == TEST_IRI || clause->test == TEST_JOIN)
        return tree;
    /* Some publishers give a type as text. */
    typed_words typed = resolve_words(self, clause->text, is_phrase);
    tree_node *as_text = resolve_literal(self, properties, &typed, is_phrase);
    as_text->weight = 0;
    if (typed.count && session_any(access, (backend_match){as_text, 0}))
        return SESSION_COMBINE(access, TREE_OR, tree, resolve_probe(self, as_text));
    if (!named.count) {
        reading->names_nothing = true;
        reading->suggestions = terms_nearest(access, TERMS_CLASSES, clause->text, SUGGESTIONS);
        reading->note = session_printf(access, "No class in use is called \"%.*s\".",
                                       LD_SPAN_ARGS(clause->text));
    }
    return tree;
}

typedef const tree_node *clause_resolver(resolution *self, const syntax_node *clause,
                                         search_reading *reading);

/* The account is that of the first wording which names something. */
static const tree_node *in_any_wording(resolution *self, const syntax_node *clause,
                                       search_reading *reading, clause_resolver *resolve) {
    ld_arena *arena = self->access->arena;
    bool is_words = clause->test == TEST_WORDS && !clause->is_whole;
    tree_set wordings = is_words ? resolve_wordings(self, clause->text) : (tree_set){0};
    if (!wordings.count)
        return resolve(self, clause, reading);
    const tree_node **ways = LD_ARENA_NEW(arena, const tree_node *, wordings.count);
    size_t word_count = self->word_count;
    for (size_t i = 0; i < wordings.count; i++) {
        syntax_node *reworded = LD_ARENA_NEW(arena, syntax_node, 1);
        *reworded = *clause;
        reworded->text = wordings.items[i];
        if (reworded->text.data != clause->text.data)
            reworded->range = (syntax_range){0};
        search_reading account = {.clause = reading->clause};
        self->word_count = word_count;
        ways[i] = resolve(self, reworded, &account);
        if (!i || (reading->names_nothing && !account.names_nothing))
            *reading = account;
    }
    return session_combine(self->access, TREE_BEST, ways, wordings.count);
}

static const tree_node *worded_type_clause(resolution *self, const syntax_node *clause,
                                           search_reading *reading) {
    return in_any_wording(self, clause, reading, type_clause);
}

static const tree_node *age_clause(resolution *self, const syntax_node *clause,
                                   search_reading *reading) {
    age_groups aged = resolve_age(self, clause->test == TEST_ANY ? ANY_AGE : clause->range.numbers);
    reading->properties = aged.properties;
    value_date day = self->request->as_of;
    reading->note = reading->properties.count
                        ? session_printf(self->access, "Whole years from birth to %04d-%02d-%02d.",
                                         (int)day.year, day.month, day.day)
                        : LD_SPAN("Nothing in this store has a birth date or an age.");
    return aged.all;
}

static const tree_node *site_clause(resolution *self, const syntax_node *clause,
                                    search_reading *reading) {
    ld_span typed = clause->text;
    ld_span_take(&typed, LD_SPAN("*."));
    ld_span url = clause->iri.size
                      ? clause->iri
                      : session_printf(self->access, "http://%.*s", LD_SPAN_ARGS(typed));
    ld_span host = ld_iri_host(url);
    reading->note = session_printf(self->access, "On %.*s or a subdomain.", LD_SPAN_ARGS(host));
    return session_text(self->access, host.size ? TREE_SITE : TREE_NONE, host);
}

static const tree_node *source_clause(resolution *self, const syntax_node *clause,
                                      search_reading *reading) {
    reading->note = LD_SPAN("Has a statement from this source.");
    tree_set sources = sources_shown_as(self->entities, self->request, clause->iri);
    const tree_node **leaves = LD_ARENA_NEW(self->access->arena, const tree_node *, sources.count);
    for (size_t i = 0; i < sources.count; i++)
        leaves[i] = session_text(self->access, TREE_SOURCE, sources.items[i]);
    return session_combine(self->access, TREE_OR, leaves, sources.count);
}

static const tree_node *links_clause(resolution *self, const syntax_node *clause,
                                     search_reading *reading) {
    reading->note = LD_SPAN("Links there by any property.");
    return resolve_value(self, (tree_set){0}, clause);
}

static const tree_node *iri_clause(resolution *self, const syntax_node *clause,
                                   search_reading *reading) {
    reading->note = LD_SPAN("This entity alone.");
    return session_these(self->access, spellings_of(self->access, clause->iri));
}

/* The data may have its own `site` or `source`, so a keyword takes only the values that suit it. */
static bool names_a_node(G_GNUC_UNUSED resolution *self, const syntax_node *clause) {
    return clause->test != TEST_RANGE && clause->test != TEST_ANY && clause->test != TEST_TERM;
}

static bool is_iri(G_GNUC_UNUSED resolution *self, const syntax_node *clause) {
    return clause->test == TEST_IRI;
}

static bool is_words(G_GNUC_UNUSED resolution *self, const syntax_node *clause) {
    return clause->test == TEST_WORDS;
}

static bool is_years(G_GNUC_UNUSED resolution *self, const syntax_node *clause) {
    return clause->test == TEST_ANY || clause->range.numbers.applies;
}

static bool is_host(resolution *self, const syntax_node *clause) {
    ld_span text = clause->text;
    if (clause->test != TEST_WORDS || memchr(text.data, ' ', text.size))
        return clause->test == TEST_IRI;
    return memchr(text.data, '.', text.size) || ld_span_starts(text, LD_SPAN("localhost")) ||
           !properties_named(self->access, clause->property.text).count;
}

static const struct {
    const char *name;
    bool (*suits)(resolution *self, const syntax_node *clause);
    clause_resolver *resolve;
} keywords[] = {
    {"type", names_a_node, worded_type_clause},
    {"age", is_years, age_clause},
    {"site", is_host, site_clause},
    {"source", is_iri, source_clause},
    {"links", names_a_node, links_clause},
    {"iri", is_iri, iri_clause},
    {"any", is_words, resolve_any},
    {"near", suits_near, resolve_near},
    {"box", suits_box, resolve_box},
    {"unread", suits_unread, resolve_unread},
};

/* A keyword means the same at the end of a path: `(author/type:poet)` is `(author:(type:poet))`. */
static const syntax_node *with_keyword_joined(resolution *self, const syntax_node *clause) {
    ld_span leading, last;
    if (!path_name_split(self->access, clause->property.text, &leading, &last))
        return clause;
    syntax_node *join = LD_ARENA_NEW(self->access->arena, syntax_node, 2), *inner = join + 1;
    *join = (syntax_node){.kind = SYNTAX_CLAUSE,
                          .written = clause->written,
                          .first_child = inner,
                          .property.text = leading,
                          .test = TEST_JOIN};
    *inner = *clause;
    inner->property = (syntax_name){.text = last};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (name_is(inner->property, keywords[i].name) && keywords[i].suits(self, inner))
            return join;
    return clause;
}

static bool is_reversed(syntax_range range) {
    return (!range.numbers.applies || range.numbers.low > range.numbers.high) &&
           (!range.times.applies || range.times.low > range.times.high);
}

const tree_node *resolve_clause(resolution *self, const syntax_node *clause) {
    /* Its place is taken first, so that a join is listed before the clauses inside it. */
    size_t place = self->readings.count;
    search_reading reading = {.clause = clause->written};
    *LIST_PUSH(self->access->arena, &self->readings) = reading;
    const tree_node *tree = vocabulary_clause(self, clause, &reading);
    for (size_t i = 0; !tree && i < G_N_ELEMENTS(keywords); i++)
        if (name_is(clause->property, keywords[i].name) && keywords[i].suits(self, clause))
            tree = keywords[i].resolve(self, clause, &reading);
    tree = tree
               ? tree
               : in_any_wording(self, with_keyword_joined(self, clause), &reading, property_clause);
    if (clause->test == TEST_RANGE && is_reversed(clause->range))
        reading.note = LD_SPAN("The range is empty: its lower end must come first.");
    self->readings.items[place] = reading;
    return tree;
}
