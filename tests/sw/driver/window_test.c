/* The window transport on a top with no DMA, through a port that is slow, and that can fail. */
#include "check.h"
#include "kyanite_masked.h"
#include "kyanite_request.h"
#include "kyanite_sim.h"
#include "kyanite_window.h"

#define RAM_BYTES 8192u
#define READ_CYCLES 500u

static kyanite_sim *sim;
static const kyanite_transport *top;
static kyanite_window window;
static kyanite_device device;

static struct {
  unsigned accesses, reads;       /* A block is one. */
  unsigned zeroize_at, dead_from; /* Accesses, counted from 1. */
  bool slow;                      /* Reads take as long as the port says. */
  bool unflushed;                 /* No read has followed a write to CONTROL. */
  uint32_t offset, clear, set;    /* Bits to change in what a register reads as. */
} line;

static void pass_time(unsigned reads) {
  while (reads--) top->read(sim, KYANITE_REG_ID);
}

/* Long enough for a wipe to end unseen. */
static void zeroize(void) {
  kyanite_sim_zeroize(sim, 0, 1);
  pass_time(4);
  while (top->read(sim, KYANITE_REG_STATUS) & KYANITE_STATUS_BUSY_MASK) continue;
}

static bool carries(bool write) {
  line.reads += !write;
  line.unflushed &= write;
  if (++line.accesses == line.zeroize_at) zeroize();
  return !line.dead_from || line.accesses < line.dead_from;
}

static uint32_t read_word(void *context, uint32_t offset) {
  if (!carries(false)) return 0;
  if (line.slow) pass_time(READ_CYCLES / 2);
  const uint32_t value = top->read(context, offset);
  return offset == line.offset ? (value & ~line.clear) | line.set : value;
}

static void write_word(void *context, uint32_t offset, uint32_t value) {
  if (carries(true)) top->write(context, offset, value);
  line.unflushed |= offset == KYANITE_REG_CONTROL;
}

static bool wait_for_irq(void *context, uint32_t cycles) {
  return carries(false) && top->wait(context, cycles);
}

static void read_block(void *context, uint32_t offset, uint8_t *data, size_t length) {
  CHECK(length && (offset | length) % 4 == 0);
  const bool alive = carries(false);
  for (uint32_t at = 0; at < length; at += 4) {
    const uint32_t word = alive ? top->read(context, offset + at) : 0;
    memcpy(data + at, &word, 4);
  }
}

static void write_block(void *context, uint32_t offset, const uint8_t *data, size_t length) {
  CHECK(length && (offset | length) % 4 == 0);
  if (!carries(true)) return;
  for (uint32_t at = 0, word; at < length; at += 4) {
    memcpy(&word, data + at, 4);
    top->write(context, offset + at, word);
  }
}

static kyanite_window_port port = {NULL,       read_word,   write_word, wait_for_irq,
                                   read_block, write_block, READ_CYCLES};

static void connect(void) {
  static uint8_t work[KYANITE_WORK_BYTES];
  memset(&line, 0, sizeof line);
  CHECK(kyanite_window_init(&window, &port) == KYANITE_OK);
  CHECK(kyanite_init(&device, &window.transport) == KYANITE_OK);
  kyanite_lend_work(&device, (kyanite_output){work, sizeof work});
  CHECK(kyanite_abort(&device) == KYANITE_OK);
  line.accesses = line.reads = 0;
}

static bool is_released(void) {
  return !line.unflushed && !(top->read(sim, KYANITE_REG_STATUS) & KYANITE_STATUS_CLAIMED_MASK);
}

static kyanite_output counting(size_t length) {
  const kyanite_output bytes = block(length, 0);
  for (size_t i = 0; i < length; i++) bytes.data[i] = (uint8_t)(i % 251);
  return bytes;
}

static kyanite_status shake(kyanite_device *on, kyanite_output text, kyanite_output out) {
  memset(out.data, 1, out.length);
  return kyanite_hash(on, KYANITE_SHAKE128, &(kyanite_message){in(text), NULL, NULL}, out);
}

/* Through the simulator's own port, which goes word by word. Python holds that against hashlib. */
static kyanite_output expected_shake(kyanite_output text, size_t length) {
  kyanite_device plain;
  const kyanite_output out = block(length, 0);
  CHECK(kyanite_init(&plain, kyanite_sim_transport(sim)) == KYANITE_OK);
  CHECK(shake(&plain, text, out) == KYANITE_OK);
  return out;
}

static void test_blocks_and_polling_give_the_same_in_few_reads(void) {
  const kyanite_output text = counting(2 * RAM_BYTES + 3), out = block(2 * RAM_BYTES + 1, 0);
  const kyanite_output expected = expected_shake(text, out.length);
  line.slow = true;
  CHECK(shake(&device, text, out) == KYANITE_OK && same(out, expected) && is_released());
  CHECK(line.reads < 40);
  port.wait = NULL;
  connect();
  CHECK(shake(&device, text, out) == KYANITE_OK && same(out, expected) && is_released());
  port.wait = wait_for_irq;
}

/* Strikes at each of a command's last accesses. The result is right, or an error and zeros. */
static void sweep(unsigned *trigger, size_t length, unsigned last_accesses) {
  const kyanite_output text = counting(33), out = block(length, 0);
  const kyanite_output expected = expected_shake(text, length);
  connect();
  CHECK(shake(&device, text, out) == KYANITE_OK);
  unsigned failures = 0;
  for (unsigned at = line.accesses; at > 0 && last_accesses-- > 0; at--) {
    if (line.dead_from) connect();
    while (top->read(sim, KYANITE_REG_STATUS) & KYANITE_STATUS_BUSY_MASK) continue;
    line.accesses = 0;
    *trigger = at;
    const bool ok = shake(&device, text, out) == KYANITE_OK;
    CHECK(ok ? same(out, expected) : is_zero(out));
    CHECK(line.dead_from || is_released());
    failures += !ok;
  }
  CHECK(failures > 3);
}

