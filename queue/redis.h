/* A blocking connection to the Redis that holds work still to do, and the Lua scripts run on it.
 *
 * Each NAME.lua below queue/ is built into the program as the script NAME. It runs after
 * queue/scripts/library.lua, and after the library.lua of its own folder if there is one. */
#pragma once

#include "base/buf.h"
#include "base/settings.h"

#include <hiredis/hiredis.h>

typedef struct queue queue;

/* Names the data folder's private Redis, or the outside one of the [queue] settings, which must
 * outlive it. It connects on first use, and again after any failure. One thread at a time. */
queue *queue_open(const char *data, const ld_settings *settings);
void queue_close(queue *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(queue, queue_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisReply, freeReplyObject)

const char *queue_data(const queue *self);
const ld_settings *queue_settings(const queue *self);
/* Starts every key and channel. */
const char *queue_prefix(const queue *self);

/* A command or script call being put together. Arguments are copied. */
typedef struct queue_call queue_call;
queue_call *queue_command(queue *self, const char *command);
/* The script reads its arguments with take() and more(). An unknown name aborts. */
queue_call *queue_script(queue *self, const char *name);

void queue_add_span(queue_call *call, ld_span value);
/* NULL is sent as the empty string. */
void queue_add_text(queue_call *call, const char *value);
void queue_add_number(queue_call *call, int64_t value);
/* Adds the prefix and the name. */
void queue_add_key(queue_call *call, const char *name);

/* Gives up on the answer after a few seconds, as a health check should. */
void queue_hurry(queue_call *call);

/* Sends the call and frees it; the caller frees the reply. LD_UNAVAILABLE if Redis does not answer,
 * and the call may then have run or not. A script's refuse() gives LD_NOT_FOUND, LD_LIMIT or
 * LD_USAGE. */
redisReply *queue_run(queue_call *call, ld_error *error);
/* The same, for a call whose reply does not matter. */
bool queue_do(queue_call *call, ld_error *error);

/* Element `index` of an array. Nil and missing elements read as empty and 0. Both kinds of text are
 * borrowed from the reply; queue_reply_text gives NULL for the empty string. */
ld_span queue_reply_span(const redisReply *array, size_t index);
const char *queue_reply_text(const redisReply *array, size_t index);
int64_t queue_reply_number(const redisReply *array, size_t index);

/* The private Redis keeps its files and this socket in this folder of the data folder. */
#define QUEUE_FOLDER "queue"
#define QUEUE_SOCKET "redis.sock"
bool queue_is_private(const ld_settings *settings);
/* Makes that folder, for its owner alone. */
bool queue_make_folder(const char *data, ld_error *error);
