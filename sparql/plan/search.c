/* lodeseek:search, and the patterns that go with it. A search runs while the query is planned, so
 * the planner knows how many matches it has, and they are then joined like VALUES. */
#include "base/text.h"
#include "sparql/plan/planner.h"

#include <math.h>

/* The properties of our namespace. Those before WORD_SEARCH bind a variable. */
typedef enum {
    WORD_SCORE,
    WORD_RANK,
    WORD_LABEL,
    WORD_DISTANCE,
    WORD_SEARCH,
    WORD_SORT,
    WORD_KIND,
    WORD_ABOUT,
    WORD_RELAX,
    NO_WORD
} search_word;

static const char *const word_names[] = {"score", "rank", "label", "distance", "search",
                                         "sort",  "kind", "about", "relax"};

static search_word word_of(const pattern *one) {
    if (!one || one->kind != PATTERN_TRIPLE || one->places[PREDICATE].kind != NODE_TERM)
        return NO_WORD;
    ld_span name = one->places[PREDICATE].term.text;
    search_word word = ld_span_take(&name, LD_SPAN(SPARQL_NAMESPACE)) ? 0 : NO_WORD;
    while (word < NO_WORD && !ld_span_equal(name, ld_span_of(word_names[word])))
        word++;
    return word;
}

bool is_search_triple(const pattern *one) {
    return word_of(one) != NO_WORD;
}

typedef struct {
    planner *planner;
    const pattern_node *objects[NO_WORD]; /* NULL for a word that is not used */
    term_id query;                        /* if a variable stands for it */
    int64_t rank;
    ld_buf cells;
} search_plan;

static term_id id_of_double(execution *run, double number) {
    operand value;
    give_floating(&value, TYPE_DOUBLE, number);
    evaluator_move_to(&run->values, 0);
    return operand_id(&run->values, &value, NULL);
}

static void add_match_row(void *sink, const sparql_match *match) {
    search_plan *self = sink;
    execution *run = self->planner->run;
    self->rank++;
    if (self->objects[WORD_DISTANCE] && isnan(match->km))
        return;
    ld_buf_put_u64(&self->cells, id_of_term(&run->ids, &(ld_term){.text = match->subject}, NULL));
    if (self->objects[WORD_SCORE])
        ld_buf_put_u64(&self->cells, id_of_double(run, match->score));
    if (self->objects[WORD_RANK])
        ld_buf_put_u64(&self->cells, id_of_integer(self->rank));
    if (self->objects[WORD_LABEL])
        ld_buf_put_u64(&self->cells,
                       id_of_term(&run->ids, &(ld_term){match->label, LD_SPAN(""), true}, NULL));
    if (self->objects[WORD_DISTANCE])
        ld_buf_put_u64(&self->cells, id_of_double(run, match->km));
    if (self->query)
        ld_buf_put_u64(&self->cells, self->query);
}

static ld_span text_of(const search_plan *self, search_word word) {
    return self->objects[word] ? self->objects[word]->term.text : LD_SPAN("");
}

static void run_search(search_plan *self, ld_span query, ld_buf *read_as) {
    sparql_search asked = {query,
                           text_of(self, WORD_SORT),
                           text_of(self, WORD_KIND),
                           text_of(self, WORD_ABOUT),
                           !ld_span_equal(text_of(self, WORD_RELAX), LD_SPAN("false")),
                           self->objects[WORD_LABEL] != NULL,
                           self->objects[WORD_DISTANCE] != NULL};
    planner *owner = self->planner;
    const sparql_options *options = owner->options;
    self->rank = 0;
    if (!options->search)
        planner_fail(owner, LD_USAGE, "lodeseek:search cannot be used here");
    else if (!owner->failed)
        owner->failed =
            !options->search(options->context, &asked, add_match_row, self, read_as, owner->error);
}

static bool is_literal(const pattern_node *node) {
    return node->kind == NODE_TERM && node->term.is_literal;
}

/* Runs it once for each text that a VALUES gives the variable. False if it leaves one open. */
static bool run_listed_searches(search_plan *self, const pattern *values, variable name) {
    if (!values || values->kind != PATTERN_VALUES || !variables_have(&values->certain, name))
        return false;
    g_auto(id_set) searched = {.width = 1};
    g_auto(ld_buf) read_as = {0};
    size_t width = values->values.width;
    for (size_t i = 0; i < width * values->values.height && !self->planner->failed; i++) {
        const pattern_node *cell = &values->values.cells[i];
        if (values->values.variables[i % width] != name || !is_literal(cell))
            continue;
        self->query = id_of_constant(&self->planner->run->ids, &cell->term);
        if (id_set_add_new(&searched, &self->query))
            run_search(self, cell->term.text, &read_as);
    }
    return true;
}

