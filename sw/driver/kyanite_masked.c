/* Splitting and joining, and the commands of a caller that holds plain secrets. */
#include "kyanite_masked.h"

#include "kyanite_command.h"

#define Q 3329u
#define POLYNOMIAL_BYTES 384u
#define SECRET_BYTES 32u

/* The work buffer holds the masks, and then the shares of each plain buffer. */
#define MASKS_BYTES(set) KYANITE_MAKE_MASKS_MASKS_BYTES(set)
#define MOST_MASKS_SET 2u
#define NO_POLYNOMIALS_SET 3u
#define SHARES_AT MASKS_BYTES(MOST_MASKS_SET)

_Static_assert(MASKS_BYTES(NO_POLYNOMIALS_SET) < POLYNOMIAL_BYTES &&
                   MASKS_BYTES(0) < MASKS_BYTES(1) && MASKS_BYTES(1) < SHARES_AT,
               "the order of the sets of make_masks");

size_t kyanite_shared_length(size_t plain_length) {
  const kyanite_layout *layout = kyanite_shared_layout_of(plain_length);
  return layout ? layout->shared_length : 0;
}

/* x mod q, for x below 2q. A compiler that saw `borrow` as a truth value could branch on it. */
static uint32_t reduce(uint32_t x) {
  volatile uint32_t borrow = 0u - ((x - Q) >> 31);
  return x - Q + (Q & borrow);
}

/* sum = a + b or a - b mod q, on coefficients that are packed in pairs. */
static void add_polynomials(uint8_t *sum, const uint8_t *a, const uint8_t *b, bool subtract) {
  for (size_t at = 0; at < POLYNOMIAL_BYTES; at += 3) {
    uint32_t left = a[at] | (uint32_t)a[at + 1] << 8 | (uint32_t)a[at + 2] << 16;
    uint32_t right = b[at] | (uint32_t)b[at + 1] << 8 | (uint32_t)b[at + 2] << 16;
    uint32_t pair = 0;
    for (uint32_t shift = 0; shift < 24; shift += 12) {
      uint32_t x = reduce(left >> shift & 0xFFF), y = reduce(right >> shift & 0xFFF);
      pair |= reduce(x + (subtract ? Q - y : y)) << shift;
    }
    for (size_t i = 0; i < 3; i++) sum[at + i] = (uint8_t)(pair >> 8 * i);
  }
}

static void xor_secret(uint8_t *sum, const uint8_t *a, const uint8_t *b) {
  for (size_t at = 0; at < SECRET_BYTES; at++) sum[at] = a[at] ^ b[at];
}

/* Volatile, so that the loop is not turned into a call to memcpy. */
static void copy(volatile uint8_t *to, const uint8_t *from, size_t length) {
  for (size_t at = 0; at < length; at++) to[at] = from[at];
}

/* The unit that becomes two shares side by side. A public part is one block, and stays single. */
static size_t block_bytes(const kyanite_part *part) {
  if (part->secrecy == KYANITE_SECRECY_PUBLIC) return part->length;
  return part->secrecy == KYANITE_SECRECY_MOD_Q ? POLYNOMIAL_BYTES : SECRET_BYTES;
}

static void count_blocks(const kyanite_layout *layout, kyanite_blocks *blocks) {
  for (size_t i = 0; i < layout->part_count; i++) {
    const kyanite_part *part = &layout->parts[i];
    if (part->secrecy == KYANITE_SECRECY_PUBLIC) continue;
    size_t *count = part->secrecy == KYANITE_SECRECY_XOR ? &blocks->secrets : &blocks->polynomials;
    for (size_t at = 0; at < part->length; at += block_bytes(part)) ++*count;
  }
}

/* The masks of one kind that one make_masks gave. They serve the blocks from `first` on, as far as
 * they reach, and `seen` counts the blocks that splitting has passed. None is used twice. */
typedef struct {
  const uint8_t *at, *end;
  size_t first, seen;
} supply;

typedef struct {
  supply polynomials, secrets;
} masks;

/* The set of make_masks for the blocks that are not yet split: the least that has enough. */
static uint32_t masks_set(const kyanite_blocks *all, const kyanite_blocks *done) {
  if (done->polynomials == all->polynomials) return NO_POLYNOMIALS_SET;
  const size_t wanted = (all->polynomials - done->polynomials) * POLYNOMIAL_BYTES;
  uint32_t set = 0;
  while (set < MOST_MASKS_SET && MASKS_BYTES(set) < wanted) set++;
  return set;
}

