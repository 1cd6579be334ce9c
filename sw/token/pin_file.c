/* user.pin and so.pin, which each hold the master key. A folder with either is a token. */
#include <string.h>

#include "state.h"

kt_path kt_pin_path(const kyanite_token *token, uint32_t role) {
  return kt_path_of("%s/%s.pin", token->folder, role == KYANITE_TOKEN_SO ? "so" : "user");
}

static kt_status parse_pin_file(kyanite_input bytes, const char *path, uint32_t role,
                                kt_pin_file *file) {
  kt_reader reader;
  KT_TRY(kt_open_record(bytes, KT_PIN_RECORD, path, &reader));
  *file = (kt_pin_file){.role = kt_get_number(&reader)};
  kt_get_exactly(&reader, KT_ROOM(file->serial));
  const kyanite_input label = kt_get(&reader);
  kt_get_exactly(&reader, KT_ROOM(file->root_check));
  file->cost = kt_get_number(&reader);
  kt_get_exactly(&reader, KT_ROOM(file->salt));
  kt_get_exactly(&reader, KT_ROOM(file->master));
  KT_TRY(kt_close_record(&reader, file->role == role && label.length < sizeof file->label &&
                                      file->cost >= 1 && file->cost <= KT_MOST_COST));
  memcpy(file->label, label.data, label.length);
  return KT_OK;
}

kt_status kt_read_pin_file(const kyanite_token *token, uint32_t role, kt_pin_file *file) {
  const kt_path path = kt_pin_path(token, role);
  kyanite_output bytes;
  KT_TRY(kt_read_file(path.text, &bytes));
  const kt_status status = parse_pin_file(kt_readable(bytes), path.text, role, file);
  kt_discard(&bytes);
  return status;
}

kt_status kt_write_pin_file(const kyanite_token *token, const kt_pin_file *file) {
  kt_writer writer = kt_start_record(KT_PIN_RECORD);
  kt_put_number(&writer, file->role);
  kt_put(&writer, KT_BYTES(file->serial));
  kt_put(&writer, kt_text(file->label));
  kt_put(&writer, KT_BYTES(file->root_check));
  kt_put_number(&writer, file->cost);
  kt_put(&writer, KT_BYTES(file->salt));
  kt_put(&writer, KT_BYTES(file->master));
  kyanite_output bytes;
  KT_TRY(kt_finish_record(&writer, &bytes));
  const kt_status status =
      kt_write_in_folder(token, kt_pin_path(token, file->role).text, kt_readable(bytes));
  kt_discard(&bytes);
  return status;
}

kt_status kt_read_either_pin_file(const kyanite_token *token, kt_pin_file *file) {
  KT_TRY(kt_require_folder(token));
  const kt_status user = kt_read_pin_file(token, KYANITE_TOKEN_USER, file);
  if (user == KT_OK) return KT_OK;
  const kt_status so = kt_read_pin_file(token, KYANITE_TOKEN_SO, file);
  if (so != KYANITE_TOKEN_ERR_NO_OBJECT) return so;
  if (user != KYANITE_TOKEN_ERR_NO_OBJECT) return kt_read_pin_file(token, KYANITE_TOKEN_USER, file);
  if (kt_has_objects(token)) {
    return kt_fail(KYANITE_TOKEN_ERR_DAMAGED, "the token in %s has lost so.pin and user.pin",
                   token->folder);
  }
  return kt_fail(KYANITE_TOKEN_ERR_NO_TOKEN,
                 "%s holds no token; make one with `kyanite token init`", token->folder);
}

kt_status kyanite_token_describe(kyanite_token *token, kyanite_token_info *info) {
  *info = (kyanite_token_info){.has_user_pin = false};
  kt_pin_file file;
  KT_TRY(kt_read_either_pin_file(token, &file));
  memcpy(info->label, file.label, sizeof info->label);
  memcpy(info->serial, file.serial, sizeof info->serial);
  info->has_user_pin = !kt_is_missing(kt_pin_path(token, KYANITE_TOKEN_USER).text);
  return KT_OK;
}
