/* Says why a facet, sort or column has no values. Often the property is one link away, and then the
 * note gives the path that reaches it. */
#include "base/table.h"
#include "base/text.h"
#include "query/answer/answer.h"

enum {
    SAMPLED_ROWS = 50,
    SAMPLED_LINKS = 200, /* of each */
};

static bool add_subject(void *context, ld_span subject, G_GNUC_UNUSED backend_ref row) {
    struct {
        ld_arena *arena;
        span_list subjects;
    } *sample = context;
    span_list_add(&sample->subjects, sample->arena, ld_arena_copy(sample->arena, subject));
    return sample->subjects.count < SAMPLED_ROWS;
}

tree_set sample_of(session *access, backend_match match) {
    struct {
        ld_arena *arena;
        span_list subjects;
    } sample = {.arena = access->arena};
    session_each(access, match, add_subject, &sample);
    return span_list_items(&sample.subjects);
}

/* The links of some rows, side by side. */
typedef struct {
    span_list properties, objects;
} link_list;

static link_list links_of(session *access, tree_set subjects) {
    link_list links = {0};
    backend_rows *rows = session_name_rows(access);
    for (size_t i = 0; i < MIN(subjects.count, (size_t)SAMPLED_ROWS); i++) {
        size_t end = links.objects.count + SAMPLED_LINKS;
        bool is_found = rows->find(rows, subjects.items[i]);
        for (row_statement read; is_found && links.objects.count < end && rows->next(rows, &read) &&
                                 read.property.flavour <= ROW_COPIED;) {
            if (read.object.is_literal)
                continue;
            span_list_add(&links.properties, access->arena,
                          ld_arena_copy(access->arena, read.property.text));
            span_list_add(&links.objects, access->arena,
                          ld_arena_copy(access->arena, rows->node(rows, read.node)));
        }
    }
    return links;
}

/* The property of most of the links that go to one of these sorted nodes; empty if none does. */
static ld_span commonest_link(session *access, link_list links, tree_set nodes) {
    g_auto(ld_table) counts = LD_TABLE_OF(uint64_t);
    ld_span best = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < links.objects.count && !access->failed; i++) {
        if (!sorted_set_has(nodes, links.objects.items[i]))
            continue;
        uint64_t count = ++*(uint64_t *)ld_table_add(&counts, links.properties.items[i]);
        best = count > most ? links.properties.items[i] : best;
        most = MAX(most, count);
    }
    return best;
}

static bool is_keyword(ld_span label) {
    static const char *const keywords[] = {"type", "age", "site", "source", "links", "is",    "ns",
                                           "uses", "iri", "any",  "near",   "box",   "unread"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (ld_span_is_word(label, keywords[i]))
            return true;
    return false;
}

ld_span property_name_in_query(session *access, const label_languages *languages,
                               ld_span property) {
    ld_span label = summary_of_term(access, languages, property).label;
    if (strcspn(label.data, "/^+:,<>=()\"") == label.size && !is_keyword(label) &&
        sorted_set_has(properties_named(access, label), property))
        return label;
    g_auto(ld_buf) name = {0};
    ld_prefixes_shorten(query_prefixes(access->context), property, &name);
    return ld_arena_copy(access->arena, ld_buf_span(&name));
}

/* The step from the sample to rows that have the properties; empty if there is none. */
static ld_span step_towards(session *access, const label_languages *languages, tree_set sample,
                            tree_set properties) {
    const tree_node *holders = session_has(access, properties);
    link_list links = links_of(access, sample);
    const tree_node *linked = session_these(access, span_list_items(&links.objects));
    backend_match ahead = {SESSION_COMBINE(access, TREE_AND, linked, holders), 0};
    ld_span property = commonest_link(access, links, sample_of(access, ahead));
    if (property.size)
        return property_name_in_query(access, languages, property);
    tree_node *linking = tree_new(access->arena, TREE_LINK);
    linking->link.objects = sample;
    backend_match behind = {SESSION_COMBINE(access, TREE_AND, linking, holders), ROW_NEVER_A_HIT};
    property = commonest_link(access, links_of(access, sample_of(access, behind)), sample);
    return property.size ? session_printf(access, "^%s",
                                          property_name_in_query(access, languages, property).data)
                         : property;
}

void note_absent(session *access, const label_languages *languages, const absent_name *absent) {
    if (!absent->sample.count || !absent->path)
        return;
    const property_path *first = absent->path;
    while (first->first)
        first = first->first;
    ld_span step = path_is_direct(first)
                       ? step_towards(access, languages, absent->sample, first->properties)
                       : LD_SPAN("");
    ld_span advice = step.size ? session_printf(access, " It is one link away: use \"%s/%.*s\".",
                                                step.data, LD_SPAN_ARGS(absent->name))
                               : LD_SPAN("");
    session_note(access, session_printf(access, "%s: none of %s has \"%.*s\".%s", absent->parameter,
                                        absent->rows, LD_SPAN_ARGS(absent->name), advice.data));
}
