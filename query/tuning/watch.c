#include "query/tuning/watch.h"

#include "base/budget.h"
#include "base/log.h"
#include "base/text.h"
#include "query/sets.h"
#include "query/syntax/syntax.h"
#include "store/store.h"

#include <math.h>
#include <sys/stat.h>

enum {
    SETTLE_US = 20000, /* longer than a tick of the clock that dates files */
    MOST_WAITS = 50,
    MOST_READINGS = 5,
    MOST_BOOSTS = 200,
    MOST_WEIGHT = 1000,
};

/* All zero for a file that is not there. */
typedef struct {
    int64_t inode, size, changed_us;
} file_stamp;

typedef struct {
    const char *path;
    file_stamp stamp;
} watched_file;

typedef struct {
    tuning shown;
    struct {
        tuning_rule *items;
        size_t count, capacity;
    } rules;
    struct {
        watched_file *items;
        size_t count, capacity;
    } files;
    size_t boosts;
    ld_arena memory;
} tuning_version;

struct tuning_watch {
    char *path; /* of the settings; NULL if they cannot be read twice */
    const ld_prefixes *prefixes;
    GMutex lock, reading;
    tuning_version *current;
};

static file_stamp stamp_of(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0)
        return (file_stamp){0};
    return (file_stamp){(int64_t)file.st_ino, file.st_size,
                        file.st_ctim.tv_sec * G_USEC_PER_SEC + file.st_ctim.tv_nsec / 1000};
}

static const char *kept(tuning_version *self, const char *text) {
    return text ? ld_arena_copy(&self->memory, ld_span_of(text)).data : NULL;
}

/* A file is left to settle before it is read. Otherwise half of what an editor saves could be taken
 * for all of it, and a second change within one tick would never be noticed. An editor empties or
 * moves a file first, and may then wait for the disk, so a file in use gets longer for that. */
static void watch_file(tuning_version *self, const char *path, bool is_in_use) {
    file_stamp stamp = stamp_of(path);
    for (int waits = 0; waits < MOST_WAITS; waits++) {
        int64_t age = stamp.inode ? llabs(g_get_real_time() - stamp.changed_us) : 0;
        bool is_emptied = is_in_use && !stamp.size && age < (int64_t)MOST_WAITS * SETTLE_US;
        if (!is_emptied && (!stamp.inode || age >= SETTLE_US))
            break;
        g_usleep(SETTLE_US);
        stamp = stamp_of(path);
    }
    *LIST_PUSH(&self->memory, &self->files) = (watched_file){kept(self, path), stamp};
}

static bool is_current(const tuning_version *self) {
    for (size_t i = 0; i < self->files.count; i++) {
        file_stamp now = stamp_of(self->files.items[i].path);
        if (memcmp(&now, &self->files.items[i].stamp, sizeof now) != 0)
            return false;
    }
    return true;
}

static void add_rule(tuning_version *self, tuning_rule rule) {
    *LIST_PUSH(&self->memory, &self->rules) = (tuning_rule){rule.kind,
                                                            kept(self, rule.store),
                                                            kept(self, rule.text),
                                                            kept(self, rule.origin),
                                                            rule.weight,
                                                            NULL};
}

static bool may_name_property(G_GNUC_UNUSED void *context, G_GNUC_UNUSED ld_span words) {
    return true;
}

/* Only the syntax can be checked here, since names mean something only in a store. */
static bool add_clauses(tuning_version *self, tuning_rule rule, const ld_prefixes *prefixes,
                        ld_error *error) {
    g_auto(ld_arena) memory = {0};
    ld_span clean;
    if (!syntax_clean(rule.text, &memory, &clean, error))
        return false;
    syntax_options options = {prefixes, may_name_property, NULL};
    const syntax_node *root = syntax_parse(clean, &options, &memory, error);
    if (!root)
        return false;
    if (root->kind == SYNTAX_AND && !root->first_child)
        return ld_fail(error, LD_USAGE, "expected a clause, such as (type:painting)");
    add_rule(self, rule);
    return true;
}

