/* Rows as documents of the cluster: the fields of cluster/keys.h. */
#pragma once

#include "store/rows.h"

typedef struct document_writer document_writer;

document_writer *document_writer_new(void);
void document_writer_free(document_writer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document_writer, document_writer_free)

/* Appends one line of JSON, without its newline. It fails with LD_DAMAGED. */
bool document_write(document_writer *self, const store_view *view, uint32_t doc, ld_buf *out,
                    ld_error *error);
