// The calls of the driver that the leakage lab makes. Every secret comes and goes as shares.
#pragma once

#include <map>
#include <string>

#include "kyanite_keys.h"
#include "kyanite_masked.h"
#include "kyanite_request.h"

// A row of `length` bytes for each lane. The driver is given the first row. In the place of a
// secret, an empty buffer stands for the first key slot.
struct Buffer {
  static constexpr kyanite_slot kSlot = 0;
  static constexpr kyanite_rights kRights = KYANITE_MAY_USE | KYANITE_MAY_EXPORT;

  uint8_t *rows;
  size_t length;

  kyanite_input input() const { return {rows, length}; }
  kyanite_output output() const { return {rows, length}; }
  kyanite_source source() const {
    return length ? kyanite_from_shares(input()) : kyanite_from_slot(kSlot);
  }
  kyanite_sink sink() const {
    return length ? kyanite_to_shares(output()) : kyanite_to_slot(kSlot, kRights);
  }
};

// The slots of the KDF and the wrap, behind the one that holds their secret.
constexpr kyanite_slot kWrappingKey = 1, kWrapped = 2, kUnwrapped = 3;
constexpr kyanite_rights kMovable = KYANITE_MAY_BACKUP;

// These go by the table's rows. The named calls would split a key, or add a header to a buffer.
inline kyanite_request request_for(uint32_t operation, uint32_t set = 0) {
  kyanite_request request{};
  request.operation = operation;
  request.set = set;
  return request;
}

using Command = kyanite_status (*)(kyanite_device *, uint32_t set, const Buffer *);

inline const std::map<std::string, Command> kCommands = {
    {"keygen",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       return kyanite_kem_keygen_shares(device, kyanite_kem(set), b[0].input(), b[1].output(),
                                        b[2].output());
     }},
    {"encaps",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       return kyanite_kem_encaps_to(device, kyanite_kem(set), b[0].input(), b[1].source(),
                                    b[2].output(), b[3].sink());
     }},
    {"decaps",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       return kyanite_kem_decaps_to(device, kyanite_kem(set), b[0].source(), b[1].input(),
                                    b[2].sink());
     }},
    {"pairwise",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       return kyanite_kem_pairwise_with(device, kyanite_kem(set), b[0].source(), b[1].source());
     }},
    {"reshare",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       return kyanite_kem_reshare(device, kyanite_kem(set), b[0].input(), b[1].output());
     }},
    {"store",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       return kyanite_kem_store(device, kyanite_kem(set), b[0].source(), Buffer::kSlot,
                                Buffer::kRights);
     }},
    {"derive",
     [](kyanite_device *device, uint32_t, const Buffer *b) {
       const kyanite_message message = {b[1].input(), nullptr, nullptr};
       return kyanite_derive(device, b[0].source(), &message, b[2].sink());
     }},
    {"kmac",
     [](kyanite_device *device, uint32_t, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_KMAC, 1);
       r.in[KYANITE_KMAC_KEY] = b[0].source();
       r.in[KYANITE_KMAC_MSG] = kyanite_from_memory(b[1].input());
       r.out[KYANITE_KMAC_OUT] = kyanite_to_memory(b[2].output());
       return kyanite_run(device, &r);
     }},
    {"kmac_shares",
     [](kyanite_device *device, uint32_t, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_KMAC_SHARES, 0);
       r.in[KYANITE_KMAC_SHARES_SHARE0] = kyanite_from_memory(b[0].input());
       r.in[KYANITE_KMAC_SHARES_SHARE1] = kyanite_from_memory(b[1].input());
       r.in[KYANITE_KMAC_SHARES_MSG] = kyanite_from_memory(b[2].input());
       r.out[KYANITE_KMAC_SHARES_OUT] = kyanite_to_memory(b[3].output());
       return kyanite_run(device, &r);
     }},
    {"secret_store",
     [](kyanite_device *device, uint32_t, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_SECRET_STORE);
       r.in[KYANITE_SECRET_STORE_SEED] = b[0].source();
       r.out[KYANITE_SECRET_STORE_SLOT] = kyanite_to_slot(Buffer::kSlot, Buffer::kRights);
       return kyanite_run(device, &r);
     }},
    {"kdf",
     [](kyanite_device *device, uint32_t, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_KDF);
       r.in[KYANITE_KDF_SECRET] = kyanite_from_slot(Buffer::kSlot);
       r.in[KYANITE_KDF_MSG] = kyanite_from_memory(b[0].input());
       r.out[KYANITE_KDF_KEY] = kyanite_to_slot(
           kWrappingKey, KYANITE_MAY_USE | KYANITE_KEY_KIND(KYANITE_HOLDS_WRAPPING_KEY));
       return kyanite_run(device, &r);
     }},
    {"store_to_wrap",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       return kyanite_kem_store(device, kyanite_kem(set), b[0].source(), kWrapped, kMovable);
     }},
    {"wrap",
     [](kyanite_device *device, uint32_t, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_WRAP);
       r.in[KYANITE_WRAP_WRAPPING_KEY] = kyanite_from_slot(kWrappingKey);
       r.in[KYANITE_WRAP_KEY] = kyanite_from_slot(kWrapped);
       r.out[KYANITE_WRAP_WRAPPED] = kyanite_to_memory(b[0].output());
       return kyanite_run(device, &r);
     }},
    {"unwrap",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_UNWRAP);
       r.in[KYANITE_UNWRAP_WRAPPING_KEY] = kyanite_from_slot(kWrappingKey);
       r.in[KYANITE_UNWRAP_WRAPPED] = kyanite_from_memory(b[0].input());
       r.out[KYANITE_UNWRAP_KEY] = kyanite_to_slot(
           kUnwrapped, kMovable | KYANITE_KEY_KIND(KYANITE_HOLDS_KEM_SEED) | KYANITE_KEY_SET(set));
       return kyanite_run(device, &r);
     }},
    {"dsa_keygen",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_DSA_KEYGEN, set);
       r.in[KYANITE_DSA_KEYGEN_SEED] = b[0].source();
       r.out[KYANITE_DSA_KEYGEN_PK] = kyanite_to_memory(b[1].output());
       r.out[KYANITE_DSA_KEYGEN_SK] = b[2].sink();
       return kyanite_run(device, &r);
     }},
    {"dsa_check_sk",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_DSA_CHECK_SK, set);
       r.in[KYANITE_DSA_CHECK_SK_SK] = b[0].source();
       r.out[KYANITE_DSA_CHECK_SK_PK] = kyanite_to_memory(b[1].output());
       return kyanite_run(device, &r);
     }},
    {"dsa_store",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_DSA_STORE, set);
       r.in[KYANITE_DSA_STORE_SEED] = b[0].source();
       r.out[KYANITE_DSA_STORE_SLOT] = kyanite_to_slot(Buffer::kSlot, Buffer::kRights);
       return kyanite_run(device, &r);
     }},
    {"dsa_sign",
     [](kyanite_device *device, uint32_t set, const Buffer *b) {
       kyanite_request r = request_for(KYANITE_OPERATION_DSA_SIGN, set);
       r.in[KYANITE_DSA_SIGN_SK] = b[0].source();
       r.in[KYANITE_DSA_SIGN_RND] = b[1].source();
       r.in[KYANITE_DSA_SIGN_MSG] = kyanite_from_memory(b[2].input());
       r.out[KYANITE_DSA_SIGN_SIG] = kyanite_to_memory(b[3].output());
       return kyanite_run(device, &r);
     }},
};
