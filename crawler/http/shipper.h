/* On a machine without the importer, sends bodies there, away from the loop. */
#pragma once

#include "crawler/http/fetch.h"

typedef struct shipper shipper;
typedef struct shipment shipment;

/* The arguments must outlive it. */
shipper *shipper_new(uv_loop_t *loop, const char *data, const ld_settings *settings);
/* Abandon every shipment first, and run the loop afterwards to release the memory. */
void shipper_close(shipper *self);

/* Called from the loop. `place` is NULL after a failure. */
typedef void shipment_ended(void *context, const spool_place *place, const ld_error *error);

/* Takes the result's body, unless the importer can read this machine's spool: then NULL. */
shipment *shipment_start(shipper *owner, fetch_result *result, shipment_ended *ended,
                         void *context);
/* Ends it without calling back. */
void shipment_abandon(shipment *self);
