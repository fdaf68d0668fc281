/* The short notation for JSON that searchd/route.h describes, as JSON Schema. */
#pragma once

#include "base/json.h"

/* Writes the schema under `key`. A malformed shape is a programming error, and aborts. */
void openapi_put_shape(ld_json *json, const char *key, const char *shape);
