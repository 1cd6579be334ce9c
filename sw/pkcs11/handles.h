/* The objects that a client knows by a handle, and who may see and write them.
 *
 * A session object lives in its handle. Of a token object the handle keeps only the name, and its
 * file is read at each use, so that what other processes change shows at once. */
#ifndef KYANITE_PKCS11_HANDLES_H
#define KYANITE_PKCS11_HANDLES_H

#include "session.h"

/* handles.c */

bool kp_is_visible(const kp_object *object);
/* Gives a reference. What is hidden from this login has no valid handle. */
CK_RV kp_look_up(CK_OBJECT_HANDLE handle, kp_object **object);
/* The handle that the object has already, or else a new one, which `session` owns unless it is a
 * token object's. After a change, the handle leads to this version of the object. */
CK_RV kp_handle_of(const kp_session *session, kp_object *object, CK_OBJECT_HANDLE *handle);
CK_RV kp_each_session_object(CK_RV (*visit)(kp_object *, void *), void *context);

void kp_drop_handle(CK_OBJECT_HANDLE handle);
void kp_drop_handles_of(CK_SESSION_HANDLE owner);
void kp_drop_private_handles(void);
void kp_drop_all_handles(void);
void kp_abandon_handles(void);

/* access.c */

/* Whether the session may make an object with these attributes, or turn `old` into it. */
CK_RV kp_check_writing(const kp_session *session, const kp_attributes *attributes,
                       const kp_object *old);
/* Stores a finished object if it is a token object, and gives its handle. */
CK_RV kp_publish(const kp_session *session, kp_object *object, CK_OBJECT_HANDLE *handle);
/* Removes the handle, and a token object's file. */
CK_RV kp_destroy(const kp_object *object, CK_OBJECT_HANDLE handle);
/* Looks up a key that allows this mechanism and has the flag `use`. */
CK_RV kp_look_up_key(CK_OBJECT_HANDLE handle, CK_ULONG class, const kp_mechanism *mechanism,
                     CK_ULONG use, kp_object **key);

#endif
