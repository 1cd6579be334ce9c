/* The one core of the process, behind one lock. */
#ifndef KYANITE_PROVIDER_DEVICE_H
#define KYANITE_PROVIDER_DEVICE_H

#include "provider.h"

/* The core is opened by the first command, and closed when its last user detaches. The first
 * user's `name` for it holds for all, and may be null. Gives false for lack of memory. */
bool device_attach(const char *name);
const char *device_name(void);
void device_detach(void);
bool device_has_users(void);

/* Keeps other threads from the core. Calls nest, and a forked child starts with the lock free. */
void device_lock(void);
void device_unlock(void);

/* Calls a function of the driver on the core, logs it as `operation`, and gives an outcome. `set`
 * has the algorithm's `name`, and the `level` that is the function's second argument. */
#define RUN(provider, set, operation, function, ...) \
  LOGGED(provider, (set)->name, operation, function(device_begin(), (set)->level, __VA_ARGS__))

#define LOGGED(provider, algorithm, operation, call) \
  IF_LOG_WORKS(provider, device_finish(provider, algorithm, operation, call))

/* A call that cannot be logged is not made. */
#define IF_LOG_WORKS(provider, call) \
  ((provider)->log_state.reason != KYANITE_OK ? (provider)->log_state : (call))

/* The two halves of RUN. The lock is held between them. */
kyanite_device *device_begin(void);
outcome device_finish(const provider_context *provider, const char *algorithm,
                      const char *operation, kyanite_status status);

/* Runs the driver's known-answer tests. After a wrong answer the core refuses every command. */
outcome device_self_test(const provider_context *provider);

#endif
