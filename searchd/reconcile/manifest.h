#pragma once

#include "query/reconcile/reconcile.h"
#include "searchd/route.h"

/* Writes the members of the service's manifest, which tells a client what else it may ask. */
void reconcile_put_manifest(reconciler *self, http_request *request, ld_json *json);
