/* Private to the driver: a command as a list of buffers, and the one function that runs it. */
#ifndef KYANITE_COMMAND_H
#define KYANITE_COMMAND_H

#include "kyanite.h"

/* Indices of the BUFFERS registers. */
typedef enum {
  KYANITE_BUFFER_PUBLIC_KEY,
  KYANITE_BUFFER_PRIVATE_KEY,
  KYANITE_BUFFER_SEED,
  KYANITE_BUFFER_DATA,
  KYANITE_BUFFER_OUTPUT,
  KYANITE_BUFFER_MESSAGE,
  KYANITE_BUFFER_CONTEXT,
  KYANITE_BUFFERS
} kyanite_role;

typedef struct {
  kyanite_role role;
  const char *name;
  const uint8_t *data;
  uint8_t *writable; /* `data` again for an output; null for an input. */
  size_t length;
  size_t min_length, max_length;
} kyanite_buffer;

/* The argument's name doubles as the name in error reports. */
#define IN(role, arg, size) {KYANITE_BUFFER_##role, #arg, (arg).data, NULL, (arg).length, size, size}
#define OUT(role, arg, size) \
  {KYANITE_BUFFER_##role, #arg, (arg).data, (arg).data, (arg).length, size, size}

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct kyanite_command {
  uint32_t operation;
  uint32_t set;
  uint32_t format;
  bool supported;
  const kyanite_message *stream; /* Null unless fragments follow the MESSAGE buffer. */
  const kyanite_buffer *buffers;
  size_t buffer_count;
  uint32_t options; /* Further bits of COMMAND. */
  uint32_t slots;   /* The SLOT register. */
} kyanite_command;

kyanite_status kyanite_run(kyanite_device *device, const kyanite_command *command);

/* The buffers that a masked core takes as shares, in a command that has secrets. */
#define KYANITE_SECRET_ROLES \
  (1u << KYANITE_BUFFER_PRIVATE_KEY | 1u << KYANITE_BUFFER_SEED | 1u << KYANITE_BUFFER_OUTPUT)

/* As kyanite_run, where the buffers in the set `shared_roles` hold shares already. */
kyanite_status kyanite_run_shared(kyanite_device *device, const kyanite_command *command,
                                  uint32_t shared_roles);

kyanite_buffer kyanite_message_buffer(kyanite_format format, const kyanite_message *message);
kyanite_buffer kyanite_context_buffer(kyanite_format format, kyanite_input ctx);

/* Whether the format exists, and can take this message. */
bool kyanite_format_fits(kyanite_format format, const kyanite_message *message);

/* Zeroes the bytes, if there are any, in a way that no compiler drops. */
void kyanite_clear(kyanite_output bytes);

#endif
