/* Putting paths together, and spelling them out. */
#include "query/paths/path.h"

#include "query/names/labels.h"

const property_path *path_copy(session *access, property_path path) {
    property_path *copy = LD_ARENA_NEW(access->arena, property_path, 1);
    *copy = path;
    return copy;
}

const property_path *path_step(session *access, tree_set properties, bool is_inverse) {
    property_path step = {.kind = PATH_STEP, .properties = properties, .is_inverse = is_inverse};
    return properties.count ? path_copy(access, step) : NULL;
}

const property_path *path_sequence(session *access, const property_path *first,
                                   const property_path *second) {
    property_path both = {.kind = PATH_SEQUENCE, .first = first, .second = second};
    return first && second ? path_copy(access, both) : NULL;
}

static bool go_alike(const property_path *first, const property_path *second) {
    return first->kind == PATH_STEP && second->kind == PATH_STEP &&
           first->is_inverse == second->is_inverse && first->stated_only == second->stated_only;
}

/* Single steps are kept first, and become one, so that a back end takes them together. */
const property_path *path_either(session *access, const property_path *first,
                                 const property_path *second) {
    if (!first || !second)
        return first ? first : second;
    if (second->kind == PATH_EITHER && path_is_direct(first))
        return path_either(access, second, first);
    property_path either = {.kind = PATH_EITHER, .first = first, .second = second};
    if (go_alike(first, second)) {
        property_path step = *first;
        step.properties = path_properties(access, &either);
        return path_copy(access, step);
    }
    if (first->kind == PATH_EITHER && path_is_direct(second)) {
        either.first = path_either(access, first->first, second);
        either.second = first->second;
    } else if (path_is_direct(second)) {
        either.first = second;
        either.second = first;
    }
    return path_copy(access, either);
}

static bool has_repeat(const property_path *path) {
    return path &&
           (path->kind == PATH_REPEAT || has_repeat(path->first) || has_repeat(path->second));
}

const property_path *path_repeat(session *access, const property_path *path) {
    if (!path || path->kind == PATH_REPEAT)
        return path;
    if (!has_repeat(path))
        return path_copy(access, (property_path){.kind = PATH_REPEAT, .first = path});
    session_fail(access, LD_USAGE, "a field whose path has a + cannot take another");
    return NULL;
}

const property_path *path_inverse(session *access, const property_path *path) {
    if (!path)
        return NULL;
    property_path inverse = *path;
    bool is_sequence = path->kind == PATH_SEQUENCE;
    inverse.is_inverse = path->kind == PATH_STEP && !path->is_inverse;
    inverse.first = path_inverse(access, is_sequence ? path->second : path->first);
    inverse.second = path_inverse(access, is_sequence ? path->first : path->second);
    return path_copy(access, inverse);
}

static tree_node *linking_to(session *access, ld_span node) {
    tree_node *link = tree_new(access->arena, TREE_LINK);
    link->link.objects = tree_set_of(access->arena, node);
    link->stated_only = true;
    return link;
}

const tree_node *path_filter_rows(session *access, const property_path *filter) {
    tree_node *link = linking_to(access, filter->node);
    const tree_node *rows =
        SESSION_COMBINE(access, TREE_OR, link, session_these(access, link->link.objects));
    return filter->is_negated ? session_not(access, rows) : rows;
}

tree_set path_filter_nodes(session *access, const property_path *filter, tree_set nodes) {
    const tree_node *rows = SESSION_COMBINE(access, TREE_AND, linking_to(access, filter->node),
                                            session_these(access, nodes));
    tree_set linking = session_subjects(access, (backend_match){rows, 0});
    span_list kept = {0};
    for (size_t i = 0; i < nodes.count; i++)
        if (filter->is_negated != (ld_span_equal(nodes.items[i], filter->node) ||
                                   sorted_set_has(linking, nodes.items[i])))
            span_list_add(&kept, access->arena, nodes.items[i]);
    return span_list_items(&kept);
}

uint64_t path_step_statements(session *access, const property_path *step) {
    uint64_t statements = 0;
    for (size_t i = 0; i < step->properties.count; i++)
        statements += session_term_count(access, BACKEND_PROPERTIES, step->properties.items[i]);
    return statements;
}

static void add_properties(ld_arena *arena, const property_path *path, span_list *all) {
    if (!path)
        return;
    span_list_add_all(all, arena, path->properties);
    add_properties(arena, path->first, all);
    add_properties(arena, path->second, all);
}

tree_set path_properties(session *access, const property_path *path) {
    if (path && path->kind == PATH_STEP)
        return path->properties;
    span_list all = {0};
    add_properties(access->arena, path, &all);
    return span_list_sorted(&all);
}

typedef struct {
    session *access;
    const label_languages *languages;
    ld_buf text;
} speller;

static void put_step(speller *self, const property_path *step, bool is_inner) {
    span_list all = {0};
    for (size_t i = 0; i < step->properties.count; i++)
        span_list_add(
            &all, self->access->arena,
            summary_of_term(self->access, self->languages, step->properties.items[i]).label);
    tree_set labels = span_list_sorted(&all);
    bool is_grouped = is_inner && labels.count > 1;
    ld_buf_put_text(&self->text, is_grouped ? "(" : "");
    for (size_t i = 0; i < labels.count; i++)
        ld_buf_printf(&self->text, "%s%s%.*s", i ? " or " : "", step->is_inverse ? "^" : "",
                      LD_SPAN_ARGS(labels.items[i]));
    ld_buf_put_text(&self->text, is_grouped ? ")" : "");
}

static void put_path(speller *self, const property_path *path, path_kind within) {
    if (path->kind == PATH_STEP) {
        put_step(self, path, within != PATH_EITHER);
        return;
    }
    if (path->kind == PATH_FILTER) {
        ld_buf_printf(&self->text, "[%s%s]", path->is_negated ? "not " : "",
                      label_of_node(self->access, self->languages, path->node).data);
        return;
    }
    if (path->kind == PATH_EITHER && path->second->only_reads_parts) {
        put_path(self, path->first, within);
        return;
    }
    bool is_grouped = path->kind != PATH_REPEAT && within != PATH_EITHER && within != path->kind;
    ld_buf_put_text(&self->text, is_grouped ? "(" : "");
    put_path(self, path->first, path->kind);
    if (path->kind == PATH_REPEAT)
        ld_buf_put_byte(&self->text, '+');
    else if (path->kind == PATH_EITHER)
        ld_buf_put_text(&self->text, " or ");
    else if (path->second->kind != PATH_FILTER)
        ld_buf_put_byte(&self->text, '/');
    if (path->second)
        put_path(self, path->second, path->kind);
    ld_buf_put_text(&self->text, is_grouped ? ")" : "");
}

ld_span path_in_words(session *access, const label_languages *languages,
                      const property_path *path) {
    speller self = {.access = access, .languages = languages};
    put_path(&self, path, PATH_EITHER);
    ld_span words = ld_arena_copy(access->arena, ld_buf_span(&self.text));
    ld_buf_free(&self.text);
    return words;
}
