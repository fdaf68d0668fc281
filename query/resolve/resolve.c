/* Words, groups, lone IRIs and `about`. */
#include "query/resolve/resolve.h"

#include "base/text.h"
#include "query/names/forms.h"
#include "query/resolve/identifier.h"
#include "query/tuning/rules.h"
#include "query/vocabulary/prefixes.h"
#include "query/vocabulary/search.h"

typed_words resolve_words(resolution *self, ld_span text, bool is_phrase) {
    typed_words typed = words_of(self->access, text, is_phrase ? WORDS_PLAIN : WORDS_WITH_PREFIXES);
    self->word_count += typed.count;
    if (self->word_count > QUERY_MAX_WORDS)
        session_fail(self->access, LD_USAGE, "the query has more than the limit of %d words",
                     QUERY_MAX_WORDS);
    words_widen(self->access, &typed, !is_phrase);
    return typed;
}

tree_node resolve_word(resolution *self, const tree_word *word) {
    if (!word->stems.count)
        return (tree_node){.kind = TREE_NONE};
    tree_node node = {
        .kind = TREE_WORD, .weight = !self->is_hidden, .words = word, .word_count = 1};
    if (self->kind == SEARCH_DOCUMENTS)
        return node;
    if (self->kind == SEARCH_TERMS) {
        tree_node *own = tree_new(self->access->arena, TREE_WORD);
        *own = node;
        return *terms_or_their_twins(self->access, own,
                                     words_in_scope(self->access, word, 1, TREE_IN_NAME));
    }
    node.properties = properties_in_role(self->access, LD_ROLE_TYPE);
    if (node.properties.count)
        node.link.objects = classes_with_word(self->access, word);
    return node;
}

tree_node resolve_phrase_of(resolution *self, const tree_word *words, size_t count) {
    tree_node node = *words_in_scope(self->access, words, count, TREE_IN_ANY_VALUE);
    node.is_phrase = true;
    node.weight = !self->is_hidden;
    return node;
}

const tree_node *resolve_probe(resolution *self, const tree_node *leaf) {
    if (!self->is_hidden && leaf->kind != TREE_NONE)
        *LIST_PUSH(self->access->arena, &self->probes) = leaf;
    return leaf;
}

tree_node *resolve_any_link(resolution *self, tree_set objects) {
    tree_node *link = tree_new(self->access->arena, objects.count ? TREE_LINK : TREE_NONE);
    link->link.objects = objects;
    return link;
}

static const tree_node *list_term(resolution *self, bare_term term) {
    term.can_drop &= !self->is_alternative;
    self->has_alternatives |= self->is_alternative && !self->is_hidden;
    if (!self->is_hidden)
        *LIST_PUSH(self->access->arena, &self->terms) = term;
    return term.node;
}

static const tree_node *add_term(resolution *self, bare_term term) {
    term.node = tree_new(self->access->arena, TREE_NONE);
    *term.node = term.word_count == 1 ? resolve_word(self, term.words)
                                      : resolve_phrase_of(self, term.words, term.word_count);
    return list_term(self, term);
}

/* The overlapping pairs of one unspaced run stay together, as a phrase. */
static size_t term_size(const typed_words *typed, size_t first) {
    size_t end = first + 1;
    while (end < typed->count && typed->places[end].is_paired &&
           typed->places[end].start < typed->places[end - 1].end)
        end++;
    return end - first;
}

/* Words that are joined to a number, as in ГЭ-1234, may be an identifier of some other shape. */
static bool joins_a_number(ld_span text, const typed_words *typed) {
    bool has_digit = false;
    for (size_t i = 0; typed->count > 1 && i < text.size; i++)
        has_digit |= g_ascii_isdigit(text.data[i]);
    return has_digit && !memchr(text.data, ' ', text.size) && !typed->places[0].is_paired;
}

