#include "query/record/walk.h"

#include "query/names/vocabulary.h"

enum {
    MOST_READS = 1000,
    MOST_OF_ONE_PROPERTY = 64,
    MOST_STATEMENTS_READ = 20000,
    MOST_ENDS = 32,
    OWNER_DEPTH = 8,
};

record_walk record_walk_of(session *access, const label_languages *languages) {
    return (record_walk){access, languages, MOST_READS};
}

static bool is_chosen(const node_choice *choice, const node_statement *statement) {
    return choice->property.size ? ld_span_equal(choice->property, statement->property)
                                 : !choice->keys || choice->keys & statement->keys;
}

static void keep(session *access, backend_rows *rows, const row_statement *read,
                 node_statement *next, node_statements *found) {
    ld_term object = read->object;
    if (!object.is_literal)
        object.text = rows->node(rows, read->node);
    const node_statement *last = found->count ? &found->items[found->count - 1] : NULL;
    if (last && last->is_claim == next->is_claim && ld_span_equal(last->property, next->property)) {
        if (ld_span_equal(last->object.text, object.text) &&
            ld_span_equal(last->object.tag, object.tag))
            return;
        next->property = last->property;
    } else {
        next->property = ld_arena_copy(access->arena, next->property);
    }
    next->object = (ld_term){ld_arena_copy(access->arena, object.text),
                             ld_arena_copy(access->arena, object.tag), object.is_literal};
    *LIST_PUSH(access->arena, found) = *next;
    found->keys |= next->keys;
}

node_statements walk_read(record_walk *self, ld_span node, node_choice choice) {
    node_statements found = {.node = node, .flags = ROW_IS_PLACEHOLDER};
    backend_rows *rows = session_name_rows(self->access);
    const backend_row *row = self->reads ? rows->find(rows, node) : NULL;
    self->reads -= self->reads > 0;
    if (!row)
        return found;
    found.flags = row->flags;
    if (choice.only_of_part && !(row->flags & ROW_IS_PART))
        return found;
    uint32_t property = UINT32_MAX;
    node_statement next = {0};
    size_t room = 0;
    row_statement read;
    for (size_t left = choice.is_unbounded ? SIZE_MAX : MOST_STATEMENTS_READ;
         left && rows->next(rows, &read); left--) {
        row_flavour flavour = read.property.flavour;
        if (flavour != ROW_STATED && flavour != ROW_CLAIMED)
            continue;
        if (read.property_id != property) {
            next = (node_statement){read.property.text, read.property.role,
                                    ld_models_keys_of(read.property.text),
                                    .is_claim = flavour == ROW_CLAIMED};
            room = choice.is_unbounded ? SIZE_MAX : MOST_OF_ONE_PROPERTY;
            room = is_chosen(&choice, &next) ? found.count + MIN(room, SIZE_MAX - found.count) : 0;
        }
        property = read.property_id;
        if (found.count < room)
            keep(self->access, rows, &read, &next, &found);
    }
    return found;
}

static const node_statement *stated_by(const node_statements *node, ld_span property) {
    for (size_t i = 0; i < node->count; i++)
        if (!node->items[i].is_claim && ld_span_equal(node->items[i].property, property))
            return &node->items[i];
    return NULL;
}

bool walk_list(record_walk *self, node_statements cell, walk_ends *members) {
    const node_statement *first = stated_by(&cell, LD_SPAN(LD_RDF "first"));
    if (!first)
        return false;
    ld_span head = cell.node;
    while (first) {
        *LIST_PUSH(self->access->arena, members) = (walk_end){cell.node, first->object};
        const node_statement *rest = stated_by(&cell, LD_SPAN(LD_RDF "rest"));
        if (!rest || rest->object.is_literal || ld_span_equal(rest->object.text, head))
            break;
        cell = walk_read(self, rest->object.text, (node_choice){.only_of_part = true});
        first = stated_by(&cell, LD_SPAN(LD_RDF "first"));
    }
    return true;
}

static bool passes(record_walk *self, const ld_model_step *step, ld_term value) {
    uint32_t met = ld_model_filters_met(step, value.text);
    bool asks_for_links = false;
    for (size_t i = 0; i < step->filter_count; i++)
        asks_for_links |= !step->filters[i].term.is_word;
    if (asks_for_links && !value.is_literal) {
        node_statements node = walk_read(self, value.text, (node_choice){0});
        for (size_t i = 0; i < node.count; i++)
            if (!node.items[i].is_claim && !node.items[i].object.is_literal)
                met |= ld_model_filters_met(step, node.items[i].object.text);
    }
    return ld_model_filters_pass(step, met);
}

typedef struct {
    ld_arena *arena;
    span_list subjects;
    size_t most;
} linker_list;

static bool add_subject(void *context, ld_span subject, G_GNUC_UNUSED backend_ref row) {
    linker_list *list = context;
    span_list_add(&list->subjects, list->arena, ld_arena_copy(list->arena, subject));
    return list->subjects.count < list->most;
}

static bool add_linker(void *context, G_GNUC_UNUSED ld_span property, ld_span subject,
                       backend_ref row) {
    return add_subject(context, subject, row);
}

static span_list linkers_of(session *access, backend_links links, size_t most) {
    linker_list list = {.arena = access->arena, .most = most};
    if (!access->failed &&
        !access->data->links(access->data, &links, add_linker, &list, &access->error))
        access->failed = true;
    return list.subjects;
}

