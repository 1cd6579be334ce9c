/* A token: a folder of keys that are wrapped for one device. docs/use/token.md describes it.
 *
 * The PKCS#11 module, the provider and the `kyanite` command all reach tokens through this. It is
 * not a public interface. Any thread may call at any time but during kyanite_token_close, any
 * number of processes may share a folder and a device, and a forked child keeps its parent's login.
 */
#ifndef KYANITE_TOKEN_H
#define KYANITE_TOKEN_H

#include "kyanite.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KYANITE_TOKEN_FORMAT 1
#define KYANITE_TOKEN_NAME_BYTES 16
#define KYANITE_TOKEN_SERIAL_BYTES 8
#define KYANITE_TOKEN_LABEL_BYTES 32 /* The most in the token's own label. */
#define KYANITE_TOKEN_MIN_PIN_BYTES 4
#define KYANITE_TOKEN_MAX_PIN_BYTES 255
#define KYANITE_TOKEN_MAX_OBJECT_BYTES 4194304
#define KYANITE_TOKEN_IDENTITY_BYTES 1568 /* An ML-KEM-1024 public key. */
#define KYANITE_TOKEN_PEM_LABEL "KYANITE TOKEN KEY"

/* Zero is not success. */
typedef enum {
  KYANITE_TOKEN_OK = 0x5B,
  KYANITE_TOKEN_ERR_ARGUMENT = 1, /* Also a bad setting, or an input that the core refuses. */
  KYANITE_TOKEN_ERR_MEMORY,
  KYANITE_TOKEN_ERR_FILE,    /* The system refused to read or write one. */
  KYANITE_TOKEN_ERR_DAMAGED, /* A file is not as it was written. */
  KYANITE_TOKEN_ERR_VERSION, /* A file is of a later format. */
  KYANITE_TOKEN_ERR_NO_TOKEN,
  KYANITE_TOKEN_ERR_NO_OBJECT,
  KYANITE_TOKEN_ERR_EXISTS,
  KYANITE_TOKEN_ERR_ROOT, /* The root key is missing, or is not the one that was used. */
  KYANITE_TOKEN_ERR_PIN,
  KYANITE_TOKEN_ERR_PIN_LENGTH, /* Of a new PIN. */
  KYANITE_TOKEN_ERR_NO_PIN,     /* The user has none yet. */
  KYANITE_TOKEN_ERR_LOGIN,      /* The call needs someone else to be logged in. */
  KYANITE_TOKEN_ERR_NO_DEVICE,
  KYANITE_TOKEN_ERR_DEVICE, /* It failed, stayed busy, or has too few free slots. */
  KYANITE_TOKEN_ERR_UNSUPPORTED,
  KYANITE_TOKEN_ERR_SIGNATURE
} kyanite_token_status;

/* About this thread's last call. */
typedef struct {
  char message[1024];    /* After a failure: its cause, for a person. It holds no secret. */
  kyanite_status driver; /* What the driver gave, if it was the driver that refused. */
  uint32_t cycles;       /* Of the command that signed, verified, encapsulated or decapsulated. */
} kyanite_token_report;

const kyanite_token_report *kyanite_token_last(void);

/* The token, and who may use it. */

typedef struct kyanite_token kyanite_token;
typedef enum { KYANITE_TOKEN_NOBODY, KYANITE_TOKEN_USER, KYANITE_TOKEN_SO } kyanite_token_role;

typedef struct {
  char label[KYANITE_TOKEN_LABEL_BYTES + 1];
  uint8_t serial[KYANITE_TOKEN_SERIAL_BYTES];
  bool has_user_pin;
} kyanite_token_info;

/* Touches neither the folder, which need not exist, nor the device. A null `folder` means
 * KYANITE_TOKEN. A null `device` means KYANITE_DEVICE, or else the simulator that is linked in. */
kyanite_token_status kyanite_token_open(const char *folder, const char *device,
                                        kyanite_token **token);