static void ask_for_masks(kyanite_request *request, uint8_t *work, uint32_t set) {
  kyanite_begin(request, KYANITE_OPERATION_MAKE_MASKS, set);
  request->in[KYANITE_MAKE_MASKS_SEED].place = KYANITE_PLACE_ENTROPY;
  kyanite_writes(request, KYANITE_MAKE_MASKS_MASKS, (kyanite_output){work, MASKS_BYTES(set)});
}

static void open_masks(masks *made, const uint8_t *work, uint32_t set, const kyanite_blocks *done) {
  made->secrets.end = work + MASKS_BYTES(set);
  made->secrets.at = made->polynomials.end = made->secrets.end - MASKS_BYTES(NO_POLYNOMIALS_SET);
  made->polynomials.at = work;
  made->polynomials.first = done->polynomials;
  made->secrets.first = done->secrets;
  made->polynomials.seen = made->secrets.seen = 0;
}

/* Splits the blocks that `made` has masks for, and counts them in `done`. */
static void split(const kyanite_layout *layout, const uint8_t *plain, uint8_t *shares, masks *made,
                  kyanite_blocks *done) {
  for (size_t i = 0; i < layout->part_count; i++) {
    const kyanite_part *part = &layout->parts[i];
    const size_t size = block_bytes(part);
    const bool mod_q = part->secrecy == KYANITE_SECRECY_MOD_Q;
    supply *mask = mod_q ? &made->polynomials : &made->secrets;
    for (const uint8_t *end = plain + part->length; plain < end; plain += size, shares += size) {
      if (part->secrecy == KYANITE_SECRECY_PUBLIC) {
        copy(shares, plain, size);
        continue;
      }
      if (mask->seen++ >= mask->first && mask->at < mask->end) {
        copy(shares, mask->at, size);
        if (mod_q) {
          add_polynomials(shares + size, plain, mask->at, true);
        } else {
          xor_secret(shares + size, plain, mask->at);
        }
        mask->at += size;
        ++*(mod_q ? &done->polynomials : &done->secrets);
      }
      shares += size;
    }
  }
}

static bool all_split(const kyanite_blocks *all, const kyanite_blocks *done) {
  return done->polynomials == all->polynomials && done->secrets == all->secrets;
}

static void join(const kyanite_layout *layout, const uint8_t *shares, uint8_t *plain) {
  for (size_t i = 0; i < layout->part_count; i++) {
    const kyanite_part *part = &layout->parts[i];
    const size_t size = block_bytes(part);
    for (const uint8_t *end = plain + part->length; plain < end; plain += size) {
      switch (part->secrecy) {
        case KYANITE_SECRECY_PUBLIC: copy(plain, shares, size); break;
        case KYANITE_SECRECY_XOR: xor_secret(plain, shares, shares + size); break;
        case KYANITE_SECRECY_MOD_Q: add_polynomials(plain, shares, shares + size, false); break;
      }
      shares += part->secrecy == KYANITE_SECRECY_PUBLIC ? size : 2 * size;
    }
  }
}

static void clear_work(const kyanite_device *device) {
  kyanite_clear((kyanite_output){device->work, device->work_bytes});
}

/* Where in the work buffer a buffer's shares lie. KYANITE_BUFFERS gives the end of them all. */
static size_t shares_at(const kyanite_command *command, size_t buffer) {
  size_t at = SHARES_AT;
  for (const kyanite_transfer *each = command->buffers; each < command->buffers + buffer; each++) {
    if (each->plain) at += each->plain->shared_length;
  }
  return at;
}

static kyanite_status check_plain(kyanite_job *job) {
  for (size_t buffer = 0; buffer < KYANITE_BUFFERS; buffer++) {
    const kyanite_transfer *given = &job->command.buffers[buffer];
    if (given->plain && !given->data) {
      return kyanite_blame(&job->report, given->name, KYANITE_ERR_MAP);
    }
  }
  const size_t used = job->device->work_bytes, needed = shares_at(&job->command, KYANITE_BUFFERS);
  if (needed <= used) return KYANITE_OK;
  /* kyanite_lend_work makes no use of a length between its two. */
  return kyanite_wrong_length(&job->report, "work", used,
                              needed < KYANITE_DSA_WORK_BYTES ? KYANITE_DSA_WORK_BYTES : needed);
}

static kyanite_status start_masks(kyanite_job *job, uint32_t set) {
  kyanite_request request;
  kyanite_command command;
  ask_for_masks(&request, job->device->work, set);
  kyanite_status status = kyanite_build(job->device, &request, NULL, 0, &command, &job->report);
  command.buffers[KYANITE_MAKE_MASKS_MASKS].name = "work";
  return status == KYANITE_OK ? kyanite_start(job, &command) : status;
}

