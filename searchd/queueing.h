/* What the routes that use the queue share. */
#pragma once

#include "queue/jobs.h"
#include "searchd/route.h"

#define HTTP_JOB_SHAPE                                                                             \
    "{id:string url:string state:string duplicate:boolean kind:string store:string "               \
    "source?:string pages?:integer "                                                               \
    "attempts:integer quads:integer added:integer removed:integer skipped:integer "                \
    "error:string|null warning:string|null can_accept?:boolean can_delete?:boolean "               \
    "every?:string accepted:string "                                                               \
    "ended:string|null crawl?:{*:any}}"
#define HTTP_JOBS_SHAPE "{jobs:[" HTTP_JOB_SHAPE "] next?:string total?:integer}"

/* This connection's link to Redis. */
queue *http_queue(const http_request *request);

/* Waits until the one job has ended, the time is up or the client has left, and puts the job as it
 * then is in its place. */
bool http_await_job(http_request *request, queue_jobs *job, int64_t wait_ms, ld_error *error);

/* Ends a handler that asked for jobs: 202 with them if they were `accepted`, else the error. */
bool http_reply_accepted(http_request *request, bool accepted, const queue_jobs *jobs,
                         ld_error *error);
