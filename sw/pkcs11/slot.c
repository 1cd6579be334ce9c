/* Describes the module, its one slot and the token in it. The token is present while a folder is
 * named and the device answers. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>

#include "session.h"

#define MAKER "Kyanite"
#define PAD(field, text) pad(field, sizeof(field), text)

static const CK_VERSION release = {KYANITE_PKCS11_MAJOR, KYANITE_PKCS11_MINOR};

static void pad(char *field, size_t room, const char *text) {
  memset(field, ' ', room);
  memcpy(field, text, strnlen(text, room));
}

static kyanite_status read_caps(kyanite_device *device, void *caps) {
  *(uint32_t *)caps = device->caps;
  return KYANITE_OK;
}

CK_RV kp_require_token(CK_SLOT_ID slot) {
  if (slot != KP_SLOT) return CKR_SLOT_ID_INVALID;
  if (!kp_module.has_folder) {
    return kp_explain(CKR_TOKEN_NOT_PRESENT, "no token is named; set KYANITE_TOKEN to its folder");
  }
  return kp_slot_result(kyanite_token_with_core(kp_module.token, read_caps, &kp_module.caps));
}

static bool is_present(void) { return kp_require_token(KP_SLOT) != CKR_TOKEN_NOT_PRESENT; }

CK_RV C_GetInfo(CK_INFO *info) {
  KP_ENTER();
  if (!info) return CKR_ARGUMENTS_BAD;
  *info = (CK_INFO){.cryptoki_version = {3, 2}, .library_version = release};
  PAD(info->manufacturer, MAKER);
  PAD(info->description, "ML-KEM and ML-DSA on Kyanite");
  return CKR_OK;
}

CK_RV C_GetSlotList(CK_BBOOL with_token, CK_SLOT_ID *slots, CK_ULONG *room) {
  KP_ENTER();
  const bool listed = !with_token || is_present();
  KP_TRY(kp_report_length(slots, room, listed));
  if (slots && listed) *slots = KP_SLOT;
  return CKR_OK;
}

CK_RV C_GetSlotInfo(CK_SLOT_ID slot, CK_SLOT_INFO *info) {
  KP_ENTER();
  if (slot != KP_SLOT) return CKR_SLOT_ID_INVALID;
  if (!info) return CKR_ARGUMENTS_BAD;
  *info = (CK_SLOT_INFO){.flags = CKF_REMOVABLE_DEVICE | CKF_HW_SLOT};
  if (is_present()) info->flags |= CKF_TOKEN_PRESENT;
  PAD(info->description, "Kyanite coprocessor");
  PAD(info->manufacturer, MAKER);
  return CKR_OK;
}

CK_RV C_GetTokenInfo(CK_SLOT_ID slot, CK_TOKEN_INFO *info) {
  KP_ENTER();
  KP_TRY(kp_require_token(slot));
  if (!info) return CKR_ARGUMENTS_BAD;
  kyanite_token_info token;
  const kyanite_token_status status = kyanite_token_describe(kp_module.token, &token);
  if (status != KYANITE_TOKEN_ERR_NO_TOKEN) KP_TRY(kp_slot_result(status));
  *info = (CK_TOKEN_INFO){
      .flags = CKF_LOGIN_REQUIRED | (status == KYANITE_TOKEN_OK ? CKF_TOKEN_INITIALIZED : 0) |
               (token.has_user_pin ? CKF_USER_PIN_INITIALIZED : 0) |
               (kp_has_generator() ? CKF_RNG : 0),
      .most_sessions = CK_EFFECTIVELY_INFINITE,
      .sessions = kp_count_sessions(0),
      .most_rw_sessions = CK_EFFECTIVELY_INFINITE,
      .rw_sessions = kp_count_sessions(CKF_RW_SESSION),
      .longest_pin = KYANITE_TOKEN_MAX_PIN_BYTES,
      .shortest_pin = KYANITE_TOKEN_MIN_PIN_BYTES,
      .public_memory = CK_UNAVAILABLE_INFORMATION,
      .free_public_memory = CK_UNAVAILABLE_INFORMATION,
      .private_memory = CK_UNAVAILABLE_INFORMATION,
      .free_private_memory = CK_UNAVAILABLE_INFORMATION,
  };
  char serial[2 * sizeof token.serial + 1];
  for (size_t i = 0; i < sizeof token.serial; i++) sprintf(serial + 2 * i, "%02x", token.serial[i]);
  PAD(info->label, token.label);
  PAD(info->manufacturer, MAKER);
  PAD(info->model, "Token");
  PAD(info->serial, serial);
  PAD(info->time, "");
  return CKR_OK;
}
