/* Does a DMA's work, at the moments that the driver's accesses to the registers mark.
 *
 * A buffer's "address" is the number of its loan. Descriptors are held back until COMMAND or FEED,
 * when the inputs go in. Reading STATUS moves the command on, and writing it wipes the RAMs. */
#include "kyanite_window.h"

#include "kyanite_regs.h"

#define WORD 4u
#define FIELD(value, name) (((value) & name##_MASK) >> name##_SHIFT)
#define MINOR_WITH_WINDOW 3u
#define MINOR_WITH_GUARD 5u
#define DESCRIPTOR_BYTES (KYANITE_REG_BUFFERS_ADDRESS(1) - KYANITE_REG_BUFFERS_ADDRESS(0))
#define EVENTS (KYANITE_STATUS_DONE_MASK | KYANITE_STATUS_HUNGRY_MASK | KYANITE_STATUS_FULL_MASK)
#define BUS_ERRORS (KYANITE_ERROR_BUS_READ_MASK | KYANITE_ERROR_BUS_WRITE_MASK)
/* Far longer than any wipe. */
#define STUCK_CYCLES (1u << 20)

enum {
  IDLE,
  REFUSED, /* The buffers do not fit, so the core was never told of the command. */
  RUNNING,
  STOPPING, /* An abort or a zeroize has been asked for. */
  ENDED     /* The results are out, or there are none. */
};

static uint32_t get(const kyanite_window *w, uint32_t offset) {
  return w->port.read(w->port.context, offset);
}

static void put(const kyanite_window *w, uint32_t offset, uint32_t value) {
  w->port.write(w->port.context, offset, value);
}

