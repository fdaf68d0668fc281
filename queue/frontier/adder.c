#include "queue/frontier/inbox.h"

#include "base/url.h"

#include <xxhash.h>

enum {
    HASH_BYTES = 12,
    GOES_FIRST = 1,
    NOT_COUNTED = 2,
    /* Most links lead to a URL that was seen lately, and those never reach Redis. */
    MEMORY_SLOTS = 1 << 18,
    /* Lua can unpack about 8,000 values, and the script needs two for each link. */
    LINKS_A_SITE = 2000,
    LINKS_A_CALL = 10000,
};

/* The start of a link as frontier_add.lua reads it. */
typedef struct {
    uint8_t hash[HASH_BYTES];
    uint8_t depth;
    uint8_t flags;
} link_head;

typedef struct {
    ld_buf links; /* each is sized */
    int64_t count;
} site_links;

struct frontier_adder {
    queue *connection;
    int64_t crawl;
    bool exact_depth;
    link_head *memory;
    GHashTable *sites;
    size_t count;
    ld_buf scratch;
    ld_error failure;
};

static void site_links_free(void *pointer) {
    site_links *site = pointer;
    ld_buf_free(&site->links);
    g_free(site);
}

frontier_adder *frontier_adder_new(queue *self, int64_t crawl, bool exact_depth) {
    frontier_adder *adder = g_new(frontier_adder, 1);
    *adder = (frontier_adder){
        .connection = self,
        .crawl = crawl,
        .exact_depth = exact_depth,
        .memory = g_new0(link_head, MEMORY_SLOTS),
        .sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, site_links_free),
    };
    return adder;
}

void frontier_adder_free(frontier_adder *adder) {
    g_free(adder->memory);
    g_hash_table_unref(adder->sites);
    ld_buf_free(&adder->scratch);
    g_free(adder);
}

static link_head head_of(const frontier_adder *adder, const frontier_link *link) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(link->url.data, link->url.size, adder->crawl);
    bool continues = link->trail.size > 0;
    link_head head = {
        .depth = adder->exact_depth ? MIN(link->depth, UINT8_MAX) : 0,
        .flags = (continues || link->kind == LINK_VOCABULARY ? GOES_FIRST : 0) |
                 (continues || link_is_recheck(link->kind) ? NOT_COUNTED : 0),
    };
    memcpy(head.hash, &hash, HASH_BYTES);
    return head;
}

static link_head *slot_of(const frontier_adder *adder, const link_head *head) {
    return &adder->memory[ld_load_u32(head->hash) % MEMORY_SLOTS];
}

bool frontier_adder_knows(const frontier_adder *adder, const frontier_link *link) {
    link_head head = head_of(adder, link);
    const link_head *slot = slot_of(adder, &head);
    return memcmp(slot->hash, head.hash, HASH_BYTES) == 0 && slot->depth <= head.depth;
}

void frontier_adder_add(frontier_adder *adder, const frontier_link *link) {
    ld_buf *scratch = &adder->scratch;
    scratch->size = 0;
    ld_buf_put_span(scratch, ld_url_site(link->url));
    site_links *site = g_hash_table_lookup(adder->sites, ld_buf_text(scratch));
    if (!site) {
        site = g_new0(site_links, 1);
        g_hash_table_insert(adder->sites, g_strdup(ld_buf_text(scratch)), site);
    }
    link_head head = head_of(adder, link);
    *slot_of(adder, &head) = head;
    scratch->size = 0;
    ld_buf_put(scratch, &head, sizeof head);
    frontier_link_encode(link, scratch);
    ld_buf_put_sized(&site->links, ld_buf_span(scratch));
    if (++site->count == LINKS_A_SITE || ++adder->count >= LINKS_A_CALL)
        frontier_adder_flush(adder, NULL);
}

static void send_links(frontier_adder *adder) {
    queue_call *call = queue_script(adder->connection, "frontier_add");
    queue_add_number(call, adder->crawl);
    GHashTableIter each;
    void *name, *found;
    for (g_hash_table_iter_init(&each, adder->sites);
         g_hash_table_iter_next(&each, &name, &found);) {
        const site_links *site = found;
        queue_add_text(call, name);
        queue_add_number(call, site->count);
        for (ld_reader links = ld_reader_of(ld_buf_span(&site->links)); ld_reader_more(&links);)
            queue_add_span(call, ld_read_sized(&links));
    }
    queue_do(call, &adder->failure);
}

bool frontier_adder_flush(frontier_adder *adder, ld_error *error) {
    if (g_hash_table_size(adder->sites) && !adder->failure.status)
        send_links(adder);
    g_hash_table_remove_all(adder->sites);
    adder->count = 0;
    return !adder->failure.status || ld_fail_as(error, &adder->failure);
}
