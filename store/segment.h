/* A segment: one LMDB file, written once, whose values are the sections below.
 *
 * Every read goes through segment_bytes, which verifies checksums. A read that meets damage gives
 * nothing and marks its thread (base/damage.h). Spans borrow from the segment, and have no
 * alignment. */
#pragma once

#include "base/buf.h"
#include "base/damage.h"
#include "store/store.h"

/* Raise this whenever the same statements would give other bytes, beyond the stated statements of
 * rows: a new section, or a change to analysis, parts, copies or summaries. Stores with another
 * number are then built again from their rows (index/renew.h). */
enum {
    SEGMENT_DERIVATION = 10
};

/* Files know a section by its name in segment.c, not by its number here. */
typedef enum {
    SECTION_SUMMARY,          /* segment_summary */
    SECTION_SUBJECTS,         /* dictionary of subjects; a key's ordinal is its doc */
    SECTION_ROW_BLOCKS,       /* store/rows.h */
    SECTION_ROW_DIRECTORY,    /* store/rows.h */
    SECTION_ROW_DICTIONARY,   /* the zstd dictionary of the row blocks, or empty */
    SECTION_ROW_FLAGS,        /* a byte a doc: row_flag */
    SECTION_NODES,            /* dictionary of objects, sources and graphs; data: index/reader.h */
    SECTION_NODE_ORDINALS,    /* only in format 1: store/row_format_1.h */
    SECTION_NODE_DOCS,        /* which nodes are subjects here: index/objects.c */
    SECTION_DOC_NODES,        /* which subjects are nodes here */
    SECTION_LITERALS,         /* dictionary of the short literals: store/row_format.h */
    SECTION_NUMBERS,          /* the values of those that have one: index/objects.c */
    SECTION_NUMBER_DIRECTORY, /* index/objects.c */
    SECTION_TAGS,             /* the tags of literals by id: store/row_format.h */
    SECTION_SYMBOLS,          /* properties by id: store/row_format.h */
    SECTION_PROPERTIES,       /* dictionary: index/reader.h */
    SECTION_TERMS,            /* dictionary: index/reader.h */
    SECTION_VALUES,           /* positions to values: index/reader.h */
    SECTION_VALUE_DIRECTORY,  /* index/reader.c */
    SECTION_SIZES,            /* a byte a doc: index/reader.h */
    SECTION_RANKS,            /* index/reader.h */
    SECTION_POINTS,           /* index/points.h */
    SECTION_COUNT,
} segment_section;

typedef struct {
    uint64_t rows;
    uint64_t statements; /* stated ones */
    uint64_t bytes;      /* of its sections; never 0 */
    uint64_t shelf;      /* store_shelf */
} segment_summary;

/* Unique in its store, and never used again. */
const char *segment_name(const segment *self);
const char *segment_path(const segment *self);
uint64_t segment_file_bytes(const segment *self);
segment_summary segment_summarise(const segment *self);
size_t segment_section_size(const segment *self, segment_section section);

/* NULL if the range is outside the section, or damaged. SEGMENT_SLACK bytes past any range can be
 * read, but mean nothing. */
enum {
    SEGMENT_SLACK = 64,
    SEGMENT_CHUNK_BYTES = 8 << 20 /* what a writer holds of a section */
};
const char *segment_bytes(const segment *self, segment_section section, uint64_t offset,
                          uint64_t size);

/* Bytes of a section that are not verified until asked for. */
typedef struct {
    const segment *segment;
    segment_section section;
    uint64_t offset;
    uint64_t size;
} segment_range;

static inline segment_range segment_whole(const segment *self, segment_section section) {
    return (segment_range){self, section, 0, segment_section_size(self, section)};
}
/* Part of a range, cut to fit inside it. */
static inline segment_range segment_range_part(segment_range range, uint64_t offset,
                                               uint64_t size) {
    offset = MIN(offset, range.size);
    return (segment_range){range.segment, range.section, range.offset + offset,
                           MIN(size, range.size - offset)};
}
/* Empty if it is damaged. */
ld_span segment_range_read(segment_range range);

/* For a decoder that finds nonsense. */
void segment_mark_damaged(const segment *self);
/* Verifies every byte afresh. */
bool segment_verify(const segment *self, ld_error *error);

/* Gives these bytes' room on disk back, if the file system can. It is for a segment that was never
 * committed, and of which they will not be read again. */
void segment_discard(segment_range range);

/* What the catalog records, to know the file again. */
typedef struct {
    uint64_t bytes;
    uint64_t checksum;
} segment_seal;

/* LD_NOT_FOUND if the file is gone, LD_DAMAGED if it does not fit the seal. */
segment *segment_open(const char *path, segment_seal seal, ld_error *error);
segment_seal segment_seal_of(const segment *self);
segment *segment_retain(segment *self);
void segment_release(segment *self);
