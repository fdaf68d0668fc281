/* A TREE collection, or the Linked Data Event Stream that builds on it. Every node that relations
 * lead to is read, and each member replaces the earlier versions of the same thing.
 *
 * A later run of a stream starts from the root, and from the open nodes that only immutable ones
 * lead to. It passes over immutable nodes, which the ledger remembers as empty records, and over
 * those that hold only members from before the last run's latest. */
#include "base/text.h"
#include "base/url.h"
#include "base/vocabulary.h"
#include "importer/harvest/protocol.h"

#define TREE "https://w3id.org/tree#"
#define LDES "https://w3id.org/ldes#"
#define ACTIVITIES "https://www.w3.org/ns/activitystreams#"

/* A time that names no zone may be this much earlier or later than it seems. */
#define ZONES_SPAN_US (14 * G_TIME_SPAN_HOUR)

/* The notes of pages. */
#define NODE "node"
#define HIDDEN_NODE "hidden" /* only an immutable node leads to it */
#define MEMBER "member "     /* and its IRI: one that its node only names */

enum {
    MAX_PATH_STEPS = 16,
    /* Each member has its own copy of what it shares with others. */
    MAX_BORROWED_STATEMENTS = 5000,
};

/* The page's statements, by their subject, or by their graph if they have one. */
typedef struct {
    harvest *run;
    ld_table nodes; /* GSList of const ld_quad, in the page's order */
    ld_table apart; /* the members, their things and the stream itself: no part of another member */
} page_graph;

static page_graph graph_of(harvest *run) {
    page_graph self = {run, LD_TABLE_OF(GSList *), LD_TABLE_OF(uint64_t)};
    for (size_t i = LD_BUF_COUNT(&run->quads, ld_quad); i--;) {
        ld_quad *quad = LD_BUF_ITEMS(&run->quads, ld_quad) + i;
        GSList **list = ld_table_add(&self.nodes, quad->graph.size ? quad->graph : quad->subject);
        GSList *link = LD_ARENA_NEW(&run->arena, GSList, 1);
        *link = (GSList){quad, *list};
        *list = link;
    }
    return self;
}

static const GSList *statements_of(const page_graph *self, const char *node) {
    GSList **list = node ? ld_table_find(&self->nodes, ld_span_of(node)) : NULL;
    return list ? *list : NULL;
}

static bool says(const ld_quad *quad, const char *predicate) {
    return ld_span_equal(quad->predicate, ld_span_of(predicate));
}

/* The first value, or with `wanted` only that one; NULL if there is none. */
static const char *find_value(const page_graph *self, const char *node, const char *predicate,
                              const char *wanted) {
    for (const GSList *at = statements_of(self, node); at; at = at->next) {
        const ld_quad *quad = at->data;
        if (says(quad, predicate) && g_str_equal(quad->subject.data, node) &&
            (!wanted || g_str_equal(quad->object.text.data, wanted)))
            return quad->object.text.data;
    }
    return NULL;
}

static const char *value_of(const page_graph *self, const char *node, const char *predicate) {
    return find_value(self, node, predicate, NULL);
}

/* A SHACL path of one property or a sequence of them, as an array of IRIs. */
static json_t *path_of(const page_graph *self, const char *node) {
    json_t *steps = json_array();
    if (node && !value_of(self, node, LD_RDF "first"))
        json_array_append_new(steps, json_string(node));
    for (const char *step;
         json_array_size(steps) < MAX_PATH_STEPS && (step = value_of(self, node, LD_RDF "first"));
         node = value_of(self, node, LD_RDF "rest"))
        json_array_append_new(steps, json_string(step));
    return steps;
}

/* Follows the stream's path of that name, or else `fallback`, which may be NULL. */
static const char *follow_path(const page_graph *self, const char *node, const char *name,
                               const char *fallback, const char *wanted) {
    const json_t *steps = json_object_get(self->run->state, name);
    size_t count = json_array_size(steps);
    if (!count)
        return fallback ? find_value(self, node, fallback, wanted) : NULL;
    for (size_t i = 0; i < count; i++)
        node = find_value(self, node, json_string_value(json_array_get(steps, i)),
                          i + 1 == count ? wanted : NULL);
    return node;
}

/* Some servers write it with http. */
static bool take_namespace(ld_span *iri) {
    return ld_span_take(iri, LD_SPAN(LDES)) || ld_span_take(iri, LD_SPAN("http://w3id.org/ldes#"));
}

