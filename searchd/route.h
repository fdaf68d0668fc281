/* What a route declares, and what its handler may call.
 *
 * searchd/routes/NAME.c defines `const http_route http_routes_NAME[]`, ended by {0}. That table
 * drives dispatch, access, the checking of parameters and /openapi.json. A handler runs on its
 * connection's own thread, so it may block. Unless its route needs a token, it runs within the
 * request's budget (base/budget.h), and if that stops, the reply is the budget's error, or the
 * handler is run again. */
#pragma once

#include "base/arena.h"
#include "base/json.h"
#include "base/settings.h"
#include "store/store.h"

typedef struct http_request http_request;

#define HTTP_JSON "application/json"
#define HTTP_PROBLEM "application/problem+json"

typedef enum {
    HTTP_TEXT,
    HTTP_COUNT, /* a whole number, 0 or more */
    HTTP_FLAG,
} http_kind;

typedef struct {
    const char *name; /* a {name} in the route's path is read from there */
    http_kind kind;
    bool required;
    bool takes_rest; /* at the start of a query it runs to the end, with any & and + in it */
    const char *help;
    const char *plural; /* if set, it may repeat, and this names it too: "urls" */
} http_parameter;

/* A shape describes JSON: string, integer, number, boolean, any, [SHAPE], {key:SHAPE other?:SHAPE}
 * or {*:SHAPE} for any keys. ? marks a key that may be absent, and A|B is either, as in
 * string|null. */
typedef struct {
    unsigned status;
    const char *help;
    const char *types; /* media types, between spaces; NULL for no body */
    const char *shape; /* of its HTTP_JSON body */
} http_outcome;

typedef enum {
    HTTP_FOR_READERS,    /* anyone, unless the store is private */
    HTTP_FOR_ANYONE,     /* it tells nothing about a store */
    HTTP_FOR_PUBLISHERS, /* any token that may refresh; the handler asks http_may_refresh */
    HTTP_FOR_OPERATOR,   /* the data folder's token */
} http_access;

typedef enum {
    HTTP_BODY_NONE,
    HTTP_BODY_PARAMETERS, /* a JSON object, a form, or text/uri-list for repeated `url` */
    HTTP_BODY_BYTES,      /* http_body, up to [server] max_request */
    HTTP_BODY_FILE,       /* http_body_file, up to [server] max_upload */
} http_body_kind;

typedef struct http_route http_route;
struct http_route {
    const char *method; /* GET answers HEAD too */
    const char *path;   /* "/jobs/{id}" */
    const char *summary;
    const char *details; /* what a caller needs beyond that, in whole sentences; or NULL */
    http_access access;
    const http_parameter *parameters; /* ended by {0}, or NULL; `store` is implied */
    /* Appends more http_parameter, once, for those that another folder declares. */
    void (*declare_parameters)(GArray *parameters);
    bool needs_no_store;     /* it works where searches go to a cluster */
    bool offers_basic;       /* a 401 asks for a password too, which some clients wait for */
    bool ignores_unknown;    /* undeclared parameters are no error */
    bool is_for_publication; /* its store is that of [publish], unless another is given */
    http_body_kind body;
    /* Those that the handler reads, between spaces; with HTTP_BODY_PARAMETERS, in place of a list
     * of URLs. */
    const char *body_types;
    const http_outcome *outcomes; /* ended by {0}; problem documents are implied */
    /* If set, `path` is only for show. It is asked about each GET, with a route that has that path
     * or NULL, and its handler reads http_target in place of parameters. */
    bool (*takes_over)(http_request *request, const http_route *rival);
    /* Replies and returns true, or fills the error, which becomes a problem document. */
    bool (*handle)(http_request *request, ld_error *error);
};

/* Every route, with its `parameters` complete and never NULL, then {0}. */
const http_route *http_routes(void);
/* The route that GET on this declared path takes. */
const http_route *http_reading_route(const char *path);
/* NULL if the route has none. */
const http_parameter *http_parameter_named(const http_route *route, const char *name);
/* As JSON Schema names it. */
const char *http_kind_type(http_kind kind);

/* Runs a GET route for readers within this request, with its token and budget, and with its store
 * unless the object of parameters names another. It appends the body, but leaves off a stream once
 * `out` holds over `most` bytes. The caller's reply stands even if the budget stopped the call. */
