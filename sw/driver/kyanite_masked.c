/* Splitting and joining, and the commands of a caller that holds plain secrets. */
#include "kyanite_masked.h"

#include "kyanite_command.h"
#include "kyanite_regs.h"

#define Q 3329u
#define POLYNOMIAL_BYTES 384u
#define SECRET_BYTES 32u
#define MAX_K 4u

/* make_masks gives k polynomials, then masks for two secrets: no command takes more. */
#define MASK_BYTES(k) (POLYNOMIAL_BYTES * (k) + 2 * SECRET_BYTES)
#define SHARED_KEY_BYTES(k) (3 * POLYNOMIAL_BYTES * (k) + 4 * SECRET_BYTES)
#define FROM_ENTROPY (KYANITE_SEED_SOURCE_ENTROPY << KYANITE_COMMAND_SEED_FROM_SHIFT)

/* The masks, then the shares of PRIVATE_KEY, SEED and OUTPUT. */
_Static_assert(KYANITE_WORK_BYTES == MASK_BYTES(MAX_K) + SHARED_KEY_BYTES(MAX_K) +
                                         2 * KYANITE_KEM_SEED_BYTES + 2 * SECRET_BYTES,
               "the work buffer holds any command");

/* A value is k secret polynomials, then public bytes, then secrets of 32 bytes. */
typedef struct {
  size_t k, public_bytes, secrets;
} layout;

#define KEY_LAYOUT(k) {k, POLYNOMIAL_BYTES * (k) + 64, 1}
static const layout LAYOUTS[] = {{0, 0, 1}, {0, 0, 2}, KEY_LAYOUT(2), KEY_LAYOUT(3), KEY_LAYOUT(4)};

static size_t length_in(size_t shares, const layout *shape) {
  return shape->public_bytes +
         shares * (POLYNOMIAL_BYTES * shape->k + SECRET_BYTES * shape->secrets);
}

static const layout *layout_of(size_t plain_length) {
  for (size_t i = 0; i < COUNT(LAYOUTS); i++) {
    if (length_in(1, &LAYOUTS[i]) == plain_length) return &LAYOUTS[i];
  }
  return NULL;
}

