/* Runs any operation of the table, either to its end or as a job that the caller polls. Every named
 * call of the driver is built on these, and the rules of kyanite.h hold. */
#ifndef KYANITE_REQUEST_H
#define KYANITE_REQUEST_H

#include "kyanite_operations.h"
#include "kyanite_places.h"
#include "kyanite_regs.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Give each of the operation's inputs a source and each output a sink, at the index that
 * kyanite_operations.h names, and leave the other entries zero. A message or a context that is left
 * zero is empty. A private key that is made from a slot's seed stays inside, and has no sink. */
typedef struct {
  uint32_t operation;    /* KYANITE_OPERATION_... */
  uint32_t set;          /* A kyanite_kem, a kyanite_dsa and so on; 0 if there is no choice. */
  kyanite_format format; /* KYANITE_PURE, unless the operation takes a context. */
  kyanite_source in[KYANITE_BUFFERS];
  kyanite_sink out[KYANITE_BUFFERS];
  /* Fragments follow in[KYANITE_BUFFER_MESSAGE] if either `next` or `more` is set. They come from
   * `next`, as in a kyanite_message, or else from kyanite_feed. */
  kyanite_fragment (*next)(void *context, kyanite_input *fragment);
  void *context;
  bool more;
} kyanite_request;

/* Private: a buffer of a command. */
typedef struct {
  const char *name;
  const uint8_t *data;
  size_t length;
  bool output;
  const struct kyanite_layout *plain; /* Null unless a masked core needs it split or joined. */
} kyanite_transfer;

/* Private: a request that has been checked. */
typedef struct kyanite_command {
  const struct kyanite_operation *operation;
  uint32_t word, slots, program_buffers; /* The registers COMMAND, SLOT and PROGRAM_BUFFERS. */
  uint32_t port_beats;                   /* The most that it takes from the side ports. */
  bool has_plain;                        /* It must go through device->run_plain. */
  uint32_t used;                         /* A bit for each of these that is filled in. */
  kyanite_transfer buffers[KYANITE_BUFFERS];
} kyanite_command;

/* Private: a buffer that the core may reach. */
typedef struct {
  uint32_t address;
  size_t length;
  kyanite_direction direction;
} kyanite_loan;

/* Private: a count of the units in which secrets are shared. */
typedef struct {
  size_t polynomials, secrets;
} kyanite_blocks;

#define KYANITE_MAX_CACHE_LINE 128u

/* A request in progress. Its members are private, and it needs no initial value. It is all that the
 * driver writes while buffers are lent, so its margins keep it out of their cache lines. */
typedef struct kyanite_job {
  uint8_t margin_before[KYANITE_MAX_CACHE_LINE];
  kyanite_device *device;
  kyanite_status status;
  kyanite_report report;
  kyanite_command command;
  kyanite_loan loans[KYANITE_BUFFERS];
  uint32_t lent; /* A bit for each of those that is in force. */
  kyanite_fragment (*next)(void *context, kyanite_input *fragment);
  void *context;
  uint32_t patience;    /* The time-out of the running command, less that for a fragment. */
  uint32_t cycles_left; /* Of the present wait. */
  uint32_t word;        /* The running command's COMMAND, which may be that of one for masks. */
  bool more;            /* The running command still lacks its last fragment. */
  bool making_masks;    /* run_plain has not yet started the caller's own command. */
  kyanite_blocks split; /* How much of the plain inputs is in shares by now. */
  uint8_t margin_after[KYANITE_MAX_CACHE_LINE];
} kyanite_job;

bool kyanite_has_operation(const kyanite_device *device, uint32_t operation);

/* Blocks until the request has ended. Fragments must come from `next`. */
kyanite_status kyanite_run(kyanite_device *device, const kyanite_request *request);

/* Waits for the last command's wipe, starts the request, and gives KYANITE_PENDING or an error.
 *
 * The job is open until a call gives something other than KYANITE_PENDING or KYANITE_HUNGRY. That
 * is its result, which further calls repeat, and only then is device->last set. While it is open,
 * the job and the buffers must stay in place, though the request need not, and the device answers
 * KYANITE_ERR_BUSY to any other call but kyanite_zeroize and kyanite_abort. Such a call writes
 * nothing, not even zeros to its outputs, which the open job may be using. */
kyanite_status kyanite_submit(kyanite_device *device, kyanite_job *job,
                              const kyanite_request *request);

/* Moves the job on, and waits at most `cycles` for the command; with 0 it never calls the
 * transport's `wait`. It also waits for the wipe after a failure, and after a masked core has made
 * masks. It returns after each fragment. The time-outs count only cycles that were waited here, and
 * at least one for each call. */
kyanite_status kyanite_poll(kyanite_job *job, uint32_t cycles);

/* Answers KYANITE_HUNGRY. The fragment must stay in place until the job is hungry again or ends.
 * A job that is pending and not hungry ends with KYANITE_ERR_ARGUMENT. */
kyanite_status kyanite_feed(kyanite_job *job, kyanite_input fragment, bool last);

/* Ends an open job with KYANITE_ERR_ABORTED, or KYANITE_ERR_TIMEOUT if the core does not stop. The
 * key slots are kept. The command may just have ended well, so query any target slot. */
kyanite_status kyanite_cancel(kyanite_job *job);

#ifdef __cplusplus
}
#endif

#endif
