/* searches DATA REQUESTS ROUNDS: runs each line of REQUESTS, a path such as /search?q=x or
 * /suggest?q=x, ROUNDS times over on one thread, from opening a snapshot to the finished answer.
 * For each line it prints, between tabs: the CPU microseconds of the first round, the fewest of any
 * round, the total, and the IRIs of the hits. */
#include "base/log.h"
#include "query/search.h"
#include "query/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    bool is_suggestion;
    GHashTable *parameters;
    search_request request;
    double first_us, least_us;
    GString *outcome;
} trial;

static double cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static bool read_trial(const char *path, trial *self, ld_error *error) {
    const char *query = strchr(path, '?');
    *self =
        (trial){g_str_has_prefix(path, "/suggest"),
                query ? g_uri_parse_params(query + 1, -1, "&", G_URI_PARAMS_WWW_FORM, NULL) : NULL,
                search_request_default(), .outcome = g_string_new("")};
    if (!self->parameters)
        return ld_fail(error, LD_USAGE, "not a request: %s", path);
    GHashTableIter parameters;
    g_hash_table_iter_init(&parameters, self->parameters);
    for (void *name, *value; g_hash_table_iter_next(&parameters, &name, &value);)
        if (!search_request_set(&self->request,
                                self->is_suggestion ? suggest_parameters : search_parameters, name,
                                value, error))
            return false;
    return true;
}

static bool answer(query_context *context, store *source, trial *self, ld_error *error) {
    g_autoptr(backend) data = backend_open_local(source, error);
    if (!data)
        return false;
    if (self->is_suggestion) {
        g_autoptr(suggest_answer) found = suggest_run(context, data, &self->request, error);
        if (found && !self->outcome->len)
            g_string_printf(self->outcome, "%zu", found->count);
        return found;
    }
    g_autoptr(search_answer) found = search_run(context, data, &self->request, error);
    if (found && !self->outcome->len) {
        g_string_printf(self->outcome, "%" G_GUINT64_FORMAT, found->total);
        for (size_t i = 0; i < found->hit_count; i++)
            g_string_append_printf(self->outcome, "\t%.*s", LD_SPAN_ARGS(found->hits[i].iri));
    }
    return found;
}

static bool time_trials(const char *folder, trial *trials, size_t count, long rounds,
                        ld_error *error) {
    g_autoptr(query_context) context = query_context_new(NULL, error);
    g_autoptr(store) source = context ? store_open(folder, "default", STORE_READ, error) : NULL;
    for (long round = 0; source && round < rounds; round++) {
        for (trial *next = trials; next < trials + count; next++) {
            double start = cpu_microseconds();
            /* A query that is refused has found nothing. */
            if (!answer(context, source, next, error) && error->status != LD_USAGE)
                return ld_fail(error, error->status, "%s: %s", next->request.query, error->message);
            double took = cpu_microseconds() - start;
            next->first_us = round ? next->first_us : took;
            next->least_us = round ? MIN(next->least_us, took) : took;
        }
    }
    return source;
}

static bool run(char **argv, ld_error *error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(argv[2], &text, NULL, NULL))
        return ld_fail(error, LD_IO, "cannot read %s", argv[2]);
    g_auto(GStrv) paths = g_strsplit(g_strchomp(text), "\n", -1);
    size_t count = g_strv_length(paths), read = 0;
    g_autofree trial *trials = g_new(trial, count);
    bool done = true;
    for (; done && read < count; read++)
        done = read_trial(paths[read], &trials[read], error);
    done = done && time_trials(argv[1], trials, count, strtol(argv[3], NULL, 10), error);
    for (trial *next = trials; next < trials + read; next++) {
        if (done)
            printf("%.1f\t%.1f\t%s\n", next->first_us, next->least_us,
                   next->outcome->len ? next->outcome->str : "0");
        g_clear_pointer(&next->parameters, g_hash_table_unref);
        g_string_free(next->outcome, true);
    }
    return done;
}

int main(int argc, char **argv) {
    ld_error error = {LD_USAGE, "usage: searches DATA REQUESTS ROUNDS"};
    if (argc == 4 && run(argv, &error))
        return 0;
    ld_log("%s", error.message);
    return 1;
}
