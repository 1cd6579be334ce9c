/* Starts and ends the module, and keeps threads and forks apart. */
#include "module.h"

#include <openssl/crypto.h>
#include <pthread.h>
#include <stdlib.h>

#include "handles.h"
#include "session.h"

kp_module_state kp_module;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* As the standard has it, a forked child starts anew with C_Initialize. */
static enum { OWN, INHERITED, INHERITED_IN_MID_CALL } state;

static void after_fork_in_child(void) {
  if (pthread_mutex_trylock(&lock) != 0) state = INHERITED_IN_MID_CALL;
  if (state == OWN) state = INHERITED;
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void prepare_for_forks(void) {
  pthread_atfork(NULL, NULL, after_fork_in_child);
}

CK_RV kp_enter(void) {
  pthread_mutex_lock(&lock);
  return kp_module.token && state == OWN ? CKR_OK : CKR_CRYPTOKI_NOT_INITIALIZED;
}

void kp_leave(const CK_RV *entered) {
  (void)entered;
  pthread_mutex_unlock(&lock);
}

static void finish(void) {
  if (state == INHERITED_IN_MID_CALL) {
    /* A thread that this process lacks may have left anything half changed, so nothing is freed. */
    kp_abandon_sessions();
    kp_abandon_handles();
  } else if (kp_module.token) {
    kp_close_all_sessions();
    kp_drop_all_handles();
    kyanite_token_close(kp_module.token);
    OSSL_LIB_CTX_free(kp_module.libcrypto);
  }
  kp_module = (kp_module_state){.token = NULL};
  state = OWN;
}

static CK_RV check_arguments(const CK_C_INITIALIZE_ARGS *arguments) {
  size_t given = 0;
  for (size_t i = 0; i < KP_COUNT(arguments->mutex_functions); i++) {
    given += arguments->mutex_functions[i] != NULL;
  }
  if (arguments->reserved || given % KP_COUNT(arguments->mutex_functions)) return CKR_ARGUMENTS_BAD;
  return given && !(arguments->flags & CKF_OS_LOCKING_OK) ? CKR_CANT_LOCK : CKR_OK;
}

CK_RV C_Initialize(const CK_C_INITIALIZE_ARGS *arguments) {
  if (arguments) KP_TRY(check_arguments(arguments));
  KP_UNTIL_RETURN(kp_leave) const CK_RV entered = kp_enter();
  if (entered == CKR_OK) return CKR_CRYPTOKI_ALREADY_INITIALIZED;
  finish();
  const char *folder = getenv("KYANITE_TOKEN");
  kp_module.has_folder = folder && *folder;
  if (kp_result(kyanite_token_open(NULL, NULL, &kp_module.token)) != CKR_OK) {
    return CKR_FUNCTION_FAILED;
  }
  kp_module.libcrypto = OSSL_LIB_CTX_new();
  if (kp_module.libcrypto) return CKR_OK;
  finish();
  return CKR_HOST_MEMORY;
}

CK_RV C_Finalize(void *reserved) {
  KP_ENTER();
  if (reserved) return CKR_ARGUMENTS_BAD;
  finish();
  return CKR_OK;
}
