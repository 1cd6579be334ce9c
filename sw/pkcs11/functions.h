/* The entry points of PKCS#11 3.2. */
#ifndef KYANITE_PKCS11_FUNCTIONS_H
#define KYANITE_PKCS11_FUNCTIONS_H

#include "cryptoki.h"

/* All of them in the order of the function list, each as offered (YES) or not (NO). */
#define KP_FUNCTIONS(YES, NO)                                                                      \
  /* 2.40 */                                                                                       \
  YES(C_Initialize) YES(C_Finalize) YES(C_GetInfo) YES(C_GetFunctionList) YES(C_GetSlotList)       \
  YES(C_GetSlotInfo) YES(C_GetTokenInfo) YES(C_GetMechanismList) YES(C_GetMechanismInfo)           \
  YES(C_InitToken) YES(C_InitPIN) YES(C_SetPIN) YES(C_OpenSession) YES(C_CloseSession)             \
  YES(C_CloseAllSessions) YES(C_GetSessionInfo) NO(C_GetOperationState) NO(C_SetOperationState)    \
  YES(C_Login) YES(C_Logout) YES(C_CreateObject) YES(C_CopyObject) YES(C_DestroyObject)            \
  YES(C_GetObjectSize) YES(C_GetAttributeValue) YES(C_SetAttributeValue) YES(C_FindObjectsInit)    \
  YES(C_FindObjects) YES(C_FindObjectsFinal) NO(C_EncryptInit) NO(C_Encrypt) NO(C_EncryptUpdate)   \
  NO(C_EncryptFinal) NO(C_DecryptInit) NO(C_Decrypt) NO(C_DecryptUpdate) NO(C_DecryptFinal)        \
  NO(C_DigestInit) NO(C_Digest) NO(C_DigestUpdate) NO(C_DigestKey) NO(C_DigestFinal)               \
  YES(C_SignInit) YES(C_Sign) YES(C_SignUpdate) YES(C_SignFinal) NO(C_SignRecoverInit)             \
  NO(C_SignRecover) YES(C_VerifyInit) YES(C_Verify) YES(C_VerifyUpdate) YES(C_VerifyFinal)         \
  NO(C_VerifyRecoverInit) NO(C_VerifyRecover) NO(C_DigestEncryptUpdate) NO(C_DecryptDigestUpdate)  \
  NO(C_SignEncryptUpdate) NO(C_DecryptVerifyUpdate) NO(C_GenerateKey) YES(C_GenerateKeyPair)       \
  NO(C_WrapKey) NO(C_UnwrapKey) NO(C_DeriveKey) YES(C_SeedRandom) YES(C_GenerateRandom)            \
  YES(C_GetFunctionStatus) YES(C_CancelFunction) NO(C_WaitForSlotEvent)                            \
  /* 3.0 and 3.1 */                                                                                \
  YES(C_GetInterfaceList) YES(C_GetInterface) YES(C_LoginUser) YES(C_SessionCancel)                \
  NO(C_MessageEncryptInit) NO(C_EncryptMessage) NO(C_EncryptMessageBegin) NO(C_EncryptMessageNext) \
  NO(C_MessageEncryptFinal) NO(C_MessageDecryptInit) NO(C_DecryptMessage)                          \
  NO(C_DecryptMessageBegin) NO(C_DecryptMessageNext) NO(C_MessageDecryptFinal)                     \
  NO(C_MessageSignInit) NO(C_SignMessage) NO(C_SignMessageBegin) NO(C_SignMessageNext)             \
  NO(C_MessageSignFinal) NO(C_MessageVerifyInit) NO(C_VerifyMessage) NO(C_VerifyMessageBegin)      \
  NO(C_VerifyMessageNext) NO(C_MessageVerifyFinal)                                                 \
  /* 3.2 */                                                                                        \
  YES(C_EncapsulateKey) YES(C_DecapsulateKey) YES(C_VerifySignatureInit) YES(C_VerifySignature)    \
  YES(C_VerifySignatureUpdate) YES(C_VerifySignatureFinal) NO(C_GetSessionValidationFlags)         \
  NO(C_AsyncComplete) NO(C_AsyncGetID) NO(C_AsyncJoin) NO(C_WrapKeyAuthenticated)                  \
  NO(C_UnwrapKeyAuthenticated)

/* `room` is the size of an output on entry, and its length after. */
#pragma GCC visibility push(default)
CK_RV C_Initialize(const CK_C_INITIALIZE_ARGS *arguments);
CK_RV C_Finalize(void *reserved);
CK_RV C_GetInfo(CK_INFO *info);
CK_RV C_GetFunctionList(const void **functions);
CK_RV C_GetSlotList(CK_BBOOL with_token, CK_SLOT_ID *slots, CK_ULONG *room);
CK_RV C_GetSlotInfo(CK_SLOT_ID slot, CK_SLOT_INFO *info);
CK_RV C_GetTokenInfo(CK_SLOT_ID slot, CK_TOKEN_INFO *info);
CK_RV C_GetMechanismList(CK_SLOT_ID slot, CK_ULONG *types, CK_ULONG *room);
CK_RV C_GetMechanismInfo(CK_SLOT_ID slot, CK_ULONG type, CK_MECHANISM_INFO *info);
CK_RV C_InitToken(CK_SLOT_ID slot, const CK_BYTE *pin, CK_ULONG length, const char *label);
CK_RV C_InitPIN(CK_SESSION_HANDLE handle, const CK_BYTE *pin, CK_ULONG length);
CK_RV C_SetPIN(CK_SESSION_HANDLE handle, const CK_BYTE *old_pin, CK_ULONG old_length,
               const CK_BYTE *pin, CK_ULONG length);
