/* Gives the shipped window transport over functions that Python supplies. */
#include "kyanite_window.h"

const kyanite_transport *attach(uint32_t (*read)(void *, uint32_t),
                                void (*write)(void *, uint32_t, uint32_t),
                                bool (*wait)(void *, uint32_t),
                                void (*read_block)(void *, uint32_t, uint8_t *, size_t),
                                void (*write_block)(void *, uint32_t, const uint8_t *, size_t)) {
  static kyanite_window window;
  const kyanite_window_port port = {.read = read,
                                    .write = write,
                                    .wait = wait,
                                    .read_block = read_block,
                                    .write_block = write_block};
  return kyanite_window_init(&window, &port) == KYANITE_OK ? &window.transport : NULL;
}
