/* The values that no range can find, so that a publisher can mend them. */
#include "base/table.h"
#include "query/resolve/resolve.h"

enum {
    MOST_COUNTED = 1000 /* every range asks, so it must stay cheap */
};

static const tree_range no_value = {.line = VALUE_NONE};

const tree_node *rows_with_unread(session *access, tree_set properties) {
    return range_in_style(access, session_range(access, properties, no_value), properties,
                          no_value);
}

typedef struct {
    ld_table seen; /* a value comes again for each source that states it */
    ld_buf key;
    value_style style;
} unread_values;

static bool add_if_unread(void *context, const backend_value *value) {
    unread_values *found = context;
    if (!value->object.is_literal || !literal_is_in_range(&value->object, found->style, no_value))
        return true;
    found->key.size = 0;
    ld_buf_printf(&found->key, "%.*s %.*s %.*s ", LD_SPAN_ARGS(value->subject),
                  LD_SPAN_ARGS(*value->property), LD_SPAN_ARGS(value->object.tag));
    ld_buf_put_span(&found->key, value->object.text);
    ld_table_add(&found->seen, ld_buf_span(&found->key));
    return ld_table_count(&found->seen) <= MOST_COUNTED;
}

static uint64_t count_values(session *access, tree_set properties) {
    unread_values found = {.seen = LD_TABLE_OF(uint64_t),
                           .style = style_of_numbers(access, properties).style};
    const tree_node *records =
        SESSION_COMBINE(access, TREE_AND, rows_with_unread(access, properties),
                        session_not(access, session_flag(access, ROW_NEVER_A_HIT)));
    session_values(access, records, properties, add_if_unread, &found);
    uint64_t count = ld_table_count(&found.seen);
    ld_table_free(&found.seen);
    ld_buf_free(&found.key);
    return count;
}

static uint64_t count_records(session *access, const property_path *path) {
    backend_request request = {.match = {rows_leading_to_unread(access, path), ROW_NEVER_A_HIT}};
    return session_search(access, &request).total;
}

void count_unread(session *access, ld_span name, const property_path *path,
                  search_reading *reading) {
    cache_value known = {0};
    if (!session_recall(access, CACHED_UNREAD, name, &known)) {
        known.number = path_is_direct(path) ? count_values(access, path->properties)
                                            : count_records(access, path);
        session_remember(access, CACHED_UNREAD, name, known);
    }
    reading->unread.values = MIN(known.number, (uint64_t)MOST_COUNTED);
    reading->unread.is_exact = known.number <= MOST_COUNTED;
    reading->unread.clause = session_printf(access, "(unread:%.*s)", LD_SPAN_ARGS(name));
}

bool suits_unread(resolution *self, const syntax_node *clause) {
    if (clause->test != TEST_WORDS && clause->test != TEST_IRI)
        return false;
    return path_named(self->access, clause->text, NULL);
}

const tree_node *resolve_unread(resolution *self, const syntax_node *clause,
                                search_reading *reading) {
    session *access = self->access;
    const property_path *path = path_named(access, clause->text, NULL);
    reading->properties = path_properties(access, path);
    reading->note = LD_SPAN("Has a value there that is neither a number nor a date.");
    tree_node *value = session_range(access, reading->properties, no_value);
    if (path_is_direct(path)) {
        resolve_probe(self, value);
    } else {
        path_probe shown = {clause->text, path, {0}};
        *LIST_PUSH(access->arena, &shown.leaves) = value;
        *LIST_PUSH(access->arena, &self->path_probes) = shown;
    }
    return rows_leading_to_unread(access, path);
}
