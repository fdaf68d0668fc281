#include "queue/frontier/progress.h"

#include "queue/frontier/tally.h"

void crawl_progress_free(crawl_progress *progress) {
    GArray *groups[] = {progress->sites, progress->formats, progress->skipped, progress->failed};
    for (size_t i = 0; progress->reply && i < G_N_ELEMENTS(groups); i++)
        g_array_unref(groups[i]);
    g_clear_pointer(&progress->reply, freeReplyObject);
}

/* `pairs` alternates names and values. */
static size_t place_of_value(const redisReply *pairs, const char *name) {
    size_t place = 0;
    while (place < pairs->elements && g_strcmp0(queue_reply_text(pairs, place), name) != 0)
        place += 2;
    return place + 1;
}

static int largest_first(const void *one, const void *other) {
    const crawl_count *a = one, *b = other;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : strcmp(a->name, b->name);
}

static GArray *read_group(const redisReply *pairs, const char *group, const redisReply *examples) {
    GArray *counts = g_array_new(false, false, sizeof(crawl_count));
    for (size_t i = 0; i < pairs->elements; i += 2) {
        const char *name = queue_reply_text(pairs, i);
        if (!name || !g_str_has_prefix(name, group))
            continue;
        crawl_count count = {name + strlen(group), queue_reply_number(pairs, i + 1),
                             queue_reply_text(examples, place_of_value(examples, name))};
        g_array_append_val(counts, count);
    }
    g_array_sort(counts, largest_first);
    return counts;
}

bool crawl_progress_get(queue *self, int64_t crawl, crawl_progress *progress, ld_error *error) {
    queue_call *call = queue_script(self, "frontier_report");
    queue_add_number(call, crawl);
    redisReply *reply = queue_run(call, error);
    if (!reply)
        return false;
    const redisReply *tally = reply->element[5], *examples = reply->element[6];
    *progress = (crawl_progress){
        .documents = queue_reply_number(tally, place_of_value(tally, "documents")),
        .unchanged = queue_reply_number(tally, place_of_value(tally, "unchanged")),
        .removed = queue_reply_number(tally, place_of_value(tally, "removed")),
        .statements = queue_reply_number(tally, place_of_value(tally, "statements")),
        .waiting = queue_reply_number(reply, 0),
        .left_ms = queue_reply_number(reply, 1),
        .pause_ms = queue_reply_number(reply, 2),
        .site_count = queue_reply_number(reply, 3),
        .sites = read_group(reply->element[4], "", examples),
        .formats = read_group(tally, TALLY_FORMAT, examples),
        .skipped = read_group(tally, TALLY_SKIPPED, examples),
        .failed = read_group(tally, TALLY_FAILED, examples),
        .reply = reply,
    };
    return true;
}

static void put_counts(ld_json *json, const char *key, const GArray *counts) {
    ld_json_object(json, key);
    for (guint i = 0; i < counts->len; i++) {
        const crawl_count *count = &g_array_index(counts, crawl_count, i);
        ld_json_int(json, count->name, count->count);
    }
    ld_json_end_object(json);
}

static void put_examples(ld_json *json, const GArray *counts) {
    for (guint i = 0; i < counts->len; i++) {
        const crawl_count *count = &g_array_index(counts, crawl_count, i);
        if (count->example)
            ld_json_text(json, count->name, count->example);
    }
}

void crawl_progress_put(const crawl_progress *progress, bool redact, ld_json *json) {
    ld_json_int(json, "documents", progress->documents);
    ld_json_int(json, "unchanged", progress->unchanged);
    ld_json_int(json, "removed", progress->removed);
    ld_json_int(json, "statements", progress->statements);
    ld_json_int(json, "waiting", progress->waiting);
    ld_json_int(json, "seconds_left", (progress->left_ms + 999) / 1000);
    ld_json_int(json, "host_count", progress->site_count);
    put_counts(json, "hosts", progress->sites);
    put_counts(json, "formats", progress->formats);
    put_counts(json, "skipped", progress->skipped);
    put_counts(json, "failed", progress->failed);
    if (redact)
        return;
    ld_json_object(json, "examples");
    put_examples(json, progress->skipped);
    put_examples(json, progress->failed);
    ld_json_end_object(json);
}

/* In the order in which they best explain an empty crawl. */
static const struct {
    const char *reason, *advice;
} advice[] = {
    {SKIPPED_ROBOTS, "refresh fetches single URLs without asking robots.txt"},
    {SKIPPED_REDIRECT_SCOPE, "start from that URL, or add its host with --scope"},
    {SKIPPED_PAGE_DEPTH, "try a larger --page-depth"},
    {SKIPPED_DEPTH, "try a larger --depth"},
    {SKIPPED_SCOPE, "add hosts with --scope"},
    {SKIPPED_NOT_RDF, "start from an RDF document, a sitemap, or a VoID or DCAT description"},
};

static char *explain_count(const crawl_count *count, const char *what_to_try, bool suggest_pages) {
    return g_strdup_printf(
        "no data was found: %s%s%s%s; %s%s", count->name, count->example ? " (" : "",
        count->example ? count->example : "", count->example ? ")" : "",
        suggest_pages ? "try --pages to follow the links of HTML pages, or " : "", what_to_try);
}

char *crawl_progress_explain(const crawl_progress *progress, bool follows_pages) {
    if (progress->failed->len)
        return explain_count(&g_array_index(progress->failed, crawl_count, 0),
                             "check that URL, then crawl again", false);
    for (size_t i = 0; i < G_N_ELEMENTS(advice); i++)
        for (guint j = 0; j < progress->skipped->len; j++) {
            const crawl_count *count = &g_array_index(progress->skipped, crawl_count, j);
            if (g_str_equal(count->name, advice[i].reason))
                return explain_count(count, advice[i].advice,
                                     !follows_pages && g_str_equal(count->name, SKIPPED_NOT_RDF));
        }
    return g_strdup("no data was found: the seeds lead nowhere; start from an RDF document, a "
                    "sitemap, or a VoID or DCAT description");
}
