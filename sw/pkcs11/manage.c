/* Reads, changes, copies and destroys objects. */
#include <string.h>

#include "handles.h"

static CK_RV read_attribute(const kp_attributes *attributes, CK_ATTRIBUTE *wanted) {
  const kyanite_input value = kp_get(attributes, wanted->type);
  if (kp_is_sensitive(attributes, wanted->type)) return CKR_ATTRIBUTE_SENSITIVE;
  if (!value.data) return CKR_ATTRIBUTE_TYPE_INVALID;
  KP_TRY(kp_report_length(wanted->value, &wanted->length, value.length));
  if (wanted->value) memcpy(wanted->value, value.data, value.length);
  return CKR_OK;
}

CK_RV C_GetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which, CK_ATTRIBUTE *template,
                          CK_ULONG count) {
  KP_ENTER_SESSION(handle);
  if ((count && !template) || count > KP_LONGEST_TEMPLATE) return CKR_ARGUMENTS_BAD;
  KP_OBJECT(object);
  KP_TRY(kp_look_up(which, &object));
  CK_RV result = CKR_OK;
  for (CK_ULONG i = 0; i < count; i++) {
    const CK_RV read = read_attribute(&object->attributes, &template[i]);
    if (read != CKR_OK) template[i].length = CK_UNAVAILABLE_INFORMATION;
    if (result == CKR_OK) result = read;
  }
  return result;
}

CK_RV C_GetObjectSize(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which, CK_ULONG *size) {
  KP_ENTER_SESSION(handle);
  if (!size) return CKR_ARGUMENTS_BAD;
  KP_OBJECT(object);
  KP_TRY(kp_look_up(which, &object));
  *size = object->record->wrapped.length;
  for (size_t i = 0; i < KP_RULES; i++) *size += object->attributes.values[i].length;
  return CKR_OK;
}

static CK_RV revise(const kp_session *session, CK_OBJECT_HANDLE which, bool copy,
                    const CK_ATTRIBUTE *template, CK_ULONG count, kp_object **revised) {
  KP_OBJECT(old);
  KP_TRY(kp_look_up(which, &old));
  if (!copy) KP_TRY(kp_check_writing(session, &old->attributes, old));
  if (!kp_is(&old->attributes, copy ? CKA_COPYABLE : CKA_MODIFIABLE)) return CKR_ACTION_PROHIBITED;
  KP_TRY(kp_new_object(revised));
  kp_attributes *attributes = &(*revised)->attributes;
  KP_TRY(kp_copy(&old->attributes, attributes));
  KP_TRY(kp_apply_changes(attributes, copy, template, count));
  KP_TRY(kp_check_writing(session, attributes, old));
  return kp_finish_revised(*revised, old, copy);
}

CK_RV C_SetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which,
                          const CK_ATTRIBUTE *template, CK_ULONG count) {
  KP_ENTER_SESSION(handle);
  KP_OBJECT(revised);
  KP_TRY(revise(session, which, false, template, count, &revised));
  if (!kp_is(&revised->attributes, CKA_TOKEN)) return kp_handle_of(session, revised, &which);
  return kp_result(kyanite_token_store(kp_module.token, revised->record, true));
}

CK_RV C_CopyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which, const CK_ATTRIBUTE *template,
                   CK_ULONG count, CK_OBJECT_HANDLE *made) {
  KP_ENTER_SESSION(handle);
  if (!made) return CKR_ARGUMENTS_BAD;
  KP_OBJECT(copy);
  KP_TRY(revise(session, which, true, template, count, &copy));
  return kp_publish(session, copy, made);
}

CK_RV C_DestroyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which) {
  KP_ENTER_SESSION(handle);
  KP_OBJECT(object);
  KP_TRY(kp_look_up(which, &object));
  KP_TRY(kp_check_writing(session, &object->attributes, object));
  if (!kp_is(&object->attributes, CKA_DESTROYABLE)) return CKR_ACTION_PROHIBITED;
  return kp_destroy(object, which);
}
