#include "base/text.h"
#include "query/record/record.h"
#include "query/vocabulary/wording.h"

enum {
    /* Each language has two places: its own tag, then its variants. */
    ORDER_ALL_LANGUAGES = 2 * LABEL_MAX_LANGUAGES,
    ORDER_ENGLISH,
    ORDER_UNTAGGED = ORDER_ENGLISH + 2,
    ORDER_OTHER,
    ORDER_COUNT,
};

static bool is_language_tag(ld_span tag) {
    for (size_t i = 0; i < tag.size; i++)
        if (!g_ascii_isalnum(tag.data[i]) && tag.data[i] != '-' && tag.data[i] != '_')
            return false;
    return tag.size && tag.size < LABEL_MAX_TAG_BYTES && g_ascii_isalpha(tag.data[0]);
}

static void insert_language(label_languages *languages, double *weights, ld_span tag,
                            double weight) {
    size_t at = languages->count;
    while (at && weights[at - 1] < weight)
        at--;
    if (at == LABEL_MAX_LANGUAGES)
        return;
    languages->count = MIN(languages->count + 1, (size_t)LABEL_MAX_LANGUAGES);
    size_t after = languages->count - 1 - at;
    memmove(languages->tags + at + 1, languages->tags + at, after * sizeof languages->tags[0]);
    memmove(weights + at + 1, weights + at, after * sizeof *weights);
    weights[at] = weight;
    memset(languages->tags[at], 0, LABEL_MAX_TAG_BYTES);
    for (size_t i = 0; i < tag.size; i++)
        languages->tags[at][i] = tag.data[i] == '_' ? '-' : g_ascii_tolower(tag.data[i]);
}

bool label_languages_parse(ld_span text, label_languages *languages) {
    *languages = (label_languages){0};
    double weights[LABEL_MAX_LANGUAGES] = {0};
    g_autofree char *copy = ld_span_dup(text);
    char *rest = copy;
    bool all_read = true;
    for (char *item = NULL; (item = strsep(&rest, ","));) {
        ld_span tag = ld_span_trim(ld_span_of(strsep(&item, ";")));
        const char *equals = item ? strchr(item, '=') : NULL;
        double weight = equals ? g_ascii_strtod(equals + 1, NULL) : 1;
        if (!is_language_tag(tag))
            all_read &= ld_span_is_word(tag, "*");
        else if (weight > 0)
            insert_language(languages, weights, tag, weight);
    }
    return all_read;
}

/* 0 for the same tag, 1 for a variant of the same language, or else 2. */
static unsigned language_distance(const char *wanted, ld_span language) {
    size_t at = 0;
    for (; at < language.size && wanted[at] == language.data[at]; at++)
        if (wanted[at] == '-')
            return !ld_span_equal(language, ld_span_of(wanted));
    bool both_end =
        (!wanted[at] || wanted[at] == '-') && (at == language.size || language.data[at] == '-');
    return both_end ? wanted[at] || at < language.size : 2;
}

unsigned label_language_order(const label_languages *languages, ld_span tag) {
    ld_span language = ld_tag_language(tag);
    if (!language.size)
        return ORDER_UNTAGGED;
    for (unsigned i = 0; i < languages->count; i++) {
        unsigned distance = language_distance(languages->tags[i], language);
        if (distance < 2)
            return 2 * i + distance;
    }
    unsigned distance = language_distance("en", language);
    if (distance == 2)
        return ld_span_equal(language, LD_SPAN("mul")) ? ORDER_ALL_LANGUAGES : ORDER_OTHER;
    return languages->count ? ORDER_ENGLISH + distance : distance;
}

bool label_is_foreign(const label_languages *languages, ld_span tag) {
    return label_language_order(languages, tag) == ORDER_OTHER;
}

enum {
    KINDS = LD_ROLE_TYPE + 1, /* a name by path, and then each role */
    ORDERS_OF_A_TIER = ORDER_COUNT * KINDS,
};

