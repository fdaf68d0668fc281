/* What the matches have to offer: the properties to sort, show or narrow them by, and the languages
 * of their names. It reads an even sample of them, and then looks among the rest for rows that have
 * any property which it has not yet met. */
#include "base/table.h"
#include "query/answer/answer.h"
#include "query/places.h"

#include <stdlib.h>

enum {
    SAMPLED_ROWS = 200,
    SAMPLED_CARDS = 50,
    CARD_HEADINGS = 8,
    PASSED_ROWS = 20000, /* over which the sample is spread */
    READ_STATEMENTS = 1000,
    LATER_ROUNDS = 8,
    LATER_ROWS = 50,
    FACET_VALUE_BYTES = 60,
    LEAST_SHARE = 10, /* a facet serves one row in so many */
};

/* Counts are of the even sample. */
typedef struct {
    uint64_t rows, values, different, amounts, long_texts;
    uint64_t last_row;
    ld_role role;
    bool has_value; /* other than a part, which is nothing to show or choose */
} property_tally;

typedef struct {
    session *access;
    const label_languages *readers;
    backend_rows *rows;
    ld_table properties; /* of property_tally */
    ld_table headings;   /* likewise */
    ld_table values;     /* each property with each of its values */
    ld_table languages;
    ld_buf key;
    uint64_t stride, card_stride, passed, most_passed, read;
    bool is_counted;
} profiler;

/* A row's copies include derived names and measures, under properties of lodeseek's own. */
static bool is_hidden(ld_span property) {
    return ld_span_starts(property, LD_SPAN("urn:lodeseek:"));
}

static bool is_part(session *access, ld_span node) {
    backend_rows *rows = session_name_rows(access);
    const backend_row *row = rows->find(rows, node);
    return row && row->flags & ROW_IS_PART;
}

static void count_value(profiler *self, property_tally *tally, ld_span property, ld_term value) {
    tally->rows += tally->last_row != self->read;
    tally->last_row = self->read;
    tally->values++;
    double amount = 0;
    tally->amounts += value.is_literal && value_of_literal(&value, &amount) != VALUE_NONE;
    tally->long_texts += value.is_literal && value.text.size > FACET_VALUE_BYTES;
    self->key.size = 0;
    ld_buf_put_span(&self->key, property);
    ld_buf_put_span(&self->key, value.text);
    bool *is_known = ld_table_add(&self->values, ld_buf_span(&self->key));
    tally->different += !*is_known;
    *is_known = true;
}

static void read_statement(profiler *self, const row_statement *statement) {
    property_tally *tally = ld_table_add(&self->properties, statement->property.text);
    ld_term value = statement->object;
    if (!value.is_literal)
        value.text = self->rows->node(self->rows, statement->node);
    tally->role = statement->property.role;
    if (!value.is_literal && tally->role >= LD_ROLE_DESCRIPTION &&
        is_part(self->access, value.text))
        return;
    tally->has_value = true;
    if (self->is_counted && tally->role == LD_ROLE_OTHER)
        count_value(self, tally, statement->property.text, value);
    if (value.is_literal && tally->role <= LD_ROLE_TITLE && ld_tag_language(value.tag).size)
        ld_table_add(&self->languages, ld_tag_language(value.tag));
}

static bool is_heading(ld_span label) {
    LD_MODELS_EACH (path, LD_MODEL_FACT)
        if (ld_span_equal(path->label, label))
            return true;
    return false;
}

static bool ends_under_heading(ld_span property) {
    LD_MODELS_EACH (path, LD_MODEL_FACT)
        if (path->label.size &&
            ld_span_equal(path->steps[path->step_count - 1].term.text, property))
            return true;
    return false;
}

/* The headings that the table of models gives a card, such as "Medium", are names in queries too.
 */
static void read_card(profiler *self, ld_span node) {
    fact_list facts = record_card_of(self->access, self->readers, node, CARD_HEADINGS).facts;
    for (const search_fact *fact = facts.items; fact < facts.items + facts.count; fact++) {
        if (!is_heading(fact->property.label))
            continue;
        g_autofree char *name =
            g_ascii_strdown(fact->property.label.data, (gssize)fact->property.label.size);
        count_value(self, ld_table_add(&self->headings, ld_span_of(name)), ld_span_of(name),
                    (ld_term){.text = fact->value, .is_literal = !fact->label.size});
    }
}

