/* A batch runs in rounds: lend the buffers of as many items as fit, fill the ring, ring the
 * doorbell, wait for one interrupt, and take everything back.
 *
 * While anything is lent, only the job and the ring are written. See kyanite_command.c. */
#include "kyanite_queue.h"

#include "kyanite_command.h"

/* An entry's words of 32 bits. */
#define ADDRESS(buffer) (2 * (buffer))
#define LENGTH(buffer) (2 * (buffer) + 1)
#define COMMAND_WORD 14
#define SLOT_WORD 15
#define ADDRESS_HIGH(buffer) (16 + 2 * (buffer))

#define ENTRY_WAITS (1u << 24)
#define ENTRY_VERSION (1u << 28)
#define COMPLETION_VALID (1u << 30)
#define COMPLETION_WRITTEN (1u << 31)
#define RING_ALIGNMENT 8u

enum { COMMAND_RING = 8, COMPLETION_RING };

typedef struct {
  uint32_t address, high, length;
} loan;

typedef struct {
  kyanite_job job; /* Its margin also keeps the rest out of a buffer's cache lines. */
  uint8_t *entries, *completions;
  size_t capacity, queued;
  bool by_halves;
  uint64_t patience;
  uint32_t program_buffers;
  uint8_t margin[KYANITE_MAX_CACHE_LINE];
} batch;

static void put_word(uint8_t *words, size_t index, uint32_t value) {
  for (size_t at = 0; at < 4; at++) words[4 * index + at] = (uint8_t)(value >> 8 * at);
}

static uint32_t get_word(const uint8_t *words, size_t index) {
  uint32_t value = 0;
  for (size_t at = 0; at < 4; at++) value |= (uint32_t)words[4 * index + at] << 8 * at;
  return value;
}

bool kyanite_has_queue(const kyanite_device *device) {
  return (device->features & KYANITE_FEATURES_QUEUE_MASK) &&
         kyanite_get(device, KYANITE_ADAPTER) != KYANITE_ADAPTER_COPIES;
}

static bool lend(const batch *b, const void *data, size_t length, bool output, loan *made) {
  const kyanite_device *device = b->job.device;
  const kyanite_direction direction = output ? KYANITE_FROM_DEVICE : KYANITE_TO_DEVICE;
  made->address = made->high = made->length = 0;
  if (!data) return false;
  if (b->by_halves) kyanite_put(device, KYANITE_ADAPTER_HIGH, 0);
  const kyanite_transport *transport = device->transport;
  if (!transport->map(transport->context, data, length, direction, &made->address)) return false;
  if (b->by_halves) made->high = kyanite_get(device, KYANITE_ADAPTER_HIGH);
  made->length = (uint32_t)length;
  return true;
}

static void take_back(const batch *b, loan lent, bool output) {
  const kyanite_transport *transport = b->job.device->transport;
  if (!lent.length) return;
  if (b->by_halves) kyanite_put(b->job.device, KYANITE_ADAPTER_HIGH, lent.high);
  transport->unmap(transport->context, lent.address, lent.length,
                   output ? KYANITE_FROM_DEVICE : KYANITE_TO_DEVICE);
}

/* An entry is its own record of what was lent for it. */
static void take_back_entry(const batch *b, const uint8_t *entry, const kyanite_request *request) {
  for (size_t i = 0; i < KYANITE_BUFFERS; i++) {
    const loan lent = {get_word(entry, ADDRESS(i)), get_word(entry, ADDRESS_HIGH(i)),
                       get_word(entry, LENGTH(i))};
    take_back(b, lent, request->out[i].place != 0);
  }
}

static kyanite_status build(kyanite_job *job, const kyanite_item *item) {
  kyanite_clear_report(&job->report);
  if (item->image.length) return kyanite_build_program(job, item->image, &item->request);
  return kyanite_build(job->device, &item->request, NULL, 0, &job->command, &job->report);
}

/* Gives false, with nothing lent, if the transport has no room for one of the item's buffers. */
static bool enter(batch *b, const kyanite_item *item) {
  const kyanite_command *command = &b->job.command;
  uint8_t *entry = b->entries + b->queued * KYANITE_QUEUE_ENTRY_BYTES;
  kyanite_clear((kyanite_output){entry, KYANITE_QUEUE_ENTRY_BYTES});
  if (build(&b->job, item) != KYANITE_OK) return false;
  b->job.lent = 0;
  for (size_t i = 0; i < KYANITE_BUFFERS; i++) {
    const kyanite_transfer *transfer = &command->buffers[i];
    if (!(command->used >> i & 1) || !transfer->length) continue;
    loan made;
    if (!lend(b, transfer->data, transfer->length, transfer->output, &made)) {
      take_back_entry(b, entry, &item->request);
      return false;
    }
    put_word(entry, ADDRESS(i), made.address);
    put_word(entry, ADDRESS_HIGH(i), made.high);
    put_word(entry, LENGTH(i), made.length);
    b->patience += (uint64_t)made.length * KYANITE_CYCLES_PER_BYTE;
  }
  put_word(entry, COMMAND_WORD, command->word | ENTRY_VERSION | (item->waits ? ENTRY_WAITS : 0));
  put_word(entry, SLOT_WORD, command->slots);
  b->patience += kyanite_patience(&b->job, command);
  b->program_buffers |= command->program_buffers;
  b->queued++;
  return true;
}