/* A title comes after every name, and a look-alike after a standard property that the reader can
 * read. Then the language decides, before the kind of name. */
static unsigned order_of(ld_role role, row_flavour flavour, bool is_standard, unsigned language) {
    unsigned tier = 2 * (role == LD_ROLE_TITLE) + (!is_standard || language == ORDER_OTHER);
    return 1 + tier * ORDERS_OF_A_TIER + language * KINDS + (flavour == ROW_STATED ? role + 1 : 0);
}

static bool can_label(const row_statement *statement) {
    row_symbol property = statement->property;
    return property.role <= LD_ROLE_TITLE && property.role != LD_ROLE_ALT_LABEL &&
           statement->object.is_literal && ld_span_trim(statement->object.text).size &&
           (property.flavour == ROW_STATED ||
            (property.flavour == ROW_COPIED && ld_span_equal(property.text, LD_SPAN(LD_NAME))));
}

bool label_offer(label_choice *choice, const row_statement *statement) {
    row_symbol property = statement->property;
    if (!can_label(statement))
        return false;
    if (choice->property != property.text.data)
        choice->is_standard = ld_models_keys_of(property.text) >> ld_role_key(property.role) & 1;
    choice->property = property.text.data;
    ld_span tag = statement->object.tag;
    bool is_chosen = property.flavour == ROW_COPIED && ld_span_equal(tag, LD_SPAN(LD_CHOSEN_NAME));
    unsigned order = order_of(property.role, property.flavour, choice->is_standard,
                              is_chosen ? 0 : label_language_order(choice->languages, tag));
    if (choice->order && choice->order <= order)
        return false;
    choice->order = order;
    return true;
}

static bool label_is_settled(const label_choice *choice, const row_statement *next,
                             row_flavour flavour) {
    row_symbol property = next->property;
    return property.flavour != flavour ||
           property.role > (flavour == ROW_STATED ? LD_ROLE_TITLE : LD_ROLE_PREF_LABEL) ||
           (choice->order && choice->order <= order_of(property.role, flavour, true, 0));
}

static void read_names(backend_rows *rows, row_flavour flavour, label_choice *choice,
                       ld_buf *label) {
    for (row_statement read;
         rows->next(rows, &read) && !label_is_settled(choice, &read, flavour);) {
        if (label_offer(choice, &read)) {
            label->size = 0;
            ld_buf_put_span(label, read.object.text);
        }
    }
}

static void offer_row(backend_rows *rows, const backend_row *row, label_choice *choice,
                      ld_buf *label) {
    choice->property = NULL;
    read_names(rows, ROW_STATED, choice, label);
    if (row->flags & ROW_HAS_DERIVED_NAMES) {
        rows->seek(rows, row->header->stated_count);
        read_names(rows, ROW_COPIED, choice, label);
    }
}

void label_read(backend_rows *rows, const backend_row *row, const label_languages *languages,
                ld_buf *label) {
    label->size = 0;
    offer_row(rows, row, &(label_choice){.languages = languages}, label);
}

static ld_span telling_part(ld_span iri) {
    LD_MODELS_EACH (path, LD_MODEL_IRI_WORDS) {
        ld_span words = ld_model_term_capture(&path->steps->term, iri);
        if (words.size)
            return words;
    }
    return iri;
}

static void put_words(ld_span node, ld_span telling, ld_buf *out) {
    size_t start = out->size;
    analysis_iri_label(telling, out);
    g_auto(ld_buf) scratch = {0};
    if (out->size == start)
        ld_buf_put_span(out, ld_node_to_iri(node, &scratch));
}

static bool is_lower_case_word(ld_span text) {
    for (size_t i = 0; i < text.size; i++)
        if (!g_ascii_islower(text.data[i]))
            return false;
    return text.size;
}

/* In Desert#habitat the fragment says what kind of thing the page is about. Where the node is
 * described, that is believed only if the path says so too. */
