#include "importer/parsers/page/rdfa_graph.h"

#include "base/vocabulary.h"
#include "importer/parsers/page/rdfa_names.h"

typedef struct {
    GPtrArray *statements;
    bool is_used;
    const ld_quad *visitor; /* the copy that reached it last, so that patterns may form a loop */
} pattern;

static bool declares_pattern(const ld_quad *quad) {
    return ld_span_equal(quad->predicate, LD_SPAN(LD_RDF "type")) &&
           ld_span_equal(quad->object.text, LD_SPAN(LD_RDFA "Pattern"));
}

static pattern *pattern_copied_by(GHashTable *patterns, const ld_quad *quad) {
    bool copies =
        !quad->object.is_literal && ld_span_equal(quad->predicate, LD_SPAN(LD_RDFA "copy"));
    return copies ? g_hash_table_lookup(patterns, quad->object.text.data) : NULL;
}

/* Emits a statement; or, if it copies a pattern, what that stands for. */
static void emit_filled_in(GHashTable *patterns, const ld_quad *statement) {
    GQueue waiting = G_QUEUE_INIT;
    for (const ld_quad *quad = statement; quad; quad = g_queue_pop_head(&waiting)) {
        pattern *copied = pattern_copied_by(patterns, quad);
        if (!copied) {
            parse_emit(&(ld_quad){statement->subject, quad->predicate, quad->object, quad->graph});
        } else if (copied->visitor != statement) {
            copied->visitor = statement;
            for (size_t i = 0; i < copied->statements->len; i++)
                g_queue_push_tail(&waiting, copied->statements->pdata[i]);
        }
    }
}

static void free_pattern(void *freed) {
    g_ptr_array_unref(((pattern *)freed)->statements);
    g_free(freed);
}

void rdfa_graph_emit(const GArray *statements) {
    if (!statements->len)
        return;
    ld_quad *first = &g_array_index(statements, ld_quad, 0);
    const ld_quad *end = first + statements->len;
    g_autoptr(GHashTable) patterns =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_pattern);
    for (ld_quad *quad = first; quad < end; quad++)
        if (declares_pattern(quad))
            g_hash_table_insert(
                patterns, (char *)quad->subject.data,
                g_memdup2(&(pattern){.statements = g_ptr_array_new()}, sizeof(pattern)));
    for (ld_quad *quad = first; quad < end; quad++) {
        pattern *owner = g_hash_table_lookup(patterns, quad->subject.data);
        pattern *copied = pattern_copied_by(patterns, quad);
        if (owner && !declares_pattern(quad))
            g_ptr_array_add(owner->statements, quad);
        if (copied)
            copied->is_used = true;
    }
    for (ld_quad *quad = first; quad < end; quad++) {
        const pattern *owner = g_hash_table_lookup(patterns, quad->subject.data);
        if (!owner || !owner->is_used)
            emit_filled_in(patterns, quad);
    }
}
