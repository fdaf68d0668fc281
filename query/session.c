#include "query/session.h"

#include "query/tuning/rules.h"

#include <stdarg.h>

void session_open(session *self, query_context *context, backend *data, ld_arena *arena) {
    memset(self, 0, offsetof(session, error));
    self->context = context;
    self->data = data;
    self->arena = arena;
    self->cache = query_cache_take(context, data->identity);
}

session *session_documents(session *self) {
    if (!self->documents) {
        self->documents = g_new(session, 1);
        session_open(self->documents, self->context, self->data->documents(self->data), NULL);
    }
    self->documents->arena = self->arena;
    return self->documents;
}

void session_close(session *self) {
    if (self->documents)
        session_close(self->documents);
    g_free(self->documents);
    g_clear_pointer(&self->prefixes, ld_prefixes_free);
    g_clear_pointer(&self->tuning, session_tuning_free);
    term_cache_release(self->cache);
    analysis_words_free(&self->words);
    ld_buf_free(&self->scratch);
    ld_buf_free(&self->key);
}

bool session_finish(session *self, ld_error *error) {
    self->failed =
        self->failed || (self->documents && !session_finish(self->documents, &self->error));
    self->failed = self->failed || !self->data->check(self->data, &self->error);
    return !self->failed || ld_fail_as(error, &self->error);
}

void session_fail(session *self, ld_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    self->failed = self->failed || !ld_fail(&self->error, status, "%s", message);
}

ld_span session_printf(session *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ld_arena_copy(self->arena, ld_span_of(text));
}

void session_note(session *self, ld_span note) {
    for (size_t i = 0; i < self->notes.count; i++)
        if (ld_span_equal(self->notes.items[i], note))
            return;
    span_list_add(&self->notes, self->arena, note);
}

backend_result session_search(session *self, const backend_request *request) {
    backend_result result = {0};
    if (!self->failed && self->data->search(self->data, request, &result, &self->error))
        return result;
    self->failed = true;
    return (backend_result){0};
}

void session_each(session *self, backend_match match, backend_row_visitor *visit, void *context) {
    session_each_after(self, match, LD_SPAN(""), visit, context);
}

void session_each_after(session *self, backend_match match, ld_span after,
                        backend_row_visitor *visit, void *context) {
    if (!self->failed && match.tree->kind != TREE_NONE &&
        !self->data->each(self->data, match, after, visit, context, &self->error))
        self->failed = true;
}

void session_terms(session *self, backend_term_kind kind, ld_span prefix,
                   backend_term_visitor *visit, void *context) {
    if (!self->failed && !self->data->terms(self->data, kind, prefix, visit, context, &self->error))
        self->failed = true;
}

typedef struct {
    backend_rows *rows;
    tree_set properties;
    backend_value_visitor *visit;
    void *context;
} value_reading;

static bool read_values(void *context, ld_span subject, backend_ref row) {
    const value_reading *reading = context;
    backend_rows *rows = reading->rows;
    backend_value value = {.subject = subject};
    uint32_t property = UINT32_MAX;
    rows->open(rows, row);
    for (row_statement read; rows->next(rows, &read) && read.property.flavour <= ROW_COPIED;) {
        if (read.property_id != property)
            value.property = sorted_set_find(reading->properties, read.property.text);
        property = read.property_id;
        if (!value.property)
            continue;
        value.object = read.object;
        value.is_copied = read.property.flavour == ROW_COPIED;
        if (!read.object.is_literal)
            value.object.text = rows->node(rows, read.node);
        if (!reading->visit(reading->context, &value))
            return false;
    }
    return true;
}

void session_values(session *self, const tree_node *rows, tree_set properties,
                    backend_value_visitor *visit, void *context) {
    backend *data = self->data;
    rows = SESSION_COMBINE(self, TREE_AND, rows, session_has(self, properties));
    if (!data->values) {
        value_reading reading = {session_name_rows(self), properties, visit, context};
        session_each(self, (backend_match){rows, 0}, read_values, &reading);
    } else if (!self->failed && rows->kind != TREE_NONE) {
        self->failed = !data->values(data, rows, properties, visit, context, &self->error);
    }
}

static bool note_found(void *found, G_GNUC_UNUSED ld_span subject, G_GNUC_UNUSED backend_ref row) {
    *(bool *)found = true;
    return false;
}

bool session_any(session *self, backend_match match) {
    bool found = false;
    session_each(self, match, note_found, &found);
    return found;
}

bool session_count_node(session *self) {
    if (++self->nodes > QUERY_MAX_NODES)
        session_fail(self, LD_USAGE,
                     "the clauses stand for more than the limit of %d nodes; narrow them",
                     QUERY_MAX_NODES);
    return !self->failed;
}

typedef struct {
    session *owner;
    span_list found;
} subject_list;

