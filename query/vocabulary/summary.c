#include "query/vocabulary/summary.h"

static uint64_t count_in(const row_statement *fact) {
    uint64_t count = 0;
    for (size_t i = 0; fact->object.tag.size && i < fact->object.text.size; i++)
        count = count * 10 + (uint64_t)(fact->object.text.data[i] - '0');
    return count;
}

static used_terms *list_for(document_summary *summary, document_fact fact) {
    switch (fact) {
    case DOCUMENT_CLASS:
        return &summary->classes;
    case DOCUMENT_PROPERTY:
        return &summary->properties;
    case DOCUMENT_DEFINES:
        return &summary->defined;
    case DOCUMENT_NAMESPACE:
        return &summary->namespaces;
    default:
        return NULL;
    }
}

document_summary summary_read(session *self, backend_ref row) {
    backend_rows *rows = session_name_rows(session_documents(self));
    rows->open(rows, row);
    document_summary summary = {.source = ld_arena_copy(self->arena, rows->subject(rows))};
    for (row_statement statement; rows->next(rows, &statement);) {
        ld_span iri;
        document_fact fact = document_property_fact(statement.property.text, &iri);
        used_terms *list = list_for(&summary, fact);
        if (list)
            *LIST_PUSH(self->arena, list) =
                (used_term){ld_arena_copy(self->arena, iri), {1, count_in(&statement)}};
        else if (fact == DOCUMENT_STATEMENTS)
            summary.statements = count_in(&statement);
        else if (fact == DOCUMENT_HOME)
            summary.home = ld_arena_copy(self->arena, iri);
        summary.is_ontology |= fact == DOCUMENT_IS_ONTOLOGY;
    }
    return summary;
}

uint64_t summary_count(session *self, backend_ref row, tree_set facts) {
    span_list wanted = {0};
    span_list_add_all(&wanted, self->arena, facts);
    facts = span_list_sorted(&wanted);
    backend_rows *rows = session_name_rows(session_documents(self));
    rows->open(rows, row);
    uint64_t most = 0;
    for (row_statement statement; rows->next(rows, &statement);)
        if (sorted_set_has(facts, statement.property.text))
            most = MAX(most, count_in(&statement));
    return most;
}
