/* serial:PATH is a board on a serial line, whose core has its buffers in a window.
 *
 * A round trip costs far more than a word. So writes are queued until something must be read, and
 * the read of a register brings those after it along. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kyanite_regs.h"
#include "kyanite_window.h"
#include "serial_line.h"

enum { HELLO = 1, WRITE, ENTROPY, WAIT, READ, SIDELOAD };
#define STEP(code, count, argument) \
  ((uint32_t)(code) << 28 | (uint32_t)(count) << 18 | (uint32_t)(argument))

enum { GREETING_MAGIC, GREETING_FRAME_WORDS, GREETING_POOL_WORDS, GREETING_HZ, GREETING_WORDS };
#define BOARD_MAGIC 0x4E41594Bu /* "KYAN" */
#define POOL_WORDS 64u

/* The line is silent during a wait. Even a simulated board runs this well within the time-out. */
#define LONGEST_WAIT_CYCLES 20000u
/* Fewer than a request and its reply take on the line, at any clock that can run the line. */
#define READ_CYCLES 2000u
#define EVENTS (KYANITE_STATUS_DONE_MASK | KYANITE_STATUS_HUNGRY_MASK | KYANITE_STATUS_FULL_MASK)
#define WORD_BYTES 4u
#define MOST_AHEAD (KYANITE_REG_WIPE_CYCLES / WORD_BYTES + 1)

typedef struct {
  serial_line line;
  kyanite_window window;
  bool has_window;
  pid_t user; /* The process whose turn it is, or 0. */
  bool masked, pool_is_filled;

  uint32_t steps[SERIAL_MAX_STEP_WORDS];
  size_t count;
  uint32_t *open_write; /* The last step, if it is a WRITE, */
  uint32_t next_offset; /* and where that would go on. */

  /* Registers as last read, by word. They serve once each and in rising order, until a write. That
   * is as if the driver's own reads had come a moment earlier. */
  uint32_t ahead[KYANITE_REG_PROGRAM_BUFFERS / WORD_BYTES];
  uint32_t first_ahead, end_ahead;
} board;

/* Sends the queued steps, of which the last ones give `wanted` words. */
static void flush(board *self, uint32_t *data, size_t wanted) {
  if (self->user != getpid()) {
    serial_line_fail(&self->line, "the core was used without kyanite_platform_begin");
  }
  serial_line_exchange(&self->line, self->steps, self->count, data, wanted);
  explicit_bzero(self->steps, self->count * sizeof self->steps[0]);
  self->count = self->end_ahead = 0;
  self->open_write = NULL;
}

static void make_room(board *self, size_t words) {
  if (self->count + words > SERIAL_MAX_STEP_WORDS) flush(self, NULL, 0);
}

static uint32_t *add_step(board *self, uint32_t step, size_t data_words) {
  make_room(self, 1 + data_words);
  uint32_t *place = &self->steps[self->count];
  *place = step;
  self->count += 1 + data_words;
  self->open_write = NULL;
  return place;
}

static void queue_write(board *self, uint32_t offset, uint32_t value) {
  self->end_ahead = 0;
  make_room(self, 2);
  if (!self->open_write || offset != self->next_offset) {
    uint32_t *step = add_step(self, STEP(WRITE, 0, offset / WORD_BYTES), 0);
    self->open_write = step;
  }
  *self->open_write += STEP(0, 1, 0);
  self->steps[self->count++] = value;
  self->next_offset = offset + WORD_BYTES;
}

/* The board has no source of entropy. A pool serves one command, and is then replaced or wiped. */
static void fill_pool(board *self, size_t words) {
  serial_line_random(&self->line, add_step(self, STEP(ENTROPY, words, 0), words) + 1, words);
  self->pool_is_filled = words > 0;
}

