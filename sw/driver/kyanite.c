/* Each operation as the buffers that it takes, with the lengths of FIPS 202, 203 and 204. */
#include "kyanite_command.h"
#include "kyanite_regs.h"

/* FIPS 203, table 3. */
#define KEM_SIZES(k, du, dv) {384 * (k) + 32, 768 * (k) + 96, 32 * ((du) * (k) + (dv)), 32}

/* FIPS 204, table 2, from the bits of a coefficient of s and of z, and the bytes of c~. */
#define DSA_SIZES(k, l, s_bits, z_bits, c_bytes, omega)            \
  {32 + 320 * (k), 128 + 32 * (((k) + (l)) * (s_bits) + 13 * (k)), \
   (c_bytes) + 32 * (l) * (z_bits) + (omega) + (k)}

static const kyanite_kem_sizes KEM[] = {KEM_SIZES(2, 10, 4), KEM_SIZES(3, 10, 4),
                                        KEM_SIZES(4, 11, 5)};
static const kyanite_dsa_sizes DSA[] = {DSA_SIZES(4, 4, 3, 18, 32, 80),
                                        DSA_SIZES(6, 5, 4, 20, 48, 55),
                                        DSA_SIZES(8, 7, 3, 20, 64, 75)};

_Static_assert(KYANITE_PURE == KYANITE_MESSAGE_FORMAT_PURE &&
                   KYANITE_PREHASH == KYANITE_MESSAGE_FORMAT_PREHASH &&
                   KYANITE_INTERNAL == KYANITE_MESSAGE_FORMAT_INTERNAL_MSG &&
                   KYANITE_MU == KYANITE_MESSAGE_FORMAT_MU,
               "kyanite_format is the encoding of COMMAND.format");

const kyanite_kem_sizes *kyanite_kem_sizes_of(kyanite_kem set) {
  return (size_t)set < COUNT(KEM) ? &KEM[set] : NULL;
}

const kyanite_dsa_sizes *kyanite_dsa_sizes_of(kyanite_dsa set) {
  return (size_t)set < COUNT(DSA) ? &DSA[set] : NULL;
}

/* For a set that does not exist any sizes serve: the command is refused before they are used. */
static const kyanite_kem_sizes *kem(kyanite_kem set) { return &KEM[(size_t)set % COUNT(KEM)]; }
static const kyanite_dsa_sizes *dsa(kyanite_dsa set) { return &DSA[(size_t)set % COUNT(DSA)]; }

bool kyanite_format_fits(kyanite_format format, const kyanite_message *message) {
  return (uint32_t)format <= KYANITE_MU && !(format == KYANITE_MU && message->next);
}

static kyanite_status run_kem(kyanite_device *device, uint32_t operation, kyanite_kem set,
                              const kyanite_buffer *buffers, size_t count) {
  bool supported = (device->caps & KYANITE_CAPS_KEM_MASK) && kyanite_kem_sizes_of(set);
  const kyanite_command command = {operation, set, 0, supported, NULL, buffers, count, 0, 0};
  return kyanite_run(device, &command);
}

static kyanite_status run_dsa(kyanite_device *device, uint32_t operation, kyanite_dsa set,
                              kyanite_format format, const kyanite_message *message,
                              const kyanite_buffer *buffers, size_t count) {
  const kyanite_message *stream = message && message->next ? message : NULL;
  bool supported = (device->caps & KYANITE_CAPS_DSA_MASK) && kyanite_dsa_sizes_of(set) &&
                   (!message || kyanite_format_fits(format, message));
  const kyanite_command command = {operation, set, format, supported, stream, buffers, count, 0, 0};
  return kyanite_run(device, &command);
}

kyanite_buffer kyanite_message_buffer(kyanite_format format, const kyanite_message *message) {
  const kyanite_input mu = message->head, msg = message->head;
  if (format == KYANITE_MU) return (kyanite_buffer)IN(MESSAGE, mu, KYANITE_MU_BYTES);
  return (kyanite_buffer){KYANITE_BUFFER_MESSAGE, "msg", msg.data, NULL, msg.length, 0, UINT32_MAX};
}

