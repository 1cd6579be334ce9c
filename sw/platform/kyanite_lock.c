/* Each lock is a range of bytes under one of Linux's open file description locks. Those do not say
 * who holds them, so a range's length is its holder's process ID. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include "kyanite_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#define RANGE_BYTES ((off_t)1 << 23) /* More than any process ID. */

struct kyanite_locks {
  char *path;
  int file; /* -1 in a forked child, until it is needed. */
  uint64_t held;
  LIST_ENTRY(kyanite_locks) others;
};

/* A child that kept a file open would keep its parent's locks after the parent had died. */
static LIST_HEAD(, kyanite_locks) every_set;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

static void begin_change(void) { pthread_mutex_lock(&changing); }

static void end_change(void) { pthread_mutex_unlock(&changing); }

static void after_fork_in_child(void) {
  kyanite_locks *each;
  LIST_FOREACH(each, &every_set, others) {
    if (each->file >= 0) close(each->file);
    each->file = -1;
    each->held = 0;
  }
  end_change();
}

/* Registered first, so that a fork takes this mutex after any that our callers hold. */
__attribute__((constructor(101))) static void prepare_for_forks(void) {
  pthread_atfork(begin_change, end_change, after_fork_in_child);
}

static bool open_file(kyanite_locks *locks) {
  if (locks->file >= 0) return true;
  begin_change();
  locks->file = open(locks->path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  end_change();
  return locks->file >= 0;
}

kyanite_locks *kyanite_locks_open(const char *path) {
  kyanite_locks *locks = calloc(1, sizeof *locks);
  if (!locks) return NULL;
  locks->file = -1;
  begin_change();
  LIST_INSERT_HEAD(&every_set, locks, others);
  end_change();
  locks->path = realpath(path, NULL);
  if (locks->path && open_file(locks)) return locks;
  const int cause = errno;
  kyanite_locks_close(locks);
  errno = cause;
  return NULL;
}

void kyanite_locks_close(kyanite_locks *locks) {
  if (!locks) return;
  begin_change();
  LIST_REMOVE(locks, others);
  if (locks->file >= 0) close(locks->file);
  end_change();
  free(locks->path);
  free(locks);
}

static struct flock range_of(unsigned number, short type, off_t length) {
  return (struct flock){
      .l_type = type, .l_whence = SEEK_SET, .l_start = number * RANGE_BYTES, .l_len = length};
}

bool kyanite_lock_is_held(const kyanite_locks *locks, unsigned number) {
  return locks->held >> number & 1;
}

bool kyanite_lock_take(kyanite_locks *locks, unsigned number) {
  struct flock range = range_of(number, F_WRLCK, getpid());
  if (!open_file(locks) || fcntl(locks->file, F_OFD_SETLK, &range) != 0) return false;
  locks->held |= UINT64_C(1) << number;
  return true;
}

void kyanite_lock_give(kyanite_locks *locks, unsigned number) {
  struct flock range = range_of(number, F_UNLCK, RANGE_BYTES);
  if (kyanite_lock_is_held(locks, number)) fcntl(locks->file, F_OFD_SETLK, &range);
  locks->held &= ~(UINT64_C(1) << number);
}

long kyanite_lock_holder(kyanite_locks *locks, unsigned number) {
  struct flock range = range_of(number, F_WRLCK, 1);
  if (!open_file(locks) || fcntl(locks->file, F_OFD_GETLK, &range) != 0) return 0;
  return range.l_type == F_UNLCK ? 0 : (long)range.l_len;
}
