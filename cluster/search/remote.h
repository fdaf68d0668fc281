/* What the parts of the cluster's back end share. */
#pragma once

#include "base/table.h"
#include "cluster/backend.h"
#include "cluster/keys.h"
#include "cluster/layout.h"

/* Work, in the steps of query/backend.h. */
enum {
    REMOTE_WORK_CALL = 100000,
    REMOTE_WORK_ITEM = 100,
};

typedef struct remote_rows remote_rows;

typedef struct {
    backend base;
    cluster_caller caller;
    char *name_of_store;
    char *alias;
    cluster_state state;
    backend *documents; /* the other shelf, once it is asked for */
    ld_arena results;
    uint64_t work;
    ld_table known; /* a document's id to its known_row; see rows.c */
    ld_buf known_rows;
    size_t held_bytes;
    remote_rows *readers;
    ld_error failure; /* the first that a reader met */
} remote;

/* A search that gives a whole answer or none. It takes over the body. Only the `members` of the
 * reply, with commas between, cross the network. Shards agree on the rarity of words first if it
 * `is_scored`. */
json_t *remote_search(remote *self, json_t *body, const char *members, bool is_scored,
                      ld_error *error);
/* The same, unscored, for a reply that may be kept until the cluster is next fed. */
json_t *remote_look_up(remote *self, json_t *body, const char *members, ld_error *error);
bool remote_spend(remote *self, uint64_t work, ld_error *error);

/* The row of a hit whose last sort value is its id. A row that came with the hit is kept. */
backend_ref remote_ref_of_hit(remote *self, const json_t *hit);
/* It lasts until the back end is closed. */
ld_span remote_subject(remote *self, backend_ref row);
backend_rows *remote_new_rows(backend *base);
void remote_rows_init(remote *self);
void remote_rows_free(remote *self);

/* The first adds `aggs` to a search. The second takes its reply, and searches once more. */
void facets_ask(const backend_request *request, json_t *body);
bool facets_finish(remote *self, const backend_request *request, const json_t *reply,
                   backend_result *result, ld_error *error);

/* As `terms`, for any kind. */
bool remote_list(remote *self, dictionary_kind kind, ld_span prefix, backend_term_visitor *visit,
                 void *context, ld_error *error);

/* The calls of query/backend.h. */
bool remote_top(backend *base, const backend_request *request, backend_result *result,
                ld_error *error);
bool remote_each(backend *base, backend_match match, ld_span after, backend_row_visitor *visit,
                 void *context, ld_error *error);
bool remote_links(backend *base, const backend_links *links, backend_link_visitor *visit,
                  void *context, ld_error *error);
bool remote_link_counts(backend *base, ld_span object, backend_count_visitor *visit, void *context,
                        ld_error *error);
bool remote_terms(backend *base, backend_term_kind kind, ld_span prefix,
                  backend_term_visitor *visit, void *context, ld_error *error);
bool remote_terms_near(backend *base, backend_term_kind kind, ld_span word, size_t trusted,
                       unsigned mistakes, backend_count_visitor *visit, void *context,
                       ld_error *error);
bool remote_nodes_with_words(backend *base, const tree_word *words, size_t word_count,
                             backend_count_visitor *visit, void *context, ld_error *error);
bool remote_sums(backend *base, ld_span prefix, backend_sum_visitor *visit, void *context,
                 ld_error *error);
