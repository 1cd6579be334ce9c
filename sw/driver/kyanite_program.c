/* Reads program images, whose layouts are in docs/use/programs.md, and drives the program RAM. */
#include "kyanite_program.h"

#include "kyanite_command.h"

#define MAGIC 0x4750594Bu /* "KYPG" */
#define MAX_WORDS 512u
#define TAKES_MESSAGE 1u
#define HARDWARE_MASK                                                        \
  (KYANITE_CAPS_KEM_MASK | KYANITE_CAPS_DSA_MASK | KYANITE_CAPS_LANES_MASK | \
   KYANITE_CAPS_SPONGES_MASK | KYANITE_CAPS_BUS_BYTES_MASK)

/* What every format has in the same place. */
enum { AT_VERSION = 4, AT_COUNT = 6, AT_HARDWARE = 8, AT_PROFILE = 12, AT_PROFILE_END = 27 };
enum { LOW_BYTES = 4, CHECKSUM_BYTES = 4 };

/* A little-endian number in the header. One of no bytes, which the format lacks, reads as zero. */
typedef struct {
  uint8_t at, bytes;
} number;

typedef struct {
  uint8_t header_bytes, word_bytes;
  uint8_t append; /* The register that takes the rest of a word after PROGRAM_LOW. */
  uint8_t length_count;
  number lengths, outputs, flags, machine, recipe_bytes;
} image_format;

static const image_format FORMATS[] = {
    {40, 5, KYANITE_REG_PROGRAM_HIGH, 5, {28, 2}, {38, 1}, {39, 1}, {0, 0}, {0, 0}},
    {104, 6, KYANITE_REG_PROGRAM_WIDE, 16, {40, 4}, {32, 4}, {30, 2}, {28, 2}, {36, 4}},
};

_Static_assert((int)KYANITE_PROGRAM_BUFFERS == (int)KYANITE_BUFFER_MESSAGE,
               "a program's buffers are the first of the core's");

static uint32_t little_endian(const uint8_t *at, size_t bytes) {
  uint32_t value = 0;
  while (bytes-- > 0) value = value << 8 | at[bytes];
  return value;
}

static uint32_t value_of(kyanite_input image, number field) {
  return little_endian(image.data + field.at, field.bytes);
}

static uint32_t word_count(kyanite_input image) { return little_endian(image.data + AT_COUNT, 2); }

static const image_format *format_of(kyanite_input image) {
  const uint32_t index = little_endian(image.data + AT_VERSION, 2) - 1;
  return index < COUNT(FORMATS) ? &FORMATS[index] : NULL;
}

static uint32_t buffer_length(kyanite_input image, size_t buffer) {
  const number first = format_of(image)->lengths;
  return little_endian(image.data + first.at + buffer * first.bytes, first.bytes);
}

static uint32_t stored_checksum(kyanite_input image) {
  return little_endian(image.data + image.length - CHECKSUM_BYTES, CHECKSUM_BYTES);
}

/* The checksum names the program. Zero is what the core shows while it holds no whole one. */
static uint32_t tag_of(kyanite_input image) {
  const uint32_t checksum = stored_checksum(image);
  return checksum ? checksum : UINT32_MAX;
}

static uint32_t crc32(const uint8_t *data, size_t length) {
  uint32_t crc = UINT32_MAX;
  for (size_t at = 0; at < length; at++) {
    crc ^= data[at];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
  }
  return ~crc;
}

/* What is wrong with an image, or null. The checksum is slow, so only a load asks for it. */
static const char *flaw(kyanite_input image, bool with_checksum) {
  if (!image.data || image.length < FORMATS[0].header_bytes) return "length";
  if (little_endian(image.data, 4) != MAGIC) return "magic";
  const image_format *format = format_of(image);
  if (!format) return "version";
  const size_t count = word_count(image);
  const size_t least = format->header_bytes + count * format->word_bytes + CHECKSUM_BYTES;
  if (count == 0 || count > MAX_WORDS || image.length < least ||
      image.length - least != value_of(image, format->recipe_bytes)) {
    return "length";
  }
  if (with_checksum && crc32(image.data, image.length - CHECKSUM_BYTES) != stored_checksum(image)) {
    return "checksum";
  }
  uint32_t unknown = image.data[AT_PROFILE_END];
  unknown |= value_of(image, format->flags) & ~TAKES_MESSAGE;
  unknown |= value_of(image, format->outputs) >> KYANITE_PROGRAM_BUFFERS;
  for (size_t buffer = KYANITE_PROGRAM_BUFFERS; buffer < format->length_count; buffer++) {
    unknown |= buffer_length(image, buffer);
  }
  return unknown ? "flags" : NULL;
}

/* A core of version 1.1 shows no machine. It takes only format 1, and has no tag or directions. */
static uint32_t machine_of(const kyanite_device *device) {
  return FIELD(device->features, KYANITE_FEATURES_MACHINE);
}

static bool has_program_ram(const kyanite_device *device) {
  return device->caps & KYANITE_CAPS_PROGRAMS_MASK;
}

