#include "cli/search/asking.h"

#include "cli/search/data.h"

#include <stdio.h>

void cli_query_options_declare(cli_query_options *options, const search_parameter *parameters) {
    options->parameters = parameters;
    GOptionEntry *entry = options->entries;
    for (size_t i = 0; parameters[i].name; i++) {
        g_assert(i + 1 < CLI_MAX_PARAMETERS);
        if (search_parameter_is_subject(&parameters[i]))
            continue;
        g_strlcpy(options->names[i], parameters[i].name, sizeof options->names[i]);
        bool is_flag = !parameters[i].value_name;
        *entry++ = (GOptionEntry){.long_name = g_strdelimit(options->names[i], "_", '-'),
                                  .arg = is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
                                  .arg_data = is_flag ? (void *)&options->flags[i]
                                                      : (void *)&options->values[i],
                                  .description = parameters[i].help,
                                  .arg_description = parameters[i].value_name};
    }
}

const char *cli_query_option(const cli_query_options *options, const char *name) {
    for (size_t i = 0; options->parameters[i].name; i++)
        if (strcmp(options->parameters[i].name, name) == 0)
            return options->values[i];
    return NULL;
}

static bool read_request(const cli_query_options *options, const char *query,
                         search_request *request, ld_error *error) {
    const search_parameter *parameters = options->parameters;
    *request = search_request_default();
    for (size_t i = 0; parameters[i].name; i++)
        if (!search_request_set(request, parameters, parameters[i].name,
                                options->flags[i] ? "true" : options->values[i], error))
            return false;
    return !search_parameter_is_subject(parameters) ||
           search_request_set(request, parameters, parameters->name, query, error);
}

int cli_ask(const cli_context *context, const cli_query_options *options, cli_answerer *answer) {
    ld_error error;
    search_request request;
    g_autofree char *query = g_strjoinv(" ", context->arguments);
    if (!read_request(options, query, &request, &error))
        return cli_report(&error);
    g_autoptr(query_context) queries = query_context_new(context->settings, &error);
    g_auto(cli_data) held = {0};
    backend *data = queries ? cli_data_open(&held, context, &error) : NULL;
    g_auto(ld_buf) out = {0};
    if (!data || !answer(context, queries, data, &request, &out, &error))
        return cli_report(&error);
    if (out.size && out.data[out.size - 1] != '\n')
        ld_buf_put_byte(&out, '\n');
    fwrite(ld_buf_text(&out), 1, out.size, stdout);
    return CLI_DONE;
}