static void describe_ring(const kyanite_device *device, uint32_t ring, loan lent) {
  kyanite_put(device, KYANITE_REG_ADDRESS_HIGH(ring), lent.high);
  kyanite_put(device, KYANITE_REG_BUFFERS_ADDRESS(ring), lent.address);
  kyanite_put(device, KYANITE_REG_BUFFERS_LENGTH(ring), lent.length);
}

/* Gives why the queue stopped, or KYANITE_OK, and QUEUE_STATUS if it was started. */
static kyanite_status run_rings(batch *b, loan commands, loan completions, uint32_t *progress) {
  const kyanite_device *device = b->job.device;
  if (kyanite_poll_idle(device) != KYANITE_OK) return KYANITE_ERR_TIMEOUT;
  kyanite_acknowledge(device);
  describe_ring(device, COMMAND_RING, commands);
  describe_ring(device, COMPLETION_RING, completions);
  if (b->program_buffers) kyanite_put(device, KYANITE_REG_PROGRAM_BUFFERS, b->program_buffers);
  kyanite_put(device, KYANITE_REG_QUEUE_SIZE, KYANITE_QUEUE_MAX_ENTRIES - 1);
  kyanite_put(device, KYANITE_REG_IRQ, KYANITE_IRQ_ENABLE_MASK);
  /* The zeroize pin may have made the core ignore one of those. */
  if (kyanite_get(device, KYANITE_REG_ERROR) & KYANITE_ERROR_BUSY_MASK) {
    return kyanite_abort_with(device, KYANITE_ERR_BUSY);
  }
  kyanite_put(device, KYANITE_REG_QUEUE_TAIL, (uint32_t)b->queued);

  b->job.cycles_left = b->patience > UINT32_MAX ? UINT32_MAX : (uint32_t)b->patience;
  const bool ended = kyanite_await_event(&b->job, UINT32_MAX) & KYANITE_STATUS_DONE_MASK;
  if (!ended) (void)kyanite_abort_with(device, KYANITE_ERR_TIMEOUT);
  *progress = kyanite_get(device, KYANITE_REG_QUEUE_STATUS);
  kyanite_acknowledge(device);
  if (!ended) return KYANITE_ERR_TIMEOUT;
  if (*progress & KYANITE_QUEUE_STATUS_ABORTED_MASK) return KYANITE_ERR_ABORTED;
  if (*progress & KYANITE_QUEUE_STATUS_RING_WRITE_MASK) return KYANITE_ERR_BUS_WRITE;
  if (*progress & KYANITE_QUEUE_STATUS_RING_READ_MASK) return KYANITE_ERR_BUS_READ;
  const bool all = FIELD(*progress, KYANITE_QUEUE_STATUS_COMPLETED) == b->queued;
  return all ? KYANITE_OK : KYANITE_ERR_DEVICE;
}

/* Gives false, with neither lent, if the transport refuses one or does not keep it aligned. */
static bool lend_rings(const batch *b, loan *commands, loan *completions) {
  const size_t bytes = b->queued * KYANITE_QUEUE_COMPLETION_BYTES;
  kyanite_clear((kyanite_output){b->completions, bytes});
  bool lent = lend(b, b->entries, b->queued * KYANITE_QUEUE_ENTRY_BYTES, false, commands);
  /* Behind a cache, a platform with no room to bounce it still takes whole lines. */
  lent &= lend(b, b->completions, bytes, true, completions) ||
          lend(b, b->completions, bytes + -bytes % KYANITE_MAX_CACHE_LINE, true, completions);
  if (lent && (commands->address | completions->address) % RING_ALIGNMENT == 0) return true;
  take_back(b, *commands, false);
  take_back(b, *completions, true);
  return false;
}

static kyanite_status read_completion(const uint8_t *completion, kyanite_item *item) {
  const uint32_t word = get_word(completion, 0);
  item->report.errors = word & ~(COMPLETION_VALID | COMPLETION_WRITTEN);
  item->report.cycles = get_word(completion, 1);
  if (word == (COMPLETION_VALID | COMPLETION_WRITTEN)) return KYANITE_OK;
  return kyanite_status_of(kyanite_operation_of(item->request.operation), &item->report);
}

static bool is_queued(const kyanite_item *item) {
  return item->status == KYANITE_PENDING && !item->request.next && !item->request.more;
}

