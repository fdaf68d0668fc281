#include "query/engine/facets.h"

static void scan_nodes(const scope *in, uint32_t property_id, ld_buf *objects) {
    g_auto(dictionary_cursor) nodes;
    dictionary_open(&nodes, in->file, SECTION_NODES);
    while (dictionary_next(&nodes) && call_spend(in->call, WORK_KEY / 2)) {
        index_links links = index_links_at(&nodes);
        while (index_links_next(&links) && links.property_id <= property_id)
            if (links.property_id == property_id)
                *LD_BUF_PUSH(objects, facet_object) =
                    (facet_object){nodes.ordinal, memo_list_of(links.docs)};
    }
}

GBytes *facet_objects(const scope *in, uint32_t property_id) {
    GBytes *objects = memo_get(in, MEMO_OBJECTS, property_id);
    if (objects)
        return objects;
    g_auto(ld_buf) found = {0};
    scan_nodes(in, property_id, &found);
    return memo_put(in, MEMO_OBJECTS, property_id, ld_buf_span(&found));
}
