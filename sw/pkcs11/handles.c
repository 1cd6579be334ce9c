#include "handles.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS 256u

typedef struct entry {
  CK_OBJECT_HANDLE handle;
  kyanite_token_name name;
  bool is_private;
  CK_SESSION_HANDLE owner; /* These two are a session object's. */
  kp_object *object;
  LIST_ENTRY(entry) others;
} entry;

/* A handle's low byte is the first of the object's random name, so either leads to the bucket. */
static LIST_HEAD(, entry) buckets[BUCKETS];
static CK_ULONG handles_made;

static entry *entry_of(CK_OBJECT_HANDLE handle) {
  entry *each;
  LIST_FOREACH(each, &buckets[handle % BUCKETS], others) {
    if (each->handle == handle) break;
  }
  return each;
}

bool kp_is_visible(const kp_object *object) {
  return !kp_is(&object->attributes, CKA_PRIVATE) || kp_role() == KYANITE_TOKEN_USER;
}

CK_RV kp_look_up(CK_OBJECT_HANDLE handle, kp_object **object) {
  const entry *found = entry_of(handle);
  if (!found) return CKR_OBJECT_HANDLE_INVALID;
  if (found->object) {
    *object = kp_share(found->object);
  } else {
    KP_TRY(kp_load_object(&found->name, object));
  }
  return kp_is_visible(*object) ? CKR_OK : CKR_OBJECT_HANDLE_INVALID;
}

CK_RV kp_handle_of(const kp_session *session, kp_object *object, CK_OBJECT_HANDLE *handle) {
  const kyanite_token_name *name = &object->record->name;
  const unsigned bucket = name->bytes[0];
  entry *found;
  LIST_FOREACH(found, &buckets[bucket], others) {
    if (memcmp(&found->name, name, sizeof *name) == 0) break;
  }
  if (!found) {
    if (!(found = calloc(1, sizeof *found))) return CKR_HOST_MEMORY;
    found->handle = ++handles_made * BUCKETS + bucket;
    found->name = *name;
    found->is_private = kp_is(&object->attributes, CKA_PRIVATE);
    if (!kp_is(&object->attributes, CKA_TOKEN)) found->owner = session->handle;
    LIST_INSERT_HEAD(&buckets[bucket], found, others);
  }
  if (found->owner && found->object != object) {
    kp_release(&found->object);
    found->object = kp_share(object);
  }
  *handle = found->handle;
  return CKR_OK;
}

CK_RV kp_each_session_object(CK_RV (*visit)(kp_object *, void *), void *context) {
  for (size_t i = 0; i < BUCKETS; i++) {
    const entry *each;
    LIST_FOREACH(each, &buckets[i], others) {
      if (each->object) KP_TRY(visit(each->object, context));
    }
  }
  return CKR_OK;
}

static void drop(entry *dropped) {
  LIST_REMOVE(dropped, others);
  kp_release(&dropped->object);
  free(dropped);
}

void kp_drop_handle(CK_OBJECT_HANDLE handle) { drop(entry_of(handle)); }

/* CK_INVALID_HANDLE stands for any owner, or none. */
static void drop_each(CK_SESSION_HANDLE owner, bool only_private) {
  for (size_t i = 0; i < BUCKETS; i++) {
    for (entry *each = LIST_FIRST(&buckets[i]), *next; each; each = next) {
      next = LIST_NEXT(each, others);
      if ((!owner || each->owner == owner) && (each->is_private || !only_private)) drop(each);
    }
  }
}

void kp_drop_handles_of(CK_SESSION_HANDLE owner) { drop_each(owner, false); }

void kp_drop_private_handles(void) { drop_each(CK_INVALID_HANDLE, true); }

void kp_drop_all_handles(void) { drop_each(CK_INVALID_HANDLE, false); }

void kp_abandon_handles(void) { memset(buckets, 0, sizeof buckets); }
