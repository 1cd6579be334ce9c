/* The types and numbers of PKCS#11 3.2 that this module uses, under the standard's names. Structures
 * have the natural alignment, as on every Unix. */
#ifndef KYANITE_PKCS11_CRYPTOKI_H
#define KYANITE_PKCS11_CRYPTOKI_H

typedef unsigned char CK_BYTE, CK_BBOOL;
typedef unsigned long CK_ULONG;
typedef CK_ULONG CK_RV, CK_FLAGS, CK_SLOT_ID, CK_SESSION_HANDLE, CK_OBJECT_HANDLE;

#define CK_INVALID_HANDLE 0ul
#define CK_EFFECTIVELY_INFINITE 0ul
#define CK_UNAVAILABLE_INFORMATION (~0ul)

typedef struct {
  CK_BYTE major, minor;
} CK_VERSION;

typedef struct {
  void (*mutex_functions[4])(void);
  CK_FLAGS flags;
  void *reserved;
} CK_C_INITIALIZE_ARGS;

typedef struct {
  const char *name;
  const void *functions;
  CK_FLAGS flags;
} CK_INTERFACE;

/* Texts are padded with spaces, and have no final zero. */
typedef struct {
  CK_VERSION cryptoki_version;
  char manufacturer[32];
  CK_FLAGS flags;
  char description[32];
  CK_VERSION library_version;
} CK_INFO;

typedef struct {
  char description[64], manufacturer[32];
  CK_FLAGS flags;
  CK_VERSION hardware_version, firmware_version;
} CK_SLOT_INFO;

typedef struct {
  char label[32], manufacturer[32], model[16], serial[16];
  CK_FLAGS flags;
  CK_ULONG most_sessions, sessions, most_rw_sessions, rw_sessions;
  CK_ULONG longest_pin, shortest_pin;
  CK_ULONG public_memory, free_public_memory, private_memory, free_private_memory;
  CK_VERSION hardware_version, firmware_version;
  char time[16];
} CK_TOKEN_INFO;

typedef struct {
  CK_SLOT_ID slot;
  CK_ULONG state;
  CK_FLAGS flags;
  CK_ULONG device_error;
} CK_SESSION_INFO;

typedef struct {
  CK_ULONG type;
  void *value;
  CK_ULONG length;
} CK_ATTRIBUTE;

typedef struct {
  CK_ULONG type;
  const void *parameter;
  CK_ULONG length;
} CK_MECHANISM;

typedef struct {
  CK_ULONG smallest_key, largest_key;
  CK_FLAGS flags;
} CK_MECHANISM_INFO;

typedef struct {
  CK_ULONG hedge;
  const CK_BYTE *context;
  CK_ULONG context_length;
} CK_SIGN_ADDITIONAL_CONTEXT;

typedef struct {
  CK_SIGN_ADDITIONAL_CONTEXT common;
  CK_ULONG hash;
} CK_HASH_SIGN_ADDITIONAL_CONTEXT;

#include "numbers.h"

#endif