static void write_register(void *context, uint32_t offset, uint32_t value) {
  board *self = context;
  const uint32_t seed = (value & KYANITE_COMMAND_SEED_FROM_MASK) >> KYANITE_COMMAND_SEED_FROM_SHIFT;
  if (offset == KYANITE_REG_COMMAND && (self->masked || seed == KYANITE_SEED_SOURCE_ENTROPY)) {
    fill_pool(self, POOL_WORDS);
  }
  queue_write(self, offset, value);
}

static void write_block(void *context, uint32_t offset, const uint8_t *data, size_t length) {
  for (uint32_t at = 0; at < length; at += WORD_BYTES) {
    uint32_t word = 0;
    for (uint32_t i = 0; i < WORD_BYTES; i++) word |= (uint32_t)data[at + i] << 8 * i;
    queue_write(context, offset + at, word);
  }
}

/* Adds a read of the registers from `offset` to `last`, and sends all. The steps that are queued
 * give `earlier_count` words first. */
static void read_ahead(board *self, uint32_t offset, uint32_t last, uint32_t *earlier,
                       size_t earlier_count) {
  const uint32_t first = offset / WORD_BYTES, count = last / WORD_BYTES + 1 - first;
  uint32_t data[GREETING_WORDS + MOST_AHEAD];
  add_step(self, STEP(READ, count, first), 0);
  flush(self, data, earlier_count + count);
  for (size_t i = 0; i < earlier_count; i++) earlier[i] = data[i];
  memcpy(self->ahead + first, data + earlier_count, count * sizeof data[0]);
  self->first_ahead = first;
  self->end_ahead = first + count;
}

static uint32_t read_register(void *context, uint32_t offset) {
  board *self = context;
  const uint32_t word = offset / WORD_BYTES;
  if (offset >= sizeof self->ahead) {
    uint32_t value;
    add_step(self, STEP(READ, 1, word), 0);
    flush(self, &value, 1);
    return value;
  }
  if (word < self->first_ahead || word >= self->end_ahead) {
    const bool early = offset <= KYANITE_REG_WIPE_CYCLES;
    read_ahead(self, offset, early ? KYANITE_REG_WIPE_CYCLES : sizeof self->ahead - 1, NULL, 0);
  }
  self->first_ahead = word + 1;
  return self->line.fault[0] ? 0 : self->ahead[word];
}

static void read_block(void *context, uint32_t offset, uint8_t *data, size_t length) {
  uint32_t words[SERIAL_MAX_REPLY_WORDS];
  for (uint32_t at = 0; at < length; at += sizeof words) {
    const size_t bytes = length - at < sizeof words ? length - at : sizeof words;
    add_step(context, STEP(READ, bytes / WORD_BYTES, (offset + at) / WORD_BYTES), 0);
    flush(context, words, bytes / WORD_BYTES);
    for (size_t i = 0; i < bytes; i++) {
      data[at + i] = (uint8_t)(words[i / WORD_BYTES] >> 8 * (i % WORD_BYTES));
    }
  }
  explicit_bzero(words, sizeof words);
}

static bool wait_for_interrupt(void *context, uint32_t cycles) {
  board *self = context;
  uint32_t raised;
  do {
    const uint32_t slice = cycles < LONGEST_WAIT_CYCLES ? cycles : LONGEST_WAIT_CYCLES;
    make_room(self, 2);
    add_step(self, STEP(WAIT, 0, slice), 0);
    read_ahead(self, KYANITE_REG_STATUS, KYANITE_REG_WIPE_CYCLES, &raised, 1);
    /* An interrupt that is stuck high must use the time-out up as fast as one that stays low. */
    if (!(self->ahead[KYANITE_REG_STATUS / WORD_BYTES] & EVENTS)) raised = 0;
    cycles -= slice;
  } while (!raised && cycles && !self->line.fault[0]);
  if (!raised) self->end_ahead = 0;
  return raised;
}

