/* The kernel's side of UIO: sysfs describes the maps, mmap gives them, and the node's file carries
 * the interrupt. */
#define _GNU_SOURCE
#include "uio_device.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "kyanite_barrier.h"
#include "kyanite_regs.h"

/* The other backends must still build for such a processor. */
#ifdef KYANITE_BARRIER
#define HAS_BARRIER true
#else
#define HAS_BARRIER false
#define KYANITE_BARRIER() (void)0
#endif

#define TIMEOUT_VARIABLE "KYANITE_UIO_TIMEOUT"
#define DEFAULT_TIMEOUT_MS 5000u
#define REGISTER_BYTES 0x1000u
#define EVENTS (KYANITE_STATUS_DONE_MASK | KYANITE_STATUS_HUNGRY_MASK | KYANITE_STATUS_FULL_MASK)
/* How long to sleep before looking at the core's own count of cycles. */
#define NS_PER_CYCLE 10
#define LONGEST_SLEEP_NS 20000000

static bool read_attribute(dev_t node, unsigned map, const char *name, uint64_t *value) {
  char path[96];
  snprintf(path, sizeof path, "/sys/dev/char/%u:%u/maps/map%u/%s", major(node), minor(node), map,
           name);
  FILE *file = fopen(path, "re");
  if (!file) return false;
  const bool found = fscanf(file, "%" SCNx64, value) == 1;
  fclose(file);
  return found;
}

/* A map that does not exist is left null, and is no failure. */
static bool open_map(int file, dev_t node, unsigned number, kyanite_uio_map *map) {
  uint64_t address, size, offset;
  if (!read_attribute(node, number, "addr", &address) ||
      !read_attribute(node, number, "size", &size) ||
      !read_attribute(node, number, "offset", &offset) || offset >= size) {
    return true;
  }
  const long page = sysconf(_SC_PAGESIZE);
  uint8_t *start =
      mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)number * page);
  if (start == MAP_FAILED) return false;
  map->words = (volatile uint32_t *)(start + offset);
  map->address = address - address % (uint64_t)page + offset;
  map->bytes = (size_t)(size - offset);
  map->page_offset = (size_t)offset;
  return true;
}

bool kyanite_uio_open(kyanite_uio_device *device, kyanite_platform *platform, const char *path) {
  *device = (kyanite_uio_device){.file = -1, .timeout_ms = DEFAULT_TIMEOUT_MS};
  if (!kyanite_platform_read_timeout(platform, TIMEOUT_VARIABLE, &device->timeout_ms)) return false;
  struct stat node;
  if (!HAS_BARRIER) {
    kyanite_platform_fail(platform, "uio: knows no barrier that orders this processor's devices");
  } else if ((device->file = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) < 0 ||
             fstat(device->file, &node) != 0) {
    const char *advice = errno == ENOENT   ? "; has uio_pdrv_genirq bound the core?"
                         : errno == EACCES ? "; a udev rule can give it to a group of yours"
                                           : "";
    kyanite_platform_fail(platform, "cannot open %.120s: %s%s", path, strerror(errno), advice);
  } else if (S_ISCHR(node.st_mode) &&
             !(open_map(device->file, node.st_rdev, 0, &device->registers) &&
               open_map(device->file, node.st_rdev, 1, &device->memory))) {
    kyanite_platform_fail(platform, "cannot map the memory of %.120s: %s", path, strerror(errno));
  } else if (!device->registers.words) {
    kyanite_platform_fail(platform, "%.120s is not a UIO device with a memory map", path);
  } else {
    return true;
  }
  return false;
}

static void close_map(const kyanite_uio_map *map) {
  if (map->words) munmap((uint8_t *)map->words - map->page_offset, map->bytes + map->page_offset);
}

void kyanite_uio_close(kyanite_uio_device *device) {
  close_map(&device->registers);
  close_map(&device->memory);
  if (device->file >= 0) close(device->file);
}

void kyanite_uio_fail(kyanite_uio_device *device, const char *format, ...) {
  if (device->fault[0]) return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(device->fault, sizeof device->fault, format, arguments);
  va_end(arguments);
}

