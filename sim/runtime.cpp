// Verilator's run-time library, changed so that a failed assertion is kept for the harness where it
// would abort, and so that $display leaves standard output to the program.
#include <cstring>
#include <string>
#include <utility>

#include "fault.h"

namespace {

// Verilator prints an assertion's message first, and stops in a second call.
thread_local std::string stop_reason;

__attribute__((format(printf, 1, 2))) void print(const char *format, ...) {
  char text[4096];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (std::strstr(text, "%Error") || std::strstr(text, "%Fatal")) {
    if (stop_reason.empty()) stop_reason.assign(text, std::strcspn(text, "\n"));
  } else {
    std::fputs(text, stderr);
  }
}

}  // namespace

#define VL_PRINTF print
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#include "verilated.cpp"
#include "verilated_threads.cpp"
#if VM_TRACE
#include "verilated_fst_c.cpp"
#endif

void vl_fatal(const char *file, int line, const char *, const char *message) {
  fault("%s:%d: %s", file, line, message);
}

// This returns, so that the cycle is evaluated to its end and the model can still be reset.
void vl_stop(const char *file, int line, const char *) {
  if (stop_reason.empty()) stop_reason = std::string(file) + ":" + std::to_string(line) + ": stop";
  Verilated::threadContextp()->gotError(true);
}

void vl_finish(const char *file, int line, const char *scope) { vl_stop(file, line, scope); }

std::string take_stop_reason() {
  Verilated::threadContextp()->gotError(false);
  return std::exchange(stop_reason, {});
}