static kyanite_status open_window(board *self) {
  const kyanite_window_port port = {.context = self,
                                    .read = read_register,
                                    .write = write_register,
                                    .wait = wait_for_interrupt,
                                    .read_block = read_block,
                                    .write_block = write_block,
                                    .read_cycles = READ_CYCLES};
  return kyanite_window_init(&self->window, &port);
}

static void greet(board *self) {
  uint32_t greeting[GREETING_WORDS];
  add_step(self, STEP(HELLO, 0, 0), 0);
  read_ahead(self, KYANITE_REG_ID, KYANITE_REG_IRQ, greeting, GREETING_WORDS);
  if (greeting[GREETING_MAGIC] != BOARD_MAGIC ||
      greeting[GREETING_FRAME_WORDS] < SERIAL_MAX_FRAME_WORDS ||
      greeting[GREETING_POOL_WORDS] < POOL_WORDS) {
    serial_line_fail(&self->line, "the board's bridge is not Kyanite's; is the right bitstream "
                     "loaded?");
  }
  self->masked = self->ahead[KYANITE_REG_CAPS / WORD_BYTES] & KYANITE_CAPS_MASKED_MASK;
}

static void begin_turn(void *handle) {
  board *self = handle;
  explicit_bzero(self->steps, sizeof self->steps);
  self->count = 0;
  self->open_write = NULL;
  /* After a fault or a fork, the window may be halfway through a command. */
  if (self->user || self->line.fault[0]) self->has_window = false;
  self->user = getpid();
  serial_line_restart(&self->line);
  greet(self);
  if (self->has_window) return;
  const kyanite_status status = open_window(self);
  self->has_window = status == KYANITE_OK && !self->line.fault[0];
  if (status == KYANITE_ERR_UNSUPPORTED) {
    serial_line_fail(&self->line, "the core has no buffer window; is the right bitstream loaded?");
  }
}

/* The board has no fuses. Its bridge has room for one share, so a masked core's second is zero. */
static void offer_root(void *handle, const uint8_t *root, size_t shares) {
  const size_t words = shares ? KYANITE_PLATFORM_ROOT_BYTES / WORD_BYTES : 0;
  uint32_t *data = add_step(handle, STEP(SIDELOAD, words, 0), words) + 1;
  memset(data, 0, words * WORD_BYTES);
  for (size_t i = 0; i < shares * KYANITE_PLATFORM_ROOT_BYTES; i++) {
    data[i / WORD_BYTES % words] ^= (uint32_t)root[i] << 8 * (i % WORD_BYTES);
  }
}

static void wipe_bridge(void *handle) {
  fill_pool(handle, 0);
  offer_root(handle, NULL, 0);
}

static void end_turn(void *handle) {
  board *self = handle;
  if (self->pool_is_filled) fill_pool(self, 0);
  flush(self, NULL, 0);
  self->user = 0;
}

static const char *find_fault(void *handle) {
  const board *self = handle;
  return self->line.fault[0] ? self->line.fault : NULL;
}

static const kyanite_transport *open_board(kyanite_platform *platform, const char *path) {
  board *self = platform->handle = calloc(1, sizeof *self);
  if (!self) return kyanite_platform_fail(platform, "out of memory");
  if (!serial_line_open(&self->line, platform, path)) {
    free(self);
    return NULL;
  }
  /* Outside a turn this sends nothing, and only fills the transport in. */
  open_window(self);
  self->line.fault[0] = '\0';
  return &self->window.transport;
}

static void close_board(void *handle) {
  board *self = handle;
  serial_line_close(&self->line);
  explicit_bzero(self, sizeof *self);
  free(self);
}

const kyanite_backend kyanite_serial_backend = {.scheme = "serial",
                                                .open = open_board,
                                                .fault = find_fault,
                                                .close = close_board,
                                                .begin = begin_turn,
                                                .wipe = wipe_bridge,
                                                .end = end_turn,
                                                .offer_root = offer_root};
