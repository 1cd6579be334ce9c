/* Decides whether a session may write an object or use a key, and writes it. */
#include "handles.h"

CK_RV kp_check_writing(const kp_session *session, const kp_attributes *attributes,
                       const kp_object *old) {
  if (kp_is(attributes, CKA_TOKEN)) {
    if (!(session->flags & CKF_RW_SESSION)) return CKR_SESSION_READ_ONLY;
    if (attributes->class == CKO_SECRET_KEY) {
      return kp_explain(CKR_TEMPLATE_INCONSISTENT, "a secret key can only be a session object");
    }
  }
  const bool needs_user = kp_is(attributes, CKA_PRIVATE) || attributes->class == CKO_PRIVATE_KEY;
  if (needs_user && kp_role() != KYANITE_TOKEN_USER) return CKR_USER_NOT_LOGGED_IN;
  const bool was_trusted = old && kp_is(&old->attributes, CKA_TRUSTED);
  const bool gains_trust = kp_is(attributes, CKA_TRUSTED) && !was_trusted;
  return gains_trust && kp_role() != KYANITE_TOKEN_SO ? CKR_ATTRIBUTE_READ_ONLY : CKR_OK;
}

CK_RV kp_publish(const kp_session *session, kp_object *object, CK_OBJECT_HANDLE *handle) {
  CK_OBJECT_HANDLE made;
  KP_TRY(kp_handle_of(session, object, &made));
  CK_RV result = CKR_OK;
  if (kp_is(&object->attributes, CKA_TOKEN)) {
    result = kp_result(kyanite_token_store(kp_module.token, object->record, false));
  }
  if (result != CKR_OK) kp_drop_handle(made);
  *handle = result == CKR_OK ? made : CK_INVALID_HANDLE;
  return result;
}

CK_RV kp_destroy(const kp_object *object, CK_OBJECT_HANDLE handle) {
  if (kp_is(&object->attributes, CKA_TOKEN)) {
    KP_TRY(kp_result(kyanite_token_delete(kp_module.token, &object->record->name)));
  }
  kp_drop_handle(handle);
  return CKR_OK;
}

static bool allows(const kp_attributes *key, CK_ULONG mechanism) {
  const kyanite_input list = kp_get(key, CKA_ALLOWED_MECHANISMS);
  const CK_ULONG *allowed = (const CK_ULONG *)list.data;
  for (size_t i = 0; i < list.length / sizeof *allowed; i++) {
    if (allowed[i] == mechanism) return true;
  }
  return list.length == 0;
}

CK_RV kp_look_up_key(CK_OBJECT_HANDLE handle, CK_ULONG class, const kp_mechanism *mechanism,
                     CK_ULONG use, kp_object **key) {
  if (class == CKO_PRIVATE_KEY && kp_role() != KYANITE_TOKEN_USER) return CKR_USER_NOT_LOGGED_IN;
  const CK_RV found = kp_look_up(handle, key);
  KP_TRY(found == CKR_OBJECT_HANDLE_INVALID ? CKR_KEY_HANDLE_INVALID : found);
  const kp_attributes *attributes = &(*key)->attributes;
  if (!kp_rule_of(attributes->class, CKA_KEY_TYPE)) return CKR_KEY_HANDLE_INVALID;
  if (attributes->class != class || kp_scheme_of((*key)->record) != mechanism->scheme) {
    return CKR_KEY_TYPE_INCONSISTENT;
  }
  if (!kp_is(attributes, use)) return CKR_KEY_FUNCTION_NOT_PERMITTED;
  return allows(attributes, mechanism->type) ? CKR_OK : CKR_MECHANISM_INVALID;
}
