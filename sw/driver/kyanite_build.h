/* Private to the driver: checks a request against the table, and makes a command of it.
 *
 * This is a part of kyanite_command.c. It is a header so that firmware's list of C files holds. */
#ifndef KYANITE_BUILD_H
#define KYANITE_BUILD_H

#include "kyanite_table.h"

#define RIGHTS_SHIFT KYANITE_SLOT_MAY_USE_SHIFT
#define PORT_BEAT_BYTES 4u /* On the narrowest bus. */
/* Room for a masked core's generator to be seeded in both parts of a command on a slot. */
#define MASK_SEED_BEATS 48u

_Static_assert(KYANITE_PURE == KYANITE_MESSAGE_FORMAT_PURE &&
                   KYANITE_PREHASH == KYANITE_MESSAGE_FORMAT_PREHASH &&
                   KYANITE_INTERNAL == KYANITE_MESSAGE_FORMAT_INTERNAL_MSG &&
                   KYANITE_MU == KYANITE_MESSAGE_FORMAT_MU,
               "kyanite_format is the encoding of COMMAND.format");
_Static_assert(KYANITE_MAY_EXPORT << RIGHTS_SHIFT == KYANITE_SLOT_MAY_EXPORT_MASK &&
                   KYANITE_MAY_SIDELOAD << RIGHTS_SHIFT == KYANITE_SLOT_MAY_SIDELOAD_MASK &&
                   KYANITE_LOCKED << RIGHTS_SHIFT == KYANITE_SLOT_LOCKED_MASK &&
                   KYANITE_MAY_WRAP << RIGHTS_SHIFT == KYANITE_SLOT_MAY_WRAP_MASK &&
                   KYANITE_MAY_BACKUP << RIGHTS_SHIFT == KYANITE_SLOT_MAY_BACKUP_MASK &&
                   KYANITE_ROOTED << RIGHTS_SHIFT == KYANITE_SLOT_ROOTED_MASK &&
                   KYANITE_KEY_KIND(15) << RIGHTS_SHIFT == KYANITE_SLOT_KIND_MASK &&
                   KYANITE_KEY_SET(3) << RIGHTS_SHIFT == KYANITE_SLOT_SET_MASK,
               "kyanite_rights is the encoding of SLOT");

const kyanite_operation *kyanite_operation_of(uint32_t code) {
  return code < COUNT(ROW_OF_CODE) && ROW_OF_CODE[code] ? &OPERATIONS[ROW_OF_CODE[code] - 1] : NULL;
}

const kyanite_layout *kyanite_shared_layout_of(size_t plain_length) {
  for (const kyanite_layout *each = LAYOUTS; each < LAYOUTS + COUNT(LAYOUTS); each++) {
    if (each->shared_length && each->min_length == plain_length) return each;
  }
  return NULL;
}

const char *kyanite_buffer_name(size_t buffer) { return BUFFER_NAMES[buffer]; }

static bool is_present(const kyanite_device *device, const kyanite_operation *row) {
  return (device->operations[row->code / 32] >> row->code % 32 & 1) && (device->caps & row->caps);
}

/* A command, as its arguments are added one by one. */
typedef struct {
  const kyanite_request *request;
  kyanite_command *command;
  kyanite_report *report;
  bool masked;
  uint32_t slot_count;
  kyanite_rights rights;    /* All that a sink may ask for. */
  uint32_t inputs, outputs; /* A bit for each entry of the request that is yet to be used. */
  const char *refused;      /* An argument that is out of range, or null. */
  kyanite_status lengths;   /* KYANITE_OK until a length is wrong. */
} draft;

/* A number that is too large would otherwise wrap round to another key. */
static void name_slot(draft *d, kyanite_slot slot, uint32_t shift) {
  if (slot >= d->slot_count) d->refused = "slot";
  d->command->slots |= slot << shift;
}

static void route_source(draft *d, const kyanite_source *source, const kyanite_layout *layout) {
  kyanite_command *command = d->command;
  if (source->place == KYANITE_PLACE_SLOT) {
    name_slot(d, source->slot, KYANITE_SLOT_SOURCE_SHIFT);
    command->word |= KYANITE_COMMAND_FROM_SLOT_MASK;
    return;
  }
  const uint32_t port = source->place == KYANITE_PLACE_ENTROPY ? KYANITE_SEED_SOURCE_ENTROPY
                                                               : KYANITE_SEED_SOURCE_SIDELOAD;
  command->word |= port << KYANITE_COMMAND_SEED_FROM_SHIFT;
  const bool shared = d->masked && layout->shared_length;
  command->port_beats += (shared ? layout->shared_length : layout->min_length) / PORT_BEAT_BYTES;
}

static void route_sink(draft *d, const kyanite_sink *sink, const kyanite_argument *argument) {
  uint32_t to = KYANITE_SECRET_SINK_SIDELOAD;
  if (sink->place == KYANITE_PLACE_SLOT) {
    name_slot(d, sink->slot, KYANITE_SLOT_TARGET_SHIFT);
    if (sink->rights & ~d->rights) d->refused = "rights";
    d->command->slots |= sink->rights << RIGHTS_SHIFT;
    to = KYANITE_SECRET_SINK_SLOT;
  }
  /* COMMAND.secret_to is only for an operation that leaves the choice. */
  if (argument->places != KYANITE_AT(SLOT)) {
    d->command->word |= to << KYANITE_COMMAND_SECRET_TO_SHIFT;
  }
}

