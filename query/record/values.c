/* What a part stands for, in words. */
#include "base/text.h"
#include "query/record/walk.h"

enum {
    MOST_DEPTH = 4,
    MOST_JOINED = 4,
    PHRASE_BYTES = 200,
};

static bool add_plain(record_walk *self, ld_term object, int depth, record_value_list *values);
static void add_any(record_walk *self, walk_end end, int depth, record_value_list *values);

static void add_text(record_walk *self, ld_span text, record_value_list *values) {
    *LIST_PUSH(self->access->arena, values) =
        (record_value){{text, LD_SPAN(""), true}, LD_SPAN("")};
}

void keep_best_language(const label_languages *languages, record_value_list *values) {
    unsigned best = UINT_MAX;
    for (size_t i = 0; i < values->count; i++)
        if (ld_tag_language(values->items[i].term.tag).size)
            best = MIN(best, label_language_order(languages, values->items[i].term.tag));
    size_t kept = 0;
    for (size_t i = 0; i < values->count; i++)
        if (!ld_tag_language(values->items[i].term.tag).size ||
            label_language_order(languages, values->items[i].term.tag) == best)
            values->items[kept++] = values->items[i];
    values->count = kept;
}

static record_value_list values_at(record_walk *self, const walk_ends *ends, int depth) {
    record_value_list values = {0};
    for (size_t i = 0; i < ends->count; i++)
        add_any(self, ends->items[i], depth, &values);
    keep_best_language(self->languages, &values);
    return values;
}

static record_value_list values_by(record_walk *self, const node_statements *part,
                                   const ld_model_path *path, int depth) {
    walk_ends ends = path->steps->is_inverse ? (walk_ends){0} : walk_path(self, part, path);
    return values_at(self, &ends, depth + 1);
}

/* By the first path of the key that gives any. */
static record_value_list values_under(record_walk *self, const node_statements *part,
                                      ld_model_key key, int depth) {
    LD_MODELS_EACH (path, key) {
        record_value_list values = values_by(self, part, path, depth);
        if (values.count)
            return values;
    }
    return (record_value_list){0};
}

static ld_span first_text(record_value_list values) {
    return values.count ? value_text(values.items) : LD_SPAN("");
}

/* The texts of the first pair of the key that gives either. */
static bool read_pair(record_walk *self, const node_statements *part, ld_model_key key, int depth,
                      ld_span texts[2]) {
    LD_MODELS_EACH (pair, key) {
        texts[0] = first_text(values_by(self, part, pair, depth));
        texts[1] = first_text(values_by(self, part, pair->partner, depth));
        if (texts[0].size || texts[1].size)
            return true;
    }
    return false;
}

static ld_span day_of(ld_span time) {
    const char *mark = memchr(time.data, 'T', time.size);
    return mark ? (ld_span){time.data, (size_t)(mark - time.data)} : time;
}

/* 1889, 1889–1891 or 1861-10-04, since a period is stored as its first and last moments. */
static ld_span period_text(session *access, ld_span first, ld_span last) {
    first = day_of(first);
    last = day_of(last);
    if (ld_span_ends(first, LD_SPAN("-01-01")) && ld_span_ends(last, LD_SPAN("-12-31"))) {
        first.size -= strlen("-01-01");
        last.size -= strlen("-12-31");
    }
    if (ld_span_equal(first, last))
        return ld_arena_copy(access->arena, first);
    return session_printf(access, "%.*s\u2013%.*s", LD_SPAN_ARGS(first), LD_SPAN_ARGS(last));
}

static record_value_list own_names(record_walk *self, const node_statements *part) {
    record_value_list names = {0};
    const node_statement *first = part->items;
    for (const node_statement *name = first;
         name < first + part->count && name->property.data == first->property.data; name++)
        if (name->role <= LD_ROLE_TITLE && name->object.is_literal &&
            !ld_span_equal(name->object.text, part->node))
            *LIST_PUSH(self->access->arena, &names) = (record_value){name->object, LD_SPAN("")};
    keep_best_language(self->languages, &names);
    return names;
}

static record_value_list value_of_part(record_walk *self, const node_statements *part, int depth) {
    session *access = self->access;
    record_value_list values = values_under(self, part, LD_MODEL_VALUE, depth);
    ld_span unit = first_text(values_under(self, part, LD_MODEL_UNIT, depth));
    if (values.count == 1 && unit.size) {
        ld_span amount = first_text(values);
        values.count = 0;
        add_text(self,
                 session_printf(access, "%.*s %.*s", LD_SPAN_ARGS(amount), LD_SPAN_ARGS(unit)),
                 &values);
    }
    if (!values.count && part->count)
        values = own_names(self, part);
    if (!values.count)
        values = values_under(self, part, LD_MODEL_NAME, depth);
    ld_span pair[2];
    if (!values.count && read_pair(self, part, LD_MODEL_NAME_HALVES, depth, pair))
        add_text(self,
                 ld_span_trim(session_printf(access, "%.*s %.*s", LD_SPAN_ARGS(pair[0]),
                                             LD_SPAN_ARGS(pair[1]))),
                 &values);
    if (!values.count && read_pair(self, part, LD_MODEL_PERIOD, depth, pair))
        add_text(self, period_text(access, pair[0], pair[1]), &values);
    return values;
}

