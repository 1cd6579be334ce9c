/* The master key, which wraps every private key, and the PINs that unlock it. */
#define _GNU_SOURCE
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

/* scrypt's N is 2 to the cost. With these two it then takes N KiB. */
#define SCRYPT_R 8
#define SCRYPT_P 1
#define COST_VARIABLE "KYANITE_PIN_COST"
#define DEFAULT_COST 15u

static const kyanite_slot_state master_key = {KYANITE_HOLDS_WRAPPING_KEY, 0,
                                              KYANITE_MAY_USE | KYANITE_MAY_WRAP};
static const kyanite_slot_state pin_key = {KYANITE_HOLDS_WRAPPING_KEY, 0, KYANITE_MAY_USE};

static const char *title_of(uint32_t role) { return role == KYANITE_TOKEN_SO ? "SO" : "user"; }

static kt_status require_token_of(const kyanite_token *token, const kt_login *login) {
  kt_pin_file file;
  KT_TRY(kt_read_either_pin_file(token, &file));
  if (!login->file.role || memcmp(file.serial, login->file.serial, sizeof file.serial) == 0)
    return KT_OK;
  return kt_fail(KYANITE_TOKEN_ERR_LOGIN, "the token in %s has been replaced; log in again",
                 token->folder);
}

kt_status kt_require_same_token(const kyanite_token *token) {
  return require_token_of(token, &token->login);
}

kt_status kt_require_role(const kyanite_token *token, kyanite_token_role role) {
  if (token->login.file.role == role) return KT_OK;
  return kt_fail(KYANITE_TOKEN_ERR_LOGIN, "this needs the %s to be logged in", title_of(role));
}

/* In a library context of its own: the program's may be loading our provider just now. */
static kt_status stretch(kt_login *login, kyanite_input pin) {
  const kt_pin_file *file = &login->file;
  OSSL_LIB_CTX *context = OSSL_LIB_CTX_new();
  const bool done =
      context && EVP_PBE_scrypt_ex((const char *)pin.data, pin.length, file->salt,
                                   sizeof file->salt, UINT64_C(1) << file->cost, SCRYPT_R, SCRYPT_P,
                                   UINT64_C(2048) << KT_MOST_COST, login->stretched,
                                   sizeof login->stretched, context, NULL);
  OSSL_LIB_CTX_free(context);
  return done ? KT_OK : kt_fail(KYANITE_TOKEN_ERR_MEMORY, "cannot stretch the PIN: out of memory");
}

/* Starts the login of a new PIN, from one that has the token's facts and the root. */
static kt_status choose_pin(kt_login *login, kyanite_token_role role, kyanite_input pin) {
  if (pin.length < KYANITE_TOKEN_MIN_PIN_BYTES || pin.length > KYANITE_TOKEN_MAX_PIN_BYTES) {
    return kt_fail(KYANITE_TOKEN_ERR_PIN_LENGTH, "the %s PIN must have %d to %d bytes",
                   title_of(role), KYANITE_TOKEN_MIN_PIN_BYTES, KYANITE_TOKEN_MAX_PIN_BYTES);
  }
  const char *setting = kt_setting(COST_VARIABLE);
  char *end = NULL;
  const unsigned long cost = setting ? strtoul(setting, &end, 10) : DEFAULT_COST;
  if ((end && *end) || cost < 1 || cost > KT_MOST_COST) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT, COST_VARIABLE " must be from 1 to %u", KT_MOST_COST);
  }
  login->file.role = role;
  login->file.cost = (uint32_t)cost;
  KT_TRY(kt_random(KT_ROOM(login->file.salt)));
  return stretch(login, pin);
}

/* The master key is bound to the token's serial number and label. */
typedef struct {
  uint8_t bytes[KYANITE_TOKEN_SERIAL_BYTES + KYANITE_TOKEN_LABEL_BYTES];
} token_facts;

static token_facts facts_of(const kt_pin_file *file) {
  token_facts facts;
  memcpy(facts.bytes, file->serial, sizeof file->serial);
  memcpy(facts.bytes + sizeof file->serial, file->label, KYANITE_TOKEN_LABEL_BYTES);
  return facts;
}

static kyanite_slot derive_pin_key(kt_core *core, const kt_login *login) {
  const char *purpose = login->file.role == KYANITE_TOKEN_SO ? "token SO PIN" : "token user PIN";
  return kt_derive(core, &login->root, purpose, KT_BYTES(login->stretched), pin_key);
}