static bool read_row(void *context, ld_span subject, backend_ref row) {
    profiler *self = context;
    if (self->passed++ % self->stride)
        return self->passed < self->most_passed;
    bool wants_card = self->read++ % self->card_stride == 0 && self->is_counted;
    ld_model_keys keys = 0;
    self->rows->open(self->rows, row);
    row_statement statement;
    for (size_t i = 0; i < READ_STATEMENTS && self->rows->next(self->rows, &statement) &&
                       statement.property.flavour <= ROW_COPIED;
         i++) {
        read_statement(self, &statement);
        keys |= wants_card ? ld_models_keys_of(statement.property.text) : 0;
    }
    if (keys & LD_MODEL_BIT(FACT))
        read_card(self, ld_arena_copy(self->access->arena, subject));
    return self->passed < self->most_passed;
}

static void read_rows(profiler *self, backend_match match, uint64_t most, uint64_t stride) {
    self->passed = 0;
    self->most_passed = most;
    self->stride = MAX(stride, 1);
    session_each(self->access, match, read_row, self);
}

typedef struct {
    ld_arena *arena;
    span_list iris;
} property_listing;

static bool list_property(void *context, ld_span iri, G_GNUC_UNUSED uint64_t count,
                          G_GNUC_UNUSED ld_buf *skip_to) {
    property_listing *listing = context;
    if (!is_hidden(iri))
        span_list_add(&listing->iris, listing->arena, ld_arena_copy(listing->arena, iri));
    return true;
}

static void find_rare_properties(profiler *self, backend_match match) {
    session *access = self->access;
    property_listing all = {.arena = access->arena};
    session_terms(access, BACKEND_PROPERTIES, LD_SPAN(""), list_property, &all);
    for (size_t round = 0, known = 0;
         round < LATER_ROUNDS && known < ld_table_count(&self->properties); round++) {
        known = ld_table_count(&self->properties);
        span_list unmet = {0};
        for (size_t i = 0; i < all.iris.count; i++)
            if (!ld_table_find(&self->properties, all.iris.items[i]))
                span_list_add(&unmet, access->arena, all.iris.items[i]);
        const tree_node *holders = session_has(access, span_list_items(&unmet));
        read_rows(
            self,
            (backend_match){SESSION_COMBINE(access, TREE_AND, match.tree, holders), match.hidden},
            LATER_ROWS, 1);
    }
}

static bool plays_role(session *access, tree_set roles, ld_span property) {
    for (size_t i = 0; i < roles.count; i++)
        if (sorted_set_has(path_properties(access, path_of_role(access, roles.items[i])), property))
            return true;
    return false;
}

/* A facet helps if many rows have it, and its values either repeat or lie along a scale. */
static bool narrows(const property_tally *tally, uint64_t sampled) {
    bool repeats =
        tally->different * 3 <= tally->values * 2 && tally->long_texts * 4 < tally->values;
    return tally->rows * LEAST_SHARE >= sampled && tally->different > 1 &&
           (repeats || tally->amounts * 2 > tally->values);
}

/* A role, a heading or the map gives these better, or else they tell a reader nothing. */
static bool is_no_facet(session *access, tree_set roles, ld_span property) {
    ld_model_keys keys = LD_MODEL_BIT(LATITUDE) | LD_MODEL_BIT(LONGITUDE) |
                         LD_MODEL_BIT(IDENTIFIER) | LD_MODEL_BIT(VALUE) | LD_MODEL_BIT(TIME_BOUND) |
                         LD_MODEL_BIT(IMAGE) | LD_MODEL_BIT(GEOMETRY) | LD_MODEL_BIT(POINTS);
    return ld_models_keys_of(property) & keys || ends_under_heading(property) ||
           record_is_bookkeeping(access, property) || plays_role(access, roles, property);
}

/* Whether some row that was read could take the path's first step. */
static bool may_start(const profiler *self, const property_path *path) {
    if (path->first)
        return may_start(self, path->first) ||
               (path->kind == PATH_EITHER && may_start(self, path->second));
    for (size_t i = 0; i < path->properties.count; i++)
        if (path->is_inverse || ld_table_find(&self->properties, path->properties.items[i]))
            return true;
    return false;
}