/* Logs out first. It takes null. */
void kyanite_token_close(kyanite_token *token);

/* Needs no device. KYANITE_TOKEN_ERR_NO_TOKEN means that the folder awaits kyanite_token_init. */
kyanite_token_status kyanite_token_describe(kyanite_token *token, kyanite_token_info *info);

/* Makes a token with no user's PIN, and the root key's file if the device needs one. With
 * `replace`, and its SO PIN, a token that is there is destroyed with all its objects. Nobody is
 * logged in after. */
kyanite_token_status kyanite_token_init(kyanite_token *token, const char *label,
                                        kyanite_input so_pin, bool replace);

/* Says where the root key is, as a text for a person. */
kyanite_token_status kyanite_token_locate_root(kyanite_token *token, char *text, size_t room);

/* One that succeeds replaces any earlier login, and one that fails leaves it. */
kyanite_token_status kyanite_token_login(kyanite_token *token, kyanite_token_role role,
                                         kyanite_input pin);
/* Erases every cached key. It logs out even if it then reports that the device is out of reach. */
kyanite_token_status kyanite_token_logout(kyanite_token *token);
kyanite_token_role kyanite_token_logged_in(kyanite_token *token);

/* The SO gives the user a PIN, for the first time or anew. The keys stay. */
kyanite_token_status kyanite_token_init_pin(kyanite_token *token, kyanite_input pin);
/* Needs no login, and changes none. */
kyanite_token_status kyanite_token_change_pin(kyanite_token *token, kyanite_token_role role,
                                              kyanite_input old_pin, kyanite_input new_pin);

/* Objects. One that is never stored is a session's: it works all the same, until it is freed. */

typedef enum {
  KYANITE_TOKEN_PRIVATE_KEY = 1,
  KYANITE_TOKEN_PUBLIC_KEY,
  KYANITE_TOKEN_CERTIFICATE,
  KYANITE_TOKEN_DATA
} kyanite_token_kind;

typedef enum {
  KYANITE_TOKEN_NO_SCHEME,
  KYANITE_TOKEN_ML_KEM,
  KYANITE_TOKEN_ML_DSA
} kyanite_token_scheme;

/* A private key's flags, which are fixed at its birth. */
#define KYANITE_TOKEN_MAY_BACKUP 1
#define KYANITE_TOKEN_IMPORTED 2 /* The library sets this: the host has seen the seed. */

/* Random, and the object's for life: through every change, and on another device. */
typedef struct {
  uint8_t bytes[KYANITE_TOKEN_NAME_BYTES];
} kyanite_token_name;

/* All but a private key's seed is stored in the clear, and can be read with no PIN. A private key
 * works only while every other member is as the library left it. */
typedef struct {
  kyanite_token_name name;
  kyanite_token_kind kind;
  kyanite_token_scheme scheme; /* Of a key, */
  uint32_t set;                /* with its kyanite_kem or kyanite_dsa. */
  uint32_t flags;
  kyanite_input label, id;
  kyanite_input value;      /* The raw public key, also of a private key; or a certificate's DER. */
  kyanite_input attributes; /* The PKCS#11 module's own. Empty in what the command makes. */
  kyanite_input wrapped;    /* Private. */
} kyanite_token_object;

/* Frees whatever a call here has allocated: an object with its members, a list, or bytes. */
void kyanite_token_free(void *allocated);

/* The next four give a new object in memory. Of `model` they ignore `name` and `wrapped`. */

/* A private key from the core's entropy, which has passed the pairwise test. It also ignores `kind`
 * and `value`. Needs the user. */
kyanite_token_status kyanite_token_generate(kyanite_token *token, const kyanite_token_object *model,
                                            kyanite_token_object **key);
/* The same from a seed: d || z, or xi. A slot cannot hold an expanded key. */
kyanite_token_status kyanite_token_import(kyanite_token *token, const kyanite_token_object *model,
                                          kyanite_input seed, kyanite_token_object **key);