kyanite_slot kt_unlock_master(kt_core *core, const kt_login *login) {
  const token_facts facts = facts_of(&login->file);
  const kyanite_slot outer = derive_pin_key(core, login), master = kt_take_slot(core);
  (void)KT_STEP(core, kyanite_unwrap(&core->device, outer, KT_BYTES(login->file.master),
                                     KT_BYTES(facts.bytes), master));
  kt_drop_slot(core, outer);
  return master;
}

static void lock_master(kt_core *core, kyanite_slot master, kt_login *login) {
  const token_facts facts = facts_of(&login->file);
  const kyanite_slot outer = derive_pin_key(core, login);
  (void)KT_STEP(core, kyanite_wrap(&core->device, outer, master, KT_BYTES(facts.bytes),
                                   KT_ROOM(login->file.master)));
}

static kt_status compute_root_check(kt_core *core, const kt_login *login, kyanite_output check) {
  const kyanite_slot_state secret = {KYANITE_HOLDS_SECRET, 0, KYANITE_MAY_USE | KYANITE_MAY_EXPORT};
  const kyanite_message nothing = {KT_NOTHING, NULL, NULL};
  kt_begin_turn(core);
  kt_survey_slots(core);
  const kyanite_slot slot =
      kt_derive(core, &login->root, "token root check", KT_BYTES(login->file.serial), secret);
  (void)KT_STEP(core, kyanite_derive(&core->device, kyanite_from_slot(slot), &nothing,
                                     kyanite_to_memory(check)));
  return kt_end_turn(core);
}

static kt_status blame_root_or_pin(kyanite_token *token, const kt_login *login) {
  uint8_t check[KYANITE_SECRET_BYTES];
  KT_TRY(compute_root_check(&token->core, login, KT_ROOM(check)));
  if (memcmp(check, login->file.root_check, sizeof check) == 0) {
    return kt_fail(KYANITE_TOKEN_ERR_PIN, "the %s PIN is wrong", title_of(login->file.role));
  }
  return kt_fail(KYANITE_TOKEN_ERR_ROOT,
                 "the token in %s is another device's: it was not made with %s", token->folder,
                 kt_root_title(&login->root).text);
}

static kt_status read_own_file(kyanite_token *token, kyanite_token_role role, kt_pin_file *file) {
  if (role != KYANITE_TOKEN_USER && role != KYANITE_TOKEN_SO) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT, "only the user and the SO have a PIN");
  }
  KT_TRY(kt_read_either_pin_file(token, file));
  const kt_status status = kt_read_pin_file(token, role, file);
  if (status == KT_OK) return KT_OK;
  const bool missing = status == KYANITE_TOKEN_ERR_NO_OBJECT;
  if (role == KYANITE_TOKEN_SO) return missing ? KYANITE_TOKEN_ERR_DAMAGED : status;
  if (!missing && status != KYANITE_TOKEN_ERR_DAMAGED) return status;
  return kt_fail(missing ? KYANITE_TOKEN_ERR_NO_PIN : status,
                 "%s; the SO can set the user's PIN with `kyanite token pin --reset`",
                 kt_report()->message);
}

static kt_status check_pin(kyanite_token *token, kyanite_token_role role, kyanite_input pin,
                           kt_login *login) {
  KT_TRY(read_own_file(token, role, &login->file));
  KT_TRY(kt_read_root(token, false, &login->root));
  KT_TRY(stretch(login, pin));
  kt_begin_turn(&token->core);
  kt_survey_slots(&token->core);
  kt_unlock_master(&token->core, login);
  const kt_status status = kt_end_turn(&token->core);
  return status == KYANITE_TOKEN_ERR_DAMAGED ? blame_root_or_pin(token, login) : status;
}

static void set_login(kyanite_token *token, const kt_login *login) {
  kt_hold_forks();
  explicit_bzero(&token->login, sizeof token->login);
  if (login) token->login = *login;
  kt_allow_forks();
}

static kt_status log_out(kyanite_token *token) {
  set_login(token, NULL);
  return kt_empty_cache(&token->core);
}

kt_status kyanite_token_logout(kyanite_token *token) { return KT_ALONE(token, log_out(token)); }

kt_status kyanite_token_login(kyanite_token *token, kyanite_token_role role, kyanite_input pin) {
  kt_login login;
  kt_enter(token);
  kt_status status = check_pin(token, role, pin, &login);
  if (status == KT_OK) status = kt_empty_cache(&token->core);
  if (status == KT_OK) set_login(token, &login);
  explicit_bzero(&login, sizeof login);
  return kt_leave(token, status);
}

kyanite_token_role kyanite_token_logged_in(kyanite_token *token) {
  kt_hold_forks();
  const kyanite_token_role role = (kyanite_token_role)token->login.file.role;
  kt_allow_forks();
  return role;
}

