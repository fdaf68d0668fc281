#include "base/url.h"
#include "crawler/http/guard.h"

static void test_spellings(void) {
    static const char *const cases[][3] = {
        {" HTTP://Me:pw@Example.ORG:80#x ", "http://example.org/", "http://example.org/"},
        {"https://a.org:443/x/./y/../../z/..?q=../1", "https://a.org/?q=../1", NULL},
        {"https://a.org:80/a//b/.", "https://a.org:80/a//b/", NULL},
        {"http://a.org/Lübeck 1", "http://a.org/Lübeck%201", "http://a.org/L%C3%BCbeck%201"},
        {"http://a.org/%7e%2f%c3%bc", "http://a.org/%7e%2f%c3%bc", "http://a.org/~%2F%C3%BC"},
        {"http://a.org/5%", "http://a.org/5%", "http://a.org/5%25"},
        {"http://a.org/a\r\nb", "http://a.org/a%0D%0Ab", NULL},
        {"http://bücher.example/", "http://bücher.example/", "http://xn--bcher-kva.example/"},
        {"http://[::1]:8080?", "http://[::1]:8080/?", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = ld_url_source(cases[i][0], NULL);
        g_autofree char *fetch = ld_url_fetch(cases[i][0], NULL);
        g_autofree char *again = ld_url_fetch(fetch, NULL);
        g_assert_cmpstr(source, ==, cases[i][1]);
        g_assert_cmpstr(fetch, ==, cases[i][2] ? cases[i][2] : source);
        g_assert_cmpstr(again, ==, fetch);
    }
}

static void test_refusals(void) {
    static const char *const cases[] = {"",
                                        "a.org",
                                        "ftp://a.org/",
                                        "http://",
                                        "http://me:secret@a b/",
                                        "http://a.org:0/",
                                        "http://a.org:99999/",
                                        "http://a.org/\xff"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ld_error error;
        g_assert_null(ld_url_fetch(cases[i], &error));
        g_assert_cmpint(error.status, ==, LD_USAGE);
        g_assert_null(strstr(error.message, "secret"));
    }
}

static void test_references(void) {
    static const char *const cases[][2] = {
        {"", "http://a.org/b/c?q"},     {"#f", "http://a.org/b/c?q"},
        {"?r", "http://a.org/b/c?r"},   {"../../ü 1", "http://a.org/%C3%BC%201"},
        {"//B.org", "http://b.org/"},   {"d%2Fe", "http://a.org/b/d%2Fe"},
        {"mailto:someone@a.org", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *url = ld_url_resolve("http://a.org/b/c?q", cases[i][0]);
        g_assert_cmpstr(url, ==, cases[i][1]);
    }
}

static guard_address address_of(const char *text) {
    guard_address address;
    g_assert_true(guard_address_parse(text, &address));
    return address;
}

static void test_address_kinds(void) {
    static const char *const cases[][2] = {
        {"127.255.0.1", "loopback"},
        {"::1", "loopback"},
        {"::ffff:127.0.0.1", "loopback"},
        {"64:ff9b::7f00:1", "loopback"},
        {"2002:a00:1::", "private"},
        {"10.1.2.3", "private"},
        {"172.31.255.255", "private"},
        {"192.168.0.1", "private"},
        {"100.64.0.0", "private"},
        {"fd00::1", "private"},
        {"169.254.0.7", "link-local"},
        {"fe80::1", "link-local"},
        {"0.0.0.0", "reserved"},
        {"::", "reserved"},
        {"255.255.255.255", "reserved"},
        {"224.0.0.1", "multicast"},
        {"172.32.0.0", NULL},
        {"100.128.0.0", NULL},
        {"64:ff9b::b00:1", NULL},
        {"2a00::1", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        guard_address address = address_of(cases[i][0]);
        g_assert_cmpstr(guard_address_kind(&address), ==, cases[i][1]);
    }
}

static void test_allow_lists(void) {
    g_autoptr(guard_list) list =
        guard_list_new("10.8.0.0/13, fd00::/8 Wiki a.lan:80 *.corp.example [::1]:81", NULL);
    static const struct {
        const char *url, *address;
        bool allowed;
    } cases[] = {
        {"http://x/", "10.15.0.1", true},
        {"http://x/", "10.16.0.1", false},
        {"http://x/", "fd12::1", true},
        {"https://wiki:8443/", "10.0.0.1", true},
        {"http://mywiki/", "10.0.0.1", false},
        {"http://a.lan/", "10.0.0.1", true},
        {"https://a.lan/", "10.0.0.1", false},
        {"http://a.corp.example/", "10.0.0.1", true},
        {"http://xcorp.example/", "10.0.0.1", false},
        {"http://[::1]:81/", "::1", true},
        {"http://[::1]:82/", "::1", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        guard_address address = address_of(cases[i].address);
        g_assert_cmpint(guard_list_allows(list, ld_span_of(cases[i].url), &address), ==,
                        cases[i].allowed);
    }
    g_assert_null(guard_list_new("10.0.0.0/33", NULL));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/url/spellings", test_spellings);
    g_test_add_func("/url/refusals", test_refusals);
    g_test_add_func("/url/references", test_references);
    g_test_add_func("/guard/kinds", test_address_kinds);
    g_test_add_func("/guard/allow", test_allow_lists);
    return g_test_run();
}
