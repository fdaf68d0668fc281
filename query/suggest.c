#include "query/suggest.h"

#include "base/json.h"
#include "base/text.h"
#include "query/names/bearers.h"
#include "query/names/labels.h"
#include "query/names/vocabulary.h"
#include "query/reading/reading.h"
#include "query/resolve/resolve.h"
#include "query/tuning/rules.h"

enum {
    TERMS_BESIDE_NAMES = 2, /* of each family, outside a clause */
    SHORTEST_TERM_START = 3,
    INNER_PREFIX_WORDS = 2000,
    LINKED_CANDIDATES = 200,
    MOST_READINGS = 3,
    NAMES_TRIED = 4,
    ENDINGS_TRIED = 5,
    SHORTEST_ENDING = 2,
};

typedef struct {
    session access;
    const search_request *request;
    ld_span before;   /* the query up to what is being completed */
    ld_span typed;    /* what is being completed */
    ld_span property; /* whose value it is, or empty */
    bool is_enclosed;
    const tree_node *filter; /* what the completed query's hits must also match */
    suggestion *found;
    size_t count;
} completer;

static const char *last_open_parenthesis(ld_span query) {
    size_t closed = 0;
    for (size_t at = query.size; at-- > 0;) {
        if (query.data[at] == '(' && !closed--)
            return query.data + at;
        closed += query.data[at] == ')';
    }
    return NULL;
}

static ld_span after_last(ld_span text, char byte) {
    const char *found = memrchr(text.data, byte, text.size);
    return found ? ld_span_from(text, (size_t)(found - text.data) + 1) : text;
}

static bool is_operator(completer *self, ld_span token) {
    if (ld_span_equal(token, LD_SPAN("OR")) || ld_span_equal(token, LD_SPAN("AND")) ||
        ld_span_equal(token, LD_SPAN("NOT")))
        return true;
    if (token.size > 1 && (token.data[0] == '-' || ld_span_ends(token, LD_SPAN("\""))))
        return true;
    size_t name = strcspn(token.data, " :<>=");
    return name + 1 < token.size && names_a_clause(&self->access, (ld_span){token.data, name});
}

/* Where the name being typed starts: after the last operator, phrase or clause. */
static ld_span after_operators(completer *self, ld_span text) {
    for (ld_span rest = text; rest.size;) {
        const char *space = memchr(rest.data, ' ', rest.size);
        ld_span token = {rest.data, space ? (size_t)(space - rest.data) : rest.size};
        rest = ld_span_from(rest, token.size + (space != NULL));
        if (!space && ld_span_take(&token, LD_SPAN("-")))
            return token;
        if (space && is_operator(self, token))
            text = rest;
    }
    return text;
}

static void locate(completer *self, ld_span query) {
    const char *open = last_open_parenthesis(query);
    self->is_enclosed = open;
    self->typed = open ? ld_span_from(query, (size_t)(open - query.data) + 1)
                       : after_operators(self, after_last(query, ')'));
    ld_span clause = open ? self->typed : after_last(self->typed, ' ');
    ld_span value = after_last(clause, ':');
    if (value.size < clause.size) {
        ld_span name = {clause.data, clause.size - value.size - 1};
        name = ld_span_trim(name);
        if (ld_span_is_word(name, "type") ||
            (names_a_clause(&self->access, name) && path_named(&self->access, name, NULL))) {
            self->property = name;
            self->typed = value;
        }
    }
    while (ld_span_take(&self->typed, LD_SPAN(" ")) || ld_span_take(&self->typed, LD_SPAN("\"")))
        continue;
    self->before = (ld_span){query.data, (size_t)(self->typed.data - query.data)};
    self->before.size -= ld_span_ends(self->before, LD_SPAN("\""));
}

static bool is_listed(const completer *self, const char *kind, ld_span iri, ld_span text) {
    bool is_entity = strcmp(kind, "entity") == 0;
    for (size_t i = 0; i < self->count; i++) {
        const suggestion *earlier = &self->found[i];
        /* Terms of one name complete to the same clause. */
        if (ld_span_equal(earlier->iri, iri) ||
            (!is_entity && earlier->kind == kind && ld_span_equal(earlier->text, text)))
            return true;
    }
    return false;
}

static char *without_syntax(ld_span text) {
    g_autofree char *words = g_strstrip(g_strdelimit(ld_span_dup(text), "():<>=\"", ' '));
    GString *single = g_string_new(words);
    while (g_string_replace(single, "  ", " ", 0))
        continue;
    return g_string_free(single, false);
}

