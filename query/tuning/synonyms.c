#include "query/tuning/synonyms.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "index/analysis.h"
#include "query/sets.h"

typedef struct {
    const synonym_rule *first;
    synonym_rule *last;
    size_t alternatives;
} rule_list;

struct synonym_table {
    ld_table rules; /* of rule_list, by stems */
    ld_arena memory;
};

typedef struct {
    synonym_entry *items;
    size_t count, capacity;
} entry_list;

typedef struct {
    synonym_table *table;
    analysis_words split;
    ld_buf text, words, stems; /* of the entry being read */
} line_reader;

/* An entry of signs alone, as in "&, and", can be neither typed nor found, so it is passed over. */
static bool end_entry(line_reader *self, entry_list *entries, ld_error *error) {
    ld_arena *memory = &self->table->memory;
    ld_span text = ld_span_trim(ld_buf_span(&self->text));
    analysis_split(text, &self->split);
    self->text.size = self->words.size = self->stems.size = 0;
    size_t count = 0;
    for (size_t i = 0; i < self->split.count; i++) {
        if (self->split.words[i].is_extra)
            continue;
        ld_span word = analysis_word_text(&self->split, i), stem = analysis_stem(word);
        ld_buf_printf(&self->words, "%.*s ", LD_SPAN_ARGS(word));
        ld_buf_printf(&self->stems, "%.*s ", LD_SPAN_ARGS(stem));
        count++;
    }
    if (count > SYNONYM_MAX_WORDS)
        return ld_fail(error, LD_USAGE, "an entry has more than the limit of %d words",
                       SYNONYM_MAX_WORDS);
    if (count)
        *LIST_PUSH(memory, entries) = (synonym_entry){
            ld_arena_copy(memory, text), ld_arena_copy(memory, ld_buf_span(&self->words)),
            ld_arena_copy(memory, ld_buf_span(&self->stems))};
    return true;
}

static bool add_rules(synonym_table *table, entry_list from, entry_list to, ld_error *error) {
    for (size_t i = 0; i < from.count; i++) {
        rule_list *rules = ld_table_add(&table->rules, from.items[i].stems);
        synonym_rule *rule = LD_ARENA_NEW(&table->memory, synonym_rule, 1);
        *rule = (synonym_rule){&from.items[i], to.items, to.count, NULL};
        /* Entries of one line may differ only in their endings. */
        bool is_repeat = rules->last && rules->last->to == to.items;
        if (is_repeat && from.items == to.items)
            continue;
        *(rules->last ? &rules->last->next : &rules->first) = rule;
        rules->last = rule;
        rules->alternatives += is_repeat ? 1 : to.count;
        if (rules->alternatives > SYNONYM_MAX_ALTERNATIVES)
            return ld_fail(error, LD_USAGE, "\"%s\" has more than the limit of %d synonyms",
                           from.items[i].text.data, SYNONYM_MAX_ALTERNATIVES);
    }
    return true;
}

/* Solr would take such a line for one entry, and do nothing with it. */
static bool check_signs(ld_span line, bool is_one_entry, ld_error *error) {
    static const char *const arrows[] = {"->", "→", "⇒", "= >", "<="};
    static const char *const separators[] = {";", "\t", "|", "="};
    for (size_t i = 0; i < G_N_ELEMENTS(arrows); i++)
        if (g_strstr_len(line.data, (gssize)line.size, arrows[i]))
            return ld_fail(error, LD_USAGE, "expected => in place of %s", arrows[i]);
    for (size_t i = 0; is_one_entry && i < G_N_ELEMENTS(separators); i++)
        if (g_strstr_len(line.data, (gssize)line.size, separators[i]))
            return ld_fail(error, LD_USAGE, "expected a comma or => between entries, not %s",
                           *separators[i] == '\t' ? "a tab" : separators[i]);
    return true;
}

static bool take_comma(ld_span *rest) {
    return ld_span_take(rest, LD_SPAN(",")) || ld_span_take(rest, LD_SPAN("，")) ||
           ld_span_take(rest, LD_SPAN("、")) || ld_span_take(rest, LD_SPAN("،"));
}

/* The # of C# starts no comment. */
static ld_span without_comment(ld_span line) {
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] == '#' && (!i || g_ascii_isspace(line.data[i - 1])))
            line.size = i;
    return ld_span_trim(line);
}

static bool read_line(line_reader *self, ld_span line, ld_error *error) {
    entry_list sides[2] = {0}, *side = sides;
    for (ld_span rest = line; rest.size;) {
        bool is_arrow = ld_span_take(&rest, LD_SPAN("=>"));
        if (is_arrow && side > sides)
            return ld_fail(error, LD_USAGE, "a line may have only one =>");
        if (is_arrow || take_comma(&rest)) {
            if (!end_entry(self, side, error))
                return false;
            side += is_arrow;
            continue;
        }
        if (rest.size > 1)
            ld_span_take(&rest, LD_SPAN("\\"));
        ld_buf_put_byte(&self->text, (uint8_t)rest.data[0]);
        rest = ld_span_from(rest, 1);
    }
    if (!end_entry(self, side, error))
        return false;
    if (side > sides && (!side->count || ld_span_starts(line, LD_SPAN("=>"))))
        return ld_fail(error, LD_USAGE, "expected words on both sides of =>");
    return check_signs(line, side == sides && side->count == 1, error) &&
           add_rules(self->table, sides[0], *side, error);
}

synonym_table *synonyms_read(const char *path, ld_error *error) {
    g_auto(GStrv) lines = ld_read_lines(path, error);
    if (!lines)
        return NULL;
    line_reader self = {.table = g_atomic_rc_box_new0(synonym_table)};
    self.table->rules = LD_TABLE_OF(rule_list);
    for (size_t i = 0; self.table && lines[i]; i++) {
        ld_error cause;
        if (read_line(&self, without_comment(ld_span_of(lines[i])), &cause))
            continue;
        ld_fail(error, LD_USAGE, "%s, line %zu: %s", path, i + 1, cause.message);
        g_clear_pointer(&self.table, synonyms_release);
    }
    analysis_words_free(&self.split);
    ld_buf_free(&self.text);
    ld_buf_free(&self.words);
    ld_buf_free(&self.stems);
    return self.table;
}

synonym_table *synonyms_retain(synonym_table *table) {
    return table ? g_atomic_rc_box_acquire(table) : NULL;
}

static void clear_table(void *memory) {
    synonym_table *table = memory;
    ld_table_free(&table->rules);
    ld_arena_free(&table->memory);
}

void synonyms_release(synonym_table *table) {
    if (table)
        g_atomic_rc_box_release_full(table, clear_table);
}

const synonym_rule *synonyms_find(const synonym_table *table, ld_span stems) {
    const rule_list *rules = ld_table_find(&table->rules, stems);
    return rules ? rules->first : NULL;
}
