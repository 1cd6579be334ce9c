/* The life of a command: lend the buffers, start, feed, read the verdict, take them back.
 *
 * While anything is lent, only the job is written. The device may share a cache line with a buffer,
 * and a write to it would then be lost, or be written back over the core's result. */
#include "kyanite_build.h"

/* Over ten times the slowest command, and over 821 attempts at signing, on the slowest core. */
#define DEFAULT_TIMEOUT_CYCLES 1000000u
#define DEFAULT_SIGN_TIMEOUT_CYCLES 100000000u

/* A core that lists none would take a later code for another: its field has five bits. */
#define OPERATIONS_BEFORE_THE_LIST ((2u << KYANITE_OPERATION_SABER_MULTIPLY) - 1)
#define ALL_BUFFERS ((1u << KYANITE_BUFFERS) - 1)
#define EVENTS (KYANITE_STATUS_DONE_MASK | KYANITE_STATUS_HUNGRY_MASK)

/* In order of precedence: a fault of the device explains any failed check that came with it. */
static const struct {
  uint32_t mask;
  kyanite_status status;
} ERRORS[] = {
    {KYANITE_ERROR_ALERT_MASK, KYANITE_ERR_ALERT},
    {KYANITE_TRANSPORT_NO_ROOM, KYANITE_ERR_MAP},
    {KYANITE_ERROR_BUS_READ_MASK, KYANITE_ERR_BUS_READ},
    {KYANITE_ERROR_BUS_WRITE_MASK, KYANITE_ERR_BUS_WRITE},
    {KYANITE_ERROR_ABORTED_MASK, KYANITE_ERR_ABORTED},
    {KYANITE_ERROR_MICROCODE_MASK, KYANITE_ERR_MICROCODE},
    {KYANITE_ERROR_BUSY_MASK, KYANITE_ERR_BUSY},
    {KYANITE_ERROR_DENIED_MASK, KYANITE_ERR_DENIED},
    {KYANITE_ERROR_STARVED_MASK, KYANITE_ERR_STARVED},
    {KYANITE_ERROR_ENTROPY_MASK, KYANITE_ERR_ENTROPY},
    {KYANITE_ERROR_UNSUPPORTED_MASK, KYANITE_ERR_UNSUPPORTED},
    /* The driver has checked every length, so the core disagrees with the standard. */
    {KYANITE_ERROR_LENGTH_MASK, KYANITE_ERR_DEVICE},
    {KYANITE_ERROR_KEY_HASH_MASK, KYANITE_ERR_KEY_HASH},
    {KYANITE_ERROR_MODULUS_MASK, KYANITE_ERR_MODULUS},
    {KYANITE_ERROR_KEY_RANGE_MASK, KYANITE_ERR_KEY_RANGE},
    {KYANITE_ERROR_KEY_MISMATCH_MASK, KYANITE_ERR_KEY_MISMATCH},
    {KYANITE_ERROR_ATTEMPTS_MASK, KYANITE_ERR_ATTEMPTS},
    {KYANITE_ERROR_SIGNATURE_MASK, KYANITE_ERR_SIGNATURE},
    {KYANITE_ERROR_DIGEST_MASK, KYANITE_ERR_DIGEST},
    {KYANITE_ERROR_LOW_ORDER_MASK, KYANITE_ERR_LOW_ORDER},
};

/* A register read takes at least a cycle, so counting reads bounds the time from below. */
kyanite_status kyanite_poll_idle(const kyanite_device *device) {
  for (uint32_t n = 0; kyanite_get(device, KYANITE_REG_STATUS) & KYANITE_STATUS_BUSY_MASK; n++) {
    if (n >= device->timeout_cycles) return KYANITE_ERR_TIMEOUT;
  }
  return KYANITE_OK;
}

