/* Keeps a bad document from replacing good data. */
#pragma once

#include "importer/batch/job.h"

enum {
    GUARD_LARGE_SOURCE_QUADS = 1000 /* a smaller source may shrink as it likes */
};

/* Refuses a job that has been read, if it is not fit to commit. */
void guard_judge(import_job *job);
