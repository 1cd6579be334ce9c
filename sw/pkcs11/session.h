/* Sessions, and the operations that they have in progress. */
#ifndef KYANITE_PKCS11_SESSION_H
#define KYANITE_PKCS11_SESSION_H

#include <sys/queue.h>

#include "message.h"

typedef struct {
  bool active;
  CK_OBJECT_HANDLE *matches;
  size_t count, given;
} kp_search;

typedef struct kp_session {
  CK_SESSION_HANDLE handle;
  CK_FLAGS flags;
  kp_search search;
  kp_signing signing, verifying;
  LIST_ENTRY(kp_session) others;
} kp_session;

/* Null if there is none. */
kp_session *kp_session_of(CK_SESSION_HANDLE handle);
/* Opens an entry point as KP_ENTER does, and declares `session`. */
#define KP_ENTER_SESSION(handle)                     \
  KP_ENTER();                                        \
  kp_session *const session = kp_session_of(handle); \
  if (!session) return CKR_SESSION_HANDLE_INVALID

/* How many have all these flags. */
CK_ULONG kp_count_sessions(CK_FLAGS flags);
kyanite_token_role kp_role(void);
/* Ends the operations that these CKF_ flags name. */
void kp_cancel(kp_session *session, CK_FLAGS operations);
/* Also ends all signing, and forgets every private object. */
CK_RV kp_log_out(void);
void kp_close_all_sessions(void);
void kp_abandon_sessions(void);

#endif
