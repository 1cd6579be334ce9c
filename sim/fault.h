// How the harness stops the simulation without stopping the process.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>

struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] __attribute__((format(printf, 1, 2))) inline void fault(const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  throw Fault(text);
}

// Why the RTL first asked to stop since the last call. The context's gotError() says that it did.
std::string take_stop_reason();
