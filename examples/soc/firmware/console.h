/* What crosses the UART: lines of text for people, and frames for the peer. A frame is the byte 2,
 * a little-endian 16-bit length, and that many bytes. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include "kyanite.h"

/* Knows %s, and %u, which groups digits in threes. Either may have a width. */
__attribute__((format(printf, 1, 2))) void console_print(const char *format, ...);

void console_send(kyanite_input frame);

/* Reads one whole frame, and says whether it had exactly the buffer's length. */
bool console_receive(kyanite_output frame);

#endif
