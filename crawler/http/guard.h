/* Keeps requests away from loopback, private and other addresses that are not on the public web,
 * unless an allow list names them. */
#pragma once

#include "base/error.h"
#include "base/span.h"

#include <sys/socket.h>

/* IPv4 is held as ::ffff:a.b.c.d. */
typedef struct {
    uint8_t bytes[16];
} guard_address;

bool guard_address_parse(const char *text, guard_address *address);
bool guard_address_of(const struct sockaddr *socket_address, guard_address *address);

/* "loopback", "private" and so on; NULL for a public address. */
const char *guard_address_kind(const guard_address *address);

typedef struct guard_list guard_list;

/* From hosts, HOST:PORTs, addresses and CIDR ranges between spaces or commas; NULL is the empty
 * list. LD_USAGE names an entry that is none of these. */
guard_list *guard_list_new(const char *entries, ld_error *error);
void guard_list_free(guard_list *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(guard_list, guard_list_free)

/* Whether the list, which may be NULL, names the fetch URL's host or the address it led to. */
bool guard_list_allows(const guard_list *list, ld_span url, const guard_address *address);