/* A context that the format would ignore is refused: the caller expects it to be signed. */
kyanite_buffer kyanite_context_buffer(kyanite_format format, kyanite_input ctx) {
  size_t limit = format <= KYANITE_PREHASH ? KYANITE_MAX_CONTEXT_BYTES : 0;
  return (kyanite_buffer){KYANITE_BUFFER_CONTEXT, "ctx", ctx.data, NULL, ctx.length, 0, limit};
}

kyanite_status kyanite_kem_keygen(kyanite_device *device, kyanite_kem set, kyanite_input seed,
                                  kyanite_output ek, kyanite_output dk) {
  const kyanite_buffer buffers[] = {IN(SEED, seed, KYANITE_KEM_SEED_BYTES),
                                    OUT(PUBLIC_KEY, ek, kem(set)->ek),
                                    OUT(PRIVATE_KEY, dk, kem(set)->dk)};
  return run_kem(device, KYANITE_OPERATION_KEM_KEYGEN, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_kem_encaps(kyanite_device *device, kyanite_kem set, kyanite_input ek,
                                  kyanite_input m, kyanite_output c, kyanite_output k) {
  const kyanite_buffer buffers[] = {IN(PUBLIC_KEY, ek, kem(set)->ek),
                                    IN(SEED, m, KYANITE_SEED_BYTES), OUT(DATA, c, kem(set)->c),
                                    OUT(OUTPUT, k, kem(set)->k)};
  return run_kem(device, KYANITE_OPERATION_KEM_ENCAPS, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_kem_decaps(kyanite_device *device, kyanite_kem set, kyanite_input dk,
                                  kyanite_input c, kyanite_output k) {
  const kyanite_buffer buffers[] = {IN(PRIVATE_KEY, dk, kem(set)->dk), IN(DATA, c, kem(set)->c),
                                    OUT(OUTPUT, k, kem(set)->k)};
  return run_kem(device, KYANITE_OPERATION_KEM_DECAPS, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_kem_check_ek(kyanite_device *device, kyanite_kem set, kyanite_input ek) {
  const kyanite_buffer buffers[] = {IN(PUBLIC_KEY, ek, kem(set)->ek)};
  return run_kem(device, KYANITE_OPERATION_KEM_CHECK_EK, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_kem_check_dk(kyanite_device *device, kyanite_kem set, kyanite_input dk) {
  const kyanite_buffer buffers[] = {IN(PRIVATE_KEY, dk, kem(set)->dk)};
  return run_kem(device, KYANITE_OPERATION_KEM_CHECK_DK, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_kem_pairwise(kyanite_device *device, kyanite_kem set, kyanite_input dk,
                                    kyanite_input m) {
  const kyanite_buffer buffers[] = {IN(PRIVATE_KEY, dk, kem(set)->dk),
                                    IN(SEED, m, KYANITE_SEED_BYTES)};
  return run_kem(device, KYANITE_OPERATION_KEM_PAIRWISE, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_dsa_keygen(kyanite_device *device, kyanite_dsa set, kyanite_input seed,
                                  kyanite_output pk, kyanite_output sk) {
  const kyanite_buffer buffers[] = {IN(SEED, seed, KYANITE_SEED_BYTES),
                                    OUT(PUBLIC_KEY, pk, dsa(set)->pk),
                                    OUT(PRIVATE_KEY, sk, dsa(set)->sk)};
  return run_dsa(device, KYANITE_OPERATION_DSA_KEYGEN, set, KYANITE_PURE, NULL, buffers,
                 COUNT(buffers));
}

kyanite_status kyanite_dsa_sign(kyanite_device *device, kyanite_dsa set, kyanite_input sk,
                                kyanite_input rnd, kyanite_format format, kyanite_input ctx,
                                const kyanite_message *message, kyanite_output sig) {
  const kyanite_buffer buffers[] = {
      IN(PRIVATE_KEY, sk, dsa(set)->sk), IN(SEED, rnd, KYANITE_SEED_BYTES),
      kyanite_context_buffer(format, ctx), kyanite_message_buffer(format, message),
      OUT(DATA, sig, dsa(set)->sig)};
  return run_dsa(device, KYANITE_OPERATION_DSA_SIGN, set, format, message, buffers, COUNT(buffers));
}

kyanite_status kyanite_dsa_verify(kyanite_device *device, kyanite_dsa set, kyanite_input pk,
                                  kyanite_input sig, kyanite_format format, kyanite_input ctx,
                                  const kyanite_message *message) {
  const kyanite_buffer buffers[] = {
      IN(PUBLIC_KEY, pk, dsa(set)->pk), kyanite_context_buffer(format, ctx),
      IN(DATA, sig, dsa(set)->sig), kyanite_message_buffer(format, message)};
  return run_dsa(device, KYANITE_OPERATION_DSA_VERIFY, set, format, message, buffers,
                 COUNT(buffers));
}

kyanite_status kyanite_dsa_check_sk(kyanite_device *device, kyanite_dsa set, kyanite_input sk,
                                    kyanite_output pk) {
  const kyanite_buffer buffers[] = {IN(PRIVATE_KEY, sk, dsa(set)->sk),
                                    OUT(PUBLIC_KEY, pk, dsa(set)->pk)};
  return run_dsa(device, KYANITE_OPERATION_DSA_CHECK_SK, set, KYANITE_PURE, NULL, buffers,
                 COUNT(buffers));
}

kyanite_status kyanite_hash(kyanite_device *device, kyanite_hash_function function,
                            const kyanite_message *message, kyanite_output out) {
  size_t digest = function == KYANITE_SHA3_256 ? 32 : function == KYANITE_SHA3_512 ? 64 : 0;
  const kyanite_buffer buffers[] = {kyanite_message_buffer(KYANITE_PURE, message),
                                    {KYANITE_BUFFER_OUTPUT, "out_len", out.data, out.data,
                                     out.length, digest, digest ? digest : UINT32_MAX}};
  bool supported =
      (device->caps & KYANITE_CAPS_HASH_MASK) && (uint32_t)function <= KYANITE_SHAKE256;
  const kyanite_command command = {
      KYANITE_OPERATION_HASH,         function, 0, supported,
      message->next ? message : NULL, buffers,  COUNT(buffers), 0, 0};
  return kyanite_run(device, &command);
}

const char *kyanite_describe(kyanite_status status) {
  switch (status) {
    case KYANITE_OK: return "success";
    case KYANITE_ERR_NO_DEVICE: return "no Kyanite core of a known version answers";
    case KYANITE_ERR_UNSUPPORTED: return "this core has no such operation or parameter set";
    case KYANITE_ERR_LENGTH: return "a buffer has the wrong length";
    case KYANITE_ERR_CONTEXT_LENGTH: return "the context is too long";
    case KYANITE_ERR_MODULUS: return "a coefficient is not below 3329";
    case KYANITE_ERR_KEY_HASH: return "the embedded hash does not match the encapsulation key";
    case KYANITE_ERR_KEY_RANGE: return "a coefficient of s1 or s2 is out of range";
    case KYANITE_ERR_KEY_MISMATCH: return "the parts of the private key do not belong together";
    case KYANITE_ERR_SIGNATURE: return "the signature does not verify";
    case KYANITE_ERR_ATTEMPTS: return "signing gave up after its limit of attempts";
    case KYANITE_ERR_BUS_READ: return "a DMA read was answered with a bus error";
    case KYANITE_ERR_BUS_WRITE: return "a DMA write was answered with a bus error";
    case KYANITE_ERR_BUSY: return "a register was written while the core was busy";
    case KYANITE_ERR_ABORTED: return "the command was cut short by a zeroize or an abort";
    case KYANITE_ERR_MICROCODE: return "the microcode is malformed";
    case KYANITE_ERR_TIMEOUT: return "the core did not answer in time";
    case KYANITE_ERR_MAP: return "a buffer is out of the DMA's reach";
    case KYANITE_ERR_SOURCE: return "the message source failed";
    case KYANITE_ERR_DEVICE: return "the core's answer breaks its programming model";
    case KYANITE_ERR_DIGEST: return "the digest does not match";
    case KYANITE_ERR_DENIED: return "a slot's state, its rights or a lock forbids this";
    case KYANITE_ERR_STARVED: return "the entropy or sideload port gave nothing in time";
    case KYANITE_ERR_ENTROPY: return "the entropy port is stuck";
    case KYANITE_ERR_ALERT: return "a self-test has failed, and the core needs a reset";
    case KYANITE_ERR_ARGUMENT: return "an argument is out of range";
    case KYANITE_ERR_NO_WORK: return "a masked core needs kyanite_lend_work for plain secrets";
  }
  return "unknown status";
}
