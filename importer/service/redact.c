#include "importer/service/redact.h"

#include "importer/service/record.h"
#include "importer/service/reports.h"

static bool is_file(ld_span url) {
    return url.size >= 5 && g_ascii_strncasecmp(url.data, "file:", 5) == 0;
}

static bool only_crawled(catalog_txn *txn, ld_span url) {
    g_autofree char *source = ld_span_dup(url);
    g_auto(source_record) record = {0};
    return txn && record_get(txn, source, &record) && record.crawled && !record.url;
}

ld_span report_public_source(catalog_txn *txn, ld_span url, ld_buf *scratch) {
    if (is_file(url)) {
        const char *slash = memrchr(url.data, '/', url.size);
        if (!slash)
            return url;
        scratch->size = 0;
        ld_buf_put_text(scratch, "file://");
        ld_buf_put_span(scratch, ld_span_from(url, (size_t)(slash - url.data)));
        return ld_buf_span(scratch);
    }
    const char *query = url.size ? memchr(url.data, '?', url.size) : NULL;
    return !query || only_crawled(txn, url) ? url : (ld_span){url.data, (size_t)(query - url.data)};
}

char *redact_message(const char *message, const char *source) {
    if (!message || is_file(ld_span_of(source)))
        return NULL;
    g_auto(GStrv) words = g_strsplit(message, " ", -1);
    for (char **word = words; *word; word++) {
        if (strchr(*word, '/'))
            (*word)[strcspn(*word, "?")] = '\0';
        const char *name = **word == '/' ? strrchr(*word, '/') + 1 : *word;
        memmove(*word, name, strlen(name) + 1);
    }
    return g_strjoinv(" ", words);
}
