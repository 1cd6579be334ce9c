#include "session.h"

#include <stdlib.h>

#include "handles.h"

static LIST_HEAD(, kp_session) sessions;
/* No handle is ever given out twice. */
static CK_SESSION_HANDLE last_handle;

kp_session *kp_session_of(CK_SESSION_HANDLE handle) {
  kp_session *each;
  LIST_FOREACH(each, &sessions, others) {
    if (each->handle == handle) break;
  }
  return each;
}

CK_ULONG kp_count_sessions(CK_FLAGS flags) {
  CK_ULONG count = 0;
  const kp_session *each;
  LIST_FOREACH(each, &sessions, others) count += (each->flags & flags) == flags;
  return count;
}

kyanite_token_role kp_role(void) { return kyanite_token_logged_in(kp_module.token); }

void kp_cancel(kp_session *session, CK_FLAGS operations) {
  if (operations & CKF_SIGN) kp_end_signing(&session->signing);
  if (operations & CKF_VERIFY) kp_end_signing(&session->verifying);
  if (operations & CKF_FIND_OBJECTS) {
    free(session->search.matches);
    session->search = (kp_search){.active = false};
  }
}

CK_RV kp_log_out(void) {
  kp_session *each;
  LIST_FOREACH(each, &sessions, others) kp_cancel(each, CKF_SIGN);
  kp_drop_private_handles();
  return kp_result(kyanite_token_logout(kp_module.token));
}

static void close_session(kp_session *session) {
  kp_cancel(session, CKF_SIGN | CKF_VERIFY | CKF_FIND_OBJECTS);
  kp_drop_handles_of(session->handle);
  LIST_REMOVE(session, others);
  free(session);
  if (LIST_EMPTY(&sessions) && kp_role() != KYANITE_TOKEN_NOBODY) kp_log_out();
}

void kp_close_all_sessions(void) {
  while (!LIST_EMPTY(&sessions)) close_session(LIST_FIRST(&sessions));
}

void kp_abandon_sessions(void) { LIST_INIT(&sessions); }

CK_RV C_OpenSession(CK_SLOT_ID slot, CK_FLAGS flags, void *application, void (*notify)(void),
                    CK_SESSION_HANDLE *handle) {
  (void)application, (void)notify;
  KP_ENTER();
  KP_TRY(kp_require_token(slot));
  if (!handle) return CKR_ARGUMENTS_BAD;
  if (!(flags & CKF_SERIAL_SESSION)) return CKR_SESSION_PARALLEL_NOT_SUPPORTED;
  if (flags & CKF_ASYNC_SESSION) return CKR_SESSION_ASYNC_NOT_SUPPORTED;
  if (!(flags & CKF_RW_SESSION) && kp_role() == KYANITE_TOKEN_SO) {
    return CKR_SESSION_READ_WRITE_SO_EXISTS;
  }
  kyanite_token_info info;
  KP_TRY(kp_slot_result(kyanite_token_describe(kp_module.token, &info)));
  kp_session *session = calloc(1, sizeof *session);
  if (!session) return CKR_HOST_MEMORY;
  *handle = session->handle = ++last_handle;
  session->flags = flags & (CKF_SERIAL_SESSION | CKF_RW_SESSION);
  LIST_INSERT_HEAD(&sessions, session, others);
  return CKR_OK;
}

CK_RV C_CloseSession(CK_SESSION_HANDLE handle) {
  KP_ENTER_SESSION(handle);
  close_session(session);
  return CKR_OK;
}

CK_RV C_CloseAllSessions(CK_SLOT_ID slot) {
  KP_ENTER();
  if (slot != KP_SLOT) return CKR_SLOT_ID_INVALID;
  kp_close_all_sessions();
  return CKR_OK;
}

CK_RV C_GetSessionInfo(CK_SESSION_HANDLE handle, CK_SESSION_INFO *info) {
  static const CK_ULONG states[][2] = {
      [KYANITE_TOKEN_NOBODY] = {CKS_RO_PUBLIC_SESSION, CKS_RW_PUBLIC_SESSION},
      [KYANITE_TOKEN_USER] = {CKS_RO_USER_FUNCTIONS, CKS_RW_USER_FUNCTIONS},
      [KYANITE_TOKEN_SO] = {CKS_RO_PUBLIC_SESSION, CKS_RW_SO_FUNCTIONS},
  };
  KP_ENTER_SESSION(handle);
  if (!info) return CKR_ARGUMENTS_BAD;
  const bool writes = session->flags & CKF_RW_SESSION;
  *info = (CK_SESSION_INFO){KP_SLOT, states[kp_role()][writes], session->flags, 0};
  return CKR_OK;
}

CK_RV C_SessionCancel(CK_SESSION_HANDLE handle, CK_FLAGS flags) {
  KP_ENTER_SESSION(handle);
  kp_cancel(session, flags);
  return CKR_OK;
}

/* The standard keeps these two only to give this answer. */
CK_RV C_GetFunctionStatus(CK_SESSION_HANDLE handle) {
  KP_ENTER_SESSION(handle);
  return CKR_FUNCTION_NOT_PARALLEL;
}

CK_RV C_CancelFunction(CK_SESSION_HANDLE handle) { return C_GetFunctionStatus(handle); }
