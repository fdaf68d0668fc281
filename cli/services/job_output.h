/* Shows jobs on the command line. */
#pragma once

#include "cli/services/session.h"

/* Appends one line, without its newline. */
void cli_describe_job(const queue_job *job, ld_buf *out);

/* Waits for jobs that were just accepted, unless `wait` is false, and reports them. Returns the
 * exit status. */
int cli_finish_jobs(const cli_context *context, cli_session *session, queue_jobs *jobs, bool wait);

/* The whole of a command that asks for work: it opens a session, submits, and finishes the jobs. */
typedef bool cli_submit(const cli_context *context, queue *connection, const void *request,
                        queue_jobs *jobs, ld_error *error);
int cli_run_jobs(const cli_context *context, cli_submit *submit, const void *request, bool wait);
