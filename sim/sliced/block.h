// Some gates that run together. Most of them only steer words, under selects that are equal in all
// lanes. So a block is compiled for each setting of its selects that occurs, with those folded in.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "lanes.h"

using List = std::vector<uint32_t>;

// What one cycle touches is more than a core's own cache holds.
template <typename Item>
void prefetch(const Item *items, size_t count) {
  const char *const bytes = reinterpret_cast<const char *>(items);
  for (size_t at = 0; at < count * sizeof(Item); at += 64) __builtin_prefetch(bytes + at, 0, 2);
}

// out = (a ^ b) & c ^ d, which is any gate of two inputs or a multiplexer, with no branch.
struct Gate {
  uint32_t out, a, b, c, d;
};

// What is left of a block. Its gates' fields and its results are offsets of places, in bytes.
struct Code {
  std::vector<Gate> gates;
  List results;
  bool holds = true;           // Each result is its own target.
  bool reads_targets = false;  // Some result is the target of an earlier one.
};

class Block {
 public:
  // An operand is a place, or this plus the number of an earlier gate. Places 0 and 1 are constant.
  static constexpr uint32_t kInner = 1u << 31;

  // `operands` has four for each gate. Inner values go into the places from `scratch` on, and the
  // results belong in those from `targets` on.
  Block(List operands, List results, List selects, uint32_t targets, uint32_t scratch)
      : operands_(std::move(operands)),
        results_(std::move(results)),
        selects_(std::move(selects)),
        targets_(targets),
        scratch_(scratch) {}

  Lanes *targets(Lanes *places) const { return places + targets_; }

  void prefetch_last_used(const Lanes *places) const {
    prefetch(selects_.data(), selects_.size());
    if (!code_ || code_->holds) return;
    prefetch(code_->gates.data(), std::min<size_t>(code_->gates.size(), kFetchedAhead));
    prefetch(code_->results.data(), code_->results.size());
    prefetch(places + targets_, std::min<size_t>(results_.size(), kFetchedAhead));
  }

  // Runs the gates. The code says where the results are until the next block runs.
  const Code &run(Lanes *places) {
    uint64_t setting = 0;
    for (uint32_t place : selects_) {
      const Lanes &select = places[place];
      setting = setting << 2 | (select.uniform() ? 2 + select.get(0) : 0);
    }
    if (!code_ || setting != setting_) choose(setting);
    for (const Gate &gate : code_->gates) {
      at(places, gate.out) =
          ((at(places, gate.a) ^ at(places, gate.b)) & at(places, gate.c)) ^ at(places, gate.d);
    }
    return *code_;
  }

  static Lanes &at(Lanes *places, uint32_t offset) {
    return *reinterpret_cast<Lanes *>(reinterpret_cast<char *>(places) + offset);
  }

 private:
  // Any further setting runs the whole block.
  static constexpr size_t kMostSettings = 256;
  // From there on, the processor sees the pattern itself.
  static constexpr size_t kFetchedAhead = 24;

  void choose(uint64_t setting) {
    setting_ = setting;
    if (codes_.size() >= kMostSettings && !codes_.count(setting)) setting = 0;
    const auto [entry, is_new] = codes_.try_emplace(setting);
    if (is_new) entry->second = placed(folded(setting));
    code_ = &entry->second;
  }

  // The operand that has the gate's value, if there is one, and otherwise `out`.
  static uint32_t simplest(const Gate &gate) {
    const auto [out, a, b, c, d] = gate;
    if (c == 0 || a == b) return d;
    if (a <= 1 && b <= 1) return c == d ? 0 : d == 0 ? c : out;
    if (c != 1) return out;
    if (a == d || b == d) return a == d ? b : a;
    return (a == 0) + (b == 0) + (d == 0) == 2 ? a | b | d : out;
  }

  // Still in terms of operands, and with every gate. Nothing reads those that were folded.
  Code folded(uint64_t setting) const {
    std::unordered_map<uint32_t, uint32_t> constants;
    for (size_t index = selects_.size(); index--; setting >>= 2) {
      if (setting & 2) constants[selects_[index]] = setting & 1;
    }
    List inner;
    const auto value = [&](uint32_t operand) {
      if (operand >= kInner) return inner[operand - kInner];
      const auto constant = constants.find(operand);
      return constant == constants.end() ? operand : constant->second;
    };
    Code code;
    for (auto next = operands_.begin(); next != operands_.end(); next += 4) {
      const uint32_t out = kInner + inner.size();
      code.gates.push_back({out, value(next[0]), value(next[1]), value(next[2]), value(next[3])});
      inner.push_back(simplest(code.gates.back()));
    }
    for (uint32_t result : results_) code.results.push_back(value(result));
    return code;
  }

  // Drops the gates that no result needs. The others go by their distance from the results, so that
  // neighbours do not wait for each other, and share few places, which so stay in the cache.
  Code placed(const Code &whole) const {
    List distance(whole.gates.size()), readers(distance), places(distance), order, spare;
    const auto need = [&](uint32_t operand, uint32_t least) {
      if (operand < kInner) return;
      distance[operand - kInner] = std::max(distance[operand - kInner], least);
      readers[operand - kInner]++;
    };
    for (uint32_t result : whole.results) need(result, 1);
    for (size_t index = whole.gates.size(); index--;) {
      if (!readers[index]) continue;
      const Gate &gate = whole.gates[index];
      for (uint32_t operand : {gate.a, gate.b, gate.c, gate.d}) need(operand, distance[index] + 1);
      order.push_back(index);
    }
    std::sort(order.begin(), order.end(), [&](uint32_t x, uint32_t y) {
      return distance[x] != distance[y] ? distance[x] > distance[y] : x < y;
    });

    const auto read = [&](uint32_t operand) -> uint32_t {
      if (operand < kInner) return operand * sizeof(Lanes);
      if (!--readers[operand - kInner]) spare.push_back(places[operand - kInner]);
      return places[operand - kInner];
    };
    Code code;
    uint32_t unused = scratch_;
    for (uint32_t index : order) {
      const Gate &gate = whole.gates[index];
      code.gates.push_back({0, read(gate.a), read(gate.b), read(gate.c), read(gate.d)});
      if (spare.empty()) spare.push_back(unused++ * sizeof(Lanes));
      code.gates.back().out = places[index] = spare.back();
      spare.pop_back();
    }
    for (uint32_t result : whole.results) {
      const uint32_t target = targets_ + code.results.size();
      code.holds &= result == target;
      code.reads_targets |= targets_ <= result && result < target;
      code.results.push_back(read(result));
    }
    return code;
  }

  List operands_, results_, selects_;
  uint32_t targets_, scratch_;
  uint64_t setting_ = 0;  // Two bits for each select: whether it is uniform, and then its value.
  const Code *code_ = nullptr;
  std::unordered_map<uint64_t, Code> codes_;
};