static const tree_node *resolve_text(resolution *self, ld_span text) {
    identifier code;
    if (identifier_typed(text, &code) && !identifier_has_spaces(&code))
        return list_term(self, identifier_term(self, &code));
    typed_words typed = resolve_words(self, text, false);
    bool is_fixed = joins_a_number(text, &typed);
    const tree_node **nodes = LD_ARENA_NEW(self->access->arena, const tree_node *, typed.count);
    size_t count = 0;
    for (size_t i = 0, size = 0; i < typed.count; i += size) {
        size = term_size(&typed, i);
        uint32_t start = typed.places[i].start;
        /* One character, such as a fraction sign, can give two words. */
        bool stands_apart = (!i || typed.places[i - 1].end <= start) &&
                            (i + size == typed.count ||
                             typed.places[i + size].start >= typed.places[i + size - 1].end);
        bool is_loose = stands_apart && !is_fixed && !typed.is_prefix[i + size - 1];
        bare_term term = {.written = {text.data + start, typed.places[i + size - 1].end - start},
                          .folded = typed.folded[i],
                          .words = &typed.words[i],
                          .word_count = size,
                          .can_respell = is_loose && !typed.places[i].is_paired &&
                                         !strpbrk(typed.folded[i].data, "+#"),
                          .can_drop = is_loose};
        nodes[count++] = add_term(self, term);
    }
    return count ? session_combine(self->access, TREE_AND, nodes, count) : NULL;
}

/* Words after a minus or in a join are no bare terms, so they get their synonyms here. */
static const tree_node *resolve_hidden_text(resolution *self, ld_span text) {
    tree_set wordings = resolve_wordings(self, text);
    if (!wordings.count)
        return resolve_text(self, text);
    const tree_node *any = tree_new(self->access->arena, TREE_NONE);
    size_t word_count = self->word_count;
    for (size_t i = 0; i < wordings.count; i++) {
        self->word_count = word_count;
        const tree_node *next = resolve_text(self, wordings.items[i]);
        any = next ? SESSION_COMBINE(self->access, TREE_OR, any, next) : any;
    }
    return any;
}

static const tree_node *resolve_phrase(resolution *self, ld_span text) {
    identifier code;
    if (identifier_typed(text, &code))
        return list_term(self, identifier_term(self, &code));
    typed_words typed = resolve_words(self, text, true);
    bare_term term = {.written = text, .words = typed.words, .word_count = typed.count};
    return typed.count ? add_term(self, term) : NULL;
}

/* Adds the nodes that the row links to: by every property, or only by those of one role. */
static void add_linked(session *access, ld_span subject, const ld_role *role, span_list *nodes) {
    backend_rows *rows = session_name_rows(access);
    const backend_row *row = rows->find(rows, subject);
    if (!row || (role && !(row->flags & ROW_IS_REDIRECT)))
        return;
    row_statement statement;
    while (rows->next(rows, &statement) && statement.property.flavour <= ROW_COPIED)
        if (!statement.object.is_literal && (!role || statement.property.role == *role) &&
            !(ld_models_keys_of(statement.property.text) & LD_MODEL_BIT(BOOKKEEPING)))
            span_list_add(nodes, access->arena,
                          ld_arena_copy(access->arena, rows->node(rows, statement.node)));
}

/* A redirect page is no hit, so its target stands in for it. */
static const tree_node *resolve_iri(resolution *self, ld_span iri) {
    session *access = self->access;
    tree_set nodes = spellings_of(access, iri);
    span_list subjects = {0};
    span_list_add_all(&subjects, access->arena, nodes);
    add_linked(access, nodes.items[0], &(ld_role){LD_ROLE_REDIRECT}, &subjects);
    tree_node *itself = session_these(access, span_list_items(&subjects));
    if (self->is_joined)
        return itself;
    identifier code;
    const tree_node *cited = identifier_of_iri(iri, &code) ? identifier_by_keys(self, &code)
                                                           : tree_new(access->arena, TREE_NONE);
    itself->weight = self->is_hidden ? 0 : OWN_IRI_WEIGHT;
    return SESSION_COMBINE(access, TREE_BEST, itself, cited,
                           resolve_probe(self, resolve_any_link(self, nodes)));
}

static const tree_node *resolve_children(resolution *self, const syntax_node *node,
                                         tree_kind kind) {
    struct {
        const tree_node **items;
        size_t count, capacity;
    } children = {0};
    bool was_alternative = self->is_alternative;
    self->is_alternative |= kind == TREE_OR;
    for (const syntax_node *child = node->first_child; child; child = child->next) {
        const tree_node *resolved = resolve_node(self, child);
        if (resolved)
            *LIST_PUSH(self->access->arena, &children) = resolved;
    }
    self->is_alternative = was_alternative;
    return children.count ? session_combine(self->access, kind, children.items, children.count)
                          : NULL;
}

