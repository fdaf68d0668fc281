/* A sorted, front-coded map from keys to a count and some data, filling one section. */
#pragma once

#include "store/segment_writer.h"

/* What a dictionary has for each key, which its section decides. The values are stored. */
typedef enum {
    DICTIONARY_WITH_DATA,
    DICTIONARY_OF_COUNTS, /* SECTION_LITERALS */
    DICTIONARY_OF_KEYS,   /* SECTION_SUBJECTS */
} dictionary_shape;

enum {
    DICTIONARY_ENDINGS = 64
};

typedef struct {
    segment_stream *data; /* append a key's data here, then add the key */
    segment_stream *entries, *directory;
    ld_buf last_key;
    uint64_t data_used;
    uint32_t key_count;
    dictionary_shape shape;
    uint32_t endings[DICTIONARY_ENDINGS]; /* by hash, where in this block added bytes lie */
    size_t block_start;                   /* in the bytes of `entries` */
} dictionary_writer;

/* dictionary_finish must follow, which ends the section. */
dictionary_writer dictionary_start(segment_writer *out, segment_section section);
/* Keys that are to be sought come in rising order. */
void dictionary_add(dictionary_writer *writer, ld_span key, uint32_t count);
void dictionary_finish(dictionary_writer *writer);

/* A position in a dictionary. It points into itself, so it must not be copied. */
typedef struct {
    /* The entry, after a move that returned true. The key lasts until the next move. */
    ld_span key;
    uint32_t ordinal;
    uint32_t count;
    segment_range data;

    uint32_t key_count;

    /* Private. */
    uint64_t entries_offset, directory_offset;
    const char *at, *block_start, *block_end;
    uint8_t offset_bytes; /* in the directory */
    uint8_t shape;        /* dictionary_shape */
    uint8_t block_bits;
    bool positioned;
    char *long_key;
    size_t long_key_capacity;
    char short_key[256];
} dictionary_cursor;

void dictionary_open(dictionary_cursor *cursor, const segment *file, segment_section section);
void dictionary_close(dictionary_cursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dictionary_cursor, dictionary_close)

/* Moves to the first key that is not below `key`. */
bool dictionary_seek(dictionary_cursor *cursor, ld_span key);
/* As seek, but true only for that very key. */
bool dictionary_find(dictionary_cursor *cursor, ld_span key);
/* A short step forward is cheap. */
bool dictionary_seek_ordinal(dictionary_cursor *cursor, uint32_t ordinal);
/* On a new cursor, moves to the first key. */
bool dictionary_next(dictionary_cursor *cursor);

/* Discards the keys before this one, and their data, as segment_discard does. */
void dictionary_discard_passed(const dictionary_cursor *cursor);
