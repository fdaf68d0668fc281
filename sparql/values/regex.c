/* REGEX and REPLACE, by PCRE2. Each call keeps the last pattern that it compiled. */
#include "base/budget.h"
#include "sparql/values/functions.h"
#include "sparql/values/regex_syntax.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* PCRE2 counts steps afresh at each place where a match might start, and leaves out the characters
 * that a repeat runs over, so its limit bounds the time only for a short text. Any other match runs
 * a watched copy of the pattern, which reports each step to the request's budget. */
enum {
    QUICK_STEPS = 2000,
    QUICK_BYTES = 256,
    MOST_STEPS = 20000000,
    MOST_HEAP_KIB = 16 << 10,
    MOST_PATTERN_BYTES = 64 << 10
};

struct regex {
    ld_buf source, flags;
    bool is_literal;
    pcre2_code *code;    /* NULL if it is not valid */
    pcre2_code *watched; /* NULL until it is needed */
    pcre2_match_data *match;
    bool is_machine_code;
    struct regex *next;
};

struct regex_state {
    pcre2_compile_context *compiling;
    pcre2_match_context *quick, *slow;
    size_t last_position; /* of the watched match */
    struct regex *all;
};

static void forget(struct regex *regex) {
    g_clear_pointer(&regex->code, pcre2_code_free);
    g_clear_pointer(&regex->watched, pcre2_code_free);
    g_clear_pointer(&regex->match, pcre2_match_data_free);
    ld_buf_free(&regex->source);
    ld_buf_free(&regex->flags);
}

void regex_state_free(struct regex_state *state) {
    if (!state)
        return;
    for (struct regex *regex = state->all; regex; regex = regex->next)
        forget(regex);
    pcre2_compile_context_free(state->compiling);
    pcre2_match_context_free(state->quick);
    pcre2_match_context_free(state->slow);
}

static int watch_step(pcre2_callout_block *step, void *context) {
    struct regex_state *state = context;
    size_t from = state->last_position, to = step->current_position;
    state->last_position = to;
    return ld_budget_spend(1 + MAX(from, to) - MIN(from, to)) ? 0 : PCRE2_ERROR_CALLOUT;
}

static struct regex_state *state_of(evaluator *self) {
    if (self->regexes)
        return self->regexes;
    struct regex_state *state = LD_ARENA_NEW(&self->ids->pool.records, struct regex_state, 1);
    state->compiling = pcre2_compile_context_create(NULL);
    state->quick = pcre2_match_context_create(NULL);
    state->slow = pcre2_match_context_create(NULL);
    pcre2_set_newline(state->compiling, PCRE2_NEWLINE_ANYCRLF);
    pcre2_set_match_limit(state->quick, QUICK_STEPS);
    pcre2_set_match_limit(state->slow, MOST_STEPS);
    pcre2_set_heap_limit(state->slow, MOST_HEAP_KIB);
    pcre2_set_callout(state->slow, watch_step, state);
    return self->regexes = state;
}

/* NULL if the pattern is not valid. One that is too large for PCRE2 fails the query. */
static pcre2_code *code_of(evaluator *self, struct regex *regex, uint32_t options) {
    ld_span source = ld_buf_span(&regex->source);
    const char *letters = ld_buf_text(&regex->flags);
    if (strspn(letters, "smixq") < regex->flags.size || !ld_budget_spend(5000 + 100 * source.size))
        return NULL;
    options |= PCRE2_UTF | (strchr(letters, 'i') ? PCRE2_CASELESS : 0);
    if (regex->is_literal)
        options |= PCRE2_LITERAL;
    else
        options |= PCRE2_UCP | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C |
                   (strchr(letters, 's') ? PCRE2_DOTALL : 0) |
                   (strchr(letters, 'm') ? PCRE2_MULTILINE : 0);
    int fault = PCRE2_ERROR_PATTERN_TOO_LARGE;
    pcre2_code *code = NULL;
    if (source.size <= MOST_PATTERN_BYTES) {
        g_autoptr(GString) pattern = regex->is_literal
                                         ? g_string_new_len(source.data, (gssize)source.size)
                                         : regex_translate(source, strchr(letters, 'x'));
        code = pcre2_compile((PCRE2_SPTR)pattern->str, pattern->len, options, &fault, &(size_t){0},
                             self->regexes->compiling);
    }
    if (code)
        pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    else if (fault == PCRE2_ERROR_PATTERN_TOO_LARGE)
        ld_fail(&self->failure, LD_LIMIT,
                "a regular expression is too large; cut it into several, joined by ||");
    return code;
}

static void compile(evaluator *self, struct regex *regex, ld_span source, ld_span flags) {
    forget(regex);
    ld_buf_put_span(&regex->source, source);
    ld_buf_put_span(&regex->flags, flags);
    regex->is_literal = strchr(ld_buf_text(&regex->flags), 'q');
    regex->code = code_of(self, regex, 0);
    if (!regex->code)
        return;
    regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
    size_t machine_bytes = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &machine_bytes);
    regex->is_machine_code = machine_bytes > 0;
}