static bool suits(search_word word, const pattern_node *object, const variable_set *taken) {
    if (object->kind == NODE_VARIABLE)
        return word <= WORD_SEARCH && !variables_have(taken, object->number);
    if (word == WORD_ABOUT)
        return object->kind == NODE_TERM;
    return word >= WORD_SEARCH && is_literal(object) &&
           (word != WORD_RELAX || ld_span_equal(object->term.text, LD_SPAN("true")) ||
            ld_span_equal(object->term.text, LD_SPAN("false")));
}

/* Takes this search, and the other patterns about its subject, out of the members. */
static void take_words(search_plan *self, member *search, member *members, size_t count) {
    variable subject = search->source->places[SUBJECT].number;
    variable_set taken = one_variable(subject);
    for (member *each = members; each < members + count; each++) {
        search_word word = word_of(each->source);
        const pattern_node *places = word == NO_WORD ? NULL : each->source->places;
        if (!places || self->objects[word] || (word == WORD_SEARCH && each != search) ||
            places[SUBJECT].kind != NODE_VARIABLE || places[SUBJECT].number != subject ||
            !suits(word, &places[OBJECT], &taken))
            continue;
        node_variables(self->objects[word] = &places[OBJECT], &taken);
        each->source = NULL;
    }
}

static void plan_search(planner *owner, member *search, member *members, size_t count) {
    search_plan self = {.planner = owner};
    const pattern *origin = search->source;
    take_words(&self, search, members, count);
    const pattern_node *query = self.objects[WORD_SEARCH];
    if (!query)
        return;
    g_auto(ld_buf) read_as = {0};
    bool has_run = is_literal(query);
    if (has_run)
        run_search(&self, query->term.text, &read_as);
    for (size_t i = 0; !has_run && i < count; i++)
        has_run = run_listed_searches(&self, members[i].source, query->number);
    variable *variables = PLAN_NEW(owner, variable, NO_WORD);
    size_t width = 0;
    variables[width++] = origin->places[SUBJECT].number;
    for (search_word word = 0; word <= WORD_SEARCH; word++)
        if (self.objects[word] && self.objects[word]->kind == NODE_VARIABLE)
            variables[width++] = self.objects[word]->number;
    ld_arena *arena = &owner->run->arena;
    id_table *table = PLAN_NEW(owner, id_table, 1);
    *table = (id_table){variables, (term_id *)ld_arena_copy(arena, ld_buf_span(&self.cells)).data,
                        width,     LD_BUF_COUNT(&self.cells, term_id) / width,
                        origin,    ld_arena_copy(arena, ld_buf_span(&read_as))};
    ld_buf_free(&self.cells);
    *search = has_run ? member_of_table(table) : (member){.source = origin};
}

/* Elsewhere these run code. Here they would be ordinary patterns, and silently match nothing. */
static void refuse_foreign_property(planner *self, const pattern *one) {
    static const struct {
        const char *start, *advice;
    } foreign[] = {
        {"http://jena.apache.org/text#", "write ?variable lodeseek:search \"words\""},
        {"http://www.bigdata.com/rdf/search#", "write ?variable lodeseek:search \"words\""},
        {"bif:", "write ?variable lodeseek:search \"words\""},
        {"http://jena.apache.org/spatial#", "write ?variable lodeseek:search \"(near:Rome)\""},
        {"http://jena.apache.org/ARQ/", "write it with standard paths and functions"},
        {SPARQL_NAMESPACE,
         "there are search, score, rank, label, distance, sort, kind, about and relax"}};
    if (!one || one->kind != PATTERN_TRIPLE || one->places[PREDICATE].kind != NODE_TERM)
        return;
    const ld_term *property = &one->places[PREDICATE].term;
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++) {
        if (!ld_span_starts(property->text, ld_span_of(foreign[i].start)))
            continue;
        term_id terms[PLACE_COUNT] = {[PREDICATE] = id_of_constant(&self->run->ids, property)};
        if (scan_estimate_of(self->run->source, terms).count == 0)
            planner_fail(self, LD_USAGE, "<%.*s> has no special meaning here; %s",
                         LD_SPAN_ARGS(property->text), foreign[i].advice);
    }
}

static void refuse_stray(planner *self, search_word word) {
    if (word == WORD_SEARCH)
        planner_fail(self, LD_USAGE,
                     "write a search as ?variable lodeseek:search \"words\", or give the words by "
                     "a VALUES in the same group");
    else
        planner_fail(self, LD_USAGE,
                     "lodeseek:%s needs %s, once, beside a lodeseek:search of the same subject",
                     word_names[word],
                     word < WORD_SEARCH   ? "a variable of its own"
                     : word == WORD_ABOUT ? "an IRI"
                     : word == WORD_RELAX ? "true or false"
                                          : "a text");
}

size_t plan_searches(planner *self, member *members, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (word_of(members[i].source) == WORD_SEARCH &&
            members[i].source->places[SUBJECT].kind == NODE_VARIABLE)
            plan_search(self, &members[i], members, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_search_triple(members[i].source))
            refuse_stray(self, word_of(members[i].source));
        refuse_foreign_property(self, members[i].source);
        if (members[i].source || members[i].table)
            members[kept++] = members[i];
    }
    return kept;
}
