/* Logging in and out, PINs, and making a token. */
#define _GNU_SOURCE
#include <string.h>

#include "handles.h"

/* There is no keypad, so a PIN is never null. */
static CK_RV check_pin(const CK_BYTE *pin, CK_ULONG length, CK_RV if_too_long) {
  if (!pin) return CKR_ARGUMENTS_BAD;
  return length > KYANITE_TOKEN_MAX_PIN_BYTES ? if_too_long : CKR_OK;
}

CK_RV C_LoginUser(CK_SESSION_HANDLE handle, CK_ULONG user, const CK_BYTE *pin, CK_ULONG length,
                  const CK_BYTE *name, CK_ULONG name_length) {
  KP_ENTER_SESSION(handle);
  /* A token has one user, who answers to any name. */
  if (name_length && !name) return CKR_ARGUMENTS_BAD;
  if (user == CKU_CONTEXT_SPECIFIC) return CKR_OPERATION_NOT_INITIALIZED;
  if (user != CKU_USER && user != CKU_SO) return CKR_USER_TYPE_INVALID;
  const kyanite_token_role role = user == CKU_SO ? KYANITE_TOKEN_SO : KYANITE_TOKEN_USER;
  if (kp_role() == role) return CKR_USER_ALREADY_LOGGED_IN;
  if (user == CKU_SO && kp_count_sessions(0) != kp_count_sessions(CKF_RW_SESSION)) {
    return CKR_SESSION_READ_ONLY_EXISTS;
  }
  if (kp_role() != KYANITE_TOKEN_NOBODY) return CKR_USER_ANOTHER_ALREADY_LOGGED_IN;
  KP_TRY(check_pin(pin, length, CKR_PIN_INCORRECT));
  return kp_result(kyanite_token_login(kp_module.token, role, (kyanite_input){pin, length}));
}

CK_RV C_Login(CK_SESSION_HANDLE handle, CK_ULONG user, const CK_BYTE *pin, CK_ULONG length) {
  return C_LoginUser(handle, user, pin, length, NULL, 0);
}

CK_RV C_Logout(CK_SESSION_HANDLE handle) {
  KP_ENTER_SESSION(handle);
  return kp_role() == KYANITE_TOKEN_NOBODY ? CKR_USER_NOT_LOGGED_IN : kp_log_out();
}

CK_RV C_InitToken(CK_SLOT_ID slot, const CK_BYTE *pin, CK_ULONG length, const char *label) {
  KP_ENTER();
  KP_TRY(kp_require_token(slot));
  if (!label) return CKR_ARGUMENTS_BAD;
  KP_TRY(check_pin(pin, length, CKR_PIN_LEN_RANGE));
  if (kp_count_sessions(0)) return CKR_SESSION_EXISTS;
  char text[KYANITE_TOKEN_LABEL_BYTES + 1] = "";
  size_t used = strnlen(label, KYANITE_TOKEN_LABEL_BYTES);
  while (used && label[used - 1] == ' ') used--;
  memcpy(text, label, used);
  const kyanite_input so_pin = {pin, length};
  KP_TRY(kp_slot_result(kyanite_token_init(kp_module.token, text, so_pin, true)));
  kp_drop_all_handles();
  return CKR_OK;
}

CK_RV C_InitPIN(CK_SESSION_HANDLE handle, const CK_BYTE *pin, CK_ULONG length) {
  KP_ENTER_SESSION(handle);
  if (kp_role() != KYANITE_TOKEN_SO) return CKR_USER_NOT_LOGGED_IN;
  KP_TRY(check_pin(pin, length, CKR_PIN_LEN_RANGE));
  return kp_result(kyanite_token_init_pin(kp_module.token, (kyanite_input){pin, length}));
}

CK_RV C_SetPIN(CK_SESSION_HANDLE handle, const CK_BYTE *old_pin, CK_ULONG old_length,
               const CK_BYTE *pin, CK_ULONG length) {
  KP_ENTER_SESSION(handle);
  if (!(session->flags & CKF_RW_SESSION)) return CKR_SESSION_READ_ONLY;
  KP_TRY(check_pin(old_pin, old_length, CKR_PIN_INCORRECT));
  KP_TRY(check_pin(pin, length, CKR_PIN_LEN_RANGE));
  const kyanite_token_role role = kp_role() == KYANITE_TOKEN_SO ? kp_role() : KYANITE_TOKEN_USER;
  const kyanite_input before = {old_pin, old_length}, after = {pin, length};
  return kp_result(kyanite_token_change_pin(kp_module.token, role, before, after));
}
