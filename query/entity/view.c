#include "base/rdf/triple_term.h"
#include "base/text.h"
#include "index/measures.h"
#include "query/entity/builder.h"
#include "query/names/vocabulary.h"
#include "query/record/facts.h"

enum {
    PART_BUDGET = 2000,
    PAGE_HEADINGS = 16,
};

entity_named entity_name_term(entity_builder *builder, ld_span iri) {
    entity_named named = {entity_keep(builder, iri), LD_SPAN("")};
    if (builder->labels)
        named.label = entity_keep(builder, labeller_term(builder->labels, named.node));
    return named;
}

/* The labeller would look the row up and decode it again, so it only takes the hard cases. */
ld_span entity_label(entity_builder *builder, backend_rows *rows, const backend_row *row,
                     ld_span node) {
    ld_buf *label = &builder->scratch;
    label->size = 0;
    if (row)
        label_read(rows, row, &builder->request->languages, label);
    else
        label_put_fallback(node, label);
    if (label->size && label->size <= LABEL_MAX_BYTES)
        return entity_keep(builder, ld_buf_span(label));
    return entity_keep(builder, labeller_node(builder->labels, node));
}

ld_span entity_node_of(entity_builder *builder, const char *typed, bool expand) {
    g_auto(ld_buf) whole = {0};
    ld_span iri = ld_span_trim(ld_span_of(typed));
    if (ld_span_starts(iri, LD_SPAN("<<(")))
        return ld_triple_edited(iri, NULL, NULL, &builder->view->memory);
    /* RDF is built with no labeller, but the data's prefixes come from one. */
    g_autoptr(labeller) own =
        expand && !builder->labels
            ? labeller_new(builder->context, builder->data, &builder->request->languages)
            : NULL;
    if (expand && ld_prefixes_expand(labeller_prefixes(own ? own : builder->labels), iri, &whole))
        iri = ld_buf_span(&whole);
    return entity_keep(builder, ld_iri_to_node(iri, &builder->scratch));
}

void entity_offer_related(entity_builder *builder, const entity_link *link,
                          const backend_row *row) {
    GArray *related = builder->view->related;
    if (row->flags & (ROW_NEVER_A_HIT | ROW_USED_AS_CLASS) ||
        ld_span_equal(link->other.node, builder->view->self.node) || builder->is_in_bookkeeping ||
        ld_models_keys_of(link->property.node) & LD_MODEL_BIT(BOOKKEEPING))
        return;
    guint place = related->len;
    while (place && builder->related_ranks[place - 1] < row->rank)
        place--;
    if (place == ENTITY_MAX_RELATED)
        return;
    for (guint i = 0; i < related->len; i++)
        if (ld_span_equal(g_array_index(related, entity_link, i).other.node, link->other.node))
            return;
    g_array_set_size(related, MIN(related->len, ENTITY_MAX_RELATED - 1));
    memmove(builder->related_ranks + place + 1, builder->related_ranks + place,
            related->len - place);
    builder->related_ranks[place] = row->rank;
    g_array_insert_vals(related, place, link, 1);
}

static bool count_uses(entity_builder *builder, ld_error *error) {
    tree_node has = {
        .kind = TREE_HAS, .properties = {&builder->view->self.node, 1}, .stated_only = true};
    backend_request request = {.match = {&has, 0}, .count_exactly = true};
    backend_result result;
    if (!builder->data->search(builder->data, &request, &result, error))
        return false;
    builder->view->uses = result.total;
    return true;
}

static bool is_mentioned(const entity_view *view) {
    return view->statement_count || view->link_count || view->uses;
}

static bool look_up(entity_builder *builder, ld_span node, const backend_row **found,
                    ld_error *error) {
    entity_view *view = builder->view;
    backend_rows *rows = entity_reader(builder, 0);
    view->self.node = node;
    const backend_row *row = rows->find(rows, view->self.node);
    *found = row;
    view->flags = row ? row->flags : 0;
    view->statement_count = row ? row->header->stated_count : 0;
    if (builder->request->as_rdf && view->statement_count)
        return true;
    return entity_count_links(builder, error) &&
           (!(view->flags & ROW_USED_AS_PROPERTY) || count_uses(builder, error));
}

static bool look_up_spellings(entity_builder *builder, const backend_row **found, ld_error *error) {
    const char *typed = builder->request->iri;
    /* As typed first, since geo:48,2 is an IRI and geo:lat is not. */
    if (!look_up(builder, entity_node_of(builder, typed, false), found, error))
        return false;
    if (is_mentioned(builder->view))
        return true;
    tree_set spellings =
        both_spellings(&builder->view->memory, entity_node_of(builder, typed, true));
    for (size_t i = 0; i < spellings.count && !is_mentioned(builder->view); i++)
        if (!look_up(builder, spellings.items[i], found, error))
            return false;
    return true;
}

