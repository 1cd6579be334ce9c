/* Private to the driver: the shape of the table of operations, and what its files share. */
#ifndef KYANITE_COMMAND_H
#define KYANITE_COMMAND_H

#include "kyanite_request.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FIELD(value, name) (((value) & name##_MASK) >> name##_SHIFT)

#define KYANITE_MINOR_WITH_FEATURES 2u /* And with OPERATIONS. */

#define KYANITE_CYCLES_PER_BYTE 16u /* That a time-out allows. */

/* A request for this is refused as unsupported, and has its outputs cleared like any other. */
#define KYANITE_NO_OPERATION 0u

#define KYANITE_AT(place) (1u << KYANITE_PLACE_##place)
#define KYANITE_SETS ((KYANITE_COMMAND_SET_MASK >> KYANITE_COMMAND_SET_SHIFT) + 1)
#define KYANITE_BASIC_RIGHTS \
  (KYANITE_MAY_USE | KYANITE_MAY_EXPORT | KYANITE_MAY_SIDELOAD | KYANITE_LOCKED)
#define KYANITE_ALL_RIGHTS \
  (KYANITE_BASIC_RIGHTS | KYANITE_MAY_WRAP | KYANITE_MAY_BACKUP | KYANITE_ROOTED)

/* How a masked core shares a stretch of bytes. */
typedef enum { KYANITE_SECRECY_PUBLIC, KYANITE_SECRECY_XOR, KYANITE_SECRECY_MOD_Q } kyanite_secrecy;

typedef struct {
  uint32_t length;
  kyanite_secrecy secrecy;
} kyanite_part;

typedef struct kyanite_layout {
  uint32_t min_length, max_length;
  uint32_t shared_length; /* Zero unless a masked core takes it as shares, and only then has it */
  uint32_t part_count;    /* parts. */
  const kyanite_part *parts;
} kyanite_layout;

typedef struct {
  const char *name;
  uint8_t buffer;
  bool output;
  uint8_t places; /* A set of KYANITE_AT. */
  const kyanite_layout *layouts[KYANITE_SETS];
} kyanite_argument;

typedef struct kyanite_operation {
  uint8_t code, sets, argument_count;
  bool formatted;      /* It takes a message in any kyanite_format. */
  bool makes_key;      /* From a slot's seed it gives the public key alone. */
  bool repeats;        /* It gets the long time-out. */
  bool chooses_key;    /* Its sink's rights also give the key's kind and set. */
  bool wraps;          /* PRIVATE_KEY is in the target slot. */
  bool loaded;         /* It runs the loaded program, whose image gives its arguments. */
  uint32_t caps;       /* A core that has it shows one of these bits in CAPS. */
  const char *checked; /* What a failed check of range or consistency is about. */
  const kyanite_argument *arguments;
} kyanite_operation;

/* Both give null if the table has none. */
const kyanite_operation *kyanite_operation_of(uint32_t code);
const kyanite_layout *kyanite_shared_layout_of(size_t plain_length);
const char *kyanite_buffer_name(size_t buffer);

/* These fill in a request. An initialiser would make the compiler call memset. */
void kyanite_begin(kyanite_request *request, uint32_t operation, uint32_t set);
void kyanite_reads(kyanite_request *request, size_t buffer, kyanite_input bytes);
void kyanite_writes(kyanite_request *request, size_t buffer, kyanite_output bytes);
void kyanite_reads_message(kyanite_request *request, const kyanite_message *message);

/* Checks a request, and says in `report` what it refuses. `arguments` are a loaded program's, or
 * null for those of the table. */
kyanite_status kyanite_build(const kyanite_device *device, const kyanite_request *request,
                             const kyanite_argument *arguments, size_t count,
                             kyanite_command *command, kyanite_report *report);

/* The part of kyanite_build that takes any place, and names what is wrong. */
kyanite_status kyanite_add_arguments(const kyanite_device *device, const kyanite_request *request,
                                     const kyanite_argument *arguments, size_t count,
                                     kyanite_command *command, kyanite_report *report);

/* The same into job->command, for the loaded program, once `image` has been found to be that. */
kyanite_status kyanite_build_program(kyanite_job *job, kyanite_input image,
                                     const kyanite_request *request);

/* The steps of kyanite_submit. If the first gives true, build job->command and give the second its
 * status. */
bool kyanite_open_job(kyanite_device *device, kyanite_job *job);
kyanite_status kyanite_launch(kyanite_job *job, const kyanite_request *request,
                              kyanite_status built);

/* Lends a command's buffers and starts it. Gives KYANITE_PENDING, or an error with nothing lent. */
kyanite_status kyanite_start(kyanite_job *job, const kyanite_command *command);

/* Polls a job to its end. `submitted` is what starting it gave. */
kyanite_status kyanite_finish(kyanite_job *job, kyanite_status submitted);

kyanite_status kyanite_poll_idle(const kyanite_device *device);

/* Clears STATUS.done and ERROR. */
void kyanite_acknowledge(const kyanite_device *device);

/* Stops the core, and gives `status` if it does stop. */
kyanite_status kyanite_abort_with(const kyanite_device *device, kyanite_status status);

/* A command's time-out, but for the bytes of its message. */
uint32_t kyanite_patience(const kyanite_job *job, const kyanite_command *command);

/* Gives STATUS once the core is done or hungry, or else zero. It counts job->cycles_left down. */
uint32_t kyanite_await_event(kyanite_job *job, uint32_t cycles);

/* Why a command failed, from report->errors. It names the argument there, if one is to blame. */
kyanite_status kyanite_status_of(const kyanite_operation *operation, kyanite_report *report);

void kyanite_clear_outputs(const kyanite_request *request);

/* Zeroes the bytes, if there are any, in a way that no compiler drops. */
void kyanite_clear(kyanite_output bytes);

static inline uint32_t kyanite_get(const kyanite_device *device, uint32_t offset) {
  return device->transport->read(device->transport->context, offset);
}

static inline void kyanite_put(const kyanite_device *device, uint32_t offset, uint32_t value) {
  device->transport->write(device->transport->context, offset, value);
}

static inline void kyanite_clear_report(kyanite_report *report) {
  report->cycles = report->wipe_cycles = report->errors = report->verdict = 0;
  report->field = NULL;
  report->given_length = report->needed_length = 0;
}

static inline kyanite_status kyanite_blame(kyanite_report *report, const char *field,
                                           kyanite_status status) {
  report->field = field;
  return status;
}

static inline kyanite_status kyanite_wrong_length(kyanite_report *report, const char *field,
                                                  size_t given, size_t needed) {
  report->given_length = given;
  report->needed_length = needed;
  return kyanite_blame(report, field, KYANITE_ERR_LENGTH);
}

#endif
