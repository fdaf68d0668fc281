/* The clauses `is:`, `ns:` and `uses:`. */
#include "base/text.h"
#include "query/vocabulary/prefixes.h"
#include "query/vocabulary/search.h"
#include "query/vocabulary/sources.h"
#include "query/vocabulary/usage.h"

typedef enum {
    ASKS_OTHER,
    ASKS_CLASS,
    ASKS_PROPERTY,
    ASKS_ONTOLOGY,
    ASKS_NAMESPACE,
    ASKS_USE,
} question;

static question question_of(resolution *self, const syntax_node *clause) {
    bool is_words = clause->test == TEST_WORDS;
    if (name_is(clause->property, "is") && is_words)
        return ld_span_is_word(clause->text, "class")      ? ASKS_CLASS
               : ld_span_is_word(clause->text, "property") ? ASKS_PROPERTY
               : ld_span_is_word(clause->text, "ontology") ? ASKS_ONTOLOGY
                                                           : ASKS_OTHER;
    if (!is_words && clause->test != TEST_IRI)
        return ASKS_OTHER;
    if (name_is(clause->property, "ns"))
        return ASKS_NAMESPACE;
    if (self->kind == SEARCH_DOCUMENTS && name_is(clause->property, "type"))
        return ASKS_USE;
    /* The data may have its own `uses`. */
    bool is_use = name_is(clause->property, "uses") &&
                  (!is_words || self->kind == SEARCH_DOCUMENTS ||
                   !properties_named(self->entities, clause->property.text).count);
    return is_use ? ASKS_USE : ASKS_OTHER;
}

/* A bit for each question. Joins are about entities, and so is a search that leaves terms out. */
static unsigned questions_in(resolution *self, const syntax_node *node) {
    if (node->kind == SYNTAX_CLAUSE)
        return 1U << question_of(self, node);
    unsigned asked = 0;
    for (const syntax_node *child = node->first_child; child; child = child->next)
        asked |= questions_in(self, child);
    return node->kind == SYNTAX_NOT ? asked & ~(1U << ASKS_CLASS | 1U << ASKS_PROPERTY) : asked;
}

search_kind vocabulary_kind(resolution *self, const syntax_node *root) {
    unsigned asked = root ? questions_in(self, root) : 0;
    search_kind given = self->request->kind;
    bool for_terms = given == SEARCH_TERMS || asked & (1U << ASKS_CLASS | 1U << ASKS_PROPERTY);
    bool for_documents = given == SEARCH_DOCUMENTS ||
                         asked & (1U << ASKS_ONTOLOGY | 1U << ASKS_USE) ||
                         (!for_terms && asked & 1U << ASKS_NAMESPACE);
    if (for_terms && for_documents)
        session_fail(self->entities, LD_USAGE,
                     "the query asks for both terms (is:class, is:property) and documents (uses:, "
                     "is:ontology); ask for one kind");
    if (for_documents && (self->request->about || self->request->sort))
        session_fail(self->entities, LD_USAGE, "%s: it does not apply to documents",
                     self->request->about ? "about" : "sort");
    return for_documents ? SEARCH_DOCUMENTS : for_terms ? SEARCH_TERMS : SEARCH_ENTITIES;
}

/* A namespace is often typed without its last character. */
static tree_set namespaces_of(resolution *self, const syntax_node *clause,
                              search_reading *reading) {
    session *access = self->entities;
    ld_span name = clause->text;
    name.size -= ld_span_ends(name, LD_SPAN(":"));
    const ld_prefix *prefix = ld_prefix_named(session_prefixes(access), name);
    ld_span iri = prefix ? prefix->iri : clause->iri;
    span_list all = {0};
    static const char *const endings[] = {"", "#", "/"};
    for (size_t i = 0; iri.size && i < G_N_ELEMENTS(endings); i++)
        span_list_add_all(
            &all, access->arena,
            spellings_of(access, session_printf(access, "%.*s%s", LD_SPAN_ARGS(iri), endings[i])));
    reading->note =
        iri.size ? session_printf(access, "The namespace %.*s", LD_SPAN_ARGS(iri))
                 : session_printf(access, "No prefix is called \"%.*s\"; give the namespace's IRI.",
                                  LD_SPAN_ARGS(name));
    return span_list_items(&all);
}

typedef struct {
    session *access;
    ld_span name_space;
    span_list found;
} member_search;

static bool add_member(void *context, ld_span term, G_GNUC_UNUSED backend_ref row) {
    member_search *search = context;
    ld_arena *arena = search->access->arena;
    if (ld_span_equal(ld_iri_namespace(term), search->name_space))
        span_list_add(&search->found, arena, ld_arena_copy(arena, term));
    return ld_span_starts(term, search->name_space) && session_count_node(search->access);
}

