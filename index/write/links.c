#include "index/write/links.h"

#include "index/postings.h"

void link_writer_free(link_writer *writer) {
    ld_table_free(&writer->nodes);
    inverter_free(&writer->links);
}

size_t link_writer_memory(const link_writer *writer) {
    /* What a node's words and dictionary entry will take at the end. */
    enum {
        FINISHED_NODE_BYTES = 48
    };
    return ld_table_memory(&writer->nodes) + inverter_memory(&writer->links) +
           ld_table_count(&writer->nodes) * FINISHED_NODE_BYTES;
}

uint32_t link_node_id(link_writer *writer, ld_span node, uint64_t hash) {
    uint32_t *number = ld_table_add_announced(&writer->nodes, node, hash);
    if (!*number)
        *number = (uint32_t)ld_table_count(&writer->nodes);
    __builtin_prefetch(inverter_key_at(&writer->links, *number - 1));
    return *number - 1;
}

void link_add(link_writer *writer, uint32_t doc, uint32_t property_id, uint32_t node_id) {
    char record[32] = {0};
    size_t size = (size_t)(ld_write_varint(record, property_id) - record);
    inverter_add(&writer->links, node_id, doc, (ld_span){record, size});
}

typedef struct {
    ld_buf pairs, docs, encoded;
} link_scratch;

static void encode_links(inverter_list list, link_scratch *scratch, ld_buf *out) {
    scratch->pairs.size = scratch->docs.size = 0;
    ld_sort_item *pairs = ld_buf_extend(&scratch->pairs, list.count * sizeof *pairs);
    uint32_t *docs = ld_buf_extend(&scratch->docs, list.count * sizeof *docs);
    bool sorted = true;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t doc = inverter_step(&list);
        pairs[i].key = ld_read_varint(&list.extra) << 32 | doc;
        sorted &= i == 0 || pairs[i - 1].key < pairs[i].key;
    }
    if (!sorted)
        ld_sort_by_key(pairs, list.count);
    for (uint32_t start = 0, end = 0; start < list.count; start = end) {
        uint64_t property_id = pairs[start].key >> 32;
        for (; end < list.count && pairs[end].key >> 32 == property_id; end++)
            docs[end - start] = (uint32_t)pairs[end].key;
        scratch->encoded.size = 0;
        postings_encode(&(postings_list){.count = end - start, .docs = docs}, &scratch->encoded);
        ld_buf_put_varint(out, property_id - (start ? pairs[start - 1].key >> 32 : 0));
        ld_buf_put_varint(out, scratch->encoded.size << 1 | (end - start > 1));
        if (end - start > 1)
            ld_buf_put_varint(out, end - start);
        ld_buf_put_span(out, ld_buf_span(&scratch->encoded));
    }
}

void link_writer_finish(link_writer *writer, term_writer *terms, ld_buf sections[SECTION_COUNT]) {
    inverter_finish(&writer->links);
    ld_table_sort(&writer->nodes);
    size_t count = ld_table_count(&writer->nodes);
    size_t width = row_ordinal_bytes((uint32_t)count);
    char *ordinals = ld_buf_extend(&sections[SECTION_NODE_ORDINALS], count * width);
    dictionary_writer dictionary = {0};
    link_scratch scratch = {0};
    for (uint32_t ordinal = 0; ordinal < count; ordinal++) {
        const uint32_t *number = ld_table_record_at(&writer->nodes, ordinal);
        ld_span node = ld_table_text(&writer->nodes, number);
        inverter_list list = inverter_list_of(&writer->links, *number - 1);
        memcpy(ordinals + (*number - 1) * width, &ordinal, width);
        inverter_look_ahead(&writer->links, &writer->nodes, ordinal, 1);
        if (list.count) {
            terms_add_node(terms, node, ordinal);
            encode_links(list, &scratch, &dictionary.data);
        }
        dictionary_add(&dictionary, node, list.count);
    }
    ld_buf_free(&scratch.pairs);
    ld_buf_free(&scratch.docs);
    ld_buf_free(&scratch.encoded);
    sections[SECTION_NODES] = dictionary_finish(&dictionary);
}