/* The query as it would be searched for. One that would be refused has no matches. */
static resolution resolved(completer *self, ld_span query) {
    session *access = &self->access;
    search_request *request = LD_ARENA_NEW(access->arena, search_request, 1);
    *request = *self->request;
    request->query = query.data;
    resolution found;
    size_t nodes = access->nodes;
    bool had_failed = access->failed;
    resolve_query(&found, access, request);
    access->nodes = nodes;
    if (!had_failed && access->failed && access->error.status == LD_USAGE) {
        access->failed = false;
        found.tree = tree_new(access->arena, TREE_NONE);
    }
    return found;
}

static bool any_passes(completer *self, const tree_node *tree, uint8_t hidden) {
    session *access = &self->access;
    tree = without_excluded(access, SESSION_COMBINE(access, TREE_AND, tree, self->filter));
    return session_any(access, (backend_match){tree, hidden});
}

/* An unfinished clause is taken to allow any value. */
static bool has_hits(completer *self, ld_span query) {
    g_auto(ld_buf) whole = {0};
    ld_buf_put_span(&whole, query);
    ld_buf_put_text(&whole, ld_span_ends(query, LD_SPAN(":")) ? "*" : "");
    for (size_t i = 0; i < QUERY_MAX_NESTING && last_open_parenthesis(ld_buf_span(&whole)); i++)
        ld_buf_put_byte(&whole, ')');
    resolution found = resolved(self, ld_arena_copy(self->access.arena, ld_buf_span(&whole)));
    if (found.kind == SEARCH_DOCUMENTS)
        return session_any(found.access, (backend_match){found.tree, found.hidden});
    return any_passes(self, found.tree, found.hidden) ||
           any_passes(self, session_these(&self->access, entities_spelt(&self->access, query)), 0);
}

/* `opening` and `closing` go around the name in the completed query. */
static void add(completer *self, const char *kind, ld_span node, ld_span text, const char *opening,
                const char *closing) {
    session *access = &self->access;
    ld_span iri = ld_node_to_iri(node, &access->scratch);
    if (self->count == self->request->limit || is_listed(self, kind, iri, text))
        return;
    g_autofree char *words = *closing ? without_syntax(text) : ld_span_dup(text);
    suggestion next = {.text = ld_arena_copy(access->arena, text),
                       .kind = kind,
                       .iri = ld_arena_copy(access->arena, iri),
                       .query = session_printf(access, "%.*s%s%s%s", LD_SPAN_ARGS(self->before),
                                               opening, words, closing)};
    bool is_plain_name = !self->before.size && !*closing && !strpbrk(words, "():<>=\"");
    if (is_plain_name || has_hits(self, next.query))
        self->found[self->count++] = next;
}

static void add_terms(completer *self, term_family family, size_t most) {
    session *access = &self->access;
    bool is_type = family == TERMS_CLASSES;
    bool is_opened = self->is_enclosed || self->property.size;
    const char *opening = !is_type              ? (is_opened ? "" : "(")
                          : self->property.size ? (self->is_enclosed ? "" : "\"")
                                                : "(type:";
    const char *closing = !is_type ? ":" : *opening == '"' ? "\"" : ")";
    size_t end = self->count + most;
    /* Some will share a name. */
    tree_set terms = terms_completing(access, family, self->typed, 3 * most);
    for (size_t i = 0; i < terms.count && self->count < end; i++)
        add(self, is_type ? "type" : "property", terms.items[i],
            summary_of_term(access, &self->request->languages, terms.items[i]).label, opening,
            closing);
}

static bool is_a_value(completer *self, ld_span node) {
    session *access = &self->access;
    const property_path *path = path_named(access, self->property, NULL);
    /* A chain of links ends as a single one does. */
    path = path && path->kind == PATH_REPEAT ? path->first : path;
    return path && any_passes(self, rows_leading_to(access, path, tree_set_of(access->arena, node)),
                              ROW_NEVER_A_HIT);
}

