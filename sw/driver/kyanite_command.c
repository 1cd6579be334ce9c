/* The life of a command: check, lend the buffers, start, feed, read the verdict, take them back. */
#include "kyanite_command.h"

#include "kyanite_regs.h"

/* About twenty times the slowest command, and over twice 821 attempts at signing, on one lane. */
#define DEFAULT_TIMEOUT_CYCLES 1000000u
#define DEFAULT_SIGN_TIMEOUT_CYCLES 100000000u
#define TIMEOUT_CYCLES_PER_BYTE 16u
/* The longest seed, on the narrowest bus. */
#define MAX_PORT_BEATS (KYANITE_KEM_SEED_BYTES / 4)
/* A seed's two shares, and room for the mask generator's seed in both parts of a slot's command. */
#define MAX_MASKED_PORT_BEATS (3 * MAX_PORT_BEATS)

#define EVENTS (KYANITE_STATUS_DONE_MASK | KYANITE_STATUS_HUNGRY_MASK)

/* A buffer that the core may reach. A length of zero means that nothing is lent. */
typedef struct {
  uint32_t address;
  size_t length;
  kyanite_direction direction;
} loan;

/* In order of precedence: a fault of the device explains any failed check that came with it. */
static const struct {
  uint32_t mask;
  kyanite_status status;
} ERRORS[] = {
    {KYANITE_ERROR_ALERT_MASK, KYANITE_ERR_ALERT},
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
};

static uint32_t get(const kyanite_device *device, uint32_t offset) {
  return device->transport->read(device->transport->context, offset);
}

static void put(const kyanite_device *device, uint32_t offset, uint32_t value) {
  device->transport->write(device->transport->context, offset, value);
}

static void clear_report(kyanite_report *report) {
  report->cycles = report->wipe_cycles = report->errors = 0;
  report->field = NULL;
  report->given_length = report->needed_length = 0;
}

/* A register read takes at least a cycle, so counting reads bounds the time from below. */
static kyanite_status poll_idle(const kyanite_device *device) {
  for (uint32_t polls = 0; get(device, KYANITE_REG_STATUS) & KYANITE_STATUS_BUSY_MASK; polls++) {
    if (polls >= device->timeout_cycles) return KYANITE_ERR_TIMEOUT;
  }
  return KYANITE_OK;
}

kyanite_status kyanite_init(kyanite_device *device, const kyanite_transport *transport) {
  device->transport = transport;
  device->caps = 0;
  device->testing = false;
  device->work = NULL;
  device->run_plain = NULL;
  device->timeout_cycles = DEFAULT_TIMEOUT_CYCLES;
  device->sign_timeout_cycles = DEFAULT_SIGN_TIMEOUT_CYCLES;
  clear_report(&device->last);
  if (get(device, KYANITE_REG_ID) != KYANITE_ID_MAGIC_VALUE ||
      get(device, KYANITE_REG_VERSION) >> KYANITE_VERSION_MAJOR_SHIFT !=
          KYANITE_VERSION_MAJOR_VALUE) {
    return KYANITE_ERR_NO_DEVICE;
  }
  device->caps = get(device, KYANITE_REG_CAPS);
  return KYANITE_OK;
}

kyanite_status kyanite_wait_idle(kyanite_device *device) {
  kyanite_status status = poll_idle(device);
  if (status == KYANITE_OK) device->last.wipe_cycles = get(device, KYANITE_REG_WIPE_CYCLES);
  return status;
}

static kyanite_status stop(const kyanite_device *device, uint32_t control) {
  put(device, KYANITE_REG_CONTROL, control);
  /* The request takes a moment to show in STATUS.busy. */
  (void)get(device, KYANITE_REG_STATUS);
  kyanite_status status = poll_idle(device);
  put(device, KYANITE_REG_STATUS, KYANITE_STATUS_DONE_MASK);
  put(device, KYANITE_REG_ERROR, UINT32_MAX);
  return status;
}

