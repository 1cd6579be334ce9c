/* The objects in a token's folder: objects/NAME, and an empty index/HASH/NAME for a label or an id.
 *
 * An entry of the index is made before its object and removed after it. So a crash can leave only
 * an entry too many, which a search sees through when it reads the object. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "state.h"

typedef struct {
  kyanite_token_name *names;
  size_t count, capacity;
} name_list;

static kt_path object_path(const kyanite_token *token, const kyanite_token_name *name) {
  return kt_path_of("%s/objects/%s", token->folder, kt_hex_of(name->bytes).text);
}

static kt_path index_folder(const kyanite_token *token, kyanite_input term) {
  uint8_t hash[KT_DIGEST_BYTES];
  kt_digest(term, hash);
  return kt_path_of("%s/index/%s", token->folder, kt_hex_of(hash).text);
}

static kt_path index_entry(const kyanite_token *token, kyanite_input term,
                           const kyanite_token_name *name) {
  return kt_path_of("%s/%s", index_folder(token, term).text, kt_hex_of(name->bytes).text);
}

static kt_status index_object(const kyanite_token *token, const kyanite_token_object *object) {
  const kyanite_input terms[] = {object->label, object->id};
  for (size_t i = 0; i < 2; i++) {
    if (terms[i].length) KT_TRY(kt_touch_file(index_entry(token, terms[i], &object->name).text));
  }
  return KT_OK;
}

/* Removes the entries of `old` that `kept`, which may be null, does not need. Failing is harmless.
 */
static void unindex(const kyanite_token *token, const kyanite_token_object *old,
                    const kyanite_token_object *kept) {
  const kyanite_input terms[] = {old->label, old->id};
  for (size_t i = 0; i < 2; i++) {
    if (kept && (kt_equal(terms[i], kept->label) || kt_equal(terms[i], kept->id))) continue;
    unlink(index_entry(token, terms[i], &old->name).text);
    rmdir(index_folder(token, terms[i]).text);
  }
}

kt_status kyanite_token_load(kyanite_token *token, const kyanite_token_name *name,
                             kyanite_token_object **object) {
  *object = NULL;
  KT_TRY(kt_require_folder(token));
  const kt_path path = object_path(token, name);
  kyanite_output bytes;
  KT_TRY(kt_read_file(path.text, &bytes));
  const kt_status status = kt_decode_object(kt_readable(bytes), path.text, object);
  kt_discard(&bytes);
  if (status != KT_OK || memcmp(&(*object)->name, name, sizeof *name) == 0) return status;
  free(*object);
  *object = NULL;
  return kt_fail(KYANITE_TOKEN_ERR_DAMAGED, "%s is damaged: it holds another object", path.text);
}

static kt_status store(kyanite_token *token, const kyanite_token_object *object,
                       kyanite_input bytes, bool replace) {
  KT_TRY(kt_require_same_token(token));
  const kt_path path = object_path(token, &object->name);
  if (kt_is_missing(path.text) == replace) {
    return replace ? kt_fail(KYANITE_TOKEN_ERR_NO_OBJECT, "%s has been deleted", path.text)
                   : kt_fail(KYANITE_TOKEN_ERR_EXISTS, "%s exists already", path.text);
  }
  KT_TRY(kt_make_folder(kt_path_of("%s/objects", token->folder).text));
  KT_TRY(index_object(token, object));
  kyanite_token_object *old = NULL;
  if (replace) kyanite_token_load(token, &object->name, &old);
  const kt_status status = kt_write_in_folder(token, path.text, bytes);
  if (status == KT_OK && old) unindex(token, old, object);
  free(old);
  return status;
}

static kt_status store_if_allowed(kyanite_token *token, const kyanite_token_object *object,
                                  kyanite_input bytes, bool replace) {
  if (object->kind == KYANITE_TOKEN_PRIVATE_KEY) KT_TRY(kt_require_role(token, KYANITE_TOKEN_USER));
  KT_TRY(kt_require_same_token(token));
  return KT_WRITING(token, store(token, object, bytes, replace));
}

kt_status kyanite_token_store(kyanite_token *token, const kyanite_token_object *object,
                              bool replace) {
  kyanite_output bytes;
  KT_TRY(kt_encode_object(object, &bytes));
  const kt_status status =
      KT_ALONE(token, store_if_allowed(token, object, kt_readable(bytes), replace));
  kt_discard(&bytes);
  return status;
}