static kt_status replace_pin_file(kyanite_token *token, const kt_login *login) {
  KT_TRY(require_token_of(token, login));
  return kt_write_pin_file(token, &login->file);
}

static kt_status set_pin(kyanite_token *token, const kt_login *current, kyanite_token_role role,
                         kyanite_input pin) {
  kt_core *core = &token->core;
  kt_login next = *current;
  kt_status status = choose_pin(&next, role, pin);
  if (status == KT_OK) {
    kt_begin_turn(core);
    kt_survey_slots(core);
    lock_master(core, kt_unlock_master(core, current), &next);
    status = kt_end_turn(core);
  }
  if (status == KT_OK) status = KT_WRITING(token, replace_pin_file(token, &next));
  explicit_bzero(&next, sizeof next);
  return status;
}

kt_status kyanite_token_init_pin(kyanite_token *token, kyanite_input pin) {
  kt_enter(token);
  const kt_status status = kt_require_role(token, KYANITE_TOKEN_SO);
  return kt_leave(
      token, status == KT_OK ? set_pin(token, &token->login, KYANITE_TOKEN_USER, pin) : status);
}

kt_status kyanite_token_change_pin(kyanite_token *token, kyanite_token_role role,
                                   kyanite_input old_pin, kyanite_input new_pin) {
  kt_login login;
  kt_enter(token);
  kt_status status = check_pin(token, role, old_pin, &login);
  if (status == KT_OK) status = set_pin(token, &login, role, new_pin);
  explicit_bzero(&login, sizeof login);
  return kt_leave(token, status);
}

/* The master key comes from the root and from a context that is then forgotten. */
static kt_status make_master(kyanite_token *token, kt_login *so) {
  kt_core *core = &token->core;
  uint8_t context[32];
  KT_TRY(kt_random(KT_ROOM(so->file.serial)));
  KT_TRY(compute_root_check(core, so, KT_ROOM(so->file.root_check)));
  KT_TRY(kt_random(KT_ROOM(context)));
  kt_begin_turn(core);
  kt_survey_slots(core);
  lock_master(core, kt_derive(core, &so->root, "token master key", KT_BYTES(context), master_key),
              so);
  explicit_bzero(context, sizeof context);
  return kt_end_turn(core);
}

/* Tells whether there is a token to replace, and refuses unless that is allowed. */
static kt_status check_folder(kyanite_token *token, bool replace, bool *occupied) {
  kt_pin_file file;
  const kt_status status = kt_read_either_pin_file(token, &file);
  *occupied = status == KT_OK;
  if (status == KYANITE_TOKEN_ERR_NO_TOKEN || (*occupied && replace)) return KT_OK;
  if (!*occupied) return status;
  return kt_fail(KYANITE_TOKEN_ERR_EXISTS, "%s holds a token already", token->folder);
}

/* The SO's file goes last, so a crash leaves a token that the same call replaces. */
static kt_status install(kyanite_token *token, const kt_pin_file *so, bool replace) {
  bool occupied;
  KT_TRY(check_folder(token, replace, &occupied));
  if (occupied) {
    KT_TRY(kt_remove_objects(token));
    KT_TRY(kt_remove_file(kt_pin_path(token, KYANITE_TOKEN_USER).text));
  }
  return kt_write_pin_file(token, so);
}

static kt_status init(kyanite_token *token, const char *label, kyanite_input pin, bool replace,
                      kt_login *so) {
  if (strlen(label) > KYANITE_TOKEN_LABEL_BYTES) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT, "a token's label has at most %d bytes",
                   KYANITE_TOKEN_LABEL_BYTES);
  }
  bool occupied;
  KT_TRY(kt_require_folder(token));
  KT_TRY(check_folder(token, replace, &occupied));
  if (occupied) KT_TRY(check_pin(token, KYANITE_TOKEN_SO, pin, so));
  *so = (kt_login){.file.role = KYANITE_TOKEN_SO};
  strcpy(so->file.label, label);
  KT_TRY(choose_pin(so, KYANITE_TOKEN_SO, pin));
  KT_TRY(kt_open_core(&token->core));
  KT_TRY(kt_make_folder(token->folder));
  KT_TRY(kt_read_root(token, true, &so->root));
  KT_TRY(make_master(token, so));
  KT_TRY(log_out(token));
  return KT_WRITING(token, install(token, &so->file, occupied));
}

kt_status kyanite_token_init(kyanite_token *token, const char *label, kyanite_input so_pin,
                             bool replace) {
  kt_login so;
  const kt_status status = KT_ALONE(token, init(token, label, so_pin, replace, &so));
  explicit_bzero(&so, sizeof so);
  return status;
}
