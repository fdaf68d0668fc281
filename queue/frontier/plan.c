#include "queue/frontier/plan.h"

#include "base/url.h"
#include "store/store.h"

#include <xxhash.h>

static const struct {
    const char *name;
    size_t offset;
    ld_setting_kind kind;
    int64_t least;
} numbers[] = {
    {"depth", offsetof(crawl_plan, depth), LD_SETTING_COUNT, 0},
    {"page_depth", offsetof(crawl_plan, page_depth), LD_SETTING_COUNT, 0},
    {"max_documents", offsetof(crawl_plan, max_documents), LD_SETTING_COUNT, 1},
    {"max_per_site", offsetof(crawl_plan, max_per_site), LD_SETTING_COUNT, 1},
    {"delay", offsetof(crawl_plan, delay_ms), LD_SETTING_DURATION, 0},
};

static int64_t *number_of(const crawl_plan *plan, size_t index) {
    return (int64_t *)((const char *)plan + numbers[index].offset);
}

crawl_plan *crawl_plan_new(const ld_settings *settings) {
    crawl_plan *plan = g_new0(crawl_plan, 1);
    plan->seeds = g_ptr_array_new_with_free_func(g_free);
    plan->scope = g_ptr_array_new_with_free_func(g_free);
    plan->allow = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *number_of(plan, i) =
            MAX(numbers[i].least, ld_settings_number(settings, "crawl", numbers[i].name));
    return plan;
}

void crawl_plan_free(crawl_plan *plan) {
    if (!plan)
        return;
    g_ptr_array_unref(plan->seeds);
    g_ptr_array_unref(plan->scope);
    g_ptr_array_unref(plan->allow);
    g_free(plan);
}

static bool add_seed(crawl_plan *plan, const char *text, ld_error *error) {
    g_autofree char *user_info = ld_url_user_info(text);
    if (user_info)
        return ld_fail(error, LD_USAGE,
                       "a crawl takes its credentials from a [site ORIGIN] section of the "
                       "settings, not from a URL");
    char *url = ld_url_fetch(text, error);
    if (url)
        g_ptr_array_add(plan->seeds, url);
    return url != NULL;
}

static bool add_scope(crawl_plan *plan, const char *text, ld_error *error) {
    char *scope = strstr(text, "://") ? ld_url_fetch(text, NULL) : ld_url_host_pattern(text);
    if (!scope)
        return ld_fail(error, LD_USAGE,
                       "scope \"%s\" is not a host, *.DOMAIN, a URL prefix that starts with "
                       "http:// or https://, or any",
                       text);
    g_ptr_array_add(plan->scope, scope);
    return true;
}

static bool parse(const char *name, ld_setting_kind kind, const char *text, int64_t *value,
                  ld_error *error) {
    ld_error cause;
    return ld_parse_setting(kind, text, value, &cause) ||
           ld_fail(error, LD_USAGE, "%s: %s", name, cause.message);
}

static bool set_number(crawl_plan *plan, const char *name, const char *text, ld_error *error) {
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (strcmp(name, numbers[i].name) != 0)
            continue;
        plan->depth_given |= number_of(plan, i) == &plan->depth;
        return parse(name, numbers[i].kind, text, number_of(plan, i), error) &&
               (*number_of(plan, i) >= numbers[i].least ||
                ld_fail(error, LD_USAGE, "%s must be at least 1", name));
    }
    return ld_fail(error, LD_USAGE, "a crawl has no option \"%s\"", name);
}

bool crawl_plan_set(crawl_plan *plan, const char *name, const char *value, ld_error *error) {
    g_autofree char *key = g_strdelimit(g_strdup(name), "-", '_');
    int64_t number = 0;
    if (g_str_equal(key, "url"))
        return add_seed(plan, value, error);
    if (g_str_equal(key, "scope"))
        return add_scope(plan, value, error);
    if (g_str_equal(key, "allow")) {
        g_ptr_array_add(plan->allow, g_strdelimit(g_strdup(value), "\n", ' '));
        return true;
    }
    if (g_str_equal(key, "pages")) {
        bool parsed = parse(key, LD_SETTING_FLAG, value, &number, error);
        plan->pages = number != 0;
        return parsed;
    }
    if (g_str_equal(key, "every")) {
        bool parsed = parse(key, LD_SETTING_PERIOD, value, &number, error);
        plan->every_ms = number ? number : QUEUE_EVERY_NEVER;
        return parsed;
    }
    return set_number(plan, key, value, error);
}

