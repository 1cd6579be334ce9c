/* Batches, on whatever top the model has. Each result is held against that of a single command. */
#include <stdalign.h>

#include "check.h"
#include "kyanite_bare_metal.h"
#include "kyanite_queue.h"
#include "kyanite_sim.h"

#define ITEMS 12
#define DIGEST_BYTES 32
#define BUS_ADDRESS 0x1000u

static kyanite_sim *sim;
static kyanite_device device;
static kyanite_item items[ITEMS];
static kyanite_output digests[ITEMS], expected[ITEMS];
static unsigned doorbells;

static void count_doorbells(void *context, uint32_t offset, uint32_t value) {
  doorbells += offset == KYANITE_REG_QUEUE_TAIL;
  kyanite_sim_transport(sim)->write(context, offset, value);
}

/* Each item hashes the output of the one before. */
static void chain(const kyanite_output *outputs) {
  memset(items, 0, sizeof items);
  for (size_t i = 0; i < ITEMS; i++) {
    kyanite_request *request = &items[i].request;
    request->operation = KYANITE_OPERATION_HASH;
    if (i) request->in[KYANITE_HASH_MSG] = kyanite_from_memory(in(outputs[i - 1]));
    request->out[KYANITE_HASH_OUT] = kyanite_to_memory(outputs[i]);
    items[i].waits = true;
    memset(outputs[i].data, 0xEE, outputs[i].length);
  }
  doorbells = 0;
}

/* The same results, from items that need nothing of each other. */
static void side_by_side(const kyanite_output *inputs, const kyanite_output *outputs) {
  chain(outputs);
  for (size_t i = 0; i < ITEMS; i++) {
    if (i) items[i].request.in[KYANITE_HASH_MSG].bytes = in(inputs[i - 1]);
    items[i].waits = false;
  }
}

static void check_first(size_t count, const kyanite_output *outputs) {
  for (size_t i = 0; i < count; i++) {
    CHECK(items[i].status == KYANITE_OK && items[i].report.cycles && same(outputs[i], expected[i]));
  }
}

static void test_the_room_for_the_rings_sets_the_rounds(void) {
  static const size_t ENTRIES[] = {1, 5, ITEMS, 200}, ROUNDS[] = {ITEMS, 3, 1, 1};
  for (size_t n = 0; n < COUNT(ENTRIES); n++) {
    chain(digests);
    const kyanite_output work = block(KYANITE_BATCH_WORK_BYTES(ENTRIES[n]), 0xFF);
    CHECK(kyanite_run_batch(&device, items, ITEMS, work) == KYANITE_OK);
    CHECK(doorbells == (kyanite_has_queue(&device) ? ROUNDS[n] : 0));
    check_first(ITEMS, digests);
  }
  chain(digests);
  const kyanite_output too_small = block(KYANITE_BATCH_WORK_BYTES(1) - 1, 0);
  CHECK(kyanite_run_batch(&device, items, ITEMS, too_small) == KYANITE_ERR_ARGUMENT);
  CHECK(blames(&device, "work") && items[0].status == KYANITE_ERR_NOT_RUN && is_zero(digests[0]));
}

static kyanite_fragment last_fragment(void *context, kyanite_input *fragment) {
  *fragment = in(*(const kyanite_output *)context);
  return KYANITE_SOURCE_LAST;
}

static void test_what_the_queue_cannot_take_keeps_its_place(kyanite_output work) {
  chain(digests);
  items[4].request.in[KYANITE_HASH_MSG].bytes.length = 0;
  items[4].request.next = last_fragment;
  items[4].request.context = &digests[3];
  items[9].request.out[KYANITE_HASH_OUT].bytes.length--;
  items[10].request.in[KYANITE_HASH_MSG].bytes.data = NULL;
  items[11].request.in[KYANITE_HASH_MSG].bytes = in(digests[0]);
  CHECK(kyanite_run_batch(&device, items, ITEMS, work) == KYANITE_ERR_LENGTH);
  check_first(9, digests);
  CHECK(blames(&device, "out_len") && items[9].report.needed_length == DIGEST_BYTES);
  CHECK(items[10].status == KYANITE_ERR_MAP && is_zero(digests[10]));
  CHECK(items[11].status == KYANITE_OK && same(digests[11], expected[1]));
}

static void test_an_open_job_is_left_alone(kyanite_output work) {
  kyanite_job job;
  chain(digests);
  CHECK(kyanite_submit(&device, &job, &items[0].request) == KYANITE_PENDING);
  CHECK(kyanite_run_batch(&device, items + 1, 1, work) == KYANITE_ERR_BUSY);
  CHECK(items[1].status == KYANITE_ERR_NOT_RUN);
  CHECK(kyanite_poll(&job, UINT32_MAX) == KYANITE_OK && digests[1].data[0] == 0xEE);
}

static bool give_up_early(void *context, uint32_t cycles) {
  (void)cycles;
  return kyanite_sim_transport(sim)->wait(context, 600);
}

static void test_a_time_out_tells_which_items_ran(kyanite_transport transport,
                                                  kyanite_output work) {
  kyanite_device hasty;
  transport.wait = give_up_early;
  CHECK(kyanite_init(&hasty, &transport) == KYANITE_OK && kyanite_wait_idle(&hasty) == KYANITE_OK);
  chain(digests);
  CHECK(kyanite_run_batch(&hasty, items, ITEMS, work) == KYANITE_ERR_TIMEOUT);
  size_t ran = 0;
  while (items[ran].status == KYANITE_OK) ran++;
  CHECK(ran > 0 && ran < ITEMS - 1);
  check_first(ran, digests);
  for (size_t i = ran; i < ITEMS; i++) {
    CHECK(items[i].status == KYANITE_ERR_NOT_RUN ||
          (i == ran && items[i].status == KYANITE_ERR_ABORTED));
    CHECK(is_zero(digests[i]));
  }
}