kyanite_status kyanite_init(kyanite_device *device, const kyanite_transport *transport) {
  device->transport = transport;
  device->caps = device->features = 0;
  device->testing = false;
  device->work = NULL;
  device->run_plain = NULL;
  device->job = NULL;
  device->timeout_cycles = DEFAULT_TIMEOUT_CYCLES;
  device->sign_timeout_cycles = DEFAULT_SIGN_TIMEOUT_CYCLES;
  kyanite_clear_report(&device->last);
  kyanite_clear((kyanite_output){(uint8_t *)device->operations, sizeof device->operations});
  if (kyanite_get(device, KYANITE_REG_ID) != KYANITE_ID_MAGIC_VALUE) return KYANITE_ERR_NO_DEVICE;
  const uint32_t version = kyanite_get(device, KYANITE_REG_VERSION);
  if (FIELD(version, KYANITE_VERSION_MAJOR) != KYANITE_VERSION_MAJOR_VALUE) {
    return KYANITE_ERR_NO_DEVICE;
  }

  device->caps = kyanite_get(device, KYANITE_REG_CAPS);
  /* An older core does not list its operations, so CAPS alone must tell. */
  const bool lists = FIELD(version, KYANITE_VERSION_MINOR) >= KYANITE_MINOR_WITH_FEATURES;
  if (lists) device->features = kyanite_get(device, KYANITE_REG_FEATURES);
  for (uint32_t i = 0; i < COUNT(device->operations); i++) {
    device->operations[i] = lists ? kyanite_get(device, KYANITE_REG_OPERATIONS(i)) : 0;
  }
  if (!lists) device->operations[0] = OPERATIONS_BEFORE_THE_LIST;
  /* A newer core may verify without the rest of ML-DSA, so its row in the table asks for no bit. */
  if (!lists && !(device->caps & KYANITE_CAPS_DSA_MASK)) {
    device->operations[0] &= ~(1u << KYANITE_OPERATION_DSA_VERIFY);
  }
  return KYANITE_OK;
}

bool kyanite_has_operation(const kyanite_device *device, uint32_t operation) {
  const kyanite_operation *row = kyanite_operation_of(operation);
  return row && is_present(device, row);
}

static kyanite_status wait_for_wipe(const kyanite_device *device, kyanite_report *report) {
  kyanite_status status = kyanite_poll_idle(device);
  if (status == KYANITE_OK) report->wipe_cycles = kyanite_get(device, KYANITE_REG_WIPE_CYCLES);
  return status;
}

kyanite_status kyanite_wait_idle(kyanite_device *device) {
  return device->job ? KYANITE_ERR_BUSY : wait_for_wipe(device, &device->last);
}

static kyanite_status stop(const kyanite_device *device, uint32_t control) {
  kyanite_put(device, KYANITE_REG_CONTROL, control);
  /* The request takes a moment to show in STATUS.busy. */
  (void)kyanite_get(device, KYANITE_REG_STATUS);
  return kyanite_poll_idle(device);
}

void kyanite_acknowledge(const kyanite_device *device) {
  kyanite_put(device, KYANITE_REG_STATUS, KYANITE_STATUS_DONE_MASK);
  kyanite_put(device, KYANITE_REG_ERROR, UINT32_MAX);
}

static kyanite_status stop_from_outside(const kyanite_device *device, uint32_t control) {
  kyanite_status status = stop(device, control);
  /* An open job has yet to read how its command ended. */
  if (!device->job) kyanite_acknowledge(device);
  return status;
}

kyanite_status kyanite_zeroize(kyanite_device *device) {
  return stop_from_outside(device, KYANITE_CONTROL_ZEROIZE_MASK);
}

kyanite_status kyanite_abort(kyanite_device *device) {
  return stop_from_outside(device, KYANITE_CONTROL_ABORT_MASK);
}

/* Not a zeroize: a slow bus or a failed source must not cost the keys in the slots. */
kyanite_status kyanite_abort_with(const kyanite_device *device, kyanite_status status) {
  const bool stopped = stop(device, KYANITE_CONTROL_ABORT_MASK) == KYANITE_OK;
  kyanite_acknowledge(device);
  return stopped ? status : KYANITE_ERR_TIMEOUT;
}

void kyanite_clear(kyanite_output bytes) {
  /* Volatile, so that the loop is neither dropped nor turned into a call to memset. */
  volatile uint8_t *data = bytes.data;
  for (size_t at = 0; data && at < bytes.length; at++) data[at] = 0;
}

void kyanite_clear_outputs(const kyanite_request *request) {
  for (const kyanite_sink *sink = request->out; sink < request->out + KYANITE_BUFFERS; sink++) {
    if (sink->place == KYANITE_PLACE_MEMORY || sink->place == KYANITE_PLACE_SHARES) {
      kyanite_clear(sink->bytes);
    }
  }
}

static kyanite_status lend(kyanite_job *job, size_t buffer, const kyanite_transfer *transfer) {
  const kyanite_transport *transport = job->device->transport;
  kyanite_loan *loan = &job->loans[buffer];
  if (transfer->length == 0) return KYANITE_OK;
  loan->direction = transfer->output ? KYANITE_FROM_DEVICE : KYANITE_TO_DEVICE;
  if (!transfer->data || !transport->map(transport->context, transfer->data, transfer->length,
                                         loan->direction, &loan->address)) {
    return kyanite_blame(&job->report, transfer->name, KYANITE_ERR_MAP);
  }
  loan->length = transfer->length;
  job->lent |= 1u << buffer;
  return KYANITE_OK;
}

