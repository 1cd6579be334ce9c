/* The attributes of one object, and the rules for giving, changing and reading them. */
#ifndef KYANITE_PKCS11_ATTRIBUTES_H
#define KYANITE_PKCS11_ATTRIBUTES_H

#include "module.h"

#define KP_RULES 54
#define KP_LONGEST_TEMPLATE 65536

typedef enum { KP_FLAG, KP_NUMBER, KP_NUMBERS, KP_BYTES, KP_DATE } kp_form;

enum {
  KP_COMPUTED = 1 << 0,  /* No template may give it. */
  KP_CHANGES = 1 << 1,   /* C_SetAttributeValue and C_CopyObject may change it. */
  KP_IN_COPY = 1 << 2,   /* Only C_CopyObject may. */
  KP_STAYS_ON = 1 << 3,  /* Once true, it does not change. */
  KP_STAYS_OFF = 1 << 4, /* Once false, likewise. */
  KP_ON = 1 << 5,        /* It is true by default. Others are false, zero or empty. */
  KP_IN_RECORD = 1 << 6, /* It is not packed, as it follows from the rest of the token's record. */
};

typedef struct {
  CK_ULONG type;
  unsigned classes; /* A bit for each CKO_ number. */
  kp_form form;
  unsigned traits;
} kp_rule;

extern const kp_rule kp_rules[];

typedef struct {
  CK_ULONG class;
  kyanite_output values[KP_RULES]; /* In the order of the rules. Null until it is set. */
} kp_attributes;

/* rules.c */

/* Null if the class has no such attribute. */
const kp_rule *kp_rule_of(CK_ULONG class, CK_ULONG type);
bool kp_has_form(kyanite_input value, kp_form form);
/* Whether the attribute's value must not be read, or matched. */
bool kp_is_sensitive(const kp_attributes *attributes, CK_ULONG type);
/* Checks only the pointers and lengths. */
CK_RV kp_check_template(const CK_ATTRIBUTE *template, CK_ULONG count);
/* Starts a new object's attributes. With CK_UNAVAILABLE_INFORMATION, the template gives the class. */
CK_RV kp_read_template(kp_attributes *attributes, CK_ULONG class, const CK_ATTRIBUTE *template,
                       CK_ULONG count);
CK_RV kp_apply_changes(kp_attributes *attributes, bool copy, const CK_ATTRIBUTE *template,
                       CK_ULONG count);
/* Sets all that is still unset, but for what comes from the record. */
CK_RV kp_fill_defaults(kp_attributes *attributes);

/* attributes.c */

/* Its `data` is null if it is unset, or the class has no such attribute. */
kyanite_input kp_get(const kp_attributes *attributes, CK_ULONG type);
bool kp_is(const kp_attributes *attributes, CK_ULONG type);
/* CK_UNAVAILABLE_INFORMATION if it is unset. */
CK_ULONG kp_number(const kp_attributes *attributes, CK_ULONG type);
bool kp_equal(kyanite_input one, kyanite_input other);

typedef enum {
  KP_REPLACE,
  KP_SUGGEST, /* A value that is there stays. */
  KP_INSIST   /* Another value that is there is CKR_TEMPLATE_INCONSISTENT. */
} kp_manner;

/* They do nothing if the class has no such attribute. */
CK_RV kp_set(kp_attributes *attributes, kp_manner manner, CK_ULONG type, kyanite_input value);
CK_RV kp_set_flag(kp_attributes *attributes, kp_manner manner, CK_ULONG type, bool value);
CK_RV kp_set_number(kp_attributes *attributes, kp_manner manner, CK_ULONG type, CK_ULONG value);
/* These two wipe what they free. */
void kp_unset(kp_attributes *attributes, CK_ULONG type);
void kp_clear(kp_attributes *attributes);
CK_RV kp_copy(const kp_attributes *from, kp_attributes *to);

/* packing.c: the `attributes` of a token's record. */

/* The caller frees the bytes. */
CK_RV kp_pack(const kp_attributes *attributes, kyanite_output *bytes);
CK_RV kp_unpack(kyanite_input bytes, kp_attributes *attributes);

#endif
