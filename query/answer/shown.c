/* Nodes, terms and statements as an answer shows them. */
#include "query/answer/answer.h"

void shaper_open(shaper *self, const resolution *query) {
    session *access = query->access;
    *self = (shaper){.access = access,
                     .query = query,
                     .languages = &query->request->languages,
                     .rows = access->data->rows(access->data),
                     .probe_applies = LD_ARENA_NEW(access->arena, bool, query->probes.count)};
    for (size_t i = 0; i < query->terms.count; i++) {
        const bare_term *term = &query->terms.items[i];
        for (size_t word = 0; !term->is_dropped && word < term->word_count; word++) {
            if (self->word_count == ANSWER_TRACKED_WORDS)
                return;
            tree_set stems = term->words[word].stems;
            for (size_t stem = 0; stem < stems.count; stem++)
                self->by_first_byte[(uint8_t)stems.items[stem].data[0]] |= (word_mask)1
                                                                           << self->word_count;
            self->word_classes[self->word_count] = term->node->link.objects;
            self->words[self->word_count++] = &term->words[word];
        }
    }
}

void shaper_close(shaper *self) {
    analysis_words_free(&self->split);
    ld_buf_free(&self->text);
}

ld_span shown_iri(session *access, ld_span node) {
    return ld_arena_copy(access->arena, ld_node_to_iri(node, &access->scratch));
}

search_named shown_term(session *access, const label_languages *languages, ld_span iri) {
    ld_span label = summary_of_term(access, languages, iri).label;
    return (search_named){shown_iri(access, iri), label};
}

static void name_by_table(shaper *self, search_fact *fact) {
    ld_span node = ld_arena_copy(self->access->arena, self->rows->subject(self->rows));
    ld_span heading =
        record_heading_of(self->access, self->languages, node, fact->property.iri, fact->value);
    fact->property.label = heading.size ? heading : fact->property.label;
}

search_fact shown_fact(shaper *self, const row_statement *statement) {
    session *access = self->access;
    search_fact fact = {.property = shown_term(access, self->languages, statement->property.text)};
    if (statement->object.is_literal) {
        ld_term written = statement->object;
        fact.value = text_within(access->arena, written.text, ANSWER_VALUE_BYTES);
        fact.tag = ld_arena_copy(access->arena, statement->object.tag);
        if (statement->property.flavour == ROW_COPIED)
            name_by_table(self, &fact);
        ld_span prose = record_prose(access->arena, &written);
        if (prose.data != written.text.data)
            fact.value = text_within(access->arena, prose, ANSWER_VALUE_BYTES);
        return fact;
    }
    ld_span node = self->rows->node(self->rows, statement->node);
    fact.value = shown_iri(access, node);
    fact.label = label_of_node(access, self->languages, node);
    return fact;
}

span_list subjects_of_hits(session *access, const search_answer *answer) {
    span_list subjects = {0};
    for (size_t i = 0; i < answer->hit_count; i++) {
        ld_span node = ld_iri_to_node(answer->hits[i].iri, &access->scratch);
        span_list_add(&subjects, access->arena, ld_arena_copy(access->arena, node));
    }
    return subjects;
}