/* For a fault in a command. Later writes do nothing, so the driver could not stop it and wipe. */
static bool give_up(kyanite_uio_device *device, const char *cause, const char *detail) {
  kyanite_uio_write(device, KYANITE_REG_CONTROL, KYANITE_CONTROL_ABORT_MASK);
  kyanite_uio_fail(device, "%s%s", cause, detail);
  return false;
}

static bool reaches(kyanite_uio_device *device, uint32_t offset) {
  if (device->fault[0]) return false;
  if (offset < device->registers.bytes / sizeof(uint32_t) * sizeof(uint32_t)) return true;
  kyanite_uio_fail(device, "the device's first map has %zu bytes, too few for the core; check "
                   "`reg` in the device tree", device->registers.bytes);
  return false;
}

/* The words of a buffer need no order among themselves, so only registers have barriers. */
static void order(uint32_t offset) {
  if (offset < REGISTER_BYTES) KYANITE_BARRIER();
}

uint32_t kyanite_uio_read(void *context, uint32_t offset) {
  kyanite_uio_device *device = context;
  if (!reaches(device, offset)) return 0;
  order(offset);
  const uint32_t value = device->registers.words[offset / sizeof(uint32_t)];
  order(offset);
  return value;
}

void kyanite_uio_write(void *context, uint32_t offset, uint32_t value) {
  kyanite_uio_device *device = context;
  if (!reaches(device, offset)) return;
  order(offset);
  device->registers.words[offset / sizeof(uint32_t)] = value;
  order(offset);
}

/* The kernel masks the line at each interrupt, as it is a level. A count that was left unread gives
 * one early wake-up, which the driver tolerates. */
static bool sleep_until_interrupt(kyanite_uio_device *device, long nanoseconds) {
  uint32_t word = 1;
  if (write(device->file, &word, sizeof word) != sizeof word && errno != EINTR) {
    return give_up(device, "cannot enable the interrupt; the device has none, or is gone: ",
                   strerror(errno));
  }
  struct pollfd readable = {.fd = device->file, .events = POLLIN};
  if (ppoll(&readable, 1, &(struct timespec){.tv_nsec = nanoseconds}, NULL) <= 0) return false;
  const ssize_t got = read(device->file, &word, sizeof word);
  if (got == sizeof word) return true;
  if (got < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  return give_up(device, "the device is gone: ", got < 0 ? strerror(errno) : "end of file");
}

/* The core's clock rate is not known, so its own count says when `cycles` have passed. */
bool kyanite_uio_wait(void *context, uint32_t cycles) {
  kyanite_uio_device *device = context;
  const long sleep_ns =
      cycles < LONGEST_SLEEP_NS / NS_PER_CYCLE ? (long)cycles * NS_PER_CYCLE : LONGEST_SLEEP_NS;
  const uint32_t began = kyanite_uio_read(device, KYANITE_REG_CYCLES);
  uint32_t count = began;
  int64_t progress_ms = kyanite_platform_now_ms();
  for (bool stalled = false; !device->fault[0];) {
    /* Judged before the sleep, so that a process that was suspended has one more look. */
    const bool late = stalled && kyanite_platform_now_ms() - progress_ms >= device->timeout_ms;
    if (sleep_until_interrupt(device, stalled ? LONGEST_SLEEP_NS : sleep_ns)) return true;
    const uint32_t before = count;
    count = kyanite_uio_read(device, KYANITE_REG_CYCLES);
    const bool due = kyanite_uio_read(device, KYANITE_REG_STATUS) & EVENTS;
    stalled = due || count == before;
    if (!stalled) {
      if (count - began >= cycles) return false;
      progress_ms = kyanite_platform_now_ms();
    } else if (late) {
      give_up(device,
              due ? "the core's interrupt does not arrive; check `interrupts` in the device tree"
                  : "the core is silent: its clock has stopped, or it was reset",
              " (" TIMEOUT_VARIABLE " sets how long to wait)");
    }
  }
  return false;
}