/* The ^ of the first weight. Inside a clause that sign turns a step round. */
static const char *find_weight(const char *text) {
    int depth = 0;
    bool is_quoted = false;
    for (const char *at = text; *at; at++) {
        is_quoted ^= *at == '"';
        depth += is_quoted ? 0 : (*at == '(') - (*at == ')');
        if (*at == '^' && !is_quoted && depth <= 0 && at > text && at[1] != '^' && at[-1] != '^')
            return at;
    }
    return NULL;
}

static bool add_boosts(tuning_version *self, tuning_rule rule, const ld_prefixes *prefixes,
                       ld_error *error) {
    for (const char *rest = rule.text; *rest; rest += strspn(rest, " \t,")) {
        const char *sign = find_weight(rest);
        char *end = NULL;
        double weight = sign ? g_ascii_strtod(sign + 1, &end) : 0;
        if (!sign || end == sign + 1 || (*end && !strchr(" \t,(", *end)) ||
            (*end == ',' && g_ascii_isdigit(end[1])))
            return ld_fail(error, LD_USAGE,
                           "expected clauses and then a weight, as in (type:painting)^2.5");
        if (!(fabs(weight) <= MOST_WEIGHT))
            return ld_fail(error, LD_USAGE, "expected a weight from -%d to %d", MOST_WEIGHT,
                           MOST_WEIGHT);
        if (++self->boosts > MOST_BOOSTS)
            return ld_fail(error, LD_USAGE, "there may be at most %d", MOST_BOOSTS);
        g_autofree char *clauses = g_strchomp(g_strndup(rest, (size_t)(sign - rest)));
        tuning_rule boost = rule;
        boost.text = clauses;
        boost.weight = (float)weight;
        if (!add_clauses(self, boost, prefixes, error))
            return false;
        rest = end;
    }
    return true;
}

static bool read_rules(tuning_version *self, const ld_settings *settings,
                       const ld_prefixes *prefixes, ld_error *error) {
    size_t count = 0;
    const ld_setting_line *lines = ld_settings_lines(settings, &count);
    for (const ld_setting_line *line = lines; count--; line++) {
        bool is_for_one = g_str_has_prefix(line->section, "query ");
        if (!is_for_one && strcmp(line->section, "query") != 0)
            continue;
        g_autofree char *origin =
            g_strdup_printf("The %s on line %u of the settings", line->key, line->number);
        tuning_rule rule = {TUNING_SYNONYMS,
                            is_for_one ? line->section + strlen("query ") : NULL,
                            line->value,
                            origin,
                            0,
                            NULL};
        ld_error cause;
        bool ok = !is_for_one || store_check_name(rule.store, &cause);
        if (ok && strcmp(line->key, "synonyms") == 0) {
            add_rule(self, rule);
        } else if (ok && strcmp(line->key, "boost") == 0) {
            rule.kind = TUNING_BOOST;
            ok = add_boosts(self, rule, prefixes, &cause);
        } else if (ok && strcmp(line->key, "exclude") == 0) {
            rule.kind = TUNING_EXCLUDE;
            ok = add_clauses(self, rule, prefixes, &cause);
        }
        if (!ok)
            return ld_fail(error, LD_USAGE, "%s, line %u: %s: %s", ld_settings_path(settings),
                           line->number, line->key, cause.message);
    }
    return true;
}

/* The message may quote a secret, and its path is no reader's business, so they get only the line.
 */
static void warn(tuning_version *self, const char *path, const ld_error *mistake) {
    ld_warn("%s; the last sound version stays in use", mistake->message);
    g_autofree char *name = g_path_get_basename(path);
    ld_span place = ld_span_of(mistake->message);
    bool has_line = ld_span_take(&place, ld_span_of(path)) && place.data[0] == ',';
    g_autofree char *note = g_strdup_printf(
        "%s%.*s has a mistake, which the log explains. The file's last sound version is in use.",
        name, has_line ? (int)strcspn(place.data, ":") : 0, place.data);
    self->shown.warning = ld_arena_copy(&self->memory, ld_span_of(note));
}

