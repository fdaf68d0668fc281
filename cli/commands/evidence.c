#include "importer/evidence.h"
#include "base/log.h"
#include "cli/command.h"
#include "importer/control/requests.h"

#include <stdio.h>
#include <unistd.h>

enum {
    SOURCES_SHOWN = 10
};

static char *format;

static const GOptionEntry options[] = {{"format", 0, 0, G_OPTION_ARG_STRING, &format,
                                        "The file's syntax, if its content does not tell",
                                        "FORMAT"},
                                       {0}};

static void print_line(const char *start, ld_span text) {
    g_autofree char *safe = ld_printable(text);
    printf("%s%s\n", start, safe);
}

static void print_answer(const evidence_answer *answer) {
    size_t supported = 0;
    for (size_t i = 0; i < answer->count; i++) {
        const evidence_molecule *molecule = &answer->molecules[i];
        for (size_t line = 0; line < molecule->triples.count; line++)
            print_line("", molecule->triples.items[line]);
        for (size_t source = 0; source < MIN(molecule->sources.count, SOURCES_SHOWN); source++)
            print_line("  in ", molecule->sources.items[source]);
        if (molecule->sources.count > SOURCES_SHOWN)
            printf("  and %zu more, which --json lists\n", molecule->sources.count - SOURCES_SHOWN);
        printf(molecule->sources.count ? "\n" : "  in no source\n\n");
        supported += molecule->sources.count > 0;
    }
    printf("%s: sources hold %zu of %zu molecule%s\n",
           answer->supported ? "Supported" : "Not supported", supported, answer->count,
           answer->count == 1 ? "" : "s");
}

static evidence_graph *read_graph(const cli_context *context, ld_error *error) {
    const char *path = context->arguments[0];
    bool piped = strcmp(path, "-") == 0;
    if (format && !ingest_check_format(format, error))
        return NULL;
    g_autoptr(ingester) parser = ingester_new(context->data, context->settings, error);
    g_autofree char *source = request_source_named(piped ? "/dev/stdin" : path, error);
    if (!parser || !source)
        return NULL;
    ingest_body body = {.origin = piped ? INGEST_FROM_DESCRIPTOR : INGEST_FROM_FILE,
                        .path = path,
                        .fd = STDIN_FILENO,
                        .format = format};
    evidence_graph *graph = evidence_read(parser, source, &body, error);
    if (!graph && !piped && !strstr(error->message, path))
        ld_fail(error, error->status, "%s: %s", path, error->message);
    return graph;
}

static int run(const cli_context *context) {
    ld_error error;
    evidence_options asked = {
        .work_limit = (uint64_t)ld_settings_number(context->settings, "evidence", "max_work")};
    g_autoptr(store) source = store_open(context->data, context->store, STORE_READ, &error);
    g_autoptr(evidence_graph) graph = source ? read_graph(context, &error) : NULL;
    STORE_SNAPSHOT data = graph ? scan_snapshot_take(source, &error) : NULL;
    g_autoptr(evidence_answer) answer = data ? evidence_find(data, graph, &asked, &error) : NULL;
    if (!answer)
        return cli_report(&error);
    g_auto(ld_buf) out = {0};
    if (context->json) {
        evidence_answer_json(answer, &out);
        cli_print(ld_buf_span(&out));
    } else {
        print_answer(answer);
    }
    return CLI_DONE;
}

const cli_command cli_evidence = {
    .name = "evidence",
    .arguments = "FILE",
    .summary = "Find the sources that support an RDF graph",
    .least_arguments = 1,
    .most_arguments = 1,
    .reports = true,
    .options = options,
    .needs_data = true,
    .run = run,
};
