/* A document while its batch runs. Calls that take a job are safe from any thread. */
#pragma once

#include "importer/batch/fingerprint.h"
#include "importer/ingest.h"
#include "store/sources.h"

typedef struct {
    ingest_document *document;
    const atomic_bool *stop; /* the batch's, or NULL */
    uint32_t slot;
    bool feeds;      /* its quads go to `slot` */
    bool is_printed; /* its fingerprint has been stored */

    /* What the store held when the batch began. */
    store_source before;
    fingerprint stored; /* its format is FORMAT_NONE if there is none */

    GMutex lock;           /* over the result, the observer and what follows */
    atomic_bool abandoned; /* it has failed */
    bool rereadable;
    atomic_bool cut_off;
    bool has_content; /* some file of it has a byte */
    rdf_format format;
    const char *instead; /* what its first file that is not RDF is */
    XXH128_hash_t hash;
    GArray *problems;
    atomic_uint files_begun;
} import_job;

void job_init(import_job *job, ingest_document *document, const atomic_bool *stop);
/* Moves the problems to the result; the job then holds no memory. */
void job_finish(import_job *job);

bool job_interrupted(const void *job);
/* Only the first verdict counts. */
void job_refuse(import_job *job, ingest_state state, ld_status status, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* `file` is NULL for a document that has only one. */
void job_fail(import_job *job, const char *file, const ld_error *error);
void job_need_context(import_job *job, const char *url);

/* Counts something that was left out; a strict job fails. Problems sort by `file_number`. */
void job_skip(import_job *job, const char *file, unsigned file_number, uint64_t line,
              ld_span reason);
