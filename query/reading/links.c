#include "base/text.h"
#include "query/names/bearers.h"
#include "query/names/labels.h"
#include "query/reading/reader.h"

enum {
    BEARERS_TRIED = 2,
    MANY_NAMESAKES = 500,
    MOST_NAMESAKES = 2000,
    STATEMENTS_READ = 500,
    PLACE_PROPERTIES = 3,
    SAMPLED_ROWS = 6,
    NEGLIGIBLE_SHARE = 20, /* one match in so many */
};

static uint64_t rows_named_with(session *access, ld_span name) {
    typed_words typed = words_of(access, name, WORDS_PLAIN);
    backend_request request = {
        .match = {words_in_scope(access, typed.words, typed.count, TREE_IN_NAME), 0},
        .count_exactly = true};
    cache_value known = {0};
    if (session_recall(access, CACHED_NAME_COUNT, name, &known))
        return known.number;
    known.number = session_search(access, &request).total;
    return session_remember(access, CACHED_NAME_COUNT, name, known).number;
}

/* Words find every name that has them: "Vienna" is also in "Vienna, Virginia". The one whose whole
 * name they are is meant if it accounts for most of the matches, or if the others are a crowd. */
static name_link link_by_name(reader *self, const tree_node *rows, const char *property,
                              ld_span name, tree_set bearers) {
    trial exact = {0};
    for (size_t i = 0; !exact.count && i < MIN(bearers.count, (size_t)BEARERS_TRIED); i++)
        exact = try_clause(self, rows, "(%s:%s)", property, node_in_clause(self, bearers.items[i]));
    uint64_t namesakes = rows_named_with(self->access, name);
    if (namesakes > (exact.count ? MANY_NAMESAKES : MOST_NAMESAKES) ||
        exact.count > BACKEND_EXACT_TOTAL)
        return (name_link){exact, true};
    self->lookups += namesakes;
    trial by_words = try_clause(self, rows, "(%s:%s)", property, name.data);
    bool is_narrower = exact.count != by_words.count && 2 * exact.count >= by_words.count;
    return (name_link){is_narrower ? exact : by_words, exact.count > 0};
}

name_link link_by(reader *self, const tree_node *rows, const char *property, size_t first,
                  size_t end) {
    return link_by_name(self, rows, property, sentence_text(self->access, &self->words, first, end),
                        bearers_mentioned(self, first, end));
}

trial link_to_name(reader *self, const tree_node *rows, ld_span name) {
    return link_by_name(self, rows, "links", name, bearers_of(self->access, name)).clause;
}

typedef struct {
    ld_span property;
    span_list nodes;
} linked_group;

trial link_from(reader *self, const tree_node *rows, size_t first, size_t end) {
    session *access = self->access;
    tree_set bearers = bearers_mentioned(self, first, end);
    backend_rows *row = session_name_rows(access);
    if (!bearers.count || !row->find(row, bearers.items[0]))
        return (trial){0};
    struct {
        linked_group *items;
        size_t count, capacity;
    } groups = {0};
    row_statement next;
    for (size_t i = 0; i < STATEMENTS_READ && row->next(row, &next); i++) {
        if (next.object.is_literal || next.property.role != LD_ROLE_OTHER)
            continue;
        if (!groups.count ||
            !ld_span_equal(groups.items[groups.count - 1].property, next.property.text))
            *LIST_PUSH(access->arena, &groups) =
                (linked_group){.property = ld_arena_copy(access->arena, next.property.text)};
        span_list_add(&groups.items[groups.count - 1].nodes, access->arena,
                      ld_arena_copy(access->arena, row->node(row, next.node)));
    }
    const linked_group *best = NULL;
    uint64_t most = 0;
    for (size_t i = 0; i < groups.count; i++) {
        const tree_node *linked = session_these(access, span_list_items(&groups.items[i].nodes));
        backend_request request = {
            .match = {SESSION_COMBINE(access, TREE_AND, linked, rows), ROW_NEVER_A_HIT}};
        uint64_t count = session_search(access, &request).total;
        best = count > most ? &groups.items[i] : best;
        most = MAX(most, count);
    }
    return best ? try_clause(self, rows, "(^%s:%s)", property_in_clause(self, best->property),
                             node_in_clause(self, bearers.items[0]))
                : (trial){0};
}

