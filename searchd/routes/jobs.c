#include "importer/control/reports.h"
#include "importer/control/requests.h"
#include "searchd/queueing.h"

enum {
    DEFAULT_PAGE = 50,
    MAX_PAGE = 1000,
    MAX_WAIT_MS = 300000,
};

static bool list_jobs(http_request *request, ld_error *error) {
    int64_t limit = http_number(request, "limit", DEFAULT_PAGE);
    if (limit < 1 || limit > MAX_PAGE)
        return ld_fail(error, LD_USAGE, "limit: expected 1 to %d", MAX_PAGE);
    queue_listing listing = {.store = http_store_name(request),
                             .before = http_number(request, "before", 0),
                             .state = http_text(request, "state"),
                             .kind = http_text(request, "kind"),
                             .contains = http_text(request, "contains"),
                             .offset = http_number(request, "offset", 0),
                             .limit = limit};
    /* A filter reads every job, and `contains` would spell out what redaction hides. */
    if ((listing.state || listing.kind || listing.contains) && !http_check_operator(request, error))
        return false;
    g_auto(queue_jobs) jobs = {0};
    size_t total = 0;
    if (!http_store(request, error) ||
        !queue_list(http_queue(request), &listing, &jobs, &total, error))
        return false;
    report_job_page(http_queue(request), &listing, &jobs, total, !http_is_operator(request),
                    http_reply(request, HTTP_JSON));
    return true;
}

static bool is_own_job(const http_request *request, const queue_job *job) {
    return http_may_refresh(request, job->store, job->source ? job->source : "");
}

/* Ids are unique across stores, so it is the job's own store that decides who may see it. */
static bool find_job(http_request *request, queue_jobs *found, ld_error *error) {
    if (!request_job(http_queue(request), http_text(request, "id"), found, error))
        return false;
    return http_may_read(request, found->jobs->store) || is_own_job(request, found->jobs) ||
           http_refuse(request, 401, error, "the job is in a private store; send its token");
}

static bool read_wait(http_request *request, int64_t *wait_ms, ld_error *error) {
    const char *wait = http_text(request, "wait");
    if (wait && (!ld_parse_setting(LD_SETTING_DURATION, wait, wait_ms, NULL)))
        return ld_fail(error, LD_USAGE, "wait: expected seconds, not \"%s\"", wait);
    *wait_ms = MIN(*wait_ms, MAX_WAIT_MS);
    return true;
}

static bool show_job(http_request *request, ld_error *error) {
    int64_t wait_ms = 0;
    if (!read_wait(request, &wait_ms, error))
        return false;
    g_auto(queue_jobs) found = {0};
    if (!find_job(request, &found, error) || !http_await_job(request, &found, wait_ms, error))
        return false;
    report_job(http_queue(request), found.jobs, !is_own_job(request, found.jobs),
               http_reply(request, HTTP_JSON));
    return true;
}

static bool act_on_job(http_request *request, ld_error *error) {
    g_auto(queue_jobs) found = {0};
    g_auto(queue_jobs) changed = {0};
    if (!find_job(request, &found, error) ||
        !request_action(http_queue(request), found.jobs, http_text(request, "action"), &changed,
                        error))
        return false;
    report_job(http_queue(request), &changed.jobs[changed.count - 1], false,
               http_reply(request, HTTP_JSON));
    return true;
}

static const http_parameter list_parameters[] = {
    {"state", HTTP_TEXT, .help = "Only jobs in this state, or unfinished ones; needs the token."},
    {"kind", HTTP_TEXT, .help = "Only jobs of this kind, such as crawl; needs the token."},
    {"contains", HTTP_TEXT, .help = "Only jobs with this in their address; needs the token."},
    {"limit", HTTP_COUNT, .help = "50; up to 1,000."},
    {"before", HTTP_COUNT, .help = "The last page's next."},
    {"offset", HTTP_COUNT, .help = "Jobs to skip."},
    {0},
};

static const http_outcome one_job[] = {{200, "The job.", HTTP_JSON, HTTP_JOB_SHAPE}, {0}};

const http_route http_routes_jobs[] = {
    {.method = "GET",
     .path = "/jobs",
     .summary = "List a store's jobs, newest first",
     .parameters = list_parameters,
     .outcomes = (const http_outcome[]){{200, "A page of jobs.", HTTP_JSON, HTTP_JOBS_SHAPE}, {0}},
     .handle = list_jobs},
    {.method = "GET",
     .path = "/jobs/{id}",
     .summary = "Show a job, or wait for it to end",
     .access = HTTP_FOR_ANYONE,
     .parameters =
         (const http_parameter[]){
             {"id", HTTP_TEXT, .help = "The job."},
             {"wait", HTTP_TEXT, .help = "Seconds to wait for its end; 300 at the most."},
             {0}},
     .outcomes = one_job,
     .handle = show_job},
    {.method = "POST",
     .path = "/jobs/{id}/{action}",
     .summary = "Accept what a job held, or cancel, pause, resume or retry it",
     .access = HTTP_FOR_OPERATOR,
     .parameters = (const http_parameter[]){{"id", HTTP_TEXT, .help = "The job."},
                                            {"action", HTTP_TEXT,
                                             .help = "accept, cancel, pause, resume or retry."},
                                            {0}},
     .body = HTTP_BODY_PARAMETERS,
     .outcomes = one_job,
     .handle = act_on_job},
    {0},
};
