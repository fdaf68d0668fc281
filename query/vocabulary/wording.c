#include "query/vocabulary/wording.h"

#include "query/names/labels.h"
#include "query/vocabulary/usage.h"

enum {
    MOST_TEXTS = 200,
    DESCRIPTION_BYTES = 4000,
};

typedef struct {
    ld_span text;
    unsigned own, translated; /* the best language order of each */
} choice;

static bool is_translation(ld_span tag) {
    ld_span language = ld_tag_language(tag);
    return language.size && !ld_span_equal(language, LD_SPAN("en")) &&
           !ld_span_starts(language, LD_SPAN("en-"));
}

static bool is_home(session *self, ld_span source, const tree_node *homes) {
    const tree_node *it = session_these(self, tree_set_of(self->arena, source));
    return session_any(session_documents(self),
                       (backend_match){SESSION_COMBINE(self, TREE_AND, it, homes), 0});
}

static ld_span chosen(choice best) {
    return best.own <= best.translated ? best.text : LD_SPAN("");
}

term_wording term_own_wording(session *self, const label_languages *languages, ld_span iri) {
    backend_rows *rows = session_name_rows(self);
    const backend_row *row = rows->find(rows, iri);
    if (!row || row->header->source_count < 2)
        return (term_wording){0};
    ld_span home = usage_property(self, DOCUMENT_HOME, ld_iri_namespace(iri));
    const tree_node *homes = session_has(self, tree_set_of(self->arena, home));
    choice label = {.own = UINT_MAX, .translated = UINT_MAX}, description = label;
    row_statement fact;
    for (size_t texts = 0; texts < MOST_TEXTS && rows->next(rows, &fact) &&
                           fact.property.flavour == ROW_STATED &&
                           fact.property.role < LD_ROLE_OTHER;) {
        bool is_label = fact.property.role <= LD_ROLE_NAME;
        if (!fact.object.is_literal || (!is_label && fact.property.role != LD_ROLE_DESCRIPTION))
            continue;
        choice *best = is_label ? &label : &description;
        unsigned order = label_language_order(languages, fact.object.tag);
        if (order >= best->own)
            continue;
        texts++;
        if (is_home(self, rows->node(rows, fact.source), homes)) {
            best->own = order;
            best->text = text_within(self->arena, fact.object.text,
                                     is_label ? LABEL_MAX_BYTES : DESCRIPTION_BYTES);
        } else if (is_translation(fact.object.tag)) {
            best->translated = MIN(best->translated, order);
        }
    }
    return (term_wording){chosen(label), chosen(description)};
}
