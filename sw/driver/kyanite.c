/* The named calls of FIPS 202, 203 and 204, as requests, and the means to fill a request in. */
#include "kyanite_command.h"

#define KEM_SIZES(set)                                                 \
  {KYANITE_KEM_KEYGEN_EK_BYTES(set), KYANITE_KEM_KEYGEN_DK_BYTES(set), \
   KYANITE_KEM_ENCAPS_C_BYTES(set), KYANITE_KEM_ENCAPS_K_BYTES(set)}
#define DSA_SIZES(set)                                                 \
  {KYANITE_DSA_KEYGEN_PK_BYTES(set), KYANITE_DSA_KEYGEN_SK_BYTES(set), \
   KYANITE_DSA_SIGN_SIG_BYTES(set)}

static const kyanite_kem_sizes KEM[] = {KEM_SIZES(0), KEM_SIZES(1), KEM_SIZES(2)};
static const kyanite_dsa_sizes DSA[] = {DSA_SIZES(0), DSA_SIZES(1), DSA_SIZES(2)};

_Static_assert(KYANITE_KEM_SEED_BYTES == KYANITE_KEM_KEYGEN_SEED_BYTES(0) &&
                   KYANITE_SEED_BYTES == KYANITE_KEM_ENCAPS_M_BYTES(0) &&
                   KYANITE_SEED_BYTES == KYANITE_DSA_KEYGEN_SEED_BYTES(0) &&
                   KYANITE_SEED_BYTES == KYANITE_DSA_SIGN_RND_BYTES(0),
               "the constants of kyanite.h agree with the table");

const kyanite_kem_sizes *kyanite_kem_sizes_of(kyanite_kem set) {
  return (size_t)set < COUNT(KEM) ? &KEM[set] : NULL;
}

const kyanite_dsa_sizes *kyanite_dsa_sizes_of(kyanite_dsa set) {
  return (size_t)set < COUNT(DSA) ? &DSA[set] : NULL;
}

kyanite_source kyanite_from_memory(kyanite_input bytes) {
  return (kyanite_source){KYANITE_PLACE_MEMORY, 0, bytes};
}

kyanite_source kyanite_from_slot(kyanite_slot slot) {
  return (kyanite_source){KYANITE_PLACE_SLOT, slot, {NULL, 0}};
}

kyanite_source kyanite_from_entropy(void) {
  return (kyanite_source){KYANITE_PLACE_ENTROPY, 0, {NULL, 0}};
}

kyanite_source kyanite_from_sideload(void) {
  return (kyanite_source){KYANITE_PLACE_SIDELOAD, 0, {NULL, 0}};
}

kyanite_sink kyanite_to_memory(kyanite_output bytes) {
  return (kyanite_sink){KYANITE_PLACE_MEMORY, 0, 0, bytes};
}

kyanite_sink kyanite_to_slot(kyanite_slot slot, kyanite_rights rights) {
  return (kyanite_sink){KYANITE_PLACE_SLOT, slot, rights, {NULL, 0}};
}

kyanite_sink kyanite_to_sideload(void) {
  return (kyanite_sink){KYANITE_PLACE_SIDELOAD, 0, 0, {NULL, 0}};
}

kyanite_source kyanite_from_shares(kyanite_input bytes) {
  return (kyanite_source){KYANITE_PLACE_SHARES, 0, bytes};
}

kyanite_sink kyanite_to_shares(kyanite_output bytes) {
  return (kyanite_sink){KYANITE_PLACE_SHARES, 0, 0, bytes};
}

void kyanite_begin(kyanite_request *request, uint32_t operation, uint32_t set) {
  request->operation = operation;
  request->set = set;
  request->format = KYANITE_PURE;
  request->next = NULL;
  request->context = NULL;
  request->more = false;
  for (size_t buffer = 0; buffer < KYANITE_BUFFERS; buffer++) {
    request->in[buffer].place = request->out[buffer].place = 0;
  }
}

void kyanite_reads(kyanite_request *request, size_t buffer, kyanite_input bytes) {
  request->in[buffer].place = KYANITE_PLACE_MEMORY;
  request->in[buffer].bytes = bytes;
}

void kyanite_writes(kyanite_request *request, size_t buffer, kyanite_output bytes) {
  request->out[buffer].place = KYANITE_PLACE_MEMORY;
  request->out[buffer].bytes = bytes;
}

void kyanite_reads_message(kyanite_request *request, const kyanite_message *message) {
  kyanite_reads(request, KYANITE_BUFFER_MESSAGE, message->head);
  request->next = message->next;
  request->context = message->context;
}

