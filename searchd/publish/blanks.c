#include "searchd/publish/blanks.h"

#include "base/budget.h"
#include "base/rdf/triple_term.h"
#include "base/vocabulary.h"

#include <inttypes.h>
#include <xxhash.h>

/* Any other mark is the hash of a shared node's content. */
enum {
    UNKNOWN,
    UNSHARED
};

enum {
    STATEMENT_STEPS = 50,
    MOST_HASHED_NODES = 100,
};

void blank_labeller_clear(blank_labeller *self) {
    ld_table_free(&self->marks);
    ld_buf_free(&self->scratch);
}

static bool add_links(void *total, G_GNUC_UNUSED ld_span property, uint64_t count) {
    return (*(uint64_t *)total += count) < 2;
}

unsigned blank_link_count(session *access, ld_span node) {
    uint64_t total = 0;
    access->failed |=
        !access->data->link_counts(access->data, node, add_links, &total, &access->error);
    return (unsigned)MIN(total, 2);
}

static uint64_t hash_text(ld_span text, uint64_t seed) {
    return XXH3_64bits_withSeed(text.data, text.size, seed);
}

/* Of its statements, and those of the blank nodes that it leads to. */
static uint64_t hash_content(session *access, ld_span top) {
    backend_rows *rows = session_name_rows(access);
    g_auto(ld_table) nodes = {0};
    ld_table_add(&nodes, top);
    uint64_t hash = 0;
    for (size_t i = 0; i < MIN(ld_table_count(&nodes), (size_t)MOST_HASHED_NODES); i++) {
        if (!rows->find(rows, ld_table_text(&nodes, ld_table_record_at(&nodes, i))))
            continue;
        for (row_statement read; ld_budget_spend(STATEMENT_STEPS) && rows->next(rows, &read) &&
                                 read.property.flavour == ROW_STATED;) {
            ld_span object =
                read.object.is_literal ? read.object.text : rows->node(rows, read.node);
            hash = hash_text(object, hash_text(read.property.text, hash));
            if (!read.object.is_literal && ld_node_is_blank(object))
                ld_table_add(&nodes, object);
        }
    }
    return MAX(hash, UNSHARED + 1);
}

/* A node with one link takes the mark of its linker. */
static uint64_t relabel(blank_labeller *self, ld_span *node, uint64_t linker, ld_arena *arena) {
    if (!ld_node_is_blank(*node))
        return UNSHARED;
    uint64_t *mark = ld_table_add(&self->marks, *node);
    if (*mark == UNKNOWN)
        *mark =
            blank_link_count(self->access, *node) > 1 ? hash_content(self->access, *node) : linker;
    if (*mark != UNSHARED) {
        self->scratch.size = 0;
        ld_buf_printf(&self->scratch, "_:" LD_SITE_LABEL "%016" PRIx64 "%016" PRIx64, *mark,
                      hash_text(*node, 0));
        *node = ld_arena_copy(arena, ld_buf_span(&self->scratch));
    }
    return *mark;
}

static void edit_terms(void *context, ld_quad *quad, ld_arena *arena) {
    uint64_t mark = relabel(context, &quad->subject, UNSHARED, arena);
    if (!quad->object.is_literal)
        relabel(context, &quad->object.text, mark, arena);
}

void blank_labeller_edit(blank_labeller *self, ld_quad *quad, ld_arena *arena) {
    edit_terms(self, quad, arena);
    if (ld_term_is_triple(&quad->object))
        quad->object.text = ld_triple_edited(quad->object.text, edit_terms, self, arena);
}
