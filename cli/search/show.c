#include "cli/search/show.h"

#include "base/log.h"
#include "query/table/cells.h"

#include <inttypes.h>

#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define INDENT "    "

enum {
    TYPES_SHOWN = 3,
    TERMS_SHOWN = 5,
};

typedef struct {
    const cli_answer_style *style;
    ld_buf *out;
} page;

static void put(page *self, const char *text) {
    ld_buf_put_text(self->out, text);
}

/* All text from the store or the query passes through here. `look` may be NULL. */
static void put_data(page *self, const char *look, ld_span text) {
    g_autofree char *safe = ld_printable(text);
    if (look && self->style->is_styled)
        ld_buf_printf(self->out, "%s%s\033[0m", look, safe);
    else
        put(self, safe);
}

static void put_terms(page *self, tree_set terms, size_t total) {
    size_t shown = MIN(terms.count, (size_t)TERMS_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        g_auto(ld_buf) name = {0};
        ld_prefixes_shorten(self->style->prefixes, terms.items[i], &name);
        put(self, i ? ", " : " ");
        put_data(self, NULL, ld_buf_span(&name));
    }
    if (total > shown)
        ld_buf_printf(self->out, " and %zu more", total - shown);
}

static void put_reading(page *self, const search_reading *reading) {
    put_data(self, FAINT, reading->clause);
    put(self, " ");
    if (reading->note.size) {
        put(self, " ");
        put_data(self, NULL, reading->note);
    } else if (reading->class_count) {
        put_terms(self, reading->classes, reading->class_count);
    } else {
        put_terms(self, reading->properties, reading->properties.count);
    }
    if (reading->unread.values) {
        ld_buf_printf(self->out,
                      "  Values that are no number or date: %" G_GUINT64_FORMAT "%s. See ",
                      reading->unread.values, reading->unread.is_exact ? "" : " or more");
        put_data(self, NULL, reading->unread.clause);
    }
    if (reading->suggestions.count) {
        put(self, " Nearest:");
        put_terms(self, reading->suggestions, reading->suggestions.count);
    }
    put(self, "\n");
}

static void put_fact(page *self, const search_fact *fact) {
    put(self, INDENT);
    put_data(self, FAINT, fact->property.label);
    put(self, fact->is_inverse ? " of: " : ": ");
    put_data(self, NULL, fact->label.size ? fact->label : fact->value);
    put(self, "\n");
}

/* On the line that put_fact has just ended. */
static void put_further_value(page *self, const search_fact *fact) {
    self->out->size--;
    put(self, "; ");
    put_data(self, NULL, fact->label.size ? fact->label : fact->value);
    put(self, "\n");
}

static void put_snippet(page *self, const search_hit *hit) {
    uint32_t at = 0;
    put(self, INDENT);
    for (size_t i = 0; i < hit->highlight_count; i++) {
        search_highlight mark = hit->highlights[i];
        put_data(self, NULL, (ld_span){hit->snippet.data + at, mark.start - at});
        put_data(self, BOLD, (ld_span){hit->snippet.data + mark.start, mark.end - mark.start});
        at = mark.end;
    }
    put_data(self, NULL, ld_span_from(hit->snippet, at));
    put(self, "\n");
}

static void put_hit(page *self, size_t number, const search_hit *hit) {
    ld_buf_printf(self->out, "\n%2zu. ", number);
    put_data(self, BOLD, hit->label);
    for (size_t i = 0; i < MIN(hit->type_count, (size_t)TYPES_SHOWN); i++) {
        put(self, i ? ", " : "  [");
        put_data(self, NULL, hit->types[i].label);
    }
    put(self, hit->type_count ? "]\n" INDENT : "\n" INDENT);
    put_data(self, FAINT, hit->iri);
    put(self, "\n");
    if (hit->owner.iri.size) {
        put(self, INDENT "part of ");
        put_data(self, NULL, hit->owner.label);
        put(self, "\n");
    }
    for (size_t i = 0; i < hit->same_as_count; i++) {
        put(self, INDENT "also ");
        put_data(self, FAINT, hit->same_as[i].iri);
        put(self, "\n");
    }
    for (size_t i = 0; i < hit->count_count; i++)
        ld_buf_printf(self->out, "%s%s: %" PRIu64 "%s", i ? "" : INDENT, hit->counts[i].name,
                      hit->counts[i].value, i + 1 < hit->count_count ? ", " : "\n");
    if (hit->snippet.size)
        put_snippet(self, hit);
    for (size_t i = 0; i < hit->matched_count; i++)
        put_fact(self, &hit->matched[i]);
}

static bool is_among(const search_fact *fact, const search_fact *facts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (ld_span_equal(fact->value, facts[i].value))
            return true;
    return false;
}