static kyanite_status start_on_shares(kyanite_job *job) {
  kyanite_command command;
  copy((uint8_t *)&command, (const uint8_t *)&job->command, sizeof command);
  for (size_t buffer = 0; buffer < KYANITE_BUFFERS; buffer++) {
    kyanite_transfer *transfer = &command.buffers[buffer];
    if (!transfer->plain) continue;
    transfer->name = "work";
    transfer->data = job->device->work + shares_at(&command, buffer);
    transfer->length = transfer->plain->shared_length;
  }
  job->making_masks = false;
  return kyanite_start(job, &command);
}

/* Uses the masks that have just been made, if any, and starts the command that is due. */
static kyanite_status prepare(kyanite_job *job, bool has_masks) {
  const kyanite_transfer *given = job->command.buffers;
  uint8_t *work = job->device->work;
  kyanite_blocks all = {0, 0};
  for (size_t i = 0; i < KYANITE_BUFFERS; i++) {
    if (given[i].plain && !given[i].output) count_blocks(given[i].plain, &all);
  }
  masks made;
  open_masks(&made, work, masks_set(&all, &job->split), &job->split);
  for (size_t i = 0; has_masks && i < KYANITE_BUFFERS; i++) {
    if (!given[i].plain || given[i].output) continue;
    split(given[i].plain, given[i].data, work + shares_at(&job->command, i), &made, &job->split);
  }
  if (all_split(&all, &job->split)) return start_on_shares(job);
  return start_masks(job, masks_set(&all, &job->split));
}

/* Takes over a job that has plain secrets. It is called with KYANITE_PENDING at first, and then
 * with the result of each command that it starts. It gives KYANITE_PENDING or the job's result. */
static kyanite_status run_plain(kyanite_job *job, kyanite_status status) {
  if (status == KYANITE_PENDING) {
    job->making_masks = true;
    job->split.polynomials = job->split.secrets = 0;
    status = check_plain(job);
    if (status == KYANITE_OK) status = prepare(job, false);
  } else if (job->making_masks) {
    job->report.cycles = 0;
    if (status == KYANITE_OK) status = prepare(job, true);
  }
  if (status == KYANITE_PENDING) return status;

  for (size_t i = 0; status == KYANITE_OK && i < KYANITE_BUFFERS; i++) {
    const kyanite_transfer *given = &job->command.buffers[i];
    if (!given->plain || !given->output) continue;
    join(given->plain, job->device->work + shares_at(&job->command, i), (uint8_t *)given->data);
  }
  clear_work(job->device);
  return status;
}

bool kyanite_is_masked(const kyanite_device *device) {
  return device->caps & KYANITE_CAPS_MASKED_MASK;
}

kyanite_status kyanite_lend_work(kyanite_device *device, kyanite_output work) {
  if (!kyanite_is_masked(device)) return KYANITE_ERR_UNSUPPORTED;
  if (device->job) return KYANITE_ERR_BUSY;
  const size_t length = work.data ? work.length : 0;
  if (length < KYANITE_WORK_BYTES) {
    return kyanite_wrong_length(&device->last, "work", length, KYANITE_WORK_BYTES);
  }
  const bool signs = (device->caps & KYANITE_CAPS_DSA_MASK) && length >= KYANITE_DSA_WORK_BYTES;
  device->work = work.data;
  device->work_bytes = signs ? KYANITE_DSA_WORK_BYTES : KYANITE_WORK_BYTES;
  device->run_plain = run_plain;
  clear_work(device);
  return KYANITE_OK;
}

static kyanite_status split_all(kyanite_device *device, const kyanite_layout *layout,
                                const uint8_t *plain, uint8_t *shares) {
  kyanite_blocks all = {0, 0}, done = {0, 0};
  count_blocks(layout, &all);
  while (!all_split(&all, &done)) {
    const uint32_t set = masks_set(&all, &done);
    kyanite_request request;
    ask_for_masks(&request, device->work, set);
    const kyanite_status status = kyanite_run(device, &request);
    if (status == KYANITE_ERR_MAP) device->last.field = "work";
    if (status != KYANITE_OK) return status;
    masks made;
    open_masks(&made, device->work, set, &done);
    split(layout, plain, shares, &made, &done);
  }
  return KYANITE_OK;
}

kyanite_status kyanite_split(kyanite_device *device, kyanite_input plain, kyanite_output shares) {
  const kyanite_layout *layout = kyanite_shared_layout_of(plain.length);
  if (device->job) return KYANITE_ERR_BUSY;
  kyanite_clear(shares);
  if (!kyanite_is_masked(device)) return KYANITE_ERR_UNSUPPORTED;
  if (!layout || !plain.data) return kyanite_blame(&device->last, "plain", KYANITE_ERR_ARGUMENT);
  const size_t length = shares.data ? shares.length : 0;
  if (length != layout->shared_length) {
    return kyanite_wrong_length(&device->last, "shares", length, layout->shared_length);
  }
  if (!device->work) return KYANITE_ERR_NO_WORK;
  const kyanite_status status = split_all(device, layout, plain.data, shares.data);
  if (status != KYANITE_OK) kyanite_clear(shares);
  clear_work(device);
  return status;
}

