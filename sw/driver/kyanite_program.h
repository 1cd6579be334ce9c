/* Loads and runs programs that `kyanite assemble` has made. The rules of kyanite.h hold.
 *
 * An image is the bytes of an assembled file. The core holds one program, which a zeroize keeps and
 * a reset drops. Every call that takes an image may refuse it:
 *   KYANITE_ERR_ARGUMENT     It is malformed. last.field is "magic", "version", "length", "flags"
 *                            or "checksum".
 *   KYANITE_ERR_UNSUPPORTED  It is for other hardware, and last.field, which points into the image,
 *                            names that profile. If last.field is null, the core has no program
 *                            RAM. */
#ifndef KYANITE_PROGRAM_H
#define KYANITE_PROGRAM_H

#include "kyanite.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  KYANITE_PROGRAM_PUBLIC_KEY,
  KYANITE_PROGRAM_PRIVATE_KEY,
  KYANITE_PROGRAM_SEED,
  KYANITE_PROGRAM_DATA,
  KYANITE_PROGRAM_OUTPUT,
  KYANITE_PROGRAM_BUFFERS
} kyanite_program_buffer;

/* The image says which buffers are inputs and which are outputs. Leave the other entries zero. */
typedef struct {
  kyanite_input in[KYANITE_PROGRAM_BUFFERS];
  kyanite_output out[KYANITE_PROGRAM_BUFFERS];
  const kyanite_message *message; /* Null unless the program takes one. */
} kyanite_program_arguments;

/* Replaces the core's program. A refused image leaves the old one, and so does KYANITE_ERR_DENIED,
 * which means that it is locked. */
kyanite_status kyanite_program_load(kyanite_device *device, kyanite_input image);

/* Refuses every further load until a reset. With no program loaded, this turns programs off. */
kyanite_status kyanite_program_lock(kyanite_device *device);

/* KYANITE_ERR_ARGUMENT, with last.field "program", unless the core holds as many words as the
 * image. The words cannot be read back, so this shows a reset but is no proof of identity. */
kyanite_status kyanite_program_check(kyanite_device *device, kyanite_input image);

/* Makes that check and runs the core's program, which must have been loaded from this image. It has
 * device->sign_timeout_cycles to end. */
kyanite_status kyanite_program_run(kyanite_device *device, kyanite_input image,
                                   const kyanite_program_arguments *arguments);

#ifdef __cplusplus
}
#endif

#endif
