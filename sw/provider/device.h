/* The one core of the process, behind one mutex. */
#ifndef KYANITE_PROVIDER_DEVICE_H
#define KYANITE_PROVIDER_DEVICE_H

#include "provider.h"

/* The core is opened by the first command, and closed when its last user detaches. */
void device_attach(void);
void device_detach(void);

/* Calls a function of the driver on the core, logs it as `operation`, and gives an outcome. */
#define RUN(provider, set, operation, function, ...) \
  device_finish(provider, set, operation, function(device_begin(), (set)->level, __VA_ARGS__))

/* The two halves of RUN. The mutex is held between them. */
kyanite_device *device_begin(void);
outcome device_finish(const provider_context *provider, const parameter_set *set,
                      const char *operation, kyanite_status status);

#endif