static bool is_in_capitals(ld_span text) {
    for (size_t i = 0; i < text.size; i++)
        if (g_ascii_islower(text.data[i]))
            return false;
    return g_ascii_isupper(text.data[0]);
}

/* Words such as EA 24 are found as words, and also as a code that is stored without the space.
 * More of them in capitals, such as SK C 5, are only a code. */
static const tree_node *resolve_sequence(resolution *self, const syntax_node *node) {
    const syntax_node *child = node->first_child;
    while (child && child->kind == SYNTAX_TEXT)
        child = child->next;
    identifier code;
    if (child || !identifier_typed(node->written, &code) || !identifier_has_spaces(&code))
        return resolve_children(self, node, TREE_AND);
    if (code.words > 2 && is_in_capitals(code.bare))
        return list_term(self, identifier_term(self, &code));
    size_t first = self->terms.count;
    const tree_node *words = resolve_children(self, node, TREE_AND);
    for (size_t i = first; is_in_capitals(code.bare) && i < self->terms.count; i++)
        self->terms.items[i].can_drop = self->terms.items[i].can_respell = false;
    return SESSION_COMBINE(self->access, TREE_BEST, words, identifier_by_keys(self, &code));
}

static const tree_node *resolve_negation(resolution *self, const syntax_node *node) {
    bool was_hidden = self->is_hidden;
    self->is_hidden = true;
    const tree_node *child = resolve_node(self, node->first_child);
    self->is_hidden = was_hidden;
    return child ? session_not(self->access, child) : NULL;
}

const tree_node *resolve_node(resolution *self, const syntax_node *node) {
    if (self->access->failed)
        return NULL;
    self->has_operator |= node->kind != SYNTAX_TEXT && node->kind != SYNTAX_AND;
    self->has_filter |= node->kind == SYNTAX_IRI || node->kind == SYNTAX_CLAUSE;
    switch (node->kind) {
    case SYNTAX_AND:
        return resolve_sequence(self, node);
    case SYNTAX_OR:
        return resolve_children(self, node, TREE_OR);
    case SYNTAX_NOT:
        return resolve_negation(self, node);
    case SYNTAX_TEXT:
        if (ld_span_equal(node->text, LD_SPAN("*")))
            return tree_new(self->access->arena, TREE_ALL);
        return (self->is_hidden ? resolve_hidden_text : resolve_text)(self, node->text);
    case SYNTAX_PHRASE:
        return resolve_phrase(self, node->text);
    case SYNTAX_IRI:
        return self->kind == SEARCH_DOCUMENTS ? documents_mentioning(self, node->iri)
                                              : resolve_iri(self, node->iri);
    default:
        return resolve_clause(self, node);
    }
}

static const tree_node *resolve_about(resolution *self, const char *about) {
    session *access = self->access;
    syntax_name name = name_from_text(access, ld_span_of(about));
    if (!name.iri.size && !strchr(about, ':'))
        session_fail(access, LD_USAGE, "about: expected an IRI, not \"%s\"", about);
    tree_set nodes = spellings_of(access, name.iri.size ? name.iri : name.text);
    span_list linked = {0};
    for (size_t i = 0; i < nodes.count; i++)
        add_linked(access, nodes.items[i], NULL, &linked);
    self->has_filter = true;
    const tree_node *neighbours =
        SESSION_COMBINE(access, TREE_OR, resolve_probe(self, resolve_any_link(self, nodes)),
                        session_these(access, span_list_sorted(&linked)));
    return SESSION_COMBINE(access, TREE_AND, neighbours,
                           session_not(access, session_these(access, nodes)));
}

static bool names_property(void *access, ld_span words) {
    return names_a_clause(access, words);
}

const syntax_node *resolve_parse(session *access, ld_span query, ld_error *error) {
    syntax_options options = {session_prefixes(access), names_property, access};
    return syntax_parse(query, &options, access->arena, error);
}

static bool begin(resolution *self, session *access, const search_request *request) {
    *self = (resolution){.access = access, .entities = access, .request = request};
    self->tree = tree_new(access->arena, TREE_NONE);
    if (!syntax_clean(request->query, access->arena, &self->query, &access->error))
        access->failed = true;
    else if (!ld_span_trim(self->query).size && !request->about)
        session_fail(access, LD_USAGE, "the query is empty; * finds everything");
    return !access->failed;
}

