/* Private to the platform: numbered locks on a device's node, which all processes see.
 *
 * The kernel frees a lock when its holder dies. Two lock sets exclude each other even within one
 * process, and a forked child holds none of its parent's locks. */
#ifndef KYANITE_LOCK_H
#define KYANITE_LOCK_H

#include <stdbool.h>

typedef struct kyanite_locks kyanite_locks;

#define KYANITE_LOCK_COUNT 64u

/* Gives null and sets errno if the node cannot be opened. */
kyanite_locks *kyanite_locks_open(const char *path);
void kyanite_locks_close(kyanite_locks *locks);

/* Never waits. Gives false with errno set, which is EAGAIN if another holds the lock. */
bool kyanite_lock_take(kyanite_locks *locks, unsigned number);
void kyanite_lock_give(kyanite_locks *locks, unsigned number);
bool kyanite_lock_is_held(const kyanite_locks *locks, unsigned number);

/* The process in which another set holds the lock, or 0. */
long kyanite_lock_holder(kyanite_locks *locks, unsigned number);

#endif
