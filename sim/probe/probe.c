/* Passes each report of kyanite_probe.sv to the listener of the thread that runs the model. */
#include <stdint.h>

typedef void kyanite_probe_listener(uint64_t instruction, uint32_t address, uint8_t push,
                                    uint8_t retire, uint8_t permuting, uint8_t fetched,
                                    uint8_t issue, uint8_t reading, uint8_t writing, uint8_t irq);

static _Thread_local kyanite_probe_listener *listener;

/* A null `next` stops the reports. */
void kyanite_probe_listen(kyanite_probe_listener *next) { listener = next; }

void kyanite_probe_cycle(uint64_t instruction, uint32_t address, uint8_t push, uint8_t retire,
                         uint8_t permuting, uint8_t fetched, uint8_t issue, uint8_t reading,
                         uint8_t writing, uint8_t irq) {
  if (listener) {
    listener(instruction, address, push, retire, permuting, fetched, issue, reading, writing, irq);
  }
}