const char *property_between(reader *self, tree_set subjects, tree_set objects) {
    backend_rows *row = session_name_rows(self->access);
    if (!subjects.count || !objects.count || !row->find(row, subjects.items[0]))
        return NULL;
    row_statement next;
    for (size_t i = 0; i < STATEMENTS_READ && row->next(row, &next); i++)
        if (!next.object.is_literal && ld_span_equal(row->node(row, next.node), objects.items[0]))
            return property_in_clause(self, ld_arena_copy(self->access->arena, next.property.text));
    return NULL;
}

static ld_span property_with_value(session *access, backend_ref place, ld_span text) {
    backend_rows *row = session_name_rows(access);
    row->open(row, place);
    row_statement next;
    for (size_t i = 0;
         i < STATEMENTS_READ && row->next(row, &next) && next.property.flavour == ROW_STATED; i++)
        if (next.object.is_literal && next.property.role == LD_ROLE_OTHER &&
            ld_span_is_word(next.object.text, text.data))
            return ld_arena_copy(access->arena, next.property.text);
    return LD_SPAN("");
}

trial link_by_value(reader *self, const tree_node *rows, ld_span text) {
    session *access = self->access;
    typed_words typed = words_of(access, text, WORDS_PLAIN);
    const tree_node *worded = words_in_scope(access, typed.words, typed.count, TREE_IN_ANY_VALUE);
    backend_request request = {
        .match = {SESSION_COMBINE(access, TREE_AND, rows, worded), ROW_NEVER_A_HIT},
        .limit = SAMPLED_ROWS};
    backend_result sample = session_search(access, &request);
    for (size_t i = 0; i < sample.hit_count; i++) {
        ld_span property = property_with_value(access, sample.hits[i].row, text);
        if (!property.size)
            continue;
        trial found =
            try_clause(self, rows, "(%s:%s)", property_in_clause(self, property), text.data);
        return 2 * found.count >= sample.total ? found : (trial){0};
    }
    return (trial){0};
}

typedef struct {
    session *access;
    span_list found;
} property_list;

static bool add_property(void *context, ld_span property, G_GNUC_UNUSED uint64_t links) {
    property_list *list = context;
    span_list_add(&list->found, list->access->arena, ld_arena_copy(list->access->arena, property));
    return true;
}

trial link_by_place(reader *self, const tree_node *rows, size_t first, size_t end) {
    session *access = self->access;
    span_list names = {0};
    add_names_in_use(self, lexicon_place_properties, &names);
    tree_set bearers = bearers_mentioned(self, first, end);
    property_list inward = {.access = access};
    if (!bearers.count || access->failed)
        return (trial){0};
    access->failed = !access->data->link_counts(access->data, bearers.items[0], add_property,
                                                &inward, &access->error);
    tree_set linking = span_list_sorted(&inward.found);
    const char *place = node_in_clause(self, bearers.items[0]);
    g_auto(ld_buf) ways = {0};
    const tree_node *others = rows;
    size_t count = 0;
    uint64_t total = 0;
    const char *last_name = NULL;
    for (size_t i = 0; i < names.count && count < PLACE_PROPERTIES; i++) {
        tree_set properties = path_properties(access, path_named(access, names.items[i], NULL));
        bool leads_there = false;
        for (size_t at = 0; at < properties.count; at++)
            leads_there |= sorted_set_has(linking, properties.items[at]);
        trial way = leads_there ? try_clause(self, others, "(%s:%s)", names.items[i].data, place)
                                : (trial){0};
        if (way.count * NEGLIGIBLE_SHARE <= total)
            continue;
        total += way.count;
        last_name = names.items[i].data;
        others = SESSION_COMBINE(access, TREE_AND, others, session_not(access, way.tree));
        ld_buf_printf(&ways, "%s%s", count++ ? " OR " : "", way.text.data);
    }
    if (!count)
        return (trial){0};
    return count > 1 ? try_clause(self, rows, "(%s)", ld_buf_text(&ways))
                     : link_by(self, rows, last_name, first, end).clause;
}