static void add_all(record_walk *self, record_value_list more, record_value_list *values) {
    for (size_t i = 0; i < more.count; i++)
        *LIST_PUSH(self->access->arena, values) = more.items[i];
}

static void add_link(record_walk *self, ld_span node, ld_span label, record_value_list *values) {
    *LIST_PUSH(self->access->arena, values) = (record_value){{node, LD_SPAN(""), false}, label};
}

static bool add_plain(record_walk *self, ld_term object, int depth, record_value_list *values) {
    if (object.is_literal) {
        *LIST_PUSH(self->access->arena, values) = (record_value){object, LD_SPAN("")};
        return true;
    }
    if (ld_span_equal(object.text, LD_SPAN(LD_RDF "nil")) || !self->reads)
        return true;
    node_statements part = walk_read(self, object.text, (node_choice){.only_of_part = true});
    if (!(part.flags & ROW_IS_PART)) {
        add_link(self, object.text, label_of_node(self->access, self->languages, object.text),
                 values);
        return true;
    }
    if (!record_gives_way(self->access, object.text)) {
        add_link(self, object.text, label_from_iri(self->access, object.text), values);
        return true;
    }
    if (depth >= MOST_DEPTH)
        return true;
    walk_ends members = {0};
    if (walk_list(self, part, &members)) {
        self->reads += members.count;
        for (size_t i = 0; i < members.count; i++)
            add_any(self, members.items[i], depth + 1, values);
        return true;
    }
    record_value_list own = value_of_part(self, &part, depth);
    add_all(self, own, values);
    return own.count > 0;
}

/* The first few values of a part that has no one value, as "Frederic Remington, 1889". */
static ld_span phrase_of(record_walk *self, walk_end end, int depth) {
    node_statements part = walk_read(self, end.term.text, (node_choice){0});
    record_value_list values = {0};
    for (size_t i = 0; i < part.count && values.count < MOST_JOINED; i++) {
        const node_statement *fact = &part.items[i];
        if (!fact->is_claim && fact->role != LD_ROLE_TYPE &&
            !(fact->keys & LD_MODEL_BIT(BOOKKEEPING)) &&
            !ld_span_equal(fact->object.text, end.subject))
            add_any(self, (walk_end){part.node, fact->object}, depth + 1, &values);
    }
    keep_best_language(self->languages, &values);
    g_auto(ld_buf) text = {0};
    for (size_t i = 0; i < MIN(values.count, (size_t)MOST_JOINED); i++)
        ld_buf_printf(&text, "%s%.*s", i ? ", " : "", LD_SPAN_ARGS(value_text(&values.items[i])));
    return text_within(self->access->arena, ld_buf_span(&text), PHRASE_BYTES);
}

static void add_any(record_walk *self, walk_end end, int depth, record_value_list *values) {
    if (add_plain(self, end.term, depth, values))
        return;
    /* A part with an address of its own, such as a file, is best known by that. */
    ld_span node = end.term.text;
    if (!ld_node_is_blank(node) && !ld_span_starts(node, end.subject)) {
        add_link(self, node, label_from_iri(self->access, node), values);
        return;
    }
    ld_span phrase = phrase_of(self, end, depth);
    if (phrase.size)
        add_text(self, phrase, values);
}

bool walk_add_plain(record_walk *self, ld_term object, record_value_list *values) {
    return add_plain(self, object, 0, values);
}

record_value_list walk_values(record_walk *self, const walk_ends *ends) {
    return values_at(self, ends, 0);
}

void record_add_values(session *access, const label_languages *languages, ld_span subject,
                       ld_term object, record_value_list *values) {
    record_walk walk = record_walk_of(access, languages);
    add_any(&walk, (walk_end){subject, object}, 0, values);
}

record_value_list record_values(session *access, const label_languages *languages, ld_span node,
                                ld_span property) {
    record_walk walk = record_walk_of(access, languages);
    node_statements own =
        walk_read(&walk, node, (node_choice){.property = property, .is_unbounded = true});
    record_value_list values = {0};
    for (size_t i = 0; i < own.count; i++)
        if (!own.items[i].is_claim)
            record_add_values(access, languages, node, own.items[i].object, &values);
    return values;
}

record_value_list record_follow(session *access, const label_languages *languages, ld_span node,
                                const ld_model_path *path) {
    record_walk walk = record_walk_of(access, languages);
    node_statements own = walk_read(&walk, node, (node_choice){.property = path->steps->term.text});
    walk_ends ends = walk_path(&walk, &own, path);
    return walk_values(&walk, &ends);
}
