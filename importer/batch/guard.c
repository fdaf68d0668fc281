#include "importer/batch/guard.h"

#include <inttypes.h>

static void refuse_unparsable(import_job *job) {
    const ingest_result *result = &job->document->result;
    const ingest_problem *first = &result->problems[0];
    g_autofree char *line =
        first->line ? g_strdup_printf("line %" PRIu64 ": ", first->line) : g_strdup("");
    job_refuse(job, INGEST_FAILED, LD_BAD_INPUT,
               "it is mostly unparsable as %s (%" PRIu64 " bad, %" PRIu64 " good); %s%s%s%s",
               result->format, result->skipped, result->read, first->member ? first->member : "",
               first->member ? ": " : "", line, first->reason);
}

static void judge_content(import_job *job) {
    const ingest_document *document = job->document;
    const ingest_result *result = &document->result;
    if (!job->format)
        job_refuse(job, INGEST_NOT_RDF, LD_BAD_INPUT, "it is not RDF, but %s",
                   job->instead ? job->instead : "an archive with no RDF in it");
    else if (job->cut_off && (!document->force || !result->read))
        job_refuse(job, INGEST_FAILED, LD_BAD_INPUT,
                   "it ends in the middle of a statement, so it may be cut off%s",
                   result->read ? "; force imports what is whole" : "");
    else if (result->skipped > result->read)
        refuse_unparsable(job);
    else if (document->strict && !job->has_content && !job->before.quads)
        job_refuse(job, INGEST_FAILED, LD_BAD_INPUT, "it is empty");
}

/* Totals are compared, since blank nodes may have new labels in every version. */
static void judge_loss(import_job *job) {
    uint64_t before = job->before.quads;
    uint64_t now = job->document->result.read;
    if (!now)
        job_refuse(job, INGEST_HELD, LD_BAD_INPUT,
                   "it is empty, and would remove all %" PRIu64 " statements of the source",
                   before);
    else if (before >= GUARD_LARGE_SOURCE_QUADS && now * 2 < before)
        job_refuse(job, INGEST_HELD, LD_BAD_INPUT,
                   "it would shrink the source from %" PRIu64 " statements to %" PRIu64, before,
                   now);
    /* A site's error page often carries a little data of its own. */
    else if (format_is_page(job->format) && job->stored.format &&
             !format_is_page(job->stored.format))
        job_refuse(job, INGEST_HELD, LD_BAD_INPUT,
                   "it is an HTML page, perhaps an error page, where the source was %s",
                   format_name(job->stored.format));
}

void guard_judge(import_job *job) {
    judge_content(job);
    if (job->document->action == INDEX_REPLACE && !job->document->force && job->before.quads)
        judge_loss(job);
}
