/* Withholding as the command and the route offer it: reading what was asked for, doing or undoing
 * it, and reporting. */
#pragma once

#include "base/arena.h"
#include "base/json.h"
#include "base/settings.h"
#include "index/withheld.h"

typedef struct {
    const char *data;
    const ld_settings *settings;
    store *target;
    const atomic_bool *stop;
    /* As typed: IRIs, in angle brackets or not, and prefixed names. Each list ends with NULL, or is
     * NULL. */
    const char *const *records;
    const char *const *properties;
} withholding_request;

typedef struct {
    withheld_rule rule;
    int64_t since_us;
    uint64_t removed;   /* stored statements, by this request */
    GPtrArray *sources; /* that have had statements withheld */
    GPtrArray
        *remaining; /* some of the IRIs that go on from an added record's, and are still there */
} withholding_item;

/* Start it as {0}. */
typedef struct {
    ld_arena text;
    ld_buf items;             /* withholding_item */
    bool is_added, is_undone; /* a listing is neither */
    uint64_t restored;        /* sources that an undo read again from their kept bodies */
    GPtrArray *load_again;    /* and those that it could not */
    GPtrArray *reverted;      /* and those that it must not, since their bodies were turned down */
} withholding_report;

void withholding_report_clear(withholding_report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(withholding_report, withholding_report_clear)

/* How to open a store to add to its list. A list may come before any data, but a mistyped name
 * must not make a new store and leave the record where it is. */
static inline store_mode withholding_mode(const char *store_name) {
    return strcmp(store_name, "default") == 0 ? STORE_CREATE : STORE_READ;
}

typedef bool withholding_action(const withholding_request *request, withholding_report *report,
                                ld_error *error);
/* LD_USAGE if nothing is named, or something that is not an IRI. */
withholding_action withholding_add;
/* Likewise; and LD_NOT_FOUND, with nothing undone, if one of them is not withheld. Each source that
 * lost statements is marked incomplete until it has been read again. */
withholding_action withholding_undo;
bool withholding_list(store *target, withholding_report *report, ld_error *error);

/* "record" or "property". */
const char *withholding_kind_name(withheld_kind kind);
void withholding_json(const withholding_report *report, ld_json *json);
