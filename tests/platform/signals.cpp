// Lists the signals of a model that was built with --public-flat-rw.
#include <string>

#include "verilated.h"
#include "verilated_syms.h"

// Visits each signal and memory of the core that this thread ran last.
extern "C" __attribute__((visibility("default"))) void visit_signals(
    void (*visit)(const char *name, void *data, size_t bytes)) {
  for (const auto &[scope_name, scope] : *Verilated::threadContextp()->scopeNameMap()) {
    if (!scope->varsp()) continue;
    for (const auto &[name, signal] : *scope->varsp()) {
      // An unpacked struct has padding. The core uses them only as the register block's wires.
      if (signal.isParam() || signal.vltype() == VLVT_STRUCT) continue;
      visit((std::string(scope_name) + "." + name).c_str(), signal.datap(), signal.totalSize());
    }
  }
}
