#include "searchd/reading.h"
#include "searchd/publish/publish.h"

bool publish_open(publish_reading *self, http_request *request, ld_error *error) {
    self->data = http_open_backend(request, error);
    if (!self->data)
        return false;
    self->data->work_limit = UINT64_MAX;
    session_open(&self->access, http_query_context(request), self->data, &self->memory);
    return true;
}

void publish_close(publish_reading *self) {
    if (self->data)
        session_close(&self->access);
    ld_arena_free(&self->memory);
    backend_close(self->data);
}
