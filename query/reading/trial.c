#include "query/names/labels.h"
#include "query/reading/reader.h"

enum {
    MOST_TRIALS = 200,
    MOST_LOOKUPS = 25000, /* of nodes, for all the trials of one question */
};

static const tree_node *tree_of(reader *self, ld_span text) {
    session *access = self->access;
    const tree_node **known = ld_table_add(&self->trees, text);
    if (*known)
        return *known;
    size_t nodes = access->nodes;
    *known = resolve_filter(self->typed, text);
    /* The limits are those of one query, and a mistake here is not the user's. */
    access->nodes = nodes;
    if (access->failed && access->error.status == LD_USAGE) {
        access->failed = false;
        *known = tree_new(access->arena, TREE_NONE);
    }
    return *known;
}

/* Most of a trial's time goes into finding the nodes that its tree lists. */
static size_t lookups_of(const tree_node *tree) {
    size_t total = tree->link.objects.count + tree->subjects.count;
    for (size_t i = 0; i < tree->child_count; i++)
        total += lookups_of(tree->children[i]);
    return total;
}

bool has_tried_enough(const reader *self) {
    return self->trials >= MOST_TRIALS || self->lookups > MOST_LOOKUPS;
}

trial try_clause(reader *self, const tree_node *within, const char *format, ...) {
    session *access = self->access;
    if (access->failed)
        return (trial){LD_SPAN(""), tree_new(access->arena, TREE_NONE), 0};
    self->trials++;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    trial tried = {.text = ld_arena_copy(access->arena, ld_span_of(text))};
    tried.tree = SESSION_COMBINE(access, TREE_AND, within, tree_of(self, tried.text));
    self->lookups += lookups_of(tried.tree);
    backend_request request = {.match = {tried.tree, ROW_NEVER_A_HIT}};
    if (tried.tree->kind != TREE_NONE)
        tried.count = session_search(access, &request).total;
    return tried;
}

/* The rows are listed if they are fewer than the nodes that each later trial would look up. */
const tree_node *rows_of_trial(reader *self, trial tried) {
    if (!tried.count || tried.count > MIN(lookups_of(tried.tree), (size_t)BACKEND_EXACT_TOTAL))
        return tried.tree;
    session *access = self->access;
    return session_these(access,
                         session_subjects(access, (backend_match){tried.tree, ROW_NEVER_A_HIT}));
}

ld_span spans_joined(session *access, const span_list *list, const char *between) {
    g_auto(ld_buf) text = {0};
    for (size_t i = 0; i < list->count; i++)
        ld_buf_printf(&text, "%s%.*s", i ? between : "", LD_SPAN_ARGS(list->items[i]));
    return ld_arena_copy(access->arena, ld_buf_span(&text));
}

bool span_list_has(const span_list *list, ld_span item) {
    for (size_t i = 0; i < list->count; i++)
        if (ld_span_equal(list->items[i], item))
            return true;
    return false;
}

const char *node_in_clause(reader *self, ld_span node) {
    session *access = self->access;
    ld_span iri = ld_arena_copy(access->arena, ld_node_to_iri(node, &access->scratch));
    g_auto(ld_buf) text = {0};
    ld_prefixes_shorten(query_prefixes(access->context), iri, &text);
    return ld_arena_copy(access->arena, ld_buf_span(&text)).data;
}

const char *property_in_clause(reader *self, ld_span property) {
    static const label_languages english = {0};
    ld_span label = summary_of_term(self->access, &english, property).label;
    label = ld_arena_copy(self->access->arena, label);
    syntax_name name = {.text = label};
    bool is_plain = !strpbrk(label.data, "():<>=\"/^+,") &&
                    sorted_set_has(properties_meant(self->access, name), property);
    return is_plain ? label.data : node_in_clause(self, property);
}
