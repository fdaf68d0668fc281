#include "crawler/http/guard.h"

#include "base/url.h"

#include <arpa/inet.h>

enum {
    V4_OFFSET = 12
};

typedef struct {
    guard_address start;
    unsigned bits;
} address_range;

#define V4(a, b, c, bits)                                                                          \
    { {{[10] = 0xff, 0xff, a, b, c}}, 96 + (bits) }

/* The first range that holds an address decides. */
static const struct {
    address_range range;
    const char *kind;
} kinds[] = {
    {V4(0, 0, 0, 8), "reserved"},
    {V4(10, 0, 0, 8), "private"},
    {V4(100, 64, 0, 10), "private"},
    {V4(127, 0, 0, 8), "loopback"},
    {V4(169, 254, 0, 16), "link-local"},
    {V4(172, 16, 0, 12), "private"},
    {V4(192, 0, 0, 24), "reserved"},
    {V4(192, 0, 2, 24), "reserved"},
    {V4(192, 168, 0, 16), "private"},
    {V4(198, 18, 0, 15), "reserved"},
    {V4(198, 51, 100, 24), "reserved"},
    {V4(203, 0, 113, 24), "reserved"},
    {V4(224, 0, 0, 4), "multicast"},
    {V4(240, 0, 0, 4), "reserved"},
    {V4(0, 0, 0, 0), NULL},
    {{{{[15] = 1}}, 128}, "loopback"},
    {{{{0xfc}}, 7}, "private"},
    {{{{0xfe, 0x80}}, 10}, "link-local"},
    {{{{0xff}}, 8}, "multicast"},
    {{{{0x20, 0x01}}, 32}, "reserved"}, /* Teredo */
    {{{{0x20, 0x01, 0x0d, 0xb8}}, 32}, "reserved"},
    {{{{0x20}}, 3}, NULL},
};

static const address_range nat64 = {{{0x00, 0x64, 0xff, 0x9b}}, 96};
static const address_range six_to_four = {{{0x20, 0x02}}, 16};

struct guard_list {
    GPtrArray *hosts;
    GArray *ranges;
};

static bool range_holds(const address_range *range, const guard_address *address) {
    unsigned whole = range->bits / 8, rest = range->bits % 8;
    return memcmp(range->start.bytes, address->bytes, whole) == 0 &&
           (!rest || (range->start.bytes[whole] ^ address->bytes[whole]) >> (8 - rest) == 0);
}

static guard_address from_v4(const void *bytes) {
    guard_address address = {{[10] = 0xff, 0xff}};
    memcpy(address.bytes + V4_OFFSET, bytes, 4);
    return address;
}

bool guard_address_parse(const char *text, guard_address *address) {
    struct in_addr v4;
    if (inet_pton(AF_INET, text, &v4) != 1)
        return inet_pton(AF_INET6, text, address->bytes) == 1;
    *address = from_v4(&v4);
    return true;
}

bool guard_address_of(const struct sockaddr *socket_address, guard_address *address) {
    if (socket_address->sa_family == AF_INET)
        *address = from_v4(&((const struct sockaddr_in *)socket_address)->sin_addr);
    else if (socket_address->sa_family == AF_INET6)
        memcpy(address->bytes, &((const struct sockaddr_in6 *)socket_address)->sin6_addr, 16);
    else
        return false;
    return true;
}

const char *guard_address_kind(const guard_address *address) {
    guard_address real = range_holds(&nat64, address)         ? from_v4(address->bytes + V4_OFFSET)
                         : range_holds(&six_to_four, address) ? from_v4(address->bytes + 2)
                                                              : *address;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (range_holds(&kinds[i].range, &real))
            return kinds[i].kind;
    return "reserved";
}

static bool parse_range(const char *text, address_range *range) {
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    unsigned width = strchr(text, ':') ? 128 : 32;
    guint64 bits = width;
    if (!guard_address_parse(parts[0], &range->start) ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, width, &bits, NULL)))
        return false;
    range->bits = 128 - width + (unsigned)bits;
    return true;
}

static bool add_entry(guard_list *list, const char *entry) {
    address_range range;
    if (parse_range(entry, &range)) {
        g_array_append_val(list->ranges, range);
        return true;
    }
    char *host = ld_url_host_pattern(entry);
    g_ptr_array_add(list->hosts, host);
    return host != NULL;
}

guard_list *guard_list_new(const char *entries, ld_error *error) {
    g_autoptr(guard_list) list = g_new(guard_list, 1);
    list->hosts = g_ptr_array_new_with_free_func(g_free);
    list->ranges = g_array_new(false, false, sizeof(address_range));
    g_auto(GStrv) words = g_strsplit_set(entries ? entries : "", " ,", -1);
    for (char **word = words; *word; word++) {
        if (**word && !add_entry(list, *word)) {
            ld_fail(error, LD_USAGE,
                    "cannot allow \"%s\": expected a host, HOST:PORT or CIDR range", *word);
            return NULL;
        }
    }
    return g_steal_pointer(&list);
}

void guard_list_free(guard_list *list) {
    if (!list)
        return;
    g_ptr_array_unref(list->hosts);
    g_array_unref(list->ranges);
    g_free(list);
}

bool guard_list_allows(const guard_list *list, ld_span url, const guard_address *address) {
    for (guint i = 0; list && i < list->ranges->len; i++)
        if (range_holds(&g_array_index(list->ranges, address_range, i), address))
            return true;
    for (guint i = 0; list && i < list->hosts->len; i++)
        if (ld_url_is_on(url, ld_span_of(list->hosts->pdata[i])))
            return true;
    return false;
}
