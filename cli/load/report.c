#include "cli/load/report.h"

#include "base/damage.h"
#include "base/json.h"
#include "base/log.h"
#include "cli/command.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_NOTES = 20, /* of each kind, so that a large folder does not flood the terminal */
    MAX_PROBLEMS = INGEST_MAX_PROBLEMS
};

typedef enum {
    LOADED,
    UNCHANGED,
    OVERTAKEN,
    PRUNED,
    NOT_RDF,
    HELD,
    FAILED,
    OUTCOME_COUNT
} outcome;

static const struct {
    const char *state;
    const char *words;
} outcome_names[OUTCOME_COUNT] = {
    [LOADED] = {"done", "loaded"},
    [UNCHANGED] = {"unchanged", "unchanged"},
    [OVERTAKEN] = {"overtaken", "overtaken by a later load"},
    [PRUNED] = {"removed", "removed"},
    [NOT_RDF] = {"skipped", NULL},
    [HELD] = {"held", "held"},
    [FAILED] = {"failed", "failed"},
};

typedef struct {
    uint64_t outcomes[OUTCOME_COUNT];
    uint64_t read, quads, added, removed, skipped, skipped_files;
    uint64_t problems_shown, replaced, twins, empty;
} totals;

static outcome outcome_of(const ingest_document *document) {
    const ingest_result *result = &document->result;
    switch (result->state) {
    case INGEST_DONE:
        return document->action == INDEX_REMOVE ? PRUNED : LOADED;
    case INGEST_UNCHANGED:
        return UNCHANGED;
    case INGEST_OVERTAKEN:
        return OVERTAKEN;
    case INGEST_HELD:
        return HELD;
    case INGEST_NOT_RDF:
        return document->body.may_be_other && !document->body.next && !result->existed ? NOT_RDF
                                                                                       : FAILED;
    default:
        return FAILED;
    }
}

static char *name_of(const ingest_document *document) {
    return ld_printable(ld_span_of(document->body.next ? document->source : document->body.name));
}

static void warn_of_problems(const ingest_document *document, const char *name, totals *sum) {
    const ingest_result *result = &document->result;
    for (size_t i = 0; i < result->problem_count && sum->problems_shown < MAX_PROBLEMS; i++) {
        const ingest_problem *problem = &result->problems[i];
        g_autoptr(GString) place = g_string_new(name);
        if (problem->member)
            g_string_append_printf(place, ": %s", problem->member);
        if (problem->line)
            g_string_append_printf(place, ": line %" PRIu64, problem->line);
        ld_warn("%s: %s; skipped", place->str, problem->reason);
        sum->problems_shown++;
    }
}

static void note_loaded(const ingest_document *document, const char *name, bool quiet,
                        totals *sum) {
    const ingest_result *result = &document->result;
    sum->read += result->read;
    sum->skipped += result->skipped;
    warn_of_problems(document, name, sum);
    if (result->skipped_files)
        ld_warn("%s: skipped %" PRIu64 " of its files, as not RDF", name, result->skipped_files);
    if (!result->quads && !result->existed && sum->empty++ < MAX_NOTES)
        ld_warn("%s is empty: it has no statements", name);
    if (result->twin && sum->twins++ < MAX_NOTES)
        ld_warn("%s: the same content is already stored as %s", name, result->twin);
    if (result->existed && sum->replaced++ < MAX_NOTES && !quiet)
        printf("replaced %s: %" PRIu64 " added, %" PRIu64 " removed\n", document->source,
               result->added, result->removed);
}

static void note_document(const ingest_document *document, bool quiet, totals *sum) {
    const ingest_result *result = &document->result;
    outcome kind = outcome_of(document);
    g_autofree char *name = name_of(document);
    bool shown = sum->outcomes[kind]++ < MAX_NOTES;
    sum->quads += result->quads;
    sum->added += result->added;
    sum->removed += result->removed;
    sum->skipped_files += kind <= NOT_RDF ? result->skipped_files : 0;
    if (kind == LOADED)
        note_loaded(document, name, quiet, sum);
    else if (kind == PRUNED && shown && !quiet)
        printf("removed %s, since %s\n", document->source, document->absence);
    else if (kind == NOT_RDF && shown)
        ld_warn("%s: %s; skipped", name, result->message);
    else if (kind == HELD && shown)
        ld_log("%s is held: %s; --force %s it anyway", name, result->message,
               document->action == INDEX_REMOVE ? "removes" : "loads");
    else if (result->state == INGEST_NEEDS_CONTEXT)
        ld_log("%s: %s; download it, and add --context URL=FILE", name, result->message);
    else if (kind == FAILED)
        ld_log("%s: %s", name, result->message);
}

