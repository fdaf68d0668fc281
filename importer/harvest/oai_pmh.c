/* OAI-PMH 2.0: Identify, ListMetadataFormats, and then ListRecords to its end.
 *
 * Most resumption tokens are offsets, so a record that changes or goes during a long list can make
 * the list skip another. A list that gave fewer records than it should is therefore read again. A
 * last list then asks for what changed meanwhile. */
#include "importer/parsers/oai_pmh.h"

#include "base/text.h"
#include "base/times.h"
#include "base/url.h"
#include "importer/harvest/protocol.h"
#include "importer/syntax/format.h"

#include <inttypes.h>

enum {
    DAY_CHARACTERS = 10,
    MAX_LISTS = 5, /* that were begun again, for any reason */
    DAYS_BETWEEN_WHOLE_LISTS = 7,
};

static const char *const own_parameters[] = {"verb",  "metadataPrefix",  "set",        "from",
                                             "until", "resumptionToken", "identifier", NULL};

static bool is_part(const ld_quad *quad, const char *name) {
    ld_span predicate = quad->predicate;
    return ld_span_equal(quad->subject, LD_SPAN(OAI_ENVELOPE)) &&
           ld_span_take(&predicate, LD_SPAN(OAI_ENVELOPE)) &&
           (!name || ld_span_equal(predicate, ld_span_of(name)));
}

/* The text of the envelope's first part of that name, or NULL. */
static const char *part(const harvest *self, const char *name) {
    HARVEST_EACH_QUAD (self, quad)
        if (is_part(quad, name))
            return quad->object.text.data;
    return NULL;
}

/* `key` tells a page from the others of its list. */
static bool ask(harvest *self, const char *const *arguments, const char *key, ld_error *error) {
    g_autofree char *whole_key =
        g_strdup_printf("%" PRId64 " %s", number_at(self->state, "lists"), key);
    return harvest_ask(self, own_parameters, arguments,
                       (harvest_lead){.note = arguments[1],
                                      .accept = "text/xml,application/xml,*/*;q=0.1",
                                      .key = whole_key,
                                      .must_be_new = true},
                       error);
}

static bool begin(harvest *self, ld_error *error) {
    return ask(self, (const char *[]){"verb", "Identify", NULL}, "Identify", error);
}

static bool begin_list(harvest *self, ld_error *error) {
    g_autofree char *set = harvest_parameter(self, "set");
    g_autofree char *until = harvest_parameter(self, "until");
    g_autofree char *from = g_strdup(text_at(self->state, "from"));
    if (!from)
        from = harvest_parameter(self, "from");
    else if (!number_at(self->state, "has_seconds") && strlen(from) > DAY_CHARACTERS)
        from[DAY_CHARACTERS] = '\0';
    add_number(self->state, "lists", 1);
    set_number(self->state, "listed", 0);
    return ask(self,
               (const char *[]){"verb", "ListRecords", "metadataPrefix",
                                text_at(self->state, "prefix"), "set", set, "from", from, "until",
                                until, NULL},
               "", error);
}

/* Only a whole list shows a loss that the repository has not reported. One whose reports are
 * transient may forget them, and none need report a record that leaves a set. */
static bool needs_whole_list(const harvest *self, int64_t now_us) {
    const char *deletions = part(self, "deletedRecord");
    g_autofree char *set = harvest_parameter(self, "set");
    int64_t waited_us = now_us - number_at(self->since, "listed_whole");
    bool reports_all = !g_strcmp0(deletions, "persistent") && !set;
    return !g_strcmp0(deletions, "no") || waited_us < 0 ||
           (!reports_all && waited_us >= DAYS_BETWEEN_WHOLE_LISTS * G_TIME_SPAN_DAY);
}