static ld_span without_empty_fragment(ld_span node, bool is_described) {
    const char *hash = ld_node_is_triple(node) ? NULL : memchr(node.data, '#', node.size);
    if (!hash || ld_span_starts(node, LD_SPAN(LD_XSD)))
        return node;
    ld_span page = {node.data, (size_t)(hash - node.data)};
    ld_span fragment = ld_span_from(node, page.size + 1);
    ld_span title = ld_iri_last_part(page);
    if (!title.size || memchr(title.data, '.', title.size))
        return node;
    bool is_kind = g_ascii_isupper(title.data[0]) && is_lower_case_word(fragment) &&
                   (!is_described || fragment.data[fragment.size - 1] == 's' ||
                    memmem(page.data, page.size - title.size, fragment.data, fragment.size));
    return is_kind || ld_models_has_word(LD_MODEL_EMPTY_FRAGMENT, fragment) ? page : node;
}

static bool is_version(ld_span text) {
    return text.size == 3 && g_ascii_isdigit(text.data[0]) && text.data[1] == '.' &&
           g_ascii_isdigit(text.data[2]);
}

void label_put_fallback(ld_span node, ld_buf *out) {
    /* A licence's address ends in its version, as by-sa/4.0/ does. */
    ld_span last = ld_iri_last_part(node);
    if (is_version(last) && !ld_node_is_triple(node)) {
        ld_span name = ld_iri_last_part(ld_iri_namespace(node));
        ld_buf_printf(out, "%.*s %.*s", LD_SPAN_ARGS(name), LD_SPAN_ARGS(last));
        return;
    }
    put_words(node, telling_part(without_empty_fragment(node, false)), out);
}

/* Without a number such as the P108i_ or E22_ that some ontologies give each term. */
static ld_span without_number(ld_span iri) {
    ld_span name = ld_iri_last_part(iri);
    size_t at = 0;
    while (at < MIN(name.size, (size_t)4) && g_ascii_isupper(name.data[at]))
        at++;
    if (!at || at == name.size || !g_ascii_isdigit(name.data[at]))
        return iri;
    while (at < name.size && (g_ascii_isdigit(name.data[at]) || name.data[at] == '.'))
        at++;
    at += at < name.size && g_ascii_islower(name.data[at]);
    if (at + 1 >= name.size || name.data[at] != '_' || !g_ascii_isalpha(name.data[at + 1]))
        return iri;
    return without_number(ld_span_from(name, at + 1));
}

void label_put_term(ld_span iri, ld_buf *out) {
    put_words(iri, ld_node_is_triple(iri) ? iri : without_number(telling_part(iri)), out);
}

ld_span text_within(ld_arena *arena, ld_span text, size_t limit) {
    static const char ellipsis[] = "\u2026";
    if (text.size <= limit)
        return ld_arena_copy(arena, text);
    size_t kept = (size_t)(g_utf8_find_prev_char(text.data, text.data + limit - 2) - text.data);
    char *cut = ld_arena_alloc(arena, kept + sizeof ellipsis);
    memcpy(mempcpy(cut, text.data, kept), ellipsis, sizeof ellipsis);
    return (ld_span){cut, kept + strlen(ellipsis)};
}

/* Of the row that the session's name reader has open, or NULL; empty if it has no label. */
static ld_span stated_label(session *self, const label_languages *languages,
                            const backend_row *row) {
    g_auto(ld_buf) label = {0};
    if (row)
        label_read(session_name_rows(self), row, languages, &label);
    return text_within(self->arena, ld_buf_span(&label), LABEL_MAX_BYTES);
}

static ld_span twin_label(session *self, const label_languages *languages, ld_span node) {
    backend_rows *rows = session_name_rows(self);
    g_auto(ld_buf) twin = {0};
    LD_MODELS_EACH (pair, LD_MODEL_TWIN)
        if (ld_model_rewrite(pair, pair->partner, node, &twin))
            return stated_label(self, languages, rows->find(rows, ld_buf_span(&twin)));
    return LD_SPAN("");
}