static bool choose_kind(resolution *self, const syntax_node *root) {
    self->kind = vocabulary_kind(self, root);
    self->hidden = self->kind == SEARCH_ENTITIES ? ROW_NEVER_A_HIT : 0;
    if (self->kind == SEARCH_DOCUMENTS)
        self->access = session_documents(self->entities);
    return !self->entities->failed;
}

/* A part is no hit, unless the query names its class, and that class is mostly of parts. */
static void admit_parts(resolution *self) {
    session *access = self->access;
    const tree_node *admitted = SESSION_COMBINE(
        access, TREE_OR, self->asked_parts, session_not(access, session_flag(access, ROW_IS_PART)));
    self->tree = SESSION_COMBINE(access, TREE_AND, self->tree, admitted);
    self->hidden &= (uint8_t)~ROW_IS_PART;
}

static void finish(resolution *self, const tree_node *tree) {
    /* A name such as "!!!" has no words to search for. */
    self->tree =
        tree ? tree : session_these(self->access, entities_spelt(self->access, self->query));
    if (self->kind == SEARCH_TERMS)
        self->tree = SESSION_COMBINE(self->access, TREE_AND, self->tree,
                                     session_flag(self->access, ROW_IS_CLASS | ROW_IS_PROPERTY));
    if (self->asked_parts && self->kind == SEARCH_ENTITIES)
        admit_parts(self);
    if (self->request->about) {
        const tree_node *neighbours = resolve_about(self, self->request->about);
        self->tree = ld_span_trim(self->query).size
                         ? SESSION_COMBINE(self->access, TREE_AND, self->tree, neighbours)
                         : neighbours;
    }
    if (self->kind == SEARCH_DOCUMENTS)
        return;
    resolve_synonyms(self);
    self->tree = without_excluded(self->access, self->tree);
}

void resolve_as_text(resolution *self, session *access, const search_request *request) {
    if (begin(self, access, request) && choose_kind(self, NULL))
        finish(self, resolve_text(self, self->query));
}

void resolve_query(resolution *self, session *access, const search_request *request) {
    if (!begin(self, access, request))
        return;
    ld_error error;
    const syntax_node *root = resolve_parse(access, self->query, &error);
    if (root)
        finish(self, choose_kind(self, root) ? resolve_node(self, root) : NULL);
    else if (entities_spelt(access, self->query).count)
        resolve_as_text(self, access, request);
    else
        session_fail(access, error.status, "%s", error.message);
}

static const tree_node *resolve_clauses(resolution *self) {
    session *access = self->entities;
    ld_error error;
    const syntax_node *root = resolve_parse(access, self->query, &error);
    if (!root)
        session_fail(access, error.status, "%s", error.message);
    const tree_node *tree = root ? resolve_node(self, root) : NULL;
    return tree ? tree : tree_new(access->arena, TREE_NONE);
}

const tree_node *resolve_filter(const resolution *query, ld_span clauses) {
    resolution self = {.access = query->access,
                       .entities = query->entities,
                       .kind = query->kind,
                       .request = query->request,
                       .query = clauses,
                       .is_hidden = true};
    return resolve_clauses(&self);
}

const tree_node *resolve_apart(session *access, const search_request *request, const char *origin,
                               const char *clauses, ld_span *doubt) {
    resolution self = {.access = access,
                       .entities = access,
                       .request = request,
                       .is_hidden = true,
                       .takes_no_synonyms = true};
    const tree_node *tree = tree_new(access->arena, TREE_NONE);
    *doubt = LD_SPAN("");
    if (access->failed)
        return tree;
    access->failed = !syntax_clean(clauses, access->arena, &self.query, &access->error);
    tree = access->failed ? tree : resolve_clauses(&self);
    ld_error cause = access->error;
    if (access->failed)
        ld_fail(&access->error, cause.status, "%s: %s", origin, cause.message);
    for (size_t i = 0; i < self.readings.count; i++)
        if (self.readings.items[i].names_nothing)
            *doubt = session_printf(access, "%s: %s", origin, self.readings.items[i].note.data);
    return tree;
}
