#include "base/log.h"
#include "cli/command.h"
#include "cli/load/links.h"
#include "cli/load/progress.h"
#include "cli/load/prune.h"
#include "cli/load/report.h"
#include "importer/sources/record.h"
#include "index/upkeep.h"

static char *source, *base, *format, *memory;
static char **contexts;
static gboolean strict, force, prune;

static const GOptionEntry options[] = {
    {"source", 0, 0, G_OPTION_ARG_FILENAME, &source, "Load everything as this one source", "IRI"},
    {"base", 0, 0, G_OPTION_ARG_FILENAME, &base,
     "Where PATH stands on the web, for its relative IRIs", "IRI"},
    {"format", 0, 0, G_OPTION_ARG_STRING, &format, "The syntax, if the content does not show it",
     "F"},
    {"context", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &contexts, "Supply a remote JSON-LD context",
     "URL=FILE"},
    {"memory", 0, 0, G_OPTION_ARG_STRING, &memory, "The memory to sort and index in", "SIZE"},
    {"strict", 0, 0, G_OPTION_ARG_NONE, &strict, "Fail a file rather than skip anything", NULL},
    {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Load or prune even what is unchanged or held",
     NULL},
    {"prune", 0, 0, G_OPTION_ARG_NONE, &prune, "Remove the sources of a folder's vanished files",
     NULL},
    G_OPTION_ENTRY_NULL,
};

static bool apply_options(ld_settings *settings, ld_error *error) {

    return (!format || ingest_check_format(format, error)) &&
           (!memory || ld_settings_set(settings, "import", "memory", memory, error));
}

/* A URL may hold = too, so the last one divides. */
static bool supply_contexts(ingester *importer, ld_error *error) {
    for (char **pair = contexts; pair && *pair; pair++) {
        const char *equals = strrchr(*pair, '=');
        if (!equals)
            return ld_fail(error, LD_USAGE, "give a context as URL=FILE, not as %s", *pair);
        g_autofree char *url = g_strndup(*pair, (size_t)(equals - *pair));
        if (!ingest_supply_context(importer, url, equals + 1, error))
            return false;
    }
    return true;
}

/* A loaded source has a history, as a fetched one does. */
static void note_history(const ingest_document *document, catalog_txn *txn) {
    const ingest_result *result = &document->result;
    if (document->action == INDEX_REMOVE && result->state != INGEST_HELD) {
        g_auto(source_record) record = {0};
        if (result->state == INGEST_DONE && record_get(txn, document->source, &record))
            record_delete(txn, document->source, &record);
    } else if (result->state == INGEST_DONE || result->existed) {
        g_auto(ld_buf) scratch = {0};
        history_event event = history_event_of(result, &scratch);
        record_note(txn, document->source, &event, false);
    }
}

static void record_links(void *inputs, catalog_txn *txn) {
    load_links_record(inputs, txn);
}

static bool add_removals(load_inputs *inputs, store *target, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    if (!txn)
        return false;
    load_links_add_removals(inputs, txn, prune);
    if (prune)
        load_prune(inputs, txn);
    return catalog_check(txn, error);
}

static bool import(const cli_context *context, store *target, load_inputs *inputs,
                   ld_error *error) {
    load_inputs_close(inputs);
    g_autoptr(ingester) importer = ingester_new(context->data, context->settings, error);
    if (!importer || !supply_contexts(importer, error))
        return false;
    ingest_progress progress = {0};
    ingest_batch batch = {.documents = LD_BUF_ITEMS(&inputs->documents, ingest_document),
                          .count = load_document_count(inputs),
                          .stop = cli_stop_flag(),
                          .progress = &progress,
                          .hook = record_links,
                          .hook_context = inputs,
                          .note = note_history};
    load_progress *bar = load_progress_start(&progress, inputs->endless ? 0 : inputs->bytes);
    bool imported = ingest_run(importer, target, &batch, error);
    load_progress_stop(bar);
    return imported;
}

static bool merge_and_rank(const cli_context *context, store *target, ld_error *error) {
    index_options upkeep = index_options_from(context->settings);
    upkeep.stop = cli_stop_flag();
    return index_upkeep(target, INDEX_UPKEEP_ALL, &upkeep, error) ||
           ld_fail(error, error->status, "the data is loaded, but not merged and ranked: %s",
                   error->message);
}

static int run(const cli_context *context) {
    g_autoptr(GTimer) timer = g_timer_new();
    g_auto(load_inputs) inputs = {.data = context->data,
                                  .source = source,
                                  .base = base,
                                  .format = format,
                                  .strict = strict,
                                  .force = force};
    ld_error error;
    if (!apply_options(context->settings, &error) ||
        !load_inputs_find(&inputs, context->arguments, &error))
        return cli_report(&error);
    if (prune && !inputs.folders->len) {
        ld_log("--prune needs a folder");
        return CLI_USAGE;
    }
    if (!load_document_count(&inputs))
        ld_warn("there is no file to load");
    g_autoptr(store) target = store_open(context->data, context->store, STORE_CREATE, &error);
    if (!target || (!source && !add_removals(&inputs, target, &error)) ||
        !import(context, target, &inputs, &error))
        return cli_report(&error);
    bool kept_up = merge_and_rank(context, target, &error);
    bool loaded = load_report(&inputs, g_timer_elapsed(timer, NULL), context->json);
    if (!kept_up)
        return cli_report(&error);
    return loaded ? CLI_DONE : CLI_FAILED;
}

const cli_command cli_load = {.name = "load",
                              .arguments = "PATH...",
                              .summary =
                                  "Import RDF files, folders, archives or standard input (-)",
                              .least_arguments = 1,
                              .most_arguments = -1,
                              .reports = true,
                              .options = options,
                              .run = run};
