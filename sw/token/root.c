/* The root key. A real system has it on its sideload input; for any other, a file plays the fuses.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "state.h"

#define ROOT_VARIABLE "KYANITE_ROOT_KEY"

static kt_status find_root_file(kt_path *path) {
  const char *named = kt_setting(ROOT_VARIABLE), *home = kt_setting("HOME");
  const char *data = kt_setting("XDG_DATA_HOME");
  if (named) return kt_make_absolute(named, path);
  if (data) return kt_make_absolute(kt_path_of("%s/kyanite/root.key", data).text, path);
  if (home)
    return kt_make_absolute(kt_path_of("%s/.local/share/kyanite/root.key", home).text, path);
  return kt_fail(KYANITE_TOKEN_ERR_ROOT, "set " ROOT_VARIABLE " to the file of the root key");
}

kt_path kt_root_title(const kt_root *root) {
  kt_path path;
  if (!root->from_host || find_root_file(&path) != KT_OK)
    return kt_path_of("this device's root key");
  return kt_path_of("the root key in %s", path.text);
}

kt_status kyanite_token_locate_root(kyanite_token *token, char *text, size_t room) {
  kt_root root = {.from_host = false};
  const kt_status status = KT_ALONE(token, kt_read_root(token, false, &root));
  snprintf(text, room, "%s", kt_root_title(&root).text);
  explicit_bzero(&root, sizeof root);
  return status;
}

/* Whether `folder`, which exists, is above `path`, which need not. */
static bool lies_in(const char *path, const char *folder) {
  kt_path above = kt_path_of("%s", path), real, outer;
  while (!realpath(above.text, real.text)) {
    char *last = strrchr(above.text, '/');
    if (last == above.text) return false;
    *last = '\0';
  }
  if (!folder || !realpath(folder, outer.text)) return false;
  const size_t length = strlen(outer.text);
  return strncmp(real.text, outer.text, length) == 0 &&
         (real.text[length] == '/' || real.text[length] == '\0');
}

/* If two processes make one at once, both go on with the first. */
static kt_status create_root_file(const char *path) {
  uint8_t unique[KYANITE_TOKEN_NAME_BYTES], value[KT_ROOT_BYTES];
  KT_TRY(kt_make_folder(kt_path_of("%.*s/", (int)(strrchr(path, '/') - path), path).text));
  KT_TRY(kt_random(KT_ROOM(unique)));
  KT_TRY(kt_random(KT_ROOM(value)));
  kt_writer writer = kt_start_record(KT_ROOT_RECORD);
  kt_put(&writer, KT_BYTES(value));
  explicit_bzero(value, sizeof value);
  kyanite_output bytes;
  KT_TRY(kt_finish_record(&writer, &bytes));
  const kt_path draft = kt_path_of("%s.%s", path, kt_hex_of(unique).text);
  const kt_status status = kt_offer_file(path, draft.text, kt_readable(bytes));
  kt_discard(&bytes);
  return status;
}

static kt_status parse_root_file(const char *path, kyanite_input bytes, kt_root *root) {
  kt_reader reader;
  KT_TRY(kt_open_record(bytes, KT_ROOT_RECORD, path, &reader));
  kt_get_exactly(&reader, KT_ROOM(root->value));
  KT_TRY(kt_close_record(&reader, true));
  struct stat file;
  if (stat(path, &file) != 0) return kt_fail_file("read", path);
  if (!(file.st_mode & (S_IRWXG | S_IRWXO))) return KT_OK;
  return kt_fail(KYANITE_TOKEN_ERR_ROOT, "others have access to the root key; run chmod 600 %s",
                 path);
}

kt_status kt_read_root(kyanite_token *token, bool create, kt_root *root) {
  KT_TRY(kt_open_core(&token->core));
  *root = (kt_root){.from_host = kyanite_platform_needs_root(&token->core.platform)};
  if (!root->from_host) return KT_OK;
  kt_path path;
  KT_TRY(find_root_file(&path));
  if (lies_in(path.text, token->folder)) {
    return kt_fail(KYANITE_TOKEN_ERR_ROOT,
                   "the root key %s must lie outside the token's folder; set " ROOT_VARIABLE,
                   path.text);
  }
  if (create && kt_is_missing(path.text)) KT_TRY(create_root_file(path.text));
  kyanite_output bytes;
  kt_status status = kt_read_file(path.text, &bytes);
  if (status == KYANITE_TOKEN_ERR_NO_OBJECT) {
    return kt_fail(KYANITE_TOKEN_ERR_ROOT,
                   "there is no root key at %s; set " ROOT_VARIABLE
                   " to the file that `kyanite token "
                   "init` made",
                   path.text);
  }
  if (status == KT_OK) status = parse_root_file(path.text, kt_readable(bytes), root);
  kt_discard(&bytes);
  return status;
}

/* A masked core gets new shares each time. */
static kyanite_status offer_root(kt_core *core, const kt_root *root) {
  uint8_t shares[2][KT_ROOT_BYTES] = {{0}};
  const bool masked = kyanite_is_masked(&core->device);
  if (masked && kt_random(KT_ROOM(shares[1])) != KT_OK) return KYANITE_ERR_ENTROPY;
  for (size_t i = 0; i < KT_ROOT_BYTES; i++) shares[0][i] = root->value[i] ^ shares[1][i];
  kyanite_platform_offer_root(&core->platform, (const uint8_t *)shares, masked ? 2 : 1);
  explicit_bzero(shares, sizeof shares);
  return KYANITE_OK;
}

static kyanite_slot load_root(kt_core *core, const kt_root *root) {
  const kyanite_slot slot = kt_take_slot(core);
  const bool offered = root->from_host && KT_STEP(core, offer_root(core, root));
  const bool tried = core->status == KYANITE_OK;
  (void)KT_STEP(core, kyanite_root_store(&core->device, slot));
  if (offered) kyanite_platform_offer_root(&core->platform, NULL, 0);
  if (tried && core->status == KYANITE_ERR_STARVED) {
    core->refusal = "no root key came from the sideload input";
  }
  return slot;
}

kyanite_slot kt_derive(kt_core *core, const kt_root *root, const char *purpose,
                       kyanite_input detail, kyanite_slot_state key) {
  /* A purpose ends with its zero, so no two contexts are alike. */
  uint8_t context[128];
  const size_t length = strlen(purpose) + 1;
  memcpy(context, purpose, length);
  if (detail.length) memcpy(context + length, detail.data, detail.length);
  const kyanite_message message = {{context, length + detail.length}, NULL, NULL};

  const bool resident = !root->from_host && core->boot_root >= 0;
  const kyanite_slot source = resident ? (kyanite_slot)core->boot_root : load_root(core, root);
  const kyanite_slot target = kt_take_slot(core);
  (void)KT_STEP(core, kyanite_kdf(&core->device, source, &message, target, key));
  if (!resident) kt_drop_slot(core, source);
  explicit_bzero(context, sizeof context);
  return target;
}
