/* Turns the token's statuses into PKCS#11 codes, and logs the causes that those leave out. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "module.h"

/* The standard allows each sort of call different codes. */
static const struct {
  CK_RV in_session, of_slot;
} meanings[] = {
    [KYANITE_TOKEN_ERR_ARGUMENT] = {CKR_FUNCTION_FAILED, CKR_FUNCTION_FAILED},
    [KYANITE_TOKEN_ERR_MEMORY] = {CKR_HOST_MEMORY, CKR_HOST_MEMORY},
    [KYANITE_TOKEN_ERR_FILE] = {CKR_DEVICE_ERROR, CKR_DEVICE_ERROR},
    [KYANITE_TOKEN_ERR_DAMAGED] = {CKR_DEVICE_ERROR, CKR_TOKEN_NOT_RECOGNIZED},
    [KYANITE_TOKEN_ERR_VERSION] = {CKR_DEVICE_ERROR, CKR_TOKEN_NOT_RECOGNIZED},
    [KYANITE_TOKEN_ERR_NO_TOKEN] = {CKR_DEVICE_REMOVED, CKR_TOKEN_NOT_RECOGNIZED},
    [KYANITE_TOKEN_ERR_NO_OBJECT] = {.in_session = CKR_OBJECT_HANDLE_INVALID},
    [KYANITE_TOKEN_ERR_EXISTS] = {CKR_FUNCTION_FAILED, CKR_FUNCTION_FAILED},
    [KYANITE_TOKEN_ERR_ROOT] = {CKR_DEVICE_ERROR, CKR_TOKEN_NOT_RECOGNIZED},
    [KYANITE_TOKEN_ERR_PIN] = {CKR_PIN_INCORRECT, CKR_PIN_INCORRECT},
    [KYANITE_TOKEN_ERR_PIN_LENGTH] = {CKR_PIN_LEN_RANGE, CKR_PIN_LEN_RANGE},
    [KYANITE_TOKEN_ERR_NO_PIN] = {.in_session = CKR_USER_PIN_NOT_INITIALIZED},
    [KYANITE_TOKEN_ERR_LOGIN] = {.in_session = CKR_USER_NOT_LOGGED_IN},
    [KYANITE_TOKEN_ERR_NO_DEVICE] = {CKR_DEVICE_REMOVED, CKR_TOKEN_NOT_PRESENT},
    [KYANITE_TOKEN_ERR_DEVICE] = {CKR_DEVICE_ERROR, CKR_DEVICE_ERROR},
    [KYANITE_TOKEN_ERR_UNSUPPORTED] = {CKR_DEVICE_ERROR, CKR_TOKEN_NOT_RECOGNIZED},
    [KYANITE_TOKEN_ERR_SIGNATURE] = {.in_session = CKR_SIGNATURE_INVALID},
};

CK_RV kp_explain(CK_RV result, const char *cause) {
  const char *path = secure_getenv("KYANITE_PKCS11_LOG");
  const int log = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
  if (log < 0) return result;
  dprintf(log, "kyanite-pkcs11[%ld]: 0x%lX: %s\n", (long)getpid(), result, cause);
  close(log);
  return result;
}

static CK_RV translate(kyanite_token_status status, bool of_slot) {
  if (status == KYANITE_TOKEN_OK) return CKR_OK;
  CK_RV result = CKR_OK;
  if ((size_t)status < KP_COUNT(meanings)) {
    result = of_slot ? meanings[status].of_slot : meanings[status].in_session;
  }
  /* A gap in the table reads as CKR_OK. */
  return kp_explain(result == CKR_OK ? CKR_GENERAL_ERROR : result, kyanite_token_last()->message);
}

CK_RV kp_result(kyanite_token_status status) { return translate(status, false); }

CK_RV kp_slot_result(kyanite_token_status status) { return translate(status, true); }

CK_RV kp_report_length(const void *output, CK_ULONG *room, size_t length) {
  if (!room) return CKR_ARGUMENTS_BAD;
  const bool fits = !output || *room >= length;
  *room = length;
  return fits ? CKR_OK : CKR_BUFFER_TOO_SMALL;
}