static bool read_identity(harvest *self, ld_error *error) {
    const char *granularity = part(self, "granularity");
    int64_t now_us = harvest_time_of(part(self, "responseDate"));
    g_autofree char *until = harvest_parameter(self, "until");
    g_autofree char *prefix = harvest_parameter(self, "metadataPrefix");
    set_number(self->state, "has_seconds", granularity && strchr(granularity, 'T'));
    if (now_us && !until)
        set_text(self->state, "started", ld_format_time(now_us / 1000).text);
    if (needs_whole_list(self, now_us) || !text_at(self->state, "started")) {
        json_object_del(self->state, "since");
        self->since = NULL;
    }
    if (text_at(self->state, "started") && g_strcmp0(part(self, "deletedRecord"), "no") != 0) {
        set_text(self->position, "from", text_at(self->state, "started"));
        set_number(self->position, "listed_whole",
                   self->since ? number_at(self->since, "listed_whole") : now_us);
    }
    set_text(self->state, "from", text_at(self->since, "from"));
    set_text(self->state, "prefix", prefix ? prefix : text_at(self->since, "prefix"));
    if (text_at(self->state, "prefix"))
        return begin_list(self, error);
    return ask(self, (const char *[]){"verb", "ListMetadataFormats", NULL}, "formats", error);
}

static int rank_of_format(const char *prefix, const char *schema, const char *space) {
    g_autofree char *joined = g_strjoin(" ", prefix, schema, space, NULL);
    g_autofree char *words = g_ascii_strdown(joined, -1);
    if (!g_ascii_strcasecmp(prefix, "edm") || strstr(words, "europeana.eu/schemas/edm"))
        return 3;
    return strstr(words, "rdf") ? 2 : g_str_equal(prefix, "oai_dc");
}

static bool read_formats(harvest *self, ld_error *error) {
    const char *prefix = "", *schema = "", *space = "", *best = "oai_dc";
    int best_rank = 0;
    HARVEST_EACH_QUAD (self, quad) {
        const char *text = quad->object.text.data;
        prefix = is_part(quad, "metadataPrefix") ? text : prefix;
        schema = is_part(quad, "schema") ? text : schema;
        space = is_part(quad, "metadataNamespace") ? text : space;
        if (is_part(quad, "metadataFormat") && rank_of_format(prefix, schema, space) > best_rank) {
            best_rank = rank_of_format(prefix, schema, space);
            best = prefix;
        }
    }
    set_text(self->state, "prefix", best);
    return begin_list(self, error);
}

/* Returns the identifiers, joined, and freed with g_free. */
static char *put_records(harvest *self) {
    GString *names = g_string_new(NULL);
    const ld_quad *quads = LD_BUF_ITEMS(&self->quads, ld_quad);
    const ld_quad *end = quads + LD_BUF_COUNT(&self->quads, ld_quad);
    int64_t listed = 0, live = 0;
    for (const ld_quad *header = quads; header < end; header++) {
        if (!is_part(header, "identifier"))
            continue;
        const ld_quad *first = header + 1, *last = first;
        while (last < end && !is_part(last, NULL))
            last++;
        harvest_put_record(self, header->object.text, 0, first, (size_t)(last - first));
        g_string_append(names, header->object.text.data);
        listed++;
        live += first == end || !is_part(first, "deleted");
    }
    add_number(self->state, "live", live);
    const char *size = part(self, "completeListSize");
    int64_t announced = size ? g_ascii_strtoll(size, NULL, 10) : 0;
    listed = add_number(self->state, "listed", listed);
    listed = MAX(listed, announced);
    set_number(self->state, "expected", MAX(listed, number_at(self->state, "expected")));
    return g_string_free(names, false);
}

static bool read_list(harvest *self, ld_error *error) {
    if (!part(self, "ListRecords"))
        return ld_fail(error, LD_IO, "it holds no list of records");
    g_autofree char *names = put_records(self);
    const char *token = part(self, "resumptionToken");
    if (!token || !*token)
        return true;
    set_number(self->state, "is_long", true);
    /* A token may be a session's name, and so the same on every page. */
    return ask(self, (const char *[]){"verb", "ListRecords", "resumptionToken", token, NULL},
               *names ? names : token, error);
}

static bool list_again(harvest *self) {
    return add_number(self->state, "repeats", 1) <= MAX_LISTS;
}