ld_span label_best_stated(session *self, const label_languages *languages, tree_set nodes,
                          bool may_be_foreign) {
    backend_rows *rows = session_name_rows(self);
    label_choice choice = {.languages = languages};
    g_auto(ld_buf) label = {0};
    for (size_t i = 0; i < nodes.count; i++) {
        const backend_row *row = rows->find(rows, nodes.items[i]);
        if (row)
            offer_row(rows, row, &choice, &label);
    }
    if (!may_be_foreign && (choice.order - 1) % ORDERS_OF_A_TIER / KINDS == ORDER_OTHER)
        return LD_SPAN("");
    return text_within(self->arena, ld_buf_span(&label), LABEL_MAX_BYTES);
}

static ld_span scratch_label(session *self) {
    return text_within(self->arena, ld_buf_span(&self->scratch), LABEL_MAX_BYTES);
}

ld_span label_from_iri(session *self, ld_span node) {
    self->scratch.size = 0;
    put_words(node, telling_part(without_empty_fragment(node, true)), &self->scratch);
    return scratch_label(self);
}

static ld_span label_from_term(session *self, ld_span iri) {
    self->scratch.size = 0;
    label_put_term(iri, &self->scratch);
    return scratch_label(self);
}

ld_span label_of_nameless(session *self, const label_languages *languages, ld_span node,
                          uint8_t flags) {
    node = ld_arena_copy(self->arena, node);
    bool is_term = flags & (ROW_IS_CLASS | ROW_IS_PROPERTY);
    ld_span label =
        is_term ? twin_label(self, languages, node) : record_borrowed_name(self, languages, node);
    if (label.size)
        return label;
    return is_term ? label_from_term(self, node) : label_from_iri(self, node);
}

static ld_span label_of_open_row(session *self, const label_languages *languages,
                                 const backend_row *row) {
    backend_rows *rows = session_name_rows(self);
    ld_span label = stated_label(self, languages, row);
    return label.size ? label : label_of_nameless(self, languages, rows->subject(rows), row->flags);
}

ld_span label_of_node(session *self, const label_languages *languages, ld_span node) {
    backend_rows *rows = session_name_rows(self);
    const backend_row *row = rows->find(rows, node);
    if (row)
        return label_of_open_row(self, languages, row);
    g_auto(ld_buf) label = {0};
    label_put_fallback(node, &label);
    return text_within(self->arena, ld_buf_span(&label), LABEL_MAX_BYTES);
}

ld_span label_of_row(session *self, const label_languages *languages, backend_ref row) {
    backend_rows *rows = session_name_rows(self);
    return label_of_open_row(self, languages, rows->open(rows, row));
}

static ld_span summary_key(session *self, const label_languages *languages, ld_span iri) {
    if (!languages->count)
        return iri;
    self->scratch.size = 0;
    for (size_t i = 0; i < languages->count; i++)
        ld_buf_put_sized(&self->scratch, ld_span_of(languages->tags[i]));
    ld_buf_put_sized(&self->scratch, iri);
    return ld_buf_span(&self->scratch);
}

term_summary summary_of_term(session *self, const label_languages *languages, ld_span iri) {
    cache_value known = {0};
    if (!session_recall(self, CACHED_TERM, summary_key(self, languages, iri), &known)) {
        iri = ld_arena_copy(self->arena, iri);
        ld_span label = term_own_wording(self, languages, iri).label;
        backend_rows *rows = session_name_rows(self);
        label = label.size ? label : stated_label(self, languages, rows->find(rows, iri));
        label = label.size ? label : twin_label(self, languages, iri);
        uint64_t uses = session_term_count(self, BACKEND_PROPERTIES, iri);
        uses = uses ? uses : session_term_count(self, BACKEND_NODES, iri);
        known.number = uses << 1 | (label.size > 0);
        known.items = tree_set_of(self->arena, label.size ? label : label_from_term(self, iri));
        known = session_remember(self, CACHED_TERM, summary_key(self, languages, iri), known);
    }
    return (term_summary){known.items.items[0], known.number & 1, known.number >> 1};
}