static bool add_subject(void *context, ld_span subject, G_GNUC_UNUSED backend_ref row) {
    subject_list *list = context;
    span_list_add(&list->found, list->owner->arena, ld_arena_copy(list->owner->arena, subject));
    return session_count_node(list->owner);
}

tree_set session_subjects(session *self, backend_match match) {
    subject_list list = {.owner = self};
    session_each(self, match, add_subject, &list);
    return span_list_items(&list.found);
}

typedef struct {
    ld_span term;
    uint64_t count;
} term_count;

static bool take_count(void *context, ld_span text, uint64_t count, G_GNUC_UNUSED ld_buf *skip_to) {
    term_count *wanted = context;
    wanted->count = ld_span_equal(text, wanted->term) ? count : 0;
    return false;
}

typedef struct {
    ld_arena *arena;
    tree_set wanted;
    size_t next;
    span_list found;
} property_filter;

static bool keep_if_wanted(void *context, ld_span property, uint64_t count, ld_buf *skip_to) {
    property_filter *self = context;
    for (; self->next < self->wanted.count; self->next++) {
        ld_span wanted = self->wanted.items[self->next];
        int order = ld_span_compare(wanted, property);
        if (order > 0) {
            ld_buf_put_span(skip_to, wanted);
            return true;
        }
        if (!order && count)
            span_list_add(&self->found, self->arena, wanted);
    }
    return false;
}

tree_set session_properties_in_use(session *self, tree_set properties) {
    property_filter filter = {.arena = self->arena, .wanted = properties};
    if (properties.count)
        session_terms(self, BACKEND_PROPERTIES, LD_SPAN(""), keep_if_wanted, &filter);
    return span_list_items(&filter.found);
}

uint64_t session_term_count(session *self, backend_term_kind kind, ld_span term) {
    term_count wanted = {term, 0};
    session_terms(self, kind, term, take_count, &wanted);
    return wanted.count;
}

backend_rows *session_name_rows(session *self) {
    if (!self->name_rows)
        self->name_rows = self->data->rows(self->data);
    return self->name_rows;
}

static ld_span cache_key(session *self, cached_kind kind, ld_span text) {
    self->key.size = 0;
    ld_buf_put_byte(&self->key, (uint8_t)kind);
    ld_buf_put_span(&self->key, text);
    return ld_buf_span(&self->key);
}

bool session_recall(session *self, cached_kind kind, ld_span text, cache_value *value) {
    return term_cache_get(self->cache, cache_key(self, kind, text), value);
}

cache_value session_remember(session *self, cached_kind kind, ld_span text, cache_value value) {
    if (!session_finish(self, NULL))
        return value;
    return term_cache_put(self->cache, cache_key(self, kind, text), value);
}

tree_node *session_link(session *self, tree_set properties, tree_set objects) {
    tree_node *node = session_has(self, properties);
    node->kind = properties.count && objects.count ? TREE_LINK : TREE_NONE;
    node->link.objects = objects;
    return node;
}

tree_node *session_has(session *self, tree_set properties) {
    tree_node *node = tree_new(self->arena, properties.count ? TREE_HAS : TREE_NONE);
    node->properties = properties;
    return node;
}

tree_node *session_range(session *self, tree_set properties, tree_range range) {
    tree_node *node = session_has(self, properties);
    node->kind = properties.count && range.low <= range.high ? TREE_RANGE : TREE_NONE;
    node->range = range;
    return node;
}

tree_node *session_these(session *self, tree_set subjects) {
    tree_node *node = tree_new(self->arena, subjects.count ? TREE_SUBJECT : TREE_NONE);
    node->subjects = subjects;
    return node;
}

tree_node *session_text(session *self, tree_kind kind, ld_span text) {
    tree_node *node = tree_new(self->arena, kind);
    node->text = ld_arena_copy(self->arena, text);
    return node;
}

tree_node *session_flag(session *self, uint8_t flags) {
    tree_node *node = tree_new(self->arena, TREE_FLAG);
    node->flags = flags;
    return node;
}

const tree_node *session_not(session *self, const tree_node *child) {
    if (child->kind == TREE_NONE || child->kind == TREE_ALL)
        return tree_new(self->arena, child->kind == TREE_NONE ? TREE_ALL : TREE_NONE);
    return tree_parent(self->arena, TREE_NOT, &child, 1);
}

const tree_node *session_combine(session *self, tree_kind kind, const tree_node *const *children,
                                 size_t count) {
    tree_kind neutral = kind == TREE_AND ? TREE_ALL : TREE_NONE;
    const tree_node **kept = LD_ARENA_NEW(self->arena, const tree_node *, count);
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (kind == TREE_AND && children[i]->kind == TREE_NONE)
            return children[i];
        if (children[i]->kind != neutral)
            kept[kept_count++] = children[i];
    }
    if (kept_count == 1)
        return kept[0];
    tree_node *node = tree_new(self->arena, kept_count ? kind : neutral);
    node->children = kept;
    node->child_count = kept_count;
    return node;
}
