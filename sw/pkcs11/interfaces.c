/* The function lists, through which a client finds all else. They work before C_Initialize. */
#include <string.h>

#include "module.h"

#define NAME "PKCS 11"

/* In C's calling conventions a function can ignore its arguments, so these need not list them. */
#define REFUSE(name) \
  __attribute__((visibility("default"))) CK_RV name(void) { return CKR_FUNCTION_NOT_SUPPORTED; }
#define SKIP(name)
KP_FUNCTIONS(SKIP, REFUSE)

/* Each version only adds to the end of the list, so an older client reads the start of it. */
#define MEMBER(name) __typeof__(name) *name;
typedef struct {
  CK_VERSION version;
  KP_FUNCTIONS(MEMBER, MEMBER)
} function_list;

#define ENTRY(name) name,
#define LIST(major, minor) (&(const function_list){{major, minor}, KP_FUNCTIONS(ENTRY, ENTRY)})

/* The first is the default, and the last is C_GetFunctionList's. */
static const CK_INTERFACE interfaces[] = {
    {NAME, LIST(3, 2), 0}, {NAME, LIST(3, 1), 0}, {NAME, LIST(3, 0), 0}, {NAME, LIST(2, 40), 0}};

CK_RV C_GetFunctionList(const void **functions) {
  if (!functions) return CKR_ARGUMENTS_BAD;
  *functions = interfaces[KP_COUNT(interfaces) - 1].functions;
  return CKR_OK;
}

CK_RV C_GetInterfaceList(CK_INTERFACE *list, CK_ULONG *room) {
  KP_TRY(kp_report_length(list, room, KP_COUNT(interfaces)));
  if (list) memcpy(list, interfaces, sizeof interfaces);
  return CKR_OK;
}

CK_RV C_GetInterface(const char *name, const CK_VERSION *version, const CK_INTERFACE **interface,
                     CK_FLAGS flags) {
  if (!interface || flags || (name && strcmp(name, NAME) != 0)) return CKR_ARGUMENTS_BAD;
  for (size_t i = 0; i < KP_COUNT(interfaces); i++) {
    const function_list *list = interfaces[i].functions;
    if (version && memcmp(version, &list->version, sizeof *version) != 0) continue;
    *interface = &interfaces[i];
    return CKR_OK;
  }
  return CKR_ARGUMENTS_BAD;
}