CK_RV C_OpenSession(CK_SLOT_ID slot, CK_FLAGS flags, void *application, void (*notify)(void),
                    CK_SESSION_HANDLE *handle);
CK_RV C_CloseSession(CK_SESSION_HANDLE handle);
CK_RV C_CloseAllSessions(CK_SLOT_ID slot);
CK_RV C_GetSessionInfo(CK_SESSION_HANDLE handle, CK_SESSION_INFO *info);
CK_RV C_Login(CK_SESSION_HANDLE handle, CK_ULONG user, const CK_BYTE *pin, CK_ULONG length);
CK_RV C_Logout(CK_SESSION_HANDLE handle);
CK_RV C_CreateObject(CK_SESSION_HANDLE handle, const CK_ATTRIBUTE *template, CK_ULONG count,
                     CK_OBJECT_HANDLE *made);
CK_RV C_CopyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which, const CK_ATTRIBUTE *template,
                   CK_ULONG count, CK_OBJECT_HANDLE *made);
CK_RV C_DestroyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which);
CK_RV C_GetObjectSize(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which, CK_ULONG *size);
CK_RV C_GetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which, CK_ATTRIBUTE *template,
                          CK_ULONG count);
CK_RV C_SetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE which,
                          const CK_ATTRIBUTE *template, CK_ULONG count);
CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, const CK_ATTRIBUTE *template, CK_ULONG count);
CK_RV C_FindObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE *found, CK_ULONG room,
                    CK_ULONG *count);
CK_RV C_FindObjectsFinal(CK_SESSION_HANDLE handle);
CK_RV C_SignInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key);
CK_RV C_Sign(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length, CK_BYTE *signature,
             CK_ULONG *room);
CK_RV C_SignUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length);
CK_RV C_SignFinal(CK_SESSION_HANDLE handle, CK_BYTE *signature, CK_ULONG *room);
CK_RV C_VerifyInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key);
CK_RV C_Verify(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length,
               const CK_BYTE *signature, CK_ULONG signature_length);
CK_RV C_VerifyUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length);
CK_RV C_VerifyFinal(CK_SESSION_HANDLE handle, const CK_BYTE *signature, CK_ULONG signature_length);
CK_RV C_GenerateKeyPair(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism,
                        const CK_ATTRIBUTE *public_template, CK_ULONG public_count,
                        const CK_ATTRIBUTE *private_template, CK_ULONG private_count,
                        CK_OBJECT_HANDLE *public_handle, CK_OBJECT_HANDLE *private_handle);
CK_RV C_SeedRandom(CK_SESSION_HANDLE handle, const CK_BYTE *seed, CK_ULONG length);
CK_RV C_GenerateRandom(CK_SESSION_HANDLE handle, CK_BYTE *data, CK_ULONG length);
CK_RV C_GetFunctionStatus(CK_SESSION_HANDLE handle);
CK_RV C_CancelFunction(CK_SESSION_HANDLE handle);
CK_RV C_GetInterfaceList(CK_INTERFACE *list, CK_ULONG *room);
CK_RV C_GetInterface(const char *name, const CK_VERSION *version, const CK_INTERFACE **interface,
                     CK_FLAGS flags);
CK_RV C_LoginUser(CK_SESSION_HANDLE handle, CK_ULONG user, const CK_BYTE *pin, CK_ULONG length,
                  const CK_BYTE *name, CK_ULONG name_length);
CK_RV C_SessionCancel(CK_SESSION_HANDLE handle, CK_FLAGS flags);
CK_RV C_EncapsulateKey(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism,
                       CK_OBJECT_HANDLE which, const CK_ATTRIBUTE *template, CK_ULONG count,
                       CK_BYTE *ciphertext, CK_ULONG *room, CK_OBJECT_HANDLE *made);
CK_RV C_DecapsulateKey(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism,
                       CK_OBJECT_HANDLE which, const CK_ATTRIBUTE *template, CK_ULONG count,
                       const CK_BYTE *ciphertext, CK_ULONG length, CK_OBJECT_HANDLE *made);
CK_RV C_VerifySignatureInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism,
                            CK_OBJECT_HANDLE key, const CK_BYTE *signature,
                            CK_ULONG signature_length);
CK_RV C_VerifySignature(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length);
CK_RV C_VerifySignatureUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length);
CK_RV C_VerifySignatureFinal(CK_SESSION_HANDLE handle);
#pragma GCC visibility pop

#endif