size_t kyanite_shared_length(size_t plain_length) {
  const layout *shape = layout_of(plain_length);
  return shape ? length_in(2, shape) : 0;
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

/* What is left of the masks. None is used twice. */
typedef struct {
  const uint8_t *polynomials, *bytes;
} masks;

static void split(const layout *shape, const uint8_t *plain, masks *unused, uint8_t *shares) {
  for (size_t i = 0; i < shape->k; i++, plain += POLYNOMIAL_BYTES, shares += 2 * POLYNOMIAL_BYTES) {
    copy(shares, unused->polynomials, POLYNOMIAL_BYTES);
    add_polynomials(shares + POLYNOMIAL_BYTES, plain, unused->polynomials, true);
    unused->polynomials += POLYNOMIAL_BYTES;
  }
  copy(shares, plain, shape->public_bytes);
  plain += shape->public_bytes;
  shares += shape->public_bytes;
  for (size_t i = 0; i < shape->secrets; i++, shares += 2 * SECRET_BYTES) {
    copy(shares, unused->bytes, SECRET_BYTES);
    xor_secret(shares + SECRET_BYTES, plain + SECRET_BYTES * i, unused->bytes);
    unused->bytes += SECRET_BYTES;
  }
}

static void join(const layout *shape, const uint8_t *shares, uint8_t *plain) {
  for (size_t i = 0; i < shape->k; i++, plain += POLYNOMIAL_BYTES, shares += 2 * POLYNOMIAL_BYTES) {
    add_polynomials(plain, shares, shares + POLYNOMIAL_BYTES, false);
  }
  copy(plain, shares, shape->public_bytes);
  plain += shape->public_bytes;
  shares += shape->public_bytes;
  for (size_t i = 0; i < shape->secrets; i++, shares += 2 * SECRET_BYTES) {
    xor_secret(plain + SECRET_BYTES * i, shares, shares + SECRET_BYTES);
  }
}

static kyanite_buffer input(kyanite_role role, const char *name, kyanite_input bytes, size_t size) {
  return (kyanite_buffer){role, name, bytes.data, NULL, bytes.length, size, size};
}

static kyanite_buffer output(kyanite_role role, const char *name, kyanite_output bytes,
                             size_t size) {
  return (kyanite_buffer){role, name, bytes.data, bytes.data, bytes.length, size, size};
}

/* Fills the start of the work buffer. `k` is 0 where there is no private key to split. */
static kyanite_status make_masks(kyanite_device *device, size_t k, masks *made) {
  const kyanite_output room = {device->work, MASK_BYTES(k)};
  const kyanite_buffer buffer = output(KYANITE_BUFFER_OUTPUT, "work", room, room.length);
  const uint32_t set = k ? (uint32_t)k - 2 : KYANITE_PARAMETER_SET_SET3;
  const kyanite_command command = {
      KYANITE_OPERATION_MAKE_MASKS, set, 0, true, NULL, &buffer, 1, FROM_ENTROPY, 0};
  made->polynomials = room.data;
  made->bytes = room.data + POLYNOMIAL_BYTES * k;
  return kyanite_run(device, &command);
}

static kyanite_status blame(kyanite_device *device, const char *name, kyanite_status status) {
  device->last.field = name;
  return status;
}

static void clear_work(const kyanite_device *device) {
  kyanite_clear((kyanite_output){device->work, KYANITE_WORK_BYTES});
}

/* Runs a command whose lengths are checked, with shares in place of its buffers of `roles`. */
static kyanite_status run_plain(kyanite_device *device, const kyanite_command *command,
                                uint32_t roles) {
  kyanite_buffer buffers[KYANITE_BUFFERS];
  const layout *shapes[KYANITE_BUFFERS];
  uint8_t *shares[KYANITE_BUFFERS], *room = device->work + MASK_BYTES(MAX_K);
  const kyanite_buffer *given = command->buffers;
  const size_t count = command->buffer_count;
  bool splits = false;
  size_t k = 0;

  for (size_t i = 0; i < count; i++) {
    buffers[i] = given[i];
    shapes[i] = roles >> given[i].role & 1 ? layout_of(given[i].length) : NULL;
    if (!shapes[i]) continue;
    if (!given[i].data) return blame(device, given[i].name, KYANITE_ERR_MAP);
    buffers[i].data = shares[i] = room;
    buffers[i].length = buffers[i].min_length = buffers[i].max_length = length_in(2, shapes[i]);
    room += buffers[i].length;
    if (given[i].writable) {
      buffers[i].writable = shares[i];
    } else {
      splits = true;
      k += shapes[i]->k;
    }
  }

  masks unused = {NULL, NULL};
  kyanite_status status = splits ? make_masks(device, k, &unused) : KYANITE_OK;
  device->last.cycles = 0;
  if (status == KYANITE_OK) {
    for (size_t i = 0; i < count; i++) {
      if (shapes[i] && !given[i].writable) split(shapes[i], given[i].data, &unused, shares[i]);
    }
    const kyanite_command masked = {
        command->operation, command->set, command->format,  true,          command->stream,
        buffers,            count,        command->options, command->slots};
    status = kyanite_run_shared(device, &masked, KYANITE_SECRET_ROLES);
  }
  for (size_t i = 0; i < count; i++) {
    if (!shapes[i]) continue;
    if (status == KYANITE_OK && given[i].writable) join(shapes[i], shares[i], given[i].writable);
    if (status == KYANITE_ERR_MAP && device->last.field == given[i].name) {
      device->last.field = "work";
    }
  }
  clear_work(device);
  return status;
}

bool kyanite_is_masked(const kyanite_device *device) {
  return device->caps & KYANITE_CAPS_MASKED_MASK;
}

static kyanite_status wrong_length(kyanite_device *device, const char *name, size_t given,
                                   size_t needed) {
  device->last.given_length = given;
  device->last.needed_length = needed;
  return blame(device, name, KYANITE_ERR_LENGTH);
}

kyanite_status kyanite_lend_work(kyanite_device *device, kyanite_output work) {
  if (!kyanite_is_masked(device)) return KYANITE_ERR_UNSUPPORTED;
  if (!work.data || work.length < KYANITE_WORK_BYTES) {
    return wrong_length(device, "work", work.data ? work.length : 0, KYANITE_WORK_BYTES);
  }
  device->work = work.data;
  device->run_plain = run_plain;
  clear_work(device);
  return KYANITE_OK;
}

kyanite_status kyanite_split(kyanite_device *device, kyanite_input plain, kyanite_output shares) {
  const layout *shape = layout_of(plain.length);
  kyanite_clear(shares);
  if (!kyanite_is_masked(device)) return KYANITE_ERR_UNSUPPORTED;
  if (!shape || !plain.data) return blame(device, "plain", KYANITE_ERR_ARGUMENT);
  if (!shares.data || shares.length != length_in(2, shape)) {
    return wrong_length(device, "shares", shares.data ? shares.length : 0, length_in(2, shape));
  }
  if (!device->work) return KYANITE_ERR_NO_WORK;
  masks unused;
  kyanite_status status = make_masks(device, shape->k, &unused);
  if (status == KYANITE_OK) split(shape, plain.data, &unused, shares.data);
  clear_work(device);
  return status;
}

kyanite_status kyanite_join(kyanite_input shares, kyanite_output plain) {
  const layout *shape = layout_of(plain.length);
  kyanite_clear(plain);
  if (!shape || !plain.data || !shares.data) return KYANITE_ERR_ARGUMENT;
  if (shares.length != length_in(2, shape)) return KYANITE_ERR_LENGTH;
  join(shape, shares.data, plain.data);
  return KYANITE_OK;
}

/* For a set that does not exist any sizes serve: the command is refused before they are used. */
static const kyanite_kem_sizes *sizes_of(kyanite_kem set) {
  return kyanite_kem_sizes_of(kyanite_kem_sizes_of(set) ? set : KYANITE_ML_KEM_512);
}

static size_t shared_key_bytes(kyanite_kem set) { return kyanite_shared_length(sizes_of(set)->dk); }

static kyanite_status run_kem(kyanite_device *device, uint32_t operation, kyanite_kem set,
                              const kyanite_buffer *buffers, size_t count, uint32_t options) {
  bool supported = kyanite_is_masked(device) && kyanite_kem_sizes_of(set);
  const kyanite_command command = {operation, set, 0, supported, NULL, buffers, count, options, 0};
  return kyanite_run_shared(device, &command, KYANITE_SECRET_ROLES);
}

kyanite_status kyanite_kem_keygen_shares(kyanite_device *device, kyanite_kem set,
                                         kyanite_input seed, kyanite_output ek, kyanite_output dk) {
  const kyanite_buffer buffers[] = {
      input(KYANITE_BUFFER_SEED, "seed", seed, 2 * KYANITE_KEM_SEED_BYTES),
      output(KYANITE_BUFFER_PUBLIC_KEY, "ek", ek, sizes_of(set)->ek),
      output(KYANITE_BUFFER_PRIVATE_KEY, "dk", dk, shared_key_bytes(set))};
  return run_kem(device, KYANITE_OPERATION_KEM_KEYGEN, set, buffers, COUNT(buffers), 0);
}

kyanite_status kyanite_kem_generate_shares(kyanite_device *device, kyanite_kem set,
                                           kyanite_output ek, kyanite_output dk) {
  const kyanite_buffer buffers[] = {
      output(KYANITE_BUFFER_PUBLIC_KEY, "ek", ek, sizes_of(set)->ek),
      output(KYANITE_BUFFER_PRIVATE_KEY, "dk", dk, shared_key_bytes(set))};
  return run_kem(device, KYANITE_OPERATION_KEM_KEYGEN, set, buffers, COUNT(buffers), FROM_ENTROPY);
}

kyanite_status kyanite_kem_check_dk_shares(kyanite_device *device, kyanite_kem set,
                                           kyanite_input dk) {
  const kyanite_buffer buffer = input(KYANITE_BUFFER_PRIVATE_KEY, "dk", dk, shared_key_bytes(set));
  return run_kem(device, KYANITE_OPERATION_KEM_CHECK_DK, set, &buffer, 1, 0);
}
