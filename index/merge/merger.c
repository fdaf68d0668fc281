#include "index/merge/merger.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/stop.h"
#include "index/merge/plan.h"
#include "store/scratch.h"

#include <sys/mman.h>
#include <unistd.h>

/* Less than this is not worth a second thread. */
enum {
    SHARED_BYTES = 4 << 20
};

void merge_fail(merger *self, const ld_error *cause) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    if (!atomic_exchange(&self->has_failed, true))
        self->error = *cause;
}

void merge_check(merger *self) {
    ld_error cause;
    if (!ld_damage_check(&cause) || !segment_writer_check(self->out, &cause))
        merge_fail(self, &cause);
}

void *merge_array(merger *self, size_t count, size_t size) {
    size *= count + 1;
    ld_error cause;
    g_mutex_lock(&self->lock);
    bool fits = size <= self->spare_bytes;
    self->spare_bytes -= fits ? size : 0;
    void *map = fits ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                     : MAP_FAILED;
    if (map != MAP_FAILED)
        ld_prefer_huge_pages(map, size);
    else
        map = scratch_map(store_folder(self->work->target), size, &cause);
    if (map)
        *LD_BUF_PUSH(&self->arrays, ld_span) = (ld_span){map, size};
    g_mutex_unlock(&self->lock);
    if (map)
        return map;
    merge_fail(self, &cause);
    return NULL;
}

void merge_surplus_end(merger *self, builder *words) {
    ld_error cause;
    segment *file = words ? builder_write(words, &cause) : NULL;
    if (words && !file)
        merge_fail(self, &cause);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    if (file)
        g_ptr_array_add(self->surplus, file);
}

builder *merge_surplus_room(merger *self, builder *words) {
    if (words && builder_memory(words) < MAX(self->work->options.memory / 8, 1 << 20))
        return words;
    merge_surplus_end(self, words);
    return builder_new_for_words(self->work->work, self->work->shelf);
}

bool merge_next_stretch(const merger *self, merge_stretch *stretch) {
    uint32_t start = stretch->new_first += stretch->count;
    if (start >= self->summary.rows || !merge_goes_on(self))
        return false;
    if (!stretch->next_docs)
        stretch->next_docs = g_new0(uint32_t, self->input_count);
    /* Short stretches let a step end soon when it is asked to. */
    enum {
        MOST_DOCS = 1 << 16
    };
    const merge_input *input = stretch->input = &self->inputs[self->order[start]];
    uint32_t *doc = &stretch->next_docs[self->order[start]];
    while (input->docs[*doc] != start)
        ++*doc;
    stretch->first = *doc;
    for (stretch->count = 0; *doc < input->view->row_count && stretch->count < MOST_DOCS &&
                             input->docs[*doc] == start + stretch->count;
         stretch->count++)
        ++*doc;
    return true;
}

static uint32_t key_count(const segment *file, segment_section section) {
    g_auto(dictionary_cursor) keys;
    dictionary_open(&keys, file, section);
    /* Each takes two bytes or more, which bounds what nonsense can ask for. */
    return (uint32_t)MIN(keys.key_count, segment_section_size(file, section));
}

/* One array holds all its maps. */
static void open_input(merger *self, merge_input *input, const store_view *view) {
    const segment *file = view->segment;
    *input = (merge_input){.view = view, .file = file, .maps.file = file};
    row_id_map *objects = input->maps.objects, *symbols = &input->maps.symbols;
    symbols->count = MIN(row_symbol_count(file), segment_section_size(file, SECTION_SYMBOLS));
    objects[ROW_LITERAL].count = key_count(file, SECTION_LITERALS);
    objects[ROW_NODE].count = key_count(file, SECTION_NODES);
    objects[ROW_TEXT].count = MIN(row_tag_count(file), segment_section_size(file, SECTION_TAGS));
    size_t total = (size_t)view->row_count + symbols->count;
    for (row_object_kind kind = ROW_LITERAL; kind <= ROW_TEXT; kind++)
        total += objects[kind].count;
    uint32_t *room = input->docs = merge_array(self, total, sizeof(uint32_t));
    if (!room)
        return;
    symbols->ids = input->symbols = room += view->row_count;
    memset(input->docs, 0xff, ((size_t)view->row_count + symbols->count) * sizeof *room);
    room += symbols->count;
    for (row_object_kind kind = ROW_LITERAL; kind <= ROW_TEXT; room += objects[kind++].count)
        objects[kind].ids = input->objects[kind] = room;
}

