#include "query/engine/objects.h"

#include "query/engine/match/matcher.h"

static void scan_nodes(const scope *in, uint32_t property_id, ld_buf *objects) {
    g_auto(dictionary_cursor) nodes;
    dictionary_open(&nodes, in->file, SECTION_NODES);
    while (dictionary_next(&nodes) && call_spend(in->call, WORK_KEY / 2)) {
        index_links links = index_links_at(&nodes);
        while (index_links_next(&links) && links.property_id <= property_id)
            if (links.property_id == property_id)
                *LD_BUF_PUSH(objects, property_object) =
                    (property_object){nodes.ordinal, memo_list_of(links.docs)};
    }
}

GBytes *objects_of(const scope *in, uint32_t property_id) {
    GBytes *objects = memo_get(in, MEMO_OBJECTS, property_id);
    if (objects)
        return objects;
    g_auto(ld_buf) found = {0};
    scan_nodes(in, property_id, &found);
    return memo_put(in, MEMO_OBJECTS, property_id, ld_buf_span(&found));
}

/* For each object, the varint size of the start that it shares with the last, and the rest, sized.
 */
static GBytes *names_of(const scope *in, uint32_t property_id, const property_object *objects,
                        size_t count) {
    GBytes *kept = memo_get(in, MEMO_OBJECT_NAMES, property_id);
    if (kept)
        return kept;
    g_auto(ld_buf) names = {0};
    g_auto(ld_buf) last = {0};
    g_auto(dictionary_cursor) nodes;
    dictionary_open(&nodes, in->file, SECTION_NODES);
    for (size_t i = 0; i < count && call_spend(in->call, WORK_KEY) &&
                       dictionary_seek_ordinal(&nodes, objects[i].ordinal);
         i++) {
        last.size = ld_span_shared(ld_buf_span(&last), nodes.key);
        ld_span rest = ld_span_from(nodes.key, last.size);
        ld_buf_put_varint(&names, last.size);
        ld_buf_put_sized(&names, rest);
        ld_buf_put_span(&last, rest);
    }
    return memo_put(in, MEMO_OBJECT_NAMES, property_id, ld_buf_span(&names));
}

/* The first node from `low` on that is not below the name. It is usually near. */
static size_t gallop(tree_set nodes, size_t low, ld_span name) {
    size_t high = low;
    for (size_t step = 1; high < nodes.count && ld_span_compare(nodes.items[high], name) < 0;
         step *= 2) {
        low = high + 1;
        high += step;
    }
    for (high = MIN(high, nodes.count); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ld_span_compare(nodes.items[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void objects_among(const scope *in, uint32_t property_id, tree_set nodes, ld_buf *lists) {
    g_autoptr(GBytes) found = objects_of(in, property_id);
    size_t count = g_bytes_get_size(found) / sizeof(property_object);
    const property_object *objects = g_bytes_get_data(found, NULL);
    g_autoptr(GBytes) spelt = names_of(in, property_id, objects, count);
    ld_reader names =
        ld_reader_of((ld_span){g_bytes_get_data(spelt, NULL), g_bytes_get_size(spelt)});
    g_auto(ld_buf) name = {0};
    for (size_t i = 0, at = 0;
         i < count && at < nodes.count && ld_reader_more(&names) && call_spend(in->call, WORK_KEY);
         i++) {
        name.size = ld_read_varint(&names);
        ld_buf_put_span(&name, ld_read_sized(&names));
        at = gallop(nodes, at, ld_buf_span(&name));
        if (at < nodes.count && ld_span_equal(nodes.items[at], ld_buf_span(&name)))
            lists_add(lists, memo_list_in(in, objects[i].docs));
    }
}
