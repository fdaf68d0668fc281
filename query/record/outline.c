/* A record's name, description and picture, where its own row does not open with them. */
#include "query/record/walk.h"

enum {
    MOST_LENDERS = 8,
    MOST_LINKS_TRIED = 8, /* of one node, for a name */
    MOST_LINKS_AWAY = 2,
    NOTE_BYTES = 80,
    OPAQUE_CODE_BYTES = 20, /* people can quote a shorter one */
    DESCRIPTION_BYTES = 4000,
};

/* Most stores use none of a key's paths, and then a hit's row need not be read for them. */
static bool is_in_use(record_walk *walk, ld_model_key key) {
    session *access = walk->access;
    ld_span name = {(const char *)&key, sizeof key};
    cache_value known = {0};
    if (session_recall(access, CACHED_MODEL_KEY, name, &known))
        return known.number;
    span_list first_steps = {0};
    LD_MODELS_EACH (path, key)
        span_list_add(&first_steps, access->arena, path->steps->term.text);
    known.number = session_properties_in_use(access, span_list_sorted(&first_steps)).count;
    return session_remember(access, CACHED_MODEL_KEY, name, known).number;
}

static node_statements read_for(record_walk *walk, ld_span node, ld_model_key key) {
    if (!is_in_use(walk, key))
        return (node_statements){.node = node};
    return walk_read(walk, node, (node_choice){.keys = (ld_model_keys)1 << key});
}

ld_span record_description(session *access, const label_languages *languages, ld_span node) {
    record_walk walk = record_walk_of(access, languages);
    node_statements own = read_for(&walk, node, LD_MODEL_DESCRIPTION);
    for (size_t i = 0; own.count && i < ld_models_get(LD_MODEL_DESCRIPTION).count; i++) {
        walk_ends ends = walk_path(&walk, &own, &ld_models_get(LD_MODEL_DESCRIPTION).items[i]);
        record_value_list values = walk_values(&walk, &ends);
        if (values.count && values.items->term.is_literal)
            return text_within(access->arena, record_prose(access->arena, &values.items->term),
                               DESCRIPTION_BYTES);
    }
    return LD_SPAN("");
}

/* What the part stands for, or else its longest text. */
ld_term record_text_of(session *access, const label_languages *languages, ld_span node) {
    record_walk walk = record_walk_of(access, languages);
    ld_term text = {LD_SPAN(""), LD_SPAN(""), true};
    record_value_list values = {0};
    node = ld_arena_copy(access->arena, node);
    node_statements own =
        walk_read(&walk, node, (node_choice){.only_of_part = !ld_node_is_blank(node)});
    if (own.count && walk_add_plain(&walk, (ld_term){.text = node}, &values) && values.count &&
        values.items->term.is_literal)
        return values.items->term;
    values.count = 0;
    for (size_t i = 0; i < own.count; i++)
        if (own.items[i].object.is_literal && !(own.items[i].keys & LD_MODEL_BIT(BOOKKEEPING)))
            *LIST_PUSH(access->arena, &values) = (record_value){own.items[i].object, LD_SPAN("")};
    keep_best_language(languages, &values);
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i].term.text.size > text.text.size)
            text = values.items[i].term;
    return text;
}

static bool is_web_address(ld_span text) {
    return (ld_span_starts(text, LD_SPAN("http://")) ||
            ld_span_starts(text, LD_SPAN("https://"))) &&
           !memchr(text.data, ' ', text.size);
}

ld_span record_image(session *access, ld_span node) {
    record_walk walk = record_walk_of(access, NULL);
    node_statements own = read_for(&walk, node, LD_MODEL_IMAGE);
    for (size_t i = 0; own.count && i < ld_models_get(LD_MODEL_IMAGE).count; i++) {
        walk_ends ends = walk_path(&walk, &own, &ld_models_get(LD_MODEL_IMAGE).items[i]);
        for (size_t at = 0; at < ends.count; at++)
            if (is_web_address(ends.items[at].term.text))
                return ends.items[at].term.text;
    }
    return LD_SPAN("");
}

tree_set record_works(session *access, ld_span node) {
    record_walk walk = record_walk_of(access, NULL);
    node_statements own = read_for(&walk, node, LD_MODEL_VERSION_OF);
    span_list works = {0};
    for (size_t i = 0; i < own.count; i++)
        if (!own.items[i].is_claim && !own.items[i].object.is_literal)
            span_list_add(&works, access->arena, own.items[i].object.text);
    return span_list_items(&works);
}

static ld_span joined(session *access, record_value_list values) {
    g_auto(ld_buf) text = {0};
    for (size_t i = 0; i < values.count && text.size <= LABEL_MAX_BYTES; i++)
        ld_buf_printf(&text, "%s%.*s", i ? ", " : "", LD_SPAN_ARGS(value_text(&values.items[i])));
    return text_within(access->arena, ld_buf_span(&text), LABEL_MAX_BYTES);
}

/* Others' claims to be the same count only for a node that has nothing better than a code. */
static span_list lenders_of(record_walk *walk, const node_statements *own, bool is_code) {
    ld_arena *arena = walk->access->arena;
    span_list lenders = {0};
    LD_MODELS_EACH (path, LD_MODEL_BORROWED_NAME) {
        walk_ends ends = walk_path(walk, own, path);
        for (size_t i = 0; i < ends.count && lenders.count < MOST_LENDERS; i++)
            if (!ends.items[i].term.is_literal)
                span_list_add(&lenders, arena, ends.items[i].term.text);
    }
    for (size_t i = 0; is_code && i < own->count && lenders.count < MOST_LENDERS; i++)
        if (own->items[i].is_claim && own->items[i].role == LD_ROLE_SAME_AS)
            span_list_add(&lenders, arena, own->items[i].object.text);
    return lenders;
}

