/* "Lakes in Norway or Sweden" is read once for each alternative. The clauses that all the readings
 * share stay as they are, and the others are joined by OR. */
#include "query/reading/reader.h"

enum {
    MOST_ALTERNATIVES = 4
};

typedef struct {
    size_t first, end;
} token_range;

static bool are_alike(const token *a, const token *b) {
    return !a->is_small && !b->is_small && !a->meaning && !b->meaning && !a->amount && !b->amount &&
           a->is_capital == b->is_capital;
}

/* With no small word to mark their start, as in "jazz or blues bands", they are equally long. */
static size_t find_alternatives(const reader *self, size_t at, token_range *found) {
    const sentence *words = &self->words;
    size_t first = at - 1, count = 0;
    while (first && are_alike(&words->tokens[first - 1], &words->tokens[first]))
        first--;
    bool is_marked = words->tokens[first].is_capital || first > next_content(self, 0, 0);
    for (size_t end = first + 1; end <= at; end++) {
        if (end < at && !words->tokens[end - 1].has_comma)
            continue;
        if (count == MOST_ALTERNATIVES)
            return 0;
        found[count++] = (token_range){first, end};
        first = end;
    }
    size_t longest = is_marked ? words->count : at - found[count - 1].first;
    while (sentence_has_at(words, at, SENSE_OR)) {
        first = next_content(self, at, 0);
        if (first == words->count || count == MOST_ALTERNATIVES)
            return 0;
        at = first + 1;
        while (at < MIN(words->count, first + longest) &&
               are_alike(&words->tokens[at - 1], &words->tokens[at]))
            at++;
        found[count++] = (token_range){first, at};
    }
    return count;
}

static list_reading read_with(reader *self, token_range all, token_range chosen) {
    sentence whole = self->words;
    token *tokens = LD_ARENA_NEW(self->access->arena, token, whole.count);
    size_t count = 0;
    for (size_t i = 0; i < whole.count; i++)
        if (i < all.first || i >= all.end || (i >= chosen.first && i < chosen.end))
            tokens[count++] = whole.tokens[i];
    self->words.tokens = tokens;
    self->words.count = count;
    list_reading found =
        sentence_has(&self->words, SENSE_OR) ? (list_reading){0} : read_list(self, 0);
    self->words = whole;
    return found;
}

static bool is_shared(const list_reading *readings, size_t count, ld_span clause) {
    for (size_t i = 0; i < count; i++)
        if (!span_list_has(&readings[i].clauses, clause))
            return false;
    return true;
}

static span_list merged_clauses(session *access, const list_reading *readings, size_t count,
                                bool needs_all) {
    span_list shared = {0}, ways = {0};
    for (size_t i = 0; i < count; i++) {
        span_list own = {0};
        for (size_t at = 0; at < readings[i].clauses.count; at++) {
            ld_span clause = readings[i].clauses.items[at];
            if (!is_shared(readings, count, clause))
                span_list_add(&own, access->arena, clause);
            else if (!i)
                span_list_add(&shared, access->arena, clause);
        }
        ld_span way = spans_joined(access, &own, " ");
        if (own.count)
            span_list_add(&ways, access->arena,
                          own.count > 1 ? session_printf(access, "(%s)", way.data) : way);
    }
    /* Among alternatives, a reading with no clause of its own takes in the others. */
    if (needs_all)
        span_list_add_all(&shared, access->arena, span_list_items(&ways));
    else if (ways.count == count)
        span_list_add(&shared, access->arena,
                      session_printf(access, "(%s)", spans_joined(access, &ways, " OR ").data));
    return shared;
}

list_reading read_alternatives(reader *self, bool needs_all) {
    session *access = self->access;
    size_t at = 0;
    while (!sentence_has_at(&self->words, at, SENSE_OR))
        at++;
    token_range ranges[MOST_ALTERNATIVES];
    size_t count =
        at && !self->words.tokens[at - 1].is_small ? find_alternatives(self, at, ranges) : 0;
    list_reading readings[MOST_ALTERNATIVES];
    size_t read = 0;
    span_list unread = {0};
    for (size_t i = 0; i < count; i++) {
        readings[read] =
            read_with(self, (token_range){ranges[0].first, ranges[count - 1].end}, ranges[i]);
        if (readings[read].clauses.count)
            read++;
        else
            span_list_add(&unread, access->arena,
                          sentence_text(access, &self->words, ranges[i].first, ranges[i].end));
    }
    if (!read)
        return (list_reading){0};
    list_reading merged = readings[0];
    merged.clauses = merged_clauses(access, readings, read, needs_all);
    span_list_add_all(&merged.left_out, access->arena, span_list_items(&unread));
    return merged;
}
