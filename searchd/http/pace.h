/* Cuts off clients that send too slowly. The server library times only silence, which a client
 * that drips a byte now and then would never reach. */
#pragma once

#include "base/span.h"

typedef struct http_pacer http_pacer;
typedef struct http_client http_client;

http_pacer *http_pacer_new(int64_t timeout_ms);
void http_pacer_free(http_pacer *pacer);
/* Disconnects the clients that are overdue. */
void http_pacer_sweep(http_pacer *pacer);
size_t http_pacer_count(http_pacer *pacer);

/* Remove a client before its socket is closed. */
http_client *http_client_add(http_pacer *pacer, int socket);
void http_client_remove(http_client *client);

/* The phases of a connection. Only while it is being answered does a client have no deadline. */
void http_client_idle(http_client *client);
void http_client_sending(http_client *client);
void http_client_answering(http_client *client);
/* Body bytes earn it more time. */
void http_client_progress(http_client *client, size_t bytes);
/* Its request is refused, but the library cannot reply in mid-body: if the body does not end
 * shortly, the sweep sends this problem document itself. */
void http_client_refused(http_client *client, unsigned status, ld_span problem);
/* Sends that document now, and hangs up. */
void http_client_cut_off(http_client *client);