static kyanite_status accept(const kyanite_device *device, kyanite_input image, bool with_checksum,
                             kyanite_report *report) {
  kyanite_clear_report(report);
  if (!has_program_ram(device)) return KYANITE_ERR_UNSUPPORTED;
  const char *field = flaw(image, with_checksum);
  if (field) return kyanite_blame(report, field, KYANITE_ERR_ARGUMENT);
  if (little_endian(image.data + AT_HARDWARE, 4) != (device->caps & HARDWARE_MASK)) {
    return kyanite_blame(report, (const char *)image.data + AT_PROFILE, KYANITE_ERR_UNSUPPORTED);
  }
  const number machine = format_of(image)->machine;
  if (machine.bytes && (!machine_of(device) || value_of(image, machine) != machine_of(device))) {
    return kyanite_blame(report, "machine", KYANITE_ERR_UNSUPPORTED);
  }
  return KYANITE_OK;
}

static bool holds(const kyanite_device *device, kyanite_input image) {
  const uint32_t control = kyanite_get(device, KYANITE_REG_PROGRAM_CONTROL);
  return FIELD(control, KYANITE_PROGRAM_CONTROL_LENGTH) == word_count(image) &&
         (!machine_of(device) || kyanite_get(device, KYANITE_REG_PROGRAM_TAG) == tag_of(image));
}

/* Gives the ERROR register. The tag comes last, so a load that is cut short leaves none. */
static uint32_t write_program(const kyanite_device *device, kyanite_input image) {
  const image_format *format = format_of(image);
  kyanite_put(device, KYANITE_REG_ERROR, UINT32_MAX);
  kyanite_put(device, KYANITE_REG_PROGRAM_CONTROL, KYANITE_PROGRAM_CONTROL_CLEAR_MASK);
  const uint8_t *word = image.data + format->header_bytes;
  for (uint32_t left = word_count(image); left > 0; left--, word += format->word_bytes) {
    kyanite_put(device, KYANITE_REG_PROGRAM_LOW, little_endian(word, LOW_BYTES));
    kyanite_put(device, format->append,
                little_endian(word + LOW_BYTES, (size_t)format->word_bytes - LOW_BYTES));
  }
  /* A refusal takes a moment to show in ERROR. */
  (void)kyanite_get(device, KYANITE_REG_STATUS);
  const uint32_t errors = kyanite_get(device, KYANITE_REG_ERROR);
  if (!errors && machine_of(device)) kyanite_put(device, KYANITE_REG_PROGRAM_TAG, tag_of(image));
  return errors;
}

kyanite_status kyanite_program_load(kyanite_device *device, kyanite_input image) {
  if (device->job) return KYANITE_ERR_BUSY;
  kyanite_status status = accept(device, image, true, &device->last);
  if (status == KYANITE_OK) status = kyanite_wait_idle(device);
  if (status != KYANITE_OK) return status;

  const uint32_t errors = device->last.errors = write_program(device, image);
  if (errors == 0 && holds(device, image)) return KYANITE_OK;

  /* The zeroize pin has made the core miss words, or it is locked and ignores this too. */
  status = kyanite_wait_idle(device);
  kyanite_put(device, KYANITE_REG_PROGRAM_CONTROL, KYANITE_PROGRAM_CONTROL_CLEAR_MASK);
  (void)kyanite_get(device, KYANITE_REG_STATUS);
  kyanite_put(device, KYANITE_REG_ERROR, UINT32_MAX);
  if (status != KYANITE_OK) return status;
  if (errors & KYANITE_ERROR_DENIED_MASK) return KYANITE_ERR_DENIED;
  return errors & KYANITE_ERROR_BUSY_MASK ? KYANITE_ERR_BUSY : KYANITE_ERR_DEVICE;
}

kyanite_status kyanite_program_lock(kyanite_device *device) {
  if (device->job) return KYANITE_ERR_BUSY;
  kyanite_clear_report(&device->last);
  if (!has_program_ram(device)) return KYANITE_ERR_UNSUPPORTED;
  kyanite_put(device, KYANITE_REG_PROGRAM_CONTROL, KYANITE_PROGRAM_CONTROL_LOCK_MASK);
  const uint32_t control = kyanite_get(device, KYANITE_REG_PROGRAM_CONTROL);
  return control & KYANITE_PROGRAM_CONTROL_LOCK_MASK ? KYANITE_OK : KYANITE_ERR_DEVICE;
}

static kyanite_status check(const kyanite_device *device, kyanite_input image,
                            kyanite_report *report) {
  const kyanite_status status = accept(device, image, false, report);
  if (status != KYANITE_OK || holds(device, image)) return status;
  return kyanite_blame(report, "program", KYANITE_ERR_ARGUMENT);
}

kyanite_status kyanite_program_check(kyanite_device *device, kyanite_input image) {
  return device->job ? KYANITE_ERR_BUSY : check(device, image, &device->last);
}

