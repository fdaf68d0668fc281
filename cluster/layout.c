#include "cluster/layout.h"

#include "base/reader.h"
#include "cluster/keys.h"

/* Raise it when cluster/keys.h, cluster/row.h or the analysis of text changes. */
enum {
    FORMAT = 5
};

static const char definition[] =
    "{'settings': {"
    /* The feeder refreshes when it has sent whole commits. */
    " 'refresh_interval': -1, 'codec': 'best_compression', 'sort.field': 'subject',"
    " 'max_regex_length': 100000,"
    /* A request that arrives late must still find that its row was deleted since. */
    " 'gc_deletes': '1h',"
    " 'similarity': {'impact': {'type': 'BM25', 'b': 0}},"
    " 'analysis': {"
    "  'filter': {'stack': {'type': 'pattern_capture', 'preserve_original': false,"
    "                       'patterns': ['([^|]+)']}},"
    "  'analyzer': {"
    "   'places': {'tokenizer': 'whitespace', 'filter': ['stack']},"
    "   'impacts': {'tokenizer': 'whitespace', 'filter': ['delimited_term_freq']}}}},"
    "'mappings': {'dynamic': 'strict', '_source': {'includes': ['row']}, 'properties': {"
    " 'subject': {'type': 'keyword'},"
    " 'row': {'type': 'object', 'enabled': false},"
    " 'impacts': {'type': 'text', 'analyzer': 'impacts', 'index_options': 'freqs',"
    "             'norms': false, 'similarity': 'impact'},"
    " 'text': {'type': 'text', 'analyzer': 'places', 'norms': false},"
    " 'linked': {'type': 'text', 'analyzer': 'places', 'norms': false},"
    " 'keys': {'type': 'keyword', 'doc_values': false},"
    " 'terms': {'type': 'keyword', 'eager_global_ordinals': true},"
    " 'values': {'type': 'keyword'},"
    " 'numbers': {'type': 'keyword'},"
    " 'order': {'type': 'keyword', 'index': false},"
    " 'points': {'type': 'geo_point'},"
    " 'prior': {'type': 'rank_feature'},"
    " 'merit': {'type': 'integer', 'index': false}}}}";

char *cluster_alias(const cluster *self, const char *name_of_store, store_shelf shelf) {
    return g_strdup_printf("%s.%s.%s", ld_settings_text(cluster_settings(self), "cluster", "name"),
                           name_of_store, shelf == STORE_ENTITIES ? "entities" : "documents");
}

json_t *cluster_index_definition(const cluster *self) {
    g_autofree char *text = g_strdelimit(g_strdup(definition), "'", '"');
    json_t *index = json_loads(text, 0, NULL);
    const ld_settings *settings = cluster_settings(self);
    json_object_update_new(
        reply_at(index, "settings"),
        json_pack("{sIsIsisi}", "number_of_shards",
                  (json_int_t)ld_settings_number(settings, "cluster", "shards"),
                  "number_of_replicas",
                  (json_int_t)ld_settings_number(settings, "cluster", "replicas"),
                  "max_terms_count", CLUSTER_MAX_TERMS, "max_result_window", CLUSTER_MAX_PAGE));
    json_object_set_new(reply_at(index, "settings.similarity.impact"), "k1",
                        json_integer(IMPACT_K1));
    return index;
}

bool cluster_state_get(const cluster_caller *caller, const char *name_of_store,
                       cluster_state *state, bool *is_outdated, ld_error *error) {
    g_autofree char *alias = cluster_alias(caller->to, name_of_store, STORE_DOCUMENTS);
    g_autofree char *path = g_strdup_printf("/%s/_source/" STATE_ID, alias);
    g_autoptr(json_t) reply = cluster_call(caller, "GET", path, NULL, error);
    if (!reply && error->status == LD_NOT_FOUND)
        return ld_fail(error, LD_NOT_FOUND,
                       "the cluster has no store %s; lodeseek cluster build makes it",
                       name_of_store);
    if (!reply)
        return false;
    gsize size = 0;
    g_autofree char *bytes =
        (char *)g_base64_decode(reply_text(reply_at(reply, "row")).data, &size);
    uint32_t format = size == sizeof format + sizeof *state ? ld_load_u32(bytes) : UINT32_MAX;
    if (is_outdated)
        *is_outdated = format < FORMAT;
    if (format > FORMAT || (format < FORMAT && !is_outdated))
        return ld_fail(error, LD_UNAVAILABLE,
                       "another version of lodeseek built the cluster's store %s; run lodeseek "
                       "cluster build",
                       name_of_store);
    memcpy(state, bytes + sizeof(uint32_t), sizeof *state);
    return true;
}

bool cluster_state_put(const cluster_caller *caller, const char *index, const cluster_state *state,
                       ld_error *error) {
    g_auto(ld_buf) bytes = {0};
    ld_buf_put_u32(&bytes, FORMAT);
    ld_buf_put(&bytes, state, sizeof *state);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes.data, bytes.size);
    g_autofree char *path = g_strdup_printf("/%s/_doc/" STATE_ID
                                            "?version_type=external_gte&version=%" G_GUINT64_FORMAT,
                                            index, state->commit);
    json_t *document = json_pack("{ssss#}", "row", encoded, "keys", &(char){KEY_STATE}, 1);
    g_autoptr(json_t) reply = cluster_call(caller, "PUT", path, document, error);
    return reply != NULL;
}