static void read_context(const page_graph *self) {
    json_t *state = self->run->state;
    HARVEST_EACH_QUAD (self->run, quad) {
        ld_span term = quad->predicate;
        ld_span class = quad->object.text;
        bool is_ldes = take_namespace(&term);
        if (is_ldes || (take_namespace(&class) && ld_span_equal(class, LD_SPAN("EventStream"))))
            set_number(state, "is_stream", true);
        if (!is_ldes || json_object_get(state, term.data))
            continue;
        if (ld_span_ends(term, LD_SPAN("Path")))
            json_object_set_new(state, term.data, path_of(self, quad->object.text.data));
        else if (ld_span_equal(term, LD_SPAN("versionDeleteObject")))
            set_text(state, term.data, quad->object.text.data);
    }
}

static int64_t time_of(const page_graph *self, const char *member) {
    return harvest_time_of(follow_path(self, member, "timestampPath", NULL, NULL));
}

/* What the member is a version of, or NULL. */
static const char *thing_of(const page_graph *self, const char *member) {
    return follow_path(self, member, "versionOfPath",
                       time_of(self, member) ? "http://purl.org/dc/terms/isVersionOf" : NULL, NULL);
}

static void set_members_apart(page_graph *self) {
    HARVEST_EACH_QUAD (self->run, quad) {
        bool is_member = says(quad, TREE "member");
        if (!is_member && !says(quad, TREE "view") && !says(quad, TREE "relation"))
            continue;
        ld_table_add(&self->apart, quad->subject);
        ld_table_add(&self->apart, quad->object.text);
        const char *thing = is_member ? thing_of(self, quad->object.text.data) : NULL;
        if (thing)
            ld_table_add(&self->apart, ld_span_of(thing));
    }
}

static bool is_own_part(ld_span node, const char *member, const char *thing) {
    return ld_node_is_blank(node) || (thing && ld_span_equal(node, ld_span_of(thing))) ||
           (ld_span_take(&node, ld_span_of(member)) && ld_span_starts(node, LD_SPAN("#")));
}

/* A member is its own statements and its named graph, and all that they lead to on the page. Many
 * streams say nearly everything about the thing, and little about its version. */
static void extract_member(const page_graph *self, const char *member, const char *thing,
                           ld_buf *quads) {
    g_auto(ld_table) reached = LD_TABLE_OF(uint64_t); /* whether it is borrowed */
    size_t borrowed = 0;
    ld_table_add(&reached, ld_span_of(member));
    for (size_t i = 0; i < ld_table_count(&reached); i++) {
        const uint64_t *record = ld_table_record_at(&reached, i);
        bool is_borrowed = *record;
        g_autofree char *node = ld_span_dup(ld_table_text(&reached, record));
        for (const GSList *at = statements_of(self, node); at; at = at->next) {
            if (is_borrowed && ++borrowed > MAX_BORROWED_STATEMENTS)
                break;
            const ld_quad *quad = at->data;
            ld_span object = quad->object.text;
            *LD_BUF_PUSH(quads, ld_quad) = *quad;
            if (quad->object.is_literal || ld_table_find(&reached, object))
                continue;
            bool is_own = is_own_part(object, member, thing);
            if (is_own || !ld_table_find(&self->apart, object))
                *(uint64_t *)ld_table_add(&reached, object) = is_borrowed || !is_own;
        }
    }
    if (borrowed > MAX_BORROWED_STATEMENTS)
        harvest_skip(self->run, 1, "a member leads to too many statements about other things");
}

static int64_t place_of(const page_graph *self, const char *member) {
    const char *place = follow_path(self, member, "versionSequencePath", NULL, NULL);
    place = place ? place : follow_path(self, member, "sequencePath", NULL, NULL);
    return place ? g_ascii_strtoll(place, NULL, 10) : 0;
}

static int64_t version_of(const page_graph *self, const char *member, int64_t time_us) {
    int64_t own_us = harvest_time_of(follow_path(self, member, "versionTimestampPath", NULL, NULL));
    if (own_us || (time_us && !follow_path(self, member, "versionSequencePath", NULL, NULL)))
        return own_us ? own_us : time_us;
    return place_of(self, member);
}

