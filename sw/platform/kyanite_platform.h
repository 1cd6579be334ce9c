/* Opens a core by name, for a program that runs on Linux, and shares it with other processes.
 *
 * A name is SCHEME:ARGUMENT, such as "sim:mid" or "serial:/dev/ttyUSB0". Each scheme is a backend,
 * and kyanite_backends lists those that the program has. Calls on one platform must not overlap:
 * give each thread a platform of its own, or keep a mutex.
 *
 * The driver may be called only in a turn, during which no one else uses the core:
 *
 *   if (kyanite_platform_begin(&platform)) status = kyanite_hash(&device, ...);
 *   if (!kyanite_platform_end(&platform)) fail(kyanite_platform_fault(&platform)); */
#ifndef KYANITE_PLATFORM_H
#define KYANITE_PLATFORM_H

#include "kyanite_transport.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KYANITE_PLATFORM_ERROR_BYTES 256
#define KYANITE_PLATFORM_ROOT_BYTES 32

typedef struct {
  const kyanite_transport *transport; /* For kyanite_init. Null unless the core is open. */
  char error[KYANITE_PLATFORM_ERROR_BYTES]; /* Why it could not be opened, or a turn not begin. */
  uint32_t busy_timeout_ms; /* The longest wait for a turn: KYANITE_BUSY_TIMEOUT, or 30 s. */
  void *handle;             /* The backend's own. */
  /* Private. */
  const struct kyanite_backend *backend;
  struct kyanite_locks *locks;
  uint32_t depth, caps;
  int64_t waiting_since;
} kyanite_platform;

/* Gives false and sets platform->error if it cannot. Neither this nor closing touches the core. */
bool kyanite_platform_open(kyanite_platform *platform, const char *name);

/* Ends any turn, and gives up the core and every claim. A platform that is not open is left so. */
void kyanite_platform_close(kyanite_platform *platform);

/* Waits for a turn. If the last one was never ended, this stops its command and wipes its buffers,
 * but keeps the key slots. Turns nest. Call kyanite_platform_end even if this gives false. */
bool kyanite_platform_begin(kyanite_platform *platform);

/* Waits a twentieth of a second at most, and gives true while the turn is still to come. It lets a
 * caller do other work: repeat it, then call kyanite_platform_begin, or give up with _end. */
bool kyanite_platform_must_wait(kyanite_platform *platform);

/* Whether a turn has begun in this process, well or not, and has not ended. */
bool kyanite_platform_has_turn(const kyanite_platform *platform);

/* Gives false if there is a fault. The results of the turn must then be discarded. */
bool kyanite_platform_end(kyanite_platform *platform);

/* Describes a fault that the driver cannot see, or gives null. It lasts until the next turn. */
const char *kyanite_platform_fault(const kyanite_platform *platform);

/* A claim tells other users of the core that a key slot is taken. Make one before you fill or erase
 * a slot. It lasts until it is released or the platform is closed, and a fork does not copy it. */
bool kyanite_platform_claim_slot(kyanite_platform *platform, uint32_t slot);
void kyanite_platform_release_slot(kyanite_platform *platform, uint32_t slot);
/* The ID of the process in which another platform claims the slot, or 0. */
long kyanite_platform_slot_owner(kyanite_platform *platform, uint32_t slot);

/* Whether there are no fuses behind the sideload input, so that the host supplies the root key. */
bool kyanite_platform_needs_root(const kyanite_platform *platform);
/* In a turn, holds the root at that input until the core takes it. `root` has one share of
 * KYANITE_PLATFORM_ROOT_BYTES, or two for a masked core. No shares withdraws it. */
void kyanite_platform_offer_root(kyanite_platform *platform, const uint8_t *root, size_t shares);

/* One way to reach a core. */
typedef struct kyanite_backend {
  const char *scheme;
  /* Gives the transport and sets platform->handle, or gives what kyanite_platform_fail does. */
  const kyanite_transport *(*open)(kyanite_platform *platform, const char *argument);
  /* After a fault, reads give 0, writes do nothing and waits fail at once. */
  const char *(*fault)(void *handle);
  void (*close)(void *handle);

  /* A core that processes share has `begin`, and its argument is the path of the node to lock.
   * Others may be using it during `open` and `close`.
   *
   * A turn starts, perhaps in a forked child: forget any fault, and all about the core's state. */
  void (*begin)(void *handle);
  /* Optional. The last turn was cut short, and the core is idle now: zero the buffers. */
  void (*wipe)(void *handle);
  /* Optional. The turn ends: complete every write. */
  void (*end)(void *handle);

  /* Only for a core without fuses: see kyanite_platform_offer_root. */
  void (*offer_root)(void *handle, const uint8_t *root, size_t shares);
} kyanite_backend;

/* The program defines this list, which ends with null. */
extern const kyanite_backend *const kyanite_backends[];

/* For backends. These set platform->error and give null. The second explains errno. */
const kyanite_transport *kyanite_platform_fail(kyanite_platform *platform, const char *format, ...);
const kyanite_transport *kyanite_platform_fail_errno(kyanite_platform *platform, const char *path);

/* For backends. Reads a time-out in seconds from the environment, if it is set, or fails. */
bool kyanite_platform_read_timeout(kyanite_platform *platform, const char *variable, uint32_t *ms);

/* For backends. A clock that never goes back, and is never 0. */
int64_t kyanite_platform_now_ms(void);

#ifdef __cplusplus
}
#endif

#endif