/* A request takes a moment to show in STATUS, and the port may have held it back. */
static void control(const kyanite_window *w, uint32_t request) {
  put(w, KYANITE_REG_CONTROL, request);
  (void)get(w, KYANITE_REG_STATUS);
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static void copy_in(const kyanite_window *w, const kyanite_window_buffer *buffer, size_t length) {
  const uint32_t offset = w->layout.input.base + buffer->offset;
  size_t at = w->port.write_block ? length - length % WORD : 0;
  if (at) w->port.write_block(w->port.context, offset, buffer->data, at);
  for (; at < length; at += WORD) {
    uint32_t word = 0;
    for (size_t i = least(WORD, length - at); i-- > 0;) word = word << 8 | buffer->data[at + i];
    put(w, offset + (uint32_t)at, word);
  }
}

static void copy_out(const kyanite_window *w, const kyanite_window_buffer *buffer, size_t length) {
  const uint32_t offset = w->layout.output.base + buffer->offset;
  size_t at = w->port.read_block ? length - length % WORD : 0;
  if (at) w->port.read_block(w->port.context, offset, buffer->data, at);
  while (at < length) {
    uint32_t word = get(w, offset + (uint32_t)at);
    for (size_t i = 0; i < WORD && at < length; i++, word >>= 8) buffer->data[at++] = (uint8_t)word;
  }
}

static const kyanite_window_ram *ram_of(const kyanite_window *w, const kyanite_window_buffer *b) {
  return b->output ? &w->layout.output : &w->layout.input;
}

/* As much of it as there is room for up to the end of its RAM. */
static size_t next_part(const kyanite_window *w, const kyanite_window_buffer *buffer) {
  return least(buffer->length, ram_of(w, buffer)->bytes - buffer->offset);
}

static void pass(kyanite_window_buffer *buffer, size_t length) {
  buffer->data += length;
  buffer->length -= length;
}

/* A guard reads a message twice, but fragments only once. So only the caller may choose those. */
static bool may_cut_message(const kyanite_window *w) {
  return w->more || FIELD(get(w, KYANITE_REG_VERSION), KYANITE_VERSION_MINOR) < MINOR_WITH_GUARD ||
         !(get(w, KYANITE_REG_FEATURES) & KYANITE_FEATURES_GUARD_MASK);
}

/* Gives each buffer its place. The message comes last, and takes all the room that is left. */
static bool lay_out(kyanite_window *w, uint32_t operation) {
  uint32_t used[2] = {0, 0};
  for (size_t i = 0; i < KYANITE_BUFFERS; i++) {
    const size_t index = (KYANITE_BUFFER_MESSAGE + 1 + i) % KYANITE_BUFFERS;
    kyanite_window_buffer *buffer = &w->buffers[index];
    buffer->offset = used[buffer->output];
    const size_t part = next_part(w, buffer);
    if (part < buffer->length) {
      const bool streams = buffer->output
                               ? w->layout.drains && operation == KYANITE_OPERATION_HASH
                               : index == KYANITE_BUFFER_MESSAGE && part > 0 && may_cut_message(w);
      if (!streams) return false;
    }
    used[buffer->output] += ((uint32_t)part + WORD - 1) / WORD * WORD;
  }
  return !w->more || w->buffers[KYANITE_BUFFER_MESSAGE].offset < w->layout.input.bytes;
}

/* Describes a buffer to the core, and copies in what fits of an input. */
static void offer(kyanite_window *w, uint32_t index) {
  kyanite_window_buffer *buffer = &w->buffers[index];
  const size_t length = buffer->output ? buffer->length : next_part(w, buffer);
  if (length == 0) return;
  put(w, KYANITE_REG_BUFFERS_ADDRESS(index), ram_of(w, buffer)->base + buffer->offset);
  put(w, KYANITE_REG_BUFFERS_LENGTH(index), (uint32_t)length);
  if (buffer->output) return;
  copy_in(w, buffer, length);
  pass(buffer, length);
}

static bool has_fragment(const kyanite_window *w) {
  return !w->buffers[KYANITE_BUFFER_MESSAGE].output && w->buffers[KYANITE_BUFFER_MESSAGE].length;
}

static void start(kyanite_window *w, uint32_t command) {
  w->more = command & KYANITE_COMMAND_MORE_MASK;
  w->lost = false;
  const uint32_t operation = command & (KYANITE_COMMAND_OP_MASK | KYANITE_COMMAND_OP_HIGH_MASK);
  w->state = lay_out(w, operation) ? RUNNING : REFUSED;
  if (w->state == REFUSED) return;
  put(w, KYANITE_REG_CONTROL, KYANITE_CONTROL_CLAIM_WINDOW_MASK);
  for (uint32_t index = 0; index < KYANITE_BUFFERS; index++) offer(w, index);
  put(w, KYANITE_REG_COMMAND, command | (has_fragment(w) ? KYANITE_COMMAND_MORE_MASK : 0));
}

static void feed(kyanite_window *w) {
  offer(w, KYANITE_BUFFER_MESSAGE);
  const bool more = w->more || has_fragment(w);
  put(w, KYANITE_REG_FEED, KYANITE_FEED_GO_MASK | (more ? KYANITE_FEED_MORE_MASK : 0));
}

/* Copies out what the output RAM holds, and gives whether that was all. A zeroize makes it read as
 * zeros, and so does a broken line, so STATUS must vouch for it afterwards. */
static bool collect(kyanite_window *w) {
  bool whole = true;
  for (kyanite_window_buffer *each = w->buffers; each < w->buffers + KYANITE_BUFFERS; each++) {
    if (!each->output || !each->length) continue;
    const size_t length = next_part(w, each);
    copy_out(w, each, length);
    pass(each, length);
    each->offset = 0;
    whole &= each->length == 0;
  }
  if (!(get(w, KYANITE_REG_STATUS) & KYANITE_STATUS_READABLE_MASK)) w->lost = true;
  return whole;
}

/* Deals with what STATUS asks for, and gives what the driver is to see of it. */
static uint32_t serve(kyanite_window *w, uint32_t status) {
  if (status & KYANITE_STATUS_DONE_MASK) {
    const bool valid = status & KYANITE_STATUS_VALID_MASK;
    if (valid && (w->state == STOPPING || has_fragment(w) || !collect(w))) w->lost = true;
    w->state = ENDED;
  } else if (w->state == STOPPING) {
    return status & ~KYANITE_STATUS_HUNGRY_MASK;
  } else if (status & KYANITE_STATUS_FULL_MASK) {
    if (collect(w)) w->lost = true;
    control(w, w->lost ? KYANITE_CONTROL_ABORT_MASK : KYANITE_CONTROL_DRAINED_MASK);
  } else if ((status & KYANITE_STATUS_HUNGRY_MASK) && has_fragment(w)) {
    feed(w);
    return status & ~KYANITE_STATUS_HUNGRY_MASK;
  }
  return status;
}

static uint32_t cycles_of_a_read(const kyanite_window *w) {
  return w->port.read_cycles ? w->port.read_cycles : 1;
}

/* The driver counts each poll as one cycle. So once the core is plainly stuck, one read answers as
 * many polls as it takes cycles. */
static uint32_t read_status(kyanite_window *w) {
  if (w->repeats_due) {
    w->repeats_due--;
    return w->status;
  }
  w->status = get(w, KYANITE_REG_STATUS);
  if (w->state == RUNNING || !(w->status & KYANITE_STATUS_BUSY_MASK)) {
    w->busy_cycles = 0;
  } else if (w->busy_cycles < STUCK_CYCLES) {
    w->busy_cycles += (uint32_t)least(cycles_of_a_read(w), STUCK_CYCLES);
  } else {
    w->repeats_due = cycles_of_a_read(w) - 1;
  }
  return w->status;
}

static uint32_t read_register(void *context, uint32_t offset) {
  kyanite_window *w = context;
  if (offset == KYANITE_ADAPTER) return KYANITE_ADAPTER_COPIES;
  if (offset == KYANITE_REG_ERROR) {
    if (w->state == REFUSED) return KYANITE_TRANSPORT_NO_ROOM;
    const uint32_t errors = get(w, offset) | (w->lost ? KYANITE_ERROR_ABORTED_MASK : 0);
    /* An abort takes the RAMs away, so the core's last accesses fail as a matter of course. */
    return errors & KYANITE_ERROR_ABORTED_MASK ? errors & ~BUS_ERRORS : errors;
  }
  if (offset != KYANITE_REG_STATUS) return get(w, offset);
  if (w->state == REFUSED) return KYANITE_STATUS_DONE_MASK;
  uint32_t status = read_status(w);
  if (w->state == RUNNING || w->state == STOPPING) status = serve(w, status);
  return w->lost ? status & ~KYANITE_STATUS_VALID_MASK : status;
}

static void forget_command(kyanite_window *w) {
  for (kyanite_window_buffer *each = w->buffers; each < w->buffers + KYANITE_BUFFERS; each++) {
    each->length = 0;
    each->output = false;
  }
  w->state = IDLE;
  w->lost = false;
}

static void describe(kyanite_window *w, uint32_t offset, uint32_t value) {
  const uint32_t index = (offset - KYANITE_REG_BUFFERS_ADDRESS(0)) / DESCRIPTOR_BYTES;
  kyanite_window_buffer *buffer = &w->buffers[index];
  if (offset == KYANITE_REG_BUFFERS_LENGTH(index)) {
    buffer->length = least(buffer->length, value);
    if (buffer->length) return;
    buffer->output = false;
    put(w, offset, 0);
  } else if (value < KYANITE_BUFFERS) {
    buffer->data = w->loans[value].data;
    buffer->length = w->loans[value].length;
    buffer->output = w->loans[value].output;
  }
}

static void write_register(void *context, uint32_t offset, uint32_t value) {
  kyanite_window *w = context;
  w->busy_cycles = w->repeats_due = 0;
  if (offset - KYANITE_REG_BUFFERS_ADDRESS(0) < KYANITE_BUFFERS * DESCRIPTOR_BYTES) {
    describe(w, offset, value);
  } else if (offset == KYANITE_REG_COMMAND) {
    start(w, value);
  } else if (offset == KYANITE_REG_FEED && w->state == RUNNING) {
    w->more = value & KYANITE_FEED_MORE_MASK;
    feed(w);
  } else if (offset == KYANITE_REG_ERROR && (value & KYANITE_ERROR_ABORTED_MASK)) {
    put(w, offset, value | BUS_ERRORS);
  } else {
    put(w, offset, value);
  }

  if (offset == KYANITE_REG_CONTROL && w->state == RUNNING) w->state = STOPPING;
  /* However a command ends, the driver acknowledges it before it takes the buffers back. */
  if (offset == KYANITE_REG_STATUS && w->state != IDLE) {
    if (w->state != REFUSED) control(w, KYANITE_CONTROL_RELEASE_WINDOW_MASK);
    forget_command(w);
  }
}

static bool wait_for_core(void *context, uint32_t cycles) {
  const kyanite_window *w = context;
  /* In the second case the core may have ended while something else read STATUS. */
  if (w->state == REFUSED || w->state == ENDED) return true;
  if (w->port.wait) return w->port.wait(w->port.context, cycles);
  for (uint32_t left = cycles; !(get(w, KYANITE_REG_STATUS) & EVENTS);) {
    if (left <= cycles_of_a_read(w)) return false;
    left -= cycles_of_a_read(w);
  }
  return true;
}

static bool map(void *context, const void *data, size_t length, kyanite_direction direction,
                uint32_t *address) {
  kyanite_window *w = context;
  uint32_t free = 0;
  while (free < KYANITE_BUFFERS && w->loans[free].length) free++;
  if (free == KYANITE_BUFFERS || !w->layout.input.bytes) return false;
  w->loans[free].data = (uint8_t *)data;
  w->loans[free].length = length;
  w->loans[free].output = direction == KYANITE_FROM_DEVICE;
  *address = free;
  return true;
}

static void unmap(void *context, uint32_t address, size_t length, kyanite_direction direction) {
  (void)length, (void)direction;
  if (address < KYANITE_BUFFERS) ((kyanite_window *)context)->loans[address].length = 0;
}

void kyanite_window_init_with(kyanite_window *w, const kyanite_window_port *port,
                              const kyanite_window_layout *layout) {
  w->transport = (kyanite_transport){w, read_register, write_register, wait_for_core, map, unmap};
  w->port = *port;
  w->layout = *layout;
  for (size_t index = 0; index < KYANITE_BUFFERS; index++) w->loans[index].length = 0;
  w->busy_cycles = w->repeats_due = 0;
  forget_command(w);
}

kyanite_status kyanite_window_init(kyanite_window *w, const kyanite_window_port *port) {
  static const kyanite_window_layout NONE = {{0, 0}, {0, 0}, true};
  kyanite_window_init_with(w, port, &NONE);
  if (get(w, KYANITE_REG_ID) != KYANITE_ID_MAGIC_VALUE) return KYANITE_ERR_NO_DEVICE;
  const uint32_t version = get(w, KYANITE_REG_VERSION);
  if (FIELD(version, KYANITE_VERSION_MAJOR) != KYANITE_VERSION_MAJOR_VALUE) {
    return KYANITE_ERR_NO_DEVICE;
  }
  if (FIELD(version, KYANITE_VERSION_MINOR) < MINOR_WITH_WINDOW) return KYANITE_ERR_UNSUPPORTED;
  const uint32_t sizes = get(w, KYANITE_REG_WINDOW), bases = get(w, KYANITE_REG_WINDOW_BASES);
  w->layout.input.base = FIELD(bases, KYANITE_WINDOW_BASES_INPUT_BASE);
  w->layout.input.bytes = FIELD(sizes, KYANITE_WINDOW_INPUT_BYTES);
  w->layout.output.base = FIELD(bases, KYANITE_WINDOW_BASES_OUTPUT_BASE);
  w->layout.output.bytes = FIELD(sizes, KYANITE_WINDOW_OUTPUT_BYTES);
  return w->layout.input.bytes ? KYANITE_OK : KYANITE_ERR_UNSUPPORTED;
}
