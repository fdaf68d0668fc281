#include "cluster/keys.h"

#include <inttypes.h>

/* 128 bits of SHA-256, in characters that mean nothing in a regular expression. */
static void put_digest(ld_buf *out, ld_span text) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 bytes[32];
    g_checksum_update(sum, (const guchar *)text.data, (gssize)text.size);
    g_checksum_get_digest(sum, bytes, &(gsize){sizeof bytes});
    g_autofree char *digits = g_base64_encode(bytes, 18);
    ld_buf_put(out, g_strdelimit(g_strdelimit(digits, "+", '-'), "/", '_'), DIGEST_CHARACTERS);
}

ld_span key_head(ld_span text, size_t size) {
    if (text.size <= size)
        return text;
    while (size && ((uint8_t)text.data[size] & 0xc0) == 0x80)
        size--;
    return (ld_span){text.data, size};
}

enum {
    KEPT_BYTES = CLIPPED_BYTES - DIGEST_CHARACTERS - 1
};

void key_put_clipped(ld_buf *out, ld_span text) {
    if (text.size <= CLIPPED_BYTES) {
        ld_buf_put_span(out, text);
        return;
    }
    ld_buf_put_span(out, key_head(text, KEPT_BYTES));
    ld_buf_put_text(out, CLIP_SIGN);
    put_digest(out, text);
}

ld_span key_unclipped(ld_span text) {
    size_t kept = text.size - DIGEST_CHARACTERS - 1;
    return text.size > CLIPPED_BYTES - 4 && text.data[kept] == *CLIP_SIGN
               ? (ld_span){text.data, kept}
               : text;
}

void key_put_mark(ld_buf *out, ld_span property, row_flavour flavour) {
    /* A property that was listed from the cluster is clipped already. */
    g_auto(ld_buf) clipped = {0};
    key_put_clipped(&clipped, property);
    put_digest(out, ld_buf_span(&clipped));
    ld_buf_put_byte(out, flavour == ROW_STATED ? 'S' : 'C');
}

void key_put_number(ld_buf *out, value_line line, double number) {
    uint64_t bits = 0;
    if (number != 0) /* -0 is 0 */
        memcpy(&bits, &number, sizeof bits);
    ld_buf_printf(out, "%d%016" PRIx64, (int)line, bits >> 63 ? ~bits : bits | UINT64_C(1) << 63);
}

void key_put_stem(ld_buf *out, ld_span stem) {
    for (size_t i = 0; i < stem.size; i++) {
        uint8_t byte = (uint8_t)stem.data[i];
        ld_buf_put_byte(out, byte <= ' ' || byte == '|' ? '_' : byte);
    }
}

void key_put_name(ld_buf *out, index_field field, ld_span key) {
    ld_buf_put_byte(out, KEY_NAME);
    put_digest(out, key);
    out->size -= DIGEST_CHARACTERS - NAME_DIGEST_CHARACTERS;
    ld_buf_printf(out, "%d", (int)field);
}

void key_put_inbound(ld_buf *out, ld_span object) {
    key_put_clipped(out, object);
    ld_buf_put_text(out, TERM_END);
}
