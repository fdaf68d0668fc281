#include "index/change.h"

#include "base/machine.h"
#include "index/changelog.h"
#include "index/merge.h"
#include "index/reader.h"
#include "index/unranked.h"
#include "index/unused_terms.h"
#include "index/write/screen.h"
#include "index/write/summaries.h"
#include "store/scratch.h"
#include "store/sources.h"

/* The one key of the table "edit". Its value is empty. */
#define SHARED_BLANKS_KEY LD_SPAN("shared blanks")

/* A change within both bounds takes a fraction of a second, and holds the commit lock throughout.
 * Any other is large. */
enum {
    SMALL_INPUT_BYTES = 24 << 20,
    SMALL_TOUCHED_ROWS = 30000
};

struct index_change {
    job work;
    index_feed **feeds;
    GMutex slots_lock;
    scratch_array slots; /* change_slot */
    screen *screen;
    const withheld_rule *new_rules;
    size_t new_rule_count;
};

/* The program's own tables and stacks, which count only under a very small limit. */
enum {
    PROGRAM_BYTES = 16 << 20
};

/* A small machine also runs the services, and needs its page cache. */
static size_t default_memory(void) {
    size_t machine = ld_machine_memory();
    size_t half = (machine - MIN(machine / 2, (size_t)PROGRAM_BYTES)) / 2;
    return MIN(half, (size_t)1200 << 20);
}

index_options index_options_from(const ld_settings *settings) {
    int64_t threads = ld_settings_number(settings, "import", "threads");
    if (!threads)
        threads = ld_machine_processors();
    size_t memory = (size_t)ld_settings_number(settings, "import", "memory");
    return (index_options){
        .memory = memory ? memory : default_memory(),
        .threads = (unsigned)CLAMP(threads, 1, 64),
        .journal = {ld_settings_number(settings, "changes", "keep"),
                    (size_t)ld_settings_number(settings, "changes", "max_size")}};
}

static void start_input(index_change *change) {
    job *work = &change->work;
    g_clear_pointer(&work->input, sorter_free);
    /* Input that stays in memory leaves the rest of the budget to the index. */
    work->input = sorter_new(work->work, work->options.threads, work->options.memory / 8 * 5);
    for (unsigned i = 0; i < work->options.threads; i++) {
        g_clear_pointer(&change->feeds[i], feed_free);
        change->feeds[i] = feed_new(work->atoms, work->input, i, ROW_USED_AS_PROPERTY);
    }
}

static void show_slots(index_change *change) {
    change->work.slots = LD_BUF_ITEMS(&change->slots, change_slot);
    change->work.slot_count = LD_BUF_COUNT(&change->slots, change_slot);
}

static bool finish_input(index_change *change, ld_error *error) {
    job *work = &change->work;
    work->has_removals = false;
    for (unsigned i = 0; i < work->options.threads; i++) {
        feed_flush(change->feeds[i]);
        work->has_removals |= feed_has_removals(change->feeds[i]);
    }
    show_slots(change);
    work->is_edit |= work->has_removals;
    return sorter_finish(work->input, error);
}

index_change *index_change_new(store *target, const index_options *options, ld_error *error) {
    ld_damage_forget();
    g_autoptr(index_change) change = g_new0(index_change, 1);
    job *work = &change->work;
    g_mutex_init(&change->slots_lock);
    change->slots.folder = store_folder(target);
    change->feeds = g_new0(index_feed *, options->threads);
    if (!job_start(work, JOB_CHANGE, target, STORE_ENTITIES, options, error))
        return NULL;
    start_input(change);
    return g_steal_pointer(&change);
}

void index_change_free(index_change *change) {
    for (unsigned i = 0; i < change->work.options.threads; i++)
        g_clear_pointer(&change->feeds[i], feed_free);
    g_free(change->feeds);
    job_free(&change->work);
    g_clear_pointer(&change->screen, screen_free);
    scratch_array_free(&change->slots);
    g_mutex_clear(&change->slots_lock);
    g_free(change);
}

uint32_t index_change_add(index_change *change, ld_span source, index_action action,
                          int64_t accepted_us) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&change->slots_lock);
    atom *named = atom_of(change->work.atoms, source);
    /* A preview may have given it a slot, which has counted its losses. */
    bool takes_over = named->slot != ATOM_NO_SLOT &&
                      LD_BUF_ITEMS(&change->slots, change_slot)[named->slot].only_withholds;
    uint32_t slot = takes_over ? named->slot : (uint32_t)LD_BUF_COUNT(&change->slots, change_slot);
    if (!takes_over)
        SCRATCH_PUSH(&change->slots, change_slot);
    LD_BUF_ITEMS(&change->slots, change_slot)
    [slot] = (change_slot){.source = named, .action = action, .accepted_us = accepted_us};
    return slot;
}