bool http_call(http_request *outer, const http_route *route, const json_t *parameters, size_t most,
               ld_buf *out, ld_error *error);

/* Reading the request. Everything is borrowed until its reply has been sent. Parameters are valid
 * UTF-8 of their declared kind; a repeated one ends with NULL. */
const char *http_text(const http_request *request, const char *name); /* NULL if absent */
const char *const *http_texts(http_request *request, const char *name);
/* A count or a flag. */
int64_t http_number(const http_request *request, const char *name, int64_t fallback);
const char *http_header(const http_request *request, const char *name); /* NULL if absent */
/* Exactly as sent, without the "?": it may hold any bytes but NUL. */
const char *http_query_string(const http_request *request);
/* The path and query, exactly as sent. */
const char *http_target(const http_request *request);
/* The body, with chunking and gzip undone. The file has no name, and is at its start. */
ld_span http_body(const http_request *request);
int http_body_file(const http_request *request);
/* The body's media type in lower case, without parameters; empty if none was given. */
const char *http_body_type(http_request *request);

/* The index of the media type, among those up to NULL, that Accept likes best; earlier ones win
 * ties. -1, with a 406 error, if it takes none. */
int http_negotiate(http_request *request, const char *const *types, ld_error *error);
/* The same, with no error. */
int http_preferred_type(http_request *request, const char *const *types);
bool http_accepts_gzip(http_request *request);
/* Where clients reach this service, with no final slash. Links in replies start with it. */
const char *http_base_url(http_request *request);

/* Whether it came from a command, and so has no headers. */
bool http_is_local(const http_request *request);
/* 403 for a page of another site, unless `cors` lists that. */
bool http_check_origin(http_request *request, ld_error *error);

const char *http_data_folder(const http_request *request);
const ld_settings *http_settings(const http_request *request);
/* [server] title, as plain text that is never empty. */
const char *http_site_title(const http_request *request);
/* Whether the client has left or the service is stopping; a handler that waits must ask often. */
bool http_is_abandoned(const http_request *request);
/* Set when the service is stopping. */
const atomic_bool *http_stop_flag(const http_request *request);
/* For what must last as long as the request. */
ld_arena *http_arena(http_request *request);
/* How long a query may take; 0 for no limit. */
int64_t http_deadline_us(const http_request *request);
/* For a request that turns out to be a change. Unless it has been stopped already, it never is from
 * now on, and its handler is not run again. */
bool http_leave_budget(http_request *request, ld_error *error);
const char *http_store_name(const http_request *request);
/* The request's store, opened for reading. */
store *http_store(http_request *request, ld_error *error);

/* Whether it bears the data folder's token. Other callers see sources only in redacted form. */
bool http_is_operator(const http_request *request);
/* The same, with the refusal that an HTTP_FOR_OPERATOR route gives. */
bool http_check_operator(http_request *request, ld_error *error);
bool http_may_read(const http_request *request, const char *name_of_store);
bool http_may_refresh(const http_request *request, const char *name_of_store, const char *url);

/* Replying. The status is 200 unless set. Call one of the next three, or none for no body. */
ld_buf *http_reply(http_request *request, const char *type);
ld_json *http_reply_json(http_request *request);
/* `next` appends a piece and says whether more follow. If it fails after the first piece, the
 * connection is cut, so that a client never takes part of an answer for the whole. `finish` frees
 * the context, whatever happens. */
typedef struct {
    bool (*next)(void *context, ld_buf *out, bool *more, ld_error *error);
    void (*finish)(void *context);
    void *context;
} http_stream;
void http_reply_stream(http_request *request, const char *type, http_stream stream);

/* Call one last. It tags the reply for caches, and makes it a 304 if the client has it already.
 * `version` is anything that changes whenever the body does; the second takes the body itself. */
void http_validate(http_request *request, ld_span version);
void http_validate_reply(http_request *request);

void http_set_status(http_request *request, unsigned status);
/* Copies both. Headers are dropped if the handler then fails. */
void http_add_header(http_request *request, const char *name, const char *value);
/* As ld_fail, for a status that no ld_status implies. */
bool http_refuse(http_request *request, unsigned status, ld_error *error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
