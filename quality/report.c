/* Turns the findings of one pass into counts by check and group, or into a page of records. */
#include "base/damage.h"
#include "base/log.h"
#include "base/prefixes.h"
#include "base/text.h"
#include "quality/inspect.h"
#include "query/record/record.h"
#include "store/sources.h"

#include <stdlib.h>

enum {
    LONGEST_VALUE_BYTES = 300
};

const char *quality_check_name(quality_check check) {
#define NAME(symbol, name, title) name,
    return ((const char *const[]){QUALITY_CHECKS(NAME)})[check];
}

const char *quality_check_title(quality_check check) {
#define TITLE(symbol, name, title) title,
    return ((const char *const[]){QUALITY_CHECKS(TITLE)})[check];
}

static quality_fault copy_fault(ld_arena *arena, quality_fault fault) {
    ld_term value = fault.value;
    size_t longest = value.is_literal ? LONGEST_VALUE_BYTES : SIZE_MAX;
    return (quality_fault){ld_arena_copy(arena, fault.property),
                           {text_within(arena, value.text, longest),
                            ld_arena_copy(arena, value.tag), value.is_literal}};
}

/* ---- Counting ---- */

typedef struct {
    quality_group group;
    uint64_t last_row;
} counted_group;

typedef struct {
    quality_report *report;
    ld_table groups[QUALITY_CHECK_COUNT]; /* counted_group */
    uint64_t last_row[QUALITY_CHECK_COUNT];
} counter;

static void count_finding(void *context, const quality_finding *finding) {
    counter *self = context;
    quality_count *count = &self->report->counts[finding->check];
    bool is_new = self->last_row[finding->check] != finding->row;
    count->records += is_new;
    count->parts += is_new && finding->flags & ROW_IS_PART;
    self->last_row[finding->check] = finding->row;
    counted_group *counted = ld_table_add(&self->groups[finding->check], finding->group);
    quality_group *group = &counted->group;
    if (!group->records || ld_span_compare(finding->subject, group->example) < 0) {
        group->example = ld_arena_copy(&self->report->memory, finding->subject);
        group->fault = copy_fault(&self->report->memory, finding->fault);
    }
    group->records += counted->last_row != finding->row;
    counted->last_row = finding->row;
}

static int compare_groups(const void *first, const void *second) {
    const quality_group *a = first, *b = second;
    return a->records == b->records  ? ld_span_compare(a->key, b->key)
           : a->records > b->records ? -1
                                     : 1;
}

static void take_groups(quality_report *report, ld_table *groups, quality_count *count) {
    count->group_total = ld_table_count(groups);
    count->group_count = MIN(count->group_total, (size_t)report->request.limit);
    count->groups = LD_ARENA_NEW(&report->memory, quality_group, count->group_total + 1);
    for (size_t i = 0; i < count->group_total; i++) {
        const counted_group *counted = ld_table_record_at(groups, i);
        count->groups[i] = counted->group;
        count->groups[i].key = ld_arena_copy(&report->memory, ld_table_text(groups, counted));
    }
    qsort(count->groups, count->group_total, sizeof *count->groups, compare_groups);
    ld_table_free(groups);
}

static void list_asked(quality_report *report, ld_table *table, GArray *list) {
    ld_table_sort(table);
    for (size_t i = 0; i < ld_table_count(table); i++) {
        const bool *is_asked_for = ld_table_record_at(table, i);
        if (!*is_asked_for)
            continue;
        ld_span text = ld_arena_copy(&report->memory, ld_table_text(table, is_asked_for));
        g_array_append_val(list, text);
    }
}

static void count_faults(quality_report *report, quality_inspection plan) {
    counter self = {.report = report};
    for (quality_check check = 0; check < QUALITY_CHECK_COUNT; check++)
        self.groups[check] = LD_TABLE_OF(counted_group);
    plan.checks = ~0U;
    plan.visit = count_finding;
    plan.context = &self;
    report->examined = quality_inspect(&plan);
    for (quality_check check = 0; check < QUALITY_CHECK_COUNT; check++)
        take_groups(report, &self.groups[check], &report->counts[check]);
    list_asked(report, &plan.scope->own, report->namespaces);
    list_asked(report, &plan.scope->vocabularies, report->vocabularies);
}

/* ---- Listing ---- */

typedef struct {
    quality_record record;
    bool is_part;
} found_record;

typedef struct {
    quality_report *report;
    ld_span group; /* empty for all */
    ld_buf found;  /* found_record: the first of each view, as many as could be on the page */
    uint64_t last_row;
    size_t view, found_in_view;
    found_record *current; /* or NULL */
} lister;

static bool same_fault(const quality_fault *a, const quality_fault *b) {
    return ld_span_equal(a->property, b->property) && ld_span_equal(a->value.text, b->value.text) &&
           ld_span_equal(a->value.tag, b->value.tag);
}

/* Several sources may state the same. */
static void add_fault(ld_arena *arena, quality_record *record, const quality_fault *fault) {
    size_t count = record->fault_count;
    if (!fault->property.size || count == QUALITY_FAULTS_PER_RECORD ||
        (count && same_fault(&record->faults[count - 1], fault)))
        return;
    if (!count)
        record->faults = LD_ARENA_NEW(arena, quality_fault, QUALITY_FAULTS_PER_RECORD);
    record->faults[record->fault_count++] = copy_fault(arena, *fault);
}