/* A program's inputs may come from wherever the table lets those of run_program come from. */
static uint8_t input_places(size_t buffer) {
  const kyanite_operation *row = kyanite_operation_of(KYANITE_OPERATION_RUN_PROGRAM);
  for (size_t i = 0; i < row->argument_count; i++) {
    if (row->arguments[i].buffer == buffer) return row->arguments[i].places;
  }
  return KYANITE_AT(MEMORY);
}

/* The image stands in for a row of the table. A buffer that it does not use has length zero. */
static kyanite_status build(kyanite_job *job, kyanite_input image, const kyanite_request *request) {
  const image_format *format = format_of(image);
  const uint32_t outputs = value_of(image, format->outputs);
  const size_t count = KYANITE_PROGRAM_BUFFERS + (value_of(image, format->flags) & TAKES_MESSAGE);
  kyanite_argument arguments[KYANITE_PROGRAM_BUFFERS + 1];
  kyanite_layout layouts[KYANITE_PROGRAM_BUFFERS + 1];
  for (uint8_t buffer = 0; buffer < count; buffer++) {
    const bool message = buffer == KYANITE_BUFFER_MESSAGE, output = outputs >> buffer & 1;
    layouts[buffer].min_length = message ? 0 : buffer_length(image, buffer);
    layouts[buffer].max_length = message ? UINT32_MAX : layouts[buffer].min_length;
    layouts[buffer].shared_length = 0;
    arguments[buffer].name = message ? "msg" : kyanite_buffer_name(buffer);
    arguments[buffer].buffer = buffer;
    arguments[buffer].output = output;
    arguments[buffer].places = output ? KYANITE_AT(MEMORY) : input_places(buffer);
    arguments[buffer].layouts[0] = &layouts[buffer];
  }
  const kyanite_status status =
      kyanite_build(job->device, request, arguments, count, &job->command, &job->report);
  const uint32_t inputs = ~outputs & ((1u << KYANITE_BUFFERS) - 1);
  if (machine_of(job->device)) {
    job->command.program_buffers = inputs << KYANITE_PROGRAM_BUFFERS_READABLE_SHIFT |
                                   outputs << KYANITE_PROGRAM_BUFFERS_WRITABLE_SHIFT;
  }
  return status;
}

kyanite_status kyanite_build_program(kyanite_job *job, kyanite_input image,
                                     const kyanite_request *request) {
  kyanite_status status = check(job->device, image, &job->report);
  if (status == KYANITE_OK && request->operation != KYANITE_OPERATION_RUN_PROGRAM) {
    status = kyanite_blame(&job->report, "operation", KYANITE_ERR_ARGUMENT);
  }
  return status == KYANITE_OK ? build(job, image, request) : status;
}

kyanite_status kyanite_program_submit(kyanite_device *device, kyanite_job *job, kyanite_input image,
                                      const kyanite_request *request) {
  if (!kyanite_open_job(device, job)) return KYANITE_ERR_BUSY;
  return kyanite_launch(job, request, kyanite_build_program(job, image, request));
}

/* Empty entries on the right side are named too, so that a missing buffer is a wrong length. */
static kyanite_status gather(kyanite_input image, const kyanite_program_arguments *arguments,
                             kyanite_request *request, kyanite_report *report) {
  const image_format *format = format_of(image);
  for (size_t buffer = 0; buffer < KYANITE_PROGRAM_BUFFERS; buffer++) {
    const bool output = value_of(image, format->outputs) >> buffer & 1;
    if (output ? arguments->in[buffer].length : arguments->out[buffer].length) {
      return kyanite_blame(report, kyanite_buffer_name(buffer), KYANITE_ERR_ARGUMENT);
    }
    if (output) {
      kyanite_writes(request, buffer, arguments->out[buffer]);
    } else {
      kyanite_reads(request, buffer, arguments->in[buffer]);
    }
  }
  if (!arguments->message != !(value_of(image, format->flags) & TAKES_MESSAGE)) {
    return kyanite_blame(report, "message", KYANITE_ERR_ARGUMENT);
  }
  if (arguments->message) kyanite_reads_message(request, arguments->message);
  return KYANITE_OK;
}

kyanite_status kyanite_program_run(kyanite_device *device, kyanite_input image,
                                   const kyanite_program_arguments *arguments) {
  kyanite_request request;
  kyanite_job job;
  if (!kyanite_open_job(device, &job)) return KYANITE_ERR_BUSY;
  kyanite_begin(&request, KYANITE_OPERATION_RUN_PROGRAM, 0);
  /* Whatever the image says, a failure clears these. */
  for (size_t buffer = 0; buffer < KYANITE_PROGRAM_BUFFERS; buffer++) {
    if (arguments->out[buffer].length) kyanite_writes(&request, buffer, arguments->out[buffer]);
  }
  kyanite_status status = check(device, image, &job.report);
  if (status == KYANITE_OK) status = gather(image, arguments, &request, &job.report);
  if (status == KYANITE_OK) status = build(&job, image, &request);
  return kyanite_finish(&job, kyanite_launch(&job, &request, status));
}
