#include "importer/bytes/stream.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    INPUT_BYTES = 128 << 10,
    TAR_MAGIC_OFFSET = 257,
    TAR_BLOCK_BYTES = 512
};

typedef struct {
    stream stream;
    stream *packed;
    struct archive *reader; /* NULL before the first member */
    bool is_zip;
    bool in_member;
    ld_buf input;
    ld_error input_error;
} archive_stream;

static la_ssize_t supply(struct archive *reader, void *context, const void **bytes) {
    (void)reader;
    archive_stream *self = context;
    self->input.size = 0;
    if (!stream_read(self->packed, &self->input, INPUT_BYTES, &self->input_error))
        return -1;
    *bytes = self->input.data;
    return (la_ssize_t)self->input.size;
}

static bool fail_archive(const archive_stream *self, ld_error *error) {
    if (self->input_error.status != LD_OK)
        return ld_fail_as(error, &self->input_error);
    const char *cause = archive_error_string(self->reader);
    return ld_fail(error, LD_BAD_INPUT, "the %s archive is damaged or cut off%s%s",
                   self->is_zip ? "zip" : "tar", cause ? ": " : "", cause ? cause : "");
}

static ssize_t pull_member(stream *base, char *out, size_t size, ld_error *error) {
    archive_stream *self = (archive_stream *)base;
    la_ssize_t got = archive_read_data(self->reader, out, size);
    return got < 0 ? (fail_archive(self, error), -1) : got;
}

static void release_archive(stream *base) {
    archive_stream *self = (archive_stream *)base;
    archive_read_free(self->reader);
    ld_buf_free(&self->input);
}

stream *stream_of_archive(stream *packed, ld_span head) {
    bool is_zip = ld_span_starts(head, LD_SPAN(STREAM_ZIP_MAGIC));
    bool is_tar = head.size >= TAR_BLOCK_BYTES && memchr(head.data, '\0', TAR_MAGIC_OFFSET) &&
                  ld_span_starts(ld_span_from(head, TAR_MAGIC_OFFSET), LD_SPAN("ustar"));
    if (!is_zip && !is_tar)
        return NULL;
    stream_unread(packed, head);
    archive_stream *self = g_new0(archive_stream, 1);
    self->stream = (stream){.pull = pull_member,
                            .release = release_archive,
                            .meter = packed->meter,
                            .is_unpacked = true};
    self->packed = packed;
    self->is_zip = is_zip;
    return &self->stream;
}

static bool open_reader(archive_stream *self) {
    self->reader = archive_read_new();
    if (self->is_zip) {
        archive_read_support_format_zip_streamable(self->reader);
    } else {
        archive_read_support_format_tar(self->reader);
        archive_read_set_options(self->reader, "read_concatenated_archives");
    }
    return archive_read_open(self->reader, self, NULL, supply, NULL) == ARCHIVE_OK;
}

bool stream_next_member(stream *archive, const char **name, ld_error *error) {
    archive_stream *self = (archive_stream *)archive;
    /* Skipping inside libarchive would unpack without a limit. */
    if (self->in_member && !stream_drain(archive, error))
        return false;
    if (!self->reader && !open_reader(self))
        return fail_archive(self, error);
    struct archive_entry *entry = NULL;
    int status;
    do {
        status = archive_read_next_header(self->reader, &entry);
    } while ((status == ARCHIVE_OK || status == ARCHIVE_WARN) &&
             (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)));
    *name = NULL;
    if (status == ARCHIVE_EOF) {
        /* A tar file ends with empty blocks; without them it was cut between two members. */
        if (!self->is_zip &&
            archive_filter_bytes(self->reader, 0) == archive_read_header_position(self->reader))
            return fail_archive(self, error);
        return stream_drain(self->packed, error);
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return fail_archive(self, error);
    *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "?";
    self->in_member = true;
    stream_unread(archive, LD_SPAN(""));
    return true;
}