/* `buffers` has a bit for each. */
static void take_back(kyanite_job *job, uint32_t buffers) {
  const kyanite_transport *transport = job->device->transport;
  const kyanite_loan *loan = job->loans;
  for (uint32_t due = job->lent & buffers; due; due >>= 1, loan++) {
    if (due & 1) transport->unmap(transport->context, loan->address, loan->length, loan->direction);
  }
  job->lent &= ~buffers;
}

/* `buffers` has a bit for each. One that is not lent gets no length, and the core then never uses
 * the address that it holds from an earlier command, whoever gave that. */
static void describe_buffers(const kyanite_job *job, uint32_t buffers) {
  void (*const write)(void *, uint32_t, uint32_t) = job->device->transport->write;
  void *const context = job->device->transport->context;
  const bool wide = job->device->features & KYANITE_FEATURES_ADDRESS64_MASK;
  for (uint32_t i = 0, due = buffers & job->lent; due; i++, due >>= 1) {
    if (!(due & 1)) continue;
    /* Another program may have left an upper half. A kyanite_wide writes its own after this. */
    if (wide) write(context, KYANITE_REG_ADDRESS_HIGH(i), 0);
    write(context, KYANITE_REG_BUFFERS_ADDRESS(i), job->loans[i].address);
    write(context, KYANITE_REG_BUFFERS_LENGTH(i), (uint32_t)job->loans[i].length);
  }
  for (uint32_t i = 0, due = buffers & ~job->lent; due; i++, due >>= 1) {
    if (due & 1) write(context, KYANITE_REG_BUFFERS_LENGTH(i), 0);
  }
}

static bool ignored_a_write(const kyanite_device *device) {
  return kyanite_get(device, KYANITE_REG_ERROR) & KYANITE_ERROR_BUSY_MASK;
}

/* The zeroize pin can make the core busy at any moment, and it then ignores writes. A command must
 * not start with an older one's addresses, nor be waited for if it never started. */
static bool write_registers(const kyanite_job *job, const kyanite_command *command) {
  const kyanite_device *device = job->device;
  kyanite_put(device, KYANITE_REG_ERROR, UINT32_MAX);
  describe_buffers(job, ALL_BUFFERS);
  kyanite_put(device, KYANITE_REG_STATUS, KYANITE_STATUS_DONE_MASK);
  kyanite_put(device, KYANITE_REG_SLOT, command->slots);
  if (command->program_buffers) {
    kyanite_put(device, KYANITE_REG_PROGRAM_BUFFERS, command->program_buffers);
  }
  kyanite_put(device, KYANITE_REG_IRQ, KYANITE_IRQ_ENABLE_MASK);
  if (ignored_a_write(device)) return false;
  kyanite_put(device, KYANITE_REG_COMMAND,
              command->word | (device->testing ? KYANITE_COMMAND_TEST_MASK : 0));
  return !ignored_a_write(device);
}

static uint32_t saturated(uint64_t cycles) {
  return cycles > UINT32_MAX ? UINT32_MAX : (uint32_t)cycles;
}

static uint64_t cycles_for(const kyanite_job *job, size_t buffer) {
  return job->lent >> buffer & 1 ? (uint64_t)job->loans[buffer].length * KYANITE_CYCLES_PER_BYTE
                                 : 0;
}

uint32_t kyanite_patience(const kyanite_job *job, const kyanite_command *command) {
  const kyanite_device *device = job->device;
  uint64_t cycles = cycles_for(job, KYANITE_BUFFER_OUTPUT);
  cycles += command->operation->repeats ? device->sign_timeout_cycles : device->timeout_cycles;
  if (command->port_beats) {
    cycles += (uint64_t)kyanite_get(device, KYANITE_REG_PORT_TIMEOUT) * command->port_beats;
  }
  return saturated(cycles);
}

static kyanite_status begin_wait(kyanite_job *job) {
  job->cycles_left = saturated(job->patience + cycles_for(job, KYANITE_BUFFER_MESSAGE));
  return job->status = KYANITE_PENDING;
}

kyanite_status kyanite_start(kyanite_job *job, const kyanite_command *command) {
  job->word = command->word;
  job->more = command->word & KYANITE_COMMAND_MORE_MASK;
  kyanite_status status = kyanite_poll_idle(job->device);
  for (uint32_t i = 0, due = command->used; status == KYANITE_OK && due; i++, due >>= 1) {
    if (due & 1) status = lend(job, i, &command->buffers[i]);
  }
  if (status == KYANITE_OK && write_registers(job, command)) {
    job->patience = kyanite_patience(job, command);
    return begin_wait(job);
  }
  if (status == KYANITE_OK) status = kyanite_abort_with(job->device, KYANITE_ERR_BUSY);
  take_back(job, ALL_BUFFERS);
  return status;
}

