/* Requests and replies on a terminal: framing, the CRC, retries and time-outs. The protocol is that
 * of docs/integrate/serial.md. */
#ifndef KYANITE_SERIAL_LINE_H
#define KYANITE_SERIAL_LINE_H

#include "kyanite_platform.h"

#define SERIAL_MAX_FRAME_WORDS 512u
/* A request has a version, a sequence number and a CRC beside its steps. */
#define SERIAL_MAX_STEP_WORDS (SERIAL_MAX_FRAME_WORDS - 3u)
#define SERIAL_MAX_REPLY_WORDS 512u

typedef struct {
  int file;
  char path[100]; /* For messages. */
  uint32_t timeout_ms;
  uint32_t sequence;
  char fault[KYANITE_PLATFORM_ERROR_BYTES]; /* Empty if there is none. */
} serial_line;

/* Sends nothing, and leaves the terminal's settings alone. */
bool serial_line_open(serial_line *line, kyanite_platform *platform, const char *path);
void serial_line_close(serial_line *line);

/* Clears the fault, and sets the terminal up. Call it whenever another may have used the line. */
void serial_line_restart(serial_line *line);

/* Has the board run the steps once, and fills `data` with the `wanted` words that they give. After
 * a fault, now or earlier, those are all zero. */
void serial_line_exchange(serial_line *line, const uint32_t *steps, size_t count, uint32_t *data,
                          size_t wanted);

/* Only the first fault is kept. */
__attribute__((format(printf, 2, 3))) void serial_line_fail(serial_line *line, const char *format,
                                                            ...);

/* From the operating system's generator. Sets the fault if that fails. */
void serial_line_random(serial_line *line, uint32_t *words, size_t count);

#endif
