#define _GNU_SOURCE
#include "device.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "kyanite_masked.h"
#include "platform.h"

#define LOG_VERSION 1

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned users;
static const kyanite_transport *transport;
static kyanite_device device;
static bool found;
static uint8_t work[KYANITE_WORK_BYTES]; /* For a masked core: OpenSSL's keys are plain. */

static void close_core(void) {
  if (transport) platform_close();
  transport = NULL;
  found = false;
  device = (kyanite_device){0};
}

void device_attach(void) {
  pthread_mutex_lock(&mutex);
  users++;
  pthread_mutex_unlock(&mutex);
}

void device_detach(void) {
  pthread_mutex_lock(&mutex);
  if (--users == 0) close_core();
  pthread_mutex_unlock(&mutex);
}

/* A device that was not found has no capabilities, so the driver refuses every command. */
kyanite_device *device_begin(void) {
  pthread_mutex_lock(&mutex);
  if (!transport) {
    transport = platform_open();
    found = transport && kyanite_init(&device, transport) == KYANITE_OK;
    if (kyanite_is_masked(&device)) kyanite_lend_work(&device, (kyanite_output){work, sizeof work});
  }
  return &device;
}

/* One write for each line, so that processes can share the file. A full disk fails no command. */
static void log_command(int log, const parameter_set *set, const char *operation,
                        kyanite_status status) {
  const bool ok = status == KYANITE_OK;
  dprintf(log,
          "{\"version\": %d, \"alg\": \"%s\", \"op\": \"%s\", \"cycles\": %" PRIu32 "%s%s%s}\n",
          LOG_VERSION, set->name, operation, device.last.cycles, ok ? "" : ", \"error\": \"",
          ok ? "" : kyanite_describe(status), ok ? "" : "\"");
}

static outcome explain(const parameter_set *set, const char *operation, kyanite_status status,
                       const char *fault) {
  const kyanite_report *last = &device.last;
  if (status == KYANITE_OK) return SUCCESS;
  if (fault) return failure(status, "%s %s: %s", set->name, operation, fault);
  if (status == KYANITE_ERR_LENGTH || status == KYANITE_ERR_CONTEXT_LENGTH) {
    return failure(status, "%s %s: %s has %zu bytes, not %zu", set->name, operation, last->field,
                   last->given_length, last->needed_length);
  }
  return failure(status, "%s %s", set->name, operation);
}

outcome device_finish(const provider_context *provider, const parameter_set *set,
                      const char *operation, kyanite_status status) {
  const char *fault = NULL;
  if (!found) {
    status = KYANITE_ERR_NO_DEVICE;
  } else {
    /* Wait for the wipe: a simulated clock stops between calls, and would leave the key inside. */
    if (status == KYANITE_OK) status = kyanite_wait_idle(&device);
    fault = platform_fault();
    if (fault) status = KYANITE_ERR_DEVICE;
  }
  if (provider->log >= 0) log_command(provider->log, set, operation, status);
  const outcome result = explain(set, operation, status, fault);
  /* The core's state is unknown, so the next command starts from a reset. */
  if (!found || status == KYANITE_ERR_TIMEOUT || status == KYANITE_ERR_DEVICE) close_core();
  pthread_mutex_unlock(&mutex);
  return result;
}
