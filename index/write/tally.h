/* Counts, for one thread of a change, what each source gains and loses. */
#pragma once

#include "index/documents.h"
#include "index/write/job.h"

typedef struct tally tally;

/* `lane` is this thread's in work->tallies. */
tally *tally_new(const job *work, unsigned lane);
/* Hands over what it holds. */
void tally_free(tally *self);

/* `difference` is 1 or -1. The statement is stated, by a source of the change. */
void tally_add(tally *self, ld_span subject, const statement *fact, int difference);

/* A group of work->tallies has its slot for a subject, as a u32. Its body is a run of these. */
typedef struct {
    document_fact fact;
    const atom *term;
    uint64_t gained, lost;
} tally_entry;

tally_entry tally_read(ld_reader *body, const atom_table *atoms);