static int compare_properties(const void *first, const void *second) {
    const search_property *a = first, *b = second;
    if (a->sampled != b->sampled)
        return a->sampled > b->sampled ? -1 : 1;
    return ld_span_compare(a->name, b->name);
}

typedef struct {
    search_property *items;
    size_t count;
    ld_table by_name; /* of search_property * */
} property_list;

/* One name may mean several properties, and the commonest speaks for them. */
static void add_property(property_list *list, search_property found) {
    search_property **namesake = ld_table_add(&list->by_name, found.name);
    if (!*namesake)
        *(*namesake = &list->items[list->count++]) = found;
    else if (found.sampled > (*namesake)->sampled)
        **namesake = found;
}

static void list_properties(profiler *self, search_profile *profile) {
    session *access = self->access;
    size_t properties = ld_table_count(&self->properties);
    size_t headings = ld_table_count(&self->headings);
    property_list list = {LD_ARENA_NEW(access->arena, search_property, properties + headings), 0,
                          LD_TABLE_OF(search_property *)};
    for (size_t i = 0; i < properties; i++) {
        const property_tally *tally = ld_table_record_at(&self->properties, i);
        ld_span iri = ld_arena_copy(access->arena, ld_table_text(&self->properties, tally));
        if (!tally->has_value || tally->role == LD_ROLE_TYPE || is_hidden(iri))
            continue;
        bool is_facet =
            narrows(tally, profile->sampled) && !is_no_facet(access, profile->roles, iri);
        add_property(&list, (search_property){property_name_in_query(access, self->readers, iri),
                                              summary_of_term(access, self->readers, iri).label,
                                              tally->rows, is_facet});
    }
    for (size_t i = 0; i < headings; i++) {
        const property_tally *tally = ld_table_record_at(&self->headings, i);
        ld_span name = ld_arena_copy(access->arena, ld_table_text(&self->headings, tally));
        add_property(&list,
                     (search_property){name, name, tally->rows * self->card_stride,
                                       narrows(tally, profile->sampled / self->card_stride)});
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_properties);
    profile->properties = list.items;
    profile->property_count = list.count;
    ld_table_free(&list.by_name);
}

static tree_set roles_in_use(const profiler *self) {
    static const char *const roles[] = {"creator", "date", "place", "subject"};
    span_list used = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        const property_path *path = path_of_role(self->access, ld_span_of(roles[i]));
        if (path && may_start(self, path))
            span_list_add(&used, self->access->arena, ld_span_of(roles[i]));
    }
    return span_list_items(&used);
}

static tree_set languages_met(const profiler *self) {
    ld_arena *arena = self->access->arena;
    span_list tags = {0};
    for (size_t i = 0; i < ld_table_count(&self->languages); i++) {
        const void *record = ld_table_record_at(&self->languages, i);
        span_list_add(&tags, arena, ld_arena_copy(arena, ld_table_text(&self->languages, record)));
    }
    return span_list_sorted(&tags);
}

const search_profile *profile_of(const resolution *query, uint64_t total) {
    session *access = query->access;
    backend_match match = {query->tree, query->hidden};
    profiler self = {.access = access,
                     .readers = &query->request->languages,
                     .headings = LD_TABLE_OF(property_tally),
                     .card_stride = MAX(MIN(total, (uint64_t)SAMPLED_ROWS) / SAMPLED_CARDS, 1),
                     .rows = access->data->rows(access->data),
                     .properties = LD_TABLE_OF(property_tally),
                     .values = LD_TABLE_OF(bool),
                     .languages = LD_TABLE_OF(bool),
                     .is_counted = true};
    read_rows(&self, match, PASSED_ROWS, MIN(total, (uint64_t)PASSED_ROWS) / SAMPLED_ROWS);
    search_profile *profile = LD_ARENA_NEW(access->arena, search_profile, 1);
    profile->sampled = self.read;
    self.is_counted = false;
    if (self.read < total)
        find_rare_properties(&self, match);
    profile->roles = roles_in_use(&self);
    list_properties(&self, profile);
    profile->languages = languages_met(&self);
    match.tree = SESSION_COMBINE(access, TREE_AND, match.tree, places_anywhere(access));
    profile->has_places = session_any(access, match);
    ld_table_free(&self.properties);
    ld_table_free(&self.headings);
    ld_table_free(&self.values);
    ld_table_free(&self.languages);
    ld_buf_free(&self.key);
    return profile;
}
