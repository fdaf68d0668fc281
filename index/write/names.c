#include "index/write/names.h"

#include "base/text.h"
#include "index/analysis.h"

enum {
    MOST_BORROWED = 4,
    MOST_TURNED = 4,
    LONGEST_TURNED_BYTES = 120,
    MOST_WORDS_IN_HALF = 4,
};

typedef struct {
    const name_properties *properties;
    draft_row *row;
    size_t stated;
    ld_arena *arena;
} namer;

name_properties name_properties_of(atom_table *atoms) {
    return (name_properties){
        atom_of(atoms, LD_SPAN(LD_NAME)), atom_of(atoms, LD_SPAN(LD_OTHER_NAME)),
        atom_of(atoms, LD_SPAN(LD_TURNED_NAME)), atom_of(atoms, LD_SPAN(LD_CHOSEN_NAME))};
}

/* The text must last as long as the row. */
static void add(const namer *self, statement from, const atom *property, ld_span text) {
    self->row->flags |= ROW_HAS_DERIVED_NAMES;
    origin *source = LD_ARENA_NEW(self->arena, origin, 1);
    source->source = from.origin->source;
    *LD_BUF_PUSH(&self->row->statements, statement) =
        (statement){property, from.tag, source, text.data, (uint32_t)text.size, ROW_COPIED, true};
}

static bool is_half_of_name(ld_span text) {
    size_t words = 1;
    for (size_t i = 0; i < text.size; i++) {
        if (g_ascii_isdigit(text.data[i]) || strchr(":;&!?/", text.data[i]))
            return false;
        words += text.data[i] == ' ';
    }
    return text.size && words <= MOST_WORDS_IN_HALF && !g_ascii_islower(text.data[0]);
}

/* Catalogues file Mark Twain as "Twain, Mark", "Twain, Mark, 1835-1910" or "Wells, H. G. (Herbert
 * George)". A name whose comma is in the IRI too, as in Paris,_Texas, is not turned round. */
static bool add_turned(const namer *self, statement name) {
    const char *comma =
        name.size <= LONGEST_TURNED_BYTES ? memchr(name.text, ',', name.size) : NULL;
    if (!comma || memchr(self->row->subject.data, ',', self->row->subject.size))
        return false;
    ld_span family = {name.text, (size_t)(comma - name.text)};
    ld_span given = {comma + 1, 0};
    while (family.size + 1 + given.size < name.size && !strchr(",(", given.data[given.size]))
        given.size++;
    given = ld_span_trim(given);
    if (!is_half_of_name(family) || !is_half_of_name(given))
        return false;
    char *text = ld_arena_alloc(self->arena, given.size + 1 + family.size);
    memcpy(text, given.data, given.size);
    text[given.size] = ' ';
    memcpy(text + given.size + 1, family.data, family.size);
    add(self, name, self->properties->turned_name, (ld_span){text, given.size + 1 + family.size});
    return true;
}

/* Names that a path of one step leads straight to. */
static void find_own(const statement *fact, ld_buf *found) {
    uint32_t rank = RANK_OF_OTHER_NAME;
    LD_MODELS_EACH (path, LD_MODEL_NAME)
        if (path->step_count == 1 &&
            ld_model_term_matches(&path->steps->term, fact->property->text))
            rank = MIN(rank, (uint32_t)(path - ld_models_get(LD_MODEL_NAME).items));
    if (rank < RANK_OF_OTHER_NAME || fact->property->keys & LD_MODEL_BIT(OTHER_NAME))
        *LD_BUF_PUSH(found, found_name) = (found_name){*fact, rank};
}

/* A path of the settings that gives names in no language is meant for every reader. */
static bool suits_every_reader(const found_name *names, size_t count, uint32_t rank) {
    ld_model_paths paths = ld_models_get(LD_MODEL_NAME);
    if (rank >= paths.count || !paths.items[rank].is_from_settings)
        return false;
    for (size_t i = 0; i < count; i++)
        if (names[i].rank == rank && names[i].name.tag &&
            ld_tag_language(names[i].name.tag->text).size)
            return false;
    return true;
}

/* False if they are all other names. */
static bool add_found(const namer *self, const ld_buf *found, bool is_named) {
    const found_name *names = LD_BUF_ITEMS(found, found_name);
    size_t count = LD_BUF_COUNT(found, found_name);
    uint32_t best = RANK_OF_OTHER_NAME;
    for (size_t i = 0; i < count; i++)
        best = MIN(best, names[i].rank);
    if (is_named && best == RANK_OF_HABIT)
        best = RANK_OF_OTHER_NAME;
    bool is_chosen = suits_every_reader(names, count, best);
    for (size_t i = 0; i < count; i++) {
        statement name = names[i].name;
        bool is_best = names[i].rank == best && best != RANK_OF_OTHER_NAME;
        if (is_best && is_chosen)
            name.tag = self->properties->chosen;
        add(self, name, is_best ? self->properties->name : self->properties->other_name,
            ld_span_trim(statement_text(&name)));
        if (is_best && name.property->role == LD_ROLE_OTHER)
            add_turned(self, name);
    }
    return best != RANK_OF_OTHER_NAME;
}

/* An entity that is known only by a code is found by the IRIs that it is the same as. */
static void borrow_from_iris(const namer *self) {
    g_auto(ld_buf) words = {0};
    for (size_t i = 0, borrowed = 0; i < self->stated && borrowed < MOST_BORROWED; i++) {
        statement link = *statements_at(&self->row->statements, i);
        if (link.property->role > LD_ROLE_SAME_AS)
            return;
        if (link.property->role != LD_ROLE_SAME_AS || link.is_literal)
            continue;
        if (!analysis_iri_is_code(self->row->subject))
            return;
        if (analysis_iri_is_code(statement_text(&link)))
            continue;
        words.size = 0;
        analysis_iri_label(statement_text(&link), &words);
        add(self, link, self->properties->other_name,
            ld_arena_copy(self->arena, ld_buf_span(&words)));
        borrowed++;
    }
}

void derive_names(const name_properties *properties, draft_row *row, size_t stated, ld_buf *found,
                  ld_arena *arena) {
    const namer self = {properties, row, stated, arena};
    bool is_named = false;
    size_t turned = 0;
    for (size_t i = 0; i < stated; i++) {
        const statement *fact = statements_at(&row->statements, i);
        if (!fact->is_literal)
            continue;
        if (fact->property->keys & (LD_MODEL_BIT(NAME) | LD_MODEL_BIT(OTHER_NAME)))
            find_own(fact, found);
        ld_role role = fact->property->role;
        is_named |= role <= LD_ROLE_TITLE && role != LD_ROLE_ALT_LABEL;
        if (role <= LD_ROLE_NAME && turned < MOST_TURNED)
            turned += add_turned(&self, *fact);
    }
    statement joined;
    is_named |= add_found(&self, found, is_named);
    if (!is_named && join_name_halves(statements_at(&row->statements, 0), stated, arena, &joined))
        add(&self, joined, properties->name, statement_text(&joined));
    else if (!is_named)
        borrow_from_iris(&self);
    found->size = 0;
}
