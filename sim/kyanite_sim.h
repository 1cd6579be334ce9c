/* The C interface of a simulated `kyanite_top` with its bus and memory.
 *
 * Calls on one simulator must not overlap. A fork waits for the calls that other threads are in. */
#ifndef KYANITE_SIM_H
#define KYANITE_SIM_H

#include "kyanite_transport.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct kyanite_sim kyanite_sim;

#define KYANITE_SIM_RANDOM_OFFSET (-1)
/* For each share: a masked core has two. */
#define KYANITE_SIM_SEED_BYTES 64
#define KYANITE_SIM_SECRET_BYTES 32

/* How the bus behaves. All zero is the ideal bus on which cycles are measured. */
typedef struct {
  uint64_t seed;          /* For stalls and random offsets. */
  int32_t offset;         /* Of each buffer in its 4 KiB page, or KYANITE_SIM_RANDOM_OFFSET. */
  uint32_t stall_percent; /* The chance that a channel of either port idles in a cycle. */
  uint32_t failing_read;  /* The read beat to fail, counting from 1; 0 for none. */
  uint32_t failing_write; /* The write burst to fail, likewise. */
  bool decode_error;      /* Fail with DECERR, not SLVERR. */
  bool allow_rereads;     /* Do not report an input that is fetched twice. */
  bool record_writes;
  uint32_t longest_pause; /* Now and then a DMA channel stops for up to this many cycles. */
  uint32_t reset_at;      /* The cycle of a command at which to stop it with a fault; 0 for none. */
  uint32_t intrude_at;    /* The cycle from which another manager writes one register, likewise. */
  uint32_t intruder_offset, intruder_value;
  bool single_port; /* Finish each burst, read or write, before taking another address. */
  bool record_traffic;
  uint32_t zeroize_at; /* The cycle of a command after which the zeroize pin pulses; 0 for none. */
  uint32_t dead_at;    /* The cycle after which the memory takes and starts nothing, likewise. */
  /* What the entropy port gives, with the stalls above, before it starves. It is copied. Null is
   * the operating system's randomness, without end. */
  const uint8_t *entropy;
  size_t entropy_bytes;
  /* From a read's address to its first beat, and from a write's last beat to its response. Zero is
   * the ideal 2. */
  uint32_t memory_latency;
  uint32_t register_delay; /* Cycles that each register access waits before it reaches the core. */
  /* Whatever lies in this range is lent at offset 0, as the queue's rings must be aligned. */
  const void *aligned;
  size_t aligned_bytes;
} kyanite_sim_bus;

/* One DMA write beat with any strobe set. */
typedef struct {
  uint64_t cycle; /* Since the command started. */
  uint32_t buffer_length;
  uint32_t offset; /* Of its first byte in that buffer. */
  uint32_t length;
} kyanite_sim_write;

/* Powers a core up in a state drawn from `seed`, and resets it. A write to `start_register` starts
 * a command, as does one to QUEUE_TAIL. `waveform` names an FST file, in a build that traces, or is
 * null. */
kyanite_sim *kyanite_sim_create(uint32_t start_register, uint32_t seed, const char *waveform);
void kyanite_sim_destroy(kyanite_sim *sim);

/* Resets the core and the bus, and clears any fault. */
void kyanite_sim_reset(kyanite_sim *sim);

/* Also empties the records of writes and of traffic. */
void kyanite_sim_configure(kyanite_sim *sim, const kyanite_sim_bus *bus);

/* For the driver. On a top with no DMA this goes through a kyanite_window. On one with 64-bit
 * addresses it goes through a kyanite_wide, and most buffers lie above 4 GiB. */
const kyanite_transport *kyanite_sim_transport(kyanite_sim *sim);

/* The top's own ports, with neither of those in between. */
const kyanite_transport *kyanite_sim_port(kyanite_sim *sim);

/* Puts memory on the DMA's bus at a fixed address, until the next reset. */
void kyanite_sim_attach(kyanite_sim *sim, uint64_t address, void *data, size_t length);

/* The first failed RTL assertion or broken bus rule, or null. After one the clock stands still,
 * registers read as zero and waits time out, until a reset. */
const char *kyanite_sim_fault(const kyanite_sim *sim);

/* From the last write to the start register to the last rise of the interrupt. */
uint64_t kyanite_sim_command_cycles(const kyanite_sim *sim);
uint64_t kyanite_sim_total_cycles(const kyanite_sim *sim);

/* The SLVERR and DECERR responses since the bus was configured. */
uint32_t kyanite_sim_bus_errors(const kyanite_sim *sim);

size_t kyanite_sim_writes(const kyanite_sim *sim, const kyanite_sim_write **writes);

/* Each new value, other than zero, on the address and data wires of both buses, valid or not: one
 * wire's values in order, then the next wire's. */
size_t kyanite_sim_traffic(kyanite_sim *sim, const void **bytes);

/* The 32-bit words that the entropy port has given since the bus was configured. */
uint32_t kyanite_sim_entropy_words(const kyanite_sim *sim);

/* Holds a seed at the sideload input until the core takes them. Null withdraws. */
void kyanite_sim_offer_seed(kyanite_sim *sim, const uint8_t *seed);
bool kyanite_sim_seed_waits(const kyanite_sim *sim);

/* Is ready at the sideload output for one cycle. Gives the bytes that it got, or 0. */
size_t kyanite_sim_take_secret(kyanite_sim *sim, uint8_t *secret);

/* Once `delay` more cycles have run, holds the zeroize pin high for `cycles`. */
void kyanite_sim_zeroize(kyanite_sim *sim, uint32_t delay, uint32_t cycles);

bool kyanite_sim_alert(const kyanite_sim *sim);

/* Every register and memory of the model, as opaque bytes. Within one simulation, equal bytes mean
 * equal state, which is how a wipe is tested. */
size_t kyanite_sim_state(const kyanite_sim *sim, const void **bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