kyanite_status kyanite_zeroize(kyanite_device *device) {
  return stop(device, KYANITE_CONTROL_ZEROIZE_MASK);
}

static kyanite_status check_length(kyanite_device *device, const kyanite_buffer *buffer) {
  bool too_short = buffer->length < buffer->min_length;
  if (!too_short && buffer->length <= buffer->max_length) return KYANITE_OK;
  device->last.field = buffer->name;
  device->last.given_length = buffer->length;
  device->last.needed_length = too_short ? buffer->min_length : buffer->max_length;
  return buffer->role == KYANITE_BUFFER_CONTEXT ? KYANITE_ERR_CONTEXT_LENGTH : KYANITE_ERR_LENGTH;
}

static kyanite_status lend(kyanite_device *device, const kyanite_buffer *buffer, loan *loans) {
  const kyanite_transport *transport = device->transport;
  loan *lent = &loans[buffer->role];
  if (buffer->length == 0) return KYANITE_OK;
  lent->direction = buffer->writable ? KYANITE_FROM_DEVICE : KYANITE_TO_DEVICE;
  if (!buffer->data || !transport->map(transport->context, buffer->data, buffer->length,
                                       lent->direction, &lent->address)) {
    device->last.field = buffer->name;
    return KYANITE_ERR_MAP;
  }
  lent->length = buffer->length;
  return KYANITE_OK;
}

static void take_back(const kyanite_device *device, loan *lent) {
  const kyanite_transport *transport = device->transport;
  if (lent->length) {
    transport->unmap(transport->context, lent->address, lent->length, lent->direction);
  }
  lent->address = 0;
  lent->length = 0;
}

static void describe_buffer(const kyanite_device *device, const loan *loans, uint32_t role) {
  put(device, KYANITE_REG_BUFFERS_ADDRESS(role), loans[role].address);
  put(device, KYANITE_REG_BUFFERS_LENGTH(role), (uint32_t)loans[role].length);
}

static bool is_masked(const kyanite_device *device, const kyanite_command *command) {
  const uint32_t operation = command->operation;
  bool kem = operation >= KYANITE_OPERATION_KEM_KEYGEN && operation <= KYANITE_OPERATION_KEM_STORE;
  return (device->caps & KYANITE_CAPS_MASKED_MASK) &&
         (kem || operation == KYANITE_OPERATION_DERIVE);
}

/* Waits until the core is done or hungry, and gives STATUS. */
static kyanite_status await_event(const kyanite_device *device, const kyanite_command *command,
                                  const loan *loans, uint32_t *flags) {
  const kyanite_transport *transport = device->transport;
  bool may_sign = command->operation == KYANITE_OPERATION_DSA_SIGN ||
                  command->operation == KYANITE_OPERATION_RUN_PROGRAM;
  uint64_t limit = may_sign ? device->sign_timeout_cycles : device->timeout_cycles;
  limit += (uint64_t)loans[KYANITE_BUFFER_MESSAGE].length * TIMEOUT_CYCLES_PER_BYTE;
  limit += (uint64_t)loans[KYANITE_BUFFER_OUTPUT].length * TIMEOUT_CYCLES_PER_BYTE;
  if (is_masked(device, command) || command->operation == KYANITE_OPERATION_MAKE_MASKS) {
    limit += get(device, KYANITE_REG_PORT_TIMEOUT) * MAX_MASKED_PORT_BEATS;
  } else if (command->options & KYANITE_COMMAND_SEED_FROM_MASK) {
    limit += get(device, KYANITE_REG_PORT_TIMEOUT) * MAX_PORT_BEATS;
  }
  /* A wake-up with no event costs a cycle, so a stuck or polled interrupt line times out too. */
  for (uint32_t left = limit > UINT32_MAX ? UINT32_MAX : (uint32_t)limit; left > 0; left--) {
    if (!transport->wait(transport->context, left)) break;
    *flags = get(device, KYANITE_REG_STATUS);
    if (*flags & EVENTS) return KYANITE_OK;
  }
  return KYANITE_ERR_TIMEOUT;
}

