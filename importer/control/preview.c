/* The stored statements are reduced to a sorted array of hashes. Parsing the held body then marks
 * those that stay, and meets those that are new. A second scan finds examples of the rest. */
#include "importer/control/preview.h"

#include "importer/harvest/edit.h"
#include "importer/sources/bodies.h"
#include "scan/ordered/pattern.h"
#include "store/sources.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    MAX_STATEMENTS = 20000000, /* on each side; they take 9 bytes each */
    MAX_EXAMPLES = 10,
    MAX_VALUE_CHARACTERS = 300,
};

typedef struct {
    uint64_t statements;
    ld_quad examples[MAX_EXAMPLES];
    size_t example_count;
    size_t named_count; /* these come first, and the rest are about blank nodes */
} difference;

typedef struct {
    const preview_request *request;
    GArray *stored, *added; /* hashes */
    bool *stays;            /* for each stored one */
    difference going, coming;
    ld_arena text;
    ld_buf scratch;
} comparison;

static void comparison_clear(comparison *self) {
    g_array_unref(self->stored);
    g_array_unref(self->added);
    g_free(self->stays);
    ld_arena_free(&self->text);
    ld_buf_free(&self->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(comparison, comparison_clear)

static uint64_t hash_of(const comparison *self, const ld_quad *quad) {
    ld_span graph = quad->graph.size ? quad->graph : ld_span_of(self->request->source);
    ld_span parts[] = {quad->subject, quad->predicate, quad->object.text, quad->object.tag, graph};
    uint64_t hash = quad->object.is_literal;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = XXH3_64bits_withSeed(parts[i].data, parts[i].size, hash);
    return hash;
}

static int by_hash(const void *one, const void *other) {
    uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

/* NULL for a statement that is not stored. */
static bool *mark_of(const comparison *self, uint64_t hash) {
    guint place = 0;
    return g_array_binary_search(self->stored, &hash, by_hash, &place) ? &self->stays[place] : NULL;
}

static void offer_example(comparison *self, difference *side, ld_quad quad) {
    bool is_named = !ld_node_is_blank(quad.subject);
    size_t place = is_named ? side->named_count : side->example_count;
    if (place == MAX_EXAMPLES)
        return;
    for (size_t i = 0; i < side->example_count; i++)
        if (ld_span_equal(side->examples[i].subject, quad.subject))
            return;
    ld_span *texts[] = {&quad.subject, &quad.predicate, &quad.object.text};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = ld_arena_copy(&self->text, *texts[i]);
    side->example_count = MIN(side->example_count + 1, MAX_EXAMPLES);
    side->named_count += is_named;
    side->examples[side->example_count - 1] = side->examples[place];
    side->examples[place] = quad;
}

static bool take_stored(void *context, const ld_quad *quad, G_GNUC_UNUSED ld_span source) {
    comparison *self = context;
    uint64_t hash = hash_of(self, quad);
    g_array_append_val(self->stored, hash);
    return true;
}

static void take_held(void *context, const ld_quad *quad) {
    comparison *self = context;
    uint64_t hash = hash_of(self, quad);
    bool *stays = mark_of(self, hash);
    if (stays) {
        *stays = true;
    } else {
        g_array_append_val(self->added, hash);
        offer_example(self, &self->coming, *quad);
    }
}

static bool take_if_going(void *context, const ld_quad *quad, G_GNUC_UNUSED ld_span source) {
    comparison *self = context;
    const bool *stays = mark_of(self, hash_of(self, quad));
    if (stays && !*stays)
        offer_example(self, &self->going, *quad);
    return self->going.named_count < MAX_EXAMPLES;
}

/* A harvest that brought only its changed records leaves all the others. */
static bool mark_untouched(comparison *self, ingest_document document, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(self->request->target, error);
    harvest_edit *edit = NULL;
    bool planned = txn && harvest_edit_plan(self->request->target, txn, &document, &edit, error);
    memset(self->stays, document.is_edit, self->stored->len);
    for (size_t i = 0; planned && i < document.removal_count; i++) {
        bool *stays = mark_of(self, hash_of(self, &document.removals[i]));
        if (stays)
            *stays = false;
    }
    g_clear_pointer(&edit, harvest_edit_free);
    return planned;
}

static bool read_held(comparison *self, const held_change *held, ld_error *error) {
    const preview_request *request = self->request;
    g_autoptr(spool_file) pack = spool_file_open(request->data, 0, error);
    spool_place place;
    if (!pack ||
        !body_restore_held(request->target, request->source, held->hash, pack, &place, error))
        return false;
    if (!place.size)
        return true;
    g_autofree char *path = spool_path(request->data, place.name);
    ingest_document document = {.source = request->source,
                                .force = true,
                                .observer = {.quad = take_held, .context = self},
                                .body = {.origin = INGEST_FROM_FILE_RANGE,
                                         .path = path,
                                         .offset = place.offset,
                                         .length = place.size,
                                         .base = held->base,
                                         .base_is_public = held->base_is_public,
                                         .media_type = held->content_type}};
    g_autoptr(ingester) parser = ingester_new(request->data, request->settings, error);
    bool parsed =
        parser && mark_untouched(self, document, error) && ingest_parse(parser, &document, error);
    ingest_result_clear(&document.result);
    return parsed;
}

static void count_differences(comparison *self) {
    for (guint i = 0; i < self->stored->len; i++)
        self->going.statements += !self->stays[i];
    g_array_sort(self->added, by_hash);
    const uint64_t *added = (const uint64_t *)self->added->data;
    for (guint i = 0; i < self->added->len; i++)
        self->coming.statements += !i || added[i] != added[i - 1];
}

static bool compare(comparison *self, const held_change *held, ld_error *error) {
    STORE_SNAPSHOT snapshot = scan_snapshot_take(self->request->target, error);
    g_autoptr(pattern_scanner) scanner = snapshot ? pattern_scanner_new(snapshot) : NULL;
    triple_pattern of_source = {.source = ld_span_of(self->request->source), .with_origins = true};
    if (!scanner || !pattern_scan(scanner, &of_source, NULL, take_stored, self, error))
        return false;
    g_array_sort(self->stored, by_hash);
    self->stays = g_new0(bool, self->stored->len + 1);
    if (!held->removes && !read_held(self, held, error))
        return false;
    count_differences(self);
    return pattern_scan(scanner, &of_source, NULL, take_if_going, self, error);
}

static void put_difference(comparison *self, const char *key, const difference *side,
                           labeller *labels, ld_json *json) {
    ld_json_object(json, key);
    ld_json_int(json, "statements", (int64_t)side->statements);
    ld_json_array(json, "examples");
    for (const ld_quad *quad = side->examples; quad < side->examples + side->example_count;
         quad++) {
        ld_span value =
            quad->object.is_literal ? quad->object.text : labeller_node(labels, quad->object.text);
        g_autofree char *start = g_utf8_substring(
            value.data, 0, MIN(g_utf8_strlen(value.data, -1), MAX_VALUE_CHARACTERS));
        ld_json_object(json, NULL);
        ld_json_span(json, "iri", ld_node_to_iri(quad->subject, &self->scratch));
        ld_json_span(json, "label", labeller_node(labels, quad->subject));
        ld_json_span(json, "property", quad->predicate);
        ld_json_span(json, "property_label", labeller_term(labels, quad->predicate));
        ld_json_text(json, "value", start);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    ld_json_end_object(json);
}

static bool put_comparison(comparison *self, const held_change *held, ld_json *json,
                           ld_error *error) {
    const preview_request *request = self->request;
    g_autoptr(backend) data = backend_open_local(request->target, error);
    if (!data)
        return false;
    g_autoptr(labeller) labels = labeller_new(request->queries, data, &request->languages);
    g_autofree char *job = g_strdup_printf("%" G_GINT64_FORMAT, held->job);
    ld_json_object(json, NULL);
    ld_json_text(json, "source", request->source);
    ld_json_text(json, "job", job);
    ld_json_bool(json, "removes", held->removes);
    ld_json_int(json, "quads", self->stored->len);
    put_difference(self, "would_go", &self->going, labels, json);
    put_difference(self, "would_come", &self->coming, labels, json);
    ld_json_end_object(json);
    return labeller_check(labels, error);
}

static bool note_rule(void *withholds, G_GNUC_UNUSED withheld_rule rule,
                      G_GNUC_UNUSED int64_t since_us) {
    *(bool *)withholds = true;
    return false;
}

bool preview_held(const preview_request *request, ld_json *json, ld_error *error) {
    catalog_txn *txn = catalog_read(request->target, error);
    if (!txn)
        return false;
    g_auto(source_record) record = {0};
    store_source stored;
    bool withholds = false;
    record_get(txn, request->source, &record);
    store_source_get(txn, ld_span_of(request->source), &stored);
    withheld_scan(txn, WITHHELD_RECORD, note_rule, &withholds);
    withheld_scan(txn, WITHHELD_PROPERTY, note_rule, &withholds);
    if (!catalog_finish(txn, error))
        return false;
    if (!record.held.since_us)
        return ld_fail(error, LD_NOT_FOUND, "no change to %s is held", request->source);
    if (MAX(stored.quads, (uint64_t)record.held.statements) > MAX_STATEMENTS)
        return ld_fail(error, LD_LIMIT, "a preview compares up to 20 million statements");
    g_auto(comparison) self = {.request = request,
                               .stored = g_array_new(false, false, sizeof(uint64_t)),
                               .added = g_array_new(false, false, sizeof(uint64_t))};
    if (!compare(&self, &record.held, error))
        return false;
    /* The body has all that is withheld, and only a commit can tell which statements those are. */
    if (withholds)
        self.coming.example_count = 0;
    return put_comparison(&self, &record.held, json, error);
}
