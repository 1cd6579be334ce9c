/* The ways in which the project's own programs can reach a core. */
#include "kyanite_platform.h"

extern const kyanite_backend kyanite_simulator_backend, kyanite_serial_backend, kyanite_uio_backend;

const kyanite_backend *const kyanite_backends[] = {
#ifdef KYANITE_SIM_PROFILE
    &kyanite_simulator_backend,
#endif
    &kyanite_serial_backend, &kyanite_uio_backend, NULL};
