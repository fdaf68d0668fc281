#include "query/changes.h"
#include "base/log.h"
#include "cli/command.h"

static char *since, *until;
static char *lang;
static int limit = CHANGES_DEFAULT_LIMIT;

static const GOptionEntry options[] = {
    {"since", 0, 0, G_OPTION_ARG_STRING, &since,
     "A cursor, a time, a period such as 1d, or now (all that is kept)", "TIME|CURSOR"},
    {"before", 0, 0, G_OPTION_ARG_STRING, &until, "List the newest first, from now or a cursor",
     "now|CURSOR"},
    {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "How many to list (1000)", "N"},
    {"lang", 0, 0, G_OPTION_ARG_STRING, &lang, "The language of labels", "TAG"},
    G_OPTION_ENTRY_NULL,
};

static void put_member(ld_buf *out, const char *before, const json_t *object, const char *key,
                       const char *after) {
    const json_t *value = json_object_get(object, key);
    if (!json_is_string(value))
        return;
    g_autofree char *text =
        ld_printable((ld_span){json_string_value(value), json_string_length(value)});
    ld_buf_printf(out, "%s%s%s", before, text, after);
}

static void put_statements(ld_buf *out, const char *sign, const json_t *statements) {
    for (size_t i = 0; i < json_array_size(statements); i++) {
        const json_t *statement = json_array_get(statements, i);
        put_member(out, sign, statement, "property", "");
        put_member(out, "  ", statement, "value", "");
        put_member(out, " @", statement, "language", "");
        ld_buf_put_text(out, json_is_true(json_object_get(statement, "of_part")) ? "  (of a part)\n"
                                                                                 : "\n");
    }
}

static void print_text(ld_span report, bool is_of_entity) {
    json_t *root = ld_json_read(report, JSON_ALLOW_NUL, NULL);
    const json_t *changes = json_object_get(root, "changes");
    g_auto(ld_buf) out = {0};
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        put_member(&out, "", change, "time", "  ");
        ld_buf_printf(&out, "%-7s", json_string_value(json_object_get(change, "change")));
        put_member(&out, "  ", change, "label", "");
        put_member(&out, "  <", change, "iri", ">\n");
        put_statements(&out, "  - ", json_object_get(change, "went"));
        put_statements(&out, "  + ", json_object_get(change, "came"));
    }
    if (out.size)
        cli_print((ld_span){out.data, out.size - 1});
    bool more = json_is_true(json_object_get(root, "more"));
    if (!is_of_entity)
        ld_log("%s: --%s %s", more ? "there are more" : "for later changes",
               more && until ? "before" : "since",
               json_string_value(json_object_get(root, "next")));
    else if (more || !out.size)
        ld_log("%s",
               more ? "there are more statements; raise --limit" : "no change to it is listed");
    json_decref(root);
}

static int run(const cli_context *context) {
    ld_error error;
    changes_request request = {.since = since,
                               .before = until,
                               .iri = context->arguments[0],
                               .limit = (size_t)MAX(limit, 0)};
    label_languages_parse(ld_span_of(lang), &request.languages);
    g_autoptr(query_context) queries = query_context_new(context->settings, &error);
    g_autoptr(store) source =
        queries ? store_open(context->data, context->store, STORE_READ, &error) : NULL;
    g_auto(ld_buf) out = {0};
    g_autoptr(ld_json) json = ld_json_new(&out);
    if (!source || !changes_report(queries, source, &request, json, &error))
        return cli_report(&error);
    if (context->json)
        cli_print(ld_buf_span(&out));
    else
        print_text(ld_buf_span(&out), request.iri != NULL);
    return CLI_DONE;
}

const cli_command cli_changes = {
    .name = "changes",
    .arguments = "[IRI]",
    .summary = "List the entities that changed, or show one's last change",
    .most_arguments = 1,
    .reports = true,
    .needs_data = true,
    .options = options,
    .run = run,
};