static void put_member(const page_graph *self, const char *member) {
    harvest *run = self->run;
    int64_t time_us = time_of(self, member);
    if (time_us > number_at(run->state, "latest") && time_us <= g_get_real_time())
        set_number(run->state, "latest", time_us);
    const char *thing = thing_of(self, member);
    const char *deletion = text_at(run->state, "versionDeleteObject");
    bool is_deleted =
        thing && (follow_path(self, member, "versionDeletePath", LD_RDF "type",
                              deletion ? deletion : ACTIVITIES "Delete") ||
                  find_value(self, member, LD_RDF "type", ACTIVITIES "Tombstone") ||
                  find_value(self, member, LD_RDF "type", LDES "DeletedLDESResource"));
    g_auto(ld_buf) quads = {0};
    if (!is_deleted)
        extract_member(self, member, thing, &quads);
    /* A blank node's label means something only on its page. */
    const char *name = thing ? thing : member;
    g_autofree char *whole_name =
        g_strconcat(name, ld_node_is_blank(ld_span_of(name)) ? run->entry->item.base : NULL, NULL);
    harvest_put_record(run, ld_span_of(whole_name), version_of(self, member, time_us),
                       LD_BUF_ITEMS(&quads, ld_quad), LD_BUF_COUNT(&quads, ld_quad));
}

static void read_member(const page_graph *self, const char *member) {
    g_autofree char *note = g_strconcat(MEMBER, member, NULL);
    if (statements_of(self, member))
        put_member(self, member);
    else if (*member == '_' ||
             !harvest_follow(self->run, (harvest_lead){member, note, .key = note}, NULL))
        harvest_skip(self->run, 1, "a member has no statements");
}

typedef struct {
    const char *iri;
    int64_t place;
} listed_member;

static int compare_places(const void *a, const void *b) {
    int64_t first = ((const listed_member *)a)->place, second = ((const listed_member *)b)->place;
    return (first > second) - (first < second);
}

/* Of versions with one time, the last that is read counts, so the sequence decides. */
static void read_members(const page_graph *self) {
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(listed_member));
    HARVEST_EACH_QUAD (self->run, quad) {
        if (!says(quad, TREE "member") || quad->object.is_literal)
            continue;
        listed_member member = {quad->object.text.data, place_of(self, quad->object.text.data)};
        g_array_append_val(members, member);
    }
    add_number(self->run->state, "members", members->len);
    g_array_sort(members, compare_places);
    for (guint i = 0; i < members->len; i++)
        read_member(self, g_array_index(members, listed_member, i).iri);
}

static char *mark_of(const char *url) {
    g_autofree char *spelt = ld_url_fetch(url, NULL);
    return g_strconcat("immutable ", spelt, NULL);
}

static bool follow_node(harvest *run, const char *url, const char *note, ld_error *error) {
    g_autofree char *mark = mark_of(url);
    return harvest_has_mark(run, ld_span_of(mark), 1) ||
           harvest_follow(run, (harvest_lead){.url = url, .note = note}, error);
}

static bool leads_only_to_the_past(const page_graph *self, const char *relation) {
    int64_t bound_us = harvest_time_of(value_of(self, relation, TREE "value"));
    json_auto_t *path = path_of(self, value_of(self, relation, TREE "path"));
    return bound_us && bound_us + ZONES_SPAN_US < number_at(self->run->since, "latest") &&
           json_equal(path, json_object_get(self->run->state, "timestampPath")) &&
           (find_value(self, relation, LD_RDF "type", TREE "LessThanRelation") ||
            find_value(self, relation, LD_RDF "type", TREE "LessThanOrEqualToRelation"));
}

static bool follow_relations(const page_graph *self, bool is_immutable, ld_error *error) {
    /* All the relations to one node hold together, so one bound rules it out. */
    g_autoptr(GHashTable) past = g_hash_table_new(g_str_hash, g_str_equal);
    HARVEST_EACH_QUAD (self->run, quad)
        if (says(quad, TREE "node") && leads_only_to_the_past(self, quad->subject.data))
            g_hash_table_add(past, (char *)quad->object.text.data);
    HARVEST_EACH_QUAD (self->run, quad)
        if (says(quad, TREE "node") && !g_hash_table_contains(past, quad->object.text.data) &&
            !harvest_is_page(self->run, quad->object.text) &&
            !follow_node(self->run, quad->object.text.data, is_immutable ? HIDDEN_NODE : NODE,
                         error))
            return false;
    return true;
}

/* Returns whether the node is immutable. */
static bool remember_node(harvest *run) {
    bool is_immutable = run->entry->item.is_immutable;
    HARVEST_EACH_QUAD (run, quad)
        is_immutable |= says(quad, LDES "immutable") && harvest_is_page(run, quad->subject) &&
                        ld_span_equal(quad->object.text, LD_SPAN("true"));
    const char *url = run->note ? queue_page_url(run->entry->job.page) : run->address;
    g_autofree char *mark = mark_of(url);
    /* The root has the stream's description, so every run reads it. */
    if (is_immutable && run->note && !g_str_equal(run->note, "root"))
        harvest_put_record(run, ld_span_of(mark), 1, NULL, 0);
    else if (!is_immutable && !g_strcmp0(run->note, HIDDEN_NODE))
        json_array_append_new(json_object_get(run->state, "open"), json_string(url));
    return is_immutable;
}