/* Hands the hungry core its next fragment. Clears *stream after the last one. */
static kyanite_status feed(kyanite_device *device, const kyanite_message **stream, loan *loans) {
  if (!*stream) return KYANITE_ERR_DEVICE;
  take_back(device, &loans[KYANITE_BUFFER_MESSAGE]);
  kyanite_input fragment = {NULL, 0};
  kyanite_fragment kind = (*stream)->next((*stream)->context, &fragment);
  if (kind != KYANITE_SOURCE_MORE && kind != KYANITE_SOURCE_LAST) return KYANITE_ERR_SOURCE;
  if (kind == KYANITE_SOURCE_LAST) *stream = NULL;

  const kyanite_buffer buffer = {
      KYANITE_BUFFER_MESSAGE, "msg", fragment.data, NULL, fragment.length, 0, UINT32_MAX};
  kyanite_status status = check_length(device, &buffer);
  if (status == KYANITE_OK) status = lend(device, &buffer, loans);
  if (status != KYANITE_OK) return status;
  describe_buffer(device, loans, KYANITE_BUFFER_MESSAGE);
  put(device, KYANITE_REG_FEED, KYANITE_FEED_GO_MASK | (*stream ? KYANITE_FEED_MORE_MASK : 0));
  return KYANITE_OK;
}

/* The name of the key that a failed key check is about. */
static const char *checked_key(const kyanite_command *command) {
  for (size_t i = 0; i < command->buffer_count; i++) {
    const kyanite_buffer *buffer = &command->buffers[i];
    bool key =
        buffer->role == KYANITE_BUFFER_PUBLIC_KEY || buffer->role == KYANITE_BUFFER_PRIVATE_KEY;
    if (key && !buffer->writable) return buffer->name;
  }
  return NULL;
}

/* Success needs the core's verdict and no error, and a message that was read to its end. */
static kyanite_status read_verdict(kyanite_device *device, uint32_t flags, bool fed) {
  uint32_t errors = get(device, KYANITE_REG_ERROR);
  device->last.errors = errors;
  device->last.cycles = get(device, KYANITE_REG_CYCLES);
  put(device, KYANITE_REG_STATUS, KYANITE_STATUS_DONE_MASK);
  if (errors == 0 && (flags & KYANITE_STATUS_VALID_MASK) && fed) return KYANITE_OK;
  put(device, KYANITE_REG_ERROR, errors);
  for (size_t i = 0; i < sizeof ERRORS / sizeof ERRORS[0]; i++) {
    if (errors & ERRORS[i].mask) return ERRORS[i].status;
  }
  return KYANITE_ERR_DEVICE;
}

static bool ignored_a_write(const kyanite_device *device) {
  return get(device, KYANITE_REG_ERROR) & KYANITE_ERROR_BUSY_MASK;
}

/* The zeroize pin can make the core busy at any moment, and it then ignores writes. A command must
 * not start with an older one's addresses, nor be waited for if it never started. */
static kyanite_status start(const kyanite_device *device, const kyanite_command *command,
                            const loan *loans) {
  put(device, KYANITE_REG_ERROR, UINT32_MAX);
  /* Unused buffers are emptied too, so that the core holds no address from an earlier command. */
  for (uint32_t role = 0; role < KYANITE_BUFFERS; role++) describe_buffer(device, loans, role);
  put(device, KYANITE_REG_STATUS, KYANITE_STATUS_DONE_MASK);
  put(device, KYANITE_REG_SLOT, command->slots);
  put(device, KYANITE_REG_IRQ, KYANITE_IRQ_ENABLE_MASK);
  if (ignored_a_write(device)) return KYANITE_ERR_BUSY;
  put(device, KYANITE_REG_COMMAND,
      command->operation << KYANITE_COMMAND_OP_SHIFT | command->set << KYANITE_COMMAND_SET_SHIFT |
          command->format << KYANITE_COMMAND_FORMAT_SHIFT | command->options |
          (command->stream ? KYANITE_COMMAND_MORE_MASK : 0) |
          (device->testing ? KYANITE_COMMAND_TEST_MASK : 0));
  return ignored_a_write(device) ? KYANITE_ERR_BUSY : KYANITE_OK;
}

