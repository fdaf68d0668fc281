/* What the files of this folder share. Routes see only searchd/route.h. */
#pragma once

#include "base/arena.h"
#include "base/budget.h"
#include "cluster/backend.h"
#include "query/context.h"
#include "searchd/http/pace.h"
#include "searchd/http/traffic.h"
#include "searchd/publication.h"

#include <microhttpd.h>
#include <zlib.h>

typedef struct http_grant http_grant;

typedef struct {
    const char *data;
    const ld_settings *settings;
    const atomic_bool *stop;
    char *url; /* of the listening socket */
    bool on_loopback;
    size_t max_connections;
    int64_t deadline_us; /* 0 for none */
    char *public_url;    /* these three are NULL if unset */
    char *public_host;
    char *public_path;
    char **cors;
    publication published;
    GPtrArray *grants;
    GHashTable *private_stores;
    http_pacer *pacer;
    http_traffic *traffic;
    query_context *queries;
    cluster *cluster; /* NULL unless searches go there */
} http_server;

typedef struct {
    const char *name;
    const char *value;
} http_pair;

typedef struct {
    ld_buf bytes;
    int file; /* -1 if none */
    uint64_t received;
    uint64_t size; /* once unpacked */
    uint64_t limit;
    z_stream *gzip;
    bool gzip_complete;
} http_upload;

struct http_request {
    http_server *server;
    struct MHD_Connection *connection;
    const char *target, *query;
    const char *method; /* NULL until the headers have arrived */
    const http_route *route;
    const http_grant **grants; /* those of its token */
    size_t grant_count;
    ld_budget budget;
    ld_arena arena;
    GArray *parameters; /* of http_pair */
    http_upload upload;
    store *store;
    bool failed; /* the reply will be `error` */
    ld_error error;

    unsigned status;
    unsigned problem_status; /* 0 if the error implies it */
    const char *allowed_methods;
    bool varies_by_accept, varies_by_encoding, varies_by_language;
    GArray *headers; /* of http_pair */
    const char *type;
    ld_buf reply;
    ld_json *json;
    http_stream stream;
    size_t stream_sent; /* bytes of `reply` */
    bool stream_has_more;
};

/* A copy that lasts as long as the request. */
static inline const char *http_keep(http_request *request, ld_span text) {
    return ld_arena_copy(&request->arena, text).data;
}

/* request.c. The connection is NULL for a command's request. */
http_request *http_request_new(http_server *server, struct MHD_Connection *connection);
void http_request_free(http_request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(http_request, http_request_free)
/* Runs its route's handler, and again if the budget asks for that. */
bool http_handle(http_request *request, ld_error *error);

/* inner.c: answers a command's request, with all the server's grants, and appends the reply. */
bool http_run_locally(http_server *server, const http_route *route, const char *name_of_store,
                      ld_span body, ld_buf *out, ld_error *error);

/* daemon.c: answers requests until MHD_stop_daemon. */
struct MHD_Daemon *http_daemon_start(http_server *server, int listener, ld_error *error);

/* router.c: sets the route and its path's parameters. OPTIONS gets no route, and no error. */
bool http_find_route(http_request *request, const char *path, ld_error *error);
/* Refuses a route that needs the data folder, where searches go to a cluster. */
bool http_check_cluster(http_request *request, ld_error *error);

/* parameters.c */
extern const http_parameter http_store_parameter;
bool http_add_parameter(http_request *request, ld_span name, ld_span value, ld_error *error);
bool http_read_query(http_request *request, ld_error *error);
bool http_check_required(const http_request *request, ld_error *error);

/* forms.c: adds the parameters of an HTTP_BODY_PARAMETERS body. */
bool http_read_form(http_request *request, ld_error *error);
/* Or the members of a JSON object. */
bool http_add_json(http_request *request, const json_t *object, ld_error *error);

/* upload.c */
bool http_upload_begin(http_request *request, ld_error *error);
bool http_upload_add(http_request *request, ld_span bytes, ld_error *error);
bool http_upload_end(http_request *request, ld_error *error);
void http_upload_free(http_upload *upload);

/* access.c. The token is checked before the body is read, and the store, which the body may name,
 * after. */
bool http_load_grants(http_server *server, ld_error *error);
/* In place of that, for a command: its one grant reads this store, and no token is known. */
void http_grant_reading(http_server *server, const char *name_of_store);
bool http_check_token(http_request *request, ld_error *error);
bool http_check_store(http_request *request, ld_error *error);
void http_add_challenges(http_request *request);

/* origin.c */
bool http_load_origins(http_server *server, ld_error *error);
bool http_is_loopback(const char *authority);
bool http_check_host(http_request *request, ld_error *error);
void http_add_cors(http_request *request);

/* reply.c */
unsigned http_problem_status(const http_request *request);
/* Messages from the store name its files, which only the operator may learn. */
void http_hide_folder(const http_request *request, ld_error *error);
void http_put_problem(const http_request *request, ld_buf *out);
/* Undoes what the handler did. */
void http_drop_reply(http_request *request);
enum MHD_Result http_send(http_request *request);