kyanite_status kyanite_status_of(const kyanite_operation *operation, kyanite_report *report) {
  size_t i = 0;
  while (i < COUNT(ERRORS) && !(report->errors & ERRORS[i].mask)) i++;
  if (i == COUNT(ERRORS)) return KYANITE_ERR_DEVICE;
  /* The lengths are the image's own, so it is the program that reached beyond a buffer. */
  if (ERRORS[i].mask == KYANITE_ERROR_LENGTH_MASK && operation->loaded) {
    return KYANITE_ERR_MICROCODE;
  }
  const kyanite_status status = ERRORS[i].status;
  if ((status >= KYANITE_ERR_MODULUS && status <= KYANITE_ERR_KEY_MISMATCH) ||
      status == KYANITE_ERR_LOW_ORDER) {
    report->field = operation->checked;
  }
  return status;
}

/* Fragments are hashed only once, so a guard does not vouch for them. */
static uint32_t verdict_due(uint32_t word, bool guarded) {
  if (guarded && (word & KYANITE_COMMAND_MORE_MASK)) return 0;
  return KYANITE_VERDICT(word & (KYANITE_COMMAND_OP_MASK | KYANITE_COMMAND_OP_HIGH_MASK),
                         FIELD(word, KYANITE_COMMAND_SET));
}

/* Success needs the core's verdict and no error, and a message that was read to its end. */
static kyanite_status read_verdict(kyanite_job *job, uint32_t flags) {
  const kyanite_device *device = job->device;
  const uint32_t errors = job->report.errors = kyanite_get(device, KYANITE_REG_ERROR);
  job->report.cycles = kyanite_get(device, KYANITE_REG_CYCLES);
  const bool guarded = device->features & KYANITE_FEATURES_GUARD_MASK;
  const uint32_t due = verdict_due(job->word, guarded);
  const uint32_t verdict = guarded ? kyanite_get(device, KYANITE_REG_VERDICT) : due;
  kyanite_put(device, KYANITE_REG_STATUS, KYANITE_STATUS_DONE_MASK);
  if (errors == 0 && (flags & KYANITE_STATUS_VALID_MASK) && !job->more && verdict == due) {
    job->report.verdict = verdict;
    return KYANITE_OK;
  }
  kyanite_put(device, KYANITE_REG_ERROR, errors);
  /* A refused command may still have transfers in flight, which must end before the loans do. */
  if (wait_for_wipe(device, &job->report) != KYANITE_OK) return KYANITE_ERR_TIMEOUT;
  return kyanite_status_of(job->command.operation, &job->report);
}

static kyanite_status close_job(kyanite_job *job, kyanite_status status) {
  if (status != KYANITE_OK) job->report.verdict = 0; /* An earlier command of the job had one. */
  job->device->last = job->report;
  job->device->job = NULL;
  return job->status = status;
}

/* The running command has ended, or never started. */
static kyanite_status end_command(kyanite_job *job, kyanite_status status) {
  take_back(job, ALL_BUFFERS);
  if (job->command.has_plain) status = job->device->run_plain(job, status);
  if (status == KYANITE_PENDING) return status;
  /* The core streams, so it may have written part of an output before a check failed. */
  for (size_t buffer = 0; status != KYANITE_OK && buffer < KYANITE_BUFFERS; buffer++) {
    const kyanite_transfer *transfer = &job->command.buffers[buffer];
    if ((job->command.used >> buffer & 1) && transfer->output) {
      kyanite_clear((kyanite_output){(uint8_t *)transfer->data, transfer->length});
    }
  }
  return close_job(job, status);
}

static kyanite_status abandon(kyanite_job *job, kyanite_status status) {
  return end_command(job, kyanite_abort_with(job->device, status));
}

bool kyanite_open_job(kyanite_device *device, kyanite_job *job) {
  if (device->job == job) return false;
  job->status = KYANITE_ERR_BUSY;
  if (device->job) return false;
  device->job = job;
  job->device = device;
  kyanite_clear_report(&job->report);
  return true;
}