static kyanite_status execute(kyanite_device *device, const kyanite_command *command, loan *loans) {
  const kyanite_message *stream = command->stream;
  uint32_t flags = 0;
  kyanite_status status = start(device, command, loans);
  if (status == KYANITE_OK) status = await_event(device, command, loans, &flags);
  while (status == KYANITE_OK && !(flags & KYANITE_STATUS_DONE_MASK)) {
    status = feed(device, &stream, loans);
    if (status == KYANITE_OK) status = await_event(device, command, loans, &flags);
  }
  if (status != KYANITE_OK) {
    /* Not a zeroize: a slow bus or a failed source must not cost the keys in the slots. */
    return stop(device, KYANITE_CONTROL_ABORT_MASK) == KYANITE_OK ? status : KYANITE_ERR_TIMEOUT;
  }

  status = read_verdict(device, flags, !stream);
  if (status >= KYANITE_ERR_MODULUS && status <= KYANITE_ERR_KEY_MISMATCH) {
    device->last.field = checked_key(command);
  }
  /* A refused command may still have transfers in flight, which must end before the loans do. */
  if (status != KYANITE_OK && kyanite_wait_idle(device) != KYANITE_OK) return KYANITE_ERR_TIMEOUT;
  return status;
}

void kyanite_clear(kyanite_output bytes) {
  /* Volatile, so that the loop is neither dropped nor turned into a call to memset. */
  volatile uint8_t *data = bytes.data;
  for (size_t at = 0; data && at < bytes.length; at++) data[at] = 0;
}

static void clear_outputs(const kyanite_command *command) {
  for (size_t i = 0; i < command->buffer_count; i++) {
    kyanite_clear((kyanite_output){command->buffers[i].writable, command->buffers[i].length});
  }
}

static kyanite_status lend_and_execute(kyanite_device *device, const kyanite_command *command) {
  loan loans[KYANITE_BUFFERS];
  for (size_t role = 0; role < KYANITE_BUFFERS; role++) {
    loans[role].address = 0;
    loans[role].length = 0;
  }
  kyanite_status status = poll_idle(device);
  for (size_t i = 0; status == KYANITE_OK && i < command->buffer_count; i++) {
    status = lend(device, &command->buffers[i], loans);
  }
  if (status == KYANITE_OK) status = execute(device, command, loans);
  for (size_t role = 0; role < KYANITE_BUFFERS; role++) take_back(device, &loans[role]);
  return status;
}

kyanite_status kyanite_run_shared(kyanite_device *device, const kyanite_command *command,
                                  uint32_t shared_roles) {
  clear_report(&device->last);
  kyanite_status status = command->supported ? KYANITE_OK : KYANITE_ERR_UNSUPPORTED;
  uint32_t plain_roles = 0;
  for (size_t i = 0; status == KYANITE_OK && i < command->buffer_count; i++) {
    status = check_length(device, &command->buffers[i]);
    plain_roles |= 1u << command->buffers[i].role & KYANITE_SECRET_ROLES & ~shared_roles;
  }
  if (status == KYANITE_OK && plain_roles && is_masked(device, command)) {
    status = device->work ? device->run_plain(device, command, plain_roles) : KYANITE_ERR_NO_WORK;
  } else if (status == KYANITE_OK) {
    status = lend_and_execute(device, command);
  }
  /* The core streams, so it may have written part of an output before a check failed. */
  if (status != KYANITE_OK) clear_outputs(command);
  return status;
}

kyanite_status kyanite_run(kyanite_device *device, const kyanite_command *command) {
  return kyanite_run_shared(device, command, 0);
}