void index_change_drop(index_change *change, uint32_t slot) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&change->slots_lock);
    LD_BUF_ITEMS(&change->slots, change_slot)[slot].dropped = true;
}

index_feed *index_change_feed(index_change *change, unsigned number) {
    return change->feeds[number];
}

const index_outcome *index_change_outcome(const index_change *change, uint32_t slot) {
    return &LD_BUF_ITEMS(&change->slots, change_slot)[slot].outcome;
}

/* Decides which slots take effect, and counts them. */
static bool choose_slots(job *work, size_t *applied, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(work->target, error);
    if (!txn)
        return false;
    work->shares_blanks = catalog_get(txn, "edit", SHARED_BLANKS_KEY, &(ld_span){0});
    for (uint32_t i = 0; i < work->slot_count; i++) {
        work->slots[i].source->slot = ATOM_NO_SLOT;
        work->slots[i].source->replaced = false;
    }
    *applied = 0;
    for (uint32_t i = 0; i < work->slot_count; i++) {
        change_slot *slot = &work->slots[i];
        change_slot *rival =
            slot->source->slot == ATOM_NO_SLOT ? NULL : &work->slots[slot->source->slot];
        store_source stored;
        bool recorded = store_source_get(txn, slot->source->text, &stored);
        slot->stored_us = stored.updated_us;
        slot->outcome =
            (index_outcome){.existed = recorded && !stored.removed, .quads = stored.quads};
        /* An append that lost a race with another is still wanted. */
        bool overtaken = slot->action != INDEX_APPEND && slot->accepted_us < stored.accepted_us;
        if (slot->dropped || overtaken || (rival && slot->accepted_us < rival->accepted_us))
            continue;
        if (rival)
            rival->outcome.applied = false;
        *applied += !rival;
        slot->outcome.applied = true;
        slot->source->slot = i;
        slot->source->replaced = slot->action != INDEX_APPEND;
    }
    return true;
}

/* The subjects of the rows that hold anything of a source that is being replaced. */
static void list_replaced_rows(const job *work, sorter *subjects) {
    for (size_t i = 0; i < work->draft.now.view_count; i++) {
        const store_view *view = &work->draft.now.views[i];
        g_autofree uint64_t *rows = NULL;
        for (size_t number = 0; number < work->slot_count; number++) {
            const change_slot *slot = &work->slots[number];
            if (!slot->outcome.applied || !slot->outcome.existed || slot->action == INDEX_APPEND)
                continue;
            ld_span source = slot->source->text;
            draft_mark_list(view, index_term(view->segment, TERM_SOURCE, source), &rows);
            draft_mark_list(view, index_term(view->segment, TERM_CLAIMER, source), &rows);
        }
        if (rows)
            draft_list_subjects(view, rows, subjects);
    }
}

static bool read_withheld(index_change *change, store_lock_kind lock, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(change->work.target, error);
    if (!txn)
        return false;
    change->work.screen = NULL;
    g_clear_pointer(&change->screen, screen_free);
    change->screen = screen_new(txn, change->new_rules, change->new_rule_count);
    if (lock != STORE_LOCK_COMMIT)
        screen_read_whole_list(change->screen, txn);
    if (change->work.options.may_have_dead_rows)
        screen_doubt_blank_nodes(change->screen, txn);
    return catalog_check(txn, error);
}

/* Lists the stored rows that lose withheld statements, and gives their sources slots. Any new slots
 * must then be chosen. */
static bool list_withheld_rows(index_change *change, sorter *subjects, bool *has_new_slots,
                               ld_error *error) {
    g_auto(ld_table) sources = {0};
    if (!screen_prepare(change->screen, &change->work, subjects, &sources, error))
        return false;
    for (size_t i = 0; i < ld_table_count(&sources); i++) {
        uint32_t slot = index_change_add(
            change, ld_table_text(&sources, ld_table_record_at(&sources, i)), INDEX_APPEND, 0);
        LD_BUF_ITEMS(&change->slots, change_slot)[slot].only_withholds = true;
    }
    show_slots(change);
    *has_new_slots = ld_table_count(&sources) > 0;
    return true;
}

/* Whether a small job changed one of the sources since the slots were chosen. */
static bool sources_moved(const job *work, catalog_txn *txn) {
    store_source stored;
    for (size_t i = 0; i < work->slot_count; i++) {
        const change_slot *slot = &work->slots[i];
        if (slot->outcome.applied && store_source_get(txn, slot->source->text, &stored) &&
            stored.updated_us != slot->stored_us)
            return true;
    }
    return false;
}