kyanite_status kyanite_launch(kyanite_job *job, const kyanite_request *request,
                              kyanite_status built) {
  const bool plain = built == KYANITE_OK && job->command.has_plain;
  if (plain && !job->device->work) built = KYANITE_ERR_NO_WORK;
  if (built != KYANITE_OK) {
    kyanite_clear_outputs(request);
    return close_job(job, built);
  }

  job->next = request->next;
  job->context = request->context;
  job->lent = 0;
  if (plain) return end_command(job, KYANITE_PENDING);
  const kyanite_status status = kyanite_start(job, &job->command);
  return status == KYANITE_PENDING ? status : end_command(job, status);
}

kyanite_status kyanite_submit(kyanite_device *device, kyanite_job *job,
                              const kyanite_request *request) {
  if (!kyanite_open_job(device, job)) return KYANITE_ERR_BUSY;
  return kyanite_launch(job, request,
                        kyanite_build(device, request, NULL, 0, &job->command, &job->report));
}

static bool is_open(kyanite_status status) {
  return status == KYANITE_PENDING || status == KYANITE_HUNGRY;
}

kyanite_status kyanite_feed(kyanite_job *job, kyanite_input fragment, bool last) {
  if (!is_open(job->status)) return job->status;
  if (job->status != KYANITE_HUNGRY) {
    return abandon(job, kyanite_blame(&job->report, "msg", KYANITE_ERR_ARGUMENT));
  }
  if (fragment.length != (uint32_t)fragment.length) {
    return abandon(job, kyanite_wrong_length(&job->report, "msg", fragment.length, UINT32_MAX));
  }
  const kyanite_transfer transfer = {"msg", fragment.data, fragment.length, false, NULL};
  const kyanite_status status = lend(job, KYANITE_BUFFER_MESSAGE, &transfer);
  if (status != KYANITE_OK) return abandon(job, status);
  job->more = !last;
  describe_buffers(job, 1u << KYANITE_BUFFER_MESSAGE);
  kyanite_put(job->device, KYANITE_REG_FEED,
              KYANITE_FEED_GO_MASK | (last ? 0 : KYANITE_FEED_MORE_MASK));
  return begin_wait(job);
}

static kyanite_status answer_hunger(kyanite_job *job) {
  if (!job->more) return abandon(job, KYANITE_ERR_DEVICE);
  take_back(job, 1u << KYANITE_BUFFER_MESSAGE);
  job->status = KYANITE_HUNGRY;
  if (!job->next) return job->status;
  kyanite_input fragment = {NULL, 0};
  const kyanite_fragment kind = job->next(job->context, &fragment);
  if (kind != KYANITE_SOURCE_MORE && kind != KYANITE_SOURCE_LAST) {
    return abandon(job, KYANITE_ERR_SOURCE);
  }
  return kyanite_feed(job, fragment, kind == KYANITE_SOURCE_LAST);
}

uint32_t kyanite_await_event(kyanite_job *job, uint32_t cycles) {
  const kyanite_transport *transport = job->device->transport;
  if (cycles > job->cycles_left) cycles = job->cycles_left;
  do {
    const bool woken = cycles == 0 || transport->wait(transport->context, cycles);
    /* A wake-up costs a cycle, so a stuck or polled interrupt line times out too. */
    const uint32_t spent = woken ? 1 : cycles;
    job->cycles_left -= job->cycles_left ? spent : 0;
    cycles -= cycles ? spent : 0;
    const uint32_t flags = woken ? kyanite_get(job->device, KYANITE_REG_STATUS) : 0;
    if (flags & EVENTS) return flags;
  } while (cycles > 0);
  return 0;
}

kyanite_status kyanite_poll(kyanite_job *job, uint32_t cycles) {
  if (job->status != KYANITE_PENDING) return job->status;
  const uint32_t flags = kyanite_await_event(job, cycles);
  if (flags & KYANITE_STATUS_DONE_MASK) return end_command(job, read_verdict(job, flags));
  if (flags & KYANITE_STATUS_HUNGRY_MASK) return answer_hunger(job);
  return job->cycles_left ? KYANITE_PENDING : abandon(job, KYANITE_ERR_TIMEOUT);
}

kyanite_status kyanite_cancel(kyanite_job *job) {
  return is_open(job->status) ? abandon(job, KYANITE_ERR_ABORTED) : job->status;
}

kyanite_status kyanite_finish(kyanite_job *job, kyanite_status submitted) {
  kyanite_status status = submitted;
  while (status == KYANITE_PENDING) status = kyanite_poll(job, UINT32_MAX);
  return status == KYANITE_HUNGRY ? abandon(job, KYANITE_ERR_SOURCE) : status;
}

kyanite_status kyanite_run(kyanite_device *device, const kyanite_request *request) {
  kyanite_job job;
  return kyanite_finish(&job, kyanite_submit(device, &job, request));
}