/* Any other kind of object. A public key is checked only for its length. */
kyanite_token_status kyanite_token_create(const kyanite_token_object *model,
                                          kyanite_token_object **object);
/* `old` with the label, id and attributes of `model`, and with a new name if it is a `copy`. For a
 * private key it needs the user. */
kyanite_token_status kyanite_token_revise(kyanite_token *token, const kyanite_token_object *old,
                                          const kyanite_token_object *model, bool copy,
                                          kyanite_token_object **object);

/* Once this returns, the object outlasts a crash. With `replace` one of its name must be there, and
 * without it none may be. A private key needs the user. */
kyanite_token_status kyanite_token_store(kyanite_token *token, const kyanite_token_object *object,
                                         bool replace);
/* A private key, or an object too damaged to tell, needs the user, and empties the cache. */
kyanite_token_status kyanite_token_delete(kyanite_token *token, const kyanite_token_name *name);

/* Reads one file, and needs neither a login nor the device. */
kyanite_token_status kyanite_token_load(kyanite_token *token, const kyanite_token_name *name,
                                        kyanite_token_object **object);
/* The stored objects with this label and id, in order of name. Either may be null, for any. It
 * reads only likely matches, unless both are empty or null. A damaged object that may match is
 * listed. */
kyanite_token_status kyanite_token_find(kyanite_token *token, const kyanite_input *label,
                                        const kyanite_input *id, kyanite_token_name **names,
                                        size_t *count);

/* Using keys. Lengths must be exact, as for the driver. A private key needs the user. */

/* The device is held while `message` is read, and its `next` must not call this library. */
kyanite_token_status kyanite_token_sign(kyanite_token *token, const kyanite_token_object *key,
                                        bool deterministic, kyanite_format format,
                                        kyanite_input ctx, const kyanite_message *message,
                                        kyanite_output sig);
kyanite_token_status kyanite_token_decapsulate(kyanite_token *token,
                                               const kyanite_token_object *key, kyanite_input c,
                                               kyanite_output k);

/* Runs `work` in a turn on the token's device, for whatever needs no private key: to verify,
 * encapsulate, hash, self-test or read device->caps. It needs no login and no folder. `work` must
 * use no slot, and not call this library. A masked core has its work buffer. */
kyanite_token_status kyanite_token_with_core(kyanite_token *token,
                                             kyanite_status (*work)(kyanite_device *, void *),
                                             void *context);

/* Reference files. These take and give the bytes inside the PEM. */

typedef struct {
  kyanite_token_object key; /* Only its name, kind, scheme, set, label and value. */
  const char *folder;       /* Where the token was. KYANITE_TOKEN overrides it. */
} kyanite_token_reference;

kyanite_token_status kyanite_token_write_reference(kyanite_token *token,
                                                   const kyanite_token_object *key,
                                                   kyanite_output *bytes);
kyanite_token_status kyanite_token_read_reference(kyanite_input bytes,
                                                  kyanite_token_reference **reference);
/* Loads the private key, and checks that it is the one that was meant. */
kyanite_token_status kyanite_token_resolve(kyanite_token *token,
                                           const kyanite_token_reference *reference,
                                           kyanite_token_object **key);

/* Backups. */

/* The public key under which this device receives backups. It follows from the root alone. */
kyanite_token_status kyanite_token_identity(kyanite_token *token, kyanite_output ek);

/* A backup of these objects for the device whose identity is `ek`. Each private key among them
 * needs KYANITE_TOKEN_MAY_BACKUP. Needs the user. */
kyanite_token_status kyanite_token_back_up(kyanite_token *token, kyanite_input ek,
                                           const kyanite_token_name *names, size_t count,
                                           kyanite_output *bytes);
/* Stores each object of a backup that the token lacks or has only damaged, and lists those. It can
 * be repeated after a crash. Needs the user. */
kyanite_token_status kyanite_token_restore(kyanite_token *token, kyanite_input bytes,
                                           kyanite_token_name **names, size_t *count);

#ifdef __cplusplus
}
#endif

#endif