typedef void merge_step(merger *self);

typedef struct {
    merger *merge;
    merge_step *const *steps;
    size_t count;
    atomic_size_t next;
} step_group;

static void take_steps(void *context, G_GNUC_UNUSED unsigned number) {
    step_group *group = context;
    for (size_t i; merge_goes_on(group->merge) && (i = group->next++) < group->count;) {
        group->steps[i](group->merge);
        merge_check(group->merge);
    }
}

static void run_steps(merger *self, unsigned threads) {
    static merge_step *const groups[][3] = {{merge_subjects},
                                            {merge_symbols, merge_deleted_words, merge_points},
                                            {merge_nodes, merge_literals},
                                            {merge_terms, merge_rows, merge_columns}};
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        step_group group = {self, groups[i], 0, 0};
        while (group.count < G_N_ELEMENTS(groups[i]) && groups[i][group.count])
            group.count++;
        ld_run_parallel((unsigned)MIN(threads, group.count), take_steps, &group);
    }
}

static void merger_clear(merger *self) {
    for (size_t i = 0; i < LD_BUF_COUNT(&self->arrays, ld_span); i++) {
        ld_span array = LD_BUF_ITEMS(&self->arrays, ld_span)[i];
        munmap((void *)array.data, array.size);
    }
    ld_buf_free(&self->arrays);
    g_ptr_array_unref(self->surplus);
    segment_writer_free(self->out);
    g_free(self->inputs);
    g_mutex_clear(&self->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(merger, merger_clear)

static segment *write_merged(job *work, const bool *chosen, bool consumes, ld_error *error) {
    const store_snapshot *now = &work->draft.now;
    g_auto(merger)
        self = {.work = work,
                .out = store_work_begin(work->work),
                .inputs = g_new(merge_input, now->view_count),
                .consumes = consumes,
                .summary.shelf = work->shelf,
                .spare_bytes = work->options.memory / 2,
                .surplus = g_ptr_array_new_with_free_func((GDestroyNotify)segment_release)};
    g_mutex_init(&self.lock);
    uint64_t bytes = 0;
    for (size_t i = 0; i < now->view_count; i++) {
        if (!chosen[i])
            continue;
        open_input(&self, &self.inputs[self.input_count++], &now->views[i]);
        bytes += segment_file_bytes(now->views[i].segment);
    }
    run_steps(&self, bytes > SHARED_BYTES ? work->options.threads : 1);
    if (self.has_failed)
        ld_fail_as(error, &self.error);
    if (self.has_failed || !ld_may_go_on(work->options.stop, error))
        return NULL;
    sections_finish(self.out, self.summary);
    return segment_writer_finish(self.out, true, error);
}

bool merge_views(job *work, const bool *chosen, ld_error *error) {
    segment *merged = write_merged(work, chosen, false, error);
    if (merged)
        draft_replace_views(&work->draft, chosen, merged);
    return merged != NULL;
}

bool merge_own_views(job *work, ld_error *error) {
    draft *next = &work->draft;
    size_t first = next->base->view_count;
    g_autofree bool *chosen = g_new0(bool, next->now.view_count);
    for (draft_drop_own_views(next, NULL);
         next->now.view_count > first &&
         merge_plan(next->now.views + first, next->now.view_count - first, MERGE_DUE,
                    &work->options, chosen + first);) {
        segment *merged = write_merged(work, chosen, true, error);
        if (!merged)
            return false;
        draft_drop_own_views(next, chosen);
        draft_add_segment(next, merged);
    }
    return true;
}