static unsigned loans;

static bool map_a_few(void *context, const void *data, size_t length, kyanite_direction direction,
                      uint32_t *address) {
  if (loans == KYANITE_BUFFERS) return false;
  loans++;
  return kyanite_sim_transport(sim)->map(context, data, length, direction, address);
}

static void unmap_a_few(void *context, uint32_t address, size_t length, kyanite_direction way) {
  loans--;
  kyanite_sim_transport(sim)->unmap(context, address, length, way);
}

static void test_few_loans_make_short_rounds(kyanite_transport transport, kyanite_output work) {
  kyanite_device frugal;
  transport.map = map_a_few;
  transport.unmap = unmap_a_few;
  CHECK(kyanite_init(&frugal, &transport) == KYANITE_OK);
  side_by_side(expected, digests);
  CHECK(kyanite_run_batch(&frugal, items, ITEMS, work) == KYANITE_OK && doorbells == 6 && !loans);
  check_first(ITEMS, digests);
}

static void clean(void *context, const void *data, size_t length) {
  (void)context, (void)data, (void)length;
}

static void invalidate(void *context, void *data, size_t length) { clean(context, data, length); }

static kyanite_bare_metal platform;

static bool map(void *context, const void *data, size_t length, kyanite_direction direction,
                uint32_t *address) {
  (void)context;
  return platform.transport.map(platform.transport.context, data, length, direction, address);
}

static void unmap(void *context, uint32_t address, size_t length, kyanite_direction direction) {
  (void)context;
  platform.transport.unmap(platform.transport.context, address, length, direction);
}

/* These outputs share cache lines, so the core writes each elsewhere, and it is copied back
 * later. */
static void test_an_output_that_is_bounced_ends_its_round(kyanite_transport transport) {
  static struct {
    alignas(128) uint8_t digests[ITEMS][DIGEST_BYTES], inputs[ITEMS][DIGEST_BYTES];
    uint8_t bounce[4096], work[KYANITE_BATCH_WORK_BYTES(ITEMS)];
  } ram;
  const kyanite_bare_metal_config config = {
      .memory = (uintptr_t)&ram, .memory_bytes = sizeof ram, .bus_address = BUS_ADDRESS,
      .invalidate = invalidate,  .clean = clean,             .cache_line = 64,
      .bounce = {ram.bounce, sizeof ram.bounce}};
  kyanite_output inputs[ITEMS], outputs[ITEMS];
  kyanite_device cached;
  transport.map = map;
  transport.unmap = unmap;
  kyanite_sim_attach(sim, BUS_ADDRESS, &ram, sizeof ram);
  CHECK(kyanite_bare_metal_init(&platform, &config) == KYANITE_OK);
  CHECK(kyanite_init(&cached, &transport) == KYANITE_OK);
  for (size_t i = 0; i < ITEMS; i++) outputs[i] = (kyanite_output){ram.digests[i], DIGEST_BYTES};
  chain(outputs);
  const kyanite_output work = {ram.work, sizeof ram.work};
  CHECK(kyanite_run_batch(&cached, items, ITEMS, work) == KYANITE_OK);
  check_first(ITEMS, outputs);

  /* These use up the platform's bounce entries before the rings are lent. */
  for (size_t i = 0; i < ITEMS; i++) {
    inputs[i] = (kyanite_output){ram.inputs[i], DIGEST_BYTES};
    memcpy(ram.inputs[i], expected[i].data, DIGEST_BYTES);
  }
  side_by_side(inputs, outputs);
  CHECK(kyanite_run_batch(&cached, items, ITEMS, work) == KYANITE_OK && doorbells == 2);
  check_first(ITEMS, outputs);

  chain(outputs);
  const kyanite_output unreachable = block(KYANITE_BATCH_WORK_BYTES(1), 0);
  CHECK(kyanite_run_batch(&cached, items, ITEMS, unreachable) == KYANITE_ERR_MAP);
  CHECK(blames(&cached, "work") && items[0].status == KYANITE_ERR_NOT_RUN);
}

int main(void) {
  sim = kyanite_sim_create(KYANITE_REG_COMMAND, 1, NULL);
  kyanite_transport transport = *kyanite_sim_transport(sim);
  transport.write = count_doorbells;
  CHECK(kyanite_init(&device, &transport) == KYANITE_OK);
  CHECK(kyanite_has_queue(&device) == HAS_QUEUE);
  for (size_t i = 0; i < ITEMS; i++) {
    digests[i] = block(DIGEST_BYTES, 0);
    expected[i] = block(DIGEST_BYTES, 0);
  }
  chain(expected);
  for (size_t i = 0; i < ITEMS; i++) CHECK(kyanite_run(&device, &items[i].request) == KYANITE_OK);

  const kyanite_output work = block(KYANITE_BATCH_WORK_BYTES(ITEMS), 0);
  test_the_room_for_the_rings_sets_the_rounds();
  test_what_the_queue_cannot_take_keeps_its_place(work);
  test_an_open_job_is_left_alone(work);
  if (HAS_QUEUE) test_a_time_out_tells_which_items_ran(transport, work);
  if (HAS_QUEUE && !(device.features & KYANITE_FEATURES_ADDRESS64_MASK)) {
    test_few_loans_make_short_rounds(transport, work);
    test_an_output_that_is_bounced_ends_its_round(transport);
  }

  CHECK(!kyanite_sim_fault(sim));
  kyanite_sim_destroy(sim);
  free_blocks();
  puts("passed");
  return 0;
}