static void record_sources(job *work, catalog_txn *txn) {
    int64_t time_us = journal_commit(txn, work->journal, work->options.journal);
    store_source stored;
    int64_t changed = 0;
    for (size_t i = 0; i < work->slot_count; i++) {
        change_slot *slot = &work->slots[i];
        index_outcome *outcome = &slot->outcome;
        if (!outcome->applied)
            continue;
        outcome->quads += outcome->added - outcome->removed;
        changed += (int64_t)(outcome->added + outcome->removed);
        bool was_known = store_source_get(txn, slot->source->text, &stored);
        /* Withholding makes no new version of a source. */
        bool differs = !slot->only_withholds && (outcome->added || outcome->removed);
        if (outcome->existed ? differs : was_known && slot->action != INDEX_REMOVE)
            journal_note_source(txn, slot->source->text, outcome->existed ? time_us : 0);
        store_source_put(
            txn, slot->source->text,
            &(store_source){outcome->quads, MAX(slot->accepted_us, stored.accepted_us),
                            MAX(g_get_real_time(), stored.updated_us + 1),
                            slot->action == INDEX_REMOVE,
                            stored.incomplete && slot->action == INDEX_APPEND,
                            stored.reverted && slot->action == INDEX_APPEND && !differs});
    }
    index_unranked_add(txn, changed);
}

/* Whoever follows a store begins with an export, so a large first load need not be listed. */
static void start_records(job *work, bool is_large) {
    g_clear_pointer(&work->tallies, sorter_free);
    work->tallies = job_subjects_new(work);
    g_clear_pointer(&work->journal, journal_draft_free);
    if (work->options.journal.keep_ms && !(is_large && !work->draft.base->view_count))
        work->journal = journal_draft_new(work->options.journal.max_bytes);
}

typedef enum {
    BUILT,
    BUILD_FAILED,
    BUILD_AGAIN_AS_LARGE
} build_result;

/* Leaves the draft with few segments, and the commit lock held. */
static bool write_rows(job *work, const sorter *touched, ld_error *error) {
    if (work->input && sorter_has_spilled(work->input) && !work->draft.base->view_count &&
        !work->has_removals && !work->screen)
        work->absorbed = absorbed_new(work->input);
    if (!job_visit(work, touched, error))
        return false;
    if (work->absorbed)
        absorbed_end_rounds(work->absorbed);
    if (!merge_own_views(work, error))
        return false;
    if (work->absorbed)
        absorbed_adopt(work->absorbed, work->draft.now.views, work->draft.now.view_count);
    return job_catch_up(work, error);
}

static build_result build(index_change *change, store_lock_kind lock, ld_error *error) {
    job *work = &change->work;
    size_t applied = 0;
    /* The sources are read before the snapshot, so any commit after that shows in their records. */
    if (!job_lock(work, lock, true, error) || !choose_slots(work, &applied, error) ||
        !read_withheld(change, lock, error) || !job_start_draft(work, error))
        return BUILD_FAILED;
    start_records(work, lock == STORE_LOCK_LARGE);
    /* What was fed may still ask for flags, which nothing then needs. */
    if (!applied)
        g_clear_pointer(&work->input, sorter_free);
    g_autoptr(sorter) touched = job_subjects_new(work);
    list_replaced_rows(work, touched);
    bool has_new_slots = false;
    if (!list_withheld_rows(change, touched, &has_new_slots, error))
        return BUILD_FAILED;
    if (has_new_slots && lock == STORE_LOCK_LARGE)
        return BUILD_AGAIN_AS_LARGE;
    if ((has_new_slots && !choose_slots(work, &applied, error)) || !sorter_finish(touched, error))
        return BUILD_FAILED;
    /* While new rules are built, nobody may commit what they withhold. */
    if (lock == STORE_LOCK_COMMIT && sorter_groups(touched) > SMALL_TOUCHED_ROWS &&
        !change->new_rule_count)
        return BUILD_AGAIN_AS_LARGE;
    g_autoptr(catalog_txn) txn =
        write_rows(work, touched, error) ? catalog_read(work->target, error) : NULL;
    if (!txn)
        return BUILD_FAILED;
    return sources_moved(work, txn) || !screen_is_current(change->screen, txn)
               ? BUILD_AGAIN_AS_LARGE
               : BUILT;
}

static bool feed_segment(index_change *change, const segment *file, ld_error *error) {
    g_autoptr(row_reader) rows = row_reader_new();
    for (uint32_t doc = 0; doc < segment_summarise(file).rows; doc++) {
        uint32_t stated = row_open(rows, file, doc)->stated_count;
        for (row_statement fact; stated-- && row_next(rows, &fact);) {
            ld_quad quad;
            ld_span source;
            row_resolve(rows, &fact, &quad, &source);
            if (!ld_damage_check(error) ||
                !index_feed_add(change->feeds[0], atom_of(change->work.atoms, source)->slot, &quad,
                                error))
                return false;
        }
    }
    return ld_damage_check(error);
}

