#define _GNU_SOURCE
#include "device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kyanite_masked.h"
#include "kyanite_self_test.h"
#include "log.h"
#include "platform.h"

/* The first is held for a whole command. The second is taken next, to open or close the core. */
static pthread_mutex_t in_use = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint users;
static char *name_of_core;
static const kyanite_transport *transport;
static kyanite_device device;
static bool found;
static bool orphaned; /* A fork left the core to a thread that this process does not have. */
static uint8_t work[KYANITE_DSA_WORK_BYTES]; /* For a masked core: OpenSSL's keys are plain. */

__attribute__((weak)) bool platform_begin(void) { return true; }

__attribute__((weak)) void platform_end(void) {}

__attribute__((weak)) const char *platform_error(void) { return NULL; }

void device_lock(void) { pthread_mutex_lock(&in_use); }

void device_unlock(void) { pthread_mutex_unlock(&in_use); }

static void begin_change(void) { pthread_mutex_lock(&changing); }

static void end_change(void) { pthread_mutex_unlock(&changing); }

static void after_fork_in_child(void) {
  if (pthread_mutex_trylock(&in_use) != 0) orphaned = true;
  in_use = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  end_change();
}

/* A fork does not wait for a command. That may be long, and its thread would then be copied just as
 * it returns to OpenSSL, whose own locks do not survive a fork. */
__attribute__((constructor)) static void prepare_for_forks(void) {
  pthread_atfork(begin_change, end_change, after_fork_in_child);
}

static void open_core(void) {
  begin_change();
  transport = platform_open();
  end_change();
}

static void start_driver(void) {
  found = kyanite_init(&device, transport) == KYANITE_OK;
  if (kyanite_is_masked(&device)) kyanite_lend_work(&device, (kyanite_output){work, sizeof work});
}

static void close_core(void) {
  begin_change();
  if (transport) platform_close();
  transport = NULL;
  end_change();
  found = orphaned = false;
  device = (kyanite_device){0};
  OPENSSL_cleanse(work, sizeof work);
}

bool device_attach(const char *name) {
  device_lock();
  begin_change();
  bool named = true;
  if (users == 0) {
    free(name_of_core);
    name_of_core = name ? strdup(name) : NULL;
    named = !name || name_of_core;
  }
  users += named;
  end_change();
  device_unlock();
  return named;
}

const char *device_name(void) { return name_of_core; }

/* A child that never took an orphaned core over must not stop its parent's command. */
void device_detach(void) {
  device_lock();
  if (--users == 0 && !orphaned) close_core();
  device_unlock();
}

bool device_has_users(void) { return users > 0; }

/* A device that was not found has no capabilities, so the driver refuses every command. */
kyanite_device *device_begin(void) {
  device_lock();
  if (orphaned) close_core();
  if (!transport) open_core();
  if (!transport || !platform_begin()) {
    found = false;
    device = (kyanite_device){0};
  } else if (!found) {
    start_driver();
  }
  return &device;
}

static outcome explain(const char *algorithm, const char *operation, kyanite_status status,
                       const char *fault) {
  const kyanite_report *last = &device.last;
  if (status == KYANITE_OK) return SUCCESS;
  if (fault) return failure(status, "%s %s: %s", algorithm, operation, fault);
  if (status == KYANITE_ERR_LENGTH || status == KYANITE_ERR_CONTEXT_LENGTH) {
    return failure(status, "%s %s: %s has %zu bytes, not %zu", algorithm, operation, last->field,
                   last->given_length, last->needed_length);
  }
  return failure(status, "%s %s", algorithm, operation);
}

outcome device_finish(const provider_context *provider, const char *algorithm,
                      const char *operation, kyanite_status status) {
  if (!found) status = KYANITE_ERR_NO_DEVICE;
  /* Wait for the wipe: a simulated clock stops between calls, and would leave the key inside. */
  if (status == KYANITE_OK) status = kyanite_wait_idle(&device);
  if (transport) platform_end();
  const char *fault = transport ? platform_fault() : platform_error();
  if (found && fault) status = KYANITE_ERR_DEVICE;
  log_write(provider, (log_entry){algorithm, operation, device.last.cycles, status, NULL});
  const outcome result = explain(algorithm, operation, status, fault);
  /* The core's state is unknown, so the next command opens it again. */
  if (!found || status == KYANITE_ERR_TIMEOUT || status == KYANITE_ERR_DEVICE) close_core();
  device_unlock();
  return result;
}

outcome device_self_test(const provider_context *provider) {
  static uint8_t space[KYANITE_SELF_TEST_BYTES];
  return LOGGED(provider, "all", "self_test",
                kyanite_self_test(device_begin(), (kyanite_output){space, sizeof space}));
}