static void check_length(draft *d, size_t buffer, size_t min, size_t max) {
  const kyanite_transfer *transfer = &d->command->buffers[buffer];
  const size_t length = transfer->length;
  if (d->lengths != KYANITE_OK || (length >= min && length <= max)) return;
  d->lengths = kyanite_wrong_length(d->report, transfer->name, length, length < min ? min : max);
  if (buffer == KYANITE_BUFFER_CONTEXT) d->lengths = KYANITE_ERR_CONTEXT_LENGTH;
}

static bool is_mu(const draft *d, size_t buffer) {
  return buffer == KYANITE_BUFFER_MESSAGE && d->request->format == KYANITE_MU;
}

static inline uint32_t place_of(const kyanite_request *request, const kyanite_argument *argument) {
  const size_t buffer = argument->buffer;
  return argument->output ? request->out[buffer].place : request->in[buffer].place;
}

static inline kyanite_transfer *fill_transfer(kyanite_command *command,
                                              const kyanite_request *request,
                                              const kyanite_argument *argument) {
  const kyanite_input *in = &request->in[argument->buffer].bytes;
  const kyanite_output *out = &request->out[argument->buffer].bytes;
  const bool output = argument->output;
  kyanite_transfer *transfer = &command->buffers[argument->buffer];
  transfer->data = output ? out->data : in->data;
  transfer->length = output ? out->length : in->length;
  transfer->name = argument->name;
  transfer->output = output;
  return transfer;
}

static void add_memory(draft *d, const kyanite_argument *argument, bool shares) {
  const size_t buffer = argument->buffer;
  const kyanite_request *request = d->request;
  const kyanite_layout *layout = argument->layouts[request->set];
  kyanite_transfer *transfer = fill_transfer(d->command, request, argument);
  d->command->used |= 1u << buffer;

  size_t min = layout->min_length, max = layout->max_length;
  if (shares) {
    min = max = layout->shared_length;
  } else if (d->masked && layout->shared_length) {
    transfer->plain = layout;
    d->command->has_plain = true;
  } else if (is_mu(d, buffer)) {
    transfer->name = "mu";
    min = max = KYANITE_MU_BYTES;
  } else if (buffer == KYANITE_BUFFER_CONTEXT && request->format > KYANITE_PREHASH) {
    /* A context that the format would ignore is refused: the caller expects it to be signed. */
    max = 0;
  }
  check_length(d, buffer, min, max);
}

static void add_argument(draft *d, const kyanite_argument *argument) {
  const kyanite_source *source = &d->request->in[argument->buffer];
  const kyanite_sink *sink = &d->request->out[argument->buffer];
  const kyanite_layout *layout = argument->layouts[d->request->set];
  const uint32_t place = place_of(d->request, argument);
  if (argument->output) {
    d->outputs &= ~(1u << argument->buffer);
  } else {
    d->inputs &= ~(1u << argument->buffer);
  }

  uint32_t places = argument->places;
  const bool in_memory = places & KYANITE_AT(MEMORY);
  if (in_memory && d->masked && layout->shared_length) places |= KYANITE_AT(SHARES);
  const bool may_be_empty = in_memory && layout->min_length == 0 && !is_mu(d, argument->buffer);
  if (place == 0 && may_be_empty) return;

  if (place > KYANITE_PLACE_SHARES || !(places >> place & 1)) {
    d->refused = argument->name;
  } else if (place == KYANITE_PLACE_MEMORY || place == KYANITE_PLACE_SHARES) {
    add_memory(d, argument, place == KYANITE_PLACE_SHARES);
  } else if (argument->output) {
    route_sink(d, sink, argument);
  } else if (d->command->operation->wraps && argument->buffer == KYANITE_BUFFER_PRIVATE_KEY) {
    name_slot(d, source->slot, KYANITE_SLOT_TARGET_SHIFT);
  } else {
    route_source(d, source, layout);
  }
}

/* What the operation does not take is refused too: the caller expects it to have an effect. */
static void refuse_the_rest(draft *d) {
  const uint32_t unused = d->inputs | d->outputs;
  for (size_t buffer = 0; !d->refused && unused >> buffer; buffer++) {
    if (unused >> buffer & 1) d->refused = BUFFER_NAMES[buffer];
  }
}

static bool stays_inside(const draft *d, const kyanite_argument *argument) {
  return d->command->operation->makes_key && argument->buffer == KYANITE_BUFFER_PRIVATE_KEY &&
         d->request->in[KYANITE_BUFFER_SEED].place == KYANITE_PLACE_SLOT;
}

static bool format_fits(const kyanite_operation *operation, kyanite_format format, bool streamed) {
  if (!operation->formatted) return format == KYANITE_PURE;
  return (uint32_t)format <= KYANITE_MU && !(format == KYANITE_MU && streamed);
}