static bool start_at_root(harvest *run, ld_error *error) {
    json_object_set_new(run->state, "open", json_array());
    set_number(run->state, "latest", number_at(run->since, "latest"));
    harvest_follow(run, (harvest_lead){.key = run->address}, NULL);
    const char *view = NULL;
    bool is_node = false, is_tree = false;
    HARVEST_EACH_QUAD (run, quad) {
        is_tree |= ld_span_starts(quad->predicate, LD_SPAN(TREE));
        is_node |= says(quad, TREE "view") && harvest_is_page(run, quad->object.text);
        is_node |= says(quad, TREE "relation") && harvest_is_page(run, quad->subject);
        view = !view && says(quad, TREE "view") ? quad->object.text.data : view;
    }
    if (!is_tree)
        return ld_fail(error, LD_BAD_INPUT, "it describes no TREE collection or event stream");
    if (view && !is_node &&
        !harvest_follow(run, (harvest_lead){.url = view, .note = "root"}, error))
        return false;
    const json_t *open = json_object_get(run->since, "open");
    for (size_t i = 0; i < json_array_size(open); i++)
        if (!follow_node(run, json_string_value(json_array_get(open, i)), HIDDEN_NODE, error))
            return false;
    return true;
}

static bool read_graph(page_graph *self, ld_error *error) {
    harvest *run = self->run;
    if (run->note && g_str_has_prefix(run->note, MEMBER)) {
        put_member(self, run->note + strlen(MEMBER));
        return true;
    }
    const char *type = run->entry->item.content_type;
    if (run->note && (!run->entry->item.body.size || (type && strstr(type, "text/html"))))
        return ld_fail(error, LD_IO, "it is empty, or an HTML page");
    read_context(self);
    set_members_apart(self);
    if (!run->note && !start_at_root(run, error))
        return false;
    read_members(self);
    return follow_relations(self, remember_node(run), error);
}

static bool read_page(harvest *run, ld_error *error) {
    if (!harvest_read_rdf(run, NULL, error))
        return false;
    page_graph graph = graph_of(run);
    bool read = read_graph(&graph, error);
    ld_table_free(&graph.nodes);
    ld_table_free(&graph.apart);
    return read;
}

/* A retention policy has removed the node. */
static bool excuses(harvest *run) {
    return run->entry->item.outcome == QUEUE_GONE;
}

/* The members of a plain collection may change and go, so each run reads all of it. */
static bool conclude(harvest *run, G_GNUC_UNUSED ld_span journal, ld_error *error) {
    if (!number_at(run->state, "is_stream"))
        return number_at(run->state, "members") ||
               ld_fail(
                   error, LD_BAD_INPUT,
                   "its nodes name no tree:member; crawl the address to store them as they are");
    set_number(run->position, "latest", number_at(run->state, "latest"));
    json_object_set(run->position, "open", json_object_get(run->state, "open"));
    return true;
}

/* A catalogue may name a collection's view without being a part of it. Only a node has relations,
 * though a static file may give them under the name of its folder. */
static bool recognises(harvest *run) {
    if (!(harvest_page_mentions(run, "w3id.org/tree") ||
          harvest_page_mentions(run, "w3id.org/ldes") ||
          harvest_page_mentions(run, "EventStream")) ||
        !harvest_read_rdf(run, NULL, &(ld_error){0}))
        return false;
    g_autofree char *page = ld_url_fetch(run->entry->item.base, NULL);
    HARVEST_EACH_QUAD (run, quad) {
        if (says(quad, TREE "view") &&
            (harvest_is_page(run, quad->subject) || harvest_is_page(run, quad->object.text)))
            return true;
        g_autofree char *node =
            page && says(quad, TREE "relation") ? ld_url_fetch(quad->subject.data, NULL) : NULL;
        if (node && ld_span_equal(ld_url_origin(ld_span_of(node)), ld_url_origin(ld_span_of(page))))
            return true;
    }
    return false;
}

const harvest_protocol harvest_ldes = {.name = "ldes",
                                       .has_records = true,
                                       .recognises = recognises,
                                       .read = read_page,
                                       .excuses = excuses,
                                       .conclude = conclude};
