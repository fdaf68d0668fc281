#include "cluster/feed.h"

#include "base/files.h"
#include "base/stop.h"
#include "cluster/feed/bulk.h"
#include "cluster/feed/merge.h"
#include "cluster/layout.h"
#include "index/changelog.h"
#include "store/dictionary.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
    cluster_caller caller;
    store *source;
    int lock;
    char *aliases[2];
    const store_snapshot *snapshot;
    cluster_state next; /* once the snapshot is sent */
    uint64_t rows;
    size_t request_limit; /* when this try began */
} feeding;

static void feeding_clear(feeding *self) {
    store_snapshot_release_held(&self->snapshot);
    g_free(self->aliases[STORE_ENTITIES]);
    g_free(self->aliases[STORE_DOCUMENTS]);
    if (self->lock >= 0)
        close(self->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(feeding, feeding_clear)

static bool begin(feeding *self, cluster *to, store *source, const atomic_bool *stop,
                  ld_error *error) {
    *self = (feeding){.caller = {to, true, stop},
                      .source = source,
                      .lock = -1,
                      .request_limit = cluster_request_limit(to)};
    if (!store_is_current(source))
        return ld_fail(error, LD_NOT_FOUND, "there is no store %s; load something first",
                       store_name(source));
    for (store_shelf shelf = STORE_ENTITIES; shelf <= STORE_DOCUMENTS; shelf++)
        self->aliases[shelf] = cluster_alias(to, store_name(source), shelf);
    ld_damage_forget();
    g_autofree char *path = g_build_filename(store_folder(source), "cluster.lock", NULL);
    while ((self->lock = ld_lock_file(path, false, error)) < 0) {
        if (error->status != LD_UNAVAILABLE || !ld_may_go_on(stop, error))
            return false;
        g_usleep(50 * G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

/* Takes the snapshot to send, and notes in the store that the cluster may come to have it. */
static bool offer_snapshot(feeding *self, ld_error *error) {
    changelog_state log;
    store_snapshot_release_held(&self->snapshot);
    const store_snapshot *taken = self->snapshot = store_snapshot_take(self->source, error);
    if (!taken || !changelog_offer(self->source, taken->commit, &log, error))
        return false;
    self->next =
        (cluster_state){log.id, taken->commit, {taken->row_count, taken->documents->row_count}};
    return true;
}

static json_t *call(feeding *self, const char *method, const char *index, const char *rest,
                    json_t *body, ld_error *error) {
    g_autofree char *path = g_strconcat("/", index, rest, NULL);
    return cluster_call(&self->caller, method, path, body, error);
}

/* Removes the indexes of a shelf, but for `kept`, which may be NULL. */
static bool remove_indexes(feeding *self, store_shelf shelf, const char *kept, bool even_in_use,
                           ld_error *error) {
    g_autoptr(json_t) found = call(self, "GET", self->aliases[shelf], ".*/_alias", NULL, error);
    const char *index = NULL;
    json_t *about = NULL;
    json_object_foreach(found, index, about) {
        if (g_strcmp0(index, kept) == 0 ||
            (!even_in_use && json_object_size(reply_at(about, "aliases"))))
            continue;
        g_autoptr(json_t) reply =
            call(self, "DELETE", index, "?ignore_unavailable=true", NULL, error);
        if (!reply)
            return false;
    }
    return found != NULL;
}

static bool send_shelf(feeding *self, store_shelf shelf, const char *index, ld_error *error) {
    const store_snapshot *rows = store_shelf_of(self->snapshot, shelf);
    bulk *out = bulk_new(&self->caller, index, false, self->next.commit);
    bool goes_on = true;
    uint64_t sent = 0;
    for (size_t i = 0; i < rows->view_count; i++) {
        g_auto(dictionary_cursor) subjects;
        dictionary_open(&subjects, rows->views[i].segment, SECTION_SUBJECTS);
        while (goes_on && dictionary_next(&subjects)) {
            if (store_is_deleted(&rows->views[i], subjects.ordinal))
                continue;
            /* Ending a bulk ends a segment, and a shard that has only one is never merged. */
            if (++sent == CLUSTER_LEAST_MERGED_ROWS / 2) {
                if (!bulk_finish(out, error))
                    return false;
                out = bulk_new(&self->caller, index, false, self->next.commit);
            }
            goes_on = bulk_add(out, subjects.key, &rows->views[i], subjects.ordinal);
        }
    }
    self->rows += rows->row_count;
    return bulk_finish(out, error) && ld_damage_check(error);
}

static bool build_shelf(feeding *self, store_shelf shelf, const char *index, ld_error *error) {
    /* Those of a build that was cut off. */
    if (!remove_indexes(self, shelf, NULL, false, error))
        return false;
    g_autoptr(json_t) made =
        call(self, "PUT", index, "", cluster_index_definition(self->caller.to), error);
    /* A call that was sent twice finds its own index. */
    if (!made && !strstr(error->message, "resource_already_exists_exception"))
        return false;
    g_autoptr(json_t) counted = send_shelf(self, shelf, index, error)
                                    ? call(self, "GET", index, "/_count", NULL, error)
                                    : NULL;
    return counted && (reply_count(counted, "count") == self->next.rows[shelf] ||
                       ld_fail(error, LD_UNAVAILABLE, "%s has %" PRIu64 " of its %" PRIu64 " rows",
                               index, reply_count(counted, "count"), self->next.rows[shelf]));
}

static bool switch_aliases(feeding *self, char *const indexes[2], ld_error *error) {
    json_t *actions = json_array();
    for (store_shelf shelf = STORE_ENTITIES; shelf <= STORE_DOCUMENTS; shelf++) {
        const char *alias = self->aliases[shelf];
        json_array_append_new(actions, json_pack("{s{ss+sssb}}", "remove", "index", alias, ".*",
                                                 "alias", alias, "must_exist", false));
        json_array_append_new(
            actions, json_pack("{s{ssss}}", "add", "index", indexes[shelf], "alias", alias));
    }
    g_autoptr(json_t) reply =
        call(self, "POST", "_aliases", "", json_pack("{so}", "actions", actions), error);
    return reply != NULL;
}

static bool build(feeding *self, ld_error *error) {
    /* The log must run before the snapshot is taken. */
    if (!changelog_offer(self->source, 0, &(changelog_state){0}, error) ||
        !offer_snapshot(self, error))
        return false;
    int64_t now = g_get_real_time();
    g_autofree char *entities = g_strdup_printf("%s.%" PRId64, self->aliases[STORE_ENTITIES], now);
    g_autofree char *summaries =
        g_strdup_printf("%s.%" PRId64, self->aliases[STORE_DOCUMENTS], now);
    bool built = build_shelf(self, STORE_ENTITIES, entities, error) &&
                 build_shelf(self, STORE_DOCUMENTS, summaries, error) &&
                 cluster_state_put(&self->caller, summaries, &self->next, error) &&
                 switch_aliases(self, (char *[]){entities, summaries}, error) &&
                 changelog_confirm(self->source, self->next.commit, error) &&
                 remove_indexes(self, STORE_ENTITIES, entities, true, error) &&
                 remove_indexes(self, STORE_DOCUMENTS, summaries, true, error);
    if (built)
        cluster_merge_index(&self->caller, entities, self->rows);
    return built;
}

/* Whether the failure was that a request was too large, and the next will be smaller. Sending rows
 * again is harmless. */
static bool may_try_smaller(feeding *self, const ld_error *error) {
    size_t tried = self->request_limit;
    self->request_limit = cluster_request_limit(self->caller.to);
    self->rows = 0;
    return error->status == LD_LIMIT && self->request_limit < tried;
}

bool cluster_build(cluster *to, store *source, const atomic_bool *stop, uint64_t *rows,
                   ld_error *error) {
    g_auto(feeding) self;
    bool built = begin(&self, to, source, stop, error);
    while (built && !build(&self, error))
        built = may_try_smaller(&self, error);
    *rows = self.rows;
    return built;
}

/* Sends each subject as the snapshot has it, so one that changed many times goes once. */
static bool send_changes(feeding *self, store_shelf shelf, ld_table *subjects, ld_error *error) {
    if (!ld_table_count(subjects))
        return true;
    ld_table_sort(subjects);
    bulk *out = bulk_new(&self->caller, self->aliases[shelf], true, self->next.commit);
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < ld_table_count(subjects); i++, self->rows++) {
        ld_span subject = ld_table_text(subjects, ld_table_record_at(subjects, i));
        const store_view *view = NULL;
        uint32_t doc = 0;
        bool is_live = store_find_row(store_shelf_of(self->snapshot, shelf), subject, &view, &doc);
        goes_on = bulk_add(out, subject, is_live ? view : NULL, doc);
    }
    return bulk_finish(out, error);
}

/* A store that was restored from a backup has the log's id, but never offered the later commits. */
static bool check_origin(feeding *self, cluster_state *held, bool *is_outdated, ld_error *error) {
    const char *name = store_name(self->source);
    if (!cluster_state_get(&self->caller, name, held, is_outdated, error))
        return false;
    g_autoptr(catalog_txn) txn = catalog_read(self->source, error);
    if (!txn)
        return false;
    changelog_state log = changelog_get(txn);
    if (!catalog_check(txn, error))
        return false;
    return (held->log == log.id && held->commit <= log.offered) ||
           ld_fail(error, LD_USAGE,
                   "the cluster's store %s was fed from other data; lodeseek cluster build "
                   "replaces it",
                   name);
}

static bool feed_listed(feeding *self, ld_table subjects[2], ld_error *error) {
    cluster_state held;
    bool is_outdated = false;
    if (!check_origin(self, &held, &is_outdated, error) || !offer_snapshot(self, error))
        return false;
    catalog_txn *txn = catalog_read(self->source, error);
    if (!txn)
        return false;
    bool is_listed = !is_outdated && held.commit >= changelog_get(txn).complete_after;
    if (is_listed)
        changelog_read(txn, held.commit, self->next.commit, subjects);
    if (!catalog_finish(txn, error))
        return false;
    if (!is_listed)
        return build(self, error);
    return send_changes(self, STORE_ENTITIES, &subjects[STORE_ENTITIES], error) &&
           send_changes(self, STORE_DOCUMENTS, &subjects[STORE_DOCUMENTS], error) &&
           cluster_state_put(&self->caller, self->aliases[STORE_DOCUMENTS], &self->next, error) &&
           changelog_confirm(self->source, self->next.commit, error);
}

static bool feed(feeding *self, ld_error *error) {
    ld_table subjects[2] = {{0}, {0}};
    bool fed = feed_listed(self, subjects, error);
    ld_table_free(&subjects[STORE_ENTITIES]);
    ld_table_free(&subjects[STORE_DOCUMENTS]);
    return fed;
}

bool cluster_feed(cluster *to, store *source, const atomic_bool *stop, uint64_t *rows,
                  ld_error *error) {
    g_auto(feeding) self;
    bool fed = begin(&self, to, source, stop, error);
    while (fed && !feed(&self, error))
        fed = may_try_smaller(&self, error);
    *rows = self.rows;
    return fed;
}

bool cluster_drop(cluster *to, store *source, const atomic_bool *stop, ld_error *error) {
    g_auto(feeding) self;
    return begin(&self, to, source, stop, error) && changelog_stop(source, error) &&
           remove_indexes(&self, STORE_DOCUMENTS, NULL, true, error) &&
           remove_indexes(&self, STORE_ENTITIES, NULL, true, error);
}