static const tree_node *terms_within(session *access, tree_set namespaces) {
    member_search search = {.access = access};
    backend_match terms = {session_flag(access, ROW_IS_CLASS | ROW_IS_PROPERTY), 0};
    for (size_t i = 0; i < namespaces.count; i++) {
        search.name_space = namespaces.items[i];
        session_each_after(access, terms, search.name_space, add_member, &search);
    }
    return session_these(access, span_list_items(&search.found));
}

static const tree_node *namespace_clause(resolution *self, const syntax_node *clause,
                                         search_reading *reading) {
    tree_set namespaces = namespaces_of(self, clause, reading);
    if (self->kind != SEARCH_DOCUMENTS)
        return terms_within(self->access, namespaces);
    span_list facts = {0};
    usage_add_properties(self->access, DOCUMENT_NAMESPACE, namespaces, &facts);
    if (!self->is_hidden)
        span_list_add_all(&self->asked_namespaces, self->access->arena, span_list_items(&facts));
    return session_has(self->access, span_list_items(&facts));
}

static const tree_node *use_clause(resolution *self, const syntax_node *clause,
                                   search_reading *reading) {
    session *access = self->entities;
    tree_set classes, properties;
    if (clause->test == TEST_IRI) {
        classes = properties = spellings_of(access, clause->iri);
        reading->note =
            session_printf(access, "Documents that use %.*s", LD_SPAN_ARGS(clause->iri));
    } else {
        reading->classes = classes = classes_named(access, clause->text, false);
        reading->class_count = classes.count;
        reading->classes.count = MIN(classes.count, (size_t)SEARCH_DEFAULT_LIMIT);
        reading->properties = properties = properties_named(access, clause->text);
        if (!classes.count && !properties.count)
            reading->note =
                session_printf(access, "No class or property in use is called \"%.*s\".",
                               LD_SPAN_ARGS(clause->text));
    }
    span_list facts = {0};
    usage_add_properties(access, DOCUMENT_CLASS, classes, &facts);
    usage_add_properties(access, DOCUMENT_PROPERTY, properties, &facts);
    if (!self->is_hidden)
        span_list_add_all(&self->asked_uses, access->arena, span_list_items(&facts));
    return session_has(self->access, span_list_items(&facts));
}

const tree_node *documents_mentioning(resolution *self, ld_span iri) {
    session *access = self->entities;
    tree_set terms = spellings_of(access, iri);
    span_list facts = {0};
    static const document_fact kinds[] = {DOCUMENT_CLASS, DOCUMENT_PROPERTY, DOCUMENT_DEFINES,
                                          DOCUMENT_NAMESPACE};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        usage_add_properties(access, kinds[i], terms, &facts);
    tree_node *itself = session_these(access, sources_shown_as(access, self->request, iri));
    itself->weight = self->is_hidden ? 0 : OWN_IRI_WEIGHT;
    return SESSION_COMBINE(access, TREE_BEST, itself, session_has(access, span_list_items(&facts)));
}

const tree_node *vocabulary_clause(resolution *self, const syntax_node *clause,
                                   search_reading *reading) {
    question asked = question_of(self, clause);
    bool for_documents = self->kind == SEARCH_DOCUMENTS;
    if (asked == ASKS_NAMESPACE && self->kind != SEARCH_ENTITIES)
        return namespace_clause(self, clause, reading);
    if (for_documents && asked == ASKS_USE)
        return use_clause(self, clause, reading);
    if (for_documents && asked == ASKS_ONTOLOGY) {
        reading->note = LD_SPAN("Documents that mostly define terms.");
        return documents_ontologies(self);
    }
    if (!for_documents && (asked == ASKS_CLASS || asked == ASKS_PROPERTY)) {
        reading->note = asked == ASKS_CLASS ? LD_SPAN("Classes.") : LD_SPAN("Properties.");
        uint8_t flag = asked == ASKS_CLASS ? ROW_IS_CLASS : ROW_IS_PROPERTY;
        if (!self->is_hidden && !self->is_alternative)
            self->term_flag = flag;
        return session_flag(self->access, flag);
    }
    if (!for_documents || name_is(clause->property, "site") || name_is(clause->property, "source"))
        return NULL;
    session_fail(self->entities, LD_USAGE,
                 "\"%.*s\" does not apply to documents, which take words, ns:, uses:, site:, "
                 "source: and is:ontology",
                 LD_SPAN_ARGS(clause->written));
    return tree_new(self->access->arena, TREE_NONE);
}
