/* One access to the core's port, as the stand-in for the kernel sends it to the machine. The
 * machine answers each with a word. */
#include <stdint.h>

typedef struct {
  uint32_t is_write, offset, value;
} bus_access;