static void list_finding(void *context, const quality_finding *finding) {
    lister *self = context;
    quality_report *report = self->report;
    if (self->group.size && !ld_span_equal(finding->group, self->group))
        return;
    if (finding->row != self->last_row) {
        report->total++;
        self->last_row = finding->row;
        self->found_in_view = finding->view == self->view ? self->found_in_view + 1 : 1;
        self->view = finding->view;
        self->current = NULL;
        if ((int64_t)self->found_in_view - report->request.limit > report->request.offset)
            return;
        self->current = LD_BUF_PUSH(&self->found, found_record);
        *self->current =
            (found_record){.record.node = ld_arena_copy(&report->memory, finding->subject),
                           .is_part = finding->flags & ROW_IS_PART};
    }
    if (self->current)
        add_fault(&report->memory, &self->current->record, &finding->fault);
}

static int compare_records(const void *a, const void *b) {
    return ld_span_compare(((const found_record *)a)->record.node,
                           ((const found_record *)b)->record.node);
}

static bool list_records(quality_report *report, quality_inspection plan, query_context *context,
                         ld_error *error) {
    g_auto(ld_buf) group = {0};
    ld_span typed = ld_span_of(report->request.group);
    if (!ld_prefixes_expand(query_prefixes(context), typed, &group))
        ld_buf_put_span(&group, typed);
    g_auto(ld_buf) node = {0};
    lister self = {.report = report, .group = ld_iri_to_node(ld_buf_span(&group), &node)};
    plan.checks = 1U << report->listed;
    plan.visit = list_finding;
    plan.context = &self;
    report->examined = quality_inspect(&plan);
    found_record *found = LD_BUF_ITEMS(&self.found, found_record);
    size_t count = LD_BUF_COUNT(&self.found, found_record);
    if (count)
        qsort(found, count, sizeof *found, compare_records);
    size_t first = MIN((size_t)report->request.offset, count);
    report->record_count = MIN(count - first, (size_t)report->request.limit);
    report->records = LD_ARENA_NEW(&report->memory, quality_record, report->record_count + 1);

    g_autoptr(backend) data = backend_open_snapshot(plan.scope->snapshot);
    data->work_limit = UINT64_MAX;
    g_autoptr(labeller) labels = labeller_new(context, data, plan.languages);
    for (size_t i = 0; i < report->record_count; i++) {
        quality_record *record = &report->records[i];
        *record = found[first + i].record;
        if (found[first + i].is_part)
            record->owner = ld_arena_copy(&report->memory,
                                          record_owner(labeller_session(labels), record->node));
        record->label =
            ld_arena_copy(&report->memory,
                          labeller_node(labels, record->owner.size ? record->owner : record->node));
    }
    ld_buf_free(&self.found);
    return labeller_check(labels, error);
}

/* ---- The request ---- */

static bool read_check(quality_report *report, ld_error *error) {
    const quality_request *request = &report->request;
    report->listed = 0;
    while (report->listed < QUALITY_CHECK_COUNT &&
           g_strcmp0(request->check, quality_check_name(report->listed)) != 0)
        report->listed++;
#define SPACED(symbol, name, title) " " name
    if (request->check && report->listed == QUALITY_CHECK_COUNT)
        return ld_fail(error, LD_USAGE, "check must be one of:" QUALITY_CHECKS(SPACED));
    if (!request->check && (request->group || request->offset))
        return ld_fail(error, LD_USAGE, "group and offset need a check");
    return quality_has_check(report, report->listed) ||
           ld_fail(error, LD_USAGE, "the check language needs lang, such as de");
}

static bool read_request(quality_report *report, label_languages *languages, ld_error *error) {
    const quality_request *request = &report->request;
    if (request->limit < 0 || request->limit > QUALITY_MAX_LIMIT || request->offset < 0)
        return ld_fail(error, LD_USAGE, "limit must be from 0 to %d, and offset 0 or more",
                       QUALITY_MAX_LIMIT);
    if (request->lang &&
        (!label_languages_parse(ld_span_of(request->lang), languages) || !languages->count))
        return ld_fail(error, LD_USAGE, "lang must be a language tag, such as de or pt-BR");
    return read_check(report, error);
}

static bool check_source(store *target, const char *source, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    store_source stored;
    if (!txn || (store_source_get(txn, ld_span_of(source), &stored) && !stored.removed))
        return txn != NULL;
    g_autofree char *shown = ld_printable(ld_span_of(source));
    return catalog_check(txn, error) &&
           ld_fail(error, LD_NOT_FOUND, "there is no source %s", shown);
}

quality_report *quality_examine(query_context *context, store *target,
                                const quality_request *request, ld_error *error) {
    g_autoptr(quality_report) report = g_new0(quality_report, 1);
    report->request = *request;
    report->namespaces = g_array_new(FALSE, FALSE, sizeof(ld_span));
    report->vocabularies = g_array_new(FALSE, FALSE, sizeof(ld_span));
    label_languages languages = {0};
    if (!read_request(report, &languages, error) ||
        (request->source && !check_source(target, request->source, error)))
        return NULL;
    STORE_SNAPSHOT snapshot = store_snapshot_take(target, error);
    if (!snapshot || (snapshot->outdated && !store_fail_unmigrated(target, error)))
        return NULL;
    g_auto(quality_scope) scope = scope_of(snapshot, request->name_space);
    quality_inspection plan = {
        .scope = &scope, .source = ld_span_of(request->source), .languages = &languages};
    if (!request->check)
        count_faults(report, plan);
    else if (!list_records(report, plan, context, error))
        return NULL;
    return ld_damage_check(error) ? g_steal_pointer(&report) : NULL;
}

void quality_report_free(quality_report *report) {
    g_array_unref(report->namespaces);
    g_array_unref(report->vocabularies);
    ld_arena_free(&report->memory);
    g_free(report);
}
