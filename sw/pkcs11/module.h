/* The module's state, and what every entry point does first. docs/use/pkcs11.md describes it.
 *
 * One lock is held through each call. A core runs one command at a time, so finer locks would gain
 * little. */
#ifndef KYANITE_PKCS11_MODULE_H
#define KYANITE_PKCS11_MODULE_H

#include <openssl/types.h>

#include "functions.h"
#include "kyanite_token.h"

#define KP_SLOT 0ul
#define KP_COUNT(array) (sizeof(array) / sizeof *(array))
#define KP_TRY(call)                   \
  do {                                 \
    const CK_RV tried = (call);        \
    if (tried != CKR_OK) return tried; \
  } while (0)
/* Gives the variable's address to `release` when its block is left. */
#define KP_UNTIL_RETURN(release) __attribute__((cleanup(release)))

typedef struct {
  kyanite_token *token; /* Null until C_Initialize. */
  bool has_folder;
  uint32_t caps; /* The core's CAPS register, when it last answered. */
  /* For hashes. The program's own context may lead back to this core, through the provider. */
  OSSL_LIB_CTX *libcrypto;
} kp_module_state;

extern kp_module_state kp_module;

/* module.c */

CK_RV kp_enter(void);
void kp_leave(const CK_RV *entered);
/* Opens an entry point: holds the lock until it returns, which it does now if uninitialised. */
#define KP_ENTER()                                            \
  KP_UNTIL_RETURN(kp_leave) const CK_RV entered = kp_enter(); \
  KP_TRY(entered)

/* results.c */

/* What a status means to a call that names a session, and to one that names the slot. Both log the
 * cause of a failure. */
CK_RV kp_result(kyanite_token_status status);
CK_RV kp_slot_result(kyanite_token_status status);
/* Logs a cause that the code cannot tell, and returns the code. */
CK_RV kp_explain(CK_RV result, const char *cause);
/* The convention for outputs: sets `room`, and fails if there is an `output` that is too small. */
CK_RV kp_report_length(const void *output, CK_ULONG *room, size_t length);

/* random.c */

bool kp_has_generator(void);

/* slot.c */

/* Fails unless this is our slot, and its device answers. */
CK_RV kp_require_token(CK_SLOT_ID slot);

#endif
