/* What the steps of entity_describe share. */
#pragma once

#include "query/entity/view.h"

enum {
    ENTITY_MAX_RELATED = 12
};

typedef struct {
    query_context *context;
    backend *data;
    const entity_request *request;
    entity_view *view;
    labeller *labels;                             /* NULL for RDF */
    backend_rows *readers[ENTITY_PART_DEPTH + 2]; /* one for each depth, made when first used */
    ld_span being_read[ENTITY_PART_DEPTH + 1];    /* the part in each reader */
    uint8_t related_ranks[ENTITY_MAX_RELATED];
    size_t part_budget; /* statements that parts may still add */
    bool has_parts;
    bool is_in_bookkeeping; /* the part that is being read is */
    GHashTable *nested;     /* parts that RDF has already given */
    ld_buf scratch;
} entity_builder;

static inline backend_rows *entity_reader(entity_builder *builder, size_t depth) {
    if (!builder->readers[depth])
        builder->readers[depth] = builder->data->rows(builder->data);
    return builder->readers[depth];
}

static inline ld_span entity_keep(entity_builder *builder, ld_span text) {
    return ld_arena_copy(&builder->view->memory, text);
}

/* view.c */
entity_named entity_name_term(entity_builder *builder, ld_span iri);
/* Labels the row that `rows` has just opened, or with a NULL row a node that has none. It moves
 * the reader on. */
ld_span entity_label(entity_builder *builder, backend_rows *rows, const backend_row *row,
                     ld_span node);
/* The node that a user's spelling stands for, with prefixes expanded or not. */
ld_span entity_node_of(entity_builder *builder, const char *typed, bool expand);
void entity_offer_related(entity_builder *builder, const entity_link *link, const backend_row *row);

/* statements.c. Each reads the row that is open in the reader. */
void entity_read_summary(entity_builder *builder, const backend_row *row);
void entity_read_statements(entity_builder *builder, const backend_row *row, size_t limit);
entity_origin *entity_read_origins(entity_builder *builder, backend_rows *rows, ld_span property,
                                   ld_span object);
/* A part's or a reifier's, from the row that is open in the reader of `depth`. */
void entity_read_nested(entity_builder *builder, entity_statement *holder, const backend_row *row,
                        size_t depth);

/* triple_terms.c */
void entity_name_triple(entity_builder *builder, entity_statement *statement);
bool entity_read_annotations(entity_builder *builder, ld_error *error);

/* hierarchy.c. It needs the labeller, which keeps any failure. */
void entity_read_hierarchy(entity_builder *builder);

/* links.c */
bool entity_count_links(entity_builder *builder, ld_error *error);
bool entity_read_links(entity_builder *builder, size_t limit, ld_error *error);