/* NULL if the arguments are not valid. The flags, if given, are the argument at that index. */
static struct regex *regex_for(evaluator *self, formula *call, const operand *arguments,
                               unsigned flags_at) {
    for (unsigned i = 1; i < call->count; i++)
        if (arguments[i].type != TYPE_STRING)
            return NULL;
    ld_span source = arguments[1].text;
    ld_span flags = flags_at < call->count ? arguments[flags_at].text : LD_SPAN("");
    struct regex *regex = call->regex;
    if (!regex) {
        struct regex_state *state = state_of(self);
        regex = call->regex = LD_ARENA_NEW(&self->ids->pool.records, struct regex, 1);
        regex->next = state->all;
        state->all = regex;
        compile(self, regex, source, flags);
    } else if (!ld_span_equal(source, ld_buf_span(&regex->source)) ||
               !ld_span_equal(flags, ld_buf_span(&regex->flags))) {
        compile(self, regex, source, flags);
    }
    return regex->code && type_is_text(arguments->type) ? regex : NULL;
}

static int search_watched(evaluator *self, struct regex *regex, ld_span text, size_t from) {
    if (!regex->watched && !(regex->watched = code_of(self, regex, PCRE2_AUTO_CALLOUT)))
        return PCRE2_ERROR_NULL;
    self->regexes->last_position = from;
    PCRE2_SPTR bytes = (PCRE2_SPTR)text.data;
    int found = pcre2_match(regex->watched, bytes, text.size, from, PCRE2_NO_UTF_CHECK,
                            regex->match, self->regexes->slow);
    if (found == PCRE2_ERROR_JIT_STACKLIMIT)
        found = pcre2_match(regex->watched, bytes, text.size, from,
                            PCRE2_NO_JIT | PCRE2_NO_UTF_CHECK, regex->match, self->regexes->slow);
    if (found < PCRE2_ERROR_NOMATCH && ld_budget_check(&self->failure))
        ld_fail(&self->failure, LD_LIMIT,
                "a regular expression takes too many steps; avoid a repeat inside a repeat");
    return found;
}

/* How many groups are set, the whole match included, or a PCRE2 error. */
static int search(evaluator *self, struct regex *regex, ld_span text, size_t from) {
    int found = PCRE2_ERROR_MATCHLIMIT;
    if (text.size <= QUICK_BYTES)
        found = (regex->is_machine_code ? pcre2_jit_match : pcre2_match)(
            regex->code, (PCRE2_SPTR)(text.size ? text.data : ""), text.size, from,
            PCRE2_NO_UTF_CHECK, regex->match, self->regexes->quick);
    return found >= PCRE2_ERROR_NOMATCH || self->failure.status
               ? found
               : search_watched(self, regex, text, from);
}

FUNCTION(apply_regex) {
    struct regex *regex = regex_for(self, call, arguments, 2);
    int found = regex ? search(self, regex, arguments->text, 0) : PCRE2_ERROR_NULL;
    return found >= PCRE2_ERROR_NOMATCH && give_truth(out, found >= 0);
}

static bool is_valid_replacement(ld_span text) {
    for (size_t i = 0; i < text.size; i++) {
        char mark = text.data[i];
        if (mark != '\\' && mark != '$')
            continue;
        char next = ++i < text.size ? text.data[i] : ' ';
        if (mark == '$' ? !g_ascii_isdigit(next) : next != '\\' && next != '$')
            return false;
    }
    return true;
}

static bool put_replacement(evaluator *self, const struct regex *regex, ld_span text,
                            ld_span replacement, size_t set_groups) {
    const size_t *ends = pcre2_get_ovector_pointer(regex->match);
    for (size_t i = 0; i < replacement.size; i++) {
        const char *at = replacement.data;
        if (regex->is_literal || at[i] != '$') {
            i += !regex->is_literal && at[i] == '\\';
            ld_buf_put_byte(&self->buffer, (uint8_t)at[i]);
            continue;
        }
        size_t group = (size_t)(at[++i] - '0');
        while (i + 1 < replacement.size && g_ascii_isdigit(at[i + 1]) &&
               group * 10 + (size_t)(at[i + 1] - '0') < pcre2_get_ovector_count(regex->match))
            group = group * 10 + (size_t)(at[++i] - '0');
        if (group < set_groups && ends[2 * group] < ends[2 * group + 1])
            ld_buf_put(&self->buffer, text.data + ends[2 * group],
                       ends[2 * group + 1] - ends[2 * group]);
        if (!evaluator_allows_text(self, self->buffer.size))
            return false;
    }
    return evaluator_allows_text(self, self->buffer.size) && ld_budget_spend(replacement.size + 10);
}

FUNCTION(apply_replace) {
    struct regex *regex = regex_for(self, call, arguments, 3);
    if (!regex || (!regex->is_literal && !is_valid_replacement(arguments[2].text)) ||
        search(self, regex, LD_SPAN(""), 0) != PCRE2_ERROR_NOMATCH)
        return false;
    ld_span text = arguments->text;
    const size_t *ends = pcre2_get_ovector_pointer(regex->match);
    size_t at = 0;
    int found;
    while ((found = search(self, regex, text, at)) > 0 && ends[0] >= at && ends[1] > ends[0]) {
        ld_buf_put(&self->buffer, text.data + at, ends[0] - at);
        at = ends[1];
        if (!put_replacement(self, regex, text, arguments[2].text, (size_t)found))
            break;
    }
    ld_buf_put_span(&self->buffer, ld_span_from(text, at));
    return give_like(out, arguments, take_buffer(self)) && found == PCRE2_ERROR_NOMATCH;
}
