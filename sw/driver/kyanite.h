/* The driver of the Kyanite coprocessor: freestanding C11, with no allocation and no global state.
 *
 * Calls block, and calls on one device must not overlap; kyanite_request.h has calls that submit
 * and poll. Buffers must have exactly the length that the parameter set gives them, and must not
 * overlap an output. The core takes any alignment, though a platform with a data cache may not. A
 * call that fails leaves its outputs all zero. */
#ifndef KYANITE_H
#define KYANITE_H

#include "kyanite_transport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Zero is not success, so a status that was never set, or was wiped, accepts nothing. */
typedef enum {
  KYANITE_OK = 0x5A,
  KYANITE_ERR_NO_DEVICE = 1,
  KYANITE_ERR_UNSUPPORTED,
  KYANITE_ERR_LENGTH,
  KYANITE_ERR_CONTEXT_LENGTH,
  KYANITE_ERR_MODULUS,
  KYANITE_ERR_KEY_HASH,
  KYANITE_ERR_KEY_RANGE,
  KYANITE_ERR_KEY_MISMATCH,
  KYANITE_ERR_SIGNATURE,
  KYANITE_ERR_ATTEMPTS,
  KYANITE_ERR_BUS_READ,
  KYANITE_ERR_BUS_WRITE,
  KYANITE_ERR_BUSY,
  KYANITE_ERR_ABORTED,
  KYANITE_ERR_MICROCODE,
  KYANITE_ERR_TIMEOUT,
  KYANITE_ERR_MAP,
  KYANITE_ERR_SOURCE,
  KYANITE_ERR_DEVICE,
  KYANITE_ERR_DIGEST,
  KYANITE_ERR_DENIED,
  KYANITE_ERR_STARVED,
  KYANITE_ERR_ENTROPY,
  KYANITE_ERR_ALERT,
  KYANITE_ERR_ARGUMENT,
  KYANITE_ERR_NO_WORK,
  /* Only from the calls that submit and poll: the job is still open. */
  KYANITE_PENDING,
  KYANITE_HUNGRY, /* The core waits for the message's next fragment. */
  /* Only from kyanite_hsm.h. */
  KYANITE_ERR_WRAPPED,
  /* Only from X25519. */
  KYANITE_ERR_LOW_ORDER,
  /* Only from kyanite_queue.h. */
  KYANITE_ERR_NOT_RUN,
  /* Only from a core with a guard. */
  KYANITE_ERR_FRAGMENTS
} kyanite_status;

typedef enum { KYANITE_ML_KEM_512, KYANITE_ML_KEM_768, KYANITE_ML_KEM_1024 } kyanite_kem;
typedef enum { KYANITE_ML_DSA_44, KYANITE_ML_DSA_65, KYANITE_ML_DSA_87 } kyanite_dsa;
typedef enum {
  KYANITE_SHA3_256,
  KYANITE_SHA3_512,
  KYANITE_SHAKE128,
  KYANITE_SHAKE256
} kyanite_hash_function;

/* How ML-DSA forms M' from the message. Only the first two take a context. */
typedef enum {
  KYANITE_PURE,
  KYANITE_PREHASH,  /* The message is OID || digest. */
  KYANITE_INTERNAL, /* The message is M'. */
  KYANITE_MU        /* The message is the 64-byte mu, in one piece. */
} kyanite_format;

typedef struct {
  const uint8_t *data;
  size_t length;
} kyanite_input;

typedef struct {
  uint8_t *data;
  size_t length;
} kyanite_output;

typedef enum { KYANITE_SOURCE_FAILED, KYANITE_SOURCE_MORE, KYANITE_SOURCE_LAST } kyanite_fragment;

/* A message is `head`, then whatever `next` supplies if it is not null. A fragment has any length,
 * and must stay in place until `next` is called again or the command returns. */
typedef struct {
  kyanite_input head;
  kyanite_fragment (*next)(void *context, kyanite_input *fragment);
  void *context;
} kyanite_message;

/* What is known about the last call. */
typedef struct {
  uint32_t cycles;      /* From the start of the command to its end, modulo 2^32. */
  uint32_t wipe_cycles; /* Set by kyanite_wait_idle. */
  uint32_t errors;      /* The ERROR register. */
  const char *field;    /* The argument that was refused, such as "ek", or null. */
  size_t given_length;  /* After a length error: what it had, */
  size_t needed_length; /* and what it must have, or at most may have. */
  uint32_t verdict;     /* KYANITE_VERDICT if the command ended well, and otherwise zero. */
} kyanite_report;

/* Success in 32 bits, which name the command. A core with a guard makes each half in another copy of
 * its control, and none for a message in fragments. On any other core, the driver makes the
 * word from STATUS.valid. A call that gives KYANITE_ERR_BUSY leaves the last word in place, so clear
 * that before a call whose verdict counts. */
