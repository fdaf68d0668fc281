/* Hits of one page that are the same thing. A claim hides only its own subject, under the hit that
 * it names, so no site can push another's entity off the page. */
#include "query/answer/answer.h"

#include <stdlib.h>

typedef struct {
    ld_span node;
    size_t index;
} place;

static int compare_nodes(const void *first, const void *second) {
    return ld_span_compare(((const place *)first)->node, ((const place *)second)->node);
}

/* The claim is one of the statements, so they are all from its site when they are from one. */
bool row_is_from_one_site(session *access, backend_rows *rows, backend_ref row) {
    const row_header *header = rows->open(rows, row)->header;
    uint32_t checked = header->sources[0];
    ld_span site = ld_arena_copy(access->arena, rows->node(rows, checked));
    row_statement statement;
    while (rows->next(rows, &statement) && statement.property.flavour == ROW_STATED) {
        if (statement.source != checked && !ld_same_site(site, rows->node(rows, statement.source)))
            return false;
        checked = statement.source;
    }
    return true;
}

static size_t shown_under(const size_t *under, size_t index) {
    while (under[index] != index)
        index = under[index];
    return index;
}

/* Worse hits go first, so that of two which claim each other the better one stays. */
static void apply_claims(shaper *self, const page_hit *hits, size_t count, size_t *under) {
    place *places = NULL;
    for (size_t i = count; i-- > 0;) {
        if (hits[i].same_as.count && !places) {
            places = LD_ARENA_NEW(self->access->arena, place, count);
            for (size_t at = 0; at < count; at++)
                places[at] = (place){hits[at].node, at};
            qsort(places, count, sizeof *places, compare_nodes);
        }
        size_t best = count;
        for (size_t claim = 0; claim < hits[i].same_as.count; claim++) {
            place wanted = {hits[i].same_as.items[claim], 0};
            const place *found = bsearch(&wanted, places, count, sizeof wanted, compare_nodes);
            if (found && shown_under(under, found->index) != i)
                best = MIN(best, found->index);
        }
        if (best < count && row_is_from_one_site(self->access, self->rows, hits[i].row))
            under[i] = best;
    }
}

typedef struct {
    search_hit *shown;
    search_named *items;
    size_t count, capacity;
} hit_group;

static void list_under(ld_arena *arena, hit_group *group, search_named member) {
    *LIST_PUSH(arena, group) = member;
    group->shown->same_as = group->items;
    group->shown->same_as_count = group->count;
}

static void list_editions(shaper *self, ld_span work, edition_list editions, hit_group *group) {
    session *access = self->access;
    for (const work_edition *link = editions.items; link < editions.items + editions.count; link++)
        if (ld_span_equal(link->work, work))
            list_under(access->arena, group,
                       (search_named){shown_iri(access, link->edition),
                                      label_of_node(access, self->languages, link->edition)});
}

void fold_hits(shaper *self, const page_hit *hits, size_t count, edition_list editions,
               search_answer *answer) {
    ld_arena *arena = self->access->arena;
    size_t *under = LD_ARENA_NEW(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        under[i] = i;
    apply_claims(self, hits, count, under);
    hit_group *groups = LD_ARENA_NEW(arena, hit_group, count);
    search_hit *shown = LD_ARENA_NEW(arena, search_hit, count);
    answer->hits = shown;
    /* A group stands where its best member would. */
    for (size_t i = 0; i < count; i++) {
        size_t kept = shown_under(under, i);
        if (!groups[kept].shown) {
            groups[kept].shown = &shown[answer->hit_count++];
            *groups[kept].shown = hits[kept].shown;
            groups[kept].shown->score = hits[i].shown.score;
        }
        if (kept != i)
            list_under(arena, &groups[kept],
                       (search_named){hits[i].shown.iri, hits[i].shown.label});
        if (editions.count)
            list_editions(self, hits[i].node, editions, &groups[kept]);
    }
}