static void add_entities(completer *self, const tree_node *tree, ld_span name_key, size_t end) {
    session *access = &self->access;
    bool is_value = self->property.size;
    /* A filter may ask for classes, and a value need not pass it itself. */
    const tree_node *among =
        self->request->filter && !is_value
            ? self->filter
            : session_not(access, session_flag(access, ROW_IS_CLASS | ROW_IS_PROPERTY));
    backend_request request = {
        .match = {without_excluded(access, SESSION_COMBINE(access, TREE_AND, tree, among)),
                  ROW_NEVER_A_HIT},
        .limit = is_value ? MAX(end, (size_t)LINKED_CANDIDATES) : end,
        .name_key = name_key,
        .favour = tuning_favour(access)};
    backend_result result = session_search(access, &request);
    backend_rows *rows = session_name_rows(access);
    const char *opening = is_value && !self->is_enclosed ? "\"" : "";
    for (size_t i = 0; i < result.hit_count && self->count < end; i++) {
        rows->open(rows, result.hits[i].row);
        ld_span node = ld_arena_copy(access->arena, rows->subject(rows));
        if (!is_value || is_a_value(self, node))
            add(self, "entity", node,
                label_of_row(access, &self->request->languages, result.hits[i].row), opening,
                is_value && self->is_enclosed ? ")" : opening);
    }
}

/* The rows with a name that starts with the text. `key` gets the text's name key. */
static const tree_node *names_starting(session *access, ld_span text, const typed_words *typed,
                                       ld_span *key) {
    *key = name_key(access, text);
    tree_node *starting = tree_new(access->arena, TREE_NAME);
    starting->text = typed->places[typed->count - 1].end == text.size
                         ? ld_span_of(key->data)
                         : session_printf(access, "%s ", key->data);
    starting->is_prefix = true;
    return starting;
}

/* Those that have its words anywhere in a name; NULL if the last starts too many words. */
static const tree_node *names_holding(session *access, ld_span text, typed_words *typed) {
    size_t last = typed->count - 1;
    if (typed->places[last].end == text.size &&
        !stems_with_prefix(access, typed->folded[last], INNER_PREFIX_WORDS,
                           &typed->words[last].stems))
        return NULL;
    return words_in_scope(access, typed->words, typed->count, TREE_IN_NAME);
}

static void add_names(completer *self, size_t end) {
    session *access = &self->access;
    typed_words typed = words_of(access, self->typed, WORDS_PLAIN);
    if (!typed.count || self->count >= end)
        return;
    ld_span key;
    const tree_node *starting = names_starting(access, self->typed, &typed, &key);
    add_entities(self, starting, key, end);
    const tree_node *holding =
        self->count < end ? names_holding(access, self->typed, &typed) : NULL;
    if (holding)
        add_entities(self, holding, key, end);
}

static void add_reading(completer *self, ld_span words) {
    session *access = &self->access;
    ld_span query =
        session_printf(access, "%.*s%.*s", LD_SPAN_ARGS(self->before), LD_SPAN_ARGS(words));
    resolution typed = resolved(self, query);
    if (typed.kind != SEARCH_ENTITIES)
        return;
    plain_reading reading = read_plain_words(&typed, NULL);
    for (size_t i = 0; i < self->count; i++)
        if (ld_span_equal(self->found[i].read_as, reading.query))
            return;
    if (reading.query.size && !reading.left_out.size && has_hits(self, reading.query))
        self->found[self->count++] =
            (suggestion){words, "reading", LD_SPAN(""), query, reading.query};
}

/* With each of the most prominent names in place of what follows `leading`. */
static void add_readings_of(completer *self, ld_span leading, const tree_node *named, size_t end) {
    session *access = &self->access;
    typed_words typed = words_of(access, ld_span_from(self->typed, leading.size), WORDS_PLAIN);
    backend_request request = {.match = {without_excluded(access, named), ROW_NEVER_A_HIT},
                               .limit = NAMES_TRIED};
    backend_result found = session_search(access, &request);
    for (size_t i = 0; i < found.hit_count && self->count < end; i++) {
        ld_span label = label_of_row(access, &self->request->languages, found.hits[i].row);
        ld_span plain = analysis_unqualified(label);
        g_autofree char *name = without_syntax(plain.size ? plain : label);
        /* It may have been found by another name, or by its qualifier. */
        if (strstr(name_key(access, ld_span_of(name)).data, typed.folded[typed.count - 1].data))
            add_reading(self, session_printf(access, "%.*s%s", LD_SPAN_ARGS(leading), name));
    }
}