static bool read_error(harvest *self, const char *code, ld_error *error) {
    bool lists = g_str_equal(self->note, "ListRecords");
    if (lists && g_str_equal(code, "noRecordsMatch"))
        return true;
    if (lists && g_str_equal(code, "badResumptionToken"))
        return list_again(self)
                   ? begin_list(self, error)
                   : ld_fail(error, LD_BAD_INPUT, "its resumption tokens keep expiring");
    /* Some repositories announce seconds, and take only days. */
    if (lists && g_str_equal(code, "badArgument") && text_at(self->state, "from") &&
        number_at(self->state, "has_seconds")) {
        set_number(self->state, "has_seconds", false);
        return begin_list(self, error);
    }
    const char *words = part(self, "error");
    return ld_fail(error, LD_BAD_INPUT, "the repository answered %s with %.40s: %.200s", self->note,
                   code, words ? words : "");
}

static bool read_page(harvest *self, ld_error *error) {
    if (!harvest_read_rdf(self, FORMAT_OAI_PMH_NAME, error))
        return false;
    const char *code = part(self, "code");
    if (code)
        return read_error(self, code, error);
    if (g_str_equal(self->note, "Identify"))
        return read_identity(self, error);
    return g_str_equal(self->note, "ListRecords") ? read_list(self, error)
                                                  : read_formats(self, error);
}

/* Some servers give an expired token an HTTP status of its own. */
static bool excuses(harvest *self) {
    int status = self->entry->item.http_status;
    return (status == 400 || status == 404 || status == 410 || status == 422) &&
           strstr(self->entry->job.page, "resumptionToken=") && list_again(self) &&
           begin_list(self, NULL);
}

static bool conclude(harvest *self, ld_span journal, ld_error *error) {
    json_t *state = self->state;
    if (!self->since && number_at(state, "live") && !number_at(state, "statements"))
        return ld_fail(error, LD_BAD_INPUT,
                       "its records in the format %.40s hold neither RDF nor Dublin Core; choose "
                       "another with metadataPrefix in the address",
                       text_at(state, "prefix"));
    if (json_object_size(self->position))
        set_text(self->position, "prefix", text_at(state, "prefix"));
    if (!number_at(state, "is_long") || number_at(state, "is_catching_up"))
        return true;
    g_auto(ld_table) records = harvest_latest_records(journal);
    int64_t found = (int64_t)ld_table_count(&records);
    /* The size may be an estimate, so a list that brings nothing new settles it. */
    if (found < number_at(state, "expected") && found > number_at(state, "found") &&
        list_again(self)) {
        set_number(state, "found", found);
        return begin_list(self, error);
    }
    if (!text_at(state, "started"))
        return true;
    set_number(state, "is_catching_up", true);
    set_text(state, "from", text_at(state, "started"));
    return begin_list(self, error);
}

/* Asked with no verb, some repositories show a page for people, which would fail as a source. */
static bool is_front_page(harvest *self) {
    const char *type = self->entry->item.content_type;
    return type && strstr(type, "html") && harvest_page_mentions(self, "OAI") &&
           !harvest_read_rdf(self, NULL, &(ld_error){0}) && !self->wanted_context;
}

static bool recognises(harvest *self) {
    g_autofree char *verb = harvest_parameter(self, "verb");
    int status = self->entry->item.http_status;
    if (g_regex_match_simple("/oai[^?]*(\\?|$)", ld_url_path(ld_span_of(self->address)).data,
                             G_REGEX_CASELESS, 0) &&
        (status == 400 || status == 422 || is_front_page(self)))
        return true;
    size_t head = MIN(self->bytes.size, 2048);
    return g_strcmp0(verb, "GetRecord") != 0 && head &&
           memmem(self->bytes.data, head, OAI_NAMESPACE, strlen(OAI_NAMESPACE)) &&
           memmem(self->bytes.data, head, "responseDate", strlen("responseDate")) &&
           harvest_read_rdf(self, FORMAT_OAI_PMH_NAME, &(ld_error){0});
}

const harvest_protocol harvest_oai_pmh = {.name = "oai-pmh",
                                          .has_records = true,
                                          .recognises = recognises,
                                          .begin = begin,
                                          .read = read_page,
                                          .excuses = excuses,
                                          .conclude = conclude};