static void test_a_zeroize_at_any_moment_gives_no_wrong_result(void) {
  sweep(&line.zeroize_at, 33, UINT32_MAX);
  sweep(&line.zeroize_at, RAM_BYTES + 5, 17);
}

static void test_nor_does_a_line_that_dies(void) { sweep(&line.dead_from, 33, UINT32_MAX); }

static void test_a_core_that_stays_busy_costs_few_reads(void) {
  line.offset = KYANITE_REG_STATUS;
  line.set = KYANITE_STATUS_BUSY_MASK;
  port.read_cycles = 60000;
  CHECK(kyanite_window_init(&window, &port) == KYANITE_OK);
  port.read_cycles = READ_CYCLES;
  CHECK(kyanite_wait_idle(&device) == KYANITE_ERR_TIMEOUT && line.reads < 50);
  CHECK(kyanite_abort(&device) == KYANITE_ERR_TIMEOUT && line.reads < 100);
  line.set = 0;
  pass_time(RAM_BYTES);
  CHECK(kyanite_wait_idle(&device) == KYANITE_OK);
}

static void test_the_window_is_released_however_a_command_ends(void) {
  const kyanite_output text = counting(3 * RAM_BYTES), out = block(3 * RAM_BYTES, 0);
  const kyanite_request request = {.operation = KYANITE_OPERATION_HASH,
                                   .set = KYANITE_SHAKE128,
                                   .in[KYANITE_BUFFER_MESSAGE] = kyanite_from_memory(in(text)),
                                   .out[KYANITE_BUFFER_OUTPUT] = kyanite_to_memory(out)};
  kyanite_job job;
  CHECK(kyanite_submit(&device, &job, &request) == KYANITE_PENDING && !is_released());
  while (is_zero(out)) CHECK(kyanite_poll(&job, 0) == KYANITE_PENDING);
  CHECK(kyanite_cancel(&job) == KYANITE_ERR_ABORTED && is_zero(out) && is_released());

  CHECK(kyanite_submit(&device, &job, &request) == KYANITE_PENDING);
  CHECK(kyanite_abort(&device) == KYANITE_OK);
  CHECK(kyanite_poll(&job, 100) == KYANITE_ERR_ABORTED && is_released());

  const kyanite_input ek = in(block(800, 0xFF));
  CHECK(kyanite_kem_check_ek(&device, KYANITE_ML_KEM_512, ek) == KYANITE_ERR_MODULUS);
  CHECK(!(top->read(sim, KYANITE_REG_STATUS) & KYANITE_STATUS_CLAIMED_MASK));
}

static void test_a_core_that_asks_for_too_much_overruns_nothing(void) {
  const kyanite_output text = counting(5), out = block(40, 0);
  line.offset = KYANITE_REG_STATUS;
  line.clear = KYANITE_STATUS_DONE_MASK;
  line.set = KYANITE_STATUS_FULL_MASK;
  device.timeout_cycles = 2000;
  CHECK(shake(&device, text, out) != KYANITE_OK && is_zero(out));
}

static void test_buffers_that_do_not_fit_are_refused(void) {
  const kyanite_window_layout small = {{0x4000, 800}, {0x8000, 100}, false};
  const kyanite_output text = counting(900), out = block(101, 0), fits = block(100, 0);
  kyanite_window_init_with(&window, &port, &small);
  CHECK(shake(&device, text, out) == KYANITE_ERR_MAP && is_zero(out));
  CHECK(kyanite_kem_check_ek(&device, KYANITE_ML_KEM_768, in(block(1184, 0))) == KYANITE_ERR_MAP);
  CHECK(kyanite_kem_check_ek(&device, KYANITE_ML_KEM_512, in(block(800, 0))) == KYANITE_OK);
  CHECK(shake(&device, text, fits) == KYANITE_OK && same(fits, expected_shake(text, 100)));
}

static void test_other_hardware_is_refused(void) {
  line.clear = UINT32_MAX;
  line.offset = KYANITE_REG_WINDOW;
  CHECK(kyanite_window_init(&window, &port) == KYANITE_ERR_UNSUPPORTED);
  CHECK(shake(&device, counting(1), block(1, 0)) == KYANITE_ERR_MAP);
  line.offset = KYANITE_REG_ID;
  CHECK(kyanite_window_init(&window, &port) == KYANITE_ERR_NO_DEVICE);
}

int main(void) {
  static void (*const tests[])(void) = {
      test_blocks_and_polling_give_the_same_in_few_reads,
      test_a_zeroize_at_any_moment_gives_no_wrong_result,
      test_nor_does_a_line_that_dies,
      test_a_core_that_stays_busy_costs_few_reads,
      test_the_window_is_released_however_a_command_ends,
      test_a_core_that_asks_for_too_much_overruns_nothing,
      test_buffers_that_do_not_fit_are_refused,
      test_other_hardware_is_refused,
  };
  port.context = sim = kyanite_sim_create(KYANITE_REG_COMMAND, 1, NULL);
  top = kyanite_sim_port(sim);
  for (size_t i = 0; i < COUNT(tests); i++) {
    connect();
    tests[i]();
    CHECK(!kyanite_sim_fault(sim));
    free_blocks();
  }
  kyanite_sim_destroy(sim);
  puts("passed");
  return 0;
}
