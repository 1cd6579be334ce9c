/* What the parts of the library share. */
#ifndef KYANITE_TOKEN_STATE_H
#define KYANITE_TOKEN_STATE_H

#include <pthread.h>
#include <sys/queue.h>

#include "core.h"
#include "files.h"

#define KT_ROOT_BYTES KYANITE_PLATFORM_ROOT_BYTES
#define KT_MOST_COST 20u
#define KT_MOST_PUBLIC_BYTES 2592u /* ML-DSA-87's */

/* The root key, if the host has to supply it. */
typedef struct {
  bool from_host;
  uint8_t value[KT_ROOT_BYTES];
} kt_root;

/* A PIN's file. Each has all the facts about the token, so either can stand for the other. */
typedef struct {
  uint8_t serial[KYANITE_TOKEN_SERIAL_BYTES];
  char label[KYANITE_TOKEN_LABEL_BYTES + 1];
  uint8_t root_check[KYANITE_SECRET_BYTES]; /* Tells another root from a wrong PIN. */
  uint32_t role, cost;
  uint8_t salt[16];
  uint8_t master[KYANITE_WRAPPED_BYTES]; /* Under a key from the root and the stretched PIN. */
} kt_pin_file;

/* All that it takes to bring the master key into a slot. */
typedef struct {
  kt_pin_file file;
  uint8_t stretched[32];
  kt_root root;
} kt_login;

struct kyanite_token {
  char *folder;           /* Absolute, or null. */
  pthread_mutex_t in_use; /* Guards all that follows. */
  bool orphaned;          /* A fork left the core to a thread that this process does not have. */
  int write_lock;
  kt_login login;
  kt_core core;
  LIST_ENTRY(kyanite_token) others;
};

/* token.c */

void kt_enter(kyanite_token *token);
kt_status kt_leave(kyanite_token *token, kt_status status);
/* Makes a call with the token to itself. */
#define KT_ALONE(token, call) (kt_enter(token), kt_leave((token), (call)))

/* Round a change that a forked child must see whole. */
void kt_hold_forks(void);
void kt_allow_forks(void);

kt_status kt_require_folder(const kyanite_token *token);
/* One writer at a time changes a folder. Readers need no lock. */
kt_status kt_lock_folder(kyanite_token *token);
kt_status kt_unlock_folder(kyanite_token *token, kt_status status);
#define KT_WRITING(token, call) \
  (kt_lock_folder(token) == KT_OK ? kt_unlock_folder((token), (call)) : KYANITE_TOKEN_ERR_FILE)
/* Needs that lock. */
kt_status kt_write_in_folder(const kyanite_token *token, const char *path, kyanite_input bytes);

/* root.c */

/* Reads the root's file if the device needs it, after making it if `create` allows. */
kt_status kt_read_root(kyanite_token *token, bool create, kt_root *root);
/* What a message calls the root. */
kt_path kt_root_title(const kt_root *root);
/* A step: derives a key from the root, into a slot of the turn. */
kyanite_slot kt_derive(kt_core *core, const kt_root *root, const char *purpose,
                       kyanite_input detail, kyanite_slot_state key);

/* pin_file.c */

kt_path kt_pin_path(const kyanite_token *token, uint32_t role);
kt_status kt_read_pin_file(const kyanite_token *token, uint32_t role, kt_pin_file *file);
/* Whichever can be read. If neither can, it tells a damaged token from none. */
kt_status kt_read_either_pin_file(const kyanite_token *token, kt_pin_file *file);
/* Needs the folder's lock. */
kt_status kt_write_pin_file(const kyanite_token *token, const kt_pin_file *file);

/* login.c */

kt_status kt_require_role(const kyanite_token *token, kyanite_token_role role);
/* Fails if the folder holds no token, or since the login another one. */
kt_status kt_require_same_token(const kyanite_token *token);
/* A step: brings the master key into a slot of the turn. */
kyanite_slot kt_unlock_master(kt_core *core, const kt_login *login);

/* object.c */

typedef struct {
  char text[2 * KYANITE_TOKEN_NAME_BYTES + 1];
} kt_hex;

kt_hex kt_hex_of(const uint8_t bytes[KYANITE_TOKEN_NAME_BYTES]);
/* 0 if there is no such algorithm. */
size_t kt_public_length(kyanite_token_scheme scheme, uint32_t set);
kyanite_slot_state kt_slot_state_of(const kyanite_token_object *key);
kt_status kt_encode_object(const kyanite_token_object *object, kyanite_output *bytes);
kt_status kt_decode_object(kyanite_input bytes, const char *source, kyanite_token_object **object);
kt_status kt_clone_object(const kyanite_token_object *model, kyanite_token_object **object);
/* The hash of the object's record, and of that without its wrapped key, which the wrap binds. */
kt_status kt_tag_of(const kyanite_token_object *object, uint8_t tag[KT_DIGEST_BYTES]);
kt_status kt_binding_of(const kyanite_token_object *key, uint8_t binding[KT_DIGEST_BYTES]);

/* folder.c */

bool kt_has_objects(const kyanite_token *token);
kt_status kt_remove_objects(const kyanite_token *token);

/* keys.c */

/* As kt_end_turn, but it can blame the key. The rest are steps. */
kt_status kt_end_key_turn(kt_core *core, const kyanite_token_object *key);
void kt_public_key_of(kt_core *core, const kyanite_token_object *key, kyanite_slot slot,
                      kyanite_output public_key);
/* The wrap binds all the rest of the object. Afterwards key->wrapped is `wrapped`. */
void kt_wrap_key(kt_core *core, kyanite_slot wrapping_key, kyanite_slot slot,
                 kyanite_token_object *key, uint8_t wrapped[KYANITE_WRAPPED_BYTES]);
kyanite_slot kt_unwrap_key(kt_core *core, kyanite_slot wrapping_key,
                           const kyanite_token_object *key);

#endif
