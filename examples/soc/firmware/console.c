#include "console.h"

#include <stdarg.h>

#include "platform.h"

#define FRAME_START 2

static void print_text(const char *text, int width) {
  int length = 0;
  while (text[length]) length++;
  for (int i = length; i < width; i++) uart_put(' ');
  for (int i = 0; i < length; i++) uart_put((uint8_t)text[i]);
  for (int i = length; i < -width; i++) uart_put(' ');
}

static void print_number(unsigned value, int width) {
  char text[sizeof "4,294,967,295"];
  char *start = text + sizeof text;
  *--start = '\0';
  for (unsigned digits = 0; digits == 0 || value; digits++, value /= 10) {
    if (digits && digits % 3 == 0) *--start = ',';
    *--start = (char)('0' + value % 10);
  }
  print_text(start, width);
}

void console_print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '%') {
      uart_put((uint8_t)*format);
      continue;
    }
    int sign = 1, width = 0;
    if (*++format == '-') sign = -1, format++;
    for (; *format >= '0' && *format <= '9'; format++) width = 10 * width + *format - '0';
    if (*format == 's') print_text(va_arg(arguments, const char *), sign * width);
    if (*format == 'u') print_number(va_arg(arguments, unsigned), sign * width);
  }
  va_end(arguments);
}

void console_send(kyanite_input frame) {
  uart_put(FRAME_START);
  uart_put((uint8_t)frame.length);
  uart_put((uint8_t)(frame.length >> 8));
  for (size_t at = 0; at < frame.length; at++) uart_put(frame.data[at]);
}

bool console_receive(kyanite_output frame) {
  while (uart_get() != FRAME_START) {}
  size_t length = uart_get();
  length |= (size_t)uart_get() << 8;
  for (size_t at = 0; at < length; at++) {
    uint8_t byte = uart_get();
    if (at < frame.length) frame.data[at] = byte;
  }
  return length == frame.length;
}