kyanite_status kyanite_join(kyanite_input shares, kyanite_output plain) {
  const kyanite_layout *layout = kyanite_shared_layout_of(plain.length);
  kyanite_clear(plain);
  if (!layout || !plain.data || !shares.data) return KYANITE_ERR_ARGUMENT;
  if (shares.length != layout->shared_length) return KYANITE_ERR_LENGTH;
  join(layout, shares.data, plain.data);
  return KYANITE_OK;
}

static uint32_t if_masked(const kyanite_device *device, uint32_t operation) {
  return kyanite_is_masked(device) ? operation : KYANITE_NO_OPERATION;
}

kyanite_status kyanite_kem_keygen_shares(kyanite_device *device, kyanite_kem set,
                                         kyanite_input seed, kyanite_output ek, kyanite_output dk) {
  kyanite_request r;
  kyanite_begin(&r, if_masked(device, KYANITE_OPERATION_KEM_KEYGEN), set);
  r.in[KYANITE_KEM_KEYGEN_SEED] = kyanite_from_shares(seed);
  kyanite_writes(&r, KYANITE_KEM_KEYGEN_EK, ek);
  r.out[KYANITE_KEM_KEYGEN_DK] = kyanite_to_shares(dk);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_kem_generate_shares(kyanite_device *device, kyanite_kem set,
                                           kyanite_output ek, kyanite_output dk) {
  kyanite_request r;
  kyanite_begin(&r, if_masked(device, KYANITE_OPERATION_KEM_KEYGEN), set);
  r.in[KYANITE_KEM_KEYGEN_SEED] = kyanite_from_entropy();
  kyanite_writes(&r, KYANITE_KEM_KEYGEN_EK, ek);
  r.out[KYANITE_KEM_KEYGEN_DK] = kyanite_to_shares(dk);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_kem_check_dk_shares(kyanite_device *device, kyanite_kem set,
                                           kyanite_input dk) {
  kyanite_request r;
  kyanite_begin(&r, if_masked(device, KYANITE_OPERATION_KEM_CHECK_DK), set);
  r.in[KYANITE_KEM_CHECK_DK_DK] = kyanite_from_shares(dk);
  return kyanite_run(device, &r);
}

/* The old shares are all that the caller has, so nothing may write over them or clear them. */
static bool overlap(kyanite_input old, kyanite_output fresh) {
  const uintptr_t a = (uintptr_t)old.data, b = (uintptr_t)fresh.data;
  return a && b && (a - b < fresh.length || b - a < old.length);
}

_Static_assert(KYANITE_KEM_RESHARE_FRESH == KYANITE_DSA_RESHARE_FRESH &&
                   KYANITE_KEM_RESHARE_FRESH == KYANITE_SECRET_RESHARE_FRESH,
               "the output of each way to reshare");

static kyanite_status reshare(kyanite_device *device, uint32_t operation, uint32_t set,
                              kyanite_buffer buffer, kyanite_input old, kyanite_output fresh) {
  if (device->job) return KYANITE_ERR_BUSY;
  if (overlap(old, fresh)) return kyanite_blame(&device->last, "fresh", KYANITE_ERR_ARGUMENT);
  kyanite_request r;
  kyanite_begin(&r, operation, set);
  r.in[buffer] = kyanite_from_shares(old);
  r.out[KYANITE_KEM_RESHARE_FRESH] = kyanite_to_shares(fresh);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_kem_reshare(kyanite_device *device, kyanite_kem set, kyanite_input dk,
                                   kyanite_output fresh) {
  return reshare(device, KYANITE_OPERATION_KEM_RESHARE, set, KYANITE_KEM_RESHARE_DK, dk, fresh);
}

kyanite_status kyanite_dsa_reshare(kyanite_device *device, kyanite_dsa set, kyanite_input sk,
                                   kyanite_output fresh) {
  return reshare(device, KYANITE_OPERATION_DSA_RESHARE, set, KYANITE_DSA_RESHARE_SK, sk, fresh);
}

kyanite_status kyanite_secret_reshare(kyanite_device *device, kyanite_input secret,
                                      kyanite_output fresh) {
  return reshare(device, KYANITE_OPERATION_SECRET_RESHARE, secret.length > 2 * SECRET_BYTES,
                 KYANITE_SECRET_RESHARE_SECRET, secret, fresh);
}