/* A core that cannot wrap might drop the rights for it in silence. */
static kyanite_rights known_rights(const kyanite_device *device, const kyanite_operation *row) {
  if (row->chooses_key) return KYANITE_ALL_RIGHTS | KYANITE_KEY_KIND(15) | KYANITE_KEY_SET(3);
  const bool wraps = is_present(device, kyanite_operation_of(KYANITE_OPERATION_WRAP));
  return wraps ? KYANITE_ALL_RIGHTS : KYANITE_BASIC_RIGHTS;
}

/* Not static, so that it is not folded into the short way below. */
kyanite_status kyanite_add_arguments(const kyanite_device *device, const kyanite_request *request,
                                     const kyanite_argument *arguments, size_t count,
                                     kyanite_command *command, kyanite_report *report) {
  const bool masked = device->caps & KYANITE_CAPS_MASKED_MASK;
  if (masked) command->port_beats = MASK_SEED_BEATS;
  command->used = 0;
  uint32_t inputs = (uint32_t)(request->next || request->more) << KYANITE_BUFFER_MESSAGE;
  uint32_t outputs = 0;
  for (size_t buffer = 0; buffer < KYANITE_BUFFERS; buffer++) {
    command->buffers[buffer].plain = NULL;
    inputs |= (uint32_t)(request->in[buffer].place != 0) << buffer;
    outputs |= (uint32_t)(request->out[buffer].place != 0) << buffer;
  }

  draft d = {request, command, report, masked, FIELD(device->caps, KYANITE_CAPS_KEY_SLOTS),
             known_rights(device, command->operation), inputs, outputs, NULL, KYANITE_OK};
  for (const kyanite_argument *each = arguments; count-- > 0; each++) {
    if (!stays_inside(&d, each)) add_argument(&d, each);
  }
  refuse_the_rest(&d);
  if (!d.refused) return d.lengths;
  kyanite_clear_report(report);
  return kyanite_blame(report, d.refused, KYANITE_ERR_ARGUMENT);
}

/* The short way, for the usual request: it has each argument in memory at a length that fits, and
 * nothing else. On a small processor the general way takes as long as a transform. */
static bool add_from_memory(const kyanite_request *request, const kyanite_argument *arguments,
                            size_t count, kyanite_command *command) {
  uint32_t used = 0, places = 0, any = 0;
  for (size_t buffer = 0; buffer < KYANITE_BUFFERS; buffer++) {
    const uint32_t in = request->in[buffer].place, out = request->out[buffer].place;
    places += in + out;
    any |= in | out;
  }
  /* `count` entries are in memory and the rest are empty. Which ones is checked below. */
  if (any != KYANITE_PLACE_MEMORY || places != count * KYANITE_PLACE_MEMORY) return false;
  for (const kyanite_argument *each = arguments; each < arguments + count; each++) {
    const kyanite_layout *layout = each->layouts[request->set];
    if (!place_of(request, each) || !(each->places & KYANITE_AT(MEMORY))) return false;
    const size_t length = fill_transfer(command, request, each)->length;
    if (length < layout->min_length || length > layout->max_length) return false;
    used |= 1u << each->buffer;
  }
  command->used = used;
  return true;
}

kyanite_status kyanite_build(const kyanite_device *device, const kyanite_request *request,
                             const kyanite_argument *arguments, size_t count,
                             kyanite_command *command, kyanite_report *report) {
  const kyanite_operation *operation = kyanite_operation_of(request->operation);
  const bool streamed = request->next || request->more;
  if (!operation || !is_present(device, operation) || request->set >= operation->sets ||
      !format_fits(operation, request->format, streamed)) {
    return KYANITE_ERR_UNSUPPORTED;
  }
  if (streamed && (device->features & KYANITE_FEATURES_GUARD_MASK) && !operation->formatted &&
      request->operation != KYANITE_OPERATION_HASH) {
    return kyanite_blame(report, "msg", KYANITE_ERR_FRAGMENTS);
  }
  if (!arguments) {
    if (operation->loaded) return kyanite_blame(report, "program", KYANITE_ERR_ARGUMENT);
    arguments = operation->arguments;
    count = operation->argument_count;
  }

  command->operation = operation;
  command->word = request->operation << KYANITE_COMMAND_OP_SHIFT |
                  request->set << KYANITE_COMMAND_SET_SHIFT |
                  (uint32_t)request->format << KYANITE_COMMAND_FORMAT_SHIFT |
                  (streamed ? KYANITE_COMMAND_MORE_MASK : 0);
  command->slots = command->program_buffers = command->port_beats = 0;
  command->has_plain = false;
  const bool plain_memory = !(device->caps & KYANITE_CAPS_MASKED_MASK) && !streamed;
  if (plain_memory && request->format == KYANITE_PURE &&
      add_from_memory(request, arguments, count, command)) {
    return KYANITE_OK;
  }
  return kyanite_add_arguments(device, request, arguments, count, command, report);
}

#endif