/* With no older version to fall back on, a mistake is an error. */
static bool read_synonyms(tuning_version *self, const tuning_version *older, ld_error *error) {
    for (size_t at = 0; at < self->rules.count; at++) {
        tuning_rule *rule = &self->rules.items[at];
        if (rule->kind != TUNING_SYNONYMS)
            continue;
        watch_file(self, rule->text, older != NULL);
        rule->synonyms = synonyms_read(rule->text, error);
        if (rule->synonyms)
            continue;
        if (!older)
            return false;
        warn(self, rule->text, error);
        for (size_t i = 0; i < older->rules.count && !rule->synonyms; i++)
            if (strcmp(older->rules.items[i].text, rule->text) == 0)
                rule->synonyms = synonyms_retain(older->rules.items[i].synonyms);
    }
    self->shown.rules = self->rules.items;
    self->shown.count = self->rules.count;
    return true;
}

static bool read_settings(tuning_version *self, const tuning_watch *watch, ld_error *error) {
    watch_file(self, watch->path, watch->current != NULL);
    g_autoptr(ld_settings) settings =
        ld_settings_load(self->files.items->stamp.inode ? watch->path : NULL, error);
    return settings && read_rules(self, settings, watch->prefixes, error);
}

tuning_watch *tuning_watch_new(const ld_settings *settings, const ld_prefixes *prefixes,
                               ld_error *error) {
    tuning_watch *watch = g_new0(tuning_watch, 1);
    g_mutex_init(&watch->lock);
    g_mutex_init(&watch->reading);
    const char *path = ld_settings_path(settings);
    struct stat file;
    watch->path = path && (stat(path, &file) != 0 || S_ISREG(file.st_mode)) ? g_strdup(path) : NULL;
    watch->prefixes = prefixes;
    tuning_version *first = g_atomic_rc_box_new0(tuning_version);
    bool ok = (watch->path ? read_settings(first, watch, error)
                           : read_rules(first, settings, prefixes, error)) &&
              read_synonyms(first, NULL, error);
    watch->current = first;
    if (!ok)
        g_clear_pointer(&watch, tuning_watch_free);
    return watch;
}

void tuning_watch_free(tuning_watch *watch) {
    tuning_release(&watch->current->shown);
    g_mutex_clear(&watch->lock);
    g_mutex_clear(&watch->reading);
    g_free(watch->path);
    g_free(watch);
}

static tuning_version *read_again(const tuning_watch *watch) {
    const tuning_version *older = watch->current;
    tuning_version *self = g_atomic_rc_box_new0(tuning_version);
    ld_error mistake;
    if (!watch->path || !read_settings(self, watch, &mistake)) {
        if (watch->path)
            warn(self, watch->path, &mistake);
        self->rules.count = 0;
        for (size_t i = 0; i < older->rules.count; i++)
            add_rule(self, older->rules.items[i]);
    }
    read_synonyms(self, older, &mistake);
    return self;
}

static tuning_version *current_of(tuning_watch *watch) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    return g_atomic_rc_box_acquire(watch->current);
}

const tuning *tuning_take(tuning_watch *watch) {
    tuning_version *seen = current_of(watch);
    if (is_current(seen))
        return &seen->shown;
    tuning_release(&seen->shown);
    /* A version outlives the request that happens to read it, so that request is not charged. */
    ld_budget *budget = ld_budget_enter(NULL);
    g_autoptr(GMutexLocker) reading = g_mutex_locker_new(&watch->reading);
    for (int readings = 0; readings < MOST_READINGS && !is_current(watch->current); readings++) {
        tuning_version *spare = read_again(watch);
        /* What changed while it was read may have been read in part. */
        if (is_current(spare)) {
            g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
            tuning_version *older = watch->current;
            watch->current = spare;
            spare = older;
        }
        tuning_release(&spare->shown);
    }
    ld_budget_enter(budget);
    return &current_of(watch)->shown;
}

static void clear_version(void *memory) {
    tuning_version *self = memory;
    ld_budget *budget = ld_budget_enter(NULL);
    for (size_t i = 0; i < self->rules.count; i++)
        synonyms_release(self->rules.items[i].synonyms);
    ld_arena_free(&self->memory);
    ld_budget_enter(budget);
}

void tuning_release(const tuning *version) {
    g_atomic_rc_box_release_full((void *)version, clear_version);
}