/* To start again, it needs the input that it has discarded. */
static bool restore_input(index_change *change, ld_error *error) {
    absorbed_input *absorbed = g_steal_pointer(&change->work.absorbed);
    if (!absorbed)
        return true;
    start_input(change);
    const GPtrArray *files = absorbed_files(absorbed);
    bool fed = true;
    for (guint i = 0; fed && i < files->len; i++)
        fed = feed_segment(change, files->pdata[i], error);
    absorbed_free(absorbed);
    return fed && finish_input(change, error);
}

static bool build_afresh(index_change *change, ld_error *error) {
    job *work = &change->work;
    bool small = sorter_bytes(work->input) <= SMALL_INPUT_BYTES;
    build_result result = build(change, small ? STORE_LOCK_COMMIT : STORE_LOCK_LARGE, error);
    while (result == BUILD_AGAIN_AS_LARGE) {
        job_unlock(work);
        result =
            restore_input(change, error) ? build(change, STORE_LOCK_LARGE, error) : BUILD_FAILED;
    }
    return result == BUILT;
}

/* For a draft that has been previewed, and so holds the commit lock. */
static bool build_on(index_change *change, ld_error *error) {
    job *work = &change->work;
    size_t applied = 0;
    g_autoptr(sorter) touched = job_subjects_new(work);
    bool has_new_slots = false;
    return choose_slots(work, &applied, error) &&
           list_withheld_rows(change, touched, &has_new_slots, error) &&
           (!has_new_slots || choose_slots(work, &applied, error)) &&
           sorter_finish(touched, error) && job_run(work, touched, error);
}

const store_snapshot *index_change_preview(index_change *change, ld_error *error) {
    job *work = &change->work;
    if (work->commit_lock < 0) {
        if (!job_lock(work, STORE_LOCK_COMMIT, true, error) ||
            !read_withheld(change, STORE_LOCK_COMMIT, error) || !job_start_draft(work, error))
            return NULL;
        start_records(work, false);
        work->is_edit = true;
    }
    if (!finish_input(change, error) || !build_on(change, error))
        return NULL;
    bool is_untouched = !work->slot_count;
    start_input(change);
    return is_untouched ? store_snapshot_retain(work->draft.whole)
                        : store_snapshot_of_views(work->draft.now.views, work->draft.now.view_count,
                                                  work->draft.whole->documents);
}

static bool commit_draft(index_change *change, index_commit_hook *hook, void *context,
                         ld_error *error) {
    job *work = &change->work;
    g_clear_pointer(&work->absorbed, absorbed_free);
    g_clear_pointer(&work->input, sorter_free);
    g_auto(job) summaries;
    if (!job_start(&summaries, JOB_CHANGE, work->target, STORE_DOCUMENTS, &work->options, error) ||
        !summaries_write(work, &summaries, error))
        return false;
    g_clear_pointer(&work->tallies, sorter_free);
    catalog_txn *txn = catalog_write(work->target, error);
    if (!txn)
        return false;
    screen_record(change->screen, work, txn);
    record_sources(work, txn);
    changelog_record(txn, work->draft.whole, STORE_ENTITIES, &work->draft.now);
    changelog_record(txn, summaries.draft.whole, STORE_DOCUMENTS, &summaries.draft.now);
    if (hook)
        hook(context, txn);
    return draft_commit(&work->draft, &summaries.draft, work->work, txn, error);
}

bool index_change_commit(index_change *change, index_commit_hook *hook, void *context,
                         ld_error *error) {
    job *work = &change->work;
    bool committed =
        finish_input(change, error) &&
        (work->commit_lock < 0 ? build_afresh(change, error) : build_on(change, error)) &&
        commit_draft(change, hook, context, error);
    job_unlock(work);
    draft_free(&work->draft);
    /* A class that only withheld statements used would still be offered. Should this fail, the next
     * compaction does it. */
    if (committed && screen_has_withheld(change->screen))
        index_forget_unused_terms(work->target, &work->options, NULL);
    return committed;
}

void index_note_shared_blanks(catalog_txn *txn) {
    catalog_put(txn, "edit", SHARED_BLANKS_KEY, LD_SPAN(""));
}

bool index_withhold(store *target, const index_options *options, const withheld_rule *rules,
                    size_t count, uint64_t *statements, ld_error *error) {
    g_autoptr(index_change) change = index_change_new(target, options, error);
    if (!change)
        return false;
    change->new_rules = rules;
    change->new_rule_count = count;
    if (!index_change_commit(change, NULL, NULL, error))
        return false;
    for (size_t i = 0; i < count; i++)
        statements[i] = screen_stored_statements(change->screen, rules[i]);
    return true;
}
