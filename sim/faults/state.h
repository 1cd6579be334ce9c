// Reads and changes a model's registers and RAMs.
//
// Verilator is told only that they are read from outside. Were it told that they are written, it
// would evaluate all logic again at every change of an input. So whoever writes must call `settle`.
#pragma once

#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "Vtop.h"
#include "verilated_syms.h"

// The model's pass over all combinational logic, which it otherwise makes only at power-up.
bool Vtop___024root___eval_stl(Vtop___024root *root, CData first_iteration);

inline void settle(Vtop &top) {
  for (bool first = true; Vtop___024root___eval_stl(top.rootp, first);) first = false;
}

// Each step is a bijection, so values that differ in one word never collide.
inline uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
  return hash ^ hash >> 29;
}

inline uint64_t mix(uint64_t hash, const uint8_t *data, size_t length) {
  uint64_t word;
  for (; length >= sizeof word; data += sizeof word, length -= sizeof word) {
    std::memcpy(&word, data, sizeof word);
    hash = mix(hash, word);
  }
  for (word = 0; length > 0; length--) word = word << 8 | *data++;
  return mix(hash, word);
}

// A variable: `words` of `width` bits, each in `stride` bytes with its lowest bit first.
struct Signal {
  uint8_t *data;
  uint32_t width, words, stride;

  size_t bytes() const { return size_t{words} * stride; }
  uint8_t *at(uint32_t word) const { return data + size_t{word} * stride; }
  bool bit(uint32_t word, uint32_t index) const { return at(word)[index / 8] >> index % 8 & 1; }
  void flip(uint32_t word, uint32_t index) const { at(word)[index / 8] ^= 1 << index % 8; }
  uint64_t hash(uint32_t word) const { return mix(0, at(word), stride); }

  // Of one with at most 32 bits.
  uint32_t value() const {
    uint32_t value = 0;
    std::memcpy(&value, data, stride);
    return value;
  }
};

// Every variable that Verilator was told to keep, by its path below the top.
class Signals : public std::map<std::string, Signal> {
 public:
  explicit Signals(VerilatedContext &context) {
    constexpr std::string_view kTop = "kyanite_top";
    for (const auto &[name, scope] : *context.scopeNameMap()) {
      const std::string path = std::string(name) + ".";
      if (!scope->varsp() || path.compare(0, kTop.size(), kTop) != 0) continue;
      for (const auto &[leaf, variable] : *scope->varsp()) {
        if (variable.vltype() == VLVT_STRUCT || variable.isParam()) continue;
        add(*scope, variable, path.substr(kTop.size() + 1), 0, 0);
      }
    }
  }

  const Signal &named(const std::string &path) const {
    const auto found = find(path);
    if (found == end()) throw std::runtime_error("the model has no " + path);
    return found->second;
  }

 private:
  // Verilator lists a member of an array of structures only once, so this walks down its name.
  void add(const VerilatedScope &scope, const VerilatedVar &variable, const std::string &path,
           size_t from, size_t offset) {
    const std::string name = variable.name();
    const size_t dot = name.find('.', from);
    const std::string here = path + name.substr(from, dot - from);
    if (dot == name.npos) {
      const uint32_t stride = variable.entSize(), words = variable.totalSize() / stride;
      auto *data = static_cast<uint8_t *>(variable.datap()) + offset;
      emplace(here, Signal{data, variable.entBits(), words, stride});
      return;
    }
    const VerilatedVar &outer = *scope.varFind(name.substr(0, dot).c_str());
    for (size_t i = 0; i < outer.totalSize() / outer.entSize(); i++) {
      const std::string index = outer.udims() ? "[" + std::to_string(i) + "]" : "";
      add(scope, variable, here + index + ".", dot + 1, offset + i * outer.entSize());
    }
  }
};