static search_fact kept_fact(entity_builder *builder, search_fact fact) {
    ld_span *texts[] = {&fact.property.iri, &fact.property.label, &fact.value, &fact.label,
                        &fact.tag};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = entity_keep(builder, *texts[i]);
    return fact;
}

static bool has_parts(backend_rows *rows, const backend_row *row) {
    row_statement copy;
    rows->seek(rows, row->header->stated_count);
    while (rows->next(rows, &copy) && copy.property.flavour == ROW_COPIED)
        if (copy.property.role > LD_ROLE_ALT_LABEL && !is_measure(copy.property.text))
            return true;
    return false;
}

static void read_record(entity_builder *builder) {
    entity_view *view = builder->view;
    session *access = labeller_session(builder->labels);
    const label_languages *languages = &builder->request->languages;
    ld_span description = record_description(access, languages, view->self.node);
    if (description.size)
        view->description = entity_keep(builder, description);
    view->image = entity_keep(builder, record_image(access, view->self.node));
    if (view->flags & ROW_IS_PART) {
        ld_span owner = entity_keep(builder, record_owner(access, view->self.node));
        if (owner.size)
            view->owner =
                (entity_named){owner, entity_keep(builder, labeller_node(builder->labels, owner))};
    }
    /* A flat record's statements are plain facts already. */
    if (view->flags & (ROW_IS_CLASS | ROW_IS_PROPERTY) || builder->request->offset ||
        !builder->has_parts)
        return;
    fact_list facts = record_card_of(access, languages, view->self.node, PAGE_HEADINGS).facts;
    view->facts = LD_ARENA_NEW(&view->memory, search_fact, facts.count);
    for (; view->fact_count < facts.count; view->fact_count++)
        view->facts[view->fact_count] = kept_fact(builder, facts.items[view->fact_count]);
}

static bool build(entity_builder *builder, ld_error *error) {
    const entity_request *request = builder->request;
    entity_view *view = builder->view;
    const backend_row *row = NULL;
    if (!look_up_spellings(builder, &row, error))
        return false;
    if (!is_mentioned(view))
        return builder->data->check(builder->data, error) &&
               ld_fail(error, LD_NOT_FOUND, "nothing in the store mentions %s", request->iri);
    if (builder->labels)
        view->self.label = entity_keep(builder, labeller_node(builder->labels, view->self.node));
    if (row && builder->labels)
        entity_read_summary(builder, row);
    builder->has_parts =
        row && (row->flags & ROW_IS_PART || has_parts(entity_reader(builder, 0), row));
    if (row && builder->labels)
        read_record(builder);
    if (builder->labels && view->flags & (ROW_IS_CLASS | ROW_IS_PROPERTY)) {
        ld_span own = labeller_own_description(builder->labels, view->self.node);
        view->description = own.size ? entity_keep(builder, own) : view->description;
    }
    if (builder->labels)
        entity_read_hierarchy(builder);
    size_t limit = request->as_rdf ? ENTITY_MAX_LIMIT : ENTITY_DEFAULT_LIMIT;
    if (row)
        entity_read_statements(builder, row, request->has_limit ? request->limit : limit);
    /* RDF that would otherwise be empty shows the links. */
    size_t links = request->as_rdf && view->statement_count ? 0 : ENTITY_DEFAULT_LINKS;
    return entity_read_annotations(builder, error) &&
           entity_read_links(builder, request->has_links ? request->links : links, error) &&
           (builder->labels ? labeller_check(builder->labels, error)
                            : builder->data->check(builder->data, error));
}

entity_view *entity_describe(query_context *context, backend *data, const entity_request *request,
                             ld_error *error) {
    g_autoptr(entity_view) view = g_new0(entity_view, 1);
    view->types = g_array_new(false, false, sizeof(entity_named));
    view->links = g_array_new(false, false, sizeof(entity_link));
    view->link_counts = g_array_new(false, false, sizeof(entity_link_count));
    view->related = g_array_new(false, false, sizeof(entity_link));
    g_autoptr(labeller) labels =
        request->as_rdf ? NULL : labeller_new(context, data, &request->languages);
    entity_builder builder = {.context = context,
                              .data = data,
                              .request = request,
                              .view = view,
                              .labels = labels,
                              .part_budget = request->as_rdf ? ENTITY_MAX_LIMIT : PART_BUDGET};
    bool ok = build(&builder, error);
    ld_buf_free(&builder.scratch);
    g_clear_pointer(&builder.nested, g_hash_table_unref);
    return ok ? g_steal_pointer(&view) : NULL;
}

void entity_view_free(entity_view *view) {
    g_array_unref(view->types);
    g_array_unref(view->links);
    g_array_unref(view->link_counts);
    g_array_unref(view->related);
    ld_arena_free(&view->memory);
    g_free(view);
}