static void put_columns(page *self, tree_set names, const search_hit *hit) {
    const cell *cells = hit->cells;
    for (size_t column = 0; cells && column < names.count; column++) {
        for (size_t i = 0; i < cells[column].count; i++) {
            const cell_value *value = &cells[column].items[i];
            search_fact fact = {.property.label = names.items[column],
                                .value = value->term.text,
                                .label = value->label};
            if (cells[column].count > 1 || !is_among(&fact, hit->matched, hit->matched_count))
                (i ? put_further_value : put_fact)(self, &fact);
        }
    }
}

static void put_explanation(page *self, const search_hit *hit) {
    ld_buf_printf(self->out, INDENT "%8.3f  is its score%s\n", hit->score,
                  hit->reason_count ? ", because it" : "");
    for (size_t i = 0; i < hit->reason_count; i++) {
        ld_buf_printf(self->out, INDENT "%+8.3f  ", hit->reasons[i].points);
        put_data(self, NULL, hit->reasons[i].text);
        put(self, "\n");
    }
}

static void put_entity(page *self, const search_entity *entity) {
    const search_fact *last = NULL;
    for (const search_fact *fact = entity->facts; fact && fact < entity->facts + entity->fact_count;
         fact++) {
        if (is_among(fact, entity->hit->matched, entity->hit->matched_count))
            continue;
        if (last && ld_span_equal(last->property.label, fact->property.label))
            put_further_value(self, fact);
        else
            put_fact(self, fact);
        last = fact;
    }
    for (size_t i = 0; i < entity->related_count; i++) {
        put(self, i ? "; " : INDENT "Related: ");
        put_data(self, NULL, entity->related[i].label);
    }
    put(self, entity->related_count ? "\n" : "");
    for (size_t i = 0; i < entity->other_count; i++) {
        const search_meaning *other = &entity->others[i];
        put(self, i ? "; " : INDENT "Other meanings: ");
        put_data(self, NULL, other->entity.label);
        if (!other->type.label.size)
            continue;
        put(self, " [");
        put_data(self, NULL, other->type.label);
        put(self, "]");
    }
    put(self, entity->other_count ? "\n" : "");
}

static void put_facet(page *self, const search_facet *facet) {
    put(self, "\nBy ");
    put_data(self, BOLD, facet->name);
    put(self, "\n");
    for (size_t i = 0; i < facet->value_count; i++) {
        ld_buf_printf(self->out, "%9" PRIu64 "  ", facet->values[i].count);
        put_data(self, NULL, facet->values[i].label);
        put(self, "\n");
    }
}

static void put_plain_reading(page *self, const search_answer *answer) {
    if (!answer->read_as.size)
        return;
    put(self, "Read as: ");
    put_data(self, BOLD, answer->read_as);
    if (answer->sort.size) {
        put(self, ", sorted by ");
        put_data(self, BOLD, answer->sort);
    }
    if (answer->left_out.size) {
        put(self, "\nLeft out: ");
        put_data(self, NULL, answer->left_out);
    }
    put(self, "\n");
    if (!answer->direct)
        return;
    put(self, "Answer: ");
    put_data(self, NULL, answer->direct->entity.label);
    put(self, ", ");
    put_data(self, NULL, answer->direct->property.label);
    for (size_t i = 0; i < answer->direct->value_count; i++) {
        const search_fact *value = &answer->direct->values[i];
        put(self, i ? "; " : ": ");
        put_data(self, BOLD, value->label.size ? value->label : value->value);
    }
    put(self, "\n");
}

static void put_total(page *self, const search_answer *answer) {
    if (answer->relaxed.size) {
        put(self, "Nothing matched, so this was searched instead: ");
        put_data(self, BOLD, answer->relaxed);
        put(self, "\n");
    }
    put_plain_reading(self, answer);
    if (self->style->empty_folder)
        ld_buf_printf(
            self->out,
            "No hits: this store in %s is empty. Add data with lodeseek load or refresh.\n",
            self->style->empty_folder);
    else if (!answer->total)
        put(self, "No hits\n");
    else
        ld_buf_printf(self->out, "%s%" PRIu64 " hit%s in %.1f ms\n",
                      answer->total_exact ? "" : "At least ", answer->total,
                      answer->total == 1 ? "" : "s", answer->took_ms);
}

void cli_show_answer(const search_answer *answer, const cli_answer_style *style, ld_buf *out) {
    page self = {style, out};
    put_total(&self, answer);
    for (size_t i = 0; i < answer->understood_count; i++)
        put_reading(&self, &answer->understood[i]);
    for (size_t i = 0; i < answer->notes.count; i++) {
        put_data(&self, NULL, answer->notes.items[i]);
        put(&self, "\n");
    }
    for (size_t i = 0; i < answer->hit_count; i++) {
        put_hit(&self, style->offset + i + 1, &answer->hits[i]);
        put_columns(&self, answer->columns, &answer->hits[i]);
        if (!i && answer->entity)
            put_entity(&self, answer->entity);
        if (answer->is_explained)
            put_explanation(&self, &answer->hits[i]);
    }
    for (size_t i = 0; i < answer->facet_count; i++)
        put_facet(&self, &answer->facets[i]);
}