static kt_status delete_object(kyanite_token *token, const kyanite_token_name *name,
                               bool *was_secret) {
  kyanite_token_object *old;
  kt_status status = kyanite_token_load(token, name, &old);
  if (status != KT_OK && status != KYANITE_TOKEN_ERR_DAMAGED) return status;
  *was_secret = !old || old->kind == KYANITE_TOKEN_PRIVATE_KEY;
  status = *was_secret ? kt_require_role(token, KYANITE_TOKEN_USER) : KT_OK;
  if (status == KT_OK) status = kt_remove_file(object_path(token, name).text);
  if (status == KT_OK && old) unindex(token, old, NULL);
  free(old);
  return status;
}

static kt_status delete_if_there(kyanite_token *token, const kyanite_token_name *name) {
  KT_TRY(kt_require_same_token(token));
  bool was_secret = false;
  KT_TRY(KT_WRITING(token, delete_object(token, name, &was_secret)));
  /* If the device is out of reach, the key is gone all the same, and the logout tries again. */
  if (was_secret) kt_empty_cache(&token->core);
  return KT_OK;
}

kt_status kyanite_token_delete(kyanite_token *token, const kyanite_token_name *name) {
  return KT_ALONE(token, delete_if_there(token, name));
}

/* Files of other names, such as an editor's copies, are none of the token's. */
static kt_status add_name(const char *folder, const char *file, void *context) {
  (void)folder;
  name_list *list = context;
  kyanite_token_name name = {{0}};
  const size_t digits = 2 * sizeof name.bytes;
  if (strspn(file, "0123456789abcdef") != digits || file[digits]) return KT_OK;
  for (size_t i = 0; i < digits; i++) {
    const int digit = file[i] <= '9' ? file[i] - '0' : file[i] - 'a' + 10;
    name.bytes[i / 2] = (uint8_t)(name.bytes[i / 2] << 4 | digit);
  }
  if (list->count == list->capacity) {
    list->capacity = 2 * list->count + 8;
    kyanite_token_name *larger = realloc(list->names, list->capacity * sizeof name);
    if (!larger) return kt_fail_memory();
    list->names = larger;
  }
  list->names[list->count++] = name;
  return KT_OK;
}

static bool may_match(kyanite_token *token, const kyanite_token_name *name,
                      const kyanite_input *label, const kyanite_input *id) {
  if (!label && !id) return true;
  kyanite_token_object *object;
  const kt_status status = kyanite_token_load(token, name, &object);
  if (status != KT_OK) return status != KYANITE_TOKEN_ERR_NO_OBJECT;
  const bool matches =
      (!label || kt_equal(*label, object->label)) && (!id || kt_equal(*id, object->id));
  free(object);
  return matches;
}

static int compare_names(const void *one, const void *other) {
  return memcmp(one, other, sizeof(kyanite_token_name));
}

kt_status kyanite_token_find(kyanite_token *token, const kyanite_input *label,
                             const kyanite_input *id, kyanite_token_name **names, size_t *count) {
  *names = NULL;
  *count = 0;
  KT_TRY(kt_require_folder(token));
  const kyanite_input *term = id && id->length ? id : label && label->length ? label : NULL;
  const kt_path folder =
      term ? index_folder(token, *term) : kt_path_of("%s/objects", token->folder);
  name_list list = {NULL, 0, 0};
  const kt_status status = kt_each_file(folder.text, add_name, &list);
  if (status != KT_OK) {
    free(list.names);
    return status;
  }
  if (list.count) qsort(list.names, list.count, sizeof *list.names, compare_names);
  for (size_t i = 0; i < list.count; i++) {
    /* A listing can show a file twice if it is replaced meanwhile. */
    if (*count && compare_names(&list.names[*count - 1], &list.names[i]) == 0) continue;
    if (may_match(token, &list.names[i], label, id)) list.names[(*count)++] = list.names[i];
  }
  *names = list.names;
  return KT_OK;
}

bool kt_has_objects(const kyanite_token *token) {
  name_list list = {NULL, 0, 0};
  kt_each_file(kt_path_of("%s/objects", token->folder).text, add_name, &list);
  free(list.names);
  return list.count > 0;
}

kt_status kt_remove_objects(const kyanite_token *token) {
  KT_TRY(kt_remove_folder(kt_path_of("%s/objects", token->folder).text));
  return kt_remove_folder(kt_path_of("%s/index", token->folder).text);
}