static bool may_take(record_walk *self, ld_span property) {
    cache_value known = {0};
    if (session_recall(self->access, CACHED_IN_USE, property, &known))
        return known.number;
    known.number = session_term_count(self->access, BACKEND_PROPERTIES, property);
    return session_remember(self->access, CACHED_IN_USE, property, known).number;
}

static void take_step(record_walk *self, const node_statements *from, const ld_model_step *step,
                      walk_ends *ends) {
    session *access = self->access;
    ld_span property = step->term.text;
    walk_ends reached = {0};
    /* A row knows the parts that are attached to it. */
    if (step->is_inverse && !(ld_models_keys_of(property) & LD_MODEL_BIT(ATTACHED)) &&
        may_take(self, property)) {
        backend_links links = {.object = from->node, .property = property};
        span_list linkers = linkers_of(access, links, MOST_ENDS);
        for (size_t i = 0; i < linkers.count; i++)
            *LIST_PUSH(access->arena, &reached) =
                (walk_end){from->node, {.text = linkers.items[i]}};
    }
    for (size_t i = 0; i < from->count; i++) {
        const node_statement *link = &from->items[i];
        if (link->is_claim != step->is_inverse ||
            !ld_model_term_matches(&step->term, link->property))
            continue;
        bool may_be_list = !link->object.is_literal && ld_node_is_blank(link->object.text);
        if (!may_be_list ||
            !walk_list(self,
                       walk_read(self, link->object.text, (node_choice){.only_of_part = true}),
                       &reached))
            *LIST_PUSH(access->arena, &reached) = (walk_end){from->node, link->object};
    }
    for (size_t i = 0; i < reached.count && ends->count < MOST_ENDS; i++)
        if (passes(self, step, reached.items[i].term))
            *LIST_PUSH(access->arena, ends) = reached.items[i];
}

walk_ends walk_path(record_walk *self, const node_statements *from, const ld_model_path *path) {
    walk_ends ends = {0};
    take_step(self, from, path->steps, &ends);
    for (const ld_model_step *step = path->steps + 1; step < path->steps + path->step_count;
         step++) {
        walk_ends starts = ends;
        ends = (walk_ends){0};
        for (size_t i = 0; i < starts.count; i++) {
            if (starts.items[i].term.is_literal)
                continue;
            node_statements node = walk_read(self, starts.items[i].term.text,
                                             (node_choice){.property = step->term.text});
            take_step(self, &node, step, &ends);
        }
    }
    return ends;
}

/* The owner's row has a link to all that it copied, but for the parts that point at it. */
static ld_span copier_of(session *access, ld_span part) {
    tree_node *link = tree_new(access->arena, TREE_LINK);
    link->link.objects = tree_set_of(access->arena, part);
    tree_node *stated = tree_new(access->arena, TREE_LINK);
    *stated = *link;
    stated->stated_only = true;
    stated->properties = properties_listed(access, LD_MODEL_BOOKKEEPING);
    const tree_node *tree = stated->properties.count ? SESSION_COMBINE(access, TREE_AND, link,
                                                                       session_not(access, stated))
                                                     : link;
    linker_list list = {.arena = access->arena, .most = 1};
    session_each(access, (backend_match){tree, ROW_NEVER_A_HIT}, add_subject, &list);
    return list.subjects.count ? list.subjects.items[0] : LD_SPAN("");
}

static bool is_inverse_attachment(const node_statement *link) {
    LD_MODELS_EACH (path, LD_MODEL_ATTACHED)
        if (path->steps->is_inverse && ld_model_term_matches(&path->steps->term, link->property))
            return !link->is_claim && !link->object.is_literal;
    return false;
}

ld_span record_holder(session *access, ld_span part) {
    record_walk walk = record_walk_of(access, NULL);
    node_statements node = walk_read(&walk, part, (node_choice){.keys = LD_MODEL_BIT(ATTACHED)});
    for (size_t i = 0; i < node.count; i++)
        if (is_inverse_attachment(&node.items[i]))
            return node.items[i].object.text;
    return copier_of(access, part);
}

static bool is_part(session *access, ld_span node) {
    backend_rows *rows = session_name_rows(access);
    const backend_row *row = rows->find(rows, node);
    return row && row->flags & ROW_IS_PART;
}

bool record_gives_way(session *access, ld_span node) {
    if (!is_part(access, node))
        return false;
    backend_rows *rows = session_name_rows(access);
    for (row_statement read;
         !ld_node_is_blank(node) && rows->next(rows, &read) && read.property.role <= LD_ROLE_TYPE;)
        if (!read.object.is_literal &&
            ld_models_keys_of(rows->node(rows, read.node)) & LD_MODEL_BIT(TERM))
            return false;
    return true;
}

ld_span record_owner(session *access, ld_span part) {
    for (int depth = 0; depth < OWNER_DEPTH; depth++) {
        ld_span owner = record_holder(access, part);
        if (owner.size)
            return owner;
        span_list linkers = linkers_of(access, (backend_links){.object = part}, 1);
        if (!linkers.count)
            break;
        part = linkers.items[0];
        if (!is_part(access, part))
            return part;
    }
    return LD_SPAN("");
}