/* Runs the first of `items` and as many more as fit, or none if the first does not. */
static kyanite_status run_round(batch *b, kyanite_item *items, size_t count) {
  b->queued = b->patience = b->program_buffers = 0;
  kyanite_item *end = items;
  for (; end < items + count && b->queued < b->capacity; end++) {
    if (end->status == KYANITE_PENDING && !(is_queued(end) && enter(b, end))) break;
  }
  if (!b->queued) return KYANITE_OK;

  /* The rings can only be lent once they are written, so items may have to make room for them. */
  loan commands, completions;
  while (!lend_rings(b, &commands, &completions)) {
    do end--;
    while (!is_queued(end));
    take_back_entry(b, b->entries + --b->queued * KYANITE_QUEUE_ENTRY_BYTES, &end->request);
    if (!b->queued) return KYANITE_ERR_MAP;
  }

  uint32_t progress = 0;
  const kyanite_status stop = run_rings(b, commands, completions, &progress);
  take_back(b, commands, false);
  take_back(b, completions, true);
  const uint8_t *entry = b->entries;
  for (const kyanite_item *item = items; item < end; item++) {
    if (!is_queued(item)) continue;
    take_back_entry(b, entry, &item->request);
    entry += KYANITE_QUEUE_ENTRY_BYTES;
  }

  size_t n = 0;
  for (kyanite_item *item = items; item < end; item++) {
    if (!is_queued(item)) continue;
    if (n < FIELD(progress, KYANITE_QUEUE_STATUS_COMPLETED)) {
      item->status = read_completion(b->completions + n * KYANITE_QUEUE_COMPLETION_BYTES, item);
    } else if (n < FIELD(progress, KYANITE_QUEUE_STATUS_STARTED)) {
      item->status = stop; /* It ran, but nothing tells how it ended. */
    }
    n++;
  }
  return stop;
}

/* This lends the job to the usual path, which closes it. */
static kyanite_status run_alone(kyanite_job *job, kyanite_item *item) {
  kyanite_device *device = job->device;
  item->status = kyanite_finish(job, kyanite_launch(job, &item->request, build(job, item)));
  item->report = job->report;
  (void)kyanite_open_job(device, job);
  const bool stops = item->status == KYANITE_ERR_ABORTED || item->status == KYANITE_ERR_TIMEOUT;
  return stops ? item->status : KYANITE_OK;
}

/* Each ring has cache lines of its own. */
static void lay_out(batch *b, kyanite_output work) {
  const size_t margins = KYANITE_BATCH_WORK_BYTES(0);
  const size_t each = KYANITE_BATCH_WORK_BYTES(1) - margins;
  b->capacity = 0;
  while (b->capacity < KYANITE_QUEUE_MAX_ENTRIES &&
         margins + (b->capacity + 1) * each <= work.length) {
    b->capacity++;
  }
  if (!b->capacity) return;
  b->entries = work.data + -(uintptr_t)work.data % KYANITE_MAX_CACHE_LINE;
  b->completions = b->entries + b->capacity * KYANITE_QUEUE_ENTRY_BYTES;
}

kyanite_status kyanite_run_batch(kyanite_device *device, kyanite_item *items, size_t count,
                                 kyanite_output work) {
  batch b;
  for (size_t i = 0; i < count; i++) items[i].status = KYANITE_ERR_NOT_RUN;
  if (!kyanite_open_job(device, &b.job)) return KYANITE_ERR_BUSY;
  for (kyanite_item *item = items; item < items + count; item++) {
    const kyanite_status built = build(&b.job, item);
    item->status = built == KYANITE_OK ? KYANITE_PENDING : built;
    item->report = b.job.report;
  }

  kyanite_status stop = KYANITE_OK;
  const bool has_queue = kyanite_has_queue(device);
  b.by_halves = has_queue && kyanite_get(device, KYANITE_ADAPTER) == KYANITE_ADAPTER_HALVES;
  lay_out(&b, work);
  if (!b.capacity || !work.data) stop = KYANITE_ERR_ARGUMENT;
  for (size_t i = 0; i < count && stop == KYANITE_OK; i++) {
    kyanite_item *item = &items[i];
    if (has_queue && is_queued(item)) stop = run_round(&b, item, count - i);
    if (stop == KYANITE_OK && item->status == KYANITE_PENDING) stop = run_alone(&b.job, item);
  }

  kyanite_status result = stop;
  kyanite_clear_report(&device->last);
  if (stop == KYANITE_ERR_ARGUMENT || stop == KYANITE_ERR_MAP) device->last.field = "work";
  for (kyanite_item *item = items; item < items + count; item++) {
    if (item->status == KYANITE_PENDING) item->status = KYANITE_ERR_NOT_RUN;
    if (item->status == KYANITE_OK) continue;
    kyanite_clear_outputs(&item->request);
    if (result == KYANITE_OK) {
      result = item->status;
      device->last = item->report;
    }
  }
  device->job = NULL;
  return result;
}
