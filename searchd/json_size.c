#include "searchd/json_size.h"

bool http_check_json_size(ld_span text, ld_error *error) {
    size_t values = 1, containers = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte == '"')
            quoted = !quoted;
        else if (quoted)
            i += byte == '\\';
        else if (byte == ',')
            values++;
        else if (byte == '[' || byte == '{')
            containers++;
    }
    return MAX(values, containers) <= HTTP_MAX_VALUES ||
           ld_fail(error, LD_LIMIT, "a request may hold at most %d values", HTTP_MAX_VALUES);
}
