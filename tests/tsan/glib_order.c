/* GLib's locks and reference counts use futexes and atomics inside the library, where
 * ThreadSanitizer cannot see them. A build with it links our calls to the functions below, which
 * state the order that GLib guarantees and no more. CMakeLists.txt reads the names from this file.
 */
#include <glib.h>
#include <pthread.h>

void tsan_acquire(const void *object) __asm__("__tsan_acquire");
void tsan_release(const void *object) __asm__("__tsan_release");
void tsan_ignore_begin(const char *file, int line) __asm__("AnnotateIgnoreWritesBegin");
void tsan_ignore_end(const char *file, int line) __asm__("AnnotateIgnoreWritesEnd");

/* A queue allocates and frees its own nodes, under a lock that cannot be wrapped. */
#define INSIDE_QUEUE(statement)                                                                    \
    tsan_ignore_begin(__FILE__, __LINE__);                                                         \
    statement;                                                                                     \
    tsan_ignore_end(__FILE__, __LINE__)

#define WRAP(name, result, ...)                                                                    \
    result real_##name(__VA_ARGS__) __asm__("__real_" #name);                                      \
    result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                      \
    result wrap_##name(__VA_ARGS__)

WRAP(g_mutex_lock, void, GMutex *mutex) {
    real_g_mutex_lock(mutex);
    tsan_acquire(mutex);
}

WRAP(g_mutex_unlock, void, GMutex *mutex) {
    tsan_release(mutex);
    real_g_mutex_unlock(mutex);
}

WRAP(g_cond_wait, void, GCond *condition, GMutex *mutex) {
    tsan_release(mutex);
    real_g_cond_wait(condition, mutex);
    tsan_acquire(mutex);
}

WRAP(g_cond_wait_until, gboolean, GCond *condition, GMutex *mutex, gint64 end) {
    tsan_release(mutex);
    gboolean signalled = real_g_cond_wait_until(condition, mutex, end);
    tsan_acquire(mutex);
    return signalled;
}

WRAP(g_once_init_leave, void, volatile void *place, gsize value) {
    tsan_release((const void *)place);
    real_g_once_init_leave(place, value);
}

WRAP(g_async_queue_push, void, GAsyncQueue *queue, void *item) {
    tsan_release(item);
    INSIDE_QUEUE(real_g_async_queue_push(queue, item));
}

WRAP(g_async_queue_push_front, void, GAsyncQueue *queue, void *item) {
    tsan_release(item);
    INSIDE_QUEUE(real_g_async_queue_push_front(queue, item));
}

static void *received(void *item) {
    if (item)
        tsan_acquire(item);
    return item;
}

WRAP(g_async_queue_pop, void *, GAsyncQueue *queue) {
    return received(real_g_async_queue_pop(queue));
}

WRAP(g_async_queue_try_pop, void *, GAsyncQueue *queue) {
    return received(real_g_async_queue_try_pop(queue));
}

WRAP(g_async_queue_timeout_pop, void *, GAsyncQueue *queue, guint64 timeout) {
    return received(real_g_async_queue_timeout_pop(queue, timeout));
}

typedef struct {
    GFunc work;
    void *context;
} pool_task;

static void run_pool_task(void *item, void *context) {
    const pool_task *task = context;
    tsan_acquire(item);
    task->work(item, task->context);
    tsan_release(task);
}

WRAP(g_thread_pool_new, GThreadPool *, GFunc work, void *context, int threads, gboolean exclusive,
     GError **error) {
    pool_task *task = g_memdup2(&(pool_task){work, context}, sizeof *task);
    return real_g_thread_pool_new(run_pool_task, task, threads, exclusive, error);
}

WRAP(g_thread_pool_push, gboolean, GThreadPool *pool, void *item, GError **error) {
    tsan_release(item);
    INSIDE_QUEUE(gboolean pushed = real_g_thread_pool_push(pool, item, error));
    return pushed;
}

WRAP(g_thread_pool_free, void, GThreadPool *pool, gboolean immediate, gboolean wait) {
    pool_task *task = pool->user_data;
    real_g_thread_pool_free(pool, immediate, wait);
    if (wait)
        g_free(received(task));
}

static _Thread_local GDestroyNotify clear_box;

static void clear_after_all_releases(void *box) {
    tsan_acquire(box);
    if (clear_box)
        clear_box(box);
}

WRAP(g_atomic_rc_box_release_full, void, void *box, GDestroyNotify clear) {
    tsan_release(box);
    clear_box = clear;
    real_g_atomic_rc_box_release_full(box, clear_after_all_releases);
}

WRAP(g_atomic_rc_box_release, void, void *box) {
    wrap_g_atomic_rc_box_release_full(box, NULL);
}

/* Nothing tells which release is the last, so they take turns. */
WRAP(g_bytes_unref, void, GBytes *bytes) {
    static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&turn);
    real_g_bytes_unref(bytes);
    pthread_mutex_unlock(&turn);
}