kyanite_status kyanite_kem_keygen(kyanite_device *device, kyanite_kem set, kyanite_input seed,
                                  kyanite_output ek, kyanite_output dk) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_KEM_KEYGEN, set);
  kyanite_reads(&r, KYANITE_KEM_KEYGEN_SEED, seed);
  kyanite_writes(&r, KYANITE_KEM_KEYGEN_EK, ek);
  kyanite_writes(&r, KYANITE_KEM_KEYGEN_DK, dk);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_kem_encaps(kyanite_device *device, kyanite_kem set, kyanite_input ek,
                                  kyanite_input m, kyanite_output c, kyanite_output k) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_KEM_ENCAPS, set);
  kyanite_reads(&r, KYANITE_KEM_ENCAPS_EK, ek);
  kyanite_reads(&r, KYANITE_KEM_ENCAPS_M, m);
  kyanite_writes(&r, KYANITE_KEM_ENCAPS_C, c);
  kyanite_writes(&r, KYANITE_KEM_ENCAPS_K, k);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_kem_decaps(kyanite_device *device, kyanite_kem set, kyanite_input dk,
                                  kyanite_input c, kyanite_output k) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_KEM_DECAPS, set);
  kyanite_reads(&r, KYANITE_KEM_DECAPS_DK, dk);
  kyanite_reads(&r, KYANITE_KEM_DECAPS_C, c);
  kyanite_writes(&r, KYANITE_KEM_DECAPS_K, k);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_kem_check_ek(kyanite_device *device, kyanite_kem set, kyanite_input ek) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_KEM_CHECK_EK, set);
  kyanite_reads(&r, KYANITE_KEM_CHECK_EK_EK, ek);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_kem_check_dk(kyanite_device *device, kyanite_kem set, kyanite_input dk) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_KEM_CHECK_DK, set);
  kyanite_reads(&r, KYANITE_KEM_CHECK_DK_DK, dk);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_kem_pairwise(kyanite_device *device, kyanite_kem set, kyanite_input dk,
                                    kyanite_input m) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_KEM_PAIRWISE, set);
  kyanite_reads(&r, KYANITE_KEM_PAIRWISE_DK, dk);
  kyanite_reads(&r, KYANITE_KEM_PAIRWISE_M, m);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_dsa_keygen(kyanite_device *device, kyanite_dsa set, kyanite_input seed,
                                  kyanite_output pk, kyanite_output sk) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_DSA_KEYGEN, set);
  kyanite_reads(&r, KYANITE_DSA_KEYGEN_SEED, seed);
  kyanite_writes(&r, KYANITE_DSA_KEYGEN_PK, pk);
  kyanite_writes(&r, KYANITE_DSA_KEYGEN_SK, sk);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_dsa_sign(kyanite_device *device, kyanite_dsa set, kyanite_input sk,
                                kyanite_input rnd, kyanite_format format, kyanite_input ctx,
                                const kyanite_message *message, kyanite_output sig) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_DSA_SIGN, set);
  r.format = format;
  kyanite_reads(&r, KYANITE_DSA_SIGN_SK, sk);
  kyanite_reads(&r, KYANITE_DSA_SIGN_RND, rnd);
  kyanite_reads(&r, KYANITE_DSA_SIGN_CTX, ctx);
  kyanite_reads_message(&r, message);
  kyanite_writes(&r, KYANITE_DSA_SIGN_SIG, sig);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_dsa_verify(kyanite_device *device, kyanite_dsa set, kyanite_input pk,
                                  kyanite_input sig, kyanite_format format, kyanite_input ctx,
                                  const kyanite_message *message) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_DSA_VERIFY, set);
  r.format = format;
  kyanite_reads(&r, KYANITE_DSA_VERIFY_PK, pk);
  kyanite_reads(&r, KYANITE_DSA_VERIFY_SIG, sig);
  kyanite_reads(&r, KYANITE_DSA_VERIFY_CTX, ctx);
  kyanite_reads_message(&r, message);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_dsa_check_sk(kyanite_device *device, kyanite_dsa set, kyanite_input sk,
                                    kyanite_output pk) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_DSA_CHECK_SK, set);
  kyanite_reads(&r, KYANITE_DSA_CHECK_SK_SK, sk);
  kyanite_writes(&r, KYANITE_DSA_CHECK_SK_PK, pk);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_hash(kyanite_device *device, kyanite_hash_function function,
                            const kyanite_message *message, kyanite_output out) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_HASH, function);
  kyanite_reads_message(&r, message);
  kyanite_writes(&r, KYANITE_HASH_OUT, out);
  return kyanite_run(device, &r);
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
    case KYANITE_ERR_KEY_RANGE: return "a secret coefficient is out of range";
    case KYANITE_ERR_KEY_MISMATCH: return "the parts of the private key do not belong together";
    case KYANITE_ERR_SIGNATURE: return "the signature does not verify";
    case KYANITE_ERR_ATTEMPTS: return "signing gave up after its limit of attempts";
    case KYANITE_ERR_BUS_READ: return "a DMA read was answered with a bus error";
    case KYANITE_ERR_BUS_WRITE: return "a DMA write was answered with a bus error";
    case KYANITE_ERR_BUSY: return "a register was written while the core was busy";
    case KYANITE_ERR_ABORTED: return "the command was cut short by a zeroize or an abort";
    case KYANITE_ERR_MICROCODE: return "the microcode is malformed";
    case KYANITE_ERR_TIMEOUT: return "the core did not answer in time";
    case KYANITE_ERR_MAP: return "a buffer is out of the DMA's reach, or too long for the window";
    case KYANITE_ERR_SOURCE: return "the message source failed";
    case KYANITE_ERR_DEVICE: return "the core's answer breaks its programming model";
    case KYANITE_ERR_DIGEST: return "the digest does not match";
    case KYANITE_ERR_DENIED: return "a slot's state, its rights or a lock forbids this";
    case KYANITE_ERR_STARVED: return "the entropy or sideload port gave nothing in time";
    case KYANITE_ERR_ENTROPY: return "the entropy port is stuck";
    case KYANITE_ERR_ALERT: return "a fault check or a self-test has failed, so reset the core";
    case KYANITE_ERR_ARGUMENT: return "an argument is out of range";
    case KYANITE_ERR_LOW_ORDER: return "the point has a low order, so the secret would be zero";
    case KYANITE_ERR_WRAPPED: return "the wrapped key is damaged, or is not of this wrapping key";
    case KYANITE_ERR_NO_WORK: return "a masked core needs kyanite_lend_work for plain secrets";
    case KYANITE_ERR_NOT_RUN: return "the batch stopped before this command";
    case KYANITE_ERR_FRAGMENTS: return "a core with a guard needs this message in one piece";
    case KYANITE_PENDING: return "the command has not ended yet";
    case KYANITE_HUNGRY: return "the core waits for the next fragment of the message";
  }
  return "unknown status";
}
