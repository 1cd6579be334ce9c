/* Finds the backend that a device's name asks for, and gives the core's users their turns. */
#define _GNU_SOURCE
#include "kyanite_platform.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kyanite.h"
#include "kyanite_lock.h"
#include "kyanite_regs.h"

#define BUSY_VARIABLE "KYANITE_BUSY_TIMEOUT"
#define DEFAULT_BUSY_MS 30000u
#define LONGEST_TIMEOUT_SECONDS 1000000u
#define SLICE_MS 50
#define NEXT_IN_LINE_MS 200

enum { TURN, NEXT_IN_LINE, FIRST_SLOT };

const kyanite_transport *kyanite_platform_fail(kyanite_platform *platform, const char *format,
                                               ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(platform->error, sizeof platform->error, format, arguments);
  va_end(arguments);
  return NULL;
}

const kyanite_transport *kyanite_platform_fail_errno(kyanite_platform *platform, const char *path) {
  const char *advice = errno == ENOENT   ? "; is the device plugged in?"
                       : errno == EACCES ? "; join the group that owns it, such as dialout"
                       : errno == EBUSY  ? "; another program has it for itself"
                                         : "";
  return kyanite_platform_fail(platform, "cannot open %.120s: %s%s", path, strerror(errno), advice);
}

/* Not by strtod, whose decimal point follows the program's locale. */
bool kyanite_platform_read_timeout(kyanite_platform *platform, const char *variable, uint32_t *ms) {
  const char *const text = secure_getenv(variable), *at = text;
  if (!text || !*text) return true;
  uint64_t total = 0;
  while (*at >= '0' && *at <= '9' && total <= 1000 * LONGEST_TIMEOUT_SECONDS) {
    total = 10 * total + 1000 * (uint64_t)(*at++ - '0');
  }
  if (*at == '.') {
    for (uint64_t unit = 100; *++at >= '0' && *at <= '9'; unit /= 10) {
      total += unit * (uint64_t)(*at - '0');
    }
  }
  if (*at || total == 0 || total > 1000 * LONGEST_TIMEOUT_SECONDS) {
    kyanite_platform_fail(platform, "%s must be a number of seconds from 0.001 to %u", variable,
                          LONGEST_TIMEOUT_SECONDS);
    return false;
  }
  *ms = (uint32_t)total;
  return true;
}

