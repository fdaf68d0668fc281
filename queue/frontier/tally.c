#include "queue/frontier/tally.h"

#include "base/log.h"

enum {
    MAX_EXAMPLE_BYTES = 600
};

typedef struct {
    int64_t count;
    char *example;
} line;

struct crawl_tally {
    GHashTable *lines;
    ld_buf name;
};

static void line_free(void *pointer) {
    line *self = pointer;
    g_free(self->example);
    g_free(self);
}

crawl_tally *crawl_tally_new(void) {
    crawl_tally *tally = g_new0(crawl_tally, 1);
    tally->lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, line_free);
    return tally;
}

void crawl_tally_free(crawl_tally *tally) {
    if (!tally)
        return;
    g_hash_table_unref(tally->lines);
    ld_buf_free(&tally->name);
    g_free(tally);
}

void crawl_tally_add(crawl_tally *tally, const char *group, ld_span member, int64_t count,
                     ld_span example) {
    if (!count)
        return;
    tally->name.size = 0;
    ld_buf_put_text(&tally->name, group);
    ld_buf_put_span(&tally->name, member);
    line *found = g_hash_table_lookup(tally->lines, ld_buf_text(&tally->name));
    if (!found) {
        found = g_new0(line, 1);
        found->example =
            ld_printable((ld_span){example.data, MIN(example.size, MAX_EXAMPLE_BYTES)});
        g_hash_table_insert(tally->lines, g_strdup(ld_buf_text(&tally->name)), found);
    }
    found->count += count;
}

void crawl_tally_send(const crawl_tally *tally, queue_call *call) {
    GHashTableIter each;
    void *name, *found;
    for (g_hash_table_iter_init(&each, tally->lines);
         g_hash_table_iter_next(&each, &name, &found);) {
        queue_add_text(call, name);
        queue_add_number(call, ((line *)found)->count);
        queue_add_text(call, ((line *)found)->example);
    }
}
