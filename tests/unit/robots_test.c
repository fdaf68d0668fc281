#include "crawler/sites/robots.h"

#define ANYONE "User-agent: *\n"

static void test_rules(void) {
    static const struct {
        const char *text, *path;
        bool allowed;
    } cases[] = {
        {"", "/a", true},
        {"Disallow: /\n" ANYONE, "/a", true},
        {ANYONE "Disallow:", "/a", true},
        {ANYONE "Disallow: /", "/robots.txt", true},
        {"\xef\xbb\xbfuser-AGENT : * # all\rdisallow:/a # no\r\n", "/ab", false},
        {ANYONE "Disallow: /a", "/A", true},
        {ANYONE "Disallow: /a\nAllow: /a/b", "/a/b/c", true},
        {ANYONE "Allow: /a\nDisallow: /a/b", "/a/b/c", false},
        {ANYONE "Disallow: /a\nAllow: /a", "/a", true},
        {ANYONE "Allow: /a\nDisallow: /a", "/a", true},
        {ANYONE "Disallow: /*.rdf$", "/a.rdf/b.rdf", false},
        {ANYONE "Disallow: /*.rdf$", "/a.rdf?x", true},
        {ANYONE "Disallow: /ab*b$", "/ab", true},
        {ANYONE "Disallow: *?x=*&y", "/a?x=1&y=2", false},
        {ANYONE "Disallow: /ü", "/%C3%BC", false},
        {ANYONE "Disallow: /%62%2f", "/b%2F", false},
        {ANYONE "Disallow: /a%2Fb", "/a/b", true},
        {ANYONE "Disallow: /a-%2A-%24", "/a-*-$", false},
        {ANYONE "Disallow: /\nUser-agent: LODESEEK/2\nDisallow:", "/a", true},
        {"User-agent: lodeseeker\nDisallow: /", "/a", true},
        {"User-agent: lodeseek\nSitemap: /s\n\nUser-agent: b\nDisallow: /", "/a", false},
        {"User-agent: lodeseek\nAllow: /b\n" ANYONE "Allow: /\nUser-agent: lodeseek\nDisallow: /a",
         "/a", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        robots_file file = robots_parse(ld_span_of(cases[i].text), "lodeseek");
        if (robots_allow(&file, ld_span_of(cases[i].path)) != cases[i].allowed)
            g_test_fail_printf("%s under %s", cases[i].path, cases[i].text);
        robots_free(&file);
    }
}

static void test_delay_and_sitemaps(void) {
    robots_file file = robots_parse(LD_SPAN("User-agent: a\nCrawl-delay: 9\n" ANYONE
                                            "Crawl-delay: 2.5\nUser-agent: b\nCrawl-delay: 30\n"
                                            "Sitemap: http://a.org/s.xml"),
                                    "lodeseek");
    g_assert_cmpint(file.delay_ms, ==, 2500);
    g_assert_cmpstr(ld_buf_text(&file.sitemaps), ==, "http://a.org/s.xml\n");
    robots_free(&file);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/robots/rules", test_rules);
    g_test_add_func("/robots/extensions", test_delay_and_sitemaps);
    return g_test_run();
}