static void add_readings_with_names(completer *self, size_t end) {
    session *access = &self->access;
    const char *start = start_of_last_name(access, self->typed);
    if (!start || g_ascii_isdigit(*start))
        return;
    ld_span leading = {self->typed.data, (size_t)(start - self->typed.data)};
    ld_span text = ld_span_from(self->typed, leading.size), key;
    typed_words typed = words_of(access, text, WORDS_PLAIN);
    if (!typed.count)
        return;
    add_readings_of(self, leading, names_starting(access, text, &typed, &key), end);
    const tree_node *holding = self->count < end ? names_holding(access, text, &typed) : NULL;
    if (holding)
        add_readings_of(self, leading, holding, end);
}

/* The words as they stand, and then with their last name or word finished in the likeliest ways. */
static void add_readings(completer *self) {
    session *access = &self->access;
    ld_span last = after_last(self->typed, ' ');
    ld_span leading = {self->typed.data, self->typed.size - last.size};
    size_t end = MIN(self->count + MOST_READINGS, self->request->limit);
    if (!leading.size || self->count == end || !words_ask_for_more(access, self->typed))
        return;
    add_reading(self, ld_arena_copy(access->arena, ld_span_trim(self->typed)));
    if (last.size < SHORTEST_ENDING)
        return;
    size_t without_names = self->count;
    add_readings_with_names(self, end);
    span_list endings =
        self->count > without_names ? (span_list){0} : likely_endings(access, last, ENDINGS_TRIED);
    for (size_t i = 0; i < endings.count && self->count < end; i++)
        add_reading(self, session_printf(access, "%.*s%.*s%s", LD_SPAN_ARGS(leading),
                                         LD_SPAN_ARGS(last), endings.items[i].data));
}

static void complete(completer *self) {
    size_t limit = self->request->limit;
    if (name_is((syntax_name){.text = self->property}, "type")) {
        add_terms(self, TERMS_CLASSES, limit);
    } else if (self->property.size || (self->request->filter && !self->is_enclosed)) {
        add_names(self, limit);
    } else if (self->is_enclosed) {
        add_terms(self, TERMS_PROPERTIES, limit);
        if (self->count)
            return;
        /* No clause after all: the parenthesis is part of a name. */
        self->typed = (ld_span){self->before.data, self->before.size + self->typed.size};
        self->before.size = 0;
        add_names(self, limit);
    } else if (self->typed.size) {
        bool has_terms = self->typed.size >= SHORTEST_TERM_START;
        size_t spare = has_terms ? MIN(limit / 2, 2 * (size_t)TERMS_BESIDE_NAMES) : 0;
        add_names(self, limit - spare);
        add_readings(self);
        size_t share = MAX((limit - self->count) / 2, 1);
        if (has_terms || self->count < limit) {
            add_terms(self, TERMS_CLASSES, share);
            add_terms(self, TERMS_PROPERTIES, share);
        }
        if (spare)
            add_names(self, limit);
    }
}

suggest_answer *suggest_run(query_context *context, backend *data, const search_request *request,
                            ld_error *error) {
    g_autoptr(suggest_answer) answer = g_new0(suggest_answer, 1);
    ld_span query;
    if (!syntax_clean(request->query, &answer->memory, &query, error))
        return NULL;
    completer self = {.request = request,
                      .found = LD_ARENA_NEW(&answer->memory, suggestion, request->limit)};
    session_open(&self.access, context, data, &answer->memory);
    self.filter = request->filter ? resolve_apart(&self.access, request, "filter", request->filter,
                                                  &answer->note)
                                  : tree_new(&answer->memory, TREE_ALL);
    locate(&self, query);
    complete(&self);
    bool answered = session_finish(&self.access, error);
    session_close(&self.access);
    answer->suggestions = self.found;
    answer->count = self.count;
    return answered ? g_steal_pointer(&answer) : NULL;
}

void suggest_answer_free(suggest_answer *answer) {
    ld_arena_free(&answer->memory);
    g_free(answer);
}

void suggest_answer_json(const suggest_answer *answer, ld_buf *out) {
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    ld_json_array(json, "suggestions");
    for (size_t i = 0; i < answer->count; i++) {
        const suggestion *next = &answer->suggestions[i];
        ld_json_object(json, NULL);
        ld_json_span(json, "text", next->text);
        ld_json_text(json, "kind", next->kind);
        ld_json_span(json, "iri", next->iri);
        ld_json_span(json, "query", next->query);
        if (next->read_as.size)
            ld_json_span(json, "read_as", next->read_as);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    if (answer->note.size) {
        ld_json_array(json, "notes");
        ld_json_span(json, NULL, answer->note);
        ld_json_end_array(json);
    }
    ld_json_end_object(json);
}
