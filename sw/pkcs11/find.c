/* Finds objects by their attributes. */
#include <stdlib.h>

#include "handles.h"

typedef struct {
  kp_session *session;
  const CK_ATTRIBUTE *template;
  CK_ULONG count;
  size_t capacity;
} query;

static CK_RV add_if_matching(kp_object *object, void *context) {
  query *wanted = context;
  kp_search *search = &wanted->session->search;
  if (!kp_is_visible(object)) return CKR_OK;
  for (CK_ULONG i = 0; i < wanted->count; i++) {
    const CK_ATTRIBUTE *term = &wanted->template[i];
    const kyanite_input value = kp_get(&object->attributes, term->type);
    if (!value.data || kp_is_sensitive(&object->attributes, term->type)) return CKR_OK;
    if (!kp_equal(value, (kyanite_input){term->value, term->length})) return CKR_OK;
  }
  if (search->count == wanted->capacity) {
    wanted->capacity = 2 * search->count + 8;
    CK_OBJECT_HANDLE *larger = realloc(search->matches, wanted->capacity * sizeof *larger);
    if (!larger) return CKR_HOST_MEMORY;
    search->matches = larger;
  }
  return kp_handle_of(wanted->session, object, &search->matches[search->count++]);
}

/* Null if the template does not ask for this attribute. */
static const kyanite_input *term_of(const query *wanted, CK_ULONG type, kyanite_input *value) {
  for (CK_ULONG i = 0; i < wanted->count; i++) {
    *value = (kyanite_input){wanted->template[i].value, wanted->template[i].length};
    if (wanted->template[i].type == type) return value;
  }
  return NULL;
}

static CK_RV search_token(query *wanted) {
  kyanite_input label, id;
  kyanite_token_name *names;
  size_t count;
  KP_TRY(kp_result(kyanite_token_find(kp_module.token, term_of(wanted, CKA_LABEL, &label),
                                      term_of(wanted, CKA_ID, &id), &names, &count)));
  CK_RV result = CKR_OK;
  for (size_t i = 0; result == CKR_OK && i < count; i++) {
    KP_OBJECT(object);
    /* One that is damaged, or has just been deleted, must not hide the others. */
    const CK_RV loaded = kp_load_object(&names[i], &object);
    if (loaded == CKR_OK) result = add_if_matching(object, wanted);
    if (loaded == CKR_HOST_MEMORY) result = loaded;
  }
  kyanite_token_free(names);
  return result;
}

CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, const CK_ATTRIBUTE *template, CK_ULONG count) {
  KP_ENTER_SESSION(handle);
  if (session->search.active) return CKR_OPERATION_ACTIVE;
  KP_TRY(kp_check_template(template, count));
  query wanted = {session, template, count, 0};
  CK_RV result = kp_each_session_object(add_if_matching, &wanted);
  if (result == CKR_OK) result = search_token(&wanted);
  session->search.active = true;
  if (result != CKR_OK) kp_cancel(session, CKF_FIND_OBJECTS);
  return result;
}

CK_RV C_FindObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE *found, CK_ULONG room,
                    CK_ULONG *count) {
  KP_ENTER_SESSION(handle);
  kp_search *search = &session->search;
  if (!found || !count) return CKR_ARGUMENTS_BAD;
  if (!search->active) return CKR_OPERATION_NOT_INITIALIZED;
  for (*count = 0; *count < room && search->given < search->count; ++*count) {
    found[*count] = search->matches[search->given++];
  }
  return CKR_OK;
}

CK_RV C_FindObjectsFinal(CK_SESSION_HANDLE handle) {
  KP_ENTER_SESSION(handle);
  if (!session->search.active) return CKR_OPERATION_NOT_INITIALIZED;
  kp_cancel(session, CKF_FIND_OBJECTS);
  return CKR_OK;
}