int64_t kyanite_platform_now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1 + (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The name is cut short if need be, so that the list of schemes has room. */
static void refuse_name(kyanite_platform *platform, const char *name) {
  kyanite_platform_fail(platform, "\"%.100s\" names no device; this program knows", name);
  for (const kyanite_backend *const *each = kyanite_backends; *each; each++) {
    const size_t used = strlen(platform->error);
    snprintf(platform->error + used, sizeof platform->error - used, " %s:", (*each)->scheme);
  }
}

static bool open_locks(kyanite_platform *platform, const char *path) {
  if (!kyanite_platform_read_timeout(platform, BUSY_VARIABLE, &platform->busy_timeout_ms)) {
    return false;
  }
  platform->locks = kyanite_locks_open(path);
  if (!platform->locks) kyanite_platform_fail_errno(platform, path);
  return platform->locks != NULL;
}

bool kyanite_platform_open(kyanite_platform *platform, const char *name) {
  *platform = (kyanite_platform){.busy_timeout_ms = DEFAULT_BUSY_MS};
  if (!name) name = "";
  for (const kyanite_backend *const *each = kyanite_backends; *each; each++) {
    const size_t length = strlen((*each)->scheme);
    if (strncmp(name, (*each)->scheme, length) != 0 || name[length] != ':') continue;
    const char *argument = name + length + 1;
    platform->backend = *each;
    platform->transport = (*each)->open(platform, argument);
    if (platform->transport && (*each)->begin && !open_locks(platform, argument)) {
      kyanite_platform_close(platform);
    }
    return platform->transport != NULL;
  }
  refuse_name(platform, name);
  return false;
}

/* A turn that is still open ends as if its process had died, so the next one cleans up. */
void kyanite_platform_close(kyanite_platform *platform) {
  if (platform->transport) platform->backend->close(platform->handle);
  kyanite_locks_close(platform->locks);
  platform->transport = NULL;
  platform->locks = NULL;
}

bool kyanite_platform_has_turn(const kyanite_platform *platform) {
  return platform->locks && platform->depth && kyanite_lock_is_held(platform->locks, TURN);
}

const char *kyanite_platform_fault(const kyanite_platform *platform) {
  if (platform->error[0]) return platform->error;
  return platform->transport ? platform->backend->fault(platform->handle) : "no core is open";
}

static void stop_waiting(kyanite_platform *platform) {
  kyanite_lock_give(platform->locks, NEXT_IN_LINE);
  platform->waiting_since = 0;
}

/* Whoever has just had a turn must queue behind the next in line. But that one may be suspended, so
 * it is not waited for long. */
static bool take_turn(kyanite_platform *platform, int64_t waited) {
  return (kyanite_lock_take(platform->locks, NEXT_IN_LINE) || waited >= NEXT_IN_LINE_MS ||
          waited >= platform->busy_timeout_ms) &&
         kyanite_lock_take(platform->locks, TURN);
}

bool kyanite_platform_must_wait(kyanite_platform *platform) {
  if (!platform->locks || kyanite_lock_is_held(platform->locks, TURN)) return false;
  const int64_t began = kyanite_platform_now_ms();
  if (!platform->waiting_since) platform->waiting_since = began;
  platform->depth = 0; /* It is not if a fork left the turn to the parent. */
  for (int64_t now = began; now - began < SLICE_MS; now = kyanite_platform_now_ms()) {
    const int64_t waited = now - platform->waiting_since;
    if (take_turn(platform, waited)) return false;
    if (errno != EAGAIN) {
      kyanite_platform_fail(platform, "cannot lock the device: %s", strerror(errno));
      return false;
    }
    if (waited >= platform->busy_timeout_ms) {
      kyanite_platform_fail(platform,
                            "the device is busy: process %ld still has it after %g s, which is "
                            "as long as " BUSY_VARIABLE " allows",
                            kyanite_lock_holder(platform->locks, TURN),
                            platform->busy_timeout_ms / 1000.0);
      return false;
    }
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  return true;
}

static uint32_t get(const kyanite_platform *platform, uint32_t offset) {
  return platform->transport->read(platform->transport->context, offset);
}

/* The interrupt is enabled for just as long as a turn lasts, which shows one that never ended. */
static void mark_turn(const kyanite_platform *platform, bool open) {
  platform->transport->write(platform->transport->context, KYANITE_REG_IRQ,
                             open ? KYANITE_IRQ_ENABLE_MASK : 0);
}

static const char *clean_up(const kyanite_platform *platform) {
  kyanite_device device;
  if (kyanite_init(&device, platform->transport) != KYANITE_OK ||
      kyanite_abort(&device) != KYANITE_OK) {
    return "the core does not stop an abandoned command; reset it";
  }
  if (platform->backend->wipe) platform->backend->wipe(platform->handle);
  return NULL;
}

/* Gives what is wrong with the core, if anything. A bitstream can be replaced between turns. */
static const char *take_over(kyanite_platform *platform) {
  if (get(platform, KYANITE_REG_ID) != KYANITE_ID_MAGIC_VALUE) {
    return "the device has no Kyanite core; is the right bitstream loaded?";
  }
  if (get(platform, KYANITE_REG_VERSION) >> KYANITE_VERSION_MAJOR_SHIFT !=
      KYANITE_VERSION_MAJOR_VALUE) {
    return "the core's registers are of another major version; load a bitstream of this release";
  }
  const uint32_t caps = get(platform, KYANITE_REG_CAPS);
  if (platform->backend->fault(platform->handle)) return NULL;
  if (platform->caps && caps != platform->caps) {
    return "the core has been replaced by another since it was opened; open the device again";
  }
  platform->caps = caps;
  const bool busy = get(platform, KYANITE_REG_STATUS) & KYANITE_STATUS_BUSY_MASK;
  const char *wrong = get(platform, KYANITE_REG_IRQ) || busy ? clean_up(platform) : NULL;
  if (!wrong) mark_turn(platform, true);
  return wrong;
}

bool kyanite_platform_begin(kyanite_platform *platform) {
  if (!platform->locks) return !kyanite_platform_fault(platform);
  if (kyanite_platform_has_turn(platform)) {
    platform->depth++;
    return !kyanite_platform_fault(platform);
  }
  while (kyanite_platform_must_wait(platform)) continue;
  stop_waiting(platform);
  if (!kyanite_lock_is_held(platform->locks, TURN)) return false;
  platform->depth = 1;
  platform->error[0] = '\0';
  platform->backend->begin(platform->handle);
  const char *wrong = take_over(platform);
  /* Every read gives 0 after a backend's fault, which is then the true cause. */
  if (wrong && !kyanite_platform_fault(platform)) kyanite_platform_fail(platform, "%s", wrong);
  return !kyanite_platform_fault(platform);
}

bool kyanite_platform_end(kyanite_platform *platform) {
  if (!platform->locks) return !kyanite_platform_fault(platform);
  if (kyanite_platform_has_turn(platform)) {
    if (--platform->depth) return !kyanite_platform_fault(platform);
    if (!kyanite_platform_fault(platform)) mark_turn(platform, false);
    if (platform->backend->end) platform->backend->end(platform->handle);
  }
  stop_waiting(platform);
  kyanite_lock_give(platform->locks, TURN);
  return !kyanite_platform_fault(platform);
}

static bool is_shared_slot(const kyanite_platform *platform, uint32_t slot) {
  return platform->locks && slot < KYANITE_LOCK_COUNT - FIRST_SLOT;
}

bool kyanite_platform_claim_slot(kyanite_platform *platform, uint32_t slot) {
  return !is_shared_slot(platform, slot) || kyanite_lock_take(platform->locks, FIRST_SLOT + slot);
}

void kyanite_platform_release_slot(kyanite_platform *platform, uint32_t slot) {
  if (is_shared_slot(platform, slot)) kyanite_lock_give(platform->locks, FIRST_SLOT + slot);
}

long kyanite_platform_slot_owner(kyanite_platform *platform, uint32_t slot) {
  return is_shared_slot(platform, slot) ? kyanite_lock_holder(platform->locks, FIRST_SLOT + slot)
                                        : 0;
}

bool kyanite_platform_needs_root(const kyanite_platform *platform) {
  return platform->transport && platform->backend->offer_root;
}

void kyanite_platform_offer_root(kyanite_platform *platform, const uint8_t *root, size_t shares) {
  if (kyanite_platform_needs_root(platform)) {
    platform->backend->offer_root(platform->handle, root, shares);
  }
}