static void write_list(ld_buf *out, const char *name, const GPtrArray *list) {
    for (guint i = 0; i < list->len; i++)
        ld_buf_printf(out, "%s %s\n", name, (const char *)list->pdata[i]);
}

char *crawl_plan_write(const crawl_plan *plan) {
    g_auto(ld_buf) out = {0};
    write_list(&out, "url", plan->seeds);
    write_list(&out, "scope", plan->scope);
    write_list(&out, "allow", plan->allow);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (plan->depth_given || number_of(plan, i) != &plan->depth)
            ld_buf_printf(&out, "%s %" G_GINT64_FORMAT "%s\n", numbers[i].name, *number_of(plan, i),
                          numbers[i].kind == LD_SETTING_DURATION ? "ms" : "");
    if (plan->every_ms)
        ld_buf_printf(&out, "every %" G_GINT64_FORMAT "ms\n", MAX(plan->every_ms, 0));
    ld_buf_printf(&out, "pages %s", plan->pages ? "yes" : "no");
    return ld_span_dup(ld_buf_span(&out));
}

crawl_plan *crawl_plan_read(const char *text, const ld_settings *settings, ld_error *error) {
    g_autoptr(crawl_plan) plan = crawl_plan_new(settings);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        char *space = strchr(*line, ' ');
        if (space)
            *space = '\0';
        if (!crawl_plan_set(plan, *line, space ? space + 1 : "", error))
            return NULL;
    }
    return g_steal_pointer(&plan);
}

char *crawl_plan_allowed(const crawl_plan *plan) {
    GString *entries = g_string_new(NULL);
    for (guint i = 0; i < plan->allow->len; i++)
        g_string_append_printf(entries, "%s%s", i ? " " : "", (const char *)plan->allow->pdata[i]);
    return g_string_free(entries, false);
}

/* A sum, so that the order does not matter. */
static uint64_t hash_list(const GPtrArray *list) {
    uint64_t sum = 0;
    for (guint i = 0; i < list->len; i++)
        sum += XXH3_64bits(list->pdata[i], strlen(list->pdata[i]));
    return sum;
}

uint64_t crawl_plan_key(const crawl_plan *plan) {
    uint64_t parts[] = {
        hash_list(plan->seeds),
        hash_list(plan->scope),
        plan->depth_given ? plan->depth + 1 : 0,
        plan->pages ? plan->page_depth + 1 : 0,
        plan->max_documents,
        plan->max_per_site,
    };
    return XXH3_64bits(parts, sizeof parts);
}

bool crawl_submit(queue *connection, const char *store_name, const crawl_plan *plan,
                  queue_jobs *jobs, ld_error *error) {
    if (!plan->seeds->len)
        return ld_fail(error, LD_USAGE, "a crawl needs a URL to start from");
    g_autoptr(store) target = store_open(queue_data(connection), store_name, STORE_CREATE, error);
    if (!target)
        return false;
    g_autofree char *detail = crawl_plan_write(plan);
    queue_call *call = queue_script(connection, "frontier_twin");
    queue_add_text(call, store_name);
    queue_add_text(call, detail);
    redisReply *twins = queue_run(call, error);
    if (!twins)
        return false;
    size_t before = jobs->count;
    queue_jobs_adopt(jobs, twins);
    if (jobs->count > before) {
        jobs->jobs[before].duplicate = true;
        return true;
    }
    queue_job request = {
        .kind = QUEUE_CRAWL,
        .store = store_name,
        .source = plan->seeds->pdata[0],
        .detail = detail,
    };
    if (!queue_submit(connection, &request, 1, jobs, error))
        return false;
    queue_do(queue_script(connection, "frontier_wake"), NULL);
    return true;
}
