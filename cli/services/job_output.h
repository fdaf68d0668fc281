/* Shows jobs on the command line. */
#pragma once

#include "cli/services/session.h"

/* Appends one line, without its newline. */
void cli_describe_job(const queue_job *job, ld_buf *out);

/* The whole of a command that asks for work: it opens a session, submits, and reports the jobs,
 * waiting for them unless `wait` is false. Returns the exit status. */
typedef bool cli_submit(const cli_context *context, queue *connection, const void *request,
                        queue_jobs *jobs, ld_error *error);
int cli_run_jobs(const cli_context *context, cli_submit *submit, const void *request, bool wait);