static void warn_of_more(uint64_t count, uint64_t shown, const char *what) {
    if (count > shown)
        ld_warn("%" PRIu64 " more %s", count - shown, what);
}

static void print_summary(const totals *sum, double seconds) {
    g_autoptr(GString) sources = g_string_new(NULL);
    for (outcome kind = 0; kind < OUTCOME_COUNT; kind++) {
        uint64_t count = sum->outcomes[kind];
        if (count && outcome_names[kind].words)
            g_string_append_printf(sources, "%s%" PRIu64 " source%s %s", sources->len ? ", " : "",
                                   count, count == 1 ? "" : "s", outcome_names[kind].words);
    }
    if (!sources->len)
        g_string_append(sources, "nothing loaded");
    if (sum->replaced)
        g_string_append_printf(sources, ", %" PRIu64 " replaced", sum->replaced);
    if (sum->skipped_files)
        g_string_append_printf(sources, ", %" PRIu64 " file%s skipped as not RDF",
                               sum->skipped_files, sum->skipped_files == 1 ? "" : "s");
    printf("%s in %.2f s: %" PRIu64 " triples read, %" PRIu64 " added, %" PRIu64
           " removed, %" PRIu64 " skipped\n",
           sources->str, seconds, sum->read, sum->added, sum->removed, sum->skipped);
}

static void put_problems(ld_json *json, const ingest_result *result) {
    ld_json_array(json, "problems");
    for (size_t i = 0; i < result->problem_count; i++) {
        const ingest_problem *problem = &result->problems[i];
        ld_json_object(json, NULL);
        if (problem->member)
            ld_json_text(json, "file", problem->member);
        if (problem->line)
            ld_json_int(json, "line", (int64_t)problem->line);
        ld_json_text(json, "reason", problem->reason);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_counts(ld_json *json, const totals *counts) {
    ld_json_int(json, "read", (int64_t)counts->read);
    ld_json_int(json, "quads", (int64_t)counts->quads);
    ld_json_int(json, "added", (int64_t)counts->added);
    ld_json_int(json, "removed", (int64_t)counts->removed);
    ld_json_int(json, "skipped", (int64_t)counts->skipped);
    ld_json_int(json, "skipped_files", (int64_t)counts->skipped_files);
}

static void put_document(ld_json *json, const ingest_document *document) {
    const ingest_result *result = &document->result;
    ld_json_object(json, NULL);
    ld_json_text(json, "url", document->source);
    ld_json_text(json, "state", outcome_names[outcome_of(document)].state);
    ld_json_text(json, "format", result->format);
    ld_json_bool(json, "replaced", result->existed && outcome_of(document) == LOADED);
    put_counts(json, &(totals){.read = result->read,
                               .quads = result->quads,
                               .added = result->added,
                               .removed = result->removed,
                               .skipped = result->skipped,
                               .skipped_files = result->skipped_files});
    put_problems(json, result);
    ld_json_text(json, "same_as", result->twin);
    ld_json_text(json, "error", result->message);
    ld_json_end_object(json);
}

static void print_json(const load_inputs *inputs, const totals *sum, double seconds) {
    if (!ld_damage_check(NULL))
        return;
    g_auto(ld_buf) out = {0};
    g_autoptr(ld_json) json = ld_json_new(&out);
    ld_json_object(json, NULL);
    put_counts(json, sum);
    ld_json_number(json, "seconds", seconds);
    ld_json_array(json, "sources");
    for (size_t i = 0; i < load_document_count(inputs); i++) {
        fwrite(out.data, 1, out.size, stdout);
        out.size = 0;
        put_document(json, load_document(inputs, i));
    }
    ld_json_end_array(json);
    ld_json_end_object(json);
    cli_print(ld_buf_span(&out));
}

bool load_report(const load_inputs *inputs, double seconds, bool as_json) {
    totals sum = {0};
    for (size_t i = 0; i < load_document_count(inputs); i++)
        note_document(load_document(inputs, i), as_json, &sum);
    warn_of_more(sum.skipped, sum.problems_shown, "bad lines were skipped");
    warn_of_more(sum.outcomes[NOT_RDF], MAX_NOTES, "files are not RDF, and were skipped");
    warn_of_more(sum.outcomes[HELD], MAX_NOTES, "sources are held");
    warn_of_more(sum.empty, MAX_NOTES, "files are empty");
    warn_of_more(sum.twins, MAX_NOTES, "files are already stored under another source");
    if (as_json)
        print_json(inputs, &sum, seconds);
    else
        print_summary(&sum, seconds);
    return !sum.outcomes[HELD] && !sum.outcomes[FAILED];
}
