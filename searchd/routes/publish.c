#include "searchd/publish/publish.h"
#include "searchd/rdf.h"

#define OUTCOMES(help, types, ...)                                                                 \
    (const http_outcome[]) {                                                                       \
        {200, (help), (types), NULL}, {304, "It still has the tag in If-None-Match.", NULL, NULL}, \
            __VA_ARGS__                                                                            \
    }

const http_route http_routes_publish[] = {
    {.method = "GET",
     .path = "/{path}",
     .summary = "Serve an IRI under [publish] base, as a page or as RDF",
     .parameters =
         (const http_parameter[]){
             {"path", HTTP_TEXT, .help = "The IRI's own path, with all its slashes."},
             {"format", HTTP_TEXT, .help = "An RDF syntax, in place of Accept."},
             {0}},
     .outcomes = OUTCOMES("The document.", "text/html" LD_RDF_SYNTAXES(LD_RDF_SPACED_TYPE),
                          {404, "A page that says so, for a browser.", "text/html", NULL}, {0}),
     .is_for_publication = true,
     .takes_over = publish_takes_over,
     .handle = publish_document},
    {.method = "GET",
     .path = "/sitemap.xml",
     .summary = "List the published documents",
     .parameters =
         (const http_parameter[]){
             {"list", HTTP_FLAG, .help = "Give one sitemap, and not the index of them."},
             {"from", HTTP_TEXT, .help = "Where that sitemap starts, as the index gives it."},
             {"to", HTTP_TEXT, .help = "Where the next one starts."},
             {0}},
     .outcomes = OUTCOMES("A sitemap index, or a sitemap.", "application/xml", {0}),
     .is_for_publication = true,
     .handle = publish_sitemap},
    {.method = "GET",
     .path = "/robots.txt",
     .summary = "Lead crawlers to the sitemap",
     .outcomes = OUTCOMES("Its rules.", "text/plain", {0}),
     .is_for_publication = true,
     .needs_no_store = true, /* a 501 would keep crawlers off the whole site */
     .handle = publish_robots},
    {.method = "GET",
     .path = "/.well-known/void",
     .summary = "Describe the published dataset",
     .outcomes = OUTCOMES("VoID.", HTTP_RDF_TYPES, {0}),
     .is_for_publication = true,
     .handle = publish_dataset},
    {.method = "GET",
     .path = "/dump",
     .summary = "Give every triple of a store",
     .parameters =
         (const http_parameter[]){
             {"format", HTTP_TEXT, .help = "An RDF syntax, in place of Accept."},
             {"rest", HTTP_FLAG, .help = "Give only what the published documents leave out."},
             {0}},
     .outcomes = OUTCOMES("N-Triples, unless another syntax is asked for.", HTTP_RDF_TYPES, {0}),
     .handle = publish_dump},
    {0},
};
