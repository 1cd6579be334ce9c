/* An object: the token's record of it, and all its attributes. A finished one never changes, so a
 * handle and the operations that use it can share it. */
#ifndef KYANITE_PKCS11_OBJECT_H
#define KYANITE_PKCS11_OBJECT_H

#include "attributes.h"

typedef struct {
  unsigned references;
  kp_attributes attributes;
  /* A secret key is never stored, and its record holds only its name. */
  kyanite_token_object *record;
} kp_object;

/* Declares a reference that is given up when its block is left. */
#define KP_OBJECT(name) KP_UNTIL_RETURN(kp_release) kp_object *name = NULL

/* object.c */

CK_RV kp_new_object(kp_object **object);
kp_object *kp_share(kp_object *object);
void kp_release(kp_object **object);
/* Reads a token object from its file. */
CK_RV kp_load_object(const kyanite_token_name *name, kp_object **object);

/* These finish a new object whose template has been read and checked: they fill in the defaults,
 * make the record, and set the attributes that follow from it. */

/* A private key is imported if it has CKA_SEED, and is otherwise generated. */
CK_RV kp_finish_new(kp_object *object);
CK_RV kp_finish_revised(kp_object *object, const kp_object *old, bool copy);

/* der.c */

/* Insists on CKA_PUBLIC_KEY_INFO. */
CK_RV kp_describe_public_key(kp_attributes *key, const kyanite_token_object *record);
/* Suggests the serial number, names and public key, as far as CKA_VALUE can be read. */
CK_RV kp_describe_certificate(kp_attributes *certificate);

#endif
