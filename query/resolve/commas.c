/* A literal is indexed by what it means alone, so "12,5" is 12.5 and "1,500" is 1500. The other
 * values of its property may show that to be wrong. The rows for which they do are listed once for
 * each snapshot, and are then read instead of being looked up. */
#include "query/measures.h"
#include "query/resolve/resolve.h"

enum {
    /* One slip such as "12,50" must not change the meaning of a column of thousands. */
    MOST_DOUBTFUL_PER_COMMA = 9
};

/* The rows with a value that has this sign, if it is one that is marked. */
static const tree_node *with_sign(session *access, tree_set properties, value_sign sign) {
    const tree_node *any = NULL;
    for (size_t i = 0; i < properties.count; i++) {
        measure_scope scope = {properties.items[i], ROW_STATED};
        if (!measure_slots(access, MEASURE_SIGN, scope))
            continue;
        const tree_node *marked = measure_between(access, MEASURE_SIGN, 0, scope, sign, sign);
        any = any ? SESSION_COMBINE(access, TREE_OR, any, marked) : marked;
    }
    return any;
}

static bool count_sign(void *context, const backend_value *value) {
    size_t *counts = context;
    if (value->object.is_literal && !value->is_copied)
        counts[value_sign_of(&value->object)]++;
    return !counts[VALUE_SIGN_POINT];
}

static value_style judge_style(session *access, tree_set properties) {
    if (session_any(access, (backend_match){with_sign(access, properties, VALUE_SIGN_LIST), 0}))
        return VALUE_STYLE_LISTS;
    size_t counts[VALUE_SIGN_COUNT] = {0};
    session_values(access, tree_new(access->arena, TREE_ALL), properties, count_sign, counts);
    return !counts[VALUE_SIGN_POINT] &&
                   counts[VALUE_SIGN_EITHER] <= counts[VALUE_SIGN_COMMA] * MOST_DOUBTFUL_PER_COMMA
               ? VALUE_STYLE_COMMAS
               : VALUE_STYLE_PLAIN;
}

static bool is_misread(const void *style, const ld_term *literal) {
    double alone = 0, styled = 0;
    value_line line = value_of_literal(literal, &alone);
    return value_in_style(literal, *(const value_style *)style, &styled) != line || styled != alone;
}

number_style style_of_numbers(session *access, tree_set properties) {
    const tree_node *commas = with_sign(access, properties, VALUE_SIGN_COMMA);
    if (!commas)
        return (number_style){.style = VALUE_STYLE_PLAIN};
    g_auto(ld_buf) key = {0};
    for (size_t i = 0; i < properties.count; i++)
        ld_buf_put_sized(&key, properties.items[i]);
    cache_value known = {0};
    if (!session_recall(access, CACHED_NUMBER_STYLE, ld_buf_span(&key), &known)) {
        value_style style = session_any(access, (backend_match){commas, 0})
                                ? judge_style(access, properties)
                                : VALUE_STYLE_PLAIN;
        size_t nodes = access->nodes;
        if (style != VALUE_STYLE_PLAIN)
            known.items = rows_with_literal(access, tree_new(access->arena, TREE_ALL), properties,
                                            is_misread, &style);
        access->nodes = nodes;
        known.number = known.items.count ? style : VALUE_STYLE_PLAIN;
        known = session_remember(access, CACHED_NUMBER_STYLE, ld_buf_span(&key), known);
    }
    return (number_style){(value_style)known.number, known.items};
}

bool back_end_can_order(session *access, const property_path *path) {
    return !path ||
           (path_is_direct(path) && !style_of_numbers(access, path->properties).misread.count);
}

typedef struct {
    tree_range range;
    value_style style;
} styled_range;

static bool is_in_range(const void *context, const ld_term *literal) {
    const styled_range *wanted = context;
    return literal_is_in_range(literal, wanted->style, wanted->range);
}

bool literal_is_in_range(const ld_term *literal, value_style style, tree_range range) {
    double value = 0;
    return value_in_style(literal, style, &value) == range.line &&
           (range.line == VALUE_NONE || (value >= range.low && value <= range.high));
}

const tree_node *range_in_style(session *access, const tree_node *indexed, tree_set properties,
                                tree_range range) {
    number_style style = style_of_numbers(access, properties);
    if (!style.misread.count || range.line == VALUE_TIME)
        return indexed;
    const tree_node *misread = session_these(access, style.misread);
    tree_set inside = rows_with_literal(access, misread, properties, is_in_range,
                                        &(styled_range){range, style.style});
    return SESSION_COMBINE(
        access, TREE_OR, session_these(access, inside),
        SESSION_COMBINE(access, TREE_AND, indexed, session_not(access, misread)));
}