static ld_span lent_name(record_walk *walk, const node_statements *own, bool is_code) {
    span_list lenders = lenders_of(walk, own, is_code);
    ld_span name =
        label_best_stated(walk->access, walk->languages, span_list_items(&lenders), is_code);
    for (size_t i = 0; is_code && !name.size && i < lenders.count; i++)
        if (!analysis_iri_is_code(lenders.items[i]))
            name = label_from_iri(walk->access, lenders.items[i]);
    return name;
}

static ld_span own_text(session *access, const node_statements *own) {
    for (size_t i = 0; i < own->count; i++)
        if (own->items[i].object.is_literal &&
            own->items[i].keys & (LD_MODEL_BIT(ALT_LABEL) | LD_MODEL_BIT(VALUE)))
            return text_within(access->arena, own->items[i].object.text, LABEL_MAX_BYTES);
    return LD_SPAN("");
}

static bool is_telling_link(const node_statement *link) {
    return !link->object.is_literal && !link->is_claim && link->role == LD_ROLE_OTHER &&
           !(link->keys & LD_MODEL_BIT(BOOKKEEPING));
}

static ld_span stated_name(record_walk *walk, ld_span node) {
    return label_best_stated(walk->access, walk->languages, (tree_set){&node, 1}, true);
}

/* A name that is exactly so many links away. `*property` is that of the first link. */
static ld_span name_beyond(record_walk *walk, const node_statements *from, int links,
                           ld_span *property) {
    ld_span name = LD_SPAN(""), later;
    for (size_t i = 0, tried = 0; i < from->count && tried < MOST_LINKS_TRIED && !name.size; i++) {
        if (!is_telling_link(&from->items[i]))
            continue;
        tried++;
        *property = from->items[i].property;
        ld_span node = from->items[i].object.text;
        if (links == 1) {
            name = stated_name(walk, node);
        } else {
            node_statements next = walk_read(walk, node, (node_choice){0});
            name = name_beyond(walk, &next, links - 1, &later);
        }
    }
    return name;
}

/* Only a literal will do: a link would need a name in its turn. */
static ld_span own_note(record_walk *walk, const node_statements *own) {
    for (size_t i = 0; i < own->count; i++) {
        const node_statement *note = &own->items[i];
        if (note->object.is_literal &&
            (note->role == LD_ROLE_DESCRIPTION || note->keys & LD_MODEL_BIT(DESCRIPTION)))
            return text_within(walk->access->arena,
                               record_prose(walk->access->arena, &note->object), NOTE_BYTES);
    }
    return LD_SPAN("");
}

/* The start of its own description, or of that of one of its parts. */
static ld_span note_on(record_walk *walk, const node_statements *own) {
    ld_span note = own_note(walk, own);
    for (size_t i = 0, tried = 0; i < own->count && tried < MOST_LINKS_TRIED && !note.size; i++) {
        if (!is_telling_link(&own->items[i]))
            continue;
        tried++;
        node_statements part =
            walk_read(walk, own->items[i].object.text, (node_choice){.only_of_part = true});
        note = own_note(walk, &part);
    }
    return note;
}

/* "Performance, performed Suite for small orchestra" is true, and says more than a UUID. */
static ld_span described_by_links(record_walk *walk, ld_span node) {
    session *access = walk->access;
    node_statements own = walk_read(walk, node, (node_choice){0});
    const node_statement *type = own.items, *end = own.items + own.count;
    while (type < end && (type->role != LD_ROLE_TYPE || type->object.is_literal))
        type++;
    if (type == end)
        return LD_SPAN("");
    ld_span name = LD_SPAN(""), property = LD_SPAN("");
    for (int links = 1; links <= MOST_LINKS_AWAY && !name.size; links++)
        name = name_beyond(walk, &own, links, &property);
    ld_span how = name.size ? summary_of_term(access, walk->languages, property).label : name;
    if (!name.size)
        name = note_on(walk, &own);
    ld_span holder = name.size ? LD_SPAN("") : record_owner(access, node);
    if (holder.size) {
        how = LD_SPAN("mentioned in");
        name = stated_name(walk, holder);
    }
    if (!name.size)
        return name;
    ld_span kind = summary_of_term(access, walk->languages, type->object.text).label;
    return text_within(access->arena,
                       session_printf(access, "%.*s, %.*s%s%.*s", LD_SPAN_ARGS(kind),
                                      LD_SPAN_ARGS(how), how.size ? " " : "", LD_SPAN_ARGS(name)),
                       LABEL_MAX_BYTES);
}

ld_span record_borrowed_name(session *access, const label_languages *languages, ld_span node) {
    record_walk walk = record_walk_of(access, languages);
    ld_model_keys keys =
        LD_MODEL_BIT(BORROWED_NAME) | LD_MODEL_BIT(ALT_LABEL) | LD_MODEL_BIT(VALUE);
    node_statements own = walk_read(&walk, node, (node_choice){.keys = keys});
    if (own.flags & ROW_IS_PART) {
        record_value_list values = {0};
        ld_span last = ld_iri_last_part(node);
        ld_term part = {.text = node};
        if (memchr(last.data, '.', last.size)) /* a file's name is better than its size */
            walk_add_plain(&walk, part, &values);
        else
            record_add_values(access, languages, LD_SPAN(""), part, &values);
        return joined(access, values);
    }
    bool is_code = analysis_iri_is_code(node);
    ld_span name = own.count ? lent_name(&walk, &own, is_code) : LD_SPAN("");
    if (name.size || !is_code)
        return name;
    name = own_text(access, &own);
    return name.size || ld_iri_last_part(node).size < OPAQUE_CODE_BYTES
               ? name
               : described_by_links(&walk, node);
}
