/* Reaching Redis. Private to queue/. */
#pragma once

#include "queue/redis.h"

/* A context that is logged in and has its timeouts set; freed with redisFree. */
redisContext *queue_connect(const char *data, const ld_settings *settings, ld_error *error);