#define KYANITE_VERDICT(operation, set) \
  (0x3C5AA5C3u ^ ((uint32_t)(operation) | (uint32_t)(set) << 8) * 0x10001u)

/* A bit of ERROR that no core sets. With it, a transport says that the buffers do not fit. */
#define KYANITE_TRANSPORT_NO_ROOM 0x80000000u

struct kyanite_job;

typedef struct kyanite_device {
  const kyanite_transport *transport;
  uint32_t caps; /* The CAPS register. */
  /* Limits on each wait for the core, to which time for the buffers' bytes is added. */
  uint32_t timeout_cycles;
  uint32_t sign_timeout_cycles;
  kyanite_report last;
  bool testing; /* Private: set while a self-test runs. */
  /* Private: set by kyanite_lend_work. Only firmware that calls it links the splitting code. */
  uint8_t *work;
  kyanite_status (*run_plain)(struct kyanite_job *, kyanite_status);
  uint32_t features, operations[4]; /* Private: the registers FEATURES and OPERATIONS. */
  const struct kyanite_job *job;    /* Private: the open job, which is only ever compared. */
  size_t work_bytes;                /* Private: how much of `work` is used. */
} kyanite_device;

typedef struct {
  size_t ek, dk, c, k;
} kyanite_kem_sizes;

typedef struct {
  size_t pk, sk, sig;
} kyanite_dsa_sizes;

#define KYANITE_SEED_BYTES 32u     /* m, rnd and the ML-DSA seed */
#define KYANITE_KEM_SEED_BYTES 64u /* d || z */
#define KYANITE_MU_BYTES 64u
#define KYANITE_MAX_CONTEXT_BYTES 255u

/* Null for a set that does not exist. */
const kyanite_kem_sizes *kyanite_kem_sizes_of(kyanite_kem set);
const kyanite_dsa_sizes *kyanite_dsa_sizes_of(kyanite_dsa set);

const char *kyanite_describe(kyanite_status status);

/* Identifies the core and sets the default time-outs. The transport must outlive the device. */
kyanite_status kyanite_init(kyanite_device *device, const kyanite_transport *transport);

/* A command returns while the core still wipes itself, and the next one waits for that. Call this
 * to wait now, and to learn last.wipe_cycles. */
kyanite_status kyanite_wait_idle(kyanite_device *device);

/* Aborts any command, wipes the core with all its key slots, and waits until it is idle. */
kyanite_status kyanite_zeroize(kyanite_device *device);

/* The same, but it keeps the key slots. It stops a command that someone else left running, such as
 * a process that has died. */
kyanite_status kyanite_abort(kyanite_device *device);

kyanite_status kyanite_kem_keygen(kyanite_device *device, kyanite_kem set, kyanite_input seed,
                                  kyanite_output ek, kyanite_output dk);
kyanite_status kyanite_kem_encaps(kyanite_device *device, kyanite_kem set, kyanite_input ek,
                                  kyanite_input m, kyanite_output c, kyanite_output k);
kyanite_status kyanite_kem_decaps(kyanite_device *device, kyanite_kem set, kyanite_input dk,
                                  kyanite_input c, kyanite_output k);
kyanite_status kyanite_kem_check_ek(kyanite_device *device, kyanite_kem set, kyanite_input ek);
kyanite_status kyanite_kem_check_dk(kyanite_device *device, kyanite_kem set, kyanite_input dk);
kyanite_status kyanite_kem_pairwise(kyanite_device *device, kyanite_kem set, kyanite_input dk,
                                    kyanite_input m);

kyanite_status kyanite_dsa_keygen(kyanite_device *device, kyanite_dsa set, kyanite_input seed,
                                  kyanite_output pk, kyanite_output sk);
/* `rnd` is all zero for deterministic signing. */
kyanite_status kyanite_dsa_sign(kyanite_device *device, kyanite_dsa set, kyanite_input sk,
                                kyanite_input rnd, kyanite_format format, kyanite_input ctx,
                                const kyanite_message *message, kyanite_output sig);
/* Only KYANITE_OK means that the signature verifies. */
kyanite_status kyanite_dsa_verify(kyanite_device *device, kyanite_dsa set, kyanite_input pk,
                                  kyanite_input sig, kyanite_format format, kyanite_input ctx,
                                  const kyanite_message *message);
kyanite_status kyanite_dsa_check_sk(kyanite_device *device, kyanite_dsa set, kyanite_input sk,
                                    kyanite_output pk);

/* A SHAKE fills `out`, whatever its length. */
kyanite_status kyanite_hash(kyanite_device *device, kyanite_hash_function function,
                            const kyanite_message *message, kyanite_output out);

#ifdef __cplusplus
}
#endif

#endif
